import fc from 'fast-check';
import { type Batch, sliceBatch } from '../../src/model/batch.js';
import { bytesAt, type Column, columnOf, isBytesColumn, rowsOf, type Value } from '../../src/model/column.js';
import { DATA_TYPES, type DataType } from '../../src/model/data-type.js';
import { type ColumnSchema, type Entity, tableName } from '../../src/model/entity.js';
import { formatPath } from '../../src/model/path.js';
import { MAX_TIME, MIN_TIME } from '../../src/model/precision.js';

// prettier-ignore
const AWKWARD_NAMES = [
  'Time', 'time', 'device', 'Device', 'timestamp', 'null', 'true', 'select', '007', '1', '1e5', 'a.b', 'a`b', '`', 'a b',
  ' a ', 'a,b', 'a"b', "a'b", 'a\\b', 'a\nb', 'a;b', 'a(INT32)', '=1+1', '-x', '*', '温度', 'é', '😀', '__proto__',
  'constructor', 'a_b', 'A_B', '_', '_x0020_', '%20', '$a',
];

// prettier-ignore
const AWKWARD_TEXTS = [
  '', ' ', 'null', 'NULL', '""', '"', "'", "''", '\\', '\\\\', '\\N', '\\x41', '\\u0041', 'a,b', 'a;b', ' a ', 'a\nb', 'a\r\nb',
  '\r', '\t', '\0', '\x1a', '\x7f', '\ufeffa', '\ufffd', '\u2028', '=1+1', '+1', '-1', '@a', "'=a", '007', '1.0', 'true',
  'NaN', '0x00', "X'00'", '--', '/*', '温度', '😀', '{"a":1}', '\uf780', '\u{10ff80}',
];

const NOT_UTF8 = [
  [0xff],
  [0x80],
  [0x61, 0xc3],
  [0xc0, 0x80],
  [0xed, 0xa0, 0x80],
  [0xf4, 0x90, 0x80, 0x80],
  [0x5c, 0xfe],
];

export const anyName: fc.Arbitrary<string> = fc.oneof(
  fc.stringMatching(/^[a-z][a-z0-9_]{0,6}$/),
  fc.constantFrom(...AWKWARD_NAMES),
  fc.string({ minLength: 1, maxLength: 6 }),
);

export const anyInt64: fc.Arbitrary<bigint> = fc.oneof(
  fc.bigInt(-1000n, 1000n),
  fc.bigInt(1_700_000_000_000n, 1_700_000_100_000n),
  fc.bigInt(1_700_000_000_000_000_000n, 1_700_000_100_000_000_000n),
  fc.bigInt(MIN_TIME, MAX_TIME),
  fc.constantFrom(MIN_TIME, MIN_TIME + 1n, MAX_TIME, 2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 32n, 2n ** 31n, 0n, -1n),
);

const anyInt32 = fc.oneof(fc.integer({ min: -100, max: 100 }), fc.integer(), fc.constantFrom(-(2 ** 31), 2 ** 31 - 1));
const shortDecimal = fc.integer({ min: -99_999, max: 99_999 }).map((digits) => digits / 100);
const oddFloat = fc.constantFrom(NaN, Infinity, -Infinity, -0, 0);
const realDate = fc
  .date({ min: new Date('1000-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
  .map((date) => Number(date.toISOString().slice(0, 10).replaceAll('-', '')));
const anyUtf8 = fc.oneof(fc.constantFrom(...AWKWARD_TEXTS), fc.string(), fc.string({ unit: 'binary', maxLength: 5 }));
const anyBytes = fc.oneof(
  { weight: 4, arbitrary: anyUtf8 },
  { weight: 1, arbitrary: fc.uint8Array() },
  { weight: 1, arbitrary: fc.constantFrom(...NOT_UTF8).map((bytes) => Uint8Array.from(bytes)) },
);

const VALUES: Record<DataType, fc.Arbitrary<Value>> = {
  BOOLEAN: fc.boolean(),
  INT32: anyInt32,
  INT64: anyInt64,
  FLOAT: fc.oneof(shortDecimal, fc.float(), oddFloat),
  DOUBLE: fc.oneof(shortDecimal, fc.double(), oddFloat),
  TEXT: anyBytes,
  STRING: anyBytes,
  BLOB: anyBytes,
  DATE: fc.oneof(realDate, anyInt32, fc.constantFrom(0, 101, 10101, 20230229, 20241301, 100000101)),
  TIMESTAMP: anyInt64,
};

/** With no nulls, some, or nothing else. */
export function anyColumn(type: DataType, rows: number, value = VALUES[type]): fc.Arbitrary<Column> {
  const cells = (cell: fc.Arbitrary<Value>) => fc.array(cell, { minLength: rows, maxLength: rows });
  return fc
    .oneof(
      { weight: 3, arbitrary: cells(value) },
      { weight: 3, arbitrary: cells(fc.option(value, { freq: 3 })) },
      { weight: 1, arbitrary: fc.option(value, { freq: 2 }).map((cell) => Array<Value>(rows).fill(cell)) },
    )
    .map((values) => columnOf(type, values));
}

const anyType = fc.constantFrom(...DATA_TYPES);

export const anyDevice: fc.Arbitrary<Entity> = fc
  .record({
    nodes: fc.array(anyName, { minLength: 1, maxLength: 3 }),
    aligned: fc.boolean(),
    columns: fc.uniqueArray(fc.record({ name: anyName, type: anyType }, { noNullPrototype: true }), {
      minLength: 1,
      maxLength: 8,
      selector: ({ name }) => name,
    }),
  })
  .map(({ nodes, aligned, columns }) => ({ kind: 'device', name: formatPath(['root', ...nodes]), aligned, columns }));

/** A table or a roster. As on the server, its names are in lower case. */
export const anyTable: fc.Arbitrary<Entity> = fc
  .record({
    kind: fc.constantFrom('table', 'table', 'roster'),
    place: fc.tuple(anyName, anyName).map((names) => names.map((name) => name.toLowerCase())),
    timeColumn: fc.constantFrom('time', 'time', 'ts', 'when it was'),
    columns: fc.uniqueArray(
      fc.record({
        name: anyName.map((name) => name.toLowerCase()),
        type: anyType,
        role: fc.constantFrom('tag', 'attribute', undefined, undefined),
      }),
      { minLength: 1, maxLength: 8, selector: ({ name }) => name },
    ),
  })
  .map(({ kind, place: [database, table], timeColumn, columns }) => ({
    kind,
    name: tableName(database, table),
    database,
    table,
    timeColumn,
    columns: columns
      .filter(({ name }) => name !== timeColumn)
      .map(({ name, type, role }): ColumnSchema => {
        if (role === undefined && kind === 'table') return { name, type };
        return { name, type: 'STRING', role: role ?? 'tag' };
      }),
  }))
  .filter(({ columns }) => columns.length > 0);

export const anyEntity: fc.Arbitrary<Entity> = fc.oneof(anyDevice, anyTable);

function anyTimes(entity: Entity, rows: number): fc.Arbitrary<BigInt64Array> {
  if (entity.kind === 'roster') return fc.constant(new BigInt64Array(rows));
  const steady = fc
    .tuple(fc.bigInt(-5000n, 1_700_000_000_000n), fc.bigInt(1n, 1000n))
    .map(([first, step]) => Array.from({ length: rows }, (_, row) => first + step * BigInt(row)));
  return fc
    .oneof(steady, fc.uniqueArray(anyInt64, { minLength: rows, maxLength: rows }))
    .map((times) => BigInt64Array.from(times).sort());
}

/** One or more rows. Most are a slice of longer arrays. Tags and attributes are UTF-8. */
export function anyBatchOf(entity: Entity, mostRows = 24): fc.Arbitrary<Batch> {
  return fc.tuple(fc.integer({ min: 1, max: mostRows }), fc.nat(3), fc.nat(1)).chain(([rows, before, after]) => {
    const all = before + rows + after;
    const columns = entity.columns.map(({ type, role }) => anyColumn(type, all, role && anyUtf8));
    return fc
      .tuple(anyTimes(entity, all), fc.tuple(...columns))
      .map(([times, columns]) => sliceBatch({ entity, times, columns }, before, before + rows));
  });
}

export const anyBatch: fc.Arbitrary<Batch> = anyEntity.chain((entity) => anyBatchOf(entity));

/** Equal for two columns only if every slot is, null ones included. As on the server, all NaNs are one value. */
export function plainColumn(column: Column): { type: DataType; cells: string[] } {
  const slot = (row: number): string => {
    if (isBytesColumn(column)) return bytesAt(column, row).toString('hex');
    return Object.is(column.values[row], -0) ? '-0' : String(column.values[row]);
  };
  const cells = Array.from({ length: rowsOf(column) }, (_, row) => (column.nulls?.[row] ? 'null ' : '') + slot(row));
  return { type: column.type, cells };
}

/** A batch as a value for `toEqual`. */
export function plainBatch({ entity, times, columns }: Batch) {
  return {
    entity: entity.name,
    times: Array.from(times, String),
    columns: columns.map((column, index) => ({ name: entity.columns[index].name, ...plainColumn(column) })),
  };
}
