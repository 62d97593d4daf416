import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Batch } from '../../../src/model/batch.js';
import { columnOf, type Value } from '../../../src/model/column.js';
import type { DataType } from '../../../src/model/data-type.js';
import { MAX_TIME, MIN_TIME } from '../../../src/model/precision.js';

export function deviceBatch(name: string, times: bigint[], series: [string, DataType, Value[]][]): Batch {
  return {
    entity: { kind: 'device', name, aligned: false, columns: series.map(([name, type]) => ({ name, type })) },
    times: BigInt64Array.from(times),
    columns: series.map(([, type, cells]) => columnOf(type, cells)),
  };
}

/** Every type, with nothing that needs an escape. */
export const ORDINARY = deviceBatch(
  'root.plant.`pump 1`',
  [-1n, 0n, 1_700_000_000_123n],
  [
    ['flag', 'BOOLEAN', [true, null, false]],
    ['small', 'INT32', [-(2 ** 31), 2 ** 31 - 1, null]],
    ['large', 'INT64', [MIN_TIME, null, MAX_TIME]],
    ['single', 'FLOAT', [0.1, -0, null]],
    ['precise', 'DOUBLE', [null, 0.1 + 0.2, -0]],
    ['note', 'TEXT', ['', null, 'null']],
    ['label', 'STRING', ['"温度"\n\\', '😀', null]],
    ['raw', 'BLOB', [Buffer.of(0, 255), Buffer.of(), null]],
    ['day', 'DATE', [1000_01_01, null, 2024_02_29]],
    ['seen', 'TIMESTAMP', [1n, null, -86_400_000n]],
  ],
);

/** `ORDINARY` as DuckDB gives it, with times in ticks, dates as text and bytes in hexadecimal. */
export const ORDINARY_ROWS = [
  [
    'root.plant.`pump 1`',
    -1n,
    true,
    -(2 ** 31),
    MIN_TIME,
    Math.fround(0.1),
    null,
    '',
    '"温度"\n\\',
    '00FF',
    '1000-01-01',
    1n,
  ],
  ['root.plant.`pump 1`', 0n, null, 2 ** 31 - 1, null, -0, 0.1 + 0.2, null, '😀', '', null, null],
  [
    'root.plant.`pump 1`',
    1_700_000_000_123n,
    false,
    null,
    MAX_TIME,
    null,
    -0,
    'null',
    null,
    null,
    '2024-02-29',
    -86_400_000n,
  ],
];

/** One of each thing that needs an escape somewhere. */
export const ODD = deviceBatch(
  'root.a.b',
  [1n, 2n],
  [
    ['Time', 'TEXT', [Buffer.of(0x61, 0xff), 'non-utf8:00']],
    ['device', 'DATE', [2023_02_29, 0]],
    ['1 é', 'DOUBLE', [NaN, -Infinity]],
  ],
);

/** Puts files in a new folder, and gives the rows of each query, in which `DIR` stands for that folder. */
export async function askDuckDb(files: Record<string, Uint8Array>, ...queries: string[]): Promise<unknown[][][]> {
  const folder = await mkdtemp(join(tmpdir(), 'duckdb-'));
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(folder, name), bytes);
    const answers: unknown[][][] = [];
    for (const query of queries)
      answers.push((await connection.runAndReadAll(query.replaceAll('DIR', folder))).getRows());
    return answers;
  } finally {
    connection.closeSync();
    instance.closeSync();
    await rm(folder, { recursive: true });
  }
}
