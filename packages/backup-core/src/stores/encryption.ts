import { BackupError } from '../util/errors.js';
import { isEncrypted, WRAPPED_KEY_FILE } from './age/markers.js';
import type { ByteRanges } from './byte-ranges.js';
import { readAll, type SharedEncryption, type Store } from './store.js';

/** All that code outside this folder can ask of encryption. Each function takes any store, whether it encrypts or not. */

/** The same folder, for files that hold nothing secret and that a job without the private key must read. */
export function inTheClear(store: Store): Store {
  return store.encryption?.beneath ?? store;
}

/** The same folder, for files that this process must read back, though it may have only a public key. */
export function readingBack(store: Store): Store {
  return store.encryption?.readingBack() ?? store;
}

/** As `readingBack`, for a job that was given an identity, which need not be that of the keys that it writes to. */
export function readingBackIfKeyed(store: Store): Store {
  return store.encryption?.hasIdentity ? readingBack(store) : store;
}

/** Whether its contents are secret, so that the names of its files must give nothing away. */
export function isSecret(store: Store): boolean {
  return store.encryption !== undefined;
}

/** How to encrypt another folder for the keys that this one is read with. Undefined if it does not encrypt. */
export function encryptionForReaders(store: Store): ((other: Store) => Store) | undefined {
  return store.encryption?.forReaders;
}

/** Needs no key. */
export async function hasFile(store: Store, name: string): Promise<boolean> {
  return (await inTheClear(store).size(name)) !== undefined;
}

/** Says so if a file is encrypted and the store was given no key. */
export async function refuseIfLocked(store: Store, name: string): Promise<void> {
  if (store.encryption || !isEncrypted(await readAll(store, name, { start: 0, end: 64 }))) return;
  throw new BackupError('ACCESS', `${store.location} is encrypted`, {
    hint: 'Give its key with --identity or --passphrase-file.',
  });
}

/** Call once the folder holds only what this store has written. */
export async function deleteUnusedKey(store: Store): Promise<void> {
  if (store.encryption?.keepsKeyInFolder === false) await store.delete(WRAPPED_KEY_FILE);
}

/** The keys of a store, for a folder that many jobs write to. Undefined if it has none. */
export function sharedEncryptionOf(
  store: Store,
  keyFolder: Store,
  isWriting: boolean,
): Promise<SharedEncryption> | undefined {
  return store.encryption?.shared(keyFolder, isWriting);
}

/** The stored bytes of an encrypted file that it takes to read these plain ones. `store` has no key. */
export async function storedRangesOf(store: Store, name: string, plain: ByteRanges): Promise<ByteRanges> {
  return (await import('./age/stored-ranges.js')).sealedRangesOf(store, name, plain);
}

/** Of the `keptKey` of a shared encryption. Needs no key. */
export async function stateOfKeptKey(keyFolder: Store, name: string): Promise<'sound' | 'copies differ' | 'missing'> {
  return (await import('./age/wrapped-keys.js')).stateOfKey(keyFolder, name);
}
