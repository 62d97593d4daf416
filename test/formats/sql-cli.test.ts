import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { sqlFormat } from '../../packages/backup-core/src/formats/sql/sql-format.js';
import { type Dialect, Session } from '../../packages/backup-core/src/iotdb/session.js';
import { type Batch, concatBatches } from '../../packages/backup-core/src/model/batch.js';
import {
  type Column,
  columnOf,
  type Int64Column,
  type Value,
  valueAt,
} from '../../packages/backup-core/src/model/column.js';
import { DATA_TYPES, type DataType } from '../../packages/backup-core/src/model/data-type.js';
import type { ColumnSchema, Device, Entity, Table } from '../../packages/backup-core/src/model/entity.js';
import { formatPath } from '../../packages/backup-core/src/model/path.js';
import { quoteIdentifier, quoteNode, sqlPath } from '../../packages/backup-core/src/sql/quoting.js';
import { encodeFile } from '../../packages/backup-core/test/formats/conformance.js';
import { anyColumn, plainBatch } from '../../packages/backup-core/test/support/arbitraries.js';
import { QUICK_JVM_FLAGS } from '../../tools/src/servers/jvm.js';
import { iotdbClasspath, target, tempFolder } from '../support/servers.js';

const DATABASE = 'sqlcli';
const ROWS = 200;
const NAMES = ['root', 'true', '007', 'a`b', "it's", 'a"b', 'a.b c', '温度', 'select', '--!x'];
const PLAIN_TEXT = [
  '',
  'null',
  'NaN',
  "'a'",
  '"a"',
  'a""b',
  '\\',
  '!!',
  'a SELEC\t',
  '^a^b',
  '-- /*',
  '\x85\x9b\u2028\ufeff😀',
];
const EVERY_TYPE: ColumnSchema[] = DATA_TYPES.map((type, index) => ({ name: NAMES[index], type }));

const device = (nodes: string[], aligned: boolean, columns: ColumnSchema[]): Device => {
  return { kind: 'device', name: formatPath(['root', DATABASE, ...nodes]), aligned, columns };
};
const table = (name: string, timeColumn: string, columns: ColumnSchema[]): Table => {
  return { kind: 'table', name: `${DATABASE}.${name}`, database: DATABASE, table: name, timeColumn, columns };
};

function batchOf(entity: Entity, rows: [bigint, ...Value[]][]): Batch {
  const cells = (index: number) => rows.map((row) => row[index + 1]);
  const columns = entity.columns.map(({ type }, index) => columnOf(type, cells(index)));
  return { entity, times: BigInt64Array.from(rows, ([time]) => time), columns };
}

/** Values that the entity's dialect has literals for. The last column has no nulls, so that no row is empty. */
function expressible(entity: Entity): Batch {
  const text = fc.oneof(fc.constantFrom(...PLAIN_TEXT), fc.string({ unit: 'grapheme' }), fc.string());
  const treeText = entity.kind === 'device' ? text.filter((each) => !each.includes(';')) : undefined;
  const notInfinite = (value: number) => Math.abs(value) !== Infinity;
  const values: Partial<Record<DataType, fc.Arbitrary<Value>>> = {
    FLOAT: fc.oneof(fc.float().filter(notInfinite), fc.constantFrom(NaN, -0, 0.1, 7.038531e-26)),
    DOUBLE: fc.oneof(fc.double().filter(notInfinite), fc.constantFrom(NaN, -0, 0.1)),
    DATE: fc.constantFrom(10000101, 15821010, 20240229, 99991231),
    TEXT: treeText,
    STRING: treeText,
  };
  const times = BigInt64Array.from({ length: ROWS }, (_, row) => BigInt(row - 5));
  const columns = entity.columns.map(({ type, role }, index): Column => {
    if (role) return columnOf(type, Array<string>(ROWS).fill("a;'b\n"));
    if (index === entity.columns.length - 1) return columnOf(type, Array.from(times));
    const pieces = fc.sample(anyColumn(type, 10, values[type]), { seed: index, numRuns: ROWS / 10 });
    return concatBatches(pieces.map((piece) => ({ entity, times, columns: [piece] }))).columns[0];
  });
  return { entity, times, columns };
}

const TAGGED: ColumnSchema[] = [
  { name: 'tag', type: 'STRING', role: 'tag' },
  { name: 'attribute', type: 'STRING', role: 'attribute' },
];
const EXACT = [
  device(['select', '1'], false, EVERY_TYPE),
  device(['true', 'a`b'], true, EVERY_TYPE),
  table('every "type"', 'when', [...TAGGED, ...EVERY_TYPE]),
].map(expressible);

const STATEMENT = `a'); create database root.${DATABASE}_injected; '`;
const odd = (name: string): ColumnSchema[] => [
  { name, type: 'TEXT' },
  { name: 'd', type: 'DOUBLE' },
  { name: 'day', type: 'DATE' },
];
const ODD_ROWS: [bigint, ...Value[]][] = [
  [-(2n ** 63n), 'never', 1, null],
  [-(10n ** 13n), STATEMENT, Infinity, 20240229],
  [1n, 'a\n\x15\x03\tb', 2, 9991231],
  [10n ** 13n, Buffer.of(0xff), 3, null],
  [10n ** 13n + 1n, 'never', 4, null],
];
const storedOddRows = (texts: Value[]): [bigint, ...Value[]][] => [
  [-(10n ** 13n), texts[0], null, 20240229],
  [1n, texts[1], 2, null],
  [10n ** 13n, texts[2], 3, null],
];
const ODD = [device(['a;b'], false, odd('t;')), table('odd', 'time', odd('t;'))].map((each) => batchOf(each, ODD_ROWS));
const ROSTER = batchOf({ ...table('odd', 'time', TAGGED), kind: 'roster' }, [[0n, STATEMENT, null]]);

async function inSession<T>(dialect: Dialect, work: (session: Session) => Promise<T>): Promise<T> {
  const session = await Session.open(target, target, dialect, { cautious: false }, new AbortController().signal);
  return work(session).finally(() => session.connection.close());
}

function stored(entity: Entity) {
  const names = entity.columns.map(({ name }) => name);
  const sql =
    entity.kind === 'device'
      ? `select ${names.map(quoteNode).join()} from ${sqlPath(entity.name)}`
      : `select ${[entity.timeColumn, ...names].map(quoteIdentifier).join()}
         from ${DATABASE}.${quoteIdentifier(entity.table)} order by 1`;
  return inSession(entity.kind === 'device' ? 'tree' : 'table', async (session) => {
    const batches: Batch[] = [];
    for await (const { times, columns } of session.query(sql)) {
      if (entity.kind === 'device') batches.push({ entity, times, columns });
      else batches.push({ entity, times: (columns[0] as Int64Column).values, columns: columns.slice(1) });
    }
    return plainBatch(concatBatches(batches));
  });
}

let printed = '';

beforeAll(async () => {
  // A table's file switches the dialect, so the devices go first.
  const batches = [EXACT[0], EXACT[1], ODD[0], ROSTER, EXACT[2], ODD[1]];
  const files = await Promise.all(batches.map((batch) => encodeFile(sqlFormat, [batch], { precision: 'ms' })));
  const cwd = tempFolder();
  const java = [...QUICK_JVM_FLAGS, `-Duser.home=${cwd}`, '-Dfile.encoding=UTF-8', '-cp', await iotdbClasspath()];
  const login = ['-h', target.host, '-p', String(target.port), '-u', target.user, '-pw', target.password];
  const input = Buffer.concat(files.map(({ bytes }) => bytes));
  const options = { input, cwd, encoding: 'utf8', maxBuffer: 1 << 26 } as const;
  printed = execFileSync('java', [...java, 'org.apache.iotdb.cli.Cli', ...login], options);
});

afterAll(async () => {
  await inSession('table', (session) => session.execute(`drop database if exists ${DATABASE}`));
  await inSession('tree', (session) => session.execute(`drop database root.${DATABASE}`));
});

test('the official CLI runs every statement', () => {
  expect(new Set(printed.match(/^Msg: .*/gm))).toEqual(new Set(['Msg: The statement is executed successfully.']));
});

test.each(EXACT.map((batch) => [batch.entity.name, batch] as const))('it stores %s exactly', async (_, batch) => {
  expect(await stored(batch.entity)).toEqual(plainBatch(batch));
});

test('it stores escapes, and leaves out just what no insert can hold', async () => {
  const escaped = [`pct:${STATEMENT.replaceAll(';', '%3B')}`, 'pct:a%0A%15%03\tb', 'pct:%FF'];
  const expected = [
    batchOf(device(['pct:a%3Bb'], false, odd('pct:t%3B')), storedOddRows(escaped)),
    batchOf(table('odd', 'time', odd('pct:t%3b')), storedOddRows(ODD_ROWS.slice(1).map(([, text]) => text))),
  ];
  for (const batch of expected) expect(await stored(batch.entity)).toEqual(plainBatch(batch));
});

test('it keeps alignment, and runs none of the text', async () => {
  const count = (sql: string) =>
    inSession('tree', async (session) => {
      let rows = 0;
      for await (const { times } of session.query(sql)) rows += times.length;
      return rows;
    });
  const isAligned = (name: string) =>
    inSession('tree', async (session) => {
      for await (const { columns } of session.query(`show devices ${sqlPath(name)}`)) return valueAt(columns[1], 0);
    });
  expect([await isAligned(EXACT[0].entity.name), await isAligned(EXACT[1].entity.name)]).toEqual(['false', 'true']);
  expect(await count(`show databases root.${DATABASE}*`)).toBe(1);
});
