import { inTheClear, isSecret } from '../../stores/encryption.js';
import { folderAt, isInFolder, pathBetween, withoutLinks } from '../../stores/locations.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { BackupError, hasCode, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { readOptionalJson } from '../lines.js';
import type { Header, ParentLink } from '../manifest.js';
import { folderOfParent, peekHeader } from './folder-part.js';
import { CHILD_PREFIX, MANIFEST, MARKER, REPLACEMENT } from './names.js';
import { isClosedToUs, neighboursOf, partsIn } from './neighbours.js';

/** Keeps a backup from being replaced while another, its child, builds on it. */

const LONGEST_NOTE = 8192;
/** Where notes are to be expected, only a child that could leave none is looked for. A passphrase costs a second each. */
const QUICK_SEARCH = { stepsUp: 3, stepsDown: 4, folders: 50, ms: 5000 };
/** A backup that is older than notes has no other protection, and is searched for only this once. */
const LONG_SEARCH = { stepsUp: Infinity, stepsDown: Infinity, folders: 10_000, ms: Infinity };
const HEADER_FILES = [MANIFEST, MARKER, `${REPLACEMENT}/${MANIFEST}`, `${REPLACEMENT}/${MARKER}`];

/** Never encrypted, so that it also tells of a child that is encrypted to other keys. */
interface Note {
  /** A fingerprint of the id of the backup that is built on. The id itself is secret in an encrypted one. */
  readonly parent: string;
  /** The way from that backup's folder to the child's. */
  readonly path: string;
}

/** What a folder's headers say that it builds on. */
interface Links {
  readonly parents: readonly ParentLink[];
  /** Why one of them could not be read. */
  readonly failure?: BackupError;
}

/** Call once the child's folder has its marker. False if the parent's folder cannot be written to. */
export async function leaveNote(parent: Store, id: string, child: Store): Promise<boolean> {
  const note: Note = { parent: fingerprint(id), path: pathBetween(parent.location, child.location) ?? '' };
  try {
    await inTheClear(parent).put(noteName(note.path), Buffer.from(JSON.stringify(note)));
    return true;
  } catch (error) {
    if (hasCode(error, 'STORAGE') || hasCode(error, 'ACCESS')) return false;
    throw error;
  }
}

/** For a child that builds on its parent no longer. A note that stays is void, to anyone who can read the child. */
export async function withdrawNote(child: Store, link: ParentLink): Promise<void> {
  const parent = await folderOfParent(child, link);
  await parent.delete(noteName(pathBetween(parent.location, child.location) ?? '')).catch(() => undefined);
}

/** For notes that `refuseIfNoted` has found void. */
export async function deleteNotes(parent: Store): Promise<void> {
  for (const name of await notesIn(parent)) await parent.delete(name);
}

async function notesIn(parent: Store): Promise<string[]> {
  return (await collect(parent.list())).filter((name) => name.startsWith(CHILD_PREFIX));
}

function noteName(path: string): string {
  return CHILD_PREFIX + fingerprint(path);
}

/**
 * Refuses to let these parts of `whole` go if any backup builds on them: one that left a note, one in the chain of the
 * job's own `source`, or one that lies near.
 */
export async function refuseIfBuiltOn(whole: Store, parts: readonly Store[], source?: string): Promise<void> {
  const old = await headersOf(parts);
  if (old.length === 0) return;
  await refuseIfNoted(whole, parts);
  const sourceFolder = source === undefined ? undefined : folderAt(whole, source);
  if (sourceFolder) await checkChainOf(sourceFolder, whole, old);
  const expectsNotes = old.every((header) => header.childrenLeaveNotes);
  const search = expectsNotes ? QUICK_SEARCH : LONG_SEARCH;
  const deadline = performance.now() + search.ms;
  for await (const { part, isSibling } of neighboursOf(whole, search)) {
    if (!isSibling && performance.now() > deadline) return;
    const { parents, failure } = await linksOf(part);
    await checkLinks(part, parents, whole, old);
    // Only an encrypted backup can have an encrypted child.
    if (isSibling && !expectsNotes && isSecret(whole) && failure?.code === 'ACCESS') {
      throw usage(
        `${part.location} may build on the backup in ${whole.location}, and no key given opens it to tell`,
        'Give its key too, or choose another folder.',
      );
    }
  }
}

/** The quick part of `refuseIfBuiltOn`, for the last moment: a child may have begun while the new backup was made. */
export async function refuseIfNoted(whole: Store, parts: readonly Store[]): Promise<void> {
  for (const store of parts) {
    const notes = await notesIn(store);
    const header = notes.length > 0 ? await peekHeader(store, MANIFEST) : undefined;
    if (!header) continue;
    for (const name of notes) {
      const note = await readOptionalJson<Partial<Note>>(inTheClear(store), name, LONGEST_NOTE);
      if (note?.parent !== fingerprint(header.id) || typeof note.path !== 'string') continue;
      const child = withoutLinks(store).at(note.path);
      const { parents, failure } = await linksOf(child);
      await checkLinks(child, parents, whole, [header]);
      if (!failure) continue;
      throw usage(
        `${child.location} builds on the backup in ${whole.location}, says a note there, and cannot be read`,
        `Delete or flatten that one first, or choose another folder. If it stands alone by now, delete ${store.location}/${name}.`,
      );
    }
  }
}

/** Fails if none can be read. Some may be of a failed run that was encrypted to the keys to come. */
async function headersOf(parts: readonly Store[]): Promise<Header[]> {
  const headers: Header[] = [];
  let failure: BackupError | undefined;
  for (const part of parts) {
    try {
      const header = await peekHeader(part, MANIFEST);
      if (header) headers.push(header);
    } catch (error) {
      if (!hasCode(error, 'ACCESS') && !hasCode(error, 'DAMAGED')) throw error;
      failure ??= error;
    }
  }
  if (failure && headers.length === 0) throw failure;
  return headers;
}

async function checkChainOf(source: Store, whole: Store, old: readonly Header[]): Promise<void> {
  const subfolders = await source.folders().catch(() => []);
  const chain = new Map((await partsIn(source, subfolders)).map((part) => [part.location, part]));
  // A map's iterator also visits what is added on the way.
  for (const part of chain.values()) {
    const { parents } = await linksOf(part);
    await checkLinks(part, parents, whole, old);
    for (const link of parents) {
      const parent = withoutLinks(await folderOfParent(part, link));
      chain.set(parent.location, parent);
    }
  }
}

/** A folder has two headers while its backup is being replaced. */
async function linksOf(folder: Store): Promise<Links> {
  const parents: ParentLink[] = [];
  let failure: BackupError | undefined;
  for (const name of HEADER_FILES) {
    try {
      const header = await peekHeader(folder, name);
      if (header?.parent) parents.push(header.parent);
    } catch (error) {
      if (!isClosedToUs(error)) throw error;
      failure = error;
    }
  }
  return { parents, failure };
}

async function checkLinks(
  child: Store,
  parents: readonly ParentLink[],
  whole: Store,
  old: readonly Header[],
): Promise<void> {
  for (const link of parents) {
    if (!old.some((header) => header.id === link.id)) continue;
    const found = await folderOfParent(child, link);
    const header = await peekHeader(found, MANIFEST).catch(() => undefined);
    const usesAnotherCopy = header?.id === link.id && !isInFolder(whole.location, found.location);
    if (usesAnotherCopy) continue;
    throw usage(
      `${child.location} builds on the backup in ${whole.location}`,
      'Delete or flatten that one first, or choose another folder.',
    );
  }
}
