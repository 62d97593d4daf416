import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { createCipheriv, createHash } from 'node:crypto';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { readAll, type Store } from '../../packages/backup-core/src/stores/store.js';

export const MIB = 1024 * 1024;

/** Bytes without a pattern, the same for the same length. */
export function noise(length: number): Buffer {
  const key = createHash('md5').update(String(length)).digest();
  return createCipheriv('aes-128-ctr', key, key).update(Buffer.alloc(length));
}

/** Jest takes seconds to compare large buffers. */
export function digestOf(bytes: Uint8Array): string {
  return `${bytes.length} bytes, ${createHash('sha256').update(bytes).digest('hex')}`;
}

export async function writeFile(store: Store, name: string, bytes: Buffer, pieceBytes = 1_000_003) {
  const writer = await store.create(name);
  for (let at = 0; at < bytes.length; at += pieceBytes) await writer.write(bytes.subarray(at, at + pieceBytes));
  await writer.close();
}

export async function namesIn(store: Store) {
  return (await collect(store.list())).sort();
}

export async function textOf(store: Store, name: string) {
  return (await readAll(store, name)).toString();
}

const ODD_NAMES = [
  'a b+c.csv',
  '100%.csv',
  '%41',
  '%41%2F%zz',
  'über',
  'q?x=1&y=2#z',
  'time:zone;v=1,2',
  '温度😀é',
  `<"it's">\\{*}[$]|^~\``,
  'tab\tand\nline',
  '\uF03A\uF05C\uF000:\\',
  '.hidden',
  '..two',
  ' spaced ',
  'odd %+: folder/x',
];

/** What every store promises. `newStore` gives a folder that does not exist yet, in a parent of its own. */
export function describeStore(title: string, newStore: () => Store | Promise<Store>) {
  describe(`${title} as a store`, () => {
    let store: Store;
    beforeEach(async () => void (store = await newStore()));
    afterEach(() => store.close?.());

    test('a folder that does not exist is empty', async () => {
      expect([await namesIn(store), await store.folders(), await store.size('a')]).toEqual([[], [], undefined]);
      await expect(readAll(store, 'a')).rejects.toMatchObject({ code: 'DAMAGED' });
      await expect(readAll(store, 'a', { start: 5, end: 9 })).rejects.toMatchObject({ code: 'DAMAGED' });
      await store.delete('a');
      await store.sync();
    });

    test('what a desktop leaves in a folder is not listed', async () => {
      for (const name of ['.DS_Store', 'a/Thumbs.db', 'a/Desktop.ini', 'a/._b', 'a/b', 'my-desktop.ini'])
        await store.put(name, Buffer.alloc(1));
      expect(await namesIn(store)).toEqual(['a/b', 'my-desktop.ini']);
    });

    test.each([0, 1, 65_536, 65_537, 8 * MIB, 33 * MIB + 5])('a file of %i bytes comes back', async (length) => {
      const bytes = noise(length);
      await writeFile(store, 'file', bytes);
      await store.sync();
      expect([await namesIn(store), await store.size('file')]).toEqual([['file'], length]);
      expect(digestOf(await readAll(store, 'file'))).toBe(digestOf(bytes));
    });

    test.each([0, 131_072, 200_000])('any range of a file of %i bytes', async (length) => {
      const bytes = noise(length);
      await store.put('file', bytes);
      const edges = [0, 1, 65_536, 131_071, 131_072, 200_000, 500_000];
      for (const start of edges) {
        for (const end of edges.filter((edge) => edge >= start)) {
          const read = await readAll(store, 'file', { start, end });
          expect([start, end, digestOf(read)]).toEqual([start, end, digestOf(bytes.subarray(start, end))]);
        }
      }
    });

    test('create and put replace a file', async () => {
      await store.put('file', Buffer.from('the first, and longest'));
      expect(String(await readAll(store, 'file', { start: 4, end: 9 }))).toBe('first');
      await writeFile(store, 'file', Buffer.from('the second'), 3);
      expect(String(await readAll(store, 'file', { start: 4, end: 99 }))).toBe('second');
      await store.put('file', Buffer.from('third'));
      expect([await namesIn(store), await textOf(store, 'file')]).toEqual([['file'], 'third']);
    });

    test('a name may hold any character', async () => {
      for (const name of ODD_NAMES) await store.put(name, Buffer.from(name));
      expect(await namesIn(store)).toEqual(ODD_NAMES.toSorted());
      expect(await store.folders()).toEqual(['odd %+: folder']);
      expect(await namesIn(store.at('odd %+: folder'))).toEqual(['x']);
      for (const name of ODD_NAMES) {
        await store.move(name, `${name}2`);
        expect(await textOf(store, `${name}2`)).toBe(name);
        await store.delete(`${name}2`);
      }
      expect(await namesIn(store)).toEqual([]);
    });

    test('a name cannot lead out of the folder', async () => {
      await store.at('..').put('outside', Buffer.from('kept'));
      for (const name of ['../outside', 'a/../../outside']) {
        await expect(readAll(store, name)).rejects.toMatchObject({ code: 'DAMAGED' });
        await expect(store.put(name, Buffer.from('changed'))).rejects.toMatchObject({ code: 'DAMAGED' });
        await expect(store.delete(name)).rejects.toMatchObject({ code: 'DAMAGED' });
      }
      expect(await textOf(store.at('..'), 'outside')).toBe('kept');
    });

    test('subfolders and siblings', async () => {
      const sibling = store.at(`../${store.location.split('/').at(-1)}-2`);
      await sibling.put('other', Buffer.from('4'));
      await store.at('inner').put('b', Buffer.from('2'));
      await store.put('a', Buffer.from('1'));
      await writeFile(store, 'inner/deep/c', Buffer.from('3'));
      expect(await namesIn(store)).toEqual(['a', 'inner/b', 'inner/deep/c']);
      expect([await store.folders(), await store.size('inner')]).toEqual([['inner'], undefined]);
      expect(await textOf(store.at('inner/deep'), 'c')).toBe('3');
      expect([sibling.location, await namesIn(sibling)]).toEqual([`${store.location}-2`, ['other']]);
      expect(await store.at('..').folders()).toHaveLength(2);

      await store.move('inner/b', 'a');
      await store.move('inner/deep/c', 'new/c');
      expect(await namesIn(store)).toEqual(['a', 'new/c']);
      expect([await textOf(store, 'a'), await textOf(store, 'new/c')]).toEqual(['2', '3']);
    });

    test('a missing file is not moved', async () => {
      await store.put('to', Buffer.from('kept'));
      await expect(store.move('from', 'to')).rejects.toMatchObject({ name: 'BackupError' });
      await store.move('to', 'to');
      expect(await textOf(store, 'to')).toBe('kept');
    });

    test('of several putIfAbsent, exactly one wins', async () => {
      const callers = ['a', 'b', 'c', 'd', 'e', 'f'];
      const won = await Promise.all(callers.map((caller) => store.putIfAbsent('lock', Buffer.from(caller))));
      expect(callers.filter((_, index) => won[index])).toEqual([await textOf(store, 'lock')]);
      expect(await namesIn(store)).toEqual(['lock']);
      await store.delete('lock');
      expect(await store.putIfAbsent('lock', Buffer.from('g'))).toBe(true);
    });

    test('an aborted file leaves nothing that delete does not remove', async () => {
      const writer = await store.create('file');
      await writer.write(noise(17 * MIB));
      await writer.abort();
      await store.delete('file');
      expect(await namesIn(store)).toEqual([]);
    });

    test('a reader may stop early', async () => {
      await store.put('file', noise(4 * MIB));
      for await (const chunk of store.read('file')) {
        expect(chunk.length).toBeLessThan(4 * MIB);
        break;
      }
      expect(await store.size('file')).toBe(4 * MIB);
    });
  });
}
