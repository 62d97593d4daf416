import type { Column } from '@tool/backup-core';
import type { Server } from '../../../packages/backup-core/dist/iotdb/server.js';
import { inLanes } from '../../../packages/backup-core/dist/util/async.js';
import { isBytesColumn, wordsOf } from '../../../packages/backup-core/dist/model/column.js';
import { CONNECTIONS, drainingQueries } from './queries.js';
import { scramble } from './sensors.js';
import type { Workload } from './workloads.js';

export interface Contents {
  readonly points: number;
  /** The sum of a hash of each point's device, series, time, type and bits, so that no order matters. */
  readonly digest: number;
}

const SERIES_NAME = /(?:^|\.)s\d+$/;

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

/** What a server holds of a workload, by plain queries and with none of the jobs' code. */
export async function contentsOf(server: Server, workload: Workload): Promise<Contents> {
  let [points, digest] = [0, 0];
  await inLanes(drainingQueries(workload), CONNECTIONS, async (sql) => {
    for await (const { names, columns, times } of server.stream((session) => session.query(sql), workload.dialect)) {
      const keys = new Int32Array(times.length);
      if (workload.dialect === 'tree') mixInto(keys, { type: 'INT64', values: times });
      for (const name of names.filter((each) => !SERIES_NAME.test(each)).sort()) {
        mixInto(keys, columns[names.indexOf(name)]);
      }
      const hashes = new Int32Array(times.length);
      columns.forEach((column, index) => {
        if (!SERIES_NAME.test(names[index])) return;
        const series = hashOfText(`${names[index]} ${column.type}`);
        for (let row = 0; row < keys.length; row++) hashes[row] = scramble(keys[row] ^ series);
        mixInto(hashes, column);
        for (let row = 0; row < hashes.length; row++) {
          if (column.nulls?.[row]) continue;
          points++;
          digest = (digest + hashes[row]) | 0;
        }
      });
    }
  });
  return { points, digest };
}
