import { randomBytes } from 'node:crypto';
import { allDone, collect } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import { readAll, type Store } from '../store.js';
import { MOST_HEADER_BYTES } from './header.js';
import { decryptWithPassphrase, encryptWithPassphrase } from './passphrase.js';
import { newIdentityFile } from './x25519.js';

/** Identities that a passphrase opens. Each is stored twice, so that one damaged file does not lock everything. */

const COPIES = ['a', 'b'];
const WRAPPED_KEY = /^([\da-f]{16})-[ab]\.age$/;

export interface UnwrappedKey {
  readonly name: string;
  /** The text of an identity file. */
  readonly identity: string;
}

/** All that the passphrase opens. A job that writes makes the first key, and mends a copy that is damaged. */
export async function unwrapKeys(keyFolder: Store, passphrase: string, isWriting: boolean): Promise<UnwrappedKey[]> {
  const names = new Set((await collect(keyFolder.list())).flatMap((file) => WRAPPED_KEY.exec(file)?.[1] ?? []));
  if (names.size === 0) return isWriting ? [await createKey(keyFolder, passphrase)] : [];
  const opened: UnwrappedKey[] = [];
  let failure: unknown;
  for (const name of [...names].sort()) {
    const copies = await readCopies(keyFolder, name);
    for (const wrapped of copies.filter((copy) => copy !== undefined)) {
      try {
        opened.push({
          name,
          identity: await decryptWithPassphrase(wrapped, passphrase, `the key ${name} in ${keyFolder.location}`),
        });
      } catch (error) {
        unlessCode('DAMAGED', 'ACCESS')(error);
        failure ??= error;
        continue;
      }
      for (const [at, file] of filesOf(name).entries())
        if (isWriting && !copies[at]?.equals(wrapped)) await keyFolder.put(file, wrapped);
      break;
    }
  }
  if (opened.length === 0) throw failure;
  return opened;
}

/** Needs no passphrase. */
export async function stateOfKey(keyFolder: Store, name: string): Promise<'sound' | 'copies differ' | 'missing'> {
  const [one, other] = await readCopies(keyFolder, name);
  if (!one && !other) return 'missing';
  return one && other?.equals(one) ? 'sound' : 'copies differ';
}

function filesOf(name: string): string[] {
  return COPIES.map((copy) => `${name}-${copy}.age`);
}

function readCopies(keyFolder: Store, name: string): Promise<(Buffer | undefined)[]> {
  const range = { start: 0, end: MOST_HEADER_BYTES };
  return allDone(filesOf(name).map((file) => readAll(keyFolder, file, range).catch(unlessCode('DAMAGED'))));
}

async function createKey(keyFolder: Store, passphrase: string): Promise<UnwrappedKey> {
  const key = { name: randomBytes(8).toString('hex'), identity: newIdentityFile() };
  const wrapped = await encryptWithPassphrase(key.identity, passphrase);
  for (const file of filesOf(key.name)) await keyFolder.put(file, wrapped);
  return key;
}
