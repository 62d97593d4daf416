import { posix } from 'node:path';
import { BackupError, damaged } from '../util/errors.js';
import { isDesktopFile } from './desktop-files.js';
import { chunksIn, type RandomAccessFile } from './random-access.js';
import { checkedName } from './remote/paths.js';
import { type ByteRange, type FileWriter, type Store, writeWhole } from './store.js';

/** Files that this process keeps track of itself, in memory or in a tar. */
export interface Shelf {
  /** What stands before a path in a location. */
  readonly location: string;
  /** By their paths, which have no `/` at either end. */
  readonly files: Map<string, RandomAccessFile>;
  /** The writer puts the file among `files` when it is closed, if it can be read again. Absent if nothing may change. */
  create?(path: string): FileWriter;
  close?(): void;
}

/** A folder of a shelf as a store. */
export function shelfStore(shelf: Shelf, folder: string = ''): Store {
  return new ShelfStore(shelf, folder, new Map());
}

class ShelfStore implements Store {
  readonly location: string;
  private readonly prefix: string;

  /** `claims` has the calls of `putIfAbsent` that are under way, by path. */
  constructor(
    private readonly shelf: Shelf,
    private readonly folder: string,
    private readonly claims: Map<string, Promise<void>>,
  ) {
    this.location = folder === '' ? shelf.location : `${shelf.location}/${folder}`;
    this.prefix = folder === '' ? '' : `${folder}/`;
  }

  // eslint-disable-next-line @typescript-eslint/require-await
  async *list(): AsyncGenerator<string> {
    yield* this.names().filter((name) => !isDesktopFile(name));
  }

  folders(): Promise<string[]> {
    const inner = this.names().filter((name) => name.includes('/'));
    return Promise.resolve([...new Set(inner.map((name) => name.split('/')[0]))]);
  }

  size(name: string): Promise<number | undefined> {
    return settled(() => this.shelf.files.get(this.pathOf(name))?.size);
  }

  async *read(name: string, range?: ByteRange): AsyncGenerator<Buffer> {
    yield* chunksIn(this.fileNamed(name), range);
  }

  create(name: string): Promise<FileWriter> {
    return settled(() => this.writable().create(this.pathOf(name)));
  }

  put(name: string, bytes: Uint8Array): Promise<void> {
    return writeWhole(this, name, bytes);
  }

  async putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean> {
    const path = this.pathOf(name);
    const rival = this.claims.get(path);
    if (rival) return rival.then(() => false);
    if (this.shelf.files.has(path)) return false;
    const putting = this.put(name, bytes).finally(() => this.claims.delete(path));
    this.claims.set(path, putting);
    return putting.then(() => true);
  }

  move(from: string, to: string): Promise<void> {
    return settled(() => {
      const [{ files }, file, path] = [this.writable(), this.fileNamed(from), this.pathOf(to)];
      files.delete(this.pathOf(from));
      files.set(path, file);
    });
  }

  delete(name: string): Promise<void> {
    return settled(() => void this.writable().files.delete(this.pathOf(name)));
  }

  sync(): Promise<void> {
    return Promise.resolve();
  }

  /** A folder outside the shelf is empty. */
  at(relativePath: string): Store {
    const folder = posix.join(this.folder, relativePath).replace(/^\.$|^\.\/$|\/$/, '');
    return new ShelfStore(this.shelf, folder, this.claims);
  }

  close(): void {
    this.shelf.close?.();
  }

  private names(): string[] {
    const { prefix } = this;
    return [...this.shelf.files.keys()].flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
  }

  private pathOf(name: string): string {
    return this.prefix + checkedName(name, this.location);
  }

  private fileNamed(name: string): RandomAccessFile {
    const file = this.shelf.files.get(this.pathOf(name));
    if (!file) throw damaged(`${this.location}/${name} is missing`);
    return file;
  }

  private writable(): Required<Pick<Shelf, 'files' | 'create'>> {
    const { files, location } = this.shelf;
    const create = this.shelf.create?.bind(this.shelf);
    if (create) return { files, create };
    throw new BackupError('STORAGE', `${location} can only be read`, { hint: 'Unpack it, and give the folder.' });
  }
}

/** What `work` throws becomes a rejection. */
function settled<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}
