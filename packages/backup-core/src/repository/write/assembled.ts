import type { Store } from '../../stores/store.js';
import { fingerprint } from '../../util/fingerprint.js';
import { WORK } from '../folder/names.js';
import { readOptionalJson } from '../lines.js';
import type { DataFile } from '../manifest.js';
import type { BlockLocation } from './placement.js';

const PREFIX = `${WORK}/assembled-`;
/** A smaller file is made again sooner than it is noted. */
const LEAST_NOTED_BYTES = 128 * 1024;

/** A file that was made from spooled blocks. Noted in the folder, it need not be made again by a resumed job. */
export interface Assembled {
  /** A fingerprint of the blocks that went in. */
  readonly inputs: string;
  readonly file: DataFile;
  readonly blocks: readonly BlockLocation[];
  readonly escapes: number;
}

export function noteNameOf(file: string): string {
  return PREFIX + fingerprint(file);
}

export async function noteAssembled(store: Store, assembled: Assembled): Promise<void> {
  if (assembled.file.size >= LEAST_NOTED_BYTES)
    await store.put(noteNameOf(assembled.file.name), Buffer.from(JSON.stringify(assembled)));
}

/** By file name, what earlier runs noted. `names` is the folder's listing. */
export async function readAssembled(store: Store, names: readonly string[]): Promise<Map<string, Assembled>> {
  const notes = new Map<string, Assembled>();
  for (const name of names.filter((each) => each.startsWith(PREFIX))) {
    const note = await readOptionalJson<Assembled>(store, name);
    if (note) notes.set(note.file.name, note);
  }
  return notes;
}
