import type { JobContext } from '../../../pipeline/job-context.js';
import { UNFINISHED } from '../../../stores/store.js';
import { inLanes } from '../../../util/async.js';
import { damageTest, listDamage } from '../damage-notes.js';
import { killedRuns, listFailures, noteFailure } from '../failures.js';
import { isTakenForDead, listLeases } from '../leases.js';
import {
  CONTENTS,
  type Failure,
  failureFile,
  FAILURES,
  LEASES,
  parseBeat,
  recordFile,
  RECORDS,
  runOf,
  startOfRun,
} from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { listRecords } from '../records.js';
import { backupWithId, byJob, listBackups, ofJob, type StoredBackup } from '../stored-backups.js';
import { freeSpace } from './free-space.js';
import { type KeepReason, reasonsToKeep, type Rules } from './retention.js';

/** Shards that lack a fellow wait this long for it, unless a later backup is whole. */
const UNFINISHED_MS = 86_400_000;
/** A file that is still on its way in after this long never arrives. */
const LEFTOVER_MS = 3_600_000;
const MOST_FAILURES = 1000;

export interface PruneRequest extends JobContext {
  readonly rules: Rules | undefined;
  /** Backups to remove, whatever the rules say. */
  readonly ids: readonly string[];
  /** The only job that the rules apply to. */
  readonly job: string | undefined;
  readonly dryRun: boolean;
  /** Is told of each backup before any is removed. It goes if there is no reason to keep it. */
  readonly onDecided: (backup: StoredBackup, reasons: readonly KeepReason[]) => void;
}

export interface Pruned {
  readonly removedBackups: number;
  readonly keptBackups: number;
  readonly freedBytes: number;
}

/** Removes backups, clears what failed runs left, and frees the space. `docs/repository-format.md` says why each step is safe. */
export async function prune(repository: PackedRepository, request: PruneRequest): Promise<Pruned> {
  const { root } = repository;
  const leases = (await listLeases(root)).filter(({ kind }) => kind !== 'prune');
  const backups = await listBackups(root);
  const dead = leases.filter(isTakenForDead);
  const busyJobs = new Set(leases.filter((lease) => !dead.includes(lease)).map(({ job }) => job));
  const removed = decide(backups, request, damageTest(await listDamage(root)), busyJobs, root.location);
  const kept = backups.filter((backup) => !removed.has(backup));
  const records = [...removed].flatMap((backup) => backup.records);
  const counts = { removedBackups: removed.size, keptBackups: kept.filter(({ isWhole }) => isWhole).length };
  if (request.dryRun) {
    const stillNeeded = new Set(kept.flatMap((backup) => backup.records).map(({ run }) => run));
    const wouldRemove = new Set([...records, ...dead].map(({ run }) => run).filter((run) => !stillNeeded.has(run)));
    return { ...counts, freedBytes: await freeSpace(repository, { ...request, wouldRemove }) };
  }

  await inLanes(records, 16, (record) => root.delete(recordFile(record)));
  const ended = [...backups.flatMap((backup) => backup.records), ...(await listFailures(root))];
  for (const failure of killedRuns(dead, ended)) await noteFailure(root, failure);
  for (const file of dead.flatMap(({ files }) => files)) await root.delete(file);
  // A record must not come back after a power cut, once its packs are gone.
  await root.sync();
  const freedBytes = await freeSpace(repository, request);
  await clearNotes(repository, kept);
  return { ...counts, freedBytes };
}

function decide(
  backups: readonly StoredBackup[],
  { rules, ids, job, onDecided }: PruneRequest,
  isDamaged: (backup: StoredBackup) => boolean,
  busyJobs: ReadonlySet<string>,
  location: string,
): Set<StoredBackup> {
  const removed = new Set(ids.map((id) => backupWithId(backups, id, location)));
  for (const backup of removed) onDecided(backup, []);
  if (!rules) return removed;
  const others = ofJob(backups, job, location).filter((backup) => !removed.has(backup));
  for (const own of byJob(others).values()) {
    const reasons = reasonsToKeep(own, rules, isDamaged);
    const lastStartMs = Math.max(0, own.findLast(({ isWhole }) => isWhole)?.startedMs ?? 0);
    for (const backup of own) {
      const mayGrow =
        backup.finishedMs > lastStartMs &&
        (busyJobs.has(backup.job) || rules.nowMs - backup.finishedMs < UNFINISHED_MS);
      if (!backup.isWhole && mayGrow) reasons.set(backup, new Set(['unfinished']));
      if (!reasons.has(backup)) removed.add(backup);
      onDecided(backup, [...(reasons.get(backup) ?? [])]);
    }
  }
  return removed;
}

/** Failures from before the oldest backup, notes of damage to files that are gone, and what kills left half written. */
async function clearNotes({ root, files }: PackedRepository, kept: readonly StoredBackup[]): Promise<void> {
  const oldestOf = new Map([...byJob(kept)].map(([job, [oldest]]) => [job, oldest.startedMs]));
  const oldestOfAll = kept.at(0)?.startedMs ?? 0;
  const failures = await listFailures(root);
  const isSpent = ({ job, endedMs }: Failure, index: number): boolean =>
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
