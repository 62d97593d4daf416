import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { encodeKey } from '../../src/stores/age/bech32.js';
import { newHeader, parseHeader } from '../../src/stores/age/header.js';
import { isEncrypted, WRAPPED_KEY_FILE } from '../../src/stores/age/markers.js';
import { newIdentityFile } from '../../src/stores/age/x25519.js';
import { inTheClear } from '../../src/stores/encryption.js';
import { localStore } from '../../src/stores/local-store.js';
import { openStore, type StoreOptions } from '../../src/stores/open-store.js';
import { readAll, type Store } from '../../src/stores/store.js';
import { collect } from '../../src/util/async.js';

const root = mkdtempSync(join(tmpdir(), 'age-test-'));
afterAll(() => rmSync(root, { recursive: true }));

const identity = newIdentityFile();
const newFolder = () => join(mkdtempSync(join(root, 'case-')), 'backup');
const newStore = (options: StoreOptions = { identities: [identity] }) => openStore(newFolder(), options);
const counting = (length: number) => Buffer.from(Uint32Array.from({ length }, (_, index) => index).buffer, 0, length);
const textOf = async (store: Store, name: string) => String(await readAll(store, name));
const codeOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'no error',
    (error) => error.code ?? String(error),
  );
/** The base point: a valid public key whose secret key nobody here has. */
const strangersKey = encodeKey('age', Buffer.alloc(32).fill(9, 0, 1));

describe('a damaged file', () => {
  async function damageable(length: number) {
    const store = await newStore();
    await store.put('intact', Buffer.from('a file that the key opens'));
    await store.put('file', counting(length));
    const path = join(store.location, 'file');
    return { store, original: readFileSync(path), replace: (bytes: Buffer) => writeFileSync(path, bytes) };
  }

  test('any flipped bit, cut or added byte of a small one is DAMAGED', async () => {
    const { store, original, replace } = await damageable(20);
    const variants = [Buffer.concat([original, Buffer.alloc(1)])];
    for (let at = 0; at < original.length; at++) {
      variants.push(original.subarray(0, at));
      for (const bit of [1, 2, 32, 128]) variants.push(Buffer.from(original.with(at, original[at] ^ bit)));
    }
    const codes = new Set();
    for (const variant of variants) {
      replace(variant);
      codes.add(await codeOf(readAll(store, 'file')));
    }
    expect([...codes]).toEqual(['DAMAGED']);
  }, 60_000);

  test('a cut between chunks, or chunks out of order, is DAMAGED in whole and in ranges', async () => {
    const { store, original, replace } = await damageable(3 * 65_536);
    const [one, two, three] = [3, 2, 1].map((fromEnd) => original.length - fromEnd * 65_552);
    const swapped = [[0, one], [two, three], [one, two], [three]].map(([start, end]) => original.subarray(start, end));
    for (const variant of [original.subarray(0, two), original.subarray(0, one), Buffer.concat(swapped)]) {
      replace(variant);
      for (const range of [undefined, { start: 0, end: 10 }, { start: 70_000, end: 140_000 }]) {
        expect(await codeOf(readAll(store, 'file', range))).toBe('DAMAGED');
      }
    }
  });

  test('a header without end is refused before the file is read through', async () => {
    const { store, replace } = await damageable(0);
    replace(Buffer.from(`age-encryption.org/v1\n${'-> a\n\n'.repeat(1_000_000)}`));
    expect([await codeOf(readAll(store, 'file')), await codeOf(store.size('file'))]).toEqual(['DAMAGED', 'DAMAGED']);
  });

  test.each([
    ['an empty word', { words: ['a', '', 'b'], body: '' }],
    ['Base64 with bits left over', { words: ['a'], body: 'QR' }],
  ])('a header is refused if a stanza has %s', (_, stanza) => {
    expect(() => parseHeader(newHeader([() => stanza]).bytes, 'file')).toThrow('was changed');
  });

  test('a plain file in place of an encrypted one is refused', async () => {
    const { store, replace } = await damageable(0);
    replace(Buffer.from('Time,root.db.d.s\n1,2\n3,4\n'));
    await expect(readAll(store, 'file')).rejects.toThrow('is not an age file');
  });
});

test('any range comes back however the file was written, and only its chunks are read', async () => {
  const inner = localStore(newFolder());
  let fetched = 0;
  const metered: Store = Object.assign(Object.create(inner), {
    async *read(...args: Parameters<Store['read']>) {
      for await (const chunk of inner.read(...args)) {
        fetched += chunk.length;
        yield chunk;
      }
    },
  });
  const store = await openStore(metered, { identities: [identity] });
  const bytes = counting(1_000_000);
  const size = fc.oneof(fc.nat(140_000), fc.constantFrom(0, 65_536, 131_072));
  const property = fc.asyncProperty(fc.array(size, { maxLength: 7 }), size, size, async (pieces, start, length) => {
    const writer = await store.create('file');
    let total = 0;
    for (const piece of pieces) await writer.write(bytes.subarray(total, (total += piece)));
    await writer.close();
    expect(await store.size('file')).toBe(total);
    const range = { start, end: start + length };
    const expected = bytes.subarray(0, total).subarray(start, range.end);
    expect((await readAll(store, 'file', range)).equals(expected)).toBe(true);
    fetched = 0;
    await readAll(store, 'file', range);
    expect(fetched).toBeLessThan(length + 2 * 65_552 + 100);
  });
  await fc.assert(property, { seed: 9, numRuns: 60 });
});

describe('keys', () => {
  test('a public key writes, and neither it nor a wrong identity reads', async () => {
    const store = await newStore({ encryptTo: [strangersKey] });
    for (const name of ['a', 'b']) await store.put(name, Buffer.from('root.secret.device'));
    const stored = await readAll(inTheClear(store), 'a');
    expect([isEncrypted(stored), stored.includes('secret'), store.reopen]).toEqual([true, false, undefined]);
    expect(await store.size('a')).toBe(18);
    for (const keys of [{ encryptTo: [strangersKey] }, { identities: [identity] }, { passphrase: 'any' }]) {
      expect(await codeOf(readAll(await openStore(store.location, keys), 'a'))).toBe('ACCESS');
    }
  });

  test('any key of any identity file may be the right one', async () => {
    const store = await newStore();
    await store.put('file', Buffer.from('text'));
    const identities = [newIdentityFile(), `# two keys\r\n${newIdentityFile()}\r\n${identity.trim()}\r\n`];
    expect(await textOf(await openStore(store.location, { identities }), 'file')).toBe('text');
  });

  test.each<[string, StoreOptions]>([
    ['a secret key as a recipient', { encryptTo: [identity] }],
    ['a mistyped recipient', { encryptTo: [strangersKey.replace('age1p', 'age1q')] }],
    ['a recipient that anyone could read for', { encryptTo: [encodeKey('age', Buffer.alloc(32))] }],
    ['an empty recipient', { encryptTo: [''] }],
    ['too many recipients', { encryptTo: Array(501).fill(strangersKey) }],
    ['a cut identity', { identities: [identity.slice(0, -3)] }],
    ['an identity file without a key', { identities: ['# nothing\n'] }],
    ['an empty passphrase', { passphrase: '' }],
  ])('%s is refused without being quoted', async (_, options) => {
    const error = await newStore(options).catch((failure) => failure);
    expect(error.code).toBe('USAGE');
    expect(`${error.message} ${error.hint}`.toUpperCase()).not.toContain(identity.slice(16, 30));
  });
});

describe('a passphrase', () => {
  const keys = { passphrase: 'correct horse' };

  test('wraps one key for a backup, its subfolders and all its writers; a sibling has its own', async () => {
    const [store, rival] = await newStore(keys).then(async (one) => [one, await openStore(one.location, keys)]);
    await Promise.all([
      store.at('inner').put('a', Buffer.from('1')),
      store.put('b', Buffer.from('2')),
      rival.put('c', Buffer.from('3')),
    ]);
    await store.move('inner/a', 'a');
    await store.at('../sibling').put('d', Buffer.from('4'));
    expect((await collect(store.list())).sort()).toEqual(['a', 'b', 'c']);
    expect(
      (await collect(inTheClear(store).at('..').list())).filter((name) => name.includes(WRAPPED_KEY_FILE)).sort(),
    ).toEqual([`backup/${WRAPPED_KEY_FILE}`, `sibling/${WRAPPED_KEY_FILE}`]);
    const texts = [
      textOf(rival, 'a'),
      textOf(rival, 'b'),
      textOf(store, 'c'),
      textOf(rival.at('..').at('sibling'), 'd'),
    ];
    expect(await Promise.all(texts)).toEqual(['1', '2', '3', '4']);
  }, 60_000);

  test('a wrong one neither reads nor writes, and a key that asks too much work is refused', async () => {
    const store = await newStore(keys);
    await store.put('file', Buffer.from('text'));
    const wrong = await openStore(store.location, { passphrase: 'wrong horse' });
    await expect(readAll(wrong, 'file')).rejects.toMatchObject({
      code: 'ACCESS',
      message: expect.not.stringContaining('horse'),
    });
    expect(await codeOf(wrong.put('other', Buffer.alloc(1)))).toBe('ACCESS');

    const path = join(store.location, WRAPPED_KEY_FILE);
    writeFileSync(path, readFileSync(path, 'latin1').replace(' 18\n', ' 30\n'), 'latin1');
    await expect(readAll(await openStore(store.location, keys), 'file')).rejects.toThrow('work factor above 20');
    writeFileSync(path, readFileSync(path).subarray(0, 60));
    expect(await codeOf(readAll(await openStore(store.location, keys), 'file'))).toBe('DAMAGED');
  }, 60_000);
});

test('openStore refuses a scheme that it does not know, and wraps nothing without a key', async () => {
  expect(await codeOf(openStore('ftp://host/backup'))).toBe('USAGE');
  expect((await newStore({ encryptTo: [], identities: [] })).encryption).toBeUndefined();
});
