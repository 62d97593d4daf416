import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { inLanes } from '../util/async.js';
import { damaged, systemCodeOf } from '../util/errors.js';
import { isDesktopFile, removeEmptyFolder } from './desktop-files.js';
import { onceFree } from './held-files.js';
import { failure, type Verb } from './local-errors.js';
import { fsync, syncFile, syncFolder } from './local-sync.js';
import { renameIfAbsent } from './rename-if-absent.js';
import { type ByteRange, type FileWriter, type Store, UNFINISHED } from './store.js';

const CHUNK_BYTES = 1 << 20;
/** Up to this size a range comes in one piece, which its reader then need not join. */
const WHOLE_RANGE_BYTES = 8 << 20;
const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const SYNCS_AT_ONCE = 16;
const MOST_OPENS = 5;
/** Up to this size a call to the page cache is made directly: handing it to a thread costs more than the call. */
const DIRECT_BYTES = 64 * 1024;

/** Most names are of this kind, which needs no resolving. */
const PLAIN_NAME = /^\w[\w.~-]*$/;

const read = promisify(fs.read);
const writeFile = promisify(fs.writeFile);

/** A folder on this machine. It is made when first written to, private to its owner, as are its files. */
export function localStore(folder: string): Store {
  return new LocalStore(path.resolve(folder));
}

class LocalStore implements Store {
  private unsyncedFiles: Set<string> = new Set();
  private unsyncedFolders: Set<string> = new Set();
  private syncing: Promise<void> = Promise.resolve();
  private readonly prefix: string;

  constructor(readonly location: string) {
    this.prefix = path.join(location, path.sep);
  }

  list(): AsyncIterable<string> {
    return this.walk('');
  }

  async folders(): Promise<string[]> {
    const names: string[] = [];
    for await (const entry of this.entries('')) if (entry.isDirectory()) names.push(entry.name);
    return names;
  }

  size(name: string): Promise<number | undefined> {
    return this.attempt('read', name, (file) => {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() ? stats.size : undefined;
    });
  }

  async *read(name: string, range?: ByteRange): AsyncGenerator<Buffer> {
    const descriptor = await this.attempt('read', name, (file) => fs.openSync(file, 'r'));
    try {
      const end = Math.min(range?.end ?? Infinity, fs.fstatSync(descriptor).size);
      for (let at = range?.start ?? 0; at < end;) {
        const chunk = Buffer.allocUnsafe(
          range && end - at <= WHOLE_RANGE_BYTES ? end - at : Math.min(CHUNK_BYTES, end - at),
        );
        const length =
          chunk.length <= DIRECT_BYTES
            ? fs.readSync(descriptor, chunk, 0, chunk.length, at)
            : (await read(descriptor, chunk, 0, chunk.length, at)).bytesRead;
        if (length === 0) return;
        at += length;
        yield chunk.subarray(0, length);
      }
    } catch (error) {
      throw failure('read', this.pathOf(name), error);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  create(name: string): Promise<FileWriter> {
    return this.attempt('write', name, (file) => this.writer(name, this.openNew(file)));
  }

  reopen(name: string, length: number): Promise<FileWriter> {
    return this.attempt('write', name, (file) => {
      fs.truncateSync(file, length);
      return this.writer(name, fs.openSync(file, 'a'));
    });
  }

  put(name: string, bytes: Uint8Array): Promise<void> {
    return this.publish(name, bytes, (draft, file) => onceFree(() => fs.renameSync(draft, file)));
  }

  putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean> {
    return this.publish(name, bytes, (draft, file) => renameIfAbsent(draft, file, `${file}.claim${UNFINISHED}`));
  }

  move(from: string, to: string): Promise<void> {
    return this.change(to, (file) => {
      this.makeFolder(path.dirname(file));
      fs.renameSync(this.pathOf(from), file);
      if (this.unsyncedFiles.delete(this.pathOf(from))) this.unsyncedFiles.add(file);
      this.unsyncedFolders.add(path.dirname(file));
      this.removed(this.pathOf(from));
    });
  }

  delete(name: string): Promise<void> {
    return this.change(name, (file) => {
      fs.rmSync(file, { force: true });
      this.removed(file);
    });
  }

  sync(): Promise<void> {
    // One at a time, so that no call returns while an earlier one still holds some of its files.
    return (this.syncing = this.syncing.then(async () => {
      const [files, folders] = [this.unsyncedFiles, this.unsyncedFolders];
      [this.unsyncedFiles, this.unsyncedFolders] = [new Set(), new Set()];
      await inLanes(files, SYNCS_AT_ONCE, (file) => syncFile(file));
      await inLanes(folders, SYNCS_AT_ONCE, syncFolder);
    }));
  }

  at(relativePath: string): Store {
    return new LocalStore(path.resolve(this.location, relativePath));
  }

  private pathOf(name: string): string {
    if (PLAIN_NAME.test(name)) return this.prefix + name;
    const file = path.join(this.location, name);
    if (!file.startsWith(this.prefix)) throw damaged(`the name ${name} leads out of ${this.location}`);
    return file;
  }

  private async attempt<T>(verb: Verb, name: string, action: (file: string) => T | Promise<T>): Promise<T> {
    const file = this.pathOf(name);
    try {
      return await action(file);
    } catch (error) {
      throw failure(verb, file, error);
    }
  }

  /** `action` runs in one turn, so that no `sync` sees it half done. */
  private change(name: string, action: (file: string) => void): Promise<void> {
    return this.attempt('write', name, (file) => onceFree(() => action(file)));
  }

  private async *entries(inner: string): AsyncGenerator<fs.Dirent> {
    const folder = path.join(this.location, inner);
    try {
      yield* await fs.promises.opendir(folder, { bufferSize: 1024 });
    } catch (error) {
      if (systemCodeOf(error) !== 'ENOENT') throw failure('read', folder, error);
    }
  }

  private async *walk(inner: string): AsyncGenerator<string> {
    for await (const entry of this.entries(inner)) {
      if (isDesktopFile(entry.name)) continue;
      if (!entry.isDirectory()) yield inner + entry.name;
      // A fresh disk has this folder, which only root may open.
      else if (entry.name !== 'lost+found') yield* this.walk(`${inner}${entry.name}/`);
    }
  }

  private makeFolder(folder: string): void {
    const topmost = makeFolders(folder);
    if (topmost === undefined) return;
    for (let made = folder; made.length >= topmost.length; made = path.dirname(made)) {
      this.unsyncedFolders.add(path.dirname(made));
    }
  }

  private openNew(file: string): number {
    this.unsyncedFolders.add(path.dirname(file));
    // Another process removes the folder again if it deletes the last file there.
    for (let tries = 1; ; tries++) {
      try {
        return fs.openSync(file, 'w', PRIVATE_FILE);
      } catch (error) {
        if (systemCodeOf(error) !== 'ENOENT' || tries === MOST_OPENS) throw error;
        this.makeFolder(path.dirname(file));
      }
    }
  }

  private writer(name: string, descriptor: number): FileWriter {
    let open = true;
    const close = (): Promise<void> =>
      this.attempt('write', name, (file) => {
        if (!open) return;
        open = false;
        this.unsyncedFiles.add(file);
        fs.closeSync(descriptor);
      });
    return {
      write: (bytes) =>
        this.attempt('write', name, async (file) => {
          if (bytes.length <= DIRECT_BYTES) fs.writeFileSync(descriptor, bytes);
          else await writeFile(descriptor, bytes);
          this.unsyncedFiles.add(file);
        }),
      close,
      abort: () => close().catch(() => undefined),
    };
  }

  private publish<T>(
    name: string,
    bytes: Uint8Array,
    install: (draft: string, file: string) => Promise<T>,
  ): Promise<T> {
    return this.attempt('write', name, async (file) => {
      const draft = `${file}.${randomUUID()}${UNFINISHED}`;
      const descriptor = this.openNew(draft);
      let result: T;
      try {
        // A share may refuse to rename a file that is open.
        await writeFile(descriptor, bytes)
          .then(() => fsync(descriptor))
          .finally(() => fs.closeSync(descriptor));
        result = await install(draft, file);
      } finally {
        await onceFree(() => fs.rmSync(draft, { force: true }));
      }
      if (result === false) return result;
      await syncFile(file);
      await syncFolder(path.dirname(file));
      return result;
    });
  }

  /** Other stores have no empty folders, so this one keeps none inside itself. */
  private removed(file: string): void {
    this.unsyncedFiles.delete(file);
    let folder = path.dirname(file);
    try {
      for (; folder !== this.location; folder = path.dirname(folder)) removeEmptyFolder(folder);
    } catch {
      // It holds something else.
    }
    this.unsyncedFolders.add(folder);
  }
}

/** Gives the topmost folder that it made, if any. */
function makeFolders(folder: string): string | undefined {
  try {
    return fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  } catch (error) {
    if (systemCodeOf(error) !== 'ENOENT') throw error;
    // Node reports a read-only or full disk here as a missing folder. Making a single one gives the true cause.
    let missing = folder;
    while (path.dirname(missing) !== missing && !fs.existsSync(path.dirname(missing))) missing = path.dirname(missing);
    fs.mkdirSync(missing, PRIVATE_FOLDER);
    fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    return missing;
  }
}
