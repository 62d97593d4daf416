// What the server held when the backups in format-1/ were taken. Like them, this is never changed.
import type { Value } from '../../packages/backup-core/src/model/column.js';
import type { DataType } from '../../packages/backup-core/src/model/data-type.js';

export type Row = [bigint, ...Value[]];

export interface Device {
  aligned: boolean;
  columns: Record<string, DataType>;
  rows: Row[];
}

export interface Contents {
  devices: Record<string, Device>;
  /** Rows as `select *` gives them. */
  tables: Record<string, Row[]>;
}

export const T0 = 1_700_000_000_000n;
export const DAY = 86_400_000n;

const ALL_TYPES = {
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

const NOT_UTF8 = Buffer.of(0x61, 0xff, 0xfe);
const TENTH = Math.fround(0.1);
const LEAST_FLOAT = 2 ** -149;
const LONGEST = 2n ** 63n - 1n;

// prettier-ignore
const ALL_ROWS: Row[] = [
  [-5n, true, 2 ** 31 - 1, LONGEST, TENTH, 0.1 + 0.2, '', 'null', Buffer.of(), 20240229, 0n],
  [0n, false, -(2 ** 31), -LONGEST - 1n, NaN, NaN, 'null', '', Buffer.of(0, 255), 10000101, LONGEST],
  [T0, null, 0, 2n ** 53n + 1n, -0, -0, '007', '=1+1', null, 99991231, -1n],
  [T0 + 1n, true, null, null, Infinity, -Infinity, 'a,"b";\r\n\'c\'', 'back\\slash\\', Buffer.from('text'), null, T0],
  [T0 + 2n, null, 7, 0n, LEAST_FLOAT, 5e-324, ' 温度 😀 ', '\0', null, 19700101, null],
  [T0 + DAY, null, null, null, null, 1e23, NOT_UTF8, 'pct:%41', null, null, null],
  [T0 + DAY + 1n, false, null, null, 3, null, 'non-utf8:00', "'hex:00", null, null, null],
];

/** A backup cuts this device into several blocks. */
const LONG_ROWS = Array.from({ length: 40_000 }, (_, at): Row => [T0 + BigInt(at) * 1000n, at / 8]);
export const LONG: Contents = {
  devices: {
    'root.long.first': { aligned: false, columns: { v: 'INT32' }, rows: [[T0, 1]] },
    'root.long.second': { aligned: false, columns: { v: 'DOUBLE' }, rows: LONG_ROWS },
  },
  tables: {},
};

export const MONDAY: Contents = {
  devices: {
    'root.plant.plain': { aligned: false, columns: ALL_TYPES, rows: ALL_ROWS },
    'root.plant.lined': { aligned: true, columns: ALL_TYPES, rows: ALL_ROWS },
    'root.plant.`a.b`': {
      aligned: false,
      columns: { '风 速': 'INT64', Device: 'TEXT', empty: 'DOUBLE' },
      rows: [
        [1n, 10n, 'one', null],
        [2n ** 53n + 1n, 20n, null, null],
      ],
    },
    'root.plant.line.pump': {
      aligned: true,
      columns: { flow: 'DOUBLE', state: 'INT32' },
      // The first row was overwritten, and one between these two was deleted.
      rows: [
        [T0, 1.5, 1],
        [T0 + 2n, 3.5, null],
      ],
    },
  },
  tables: {
    'yard.readings': [
      ...ALL_ROWS.map(([time, ...values]): Row => [time, 'north', 'a', 'new', ...values]),
      [T0, '', null, null, null, 1, null, null, null, null, null, null, null, null],
      [T0, null, 'null', 'x"y', null, 2, null, null, null, null, null, null, null, null],
    ],
  },
};

/** Monday with a point overwritten, one deleted and one added, a new device and a new table row. */
export const TUESDAY: Contents = {
  devices: {
    ...MONDAY.devices,
    'root.plant.line.pump': {
      ...MONDAY.devices['root.plant.line.pump'],
      rows: [
        [T0, 9.5, 1],
        [T0 + 3n, 4.5, 4],
      ],
    },
    'root.plant.added': { aligned: false, columns: { v: 'INT32' }, rows: [[T0, 1]] },
  },
  tables: {
    'yard.readings': [
      ...MONDAY.tables['yard.readings'],
      [T0 + 5n, 'south', 'b', null, null, 3, null, null, null, null, null, null, null, null],
    ],
  },
};
