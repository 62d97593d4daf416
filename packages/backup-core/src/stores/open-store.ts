import { localStore } from './local-store.js';
import type { Store } from './store.js';

const AGE_MAGIC = Buffer.from('age-encryption.org/v1\n');

export interface StoreOptions {
  /** The URL of an S3-compatible server. */
  readonly s3Endpoint?: string | undefined;
  /** Public keys (`age1…`), each of which can read what is written. */
  readonly encryptTo?: readonly string[] | undefined;
  readonly passphrase?: string | undefined;
  /** The contents of identity files. */
  readonly identities?: readonly string[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

export function openStore(location: string | Store, _options: StoreOptions = {}): Promise<Store> {
  return Promise.resolve(typeof location === 'string' ? localStore(location) : location);
}

/** Whether a file that starts with these bytes is an age file. */
export function isEncrypted(bytes: Uint8Array): boolean {
  return AGE_MAGIC.equals(bytes.subarray(0, AGE_MAGIC.length));
}
