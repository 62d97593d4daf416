export interface ByteRange {
  readonly start: number;
  /** Exclusive. A range past the file's end gives fewer bytes. */
  readonly end: number;
}

/** A file on its way into a store. Each call is awaited before the next. */
export interface FileWriter {
  /** Waits while the store is behind. The caller leaves `bytes` unchanged afterwards. */
  write(bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
  /** Gives up and frees what the writer holds. Never fails. Only a store with `reopen` keeps what was written. */
  abort(): Promise<void>;
}

/**
 * A folder of files, wherever it lives. Names are relative, with `/` between folders.
 * Failures are `BackupError`s; a store retries passing faults itself. Reading a missing file is DAMAGED.
 */
export interface Store {
  /** An absolute path or a URL, without credentials. */
  readonly location: string;
  /** The name of every file, those in subfolders too, in any order, but no `isDesktopFile`. None if the folder does not exist. */
  list(): AsyncIterable<string>;
  /** The names of the folders directly inside. */
  folders(): Promise<string[]>;
  /** Undefined if there is no such file. */
  size(name: string): Promise<number | undefined>;
  read(name: string, range?: ByteRange): AsyncIterable<Buffer>;
  /** Starts a file, replacing any of that name. Readers may see it half written. */
  create(name: string): Promise<FileWriter>;
  /** Writes a small file at once and durably: readers see all of it or what was there before. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** As `put`, unless the file exists. Of several callers, exactly one gets true. */
  putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean>;
  /** Replaces any file called `to`. A store that cannot do so at once may, like `put`, show none in between. */
  move(from: string, to: string): Promise<void>;
  /** Succeeds if there is no such file. */
  delete(name: string): Promise<void>;
  /** Makes all that was written, moved and deleted so far survive a power cut. */
  sync(): Promise<void>;
  /** Another folder of the same store, such as `inner` or `../sibling`. */
  at(relativePath: string): Store;
  /** Cuts a file to `length` and goes on writing it. Without this, a large device is written in parts. */
  reopen?(name: string, length: number): Promise<FileWriter>;
  /** Only of a store that encrypts. Code outside this folder uses the functions of `encryption.ts`. */
  readonly encryption?: Encryption;
  /** Only of the copy of what came through a pipe: the name of its one file, and a digest of that. */
  readonly piped?: { readonly name: string; readonly digest: string };
  /** Frees connections, also those of the stores that `at` gave. */
  close?(): void;
}

export interface Encryption {
  /** The store that holds the encrypted files. */
  readonly beneath: Store;
  readingBack(): Store;
  /** Another folder, encrypted so that each key which this store reads with can open it. */
  readonly forReaders: (store: Store) => Store;
  readonly hasIdentity: boolean;
  /** The same keys for a folder that many jobs write to. `keyFolder` keeps what a passphrase opens. */
  shared(keyFolder: Store, isWriting: boolean): Promise<SharedEncryption>;
  /** Whether the files that it writes need a key that is kept in the folder. */
  readonly keepsKeyInFolder: boolean;
}

export interface SharedEncryption {
  over(store: Store): Store;
  /** False with public keys alone. */
  readonly canRead: boolean;
  /** A fingerprint of the keys that open what is written. */
  readonly readers: string;
  /** Names the key in the key folder that is among those. */
  readonly keptKey: string | undefined;
}

/** Ends the name of a file that `put` has not yet given its own. */
export const UNFINISHED = '.unfinished';

export async function readAll(store: Store, name: string, range?: ByteRange): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of store.read(name, range)) chunks.push(chunk);
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** Writes a file through `create`, and gives it up on a failure. */
export async function writeWhole(store: Store, name: string, bytes: Uint8Array): Promise<void> {
  const writer = await store.create(name);
  try {
    await writer.write(bytes);
    await writer.close();
  } catch (error) {
    await writer.abort();
    throw error;
  }
}

/** The same store with some members replaced. */
export function withChanges(store: Store, changes: Partial<Store>): Store {
  return new Proxy(store, {
    get(target, key): unknown {
      const member: unknown = Reflect.get(key in changes ? changes : target, key);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
