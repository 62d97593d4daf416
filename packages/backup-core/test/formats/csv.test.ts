import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { checkCsvDialect } from '../../src/formats/csv/csv-dialect.js';
import { escapeCsvText, unescapeCsvText } from '../../src/formats/csv/csv-escapes.js';
import { csvFormat } from '../../src/formats/csv/csv-format.js';
import type { CsvDialect } from '../../src/formats/format.js';
import type { Batch } from '../../src/model/batch.js';
import { bytesAt, type BytesColumn } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { anyBatch, plainBatch } from '../support/arbitraries.js';
import { deviceBatch } from '../support/device-batch.js';
import { describeFormat, encodeFile } from './conformance.js';

const DIALECTS: CsvDialect[] = [
  {},
  { delimiter: '\t', quote: "'", lineEnd: 'lf', timeFormat: 'iso' },
  { delimiter: ';', escape: '\\', timeFormat: 'iso' },
];

describeFormat('CSV', csvFormat);
describeFormat('tabbed CSV', csvFormat, { precision: 'ms', csv: DIALECTS[1] });
describeFormat('backslashed CSV', csvFormat, { precision: 'ns', csv: DIALECTS[2] });

const encode = (batch: Batch, csv?: CsvDialect) => encodeFile(csvFormat, [batch], { precision: 'ms', csv });

describe('CSV text', () => {
  test('keeps null, empty text and "null" apart', async () => {
    const { bytes, escapes } = await encode(
      deviceBatch({ TEXT: [null, '', 'null', 'a"\\\n'], DOUBLE: [1, null, -0, -2.5] }),
    );
    expect(bytes.toString()).toBe(
      'Time,root.d.text,root.d.double\r\n0,,1.0\r\n1,"",\r\n2,"null",-0.0\r\n3,"a""\\\n",-2.5\r\n',
    );
    expect(escapes).toBe(0);
  });

  test.each([
    ['=1+1', "'=1+1"],
    ['+a', "'+a"],
    ['-2+3', "'-2+3"],
    ['@a', "'@a"],
    ['\ta', "'\ta"],
    [' \n=a', "' \n=a"],
    ['＝a', "'＝a"],
    ["'=a", "''=a"],
    ["'hex:FF", "''hex:FF"],
    [Buffer.of(0x61, 0xff), "'hex:61FF"],
    ...['-1.5', "'a", 'hex:FF', 'a=b', ' a', '\ufeffa'].map((text) => [text, text]),
  ])('writes %j as %j', async (text, cell) => {
    const { bytes, escapes } = await encode(deviceBatch({ STRING: [text] }));
    expect(bytes.toString()).toBe(`Time,root.d.string\r\n0,"${String(cell)}"\r\n`);
    expect(escapes).toBe(text === cell ? 0 : 1);
  });

  test('undoes the escape of any text, however like an escape', () => {
    const pieces = fc.array(fc.constantFrom("'", "'", 'hex:', 'FF', '=', '-', '1', ' ', '\xff'), { maxLength: 5 });
    const property = fc.property(pieces, (parts) => {
      const text = Buffer.from(parts.join(''), 'latin1');
      return unescapeCsvText(escapeCsvText(text) ?? text).equals(text);
    });
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });

  test('escapes and quotes the names of a table', () => {
    const columns = ['=a', 'b,c', 'd'].map((name) => ({ name, type: 'INT32' as const }));
    const table: Entity = { kind: 'table', name: 'd.t', database: 'd', table: 't', timeColumn: 'at', columns };
    const encoder = csvFormat.createEncoder({ precision: 'ms' });
    expect(Buffer.from(encoder.header(table)).toString()).toBe('at,"\'=a","b,c",d\r\n');
    expect(encoder.escapes).toBe(1);
  });

  test('writes far years and odd dates as numbers', async () => {
    const batch = deviceBatch({ DATE: [20240229, 20230229] }, [1n, 253402300800000n]);
    const { bytes, escapes } = await encode(batch, { timeFormat: 'iso', lineEnd: 'lf' });
    expect(bytes.toString()).toBe(
      'Time,root.d.date\n1970-01-01T00:00:00.001Z,2024-02-29\n253402300800000,int:20230229\n',
    );
    expect(escapes).toBe(2);
  });
});

test.each([
  '1,x,"a"\r\n',
  ',1,"a"\r\n',
  '1,1\r\n',
  '1,1,"a",\r\n',
  '1,1,"a"b\r\n',
  '1,1,"a\r\n',
  '1,1,"a"',
  '1,,\r\n2,,\r\n',
])('the CSV row %j is damaged', async (text) => {
  const [block] = (await encode(deviceBatch({ INT32: [1], TEXT: ['a'] }))).blocks;
  expect(() => csvFormat.decode({ ...block, bytes: Buffer.from(text) }, { precision: 'ms' })).toThrow(
    expect.objectContaining({ code: 'DAMAGED' }),
  );
});

test.each<CsvDialect>([
  ...['', ',,', '.', '-', 'e', '1', '\n', '\\', '"', '§'].map((delimiter) => ({ delimiter })),
  { quote: ',' },
  { quote: '' },
  { escape: ',' },
  { escape: '\r' },
])('the CSV dialect %j is refused', (dialect) => {
  expect(() => checkCsvDialect(dialect)).toThrow(expect.objectContaining({ code: 'USAGE' }));
});

test.each(DIALECTS)('csv-parse finds the cells that we do in the dialect %j', async (csv) => {
  const { delimiter = ',', quote = '"', escape = quote } = csv;
  const property = fc.asyncProperty(anyBatch, async (batch) => {
    const { bytes, blocks } = await encode(batch, csv);
    const { columns, times } = await csvFormat.decode(blocks[0], { precision: 'ms', csv });
    const cast = (cell: string, { quoting }: { quoting: boolean }) => (cell === '' && !quoting ? null : cell);
    const rows = parse(bytes, { delimiter, quote, escape, cast }).slice(1) as (string | null)[][];
    expect(rows.map((row) => row.length)).toEqual(Array(times.length).fill(columns.length + 1));
    columns.forEach((column, index) => {
      const cells = rows.map((row) => row[index + 1]);
      expect(cells.map((cell) => cell === null)).toEqual(cells.map((_, row) => column.nulls?.[row] === 1));
      if (column.type !== 'TEXT' && column.type !== 'STRING') return;
      expect(cells.map((cell) => unescapeCsvText(Buffer.from(cell ?? '')).toString('hex'))).toEqual(
        cells.map((_, row) => bytesAt(column as BytesColumn, row).toString('hex')),
      );
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true });
});

describe('DuckDB', () => {
  async function query(batch: Batch, sql: string) {
    const folder = await mkdtemp(join(tmpdir(), 'csv-'));
    const database = await DuckDBInstance.create(':memory:', { threads: '1' });
    try {
      const file = join(folder, '1.csv');
      const { bytes, blocks } = await encode(batch);
      await writeFile(file, bytes);
      expect(plainBatch(await csvFormat.decode(blocks[0], { precision: 'ms' }))).toEqual(plainBatch(batch));
      const result = await (await database.connect()).runAndReadAll(sql, { file });
      return { types: result.columnTypes().map(String), columns: result.getColumnsJS() };
    } finally {
      database.closeSync();
      await rm(folder, { recursive: true });
    }
  }

  test('finds the types, and reads equal values', async () => {
    const cells = {
      BOOLEAN: [true, false, null, true, true],
      INT64: [2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n, null, 0n],
      DOUBLE: [Infinity, -Infinity, NaN, 5e-324, -0],
      FLOAT: [1, 2, 3, null, 4],
      TEXT: ['', null, 'null', 'a,"b"\\\r\n\0', '\ufeff温 '],
      BLOB: [Buffer.of(0, 0xff), Buffer.of(0x12), Buffer.of(), null, Buffer.of(1)],
      DATE: [20240229, 10000101, 99991231, null, 19700101],
    };
    const { types, columns } = await query(
      deviceBatch(cells),
      // Text comes as hex, since the binding would drop a byte order mark.
      `select * replace (hex("root.d.text") as "root.d.text", "root.d.blob"::blob as "root.d.blob")
       from read_csv($file, allow_quoted_nulls = false)`,
    );
    expect(types).toEqual(['BIGINT', 'BOOLEAN', 'BIGINT', 'DOUBLE', 'DOUBLE', 'VARCHAR', 'BLOB', 'DATE']);
    const hex = (blobs: unknown[]) => blobs.map((blob) => blob && Buffer.from(blob as Uint8Array).toString('hex'));
    const dates = ['2024-02-29', '1000-01-01', '9999-12-31', null, '1970-01-01'].map((day) => day && Date.parse(day));
    expect(columns.slice(1, 5)).toEqual(Object.values(cells).slice(0, 4));
    expect(columns[5]).toEqual(hex(cells.TEXT).map((text) => text && (text as string).toUpperCase()));
    expect(hex(columns[6])).toEqual(hex(cells.BLOB));
    expect(columns[7].map((day) => day && (day as Date).getTime())).toEqual(dates);
  });

  test('reads text that first comes long after the rows that it samples', async () => {
    const batch = deviceBatch({ TEXT: [...Array<null>(30_000).fill(null), 'a,"b"\r\nc'] });
    const { columns } = await query(batch, 'select * from read_csv($file) where "root.d.text" is not null');
    expect(columns).toEqual([[30_000n], ['a,"b"\r\nc']]);
  });
});
