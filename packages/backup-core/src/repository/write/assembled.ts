import { hasCode } from '../../util/errors.js';
import { fingerprint } from '../../pipeline/source.js';
import { readAll, type Store } from '../../stores/store.js';
import { parseObject } from '../lines.js';
import type { BlockRecord, DataFile } from '../manifest.js';
import { WORK } from '../folder/names.js';
import { checkFile } from '../read/integrity.js';

const PREFIX = `${WORK}/assembled-`;
/** A smaller file is made again sooner than it is noted. */
const LEAST_NOTED_BYTES = 128 * 1024;

/** A file that was made from spooled blocks. Noted in the folder, it need not be made again by a resumed job. */
export interface Assembled {
  /** A fingerprint of the blocks that went in. */
  readonly inputs: string;
  readonly file: DataFile;
  readonly blocks: readonly Pick<BlockRecord, 'offset' | 'length' | 'crc32'>[];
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
    const note = await unlessDamaged(async () => parseObject(await readAll(store, name), name) as Assembled);
    if (note) notes.set(note.file.name, note);
  }
  return notes;
}

export async function isIntact(store: Store, { file }: Assembled): Promise<boolean> {
  return (await unlessDamaged(() => checkFile(store, file).then(() => true))) ?? false;
}

async function unlessDamaged<T>(read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (hasCode(error, 'DAMAGED')) return undefined;
    throw error;
  }
}
