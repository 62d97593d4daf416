import { randomBytes } from 'node:crypto';
import { hasCode } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { SharedEncryption, Store } from '../store.js';
import type { Keys } from './keyring.js';
import { decryptWithPassphrase, encryptWithPassphrase } from './passphrase.js';
import { copiesOf, readWrappedKey, wrappedKeysIn } from './wrapped-keys.js';
import { newIdentityFile, parseIdentities } from './x25519.js';

/**
 * The keys of a folder that many jobs write to, in any store. A passphrase wraps an identity, under a name of its own in
 * `keyFolder`. Jobs that begin together may each make one, and the passphrase then opens them all.
 */
export async function openSharedKeys(
  keyFolder: Store,
  encrypt: (store: Store, keys: Keys) => Store,
  keys: Keys,
  isWriting: boolean,
): Promise<SharedEncryption> {
  const { passphrase, encryptTo = [], identities = [] } = keys;
  const unwrapped = passphrase === undefined ? [] : await unwrapAll(keyFolder, passphrase, isWriting);
  const publicKeysOf = (files: readonly string[]): string[] =>
    files.flatMap((file) => parseIdentities(file, 'an identity file')).map(({ publicKey }) => publicKey);
  const chosen = [...encryptTo.map((key) => key.trim().toLowerCase()), ...publicKeysOf(unwrapped.slice(0, 1))];
  const recipients = [...new Set(chosen.length > 0 ? chosen : publicKeysOf(identities))].sort();
  const plainKeys = { encryptTo: recipients, identities: [...identities, ...unwrapped] };
  return {
    over: (store) => encrypt(store, plainKeys),
    canRead: plainKeys.identities.length > 0,
    readers: fingerprint(recipients),
  };
}

async function unwrapAll(keyFolder: Store, passphrase: string, isWriting: boolean): Promise<string[]> {
  const keys = await wrappedKeysIn(keyFolder);
  if (keys.length === 0) return isWriting ? [await createKey(keyFolder, passphrase)] : [];
  const opened: string[] = [];
  let failure: unknown;
  for (const copies of keys)
    for (const name of copies) {
      try {
        opened.push(
          await decryptWithPassphrase(
            await readWrappedKey(keyFolder, name),
            passphrase,
            `${keyFolder.location}/${name}`,
          ),
        );
        break;
      } catch (error) {
        if (!hasCode(error, 'DAMAGED') && !hasCode(error, 'ACCESS')) throw error;
        failure ??= error;
      }
    }
  if (opened.length === 0) throw failure;
  return opened;
}

async function createKey(keyFolder: Store, passphrase: string): Promise<string> {
  const identity = newIdentityFile();
  const wrapped = await encryptWithPassphrase(identity, passphrase);
  for (const name of copiesOf(randomBytes(8).toString('hex'))) await keyFolder.put(name, wrapped);
  return identity;
}
