import { fingerprint } from '../../util/fingerprint.js';
import type { SharedEncryption, Store } from '../store.js';
import type { Keys } from './keyring.js';
import { unwrapKeys } from './wrapped-keys.js';
import { parseIdentities } from './x25519.js';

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
  const kept = passphrase === undefined ? [] : await unwrapKeys(keyFolder, passphrase, isWriting);
  const unwrapped = kept.map(({ identity }) => identity);
  const publicKeysOf = (files: readonly string[]): string[] =>
    files.flatMap((file) => parseIdentities(file, 'an identity file')).map(({ publicKey }) => publicKey);
  const chosen = [...encryptTo.map((key) => key.trim().toLowerCase()), ...publicKeysOf(unwrapped.slice(0, 1))];
  const recipients = [...new Set(chosen.length > 0 ? chosen : publicKeysOf(identities))].sort();
  const plainKeys = { encryptTo: recipients, identities: [...identities, ...unwrapped] };
  return {
    over: (store) => encrypt(store, plainKeys),
    canRead: plainKeys.identities.length > 0,
    readers: fingerprint(recipients),
    keptKey: kept.at(0)?.name,
  };
}
