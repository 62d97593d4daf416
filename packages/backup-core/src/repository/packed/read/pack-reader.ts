import { basename } from 'node:path';
import { ALL_BYTES } from '../../../stores/byte-ranges.js';
import { type ByteRange, readAll, type Store, withChanges } from '../../../stores/store.js';
import { RecentMap } from '../../../util/recent-map.js';
import { packFile } from '../names.js';

/** The size of an encrypted chunk, and so of the smallest part that a trimmed pack keeps. */
const WINDOW_BYTES = 64 << 10;
const KEPT_WINDOWS = 128;
const INNER_FILE = /^(.+)\/(\d+)-(\d+)\.\w+$/;

/** Where something lies in a pack. */
export interface PackedPlace {
  readonly pack: string;
  readonly offset: number;
  readonly length: number;
}

/** A name under which `packReader` gives these bytes as a file. */
export function innerFileName({ pack, offset, length }: PackedPlace, ending: string): string {
  return `${packFile(pack)}/${offset}-${length}${ending}`;
}

export function parseInnerFile(name: string): PackedPlace | undefined {
  const match = INNER_FILE.exec(name);
  return match ? { pack: basename(match[1]), offset: Number(match[2]), length: Number(match[3]) } : undefined;
}

/** Reads packs, and the server's files inside them. Small neighbours share a request. */
export function packReader(packs: Store): Store {
  const windows = new RecentMap<string, Promise<Buffer>>(KEPT_WINDOWS);
  const windowAt = (name: string, start: number): Promise<Buffer> => {
    const key = `${start} ${name}`;
    const window = windows.get(key) ?? readAll(packs, name, { start, end: start + WINDOW_BYTES });

    windows.set(key, window);

    return window;
  };
  async function* readPack(name: string, { start, end }: ByteRange): AsyncGenerator<Buffer> {
    if (end - start >= WINDOW_BYTES) {
      yield* packs.read(name, { start, end });
      return;
    }
    for (let at = start - (start % WINDOW_BYTES); at < end && start < end; at += WINDOW_BYTES)
      // A copy, so that a reader that keeps a few bytes does not keep the window.
      yield Buffer.from((await windowAt(name, at)).subarray(Math.max(0, start - at), end - at));
  }
  return withChanges(packs, {
    async size(name) {
      const inner = parseInnerFile(name);
      const size = await packs.size(inner ? packFile(inner.pack) : name);
      return inner?.length ?? size;
    },
    read(name, range = ALL_BYTES[0]) {
      const inner = parseInnerFile(name);
      if (!inner) return readPack(name, range);
      const { pack, offset, length } = inner;
      return readPack(packFile(pack), { start: offset + range.start, end: offset + Math.min(length, range.end) });
    },
  });
}
