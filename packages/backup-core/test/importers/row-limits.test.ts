import { describe, expect, test } from '@jest/globals';
import { CsvScanner } from '../../src/importers/readers/csv/csv-cutter.js';
import { QuotedCsv, USUAL_MARKS } from '../../src/importers/readers/csv/quoted-csv.js';
import { RunCutter } from '../../src/importers/rows/text-runs.js';
import { countPoints } from '../../src/model/batch.js';
import { valueAt } from '../../src/model/column.js';
import { collect } from '../../src/util/async.js';
import { LIMITS } from '../../src/util/limits.js';
import { container, failure, type Files, load, open, request, seriesOf, signal } from './support.js';

const device = 'root.a.d';
const many = (text: string) => text.repeat(LIMITS.columns + 1);
const deep = (text: string) => text.repeat(LIMITS.recordValues + 1);
const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('');
const CELLS = /a row has more than 262144 cells/;
const VALUES = /a record has more than 1048576 values/;
const INSERT = 'INSERT INTO root.a.d(time,v) VALUES ';

describe.each([false, true])('with bad rows set aside: %s', (tolerant) => {
  test.each<[string, () => Files | Promise<Files>, RegExp]>([
    ['a CSV row', () => ({ 'a.csv': `time,v\n1,2\n${many(',')}\n` }), /a.csv: line 3: a row has more than 262144/],
    ['a CSV header', () => ({ 'a.csv': `time${many(';')}\n1;2\n` }), CELLS],
    ['a row of quoted cells', () => ({ 'a.csv': `time,v\n1,2\n${many('"",')}\n` }), CELLS],
    [
      'a row of the Java tool',
      () => ({ 'REQUEST.json': request('CSV'), '1.csv': `Time,root.a.d.v\r\n1,\\n${many(',')}\r\n` }),
      CELLS,
    ],
    ['a JSON list', () => ({ 'a.json': `{"time":1,"v":[${deep('0,')}0]}` }), VALUES],
    ['nested JSON lists', () => ({ 'a.json': `[[${deep('[],')}0]]` }), VALUES],
    ['a JSON array of nothing', () => ({ 'a.json': `[${many(',')}]` }), CELLS],
    ['SQL values', () => ({ 'a.sql': `${INSERT}(1${many(',1')});` }), CELLS],
    ['SQL columns', () => ({ 'a.sql': `INSERT INTO root.a.d(time${many(',v')}) VALUES (1);` }), CELLS],
    ['SQL brackets', () => ({ 'a.sql': INSERT + deep('((') }), VALUES],
  ])('too many cells in %s end the import', async (_, files, fault) => {
    await expect(load(await files(), { device, tolerant })).rejects.toMatchObject(failure('DAMAGED', fault));
  });
});

test('an array of numbers is one row, and not many bad ones', async () => {
  await expect(load({ 'a.json': `[${many('0,')}0]` }, { device, tolerant: true })).rejects.toMatchObject(
    failure('DAMAGED', CELLS),
  );
});

test("too many series in a container of the Java tool's end the import", async () => {
  const paths = Array<string>(LIMITS.columns + 1).fill('root.a.d.v');
  await expect(load({ '1.lz4.bin': await container('LZ4', paths, []) })).rejects.toMatchObject(
    failure('DAMAGED', CELLS),
  );
});

test('a row is refused before its end is read', () => {
  const cutter = new RunCutter(new CsvScanner(new QuotedCsv(USUAL_MARKS), () => undefined));
  expect(() => [...cutter.push(Buffer.from(many(',,')))]).toThrow(CELLS);
});

test('records that each bring a new key are refused', async () => {
  const text = lines(LIMITS.columnsPerCell + 1, (at) => `{"time":${at},"k${at}":1}\n`);
  await expect(load({ 'a.jsonl': text }, { device })).rejects.toMatchObject(
    failure('DAMAGED', /has 10001 columns, and its rows name fewer/),
  );
});

describe('long form', () => {
  const longForm = (series: number, timeOf: (at: number) => number): Record<string, string> => ({
    'a.csv': `time,tag,value\n${lines(series, (at) => `${timeOf(at)},k${at},1\n`)}`,
  });
  const options = { device, seriesColumn: 'tag' };

  test.each([
    ['at one time', LIMITS.seriesPerCell + 1, (): number => 1],
    ['at times of their own', 2 * LIMITS.columnsPerCell, (at: number): number => at],
  ])('takes tens of thousands of series %s', async (_, series, timeOf) => {
    const source = await open(longForm(series, timeOf), options);
    expect(source.origin.totals).toEqual({ entities: 1, points: series });
  });

  test('is refused past its limit, with a way to make several devices', async () => {
    const files = longForm(LIMITS.seriesPerCell + 1, (at) => at);
    await expect(open(files, options)).rejects.toMatchObject(failure('DAMAGED', /has 50001 series/, /--series-column/));
  });
});

test('records that each bring a new key, within the limit, cost no memory for the keys that they lack', async () => {
  const keys = 3000;
  const source = await open({ 'a.jsonl': lines(keys, (at) => `{"time":${at},"k${at}":${at}}\n`) }, { device });
  const [task] = await collect(source.plan());
  const batches = await collect(source.read(task, { signal }));
  const found = batches.flatMap(({ entity, times, columns }) =>
    Array.from(times, (time, row) => [entity.columns[Number(time)].name, valueAt(columns[Number(time)], row)]),
  );
  expect(found).toEqual(Array.from({ length: keys }, (_, at) => [`k${at}`, BigInt(at)]));
  expect(batches.reduce((sum, batch) => sum + countPoints(batch), 0)).toBe(keys);
  expect(new Set(batches.flatMap(({ columns }) => columns)).size).toBeLessThan(keys + 10);
});

test('one text may hold any number of delimiters and quotes', async () => {
  const text = many('"\',');
  expect(await seriesOf({ 'a.csv': `Time,root.a.d.v\n1,"${text.replaceAll('"', '""')}"\n` })).toEqual({
    'root.a.d.v TEXT': [[1, text]],
  });
  expect(await seriesOf({ 'a.sql': `${INSERT}(1,'${text.replaceAll("'", "''")}');` })).toEqual({
    'root.a.d.v TEXT': [[1, text]],
  });
});

test.each(['\n', '\r\n', '\r'])('empty lines that end in %j are passed over and counted', async (end) => {
  const { bad } = await load(
    { 'a.csv': `time,v${end}1,2${end.repeat(1_000_000)}x,3${end}` },
    { device, tolerant: true },
  );
  expect(bad.map(({ line }) => line)).toEqual([1_000_002]);
});

test('a long insert is read in parts, each row with its own line and statement', async () => {
  const rows = lines(30_000, (at) => `(${at === 29_000 ? "'x'" : at},1),\n`);
  const { series, bad } = await load(
    { 'a.sql': `${INSERT}${rows}(30000,2);\n${INSERT}(30001,3);` },
    { tolerant: true },
  );
  expect(series['root.a.d.v INT64']).toHaveLength(30_001);
  expect(series['root.a.d.v INT64'].slice(-2)).toEqual([
    [30_000, 2n],
    [30_001, 3n],
  ]);
  expect(bad.map(({ line, text }) => [line, String(text)])).toEqual([[29_001, `${INSERT}('x',1);\n`]]);
});
