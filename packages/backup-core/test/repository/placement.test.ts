import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { localStore, type Store } from '../../src/index.js';
import { backupInFolder } from '../../src/jobs/open-backup.js';
import { openBackupSource } from '../../src/repository/read/backup-source.js';
import { Selection } from '../../src/selection/selection.js';
import { withChanges } from '../../src/stores/store.js';
import { collect } from '../../src/util/async.js';
import { ignoreWarnings } from '../../src/util/warnings.js';
import { backUp, expectHolds, failAtLast, flipByte } from '../support/exports.js';
import { filesIn, newFolder } from '../support/folders.js';
import { ramp, range } from '../support/memory.js';

const devices = range(300).map((number) => ramp(`root.a.d${number}`, range(5, 1000)));

test.each([
  { format: 'tsfile', groups: 2 },
  { format: 'parquet', partitionBy: 'day' },
] as const)('blocks wait for their partition in a few packs, not in a file for each device: %j', async (layout) => {
  const [folder, waiting] = [newFolder(), [] as string[]];
  const store: Store = localStore(folder);
  const create = (name: string) => (name.startsWith('in-progress/') && waiting.push(name), store.create(name));
  await backUp(devices, { folder: withChanges(store, { create }), ...layout });
  expect(waiting.length).toBeGreaterThan(0);
  expect(waiting.length).toBeLessThan(30);
  await expectHolds(folder, devices);
});

test.each([false, true])(
  'a resumed job reads again only what is in no sound pack (one is damaged: %s)',
  async (isDamaged) => {
    const options = { folder: newFolder(), format: 'tsfile' } as const;
    await failAtLast(devices, options);
    for (const name of filesIn(options.folder))
      if (isDamaged && name.includes('pack-')) flipByte(join(options.folder, name));
    const { events } = await backUp(devices, { ...options, resume: true });
    expect(events.filter(({ type }) => type === 'done')).toHaveLength(isDamaged ? devices.length : 1);
    await expectHolds(options.folder, devices);
  },
);

test("a backup's tasks are plain data, which another source of that backup reads", async () => {
  const folder = newFolder();
  await backUp(devices, { folder, format: 'gzip' });
  const { signal } = new AbortController();
  const open = async () =>
    openBackupSource((await backupInFolder(localStore(folder)))!, new Selection({}, 'ms', 0), {
      signal,
      warn: ignoreWarnings,
    });
  const [planner, reader] = [await open(), await open()];
  const batches = [];
  for (const task of structuredClone(await collect(planner.plan())))
    batches.push(...(await collect(reader.read(task, { signal }))));
  expect(batches.map(({ entity, times }) => [entity.name, [...times]])).toEqual(
    devices.map(({ entity, times }) => [entity.name, [...times]]),
  );
});
