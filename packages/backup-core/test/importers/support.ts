import { afterAll, expect } from '@jest/globals';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { type LooseFileOptions, openLooseFiles } from '../../src/importers/open-loose-files.js';
import { gzipCodec, lz4Codec, snappyCodec } from '../../src/codecs/codecs.js';
import type { Format, FormatSettings } from '../../src/formats/format.js';
import type { InputFile } from '../../src/importers/rows/rows.js';
import { collect } from '../../src/util/async.js';
import type { Batch } from '../../src/model/batch.js';
import { type Value, valueAt } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import type { Precision } from '../../src/model/precision.js';
import type { BadRecord } from '../../src/pipeline/source.js';
import { localStore } from '../../src/stores/local-store.js';

export type Files = Record<string, string | Uint8Array>;
export type Options = Omit<LooseFileOptions, 'signal'> & { only?: string; precision?: Precision; onTarget?: Entity[] };

export const signal = new AbortController().signal;
const root = mkdtempSync(join(tmpdir(), 'loose-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export function folderOf(files: Files): string {
  const folder = mkdtempSync(join(root, 'f'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function fileOf(name: string, bytes: Buffer): InputFile {
  const read = async (start: number, end: number) => bytes.subarray(start, end);
  return { name, size: bytes.length, read, chunks: () => Readable.from([bytes]) };
}

export function open(
  files: Files,
  { only, precision = 'ms', onTarget = [], ...options }: Options = {},
  notices: string[] = [],
) {
  const describe = async (wanted: readonly { name: string }[]) =>
    onTarget.filter((entity) => wanted.some(({ name }) => name === entity.name));
  return openLooseFiles(
    localStore(folderOf(files)),
    only,
    { timeZone: 'Z', ...options, signal },
    { precision, describe },
    (_, message) => notices.push(message),
  );
}

/** Reads everything. `series` maps `entity.column TYPE` to the points, as `[time, value]`. */
export async function load(files: Files, options: Options = {}) {
  const notices: string[] = [];
  const source = await open(files, options, notices);
  const [entities, slices] = [await collect(source.origin.entities()), await collect(source.slices())];
  const bad: BadRecord[] = [];
  const setAside = options.tolerant ? async (record: BadRecord) => void bad.push(record) : undefined;
  const series: Record<string, [number | bigint, Value][]> = {};
  const keyOf = ({ name, columns }: Entity, at: number) =>
    `${name}.${columns[at].name} ${columns[at].role ?? columns[at].type}`;
  for (const entity of entities) entity.columns.forEach((_, at) => (series[keyOf(entity, at)] = []));
  const batches: Batch[] = [];
  for (const slice of slices) batches.push(...(await collect(slice.read({ signal, setAside }))));
  for (const { entity, times, columns } of batches) {
    columns.forEach((column, at) => {
      const points = series[keyOf(entity, at)];
      times.forEach((time, row) => {
        const value = valueAt(column, row);
        if (value !== null) points.push([Number.isSafeInteger(Number(time)) ? Number(time) : time, value]);
      });
    });
  }
  return { series, batches, bad, entities, slices, origin: source.origin, notices: notices.join('\n') };
}

export async function seriesOf(files: Files, options: Options = {}) {
  return (await load(files, options)).series;
}

export function failure(code: string, message: RegExp, hint?: RegExp) {
  return { code, message: expect.stringMatching(message), ...(hint && { hint: expect.stringMatching(hint) }) };
}

export function crlf(...lines: string[]): string {
  return lines.map((line) => `${line}\r\n`).join('');
}

/** One of our own data files. */
export async function ourFile(format: Format, batch: Batch, settings: FormatSettings = { precision: 'ms' }) {
  const encoder = format.createEncoder(settings);
  return Buffer.concat([encoder.header(batch.entity), await encoder.block(batch), ...(encoder.footer?.() ?? [])]);
}

export const STRUCTURE_HEADER = 'timeseries,alias,storage group,dataType,encoding,compression,tags,attributes,aligned';

export function request(compressEnum: string, more: object = {}): string {
  return JSON.stringify({ charSet: 'utf8', compressEnum, fileSinkStrategyEnum: 'EXTRA_CATALOG', ...more });
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

function modifiedUtf8(text: string): Buffer {
  const bytes = text.split('').flatMap((unit) => {
    const code = unit.charCodeAt(0);
    if (code > 0 && code < 0x80) return [code];
    if (code < 0x800) return [0xc0 | (code >> 6), 0x80 | (code & 63)];
    return [0xe0 | (code >> 12), 0x80 | ((code >> 6) & 63), 0x80 | (code & 63)];
  });
  return Buffer.from(bytes);
}

/** A `String[]` as Java serializes it, with a reference for each repeat. */
export function javaStrings(strings: readonly (string | null)[]): Buffer {
  const handles = new Map<string, number>();
  const elements = strings.map((text) => {
    if (text === null) return Buffer.of(0x70);
    const handle = handles.get(text);
    if (handle !== undefined) return Buffer.concat([Buffer.of(0x71), int32(handle)]);
    handles.set(text, 0x7e0002 + handles.size);
    const bytes = modifiedUtf8(text);
    const length = int32(bytes.length);
    const head = bytes.length > 0xffff ? [Buffer.of(0x7c), int32(0), length] : [Buffer.of(0x74), length.subarray(2)];
    return Buffer.concat([...head, bytes]);
  });
  const preamble = [
    Buffer.from('75720013', 'hex'),
    Buffer.from('[Ljava.lang.String;'),
    Buffer.from('add256e7e91d7b470200007870', 'hex'),
  ];
  return Buffer.concat([...preamble, int32(strings.length), ...elements]);
}

const CODECS = { SNAPPY: ['01', snappyCodec], GZIP: ['02', gzipCodec], LZ4: ['03', lz4Codec] } as const;

/** A compressed file of the Java tool. Each block is its columns, the times first. */
export async function container(
  format: keyof typeof CODECS,
  paths: string[],
  blocks: ((string | null)[] | Buffer)[][],
) {
  const [digits, codec] = CODECS[format];
  const pack = await codec.loadPack();
  const header = javaStrings(paths);
  const column = (strings: (string | null)[] | Buffer) => {
    const plain = Array.isArray(strings) ? javaStrings(strings) : strings;
    const packed = pack(plain);
    return [int32(plain.length), int32(packed.length), packed];
  };
  const body = blocks.flatMap((columns) => [Buffer.from('block'), ...columns.flatMap(column)]);
  return Buffer.concat([Buffer.from(`LOLI\0\x01${digits}`), int32(header.length), header, ...body]);
}
