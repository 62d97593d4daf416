import { expect, test } from '@jest/globals';
import { PackFiles } from '../../../src/repository/packed/pack-files.js';
import { memoryStore } from '../../../src/stores/memory-store.js';
import { readAll, withChanges } from '../../../src/stores/store.js';

const [ONE, OTHER] = ['packs/0myhjrt0d11e558012b-1', 'packs/0myhjrt0d11e558012b-2'];

test('a reader finds a pack that is trimmed after a listing that was made for another pack', async () => {
  const root = memoryStore();
  const pruner = new PackFiles(root);
  for (const name of [ONE, OTHER]) await pruner.store.put(name, Buffer.from('kept, lost'));
  const trim = async (name: string) => {
    const kept = [{ start: 0, end: 4 }];
    await pruner.trim(await pruner.open(name), { stored: kept, plain: kept }, new AbortController().signal);
    await root.delete(name);
  };
  await trim(ONE);

  let goOn = () => {};
  const stalled = new Promise<void>((resolve) => (goOn = resolve));
  const size = async (name: string) => (name === OTHER && (await stalled), root.size(name));
  const { store } = new PackFiles(withChanges(root, { size }));
  const read = async (name: string) => String(await readAll(store, name, { start: 0, end: 4 }));
  const late = read(OTHER);
  expect(await read(ONE)).toBe('kept');
  await trim(OTHER);
  goOn();
  expect(await late).toBe('kept');
  await expect(read('packs/0myhjrt0d11e558012b-3')).rejects.toThrow('is missing');
});
