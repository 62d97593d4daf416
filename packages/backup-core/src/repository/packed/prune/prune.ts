import type { JobContext } from '../../../pipeline/job-context.js';
import { inLanes } from '../../../util/async.js';
import { addIfNew } from '../../../util/collections.js';
import { usage } from '../../../util/errors.js';
import { noteWhatIsMissing } from '../check/check-packs.js';
import { damageTest, listDamage } from '../damage-notes.js';
import { killedRuns, listFailures, noteFailure } from '../failures.js';
import { isTakenForDead, listLeases, type SeenLease } from '../leases.js';
import { NO_JOB, recordFile } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import {
  backupNotTaken,
  backupWithId,
  byJob,
  listBackups,
  NOT_TAKEN,
  ofJob,
  type StoredBackup,
} from '../stored-backups.js';
import { clearNotes } from './clear-notes.js';
import { freeSpace } from './free-space.js';
import { type KeepReason, reasonsToKeep, type Rules } from './retention.js';

/** A backup that lacks a shard stays while its job runs, and otherwise this long, unless a later one is whole. */
const UNFINISHED_MS = 86_400_000;
const LEAST_ID_DIGITS = 4;
const FREES_EVERY_ROUND_UP_TO = 100;

export interface PruneRequest extends JobContext {
  readonly rules: Rules | undefined;
  /** Backups to remove, whatever the rules say. */
  readonly ids: readonly string[];
  /** The only job that the rules apply to. */
  readonly job: string | undefined;
  /** The backup that this prune follows. It stays, and needs no check. */
  readonly after?: string | undefined;
  readonly dryRun: boolean;
  /** Is told of each backup before any is removed. It goes if there is no reason to keep it. */
  readonly onDecided: (backup: StoredBackup, reasons: readonly KeepReason[]) => void;
}

export interface Pruned {
  readonly removedBackups: number;
  readonly keptBackups: number;
  readonly freedBytes: number;
}

/** Removes backups, clears what failed runs left, and frees the space. `docs/internals/repository-format.md` says why each step is safe. */
export async function prune(repository: PackedRepository, request: PruneRequest): Promise<Pruned> {
  const { root } = repository;
  // A prune is not judged by its clock.
  const leases = (await listLeases(root)).filter(({ kind, hasEnded }) => kind !== 'prune' || hasEnded);
  const backups = await listBackups(root);
  if (request.after === NOT_TAKEN) backups.push(backupNotTaken(request.job ?? NO_JOB));
  const dead = leases.filter(isTakenForDead);
  const live = leases.filter((lease) => !dead.includes(lease));
  const named = request.ids.map((id) => backupToRemove(ofJob(backups, request.job, root.location), id, root.location));
  const judged = request.rules
    ? ofJob(backups, request.job, root.location).filter((backup) => !named.includes(backup))
    : [];
  const isDamaged =
    request.after === undefined ? await checkLastGood(repository, judged, request) : damageTest(await listDamage(root));
  for (const backup of named) request.onDecided(backup, []);
  const removed = new Set([...named, ...decide(judged, request, isDamaged, live)]);
  const kept = backups.filter((backup) => !removed.has(backup));
  const records = [...removed].flatMap((backup) => backup.records);
  const counts = { removedBackups: removed.size, keptBackups: kept.filter(({ isWhole }) => isWhole).length };
  // What that backup would use again is unknown, and so is the space.
  if (request.after === NOT_TAKEN) return { ...counts, freedBytes: 0 };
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
  const freedBytes = isTimeToFree(kept, request.after) ? await freeSpace(repository, request) : 0;
  await clearNotes(repository, kept);
  return { ...counts, freedBytes };
}

function backupToRemove(backups: readonly StoredBackup[], id: string, location: string): StoredBackup {
  if (id.trim().length < LEAST_ID_DIGITS)
    throw usage(
      `--backup ${id} is too short to remove a backup by`,
      `Give at least ${LEAST_ID_DIGITS} digits of the id.`,
    );
  return backupWithId(backups, id, location);
}

/** The backup that a job is left with must not turn out to be broken afterwards. Gives the test for damage as it then is. */
async function checkLastGood(
  repository: PackedRepository,
  backups: readonly StoredBackup[],
  context: JobContext,
): Promise<(backup: StoredBackup) => boolean> {
  const checked = new Set<StoredBackup>();
  for (;;) {
    const isDamaged = damageTest(await listDamage(repository.root));
    const lastGood = [...byJob(backups).values()].flatMap(
      (own) => own.findLast((backup) => backup.isWhole && !isDamaged(backup)) ?? [],
    );
    const records = lastGood.filter((backup) => addIfNew(checked, backup)).flatMap(({ parts }) => parts);
    if (records.length === 0) return isDamaged;
    await noteWhatIsMissing(repository, records, context);
  }
}

/** Freeing reads every record. So a backup that has many before it leaves that to every so many rounds. */
function isTimeToFree(kept: readonly StoredBackup[], after: string | undefined): boolean {
  const own = kept.find(({ id }) => id === after);
  return !own || Math.ceil(own.sequence / own.shards) % Math.ceil(kept.length / FREES_EVERY_ROUND_UP_TO) === 0;
}

/** Gives those that the rules remove. */
function decide(
  backups: readonly StoredBackup[],
  { rules, after, onDecided }: PruneRequest,
  isDamaged: (backup: StoredBackup) => boolean,
  live: readonly SeenLease[],
): StoredBackup[] {
  if (!rules) return [];
  const removed: StoredBackup[] = [];
  for (const [job, own] of byJob(backups)) {
    const reasons = reasonsToKeep(own, rules, isDamaged);
    const lastStartMs = own.findLast(({ isWhole }) => isWhole)?.startedMs ?? 0;
    const isBusy = live.some((lease) => lease.job === job);
    const otherReason = ({ id, isWhole, finishedMs }: StoredBackup): KeepReason[] => {
      if (id === after) return ['just taken'];
      if (live.some((lease) => lease.backup === id)) return ['being read'];
      const mayGrow = isBusy || (finishedMs > lastStartMs && rules.nowMs - finishedMs < UNFINISHED_MS);
      return !isWhole && mayGrow ? ['unfinished'] : [];
    };
    for (const backup of own) {
      const all = [...(reasons.get(backup) ?? otherReason(backup))];
      if (all.length === 0) removed.push(backup);
      onDecided(backup, all);
    }
  }
  return removed;
}
