import { UNFINISHED } from '../../../stores/store.js';
import { inLanes } from '../../../util/async.js';
import { listDamage } from '../damage-notes.js';
import { listFailures } from '../failures.js';
import { listLeases } from '../leases.js';
import {
  CONTENTS,
  type FailedRun,
  failureFile,
  FAILURES,
  LEASES,
  parseBeat,
  RECORDS,
  runOf,
  startOfRun,
} from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { listRecords } from '../records.js';
import { byJob, type StoredBackup } from '../stored-backups.js';

/** A file that is still on its way in after this long never arrives. */
const LEFTOVER_MS = 3_600_000;
const MOST_FAILURES = 1000;
/** For so long, the failures of a job that has no backup stay for `status`. */
const UNTRIED_MS = 7 * 86_400_000;

/** Failures from before the oldest backup, notes of damage to files that are gone, and what kills left half written. */
export async function clearNotes({ root, files }: PackedRepository, kept: readonly StoredBackup[]): Promise<void> {
  const oldestOf = new Map([...byJob(kept)].map(([job, [oldest]]) => [job, oldest.startedMs]));
  const oldestOfAll = Math.min(kept.at(0)?.startedMs ?? 0, Date.now() - UNTRIED_MS);
  const failures = await listFailures(root);
  const isSpent = ({ job, endedMs }: FailedRun, index: number): boolean =>
    endedMs < (oldestOf.get(job) ?? oldestOfAll) || index < failures.length - MOST_FAILURES;
  const spent = failures.filter(isSpent).map(failureFile);

  const notes = await listDamage(root);
  if (notes.length > 0) {
    const runs = new Set((await listRecords(root)).map(({ run }) => run));
    const packs = await files.list();
    for (const note of notes)
      if (!packs.has(note.subject) && !note.runs.some((run) => runs.has(run))) spent.push(note.name);
  }

  const leased = new Set((await listLeases(root)).map(({ run }) => run));
  for (const folder of [RECORDS, CONTENTS, LEASES, FAILURES]) {
    for await (const name of root.at(folder).list()) {
      const run = runOf(name);
      const isLeftover = name.endsWith(UNFINISHED) || (folder === LEASES && parseBeat(name) !== undefined);
      if (isLeftover && run !== undefined && !leased.has(run) && Date.now() - startOfRun(run) > LEFTOVER_MS)
        spent.push(`${folder}/${name}`);
    }
  }
  await inLanes(spent, 16, (name) => root.delete(name));
}
