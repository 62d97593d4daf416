import { loadFormat } from '../../formats/registry.js';
import { collect, inLanes } from '../../util/async.js';
import { hasCode, someOf, usage } from '../../util/errors.js';
import { readAll, type Store, withChanges } from '../../stores/store.js';
import { Journal } from '../journal.js';
import { objectsOf, parseObject } from '../lines.js';
import { type Header, recordsOf, SERVER_FILES } from '../manifest.js';
import { isLitter, MANIFEST, MARKER, REPLACEMENT, STRUCTURE, WORK } from './names.js';
import { Backup, has, peekHeader } from '../read/backup.js';
import { withdrawNote } from './children.js';
import { type Stems, stemTest } from '../write/file-names.js';

/** Which files of a folder a backup wrote. No others are ever deleted. */

const RESERVATION = new RegExp(`^${WORK}/names-(\\d+)$`);
const SERVER_FILE = new RegExp(`^${SERVER_FILES}/\\d+\\.(?:tsfile|mods2?)$`);
const DELETES_AT_ONCE = 8;

/** The names that a job may give its files. It is recorded before they are made, since the journal lags behind. */
export interface Reservation {
  /** Of files that each hold one entity: what may stand between each prefix and its extension. */
  readonly stems?: Stems;
  readonly patterns?: readonly { readonly prefix: string; readonly extension: string }[];
  /** The whole names of any others. */
  readonly files?: readonly string[];
}

export function isReservation(name: string): boolean {
  return RESERVATION.test(name);
}

/** `names` is the folder's listing. */
export async function reserve(store: Store, names: readonly string[], reservation: Reservation): Promise<void> {
  const last = names.reduce((most, name) => Math.max(most, Number(RESERVATION.exec(name)?.[1] ?? 0)), 0);
  await store.put(`${WORK}/names-${last + 1}`, Buffer.from(JSON.stringify(reservation)));
}

/** Those of `names` that the reservation covers. */
export function namesReserved(names: readonly string[], { stems = 0, patterns = [], files }: Reservation): string[] {
  const isStem = stemTest(stems);
  const whole = new Set(files);
  const fitsPattern = (name: string): boolean =>
    patterns.some(
      ({ prefix, extension }) =>
        name.startsWith(prefix) && name.endsWith(extension) && isStem(name.slice(prefix.length, -extension.length)),
    );
  return names.filter((name) => whole.has(name) || fitsPattern(name));
}

/**
 * The files that an unfinished backup wrote, among `names`. If it has no record of the names that it reserved, as
 * after a power cut, those of the job that takes it over are `assumed`.
 */
export async function leftoversOf(
  store: Store,
  names: readonly string[],
  header: Header,
  assumed: Reservation,
): Promise<Set<string>> {
  const { catalogFile, extension } = await loadFormat(header.format);
  const own = new Set([MANIFEST, STRUCTURE, catalogFile]);
  const reservations = await readReservations(store, names);
  if (!reservations.some(({ patterns }) => patterns))
    reservations.push({ ...assumed, patterns: [...(assumed.patterns ?? []), { prefix: '', extension }] });
  for (const reservation of reservations) for (const name of namesReserved(names, reservation)) own.add(name);
  const journal = new Journal(store, names);
  for (const page of journal.pages) {
    const bytes = await journal.read(page);
    for await (const { files } of recordsOf(objectsOf(bytes ? [bytes] : [], store.location)))
      for (const file of files) if (file.backup === undefined) own.add(file.name);
  }
  const isOwn = (name: string): boolean =>
    own.has(name) || name.startsWith(`${WORK}/`) || (header.snapshot === true && SERVER_FILE.test(name));
  return new Set(names.filter(isOwn));
}

async function readReservations(store: Store, names: readonly string[]): Promise<Reservation[]> {
  const reservations: Reservation[] = [];
  for (const name of names.filter(isReservation)) {
    try {
      reservations.push(parseObject(await readAll(store, name), name));
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
    }
  }
  return reservations;
}

/** Fails if the folder holds someone else's file under a name that the job is about to reserve. */
export function refuseTakenNames(store: Store, others: readonly string[], reservation: Reservation): void {
  const taken = namesReserved(others, reservation);
  if (taken.length === 0) return;
  throw usage(
    `${store.location} holds ${someOf(taken, 3)}, which is not part of the unfinished backup, and the job needs that name`,
    'Move it away, then run the same command again.',
  );
}

/** The files of a finished backup. */
export async function filesOf(backup: Backup): Promise<Set<string>> {
  const names = new Set([MANIFEST, ...backup.trailer.files.map(({ name }) => name)]);
  for await (const { files } of backup.records())
    for (const file of files) if (file.backup === undefined) names.add(file.name);
  return names;
}

/** Deletes data before the files that say which data is ours, so that a job that is killed here can do it again. */
export async function deleteOwn(store: Store, own: Iterable<string>): Promise<void> {
  const names = [...own];
  const rankOf = (name: string): number =>
    name === MARKER ? 2 : Number(name === MANIFEST || name.startsWith(`${WORK}/`));
  for (const rank of [0, 1, 2]) {
    await inLanes(
      names.filter((name) => rankOf(name) === rank),
      DELETES_AT_ONCE,
      (name) => store.delete(name),
    );
  }
}

/** As `at`, but deletes through the outer store, which also removes a local subfolder once it is empty. */
export function subfolderOf(outer: Store, subfolder: string): Store {
  return withChanges(outer.at(subfolder), { delete: (name) => outer.delete(`${subfolder}/${name}`) });
}

/** Deletes the share in a folder, finished or not. If it cannot be read, all in the folder is taken for its own. */
export async function deleteShare(folder: Store): Promise<void> {
  if ((await folder.folders()).includes(REPLACEMENT)) await deleteShare(subfolderOf(folder, REPLACEMENT));
  const names = await collect(folder.list());
  let own: Iterable<string> = [];
  try {
    const unfinished = await peekHeader(folder, MARKER);
    const header = unfinished ?? (await peekHeader(folder, MANIFEST));
    if (unfinished) own = [...(await leftoversOf(folder, names, unfinished, {})), MARKER];
    else if (header) own = await filesOf(await Backup.read(folder));
    if (header?.parent) await withdrawNote(folder, header.parent);
  } catch (error) {
    if (!hasCode(error, 'ACCESS') && !hasCode(error, 'DAMAGED')) throw error;
    // Another job may be deleting it too, and be ahead.
    if ((await has(folder, MANIFEST)) || (await has(folder, MARKER))) own = names;
  }
  await deleteOwn(folder, [...names.filter(isLitter), ...own]);
}
