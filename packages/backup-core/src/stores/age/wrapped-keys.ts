import { allDone, collect } from '../../util/async.js';
import { damaged, unlessCode } from '../../util/errors.js';
import { readAll, type Store } from '../store.js';
import { MOST_HEADER_BYTES } from './header.js';

/** Each wrapped key is stored twice, so that one damaged file does not lock everything. */
const COPIES = ['a', 'b'];
const WRAPPED_KEY = /^([\da-f]{16})-[ab]\.age$/;

/** For each key in the folder, the names of its copies. */
export async function wrappedKeysIn(keyFolder: Store): Promise<string[][]> {
  const keys = (await collect(keyFolder.list())).flatMap((name) => WRAPPED_KEY.exec(name)?.[1] ?? []);
  return [...new Set(keys)].sort().map(copiesOf);
}

export function copiesOf(key: string): string[] {
  return COPIES.map((copy) => `${key}-${copy}.age`);
}

export function readWrappedKey(keyFolder: Store, name: string): Promise<Buffer> {
  return readAll(keyFolder, name, { start: 0, end: MOST_HEADER_BYTES });
}

/** Needs no key. */
export async function checkWrappedKeys(keyFolder: Store): Promise<void> {
  for (const names of await wrappedKeysIn(keyFolder)) {
    const [one, other] = await allDone(
      names.map((name) => readWrappedKey(keyFolder, name).catch(unlessCode('DAMAGED'))),
    );
    if (one && other?.equals(one)) continue;
    throw damaged(
      `the two copies of a key, ${names.join(' and ')} in ${keyFolder.location}, are not the same`,
      'Copy the one that "age -d" opens with the passphrase over the other.',
    );
  }
}
