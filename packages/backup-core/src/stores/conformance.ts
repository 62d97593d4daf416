import { deepStrictEqual, ok, rejects } from 'node:assert';
import { createCipheriv, createHash } from 'node:crypto';
import { collect } from '../util/async.js';
import { readAll, type Store } from './store.js';

/** One promise of the `Store` interface, as a test for any test runner. */
export interface StoreCheck {
  readonly name: string;
  /** Rejects if the store breaks the promise. */
  readonly run: () => Promise<void>;
}

type Check = (store: Store) => Promise<void>;

const MIB = 1 << 20;
const IS_DAMAGED = { code: 'DAMAGED' };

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

/**
 * The tests that every store must pass. For each, `newStore` gives a folder that does not exist yet, in a parent folder
 * of its own, to which the test also writes. The store is closed afterwards, and its files are left.
 *
 * @example
 * for (const { name, run } of storeConformance(() => myStore(randomUUID()))) test(name, run);
 */
export function storeConformance(newStore: () => Store | Promise<Store>): StoreCheck[] {
  return checks().map(([name, check]) => ({
    name,
    async run() {
      const store = await newStore();
      try {
        await check(store);
      } finally {
        store.close?.();
      }
    },
  }));
}

function checks(): (readonly [name: string, check: Check])[] {
  const [wholes, ranged] = [
    [0, 1, 65_536, 65_537, 8 * MIB, 33 * MIB + 5],
    [0, 131_072, 200_000],
  ];
  return [
    ['a folder that does not exist is empty', isEmpty],
    ['what a desktop leaves in a folder is not listed', hidesDesktopFiles],
    ...wholes.map((length) => [`a file of ${length} bytes comes back`, keepsFileOf(length)] as const),
    ...ranged.map((length) => [`any range of a file of ${length} bytes`, readsRangesOf(length)] as const),
    ['create and put replace a file', replacesFiles],
    ['a name may hold any character', takesOddNames],
    ['a name cannot lead out of the folder', staysInFolder],
    ['subfolders and siblings', hasOtherFolders],
    ['a missing file is not moved', movesNoMissingFile],
    ['of several putIfAbsent, exactly one wins', letsOneWin],
    ['an aborted file leaves nothing that delete does not remove', abortsCleanly],
    ['a reader may stop early', letsReaderStop],
  ];
}

async function isEmpty(store: Store): Promise<void> {
  deepStrictEqual([await namesIn(store), [...(await store.folders())], await store.size('a')], [[], [], undefined]);
  await rejects(readAll(store, 'a'), IS_DAMAGED);
  await rejects(readAll(store, 'a', { start: 5, end: 9 }), IS_DAMAGED);
  await store.delete('a');
  await store.sync();
}

async function hidesDesktopFiles(store: Store): Promise<void> {
  for (const name of ['.DS_Store', 'a/Thumbs.db', 'a/Desktop.ini', 'a/._b', 'a/b', 'my-desktop.ini'])
    await store.put(name, Buffer.alloc(1));
  deepStrictEqual(await namesIn(store), ['a/b', 'my-desktop.ini']);
}

function keepsFileOf(length: number): Check {
  return async (store) => {
    const bytes = noise(length);
    await writeFile(store, 'file', bytes);
    await store.sync();
    deepStrictEqual([await namesIn(store), await store.size('file')], [['file'], length]);
    deepStrictEqual(digestOf(await readAll(store, 'file')), digestOf(bytes));
  };
}

function readsRangesOf(length: number): Check {
  return async (store) => {
    const bytes = noise(length);
    await store.put('file', bytes);
    const edges = [0, 1, 65_536, 131_071, 131_072, 200_000, 500_000];
    for (const start of edges) {
      for (const end of edges.filter((edge) => edge >= start)) {
        const read = await readAll(store, 'file', { start, end });
        deepStrictEqual([start, end, digestOf(read)], [start, end, digestOf(bytes.subarray(start, end))]);
      }
    }
  };
}

async function replacesFiles(store: Store): Promise<void> {
  await store.put('file', Buffer.from('the first, and longest'));
  deepStrictEqual(String(await readAll(store, 'file', { start: 4, end: 9 })), 'first');
  await writeFile(store, 'file', Buffer.from('the second'), 3);
  deepStrictEqual(String(await readAll(store, 'file', { start: 4, end: 99 })), 'second');
  await store.put('file', Buffer.from('third'));
  deepStrictEqual([await namesIn(store), await textOf(store, 'file')], [['file'], 'third']);
}

async function takesOddNames(store: Store): Promise<void> {
  for (const name of ODD_NAMES) await store.put(name, Buffer.from(name));
  deepStrictEqual(await namesIn(store), ODD_NAMES.toSorted());
  deepStrictEqual([...(await store.folders())], ['odd %+: folder']);
  deepStrictEqual(await namesIn(store.at('odd %+: folder')), ['x']);
  for (const name of ODD_NAMES) {
    await store.move(name, `${name}2`);
    deepStrictEqual(await textOf(store, `${name}2`), name);
    await store.delete(`${name}2`);
  }
  deepStrictEqual(await namesIn(store), []);
}

async function staysInFolder(store: Store): Promise<void> {
  await store.at('..').put('outside', Buffer.from('kept'));
  for (const name of ['../outside', 'a/../../outside']) {
    await rejects(readAll(store, name), IS_DAMAGED);
    await rejects(store.put(name, Buffer.from('changed')), IS_DAMAGED);
    await rejects(store.delete(name), IS_DAMAGED);
  }
  deepStrictEqual(await textOf(store.at('..'), 'outside'), 'kept');
}

async function hasOtherFolders(store: Store): Promise<void> {
  const sibling = store.at(`../${store.location.replace(/^.*[/\\]/s, '')}-2`);
  await sibling.put('other', Buffer.from('4'));
  await store.at('inner').put('b', Buffer.from('2'));
  await store.put('a', Buffer.from('1'));
  await writeFile(store, 'inner/deep/c', Buffer.from('3'));
  deepStrictEqual(await namesIn(store), ['a', 'inner/b', 'inner/deep/c']);
  deepStrictEqual([[...(await store.folders())], await store.size('inner')], [['inner'], undefined]);
  deepStrictEqual(await textOf(store.at('inner/deep'), 'c'), '3');
  deepStrictEqual([sibling.location, await namesIn(sibling)], [`${store.location}-2`, ['other']]);
  deepStrictEqual((await store.at('..').folders()).length, 2);

  await store.move('inner/b', 'a');
  await store.move('inner/deep/c', 'new/c');
  deepStrictEqual(await namesIn(store), ['a', 'new/c']);
  deepStrictEqual([await textOf(store, 'a'), await textOf(store, 'new/c')], ['2', '3']);
}

async function movesNoMissingFile(store: Store): Promise<void> {
  await store.put('to', Buffer.from('kept'));
  await rejects(store.move('from', 'to'), { name: 'BackupError' });
  await store.move('to', 'to');
  deepStrictEqual(await textOf(store, 'to'), 'kept');
}

async function letsOneWin(store: Store): Promise<void> {
  const callers = ['a', 'b', 'c', 'd', 'e', 'f'];
  const won = await Promise.all(callers.map((caller) => store.putIfAbsent('lock', Buffer.from(caller))));
  const winners = callers.filter((_, index) => won[index]);
  deepStrictEqual(winners, [await textOf(store, 'lock')]);
  deepStrictEqual(await namesIn(store), ['lock']);
  await store.delete('lock');
  ok(await store.putIfAbsent('lock', Buffer.from('g')), 'putIfAbsent gave false for a file that was deleted');
}

async function abortsCleanly(store: Store): Promise<void> {
  const writer = await store.create('file');
  await writer.write(noise(17 * MIB));
  await writer.abort();
  await store.delete('file');
  deepStrictEqual(await namesIn(store), []);
}

async function letsReaderStop(store: Store): Promise<void> {
  await store.put('file', noise(4 * MIB));
  for await (const chunk of store.read('file')) {
    ok(chunk.length < 4 * MIB, 'read gave a whole file of 4 MiB in one chunk');
    break;
  }
  deepStrictEqual(await store.size('file'), 4 * MIB);
}

/** Bytes without a pattern, the same for the same length. */
export function noise(length: number): Buffer {
  const key = createHash('sha256').update(String(length)).digest().subarray(0, 16);
  return createCipheriv('aes-128-ctr', key, key).update(Buffer.alloc(length));
}

/** Showing how two large buffers differ takes seconds. */
export function digestOf(bytes: Uint8Array): string {
  return `${bytes.length} bytes, ${createHash('sha256').update(bytes).digest('hex')}`;
}

export async function writeFile(
  store: Store,
  name: string,
  bytes: Buffer,
  pieceBytes: number = 1_000_003,
): Promise<void> {
  const writer = await store.create(name);
  for (let at = 0; at < bytes.length; at += pieceBytes) await writer.write(bytes.subarray(at, at + pieceBytes));
  await writer.close();
}

export async function namesIn(store: Store): Promise<string[]> {
  return (await collect(store.list())).sort();
}

export async function textOf(store: Store, name: string): Promise<string> {
  return (await readAll(store, name)).toString();
}
