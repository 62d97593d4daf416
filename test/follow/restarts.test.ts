import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import type { RoundEvent } from '@tool/backup-core';
import { until } from '../snapshot/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand } from '../support/command.js';
import { lines, open, run } from '../support/iotdb.js';
import { startIotdb } from '../support/servers.js';
import { everythingOn } from './support.js';

/** What a writer does in its nth step: it inserts, overwrites, deletes and alters, in both models. */
function step(n: number): string[] {
  const [device, time] = [`root.plant.d${n % 3}`, 1000 + n];
  return [
    `insert into ${device}(time, v, s${n % 7}) values (${time}, ${n}, ${n})`,
    `insert into ${device}(time, v) values (${time - 9}, ${-n})`,
    `table: insert into shop.t(time, id, owner, v) values (${time}, 'k${n % 4}', 'o${n}', ${n}), (${time - 8}, 'k0', 'late', ${-n})`,
    ...(n % 4 === 0 ? [`delete from ${device}.v where time > ${time - 20} and time < ${time - 12}`] : []),
    ...(n % 5 === 0 ? [`table: delete from shop.t where id = 'k1' and time < ${time - 10}`] : []),
    ...(n % 6 === 0 ? [`alter timeseries ${device}.v upsert tags(step='${n}')`] : []),
    ...(n % 11 === 0 ? [`delete timeseries ${device}.s${n % 7}`] : []),
    ...(n % 13 === 0 ? [`table: alter table shop.t add column if not exists f${n} int32 field`] : []),
  ];
}

test('follows a writer through a kill of each server and of itself, and ends with both servers equal', async () => {
  const [source, target] = await Promise.all([startIotdb({ heap: '1500m' }), startIotdb({ heap: '1500m' })]);
  const from = await open(source);
  await run(
    from,
    'table: create database shop',
    'table: create table shop.t (id string tag, owner string attribute, v int32 field)',
  );
  await run(from, ...step(0));
  let [isWriting, steps] = [true, 0];
  const writing = (async () => {
    // A statement fails while its server is down.
    for (; isWriting; await sleep(200)) await run(from, ...step(++steps)).catch(() => undefined);
  })();
  afterThisFile(() => void (isWriting = false));

  const to = ['--to-host', target.host, '--to-port', String(target.port), '--to-password', target.password];
  const flags = [
    'copy',
    ...loginFlags(source),
    ...to,
    '--all',
    '--follow',
    '--every',
    '1s',
    '--retry-for',
    '1',
    '--json',
  ];
  const events: { type: string; code?: string }[] = [];
  const start = () => {
    const started = startCommand(flags);
    afterThisFile(() => started.child.kill('SIGKILL'));
    createInterface({ input: started.child.stdout! }).on('line', (line) => events.push(JSON.parse(line)));
    return started;
  };
  let copy = start();
  const rounds = () => events.filter((event): event is RoundEvent => event.type === 'round');
  const anotherRound = async () => {
    const before = rounds().length;
    await until('another round', () => rounds().length > before || copy.child.exitCode !== null);
    expect(events.filter(({ type }) => type === 'error')).toEqual([]);
  };
  await anotherRound();

  // A round begins at once, so the kills fall into it.
  await sleep(300);
  await source.nodes[0].kill();
  await source.nodes[0].start();
  await anotherRound();
  await target.nodes[0].kill();
  await target.nodes[0].start();
  await anotherRound();
  await sleep(700);
  copy.child.kill('SIGKILL');
  await copy.ended;
  copy = start();
  await anotherRound();

  isWriting = false;
  await writing;
  copy.child.kill('SIGUSR2');
  expect(await copy.ended).toMatchObject({ code: 0, stderr: '' });
  expect(events.at(-1)).toMatchObject({ type: 'summary', verified: true });
  expect(events).toContainEqual(expect.objectContaining({ code: 'ROUND_FAILED' }));
  for (const count of ['addedPoints', 'changedPoints', 'removedPoints', 'schemaChanges'] as const)
    expect(
      rounds()
        .slice(1)
        .some((round) => round[count] > 0),
    ).toBe(true);
  const copied = await open(target);
  expect(await everythingOn(copied)).toEqual(await everythingOn(from));
  expect(await lines(from, 'show pipes')).toEqual([]);

  const again = startCommand(flags.slice(0, -1));
  again.child.stdin!.write('\n');
  const { code, stdout } = await again.ended;
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Round 2: no changes.* behind the source.\n.*the same values/),
  ]);
});
