import { expect, test } from '@jest/globals';
import { fromFolder, toFolder } from '../../src/index.js';
import { storeConformance } from '../../src/stores/conformance.js';
import { memoryStore } from '../../src/stores/memory-store.js';
import { type Store, withChanges } from '../../src/stores/store.js';
import { finish, fromBatches, ramp, range, rowsOf } from '../support/memory.js';

for (const { name, run } of storeConformance(memoryStore)) test(`in memory, ${name}`, run);

test.each<[string, (store: Store) => Partial<Store>]>([
  ['any range of a file of 200000 bytes', (store) => ({ read: (name) => store.read(name) })],
  [
    'of several putIfAbsent, exactly one wins',
    (store) => ({ putIfAbsent: (...all) => store.put(...all).then(() => true) }),
  ],
  ['a missing file is not moved', (store) => ({ move: (...all) => store.move(...all).catch(() => undefined) })],
])('the suite fails a store that breaks this promise: %s', async (broken, faultOf) => {
  const checks = storeConformance(() => {
    const store = memoryStore();
    return withChanges(store, faultOf(store));
  });
  await expect(checks.find(({ name }) => name === broken)!.run()).rejects.toMatchObject({ code: 'ERR_ASSERTION' });
});

test('memory holds a backup, its replacement and an incremental beside it, and no two stores share files', async () => {
  const full = memoryStore();
  const next = full.at('../next');
  const [before, after] = [[ramp('root.a.d', range(9))], [ramp('root.a.d', range(9)), ramp('root.a.e', [1])]];
  for (const overwrite of [false, true])
    await finish(fromBatches(before).pipe(toFolder({ folder: full, format: 'gzip', overwrite })));
  const summary = await finish(fromBatches(after).pipe(toFolder({ folder: next, format: 'gzip', since: full })));
  expect(summary).toMatchObject({ unchangedPoints: 9, warnings: [] });
  expect(await rowsOf(fromFolder({ folder: next }))).toEqual(await rowsOf(fromBatches(after)));
  expect(await memoryStore().size('backup.manifest')).toBeUndefined();
});
