import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Observable } from 'rxjs';
import type { JobEvent, SummaryEvent } from '../../packages/backup-core/src/index.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand } from '../support/command.js';
import { contentsOf, lines, run, write } from '../support/iotdb.js';
import { ageCommands, source, target, tempFolder } from '../support/servers.js';

export const DEVICES = 12;
export const ROWS = 2000;
const CENTURY = 3_153_600_000_000;

export const { age, keygen } = await ageCommands();

export function newKey() {
  const file = join(tempFolder(), 'key.txt');
  execFileSync(keygen, ['-o', file], { stdio: 'ignore' });
  return { file, recipient: execFileSync(keygen, ['-y', file], { encoding: 'utf8' }).trim() };
}

/** Devices and tables that fall into different shards, and all that the shards of an import race to create. */
export async function fill(server: Server) {
  await run(
    server,
    'create database root.plant',
    'create schema template pump aligned (flow DOUBLE, state INT32)',
    'set schema template pump to root.plant.line',
    `set ttl to root.plant.** ${CENTURY}`,
    'create role crew',
    'grant read on root.plant.** to role crew',
    "create user keeper 'Throwaway-2-password'",
    'grant role crew to keeper',
    `table: create database yard with (ttl=${CENTURY})`,
    ...['a', 'b', 'c'].flatMap((name) => [
      `table: create table yard.${name} (site string tag, v int64 field)`,
      `table: insert into yard.${name} (time, site, v) values (1, 'north', 7), (2, '${name}', 8)`,
    ]),
    ...[1, 2, 3, 4].map((at) => `insert into root.plant.line.p${at}(time, flow, state) aligned values (1, ${at}.5, 1)`),
  );
  for (let device = 0; device < DEVICES; device++) {
    const rows = Array.from({ length: ROWS }, (_, at): [bigint, number] => [BigInt(at), at * device]);
    await write(server, `root.plant.d${device}`, { v: 'INT32' }, rows);
  }
}

export async function stateOf(server: Server) {
  const listings = [
    'show databases',
    'show paths using schema template pump',
    'list user',
    'list privileges of user keeper',
    'table: show tables from yard',
    ...['a', 'b', 'c'].map((name) => `table: select * from yard.${name}`),
  ];
  const listed = await Promise.all(listings.map((listing) => lines(server, listing)));
  return {
    contents: await contentsOf(server, 'root.plant'),
    // A user's number depends on how many there have been.
    listed: listed.map((rows) => rows.map((row) => row.replace(/^\d+\|keeper/, 'keeper'))),
    ttl: (await lines(server, 'show all ttl')).filter((rule) => !rule.startsWith('root.yard')),
  };
}

export async function eventsOf<T>(job: Observable<T>) {
  const events: T[] = [];
  await job.forEach((event) => void events.push(event));
  return events;
}

export async function summaryOf(job: Observable<JobEvent>) {
  return (await eventsOf(job)).at(-1) as SummaryEvent;
}

export async function until(isSo: () => unknown) {
  while (!(await isSo())) await setTimeout(25);
}

export const namesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

/** A worker process, by default for both shared servers. */
export function startWorker(queue: string, flags: string[], env: Record<string, string> = {}, login = source) {
  const to = ['--to-host', target.host, '--to-port', String(target.port), '--to-password', target.password];
  const { child, ended } = startCommand(
    ['worker', '--queue', queue, '--lease', '3', '--json', ...loginFlags(login), ...to, ...flags],
    { env },
  );
  let last = '';
  child.stdout?.on('data', (text: string) => (last = text.trim().split('\n').at(-1) ?? ''));
  afterThisFile(() => child.kill('SIGKILL'));
  return { child, ended, lastEvent: () => last };
}
