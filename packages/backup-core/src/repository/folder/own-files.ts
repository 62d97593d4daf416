import { loadFormat } from '../../formats/registry.js';
import type { Store } from '../../stores/store.js';
import { someOf, usage } from '../../util/errors.js';
import { Journal } from '../journal.js';
import { objectsOf, readOptionalJson } from '../lines.js';
import { type Header, recordsOf, SERVER_FILES } from '../manifest.js';
import { type Stems, stemTest } from '../write/file-names.js';
import type { FolderPart } from './folder-part.js';
import { MANIFEST, STRUCTURE, WORK } from './names.js';

/** Which files of a folder a backup wrote. No others are ever deleted. */

const RESERVATION = new RegExp(`^${WORK}/names-(\\d+)$`);
const SERVER_FILE = new RegExp(`^${SERVER_FILES}/\\d+\\.(?:tsfile|mods2?)$`);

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

export function isServerFile(name: string): boolean {
  return SERVER_FILE.test(name);
}

/** `names` is the folder's listing. */
export async function reserve(store: Store, names: readonly string[], reservation: Reservation): Promise<void> {
  const last = names.reduce((most, name) => Math.max(most, Number(RESERVATION.exec(name)?.[1] ?? 0)), 0);
  await store.put(`${WORK}/names-${last + 1}`, Buffer.from(JSON.stringify(reservation)));
}

/** Those of `names` that the reservation covers. */
function namesReserved(names: readonly string[], { stems = 0, patterns = [], files }: Reservation): string[] {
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
    own.has(name) || name.startsWith(`${WORK}/`) || (header.snapshot === true && isServerFile(name));
  return new Set(names.filter(isOwn));
}

async function readReservations(store: Store, names: readonly string[]): Promise<Reservation[]> {
  const reservations: Reservation[] = [];
  for (const name of names.filter(isReservation)) {
    const reservation = await readOptionalJson<Reservation>(store, name);
    if (reservation) reservations.push(reservation);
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
export async function filesOf(backup: FolderPart): Promise<Set<string>> {
  const names = new Set([MANIFEST, ...backup.trailer.files.map(({ name }) => name)]);
  for await (const { files } of backup.records())
    for (const file of files) if (file.backup === undefined) names.add(file.name);
  return names;
}
