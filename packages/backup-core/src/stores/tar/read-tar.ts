import { extract, type Header } from 'tar-stream';
import { type BackupError, damaged } from '../../util/errors.js';
import { isDesktopFile } from '../desktop-files.js';
import { partOf, type RandomAccessFile } from '../random-access.js';
import { shelfStore } from '../shelf-store.js';
import type { Store } from '../store.js';

const BLOCK_BYTES = 512;
/** Two blocks of zeros end a tar. */
const END_BYTES = 2 * BLOCK_BYTES;
/** One read brings the headers of many small files. */
const WINDOW_BYTES = 256 * 1024;

interface Entry {
  readonly header: Header;
  /** Where its content begins in the tar. */
  readonly start: number;
}

/**
 * The files of a tar as a store that can only be read. Nothing is unpacked: the headers are read once, and the files
 * where they lie. As for `tar x`, the last entry of a name counts.
 */
export async function readTar(
  tar: RandomAccessFile,
  location: string,
  close: () => void,
  signal: AbortSignal | undefined,
): Promise<Store> {
  const files = new Map<string, RandomAccessFile>();
  let top: string | undefined;
  for await (const { header, start } of new TarScan(tar, location).entries()) {
    signal?.throwIfAborted();
    const path = pathOf(header, location);
    if (isDesktopFile(path)) continue;
    top ??= header.type === 'directory' ? path : '';
    if (header.type !== 'directory') files.set(path, partOf(tar, start, header.size));
  }
  if (files.size === 0) throw badTar(location, 'it holds no file');
  // `tar c backup` puts the folder itself first.
  const folder = [...files.keys()].every((path) => path.startsWith(`${top}/`)) ? top : '';
  return shelfStore({ location, files, close }, folder);
}

/** Nothing is written under these names, but a tar that would harm whoever unpacks it is no backup. */
function pathOf({ name, type }: Header, location: string): string {
  const steps = name.split('/').filter((step) => step !== '' && step !== '.');
  const shown = JSON.stringify(name);
  if (name.startsWith('/') || name.split(/[/\\]/).includes('..'))
    throw badTar(location, `the name ${shown} leads out of it`);
  if (type !== 'directory' && (type !== 'file' || steps.length === 0))
    throw badTar(location, `${shown} is neither a file nor a folder`);
  return steps.join('/');
}

function badTar(location: string, fault: string): BackupError {
  return damaged(`${location} is no whole and sound tar: ${fault}`, 'Fetch it again, or use another copy.');
}

/** Goes from header to header, without reading what lies between. */
class TarScan {
  private window: Buffer = Buffer.alloc(0);
  private windowStart: number = 0;

  constructor(
    private readonly tar: RandomAccessFile,
    private readonly location: string,
  ) {}

  async *entries(): AsyncGenerator<Entry> {
    let at = 0;
    while (!isZeros(await this.blockAt(at))) {
      const entry = await this.entryAt(at);
      const size = entry.header.type === 'directory' ? 0 : entry.header.size;
      at = entry.start + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
      yield entry;
    }
    await this.checkEnd(at);
  }

  /** The parser cannot skip, so each entry has its own. A long name takes several blocks. */
  private async entryAt(start: number): Promise<Entry> {
    const parser = extract({ highWaterMark: 1 });
    let settle: (outcome: Entry | Error | undefined) => void = () => undefined;
    parser.on('entry', (header, { offset }) => settle({ header, start: start + offset + BLOCK_BYTES }));
    parser.on('error', (error) => settle(error));
    parser.on('drain', () => settle(undefined));
    try {
      for (let at = start; ; at += BLOCK_BYTES) {
        const block = await this.blockAt(at);
        const outcome = await new Promise<Entry | Error | undefined>((resolve) => {
          settle = resolve;
          parser.write(block);
        });
        if (outcome === undefined) continue;
        if ('header' in outcome) return outcome;
        throw badTar(this.location, `the header at byte ${start} is damaged`);
      }
    } finally {
      parser.destroy();
    }
  }

  /** Zeros in place of a header, with more behind them, are damage. */
  private async checkEnd(start: number): Promise<void> {
    if (start + END_BYTES > this.tar.size) throw this.cutOff();
    for (let at = start; at < this.tar.size; at += WINDOW_BYTES) {
      if (!isZeros(await this.tar.read(at, Math.min(at + WINDOW_BYTES, this.tar.size))))
        throw badTar(this.location, `it goes on after its end at byte ${start}`);
    }
  }

  private async blockAt(start: number): Promise<Buffer> {
    if (start + BLOCK_BYTES > this.windowStart + this.window.length) {
      if (start + BLOCK_BYTES > this.tar.size) throw this.cutOff();
      this.window = await this.tar.read(start, Math.min(start + WINDOW_BYTES, this.tar.size));
      this.windowStart = start;
      if (this.window.length < BLOCK_BYTES) throw this.cutOff();
    }
    return this.window.subarray(start - this.windowStart, start - this.windowStart + BLOCK_BYTES);
  }

  private cutOff(): BackupError {
    return badTar(this.location, `it is cut off after ${this.tar.size} bytes`);
  }
}

function isZeros(bytes: Buffer): boolean {
  return bytes.every((byte) => byte === 0);
}
