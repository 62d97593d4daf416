import { createHash, randomUUID } from 'node:crypto';
import { constants, openSync } from 'node:fs';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { addAbortSignal, Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { bytesOf } from '../../model/column.js';
import { isStandardInput } from '../../stores/pipes.js';
import type { ByteRange, Store } from '../../stores/store.js';
import { temporaryFolder } from '../../stores/temporary-folder.js';
import { BackupError, messageOf, systemCodeOf, usage, withPlace } from '../../util/errors.js';
import { contentOf } from './input-file.js';

const STANDARD_INPUT = 'standard input';
const CHUNK_BYTES = 1 << 20;

interface Copy {
  readonly file: FileHandle;
  readonly size: number;
  readonly fail: (cause: unknown) => never;
}

/**
 * Copies a stream, standard input or a named pipe to a temporary file, unpacked if it is gzip, since an import reads twice.
 * The file has no name, so its room is freed when the store is closed or the process ends, in whatever way.
 */
export async function spool(pipe: string | Readable, signal: AbortSignal): Promise<Store> {
  const location = typeof pipe !== 'string' ? 'the stream' : isStandardInput(pipe) ? STANDARD_INPUT : resolve(pipe);
  // The shell's `<(...)` has a number for a name.
  const name = /^\/(?:dev|proc)\/.*\bfd\//.test(location) ? location : basename(location);
  const folder = (await temporaryFolder()) ?? tmpdir();
  const fail = cannotKeep(location, folder);
  const file = await namelessFile(folder).catch(fail);
  try {
    const hash = createHash('sha256');
    let size = 0;
    for await (const chunk of contentOf(name, buffersOf(addAbortSignal(signal, streamOf(pipe))))) {
      await file.writeFile(chunk).catch(fail);
      hash.update(chunk);
      size += chunk.length;
    }
    if (size === 0) throw usage(`${location} is empty`, 'Check the command that writes to it.');
    return spoolStore(location, { file, size, fail }, { name: name.replace(/\.gz$/i, ''), digest: hash.digest('hex') });
  } catch (error) {
    await file.close();
    signal.throwIfAborted();
    if (error instanceof BackupError) throw withPlace(location, error);
    throw new BackupError('STORAGE', `cannot read ${location}: ${messageOf(error)}`, { cause: error });
  }
}

/** A program's stream may give text, or other arrays of bytes. */
async function* buffersOf(chunks: AsyncIterable<string | Uint8Array>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield typeof chunk === 'string' ? Buffer.from(chunk) : bytesOf(chunk);
}

function streamOf(path: string | Readable): Readable {
  if (typeof path !== 'string') return path;
  // A read that blocks could not be interrupted.
  if (!isStandardInput(path))
    return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  if (isatty(0)) throw usage(`${STANDARD_INPUT} is a terminal`, 'Pipe a file into -f -, or give -f its name.');
  return process.stdin;
}

async function namelessFile(folder: string): Promise<FileHandle> {
  const path = join(folder, `iotdb-backup-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  try {
    await unlink(path);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

function cannotKeep(location: string, folder: string): (cause: unknown) => never {
  return (cause) => {
    const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCodeOf(cause) ?? '');
    const reason = isFull ? 'there is no room for it' : messageOf(cause);
    throw new BackupError('STORAGE', `cannot keep a copy of ${location} in ${folder}: ${reason}`, {
      hint: 'It is read twice, so all of it is kept there. Set TMPDIR to a folder with room for it, or give -f a file.',
      cause,
    });
  };
}

function spoolStore(location: string, { file, size, fail }: Copy, piped: NonNullable<Store['piped']>): Store {
  const readOnly = (): Promise<never> => Promise.reject(usage(`${location} cannot be written to`));
  const store: Store = {
    location,
    piped,
    list: () => Readable.from([piped.name]),
    folders: () => Promise.resolve([]),
    size: (name) => Promise.resolve(name === piped.name ? size : undefined),
    async *read(_name: string, range?: ByteRange) {
      const end = Math.min(range?.end ?? size, size);
      for (let at = range?.start ?? 0; at < end;) {
        const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - at));
        const { bytesRead } = await file.read(chunk, 0, chunk.length, at).catch(fail);
        if (bytesRead === 0) return;
        at += bytesRead;
        yield chunk.subarray(0, bytesRead);
      }
    },
    create: readOnly,
    put: readOnly,
    putIfAbsent: readOnly,
    move: readOnly,
    delete: readOnly,
    sync: () => Promise.resolve(),
    at: () => store,
    close: () => void file.close().catch(() => undefined),
  };
  return store;
}
