import { BackupError, damaged } from '../../../util/errors.js';
import { fingerprint } from '../../../util/fingerprint.js';
import type { Warn } from '../../../util/warnings.js';
import { listDamage } from '../damage-notes.js';
import type { Lease } from '../leases.js';
import { recordFile, type RecordName } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { listRecords, type RecordBody, writeRecord } from '../records.js';
import { backupsOf, type StoredBackup } from '../stored-backups.js';

/** A shard that begins this long after the last of a set has ended belongs to the next backup. */
const SAME_ROUND_MS = 3_600_000;
const SURPRISING_GAP_MS = 600_000;
const ID_DIGITS = 12;

export function backupIdOf(source: unknown): string {
  return fingerprint(source).slice(0, ID_DIGITS);
}

export type Unnamed = Omit<RecordName, 'id' | 'round' | 'sequence'>;

/**
 * Makes the backup, or the shard, count, and gives the backup as far as it is known. Everything that `body` uses must be
 * synced. `id` is given where shards have agreed on one.
 */
export async function commitRecord(
  { root }: PackedRepository,
  lease: Lease,
  unnamed: Unnamed & { readonly id: string | undefined },
  body: Omit<RecordBody, 'iotdbRepository' | 'name'>,
  warn: Warn,
): Promise<StoredBackup> {
  const spoilt = (await listDamage(root)).find(({ subject }) => Object.hasOwn(body.uses, subject));
  if (spoilt) throw damaged(`the pack ${spoilt.subject}, which this backup uses, has just been found damaged`, AGAIN);
  const { id, shard, run } = unnamed;
  const earlier = (await listRecords(root)).filter(({ job }) => job === unnamed.job);
  const sequence = earlier.reduce((most, each) => Math.max(most, each.sequence), 0) + 1;
  const isByHand = id === undefined && shard.count > 1;
  const record = {
    ...unnamed,
    sequence,
    ...(isByHand ? roundOf(earlier, unnamed, warn) : { id: id ?? backupIdOf(run), round: 0 }),
  };
  if (!(await lease.isHeld())) throw takenForDead();
  await writeRecord(root, record, body);
  // A prune that takes the lease away after this second look sees the record.
  if (await lease.isHeld()) return backupsOf([...earlier.filter((each) => each.id === record.id), record])[0];
  await root.delete(recordFile(record));
  await root.sync();
  throw takenForDead();
}

const AGAIN = 'Run the same command again.';

function takenForDead(): BackupError {
  return new BackupError('STORAGE', 'a prune took this backup for dead, since it seemed silent for an hour', {
    hint: `Check the clocks of the machines. ${AGAIN}`,
  });
}

/** Shards that are started one by one join the latest set if it lacks them. Those that begin a set together agree on its number. */
function roundOf(earlier: readonly RecordName[], own: Unnamed, warn: Warn): Pick<RecordName, 'id' | 'round'> {
  const { job, kind, shard, startedMs } = own;
  const sets = backupsOf(earlier).filter((backup) => backup.kind === kind && backup.shards === shard.count);
  const last = sets.sort((one, other) => one.round - other.round).at(-1);
  const gapMs = startedMs - (last?.finishedMs ?? 0);
  const joins =
    last !== undefined &&
    last.round > 0 &&
    gapMs < SAME_ROUND_MS &&
    !last.parts.some((part) => part.shard.index === shard.index);
  if (joins && gapMs > SURPRISING_GAP_MS)
    warn(
      'OLDER_PARTS',
      `this shard joins backup ${last.id}, whose first shard began at ${new Date(last.startedMs).toISOString()}`,
    );
  const round = joins ? last.round : (last?.round ?? 0) + 1;
  return { round, id: backupIdOf([job, kind, shard.count, round]) };
}
