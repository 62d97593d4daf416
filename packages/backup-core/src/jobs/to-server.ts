import { rmdir } from 'node:fs/promises';
import path from 'node:path';
import { defer, type OperatorFunction } from 'rxjs';
import type { Leftovers } from '../iotdb/restore/load.js';
import type { RestorePlan } from '../iotdb/restore/plan.js';
import type { Server } from '../iotdb/server.js';
import type { JobEvent } from '../pipeline/events.js';
import type { Checkpoint, ErrorOutput, Sink, SinkContext } from '../pipeline/sink.js';
import type { Origin, Slice } from '../pipeline/source.js';
import { toSink } from '../pipeline/to-sink.js';
import { shardFolder } from '../repository/folder/names.js';
import { nowOf } from '../selection/history.js';
import { parseShard } from '../selection/shard.js';
import { localStore } from '../stores/local-store.js';
import { hasCode } from '../util/errors.js';
import { fingerprint } from '../util/fingerprint.js';
import { namingSink } from './dry-run.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_SERVER, type ToServerOptions } from './options/options.js';
import { errorFolderOf, errorStoreOf } from './refusals/error-folder.js';
import { connect, handOver, lanesOf } from './resources.js';
import { type CheckpointJob, openCheckpoint, readCheckpointJob } from './restore/checkpoint.js';

type Options = Checked<ToServerOptions>;

/** Where a job keeps its checkpoint. */
export interface StatusFolder {
  readonly path: string;
  /** Chosen by the tool, not the user: it is the job's to reuse, and the job can do without it. */
  readonly isAutomatic: boolean;
}

/** `job` is what tells this command from others, before anything is opened. */
export function statusFolderOf(
  { status, statusHome }: ToServerOptions,
  job: unknown,
  shard?: string,
): StatusFolder | undefined {
  if (status !== undefined)
    return {
      path: shard === undefined ? status : path.join(status, shardFolder(parseShard(shard))),
      isAutomatic: false,
    };
  return statusHome === undefined ? undefined : { path: path.join(statusHome, fingerprint(job)), isAutomatic: true };
}

/** The run that `--resume` would finish. */
export async function resumedJobOf(
  { resume }: ToServerOptions,
  status: StatusFolder | undefined,
): Promise<Partial<CheckpointJob> | undefined> {
  return resume && status ? readCheckpointJob(localStore(status.path)) : undefined;
}

/** What a job knows beyond the options of its sink. */
export interface RestoreSettings {
  readonly status?: StatusFolder | undefined;
  /** The id of the source, if that is a backup of a repository. */
  readonly backup?: string | undefined;
  /** The job's own folder inside `errorOutput`. */
  readonly errorFolder?: string | undefined;
  /** Runs after the checks, and before the first write. */
  readonly onPlanned?: ((plan: RestorePlan) => Promise<void>) | undefined;
  /** Runs before points are deleted, and throws if the work may have gone to another worker. */
  readonly confirm?: (() => void) | undefined;
  /** Make the checks that come before the first write, and read no row. */
  readonly onlyChecks?: boolean | undefined;
  /** The target's TTL rules are those that this job set earlier, so they change with the source's. */
  readonly followsTtl?: boolean | undefined;
}

/** Where a command keeps its checkpoint and its refused rows. `job` is as for `statusFolderOf`. */
export function restoreSettingsOf(options: ToServerOptions, job: unknown, shard: string | undefined): RestoreSettings {
  return {
    status: statusFolderOf(options, job, shard),
    errorFolder: errorFolderOf(shard),
  };
}

/** Restores into a server: schema, then rows, then what must come after them. */
export function toServer(given: ToServerOptions, settings?: RestoreSettings): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_SERVER, given);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await connect(options, context.signal, context.warn), async (server) => {
          if (settings?.onlyChecks) return checkingSink(server, options, origin, context);
          const job = [origin.identity, origin.selection, server.identity];
          return openSink(server, options, settings ?? { status: statusFolderOf(options, job) }, origin, context);
        });
      return slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
    });
}

async function checkingSink(server: Server, options: Options, origin: Origin, context: SinkContext): Promise<Sink> {
  const { planRestore } = await import('../iotdb/restore/plan.js');
  await planRestore(server, origin, { ...options, lanes: lanesOf(options) });
  return namingSink(context, () => server.close());
}

async function openSink(
  server: Server,
  options: Options,
  { status, errorFolder, onPlanned, confirm, backup, followsTtl }: RestoreSettings,
  origin: Origin,
  context: SinkContext,
): Promise<Sink> {
  const { dryRun, resume = false } = options;
  const hasBegun = resume && status !== undefined && (await readCheckpointJob(localStore(status.path))) !== undefined;

  const { planRestore } = await import('../iotdb/restore/plan.js');
  const { ServerSink } = await import('../iotdb/restore/server-sink.js');
  // The points that a broken run stored cannot be told from anyone else's.
  const ifExists = hasBegun && options.ifExists === 'fail' ? 'check' : options.ifExists;
  const ttl = options.ttl ?? (followsTtl ? 'follow' : undefined);
  const plan = await planRestore(server, origin, { ...options, ifExists, ttl, lanes: lanesOf(options), confirm });
  await onPlanned?.(plan);

  const checkpoint = status && !dryRun ? await checkpointIn(status, server, origin, { ...options, backup }) : undefined;
  return handOver(checkpoint ?? {}, async () => {
    const errorOutput = await errorOutputOf(options, errorFolder, plan, hasBegun || (resume && !status));
    if (!dryRun) await plan.catalog.beforeData();
    const openRowSink = (own: SinkContext, leftovers?: Leftovers): Sink =>
      new ServerSink(plan, own, checkpoint, errorOutput, leftovers);
    // A replacement finds what to remove by the rows, so it must be given them all.
    const files = plan.replacement || plan.writeAs === 'tablets' ? undefined : context.shortcut?.files;
    if (files?.kind !== 'stored' || files.databases.length === 0) return openRowSink(context);
    const { FileLoadingSink } = await import('../iotdb/restore/files/file-loading-sink.js');
    return new FileLoadingSink({ plan, files, checkpoint, lanes: lanesOf(options), openRowSink }, context);
  });
}

async function errorOutputOf(
  { errorOutput, dryRun }: Options,
  errorFolder: string | undefined,
  { origin, server }: RestorePlan,
  isResumed: boolean,
): Promise<ErrorOutput | undefined> {
  if (errorOutput === undefined) return undefined;
  const { countRefusedRows, openErrorOutput } = await import('./refusals/error-output.js');
  const store = errorStoreOf(errorOutput, errorFolder, origin);
  if (dryRun) return countRefusedRows(store, isResumed);
  return openErrorOutput(store, server.properties.precision, isResumed);
}

async function checkpointIn(
  status: StatusFolder,
  server: Server,
  origin: Origin,
  { resume, backup }: Options & Pick<RestoreSettings, 'backup'>,
): Promise<Checkpoint | undefined> {
  const job = {
    job: fingerprint([origin.identity, origin.selection, server.identity]),
    nowMs: nowOf(origin.selection),
    backup,
    secret: origin.identity,
  };
  try {
    const checkpoint = await openCheckpoint(
      localStore(status.path),
      job,
      resume ? 'resume' : status.isAutomatic ? 'replace' : 'restart',
      { signal: server.signal, warn: server.warn },
    );
    const tidy = (): Promise<unknown> => rmdir(status.path).catch(() => undefined);
    return status.isAutomatic ? { ...checkpoint, close: () => checkpoint.close().finally(tidy) } : checkpoint;
  } catch (error) {
    if (!status.isAutomatic || !hasCode(error, 'STORAGE')) throw error;
    server.warn(
      'UNPROTECTED',
      `no checkpoint is kept, so --resume could not tell this job's points from others' (${error.message}); give --status a folder`,
    );
    return undefined;
  }
}
