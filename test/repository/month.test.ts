import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { backupData, listRepository, restoreData, type StoredBackupItem, verifyRepository } from '@tool/backup-core';
import { s3Store } from '../../packages/backup-core/src/stores/s3/s3-store.js';
import { eventsOf, statusOf } from '../../packages/backup-core/test/repository/packed/support.js';
import { DAY, letPass } from '../../packages/backup-core/test/support/clock.js';
import { finish } from '../resilience/support.js';
import { newKey } from '../scale/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startS3, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];
const { endpoint, region, credentials, bucket } = await startS3();
const repo = await s3Store(`s3://${bucket}/month`, { s3Endpoint: endpoint, region, credentials });
afterThisFile(() => repo.close?.());
const key = newKey();

beforeAll(() => Promise.all([erase(from), erase(to)]));
afterAll(() => Promise.all([erase(from), erase(to)]));

const stateOf = async (server: typeof from) => ({
  ...(await contentsOf(server, 'root.farm')),
  table: await lines(server, 'table: select * from works.meters'),
});

async function liveThrough(day: number) {
  for (let turbine = 0; turbine < 3; turbine++) {
    const rows = Array.from({ length: 500 }, (_, row): [bigint, number] => [
      BigInt(day * 1000 + row),
      Math.sin(day + row + turbine),
    ]);
    await write(from, `root.farm.t${turbine}`, { power: 'DOUBLE' }, rows, turbine === 1);
  }
  await run(
    from,
    `table: insert into works.meters (time, id, site, kwh) values (${day}, 'm${day % 4}', 'day ${day}', ${day}.5)`,
  );
  if (day % 4 === 0) await run(from, `insert into root.farm.t0(time, power) values (${day * 300}, -1)`);
  if (day % 7 === 0) await run(from, `delete from root.farm.t2.power where time < ${day * 500}`);
  if (day === 12) await run(from, "insert into root.farm.t0(time, note) values (5, 'a new series')");
}

/** Writes to a device of its own until it is stopped. Gives how many points the server has acknowledged. */
function startWriter() {
  const writer = { acknowledged: 0, isStopped: false, ended: Promise.resolve() };
  writer.ended = (async () => {
    while (!writer.isStopped) {
      await run(
        from,
        `insert into root.busy.d(time, v) values (${writer.acknowledged + 1}, ${writer.acknowledged + 1})`,
      );
      writer.acknowledged++;
      await sleep(40);
    }
  })();
  return writer;
}

test('a month on S3, with a public key, a writer, failed nights, a lost cache and pruning, leaves backups that all restore exactly', async () => {
  await run(
    from,
    'table: create database works',
    'table: create table works.meters (id string tag, site string attribute, kwh double field)',
    'insert into root.busy.d(time, v) values (1, 1)',
  );
  const cacheDir = join(tempFolder(), 'cache');
  const nightly = { ...source, repo, all: true, encryptTo: key.recipient, cacheDir, keepDaily: 3, keepWeekly: 3 };
  const expected = new Map<string, { state: object; leastBusy: number }>();
  const writer = startWriter();
  try {
    for (let day = 1; day <= 30; day++) {
      letPass(DAY);
      await liveThrough(day);
      if (day === 17) rmSync(cacheDir, { recursive: true });
      if ([5, 6, 20, 29].includes(day)) {
        const stop = new AbortController();
        const failing = backupData({ ...nightly, signal: stop.signal, ...(day % 2 === 1 && { password: 'wrong' }) });
        await expect(finish(failing, ({ type }) => type === 'done' && stop.abort())).rejects.toMatchObject({
          code: day % 2 === 1 ? 'ACCESS' : 'INTERRUPTED',
        });
        expect(await statusOf({ repo, maxAge: '26h' })).toMatchObject({
          code: day === 6 ? 'OVERDUE' : undefined,
          jobs: [{ failuresSinceSuccess: day === 6 ? 2 : 1 }],
        });
        continue;
      }
      const before = { state: await stateOf(from), leastBusy: writer.acknowledged };
      const { backup, unchangedPoints } = await finish(backupData({ ...nightly, snapshot: day === 28 }));
      expected.set(backup!, before);
      if (day === 17) expect(unchangedPoints).toBe(0);
    }
  } finally {
    writer.isStopped = true;
    await writer.ended;
  }

  const left = (await eventsOf(listRepository({ repo }))).filter(
    (item): item is StoredBackupItem => item.type === 'stored',
  );
  expect(left.map(({ id }) => id).slice(-3)).toEqual([...expected.keys()].slice(-3));
  expect([4, 5]).toContain(left.length);
  expect((await eventsOf(verifyRepository({ repo }))).filter(({ type }) => type !== 'progress')).toMatchObject([
    { type: 'checked' },
  ]);
  expect(await statusOf({ repo, maxAge: '26h' })).toMatchObject({ isHealthy: true });
  for (const { id, finished } of left) {
    await erase(to);
    await finish(restoreData({ ...target, repo, identity: key.file, asOf: finished }));
    const { state, leastBusy } = expected.get(id)!;
    expect(await stateOf(to)).toEqual(state);
    expect(await lines(to, `select count(v) from root.busy.d where time <= ${leastBusy}`)).toEqual([String(leastBusy)]);
  }
});
