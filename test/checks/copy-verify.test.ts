import { beforeEach, expect, test } from '@jest/globals';
import { copyData, type CopyOptions, fromServer, toServer } from '@tool/backup-core';
import { concatMap, defer, type Observable } from 'rxjs';
import { checkedCopy } from '../../packages/backup-core/src/jobs/checked-copy.js';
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
  const slices = defer(() => fromServer(source));
  return outcomeOf(checkedCopy(slices, (each) => each.pipe(toServer(target), pause), target, settings));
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
