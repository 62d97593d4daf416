import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { parquetMetadata, type SchemaElement } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { checkAnnotations } from '../../src/importers/readers/parquet/parquet-annotations.js';
import { readIndexes, readValues } from '../../src/importers/readers/parquet/parquet-encodings.js';
import { openParquet } from '../../src/importers/readers/parquet/parquet-reader.js';
import type { Row } from '../../src/importers/rows/rows.js';
import { cellText } from '../../src/importers/values/cell-conversion.js';
import { collect } from '../../src/util/async.js';
import { hasCode } from '../../src/util/errors.js';
import { failure, fileOf } from './support.js';

// pyarrow 27 wrote these rows into the files in parquet/, each in the encodings that its name says.
const ROWS = Array.from({ length: 40 }, (_, row) => [
  String(row + 1),
  row % 5 === 0 ? null : String(row * row - 300),
  String(row / 4),
  row % 7 === 0 ? null : `sensor-${Math.floor(row / 3)}`,
  'u'.repeat(row % 3),
  String(row % 3 === 0),
  ['[]', '[0]', '[0,1]'][row % 3],
]);
const TEXT_CELLS = [3, 4];

const sample = (name: string) => readFileSync(new URL(`parquet/${name}.parquet`, import.meta.url));

async function rowsOf(bytes: Buffer) {
  const reader = openParquet(fileOf('a.parquet', bytes), { device: 'root.a.d', notify: () => undefined });
  const runs = await collect(reader.runs(() => undefined));
  return runs.flatMap((run) => run.layouts.map((_, row) => run.cellsOf(row)));
}

const spelled = (rows: Row['cells'][]) =>
  rows.map((cells) => cells.map((cell) => (cell === null ? null : cellText(cell))));

/** The rows after each of many changes of one byte, where they were not refused. */
async function* survivors(bytes: Buffer, start: number, end: number, step: number) {
  for (let at = start; at < end; at += step) {
    const changed = Buffer.from(bytes);
    changed[at] ^= [1, 2, 4, 8, 16, 32, 64, 128, 255][(at * 7919) % 9];
    try {
      yield { at, rows: await rowsOf(changed) };
    } catch (error) {
      if (!hasCode(error, 'DAMAGED') && !hasCode(error, 'USAGE')) throw error;
    }
  }
}

/** Where the body of a column's last page lies. */
function lastPage(bytes: Buffer, name: string) {
  const columns = parquetMetadata(new Uint8Array(bytes).buffer).row_groups[0].columns.map((chunk) => chunk.meta_data!);
  const column = columns.find(({ path_in_schema }) => path_in_schema[0] === name)!;
  const reader = { view: new DataView(new Uint8Array(bytes).buffer), offset: Number(column.data_page_offset) };
  const header = parquetHeader(reader);
  const values = reader.offset + (header.data_page_header_v2?.definition_levels_byte_length ?? 0);
  return { values, end: reader.offset + header.compressed_page_size };
}

describe.each(['plain', 'dictionary', 'delta', 'zstd-checksums'])('%s.parquet', (name) => {
  const bytes = sample(name);

  test('is read whole', async () => {
    expect(spelled(await rowsOf(bytes))).toEqual(ROWS);
  });

  test('with a changed byte is refused, or has its rows and no more text than it had', async () => {
    const lengthOf = (rows: (string | null)[][]) =>
      TEXT_CELLS.flatMap((cell) => rows.map((row) => row[cell] ?? '')).join('').length;
    for await (const { at, rows } of survivors(bytes, 0, bytes.length, 2)) {
      expect([at, rows.length]).toEqual([at, ROWS.length]);
      if (name === 'zstd-checksums')
        expect([at, rows.map((cells) => cells[2])]).toEqual([
          at,
          ROWS.map((row) => ({ type: 'DOUBLE', value: Number(row[2]) })),
        ]);
      // Bytes that lose their annotation as text are spelled with two digits each.
      expect(lengthOf(spelled(rows))).toBeLessThan(3 * lengthOf(ROWS));
    }
  });
});

test('no prefix length of DELTA_BYTE_ARRAY invents bytes', async () => {
  const bytes = sample('delta');
  const { values } = lastPage(bytes, 't');
  for await (const { at, rows } of survivors(bytes, values, bytes.indexOf('sensor-', values), 1)) {
    expect([at, spelled(rows).filter((row) => !/^[-a-z\d]*$/.test(row[3] ?? ''))]).toEqual([at, []]);
  }
  const changed = Buffer.from(bytes);
  // The first prefix length follows the block size, the number of miniblocks and the count.
  changed[values + 4] = 100;
  await expect(rowsOf(changed)).rejects.toMatchObject(failure('DAMAGED', /shares more with the one before/));
});

test('an index outside the dictionary is refused, and is no null', async () => {
  const bytes = sample('dictionary');
  // The three entries take two bits each.
  bytes[lastPage(bytes, 'u').end - 2] = 0xff;
  await expect(rowsOf(bytes)).rejects.toMatchObject(failure('DAMAGED', /dictionary index out of range/));
});

test.each([
  ['PLAIN', 'INT32', 2, [1, 0, 0, 0], /too few bytes/],
  ['PLAIN', 'INT32', 1, [1, 0, 0, 0, 2, 0, 0, 0], /left over/],
  ['PLAIN', 'BYTE_ARRAY', 1, [9, 0, 0, 0, 65], /too few bytes/],
  ['RLE', 'BOOLEAN', 1, [2, 0, 0, 0, 2, 7], /out of range/],
  ['RLE', 'INT32', 1, [1, 2, 1], /cannot be in the encoding/],
  ['DELTA_BINARY_PACKED', 'INT64', 2, [128, 1, 0, 2, 0, 0], /wrong size/],
  ['DELTA_BINARY_PACKED', 'INT64', 2, [128, 1, 4, 3, 0, 0, 0, 0, 0, 0], /not as many differences/],
  ['DELTA_BINARY_PACKED', 'INT64', 2, [128, 1, 4, 2, 0, 0, 65, 0, 0, 0], /bit width/],
  ['DELTA_LENGTH_BYTE_ARRAY', 'BYTE_ARRAY', 1, [128, 1, 4, 1, 1], /negative length/],
  ['BYTE_STREAM_SPLIT', 'FLOAT', 1, [0, 0, 0, 0, 0, 0, 0, 0], /not as many bytes/],
  ['ALP', 'FLOAT', 1, [0, 0, 3, 1, 0, 0, 0, 4, 0, 0, 0, 11, 0, 0, 0, 5, 0, 0, 0, 0], /wrong header/],
] as const)('%s of %s with %d values in %j is refused', (encoding, type, count, bytes, fault) => {
  expect(() => readValues({ bytes: Buffer.from(bytes), count, encoding }, { name: 'v', type })).toThrow(fault);
});

test.each([
  [3, [1, 8, 1], /longer than its page/],
  [3, [1, 6, 1, 2, 0], /more runs than values/],
  [1, [32, 3, 1, 0, 0, 0], /more than 24 bits/],
  [1, [1, 1, 2, 0], /empty packed run/],
])('%d dictionary indexes in %j are refused', (count, bytes, fault) => {
  expect(() => readIndexes(Buffer.from(bytes), new Int32Array(count), 2)).toThrow(fault);
});

test('a sound page in ALP is read', () => {
  const bytes = Buffer.of(0, 0, 3, 1, 0, 0, 0, 4, 0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0, 0);
  expect(readValues({ bytes, count: 1, encoding: 'ALP' }, { name: 'v', type: 'FLOAT' })).toEqual({
    type: 'FLOAT',
    values: Float32Array.of(0.5),
  });
});

test('a text column is refused if one changed byte annotates it as a decimal too', async () => {
  const bytes = sample('zstd-checksums');
  // The name t, the old annotation UTF8, and the first field of the new one, which is STRING.
  const annotation = Buffer.from('18017425004c1c', 'hex');
  bytes[bytes.indexOf(annotation) + annotation.length - 1] = 0x5c;
  await expect(rowsOf(bytes)).rejects.toMatchObject(failure('DAMAGED', /annotations of t do not fit/));
});

test.each<Omit<SchemaElement, 'name'>>([
  { type: 'BYTE_ARRAY', logical_type: { type: 'DATE' } },
  { converted_type: 'MAP' },
  { type: 'DOUBLE', converted_type: 'TIMESTAMP_MILLIS' },
  { type: 'INT32', converted_type: 'DECIMAL', scale: 2, logical_type: { type: 'DECIMAL', precision: 9, scale: 3 } },
  { type: 'INT32', converted_type: 'UINT_32', logical_type: { type: 'INTEGER', bitWidth: 32, isSigned: true } },
  {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MILLIS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' },
  },
])('the annotations of %j are refused', (element) => {
  expect(() => checkAnnotations({ element: { name: 'v', ...element }, children: [] })).toThrow('do not fit');
});
