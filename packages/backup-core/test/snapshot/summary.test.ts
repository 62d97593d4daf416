import { inflateSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { Output } from '../../src/formats/tsfile/bytes.js';
import type { ColumnSchema, Device, Entity, Table } from '../../src/model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../src/model/precision.js';
import { type FileSummary, summariseFile } from '../../src/tsfiles/file-summary.js';
import { footerOf } from '../../src/tsfiles/footer.js';
import { lacksPlaces } from '../../src/tsfiles/rounding.js';
import { packSummary, unpackSummary } from '../../src/tsfiles/pack-summary.js';
import { fileOver } from '../formats/conformance.js';
import { batchOf, tsFileOf } from '../formats/tsfile/support.js';
import { range } from '../support/memory.js';

const note: ColumnSchema = { name: 'a.note', type: 'STRING' };
const level: ColumnSchema = { name: 'level', type: 'DOUBLE', details: { encoding: 'GORILLA' } };
const tag: ColumnSchema = { name: 'k', type: 'STRING', role: 'tag' };
const device: Device = { kind: 'device', name: 'root.db.`x.y`', aligned: true, columns: [note, level] };
const table: Table = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'time',
  columns: [tag, note, { name: 'n', type: 'INT32' }],
};
const schemaOf = (...entities: Entity[]) => new Map(entities.map((entity) => [entity.name, entity]));

async function packedOf(entity: Entity, rows: (string | number)[][]) {
  return packSummary(await summariseFile(fileOver(await tsFileOf([batchOf(entity, rows)])), 'db', () => false));
}

const packedDevice = await packedOf(device, [
  [5, 'SECRET', 1],
  [9, 'SECRET', 2],
]);
const packedTable = await packedOf(table, [
  [1, 'SECRET', 'SECRET', 1],
  [3, 'SECRET too', 'SECRET', 2],
]);

function intactOf(packed: string, deletions: Buffer[], ...schema: Entity[]) {
  const { intact } = footerOf(unpackSummary(packed)!, deletions, schemaOf(...schema));
  return intact && [...intact.values()];
}

function fromTree(path: string, first = MIN_TIME, last = MAX_TIME) {
  return [Buffer.from(`DELETION,${path},1000000,${first},${last}\n`)];
}

function fromTable({ first = MIN_TIME, columns = [] as string[], hasNullTag = false }) {
  const output = new Output();
  output.byte(0);
  output.long(first);
  output.long(MAX_TIME);
  output.text('t');
  output.byte(hasNullTag ? 2 : 0);
  if (hasNullTag) {
    output.text(null);
    output.signedVarint(1);
  }
  output.signedVarint(columns.length);
  for (const column of columns) output.text(column);
  return [output.written()];
}

test('a summary holds no value of a series or a tag', () => {
  const parts = [packedDevice, packedTable].flatMap((packed) => packed.split(','));
  const text = parts.map((part) => inflateSync(Buffer.from(part, 'base64')).toString('latin1')).join();
  expect(text).toContain('a.note');
  expect(text).not.toContain('SECRET');
});

test("one summary of a device's file answers for any later deletions and schema", () => {
  const without = { ...device, columns: [level] };
  const retyped: Device = { ...device, columns: [{ ...note, type: 'TEXT' }, level] };
  const path = 'root.db.`x.y`.`a.note`';
  expect(intactOf(packedDevice, [], device)).toEqual([4]);
  expect(intactOf(packedDevice, fromTree(path, 10n), device)).toEqual([4]);
  expect(intactOf(packedDevice, fromTree('root.db.other.*'), device)).toEqual([4]);
  expect(intactOf(packedDevice, fromTree(path, 9n), device)).toEqual([]);
  for (const changed of [without, retyped]) {
    expect(intactOf(packedDevice, [], changed)).toBeUndefined();
    expect(intactOf(packedDevice, fromTree(path, 9n), changed)).toBeUndefined();
    expect(intactOf(packedDevice, fromTree(path), changed)).toEqual([]);
  }
  expect(intactOf(packedDevice, [], { ...device, aligned: false })).toBeUndefined();
  expect(intactOf(packedDevice, fromTree(path))).toBeUndefined();
  expect(intactOf(packedDevice, fromTree('root.db.**'))).toEqual([]);
  expect(intactOf(packedDevice, [Buffer.from('unknown')], device)).toBeUndefined();
});

test("one summary of a table's file answers for any later deletions and schema", () => {
  const without = { ...table, columns: [tag, note] };
  expect(intactOf(packedTable, [], table)).toEqual([4]);
  expect(intactOf(packedTable, fromTable({ first: 4n }), table)).toEqual([4]);
  expect(intactOf(packedTable, fromTable({ first: 3n }), table)).toEqual([]);
  expect(intactOf(packedTable, [], without)).toBeUndefined();
  expect(intactOf(packedTable, fromTable({ columns: ['n'] }), without)).toEqual([]);
  expect(intactOf(packedTable, fromTable({}))).toEqual([]);
  expect(intactOf(packedTable, fromTable({ hasNullTag: true }))).toBeUndefined();
});

test('a summary says that it cannot tell whether floats would be rounded, once their encoding may round', () => {
  const rounding = { ...device, columns: [note, { ...level, details: { encoding: 'RLE' } }] };
  expect([device, rounding].map((now) => lacksPlaces(unpackSummary(packedDevice)!, schemaOf(now)))).toEqual([
    false,
    true,
  ]);
});

function summaryOf(names: string[], extentAt: (place: number) => [bigint, bigint] | undefined): FileSummary {
  const layout = { aligned: false, columns: range(20).map((at) => ({ name: `s${at}`, type: 'FLOAT' as const })) };
  const entries = names.map((name, place) => {
    const times = extentAt(place);
    const extent = times && { first: times[0], last: times[1], points: 2 ** 40 - (place % 3) };
    return { name, layout, extent, hasOverlaps: place === 1 };
  });
  return { entries, deviceBytes: 2 ** 40, bodyBytes: 7, hasUnknownParts: false };
}

test('any names and times come back from a packed summary, and damage shows', () => {
  const times: ([bigint, bigint] | undefined)[] = [
    [MAX_TIME, MAX_TIME],
    [MIN_TIME, MAX_TIME],
    undefined,
    [MIN_TIME, MIN_TIME],
  ];
  const summary = summaryOf(['root.😀', 'root.😁', 'root.😁.x', 'root'], (place) => times[place]);
  const packed = packSummary(summary);
  expect(unpackSummary(packed)).toEqual(summary);
  expect(unpackSummary(packed.slice(0, 40) + (packed[40] === 'A' ? 'B' : 'A') + packed.slice(41))).toBeUndefined();
  expect(unpackSummary(packed.slice(0, packed.lastIndexOf(',')))).toBeUndefined();
});

test('10,000 devices that are written together take under half a byte each', () => {
  const names = range(10_000).map((at) => `root.farm.turbine${at}`);
  expect(packSummary(summaryOf(names.sort(), () => [5n, 9n])).length).toBeLessThan(5000);
});
