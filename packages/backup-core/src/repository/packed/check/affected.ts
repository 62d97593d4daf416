import type { JobContext } from '../../../pipeline/job-context.js';
import { appendTo } from '../../../util/collections.js';
import { BackupError, hasCode, someOf } from '../../../util/errors.js';
import type { Warn } from '../../../util/warnings.js';
import { type DamageNote, listDamage, noteDamage } from '../damage-notes.js';
import { isTwin, type RecordName, twinOf } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { forEachRecord } from '../record-reader.js';
import { listRecords, type RecordBody } from '../records.js';
import type { Uses } from '../uses.js';

/** Past this many, what is affected is not named. */
const MOST_NAMED = 1000;

/** By pack, or by the run of a record, what is wrong with it. */
export type Faults = ReadonlyMap<string, BackupError>;

/** The faulty packs that would keep a backup from being restored whole. */
export type HarmTest = (record: RecordName, body: RecordBody, packs: readonly string[]) => Promise<readonly string[]>;

export interface DamageReport {
  /** Those that some backup still uses. */
  readonly faults: readonly BackupError[];
  readonly backups: readonly string[];
}

/** Finds the backups that faults affect, warns of both, and leaves notes, so that no later backup uses those files. */
export async function reportFaults(
  repository: PackedRepository,
  faults: Faults,
  context: JobContext,
  harmful: HarmTest = (_record, _body, packs) => Promise.resolve(packs),
): Promise<DamageReport> {
  const { root } = repository;
  const harmed = new Map<string, RecordName[]>();
  await forEachRecord(root, await listRecords(root), context.signal, async (record, body) => {
    if (faults.has(record.run)) harmed.set(record.run, [record]);
    if (body instanceof BackupError) return;
    const used = [...faults.keys()].filter((pack) => Object.hasOwn(body.uses, pack));
    for (const pack of used) if (!harmed.has(pack)) harmed.set(pack, []);
    const needed = used.filter((pack) => body.uses[pack].length > 0 && !hasSoundTwin(pack, body.uses, faults));
    for (const pack of needed.length > 0 ? await harmful(record, body, needed) : []) appendTo(harmed, pack, record);
  });
  const notes = await listDamage(root);
  const idsOf = (records: readonly RecordName[]): string[] => [
    ...new Set(records.toSorted((one, other) => one.finishedMs - other.finishedMs).map(({ id }) => id)),
  ];
  for (const [index, [subject, records]] of [...harmed].entries()) {
    const effect =
      records.length > 0 ? `that affects ${backupsText(idsOf(records))}` : 'every backup can do without it';
    if (index < MOST_NAMED) context.warn('DAMAGED_FILE', `${String(faults.get(subject)?.message)}; ${effect}`);
    await replaceNotes(repository, notes, subject, records.map(({ run }) => run).sort(), context.warn);
  }
  return {
    faults: [...harmed.keys()].flatMap((subject) => faults.get(subject) ?? []),
    backups: idsOf([...harmed.values()].flat()),
  };
}

export function backupsText(ids: readonly string[]): string {
  return `${ids.length === 1 ? 'backup' : 'the backups'} ${someOf(ids, 20)}`;
}

function hasSoundTwin(pack: string, uses: Uses, faults: Faults): boolean {
  const twin = isTwin(pack) ? pack.slice(0, -1) : twinOf(pack);
  return Object.hasOwn(uses, twin) && !faults.has(twin);
}

/** Undefined `runs` says that the subject is sound after all. */
export async function replaceNotes(
  { root }: PackedRepository,
  notes: readonly DamageNote[],
  subject: string,
  runs: readonly string[] | undefined,
  warn: Warn,
): Promise<void> {
  const old = notes.filter((note) => note.subject === subject);
  if (runs && old.length === 1 && old[0].runs.join() === runs.join()) return;
  try {
    if (runs) await noteDamage(root, subject, runs);
    for (const { name } of old) await root.delete(name);
  } catch (error) {
    if (!hasCode(error, 'STORAGE') && !hasCode(error, 'ACCESS')) throw error;
    warn(
      'UNPROTECTED',
      `${root.location} cannot be written to, so later backups and status do not learn what was found`,
    );
  }
}
