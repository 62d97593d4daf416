import { placeOf } from '../locations.js';
import { fileIn } from '../random-access.js';
import type { Store } from '../store.js';

/** Where a tar's first header has `ustar`, and how its two kinds go on. */
const MARK_AT = 257;
const MARKS = ['ustar\0', 'ustar  \0'];

/** Whether these first bytes of a file, as Latin-1, are those of a tar. */
export function startsAsTar(start: string): boolean {
  return MARKS.some((mark) => start.startsWith(mark, MARK_AT));
}

/** The files in it, if `store` is the place of a file or the copy of a piped tar. Otherwise `store` itself. */
export async function openIfTar(store: Store, signal: AbortSignal | undefined): Promise<Store> {
  const { piped, location } = store;
  const { folder, name } = piped ? { folder: store, name: piped.name } : placeOf(store);
  try {
    const size = await folder.size(name);
    if (size === undefined) return store;
    const file = fileIn(folder, { name, size });
    if (piped && !startsAsTar((await file.read(0, 2 * MARK_AT)).toString('latin1'))) return store;
    const { readTar } = await import('./read-tar.js');
    return await readTar(file, location, () => store.close?.(), signal);
  } catch (error) {
    // The copy of a pipe is closed by whoever made it.
    if (!piped) store.close?.();
    throw error;
  }
}
