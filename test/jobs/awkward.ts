import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Value } from '../../packages/backup-core/src/model/column.js';
import { quoteNode } from '../../packages/backup-core/src/sql/quoting.js';
import { run, write } from '../support/iotdb.js';

export const T0 = 1_700_000_000_000n;

/** Columns of values as rows from T0 on; short columns end in nulls. */
export function rows(...columns: Value[][]) {
  const height = Math.max(...columns.map((column) => column.length));
  return Array.from({ length: height }, (_, row): [bigint, ...Value[]] => [
    T0 + BigInt(row),
    ...columns.map((column) => column[row] ?? null),
  ]);
}

const TEXTS = [
  '',
  'null',
  null,
  '007',
  '=1+1',
  'a,"b";\r\n\'c\'',
  'back\\slash\\',
  '\0',
  ' 温度 😀 ',
  Buffer.of(0xff, 0xfe),
  'x'.repeat(300_000),
];
const LONGS = [2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n, 0n];
export const ALL_TYPES = {
  b: 'BOOLEAN',
  i: 'INT32',
  l: 'INT64',
  f: 'FLOAT',
  d: 'DOUBLE',
  t: 'TEXT',
  s: 'STRING',
  o: 'BLOB',
  day: 'DATE',
  at: 'TIMESTAMP',
} as const;
export const ALL_ROWS = rows(
  [true, null, false],
  [2 ** 31 - 1, -(2 ** 31), null, 0],
  LONGS,
  [0.1, NaN, -0, Infinity, 1e-45, 3.4028234e38],
  [0.1 + 0.2, NaN, -0, -Infinity, 5e-324, 1e23],
  TEXTS,
  TEXTS,
  [Buffer.of(), Buffer.of(0, 255), null],
  [20240229, 10000101, 99991231],
  LONGS,
);

/** Values, names, times and declarations that tend to get lost on the way. */
export async function loadAwkward(server: Server) {
  await run(
    server,
    'create database root.odd',
    'create database root.deep.er.db',
    'create timeseries root.odd.empty.s with datatype=DOUBLE',
    'create timeseries root.odd.labelled.s(speed) with datatype=INT64, encoding=GORILLA, compressor=ZSTD tags(unit=\'km/h\', \'a,b\'=\'say "hi"\') attributes(j=\'{"x":"1","y":"2"}\')',
    'create aligned timeseries root.odd.lined(s(`风 速`) INT32 encoding=RLE compressor=GZIP tags(k=v), t TEXT)',
  );
  await write(server, 'root.odd.plain', ALL_TYPES, ALL_ROWS);
  await write(server, 'root.deep.er.db.aligned', ALL_TYPES, ALL_ROWS, true);
  await write(server, 'root.odd.labelled', { s: 'INT64' }, [
    [-5n, 1n],
    [0n, 2n],
    [T0, 3n],
    [2n ** 53n + 1n, 4n],
  ]);
  for (const name of ['123', 'a.b', 'a`b', '../up', '*', 'true', 'pump', 'Pump', 'a,"b"']) {
    await write(server, `root.odd.names.${quoteNode(name)}`, { [name]: 'INT32', Device: 'TEXT' }, rows([1], [name]));
  }
  // Enough plain aligned devices for their tablets to create them; one has an empty series, and one no rows.
  for (let index = 0; index < 24; index++)
    await write(server, `root.odd.fleet.d${index}`, { n: 'INT32', x: 'DOUBLE' }, rows([index], [0.5]), true);
  await run(server, 'delete from root.odd.fleet.d7.x where time > 0', 'delete from root.odd.fleet.d9.* where time > 0');
  await write(server, 'root.odd', { top: 'INT32' }, rows([1]));
  await write(server, 'root.odd.plain.child', { b: 'DOUBLE' }, rows([1.5]), true);
  const wide = Array.from({ length: 600 }, (_, index) => index);
  const sparse = wide.map((index) =>
    Array.from({ length: 12 }, (_, row) => ((row + index) % (2 + Math.floor(index / 250)) ? null : row)),
  );
  await write(
    server,
    'root.odd.wide',
    Object.fromEntries(wide.map((index) => [`s${index}`, 'INT32'])),
    rows(...sparse),
  );
  await write(server, 'root.odd.long', { v: 'DOUBLE' }, rows(Array.from({ length: 40_000 }, (_, row) => row / 8)));
}

/** The devices of the manual's examples. */
export async function loadExample(server: Server) {
  await run(server, 'create database root.ln.company1', 'create database root.ln.company2');
  const twice = (...values: Value[]): [bigint, ...Value[]][] => [
    [1651036025230n, ...values],
    [1651036025231n, ...values],
  ];
  for (const name of ['d1', 'd2'])
    await write(
      server,
      `root.ln.company1.diggingMachine.${name}`,
      { position: 'TEXT', weight: 'DOUBLE' },
      twice(`pit ${name}`, 12.5),
    );
  await write(
    server,
    'root.ln.company2.taxiFleet.team1',
    { mileage: 'INT64', oilConsumption: 'FLOAT' },
    twice(120n, 7.5),
  );
}
