import { expect } from '@jest/globals';
import type { ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Observable } from 'rxjs';
import { type JobEvent, type SummaryEvent, verifyBackup } from '@tool/backup-core';
import { MANIFEST } from '../../packages/backup-core/src/repository/folder/names.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { type Result, startCommand } from '../support/command.js';
import { contentsOf, lines, run, write } from '../support/iotdb.js';
import { type Login, tempFolder } from '../support/servers.js';

/** How often each job is killed at a random moment. */
export const KILLS = Number(process.env.RESILIENCE_KILLS ?? 1);

/** The cases of a test: the first few, or all in a long run. */
export function sample<T>(count: number, cases: readonly T[]): T[] {
  return cases.slice(0, process.env.RESILIENCE_KILLS === undefined ? count : undefined);
}

export const LONG_ROWS = 200_000;
export const DEVICES = 43;
export const POINTS = 40 * 20 * 2 + LONG_ROWS + 260 * 40 + 300 + 6000;
export const CHOICE = { include: ['root.plant.**'], database: ['works'] };
export const CHOICE_FLAGS = ['-i', 'root.plant.**', '--database', 'works'];

/** Numbers from 0 up to 1, the same in each run with one RESILIENCE_SEED. */
export function seeded(topic: string): () => number {
  let count = 0;
  const seed = `${process.env.RESILIENCE_SEED ?? ''} ${topic}`;
  return () => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

function rowsOf<T extends unknown[]>(count: number, cells: (row: number) => [...T]): [bigint, ...T][] {
  return Array.from({ length: count }, (_, row) => [BigInt(row * 10), ...cells(row)]);
}

/** Many small devices, a long one, a wide one, one of texts, and a table. */
export async function loadPlant(server: Server) {
  await run(server, 'create database root.plant');
  for (let device = 0; device < 40; device++) {
    const rows = rowsOf(20, (row) => [device * row, row % 3 === 0]);
    await write(server, `root.plant.cell.d${device}`, { count: 'INT32', on: 'BOOLEAN' }, rows, device % 2 === 0);
  }
  await write(
    server,
    'root.plant.long',
    { level: 'DOUBLE' },
    rowsOf(LONG_ROWS, (row) => [Math.sin(row)]),
  );
  const names = Array.from({ length: 260 }, (_, index) => `s${index}`);
  await write(
    server,
    'root.plant.wide',
    Object.fromEntries(names.map((name) => [name, 'INT32'])),
    rowsOf(40, (row) => names.map((_, index) => row * index)),
    true,
  );
  await write(
    server,
    'root.plant.notes',
    { note: 'TEXT' },
    rowsOf(300, (row) => [`"${row}",\n=é`.repeat(row % 40)]),
  );
  const values = Array.from({ length: 6000 }, (_, row) => `(${row},'m${row % 7}','maker ${row % 7}',${row}.5)`);
  await run(
    server,
    'table: create database works',
    'table: create table works.meters (id string tag, maker string attribute, power double field)',
    `table: insert into works.meters (time, id, maker, power) values ${values.join(',')}`,
  );
}

export async function plantOf(server: Server) {
  const rows = await lines(server, 'table: select * from works.meters');
  return { ...(await contentsOf(server, 'root.plant')), table: `${rows.length} ${sha256(rows.join())}` };
}

/** Empties the plant. Faster than dropping it, since the server keeps its regions. */
export async function clearPlant(server: Server) {
  await run(server, 'delete timeseries root.plant.**', 'table: drop table works.meters');
}

function sha256(data: string | Buffer) {
  return createHash('sha256').update(data).digest('hex');
}

export function namesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

/** A hash of each file. Of the manifest, the first line and the last two are left out: they have its id and times. */
export function filesOf(folder: string) {
  return Object.fromEntries(
    namesIn(folder).map((name) => {
      const bytes = readFileSync(join(folder, name));
      return [name, sha256(name === MANIFEST ? bytes.toString().split('\n').slice(1, -3).join() : bytes)];
    }),
  );
}

export function newFolder(): string {
  return join(tempFolder(), 'backup');
}

export function loginOf({ host, port }: Pick<Login, 'host' | 'port'>): Login {
  return { host, port, user: 'root', password: 'root' };
}

/** Runs a job of the library, and gives its summary with the texts of its warnings. */
export async function finish(job: Observable<JobEvent>, watch?: (event: JobEvent) => void) {
  const events: JobEvent[] = [];
  await job.forEach((event) => {
    events.push(event);
    watch?.(event);
  });
  const notes = events.flatMap((event) => (event.type === 'warning' ? [event.message] : []));
  return { ...(events.at(-1) as SummaryEvent), notes };
}

export const WHOLE = { devices: DEVICES, tables: 1, points: POINTS };

export async function expectSameBackup(folder: string, unbroken: string) {
  expect(filesOf(folder)).toEqual(filesOf(unbroken));
  await finish(verifyBackup({ folder }));
}

export type Signal = 'SIGKILL' | 'SIGINT';

/** Runs the command, which signals itself just before the file operation that `at` matches. */
export async function crashAt(at: RegExp, args: string[], { passes = 0, signal = 'SIGKILL' as Signal } = {}) {
  const env = {
    NODE_OPTIONS: `--import ${new URL('crash-at.js', import.meta.url)}`,
    CRASH_AT: at.source,
    CRASH_PASSES: String(passes),
    CRASH_SIGNAL: signal,
  };
  const { child, ended } = startCommand(args, { env });
  expectStopped(child, await ended, signal);
}

export function expectStopped(child: ChildProcess, { code, stderr }: Result, signal: Signal) {
  expect({ ending: child.signalCode ?? code, stderr }).toMatchObject({ ending: signal === 'SIGINT' ? 130 : signal });
}
