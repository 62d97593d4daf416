import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { JobContext } from '../../pipeline/job-context.js';
import { shardOf, splitsTables } from '../../selection/history.js';
import type { Shard } from '../../selection/shard.js';
import { deleteUnusedKey, readingBackIfKeyed } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { fingerprint } from '../../util/fingerprint.js';
import { FORMAT_VERSION, type Header } from '../manifest.js';
import type { BackupJob, BackupWriter } from './backup-job.js';
import { leaveNote } from './children.js';
import { checkFolder, Claim, type ClaimOptions } from './claim.js';
import type { FolderPart } from './folder-part.js';
import { refuseEmptying, refuseHarmfulOverwrite } from './overwrite-guards.js';
import { Parent } from './parent.js';
import { type PartPlace, placeAtTop } from './part-place.js';
import { ShardRun } from './shard-run.js';
import { findShard } from './shards.js';
import { placeOfAttempt } from './worker-run.js';

/** Everything that can be found out about a part of a backup without writing. */
interface PartPlan {
  readonly place: PartPlace;
  readonly header: Header;
  readonly parent: Parent | undefined;
  readonly options: ClaimOptions;
}

export async function checkBackup(folder: Store, job: BackupJob, context: JobContext): Promise<FolderPart | undefined> {
  const { place, header, options } = await planPart(folder, job, context);
  return checkFolder(place.store, header.job, options, await collect(place.store.list()));
}

export async function beginBackup(folder: Store, job: BackupJob, context: JobContext): Promise<BackupWriter> {
  let plan = await planPart(folder, job, context);
  while (!(await plan.place.take())) plan = await planPart(folder, job, context);
  const { place, parent, options } = plan;
  const claim = await Claim.take(place.store, plan.header, { ...options, ...context }, job.reservation);
  const { header, store, names, finished, lock } = claim;
  try {
    await place.started();
    if (parent && !finished && !(await leaveNote(parent.backup.store, parent.link.id, place.store))) {
      const { location } = parent.backup.store;
      context.warn('UNPROTECTED', `${location} cannot be written to, so it has no note that this backup builds on it`);
    }
  } catch (error) {
    await lock.release();
    throw error;
  }
  return {
    header,
    store,
    names,
    parent,
    finished,
    check: () => lock.check(),
    async commit(totals) {
      const replacesAll = job.overwrite && !options.isShard;
      if (replacesAll) await refuseEmptying(job.replaced ?? folder, job.origin, totals);
      await claim.commit();
      if (replacesAll) await deleteUnusedKey(folder);
      await lock.release();
      await place.ended(totals);
    },
    async close() {
      try {
        await parent?.close();
      } finally {
        await lock.release().finally(() => place.closed?.());
      }
    },
  };
}

async function planPart(folder: Store, job: BackupJob, context: JobContext): Promise<PartPlan> {
  const { origin, since } = job;
  const shard = shardOf(origin.selection);
  if (job.overwrite) await refuseHarmfulOverwrite(job.replaced ?? folder, origin);
  // Replacing reads the new manifest too, which the identity of the old backup may not open.
  const whole = job.overwrite ? readingBackIfKeyed(folder) : folder;
  const place = await findPlace(whole, shard, job, context);
  const parentStore = since && shard ? await findShard(since, shard) : since;
  const parent = parentStore && (await Parent.open(parentStore.location, place.store, whole, job, context.warn));
  const options = { ...place.flags, whole, source: origin.label, isShard: shard !== undefined };
  return { place, header: headerOf(whole, job, parent, place.run), parent, options };
}

function findPlace(whole: Store, shard: Shard | undefined, job: BackupJob, { warn }: JobContext): Promise<PartPlace> {
  const { resume, overwrite, attempt } = job;
  if (!shard) return Promise.resolve(placeAtTop(whole, { resume, overwrite }));
  if (attempt) return placeOfAttempt(whole, shard, attempt, job.origin);
  return ShardRun.plan(whole, { shard, resume, overwrite }, job, warn);
}

function headerOf(whole: Store, job: BackupJob, parent: Parent | undefined, run: number | undefined): Header {
  const { origin, format, csv, naming, variant } = job;
  const { identity, selection, onlyVisible = false } = origin;
  const writtenAt = { machine: fingerprint(hostname()), folder: fingerprint(whole.location) };
  return {
    iotdbBackup: FORMAT_VERSION,
    id: randomUUID(),
    started: new Date().toISOString(),
    taken: origin.startedMs === undefined ? undefined : new Date(origin.startedMs).toISOString(),
    job: fingerprint([identity, selection, onlyVisible, format, csv, naming, parent?.link, variant]),
    format,
    settings: { precision: origin.precision, csv },
    server: origin.server,
    selection,
    onlyVisible: onlyVisible || undefined,
    parent: parent?.link,
    snapshot: job.isSnapshot || undefined,
    splitsTables: splitsTables(selection) || undefined,
    run,
    writtenAt: run === undefined ? undefined : writtenAt,
    childrenLeaveNotes: true,
  };
}
