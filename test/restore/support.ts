import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportData, type ExportOptions, type JobEvent } from '@tool/backup-core';
import type { Observable } from 'rxjs';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Value } from '../../packages/backup-core/src/model/column.js';
import { finish, newFolder } from '../resilience/support.js';
import { type Intercept, intercepting } from '../schema-changes/support.js';
import { type Login, source, tempFolder } from '../support/servers.js';

export { finish } from '../resilience/support.js';

export const T0 = 1_700_000_000_000n;

export function rowsOf(count: number, cells: (row: number) => Value[], first = T0): [bigint, ...Value[]][] {
  return Array.from({ length: count }, (_, row) => [first + BigInt(row), ...cells(row)]);
}

export async function backUp(options: ExportOptions) {
  const folder = newFolder();
  await finish(exportData({ ...source, format: 'lz4', folder, ...options }));
  return folder;
}

/** A CSV file of one series, with a row for each value from T0 on. */
export function csvOf(series: string, type: string, values: (number | string)[]) {
  const file = join(tempFolder(), 'values.csv');
  writeFileSync(
    file,
    [`Time,${series}(${type})`, ...values.map((value, row) => `${T0 + BigInt(row)},${value}`)].join('\n'),
  );
  return file;
}

export async function valuesOf(server: Server, series: string) {
  const rows = await server.list(`select ${series.slice('root.'.length)} from root`);
  return rows.map((row) => row[series]);
}

/** Interrupts a job as it reports that a device or table is done. */
export async function interruptAfter(name: string, job: (signal: AbortSignal) => Observable<JobEvent>) {
  const controller = new AbortController();
  const ending = await finish(job(controller.signal), (event) => {
    if (event.type === 'done' && event.name === name) controller.abort();
  }).catch((error) => error);
  if (ending.code !== 'INTERRUPTED') throw new Error(`the job was not interrupted: ${ending.message}`);
}

/** A way to the server that counts the files and the requests with tablets which pass. */
export async function counting(server: Login, intercept: Intercept = () => undefined) {
  const files = new Set<string>();
  const sent = { files: 0, tablets: 0 };
  const login = await intercepting(server, (request) => {
    const name = /[\da-f-]{36}\.tsfile/.exec(request);
    if (name) sent.files = files.add(name[0]).size;
    if (request.includes('insertTablet')) sent.tablets++;
    return intercept(request);
  });
  return { login, sent };
}
