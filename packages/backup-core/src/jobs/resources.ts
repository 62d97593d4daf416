import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { Server } from '../iotdb/server.js';
import type { Endpoint } from '../iotdb/wire/connection.js';
import type { TlsSettings } from '../iotdb/wire/tls.js';
import type { Sink } from '../pipeline/sink.js';
import type { Keys } from '../stores/age/keyring.js';
import { isStream } from '../stores/pipes.js';
import { openStore } from '../stores/open-store.js';
import { type Store, withChanges } from '../stores/store.js';
import { BackupError, systemCodeOf, usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { type Checked, only } from './options/check.js';
import { S3 } from './options/groups.js';
import type { ConnectionOptions, FolderOptions } from './options/options.js';

/** Opens what options name: servers, folders, and the files that hold secrets. */

const DEFAULT_PORT = 6667;
const DEFAULT_RETRY_SECONDS = 120;

/** More than four at once takes too much of a live server, unless the user says so. */
export function lanesOf({ parallel }: { readonly parallel?: number }): number {
  return parallel ?? Math.max(3, Math.min(4, availableParallelism()));
}

export async function readText(file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (cause) {
    throw new BackupError('USAGE', `cannot read ${file}: ${systemCodeOf(cause) ?? 'unknown cause'}`, {
      hint: 'Check the path and its permissions.',
      cause,
    });
  }
}

export async function secretOf(given: string | undefined, file: string | undefined): Promise<string | undefined> {
  return given ?? (file === undefined ? undefined : (await readText(file)).split(/\r?\n/)[0]);
}

export function endpointsOf({ host = '127.0.0.1', port = DEFAULT_PORT }: ConnectionOptions): Endpoint[] {
  return host.split(',').map((each) => {
    const match = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$|^([\da-f]*:[\da-f:.]*)$/i.exec(each.trim()) as
      (string | undefined)[] | null;
    const own = Number(match?.[3] ?? port);
    // The text is not repeated, since a URL may hold a password.
    if (!match || own < 1 || own > 65_535)
      throw usage('-h is not a host, or a list of them', 'Write db1, db1:6667 or a:6667,b:6667.');
    return { host: match[1] ?? match[2] ?? match[0] ?? '', port: own };
  });
}

export async function connect(options: ConnectionOptions, signal: AbortSignal, warn?: Warn): Promise<Server> {
  const password = await secretOf(options.password, options.passwordFile);
  if (password === undefined)
    throw usage('no password was given', 'Give -pw, --password-file or -P, or set IOTDB_PASSWORD.');
  const tls = await tlsOf(options);
  const patienceMs = (options.retryFor ?? DEFAULT_RETRY_SECONDS) * 1000;
  return Server.connect(
    { endpoints: endpointsOf(options), user: options.user ?? 'root', password, tls, patienceMs, warn },
    signal,
  );
}

async function tlsOf({
  tls,
  tlsCa,
  tlsName: name,
  tlsCert,
  tlsKey,
}: ConnectionOptions): Promise<TlsSettings | undefined> {
  if (!tls && (tlsCa ?? name ?? tlsCert ?? tlsKey) === undefined) return undefined;
  const ca = tlsCa === undefined ? undefined : await readText(tlsCa);
  if (tlsCert === undefined && tlsKey === undefined) return { ca, name };
  if (tlsCert === undefined || tlsKey === undefined)
    throw usage(
      'a client certificate and its key go together',
      'Give --tls-cert with --tls-key, and --to-tls-cert with --to-tls-key.',
    );
  const client = { cert: await readText(tlsCert), key: await readText(tlsKey) };
  (await import('../iotdb/wire/tls.js')).contextOfPair(client, `the client certificate ${tlsCert} and its key`);
  return { ca, name, client };
}

/** Gives `use` something that it then owns, and closes that if `use` fails. */
export async function handOver<T extends { close?(): unknown }, R>(
  resource: T,
  use: (resource: T) => Promise<R>,
): Promise<R> {
  try {
    return await use(resource);
  } catch (error) {
    await resource.close?.();
    throw error;
  }
}

type KeyOptions = Checked<FolderOptions & { encryptTo?: readonly string[] }>;

export function hasPrivateKey({ identity, passphrase, passphraseFile }: KeyOptions): boolean {
  return (identity?.at(0) ?? passphrase ?? passphraseFile) !== undefined;
}

export async function keysOf({ encryptTo, identity = [], passphrase, passphraseFile }: KeyOptions): Promise<Keys> {
  return {
    encryptTo,
    passphrase: await secretOf(passphrase, passphraseFile),
    identities: await Promise.all(identity.map(readText)),
  };
}

export async function openFolder(options: KeyOptions, signal: AbortSignal | undefined, warn?: Warn): Promise<Store> {
  const { folder } = options;
  if (folder === undefined || folder === '') throw usage('no folder was given', 'Give -f the folder of the backup.');
  if (isStream(folder)) throw usage('this job cannot use a stream', 'Give it a folder, or a file that ends in .tar.');
  const store = await openStore(folder, { ...only(S3, options), ...(await keysOf(options)), signal, warn });
  // A store that a service passed in is the service's to close.
  return typeof folder === 'string' ? store : withChanges(store, { close: undefined });
}

/** The sink of a job that writes to `store`: it closes that too, and its outcome says where that is. */
export function closingStore(sink: Sink, store: Store): Sink {
  return {
    write: (slice) => sink.write(slice),
    finish: async () => ({ ...(await sink.finish()), location: store.location }),
    close: () => sink.close().finally(() => store.close?.()),
  };
}
