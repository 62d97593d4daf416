import { type Column, columnOf, type DataType, fromFolder, readBatches } from '@tool/backup-core';
import type { Server } from '../../../packages/backup-core/dist/iotdb/server.js';
import { inLanes } from '../../../packages/backup-core/dist/util/async.js';
import { repeatCell } from '../../../packages/backup-core/dist/model/column-rows.js';
import { isBytesColumn, wordsOf } from '../../../packages/backup-core/dist/model/column.js';
import { CONNECTIONS, drainingQueries } from './queries.js';
import { scramble, typeOfSeries } from './sensors.js';
import type { Workload } from './workloads.js';

export interface Contents {
  readonly points: number;
  /** The sum of a hash of each point's device, series, time, type and bits, so that no order matters. */
  readonly digest: number;
}

export type Expected = Pick<Contents, 'points'> & Partial<Contents>;

const SERIES_NAME = /(?:^|\.)s(\d+)$/;

function hashOfText(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => scramble(hash ^ byte), 1);
}

/** Mixes each cell into its row's hash. */
function mixInto(hashes: Int32Array, column: Column): void {
  if (isBytesColumn(column)) {
    const { offsets, bytes } = column;
    for (let row = 0; row < hashes.length; row++) {
      let hash = hashes[row];
      for (let at = offsets[row]; at < offsets[row + 1]; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
      hashes[row] = scramble(hash);
    }
    return;
  }
  const words = column.type === 'BOOLEAN' ? new Int32Array(column.values) : wordsOf(column.values);
  const width = words.length / hashes.length;
  for (let row = 0, at = 0; row < hashes.length; row++) {
    for (let word = 0; word < width; word++) hashes[row] = scramble(hashes[row] ^ words[at++]);
  }
}

/** In a file that names no types, a FLOAT is taken for a DOUBLE and an INT32 for an INT64. */
function narrowed(column: Column, type: DataType): Column {
  if (type === 'FLOAT' && column.type === 'DOUBLE') return { ...column, type, values: new Float32Array(column.values) };
  if (type !== 'INT32' || column.type !== 'INT64') return column;
  const words = wordsOf(column.values);
  const values = new Int32Array(column.values.length).map((_, row) => words[2 * row]);
  return values.every((value, row) => words[2 * row + 1] === value >> 31) ? { ...column, type, values } : column;
}

class ContentsCounter implements Contents {
  points: number = 0;
  digest: number = 0;

  constructor(
    private readonly workload: Workload,
    private readonly mayBeWider: boolean,
  ) {}

  add(names: readonly string[], columns: readonly Column[], times: BigInt64Array): void {
    const keys = new Int32Array(times.length);
    if (this.workload.dialect === 'tree') mixInto(keys, { type: 'INT64', values: times });
    for (const name of names.filter((each) => !SERIES_NAME.test(each)).sort()) {
      mixInto(keys, columns[names.indexOf(name)]);
    }
    const hashes = new Int32Array(times.length);
    for (const [index, name] of names.entries()) {
      const number = SERIES_NAME.exec(name)?.[1];
      if (number === undefined) continue;
      const column = this.mayBeWider ? narrowed(columns[index], typeOfSeries(Number(number))) : columns[index];
      const series = hashOfText(`${name} ${column.type}`);
      for (let row = 0; row < keys.length; row++) hashes[row] = scramble(keys[row] ^ series);
      mixInto(hashes, column);
      for (let row = 0; row < hashes.length; row++) {
        if (column.nulls?.[row]) continue;
        this.points++;
        this.digest = (this.digest + hashes[row]) | 0;
      }
    }
  }
}

/** What a server holds of a workload, by plain queries and with none of the jobs' code. */
export async function contentsOf(server: Server, workload: Workload, { mayBeWider = false } = {}): Promise<Contents> {
  const counter = new ContentsCounter(workload, mayBeWider);
  await inLanes(drainingQueries(workload), CONNECTIONS, async (sql) => {
    for await (const { names, columns, times } of server.stream((session) => session.query(sql), workload.dialect))
      counter.add(names, columns, times);
  });
  return counter;
}

/** Of a backup that was made of loose files, counted as queries that are aligned by device give it. */
export async function contentsOfBackup(folder: string, workload: Workload): Promise<Contents> {
  const counter = new ContentsCounter(workload, true);
  for await (const { entity, columns, times } of readBatches(fromFolder({ folder }))) {
    const device = repeatCell(columnOf('TEXT', [entity.name]), times.length);
    counter.add(['Device', ...entity.columns.map(({ name }) => name)], [device, ...columns], times);
  }
  return counter;
}

/** Without a digest, only the counts are compared. */
export function differenceOf({ points, digest }: Contents, expected: Expected): string | undefined {
  if (points !== expected.points) return `stored ${points} of ${expected.points} points`;
  return digest === (expected.digest ?? digest) ? undefined : 'stored other values or types';
}
