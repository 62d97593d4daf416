import { beforeEach, expect, test } from '@jest/globals';
import { copyData, type CopyOptions, fromServer } from '@tool/backup-core';
import { concatMap, defer, type Observable } from 'rxjs';
import { checkedCopy } from '../../packages/backup-core/src/jobs/checked-copy.js';
import { toServer } from '../../packages/backup-core/src/jobs/to-server.js';
import { range } from '../../packages/backup-core/test/support/memory.js';
import { command, loginFlags } from '../support/command.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { outcomeOf, queueWithWorker, TO_TARGET } from './support.js';

const [from, to] = [await open(source), await open(target)];
const points = (times: number[], value = 1) => times.map((time): [bigint, number] => [BigInt(time), value]);
const copy = (options: CopyOptions = {}) =>
  outcomeOf(copyData({ ...source, ...TO_TARGET, all: true, verify: true, ...options }));
const TABLE = ['table: create database yard', 'table: create table yard.t (id string tag, v int32 field)'];
const insert = (row: string) => `table: insert into yard.t (time, id, v) values (${row})`;

beforeEach(async () => {
  await Promise.all([erase(from), erase(to)]);
  await write(from, 'root.move.d', { v: 'INT32' }, points(range(100, 10)));
  await run(from, ...TABLE, insert("10, 'a', 1"), insert("20, 'a', 1"));
});

/** A copy, with something that happens between it and its check. */
function copyAround(between: () => Promise<unknown>) {
  const pause = <T extends { type: string }>(events: Observable<T>) =>
    events.pipe(concatMap(async (event) => (event.type === 'summary' ? between().then(() => event) : event)));
  const settings = { startedMs: Date.now(), ifExists: undefined, isResumed: false };
  const slices = defer(() => fromServer({ ...source, all: true }));
  return outcomeOf(checkedCopy(slices, (more) => (each) => each.pipe(toServer(target, more), pause), target, settings));
}

test('a target that holds more is said to, and one that kept its own values too', async () => {
  await write(to, 'root.move.d', { v: 'INT32' }, points(range(718, 10, 5)));
  await write(to, 'root.move.other', { v: 'INT32' }, points([1]));
  await run(to, ...TABLE, insert("1, 'z', 1"));
  const flags = [...loginFlags(source), '--to-port', String(target.port), '--to-password', target.password];
  const said = async (...more: string[]) => (await command('copy', ...flags, '--all', '--verify', ...more)).stdout;
  expect(await said()).toMatch(/; the target has every value of the source, and 720 points more\.\n$/);
  await write(to, 'root.move.d', { v: 'INT32' }, points([10, 20], 9));
  await run(to, insert("10, 'a', 9"));
  expect(await said('--if-exists', 'keep')).toMatch(/source except 3 points for which it kept its own, and 720 points/);
  const queued = await copy({ queue: await queueWithWorker(), shards: 3, ifExists: 'keep' });
  expect(queued).toMatchObject({ summary: { verified: true, extraPoints: 720, keptPoints: 3 } });
});

test('what is written to the source meanwhile is counted apart, and the time includes the check', async () => {
  let [copiedMs, pausedMs] = [0, 0];
  const startedMs = performance.now();
  const { summary, message } = await copyAround(async () => {
    copiedMs = performance.now() - startedMs;
    await write(from, 'root.move.d', { v: 'INT32', w: 'INT32' }, [[5000n, 1, 1]]);
    await write(from, 'root.move.new', { v: 'INT32' }, points([1]));
    await run(from, insert("30, 'a', 1"), insert("1, 'b', 1"));
    pausedMs = performance.now() - startedMs - copiedMs;
  });
  expect(message).toBeUndefined();
  expect(summary).toMatchObject({ points: 102, verified: true, uncopiedPoints: 5, extraPoints: 0 });
  expect(summary!.seconds * 1000).toBeGreaterThan(copiedMs + pausedMs - 1);
});

test("points that the target lost are not taken for a writer's, though they are the last", async () => {
  const { code, warnings } = await copyAround(() =>
    run(to, 'delete from root.move.d.v where time > 900', 'table: delete from yard.t where time = 20'),
  );
  expect(code).toBe('DIFFERENT');
  expect(warnings.map(({ difference }) => difference?.missing?.points).sort()).toEqual([1, 9]);
});

/** One of everything that has a declaration. `v` tells two servers' declarations apart. */
const declare = (v: number) => [
  'create database root.more',
  `create timeseries root.more.d.s(alias${v}) with datatype=INT32, encoding=${v === 1 ? 'RLE' : 'PLAIN'} tags(k=${v})`,
  `create cq hourly resample every ${v}h begin select max_value(s) into root.more.out(m) from root.more.d group by (${v}h) end`,
  'create role crew',
  `grant read_data on root.more.n${v}.** to role crew`,
  "create user keeper 'Throwaway-2-password'",
  `grant read_data on root.more.n${v}.** to user keeper`,
  'table: create database more',
  `table: create table more.t (id string tag, v int32 field) comment 'note ${v}'`,
  `table: create view more.w (id string tag, s int32 field) comment 'note ${v}' as root.more.**`,
];
const CENTURY = 3_153_600_000_000;
const TEMPLATED = [
  'create schema template pump aligned (flow DOUBLE)',
  'set schema template pump to root.more.line',
  'insert into root.more.line.p1(time, flow) aligned values (1, 1.5)',
];

test('declarations and catalog entries that the copy made, and the target then lost, are differences', async () => {
  await run(from, ...declare(1), ...TEMPLATED, `set ttl to root.more.** ${CENTURY}`);
  const { code, warnings } = await copyAround(() =>
    run(
      to,
      'alter timeseries root.more.d.s set k=9',
      'drop cq hourly',
      'drop role crew',
      'revoke read_data on root.more.n1.** from user keeper',
      'unset ttl from root.more.**',
      "table: comment on table more.t is 'other'",
      'table: drop view more.w',
    ),
  );
  expect(code).toBe('DIFFERENT');
  expect(warnings.flatMap(({ difference }) => difference?.name ?? []).sort()).toEqual([
    'root.more.**',
    'root.more.d',
    'the continuous query hourly',
    'the role crew',
    'the table more.t',
    'the user keeper',
    'the view more.w',
  ]);
});

test('what the target had declared its own way is told of, and is no difference', async () => {
  await run(from, ...declare(1), ...TEMPLATED, 'insert into root.more.d(time, s, added) values (1, 1, 1)');
  await run(from, 'create timeseries root.more.own.d.flow with datatype=DOUBLE, encoding=PLAIN');
  await run(
    to,
    ...declare(2),
    `table: alter table more.t set properties ttl=${CENTURY}`,
    'create aligned timeseries root.move.d(other INT32)',
    'create timeseries root.more.line.p0.flow DOUBLE',
    'create schema template theirs aligned (flow DOUBLE encoding=GORILLA)',
    'set schema template theirs to root.more.own',
  );
  const { message, summary, warnings } = await copy();
  expect([message, summary?.verified]).toEqual([undefined, true]);
  const said = warnings.map((warning) => warning.message).join('\n');
  for (const name of ['root.more.d.s', 'root.more.own.d.flow', 'hourly', 'keeper', 'more.t', 'pump'])
    expect(said).toContain(name);
});

test('nor is what the source declares meanwhile, or a TTL that was to be skipped', async () => {
  await run(from, ...declare(1));
  const later = [
    'alter timeseries root.more.d.s set k=9',
    'create role late',
    "table: comment on table more.t is 'new'",
  ];
  expect((await copyAround(() => run(from, ...later))).message).toBeUndefined();
  await run(from, `set ttl to root.more.** ${CENTURY}`);
  expect((await copy({ ttl: 'skip' })).summary).toMatchObject({ verified: true });
});
