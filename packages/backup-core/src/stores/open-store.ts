import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import type { Keys } from './age/keyring.js';
import { localStore } from './local-store.js';
import { isTarName } from './locations.js';
import type { S3Settings } from './s3/settings.js';
import type { Store } from './store.js';

export interface StoreOptions extends Keys, S3Settings {
  /** Ends a remote store's retries and long requests. Short ones still go through, so that a job can tidy up. */
  readonly signal?: AbortSignal | undefined;
  /** Is told when the job has to wait for a remote store. */
  readonly warn?: Warn | undefined;
}

/** The store at a path or URL, or in a tar there, encrypting if any key is given. Code that it does not need is not loaded. */
export async function openStore(location: string | Store, options: StoreOptions = {}): Promise<Store> {
  const named = typeof location === 'string' ? await storeAt(location, options) : location;
  const mayBeTar = typeof location === 'string' ? isTarName(location) : location.piped !== undefined;
  const store = mayBeTar ? await (await import('./tar/open-tar.js')).openIfTar(named, options.signal) : named;
  if (!options.encryptTo?.length && !options.identities?.length && options.passphrase === undefined) return store;
  const { ageStore } = await import('./age/age-store.js');
  return ageStore(store, options);
}

/** Whatever lies there. */
export async function storeAt(location: string, options: StoreOptions): Promise<Store> {
  const { signal, warn } = options;
  // One letter before the colon is a Windows drive.
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(location)?.[1].toLowerCase();
  switch (scheme) {
    case undefined:
      return localStore(location);
    case 's3':
      return (await import('./s3/s3-store.js')).s3Store(location, options);
    case 'webhdfs':
    case 'swebhdfs':
      return (await import('./webhdfs/webhdfs-store.js')).webHdfsStore(location, { signal, warn });
    default:
      throw usage(
        `${scheme}:// is not a known store`,
        'Give a folder, s3://bucket/prefix, webhdfs://host:port/path or swebhdfs://host:port/path.',
      );
  }
}
