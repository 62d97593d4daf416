import { pathBetween } from '../stores/locations.js';
import { parseQueuedShare } from '../repository/folder/names.js';
import { findShare, openParts, shardOf, withoutShard } from '../repository/folder/shards.js';
import {
  type BackupPlan,
  type BackupSettings,
  openBackupSink,
  planBackup,
  refuseUnordered,
} from '../repository/write/backup-sink.js';
import { checkFolder, type ClaimOptions } from '../repository/folder/claim.js';
import { ShareRun } from '../repository/folder/shard-run.js';
import { collect } from '../util/async.js';
import { hasEntities } from '../pipeline/check-choices.js';
import { usage } from '../util/errors.js';
import { stepsOf } from '../selection/history.js';
import type { Shard } from '../selection/selection.js';
import type { Sink, SinkContext, Tally } from '../pipeline/sink.js';
import { fingerprint, type Origin } from '../pipeline/source.js';
import { WRAPPED_KEY_FILE } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { dryRunSink } from './dry-run.js';
import { keepFromEmptying, keepFromLosingPoints } from './keep-from-emptying.js';
import type { Checked } from './options/check.js';
import type { ToFolderOptions } from './options/options.js';
import { openFolder } from './resources.js';

const DEFAULT_PART_BYTES = 64 << 20;

type Options = Checked<ToFolderOptions>;

/** What the files of a backup are to be, apart from where they go. */
export type Contents = Omit<BackupSettings, keyof ClaimOptions | 'since' | 'partBytes' | 'run'>;

export interface FolderJob {
  readonly options: Options;
  readonly contents: Contents;
  readonly origin: Origin;
  readonly context: SinkContext;
  /** When the job was started, which is before its source was opened. */
  readonly beganMs: number;
  /** Of a worker: the subfolder of its attempt at a share. */
  readonly attempt?: string | undefined;
}

/** Opens a backup, or a share of one, for writing. The sink closes `named`. */
export async function openFolderSink(named: Store, job: FolderJob): Promise<Sink> {
  const { options, origin, context, attempt } = job;
  const shard = shardOf(origin.selection);
  if (options.overwrite) await refuseShrinkingSource(named, origin);
  // A worker's share cannot see the others, so a queued job is checked before its shares begin.
  const refuseEmptying = attempt !== undefined || origin.allowsUnmatched ? undefined : keepFromEmptying(options);
  if (refuseEmptying && !(await hasEntities(origin))) await refuseEmptying();
  // Replacing reads the new manifest too, which the identity of the old backup may not open.
  const whole = (options.overwrite && options.identity?.length ? named.readingBack?.() : undefined) ?? named;
  const settings: BackupSettings = {
    ...job.contents,
    since: await locationOfParent(options, shard, context.signal),
    partBytes: options.partBytes ?? DEFAULT_PART_BYTES,
    resume: options.resume,
    overwrite: options.overwrite,
    whole,
    source: origin.label,
    isShare: shard !== undefined,
    run: attempt === undefined ? undefined : parseQueuedShare(attempt)?.run,
  };
  const { plan, share } =
    shard && attempt === undefined
      ? await planShare(settings, shard, job)
      : { plan: await planBackup(attempt === undefined ? whole : whole.at(attempt), origin, settings) };
  if (options.dryRun) return openDryRun(plan, context, () => named.close?.());
  let points = 0;
  const tally: Tally = {
    moved: (moved, bytes) => context.tally.moved(moved, bytes),
    resumed(entity, earlier, isDone) {
      points += earlier;
      context.tally.resumed(entity, earlier, isDone);
    },
    entityDone(entity, own) {
      if (entity.kind !== 'roster') points += own;
      context.tally.entityDone(entity, own);
    },
  };
  const sink = await openBackupSink(plan, { ...context, tally }, share && (() => share.started()));
  let isEmpty = true;
  return {
    write(slice) {
      isEmpty &&= slice.entities.length === 0;
      return sink.write(slice);
    },
    async finish() {
      // An operator may have dropped the slices of all that the origin lists.
      if (isEmpty && !shard) await refuseEmptying?.();
      const hasWhere = stepsOf(origin.selection).some(({ where }) => where !== undefined);
      if (refuseEmptying && hasWhere && !shard && points === 0) await keepFromLosingPoints(options);
      const outcome = await sink.finish();
      const hasReplacedAll = share ? await share.ended() : options.overwrite && !shard;
      const hasPassphrase = (options.passphrase ?? options.passphraseFile) !== undefined;
      if (hasReplacedAll && options.overwrite && options.encryptTo?.length && !hasPassphrase)
        await whole.delete(WRAPPED_KEY_FILE);
      return outcome;
    },
    close: () => sink.close().finally(() => named.close?.()),
  };
}

/** A backup may be converted in its own folder, but only whole, since no other copy is left. */
async function refuseShrinkingSource(folder: Store, origin: Origin): Promise<void> {
  if (pathBetween(folder.location, origin.label) !== '') return;
  const header = (await openParts(folder)).at(0)?.header;
  if (!header || fingerprint(withoutShard(header.selection)) === fingerprint(withoutShard(origin.selection))) return;
  throw usage(
    `${folder.location} is the source too, and would be replaced by a chosen or renamed part of itself`,
    'Give --to a new folder.',
  );
}

async function planShare(
  settings: BackupSettings,
  shard: Shard,
  { options, origin, beganMs }: FolderJob,
): Promise<{ plan: BackupPlan; share?: ShareRun }> {
  const { whole, resume, overwrite } = settings;
  for (;;) {
    const share = await ShareRun.plan(whole, { shard, resume, overwrite }, origin, beganMs);
    // Given both flags, the run has decided which of the two applies.
    const flags = share.beginsRun ? { resume: false } : { overwrite: overwrite && !resume };
    const own = { ...settings, ...flags, run: share.run.number };
    const plan = await planBackup(whole.at(share.folder), origin, own);
    if (options.dryRun || (await share.begin())) return { plan, share };
  }
}

async function openDryRun(
  { folder, header, settings }: BackupPlan,
  context: SinkContext,
  close: () => void,
): Promise<Sink> {
  const finished = await checkFolder(folder, header.job, settings, await collect(folder.list()));
  const sink = dryRunSink(context, close);
  const finishedEarlier = finished && { finishedEarlier: finished.trailer.finished };
  return {
    async write(slice) {
      refuseUnordered(slice);
      await sink.write(slice);
    },
    finish: async () => ({ ...(await sink.finish()), ...finishedEarlier }),
    close: () => sink.close(),
  };
}

async function locationOfParent(
  options: Options,
  shard: Shard | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (options.since === undefined) return undefined;
  const since = await openFolder({ ...options, folder: options.since }, signal);
  try {
    return (shard ? await findShare(since, shard) : since).location;
  } finally {
    since.close?.();
  }
}
