import { rmdir } from 'node:fs/promises';
import path from 'node:path';
import { defer, type OperatorFunction } from 'rxjs';
import { openCheckpoint, readCheckpointJob } from './restore/checkpoint.js';
import { nowOf } from '../repository/folder/shards.js';
import type { Server } from '../iotdb/server.js';
import { hasCode } from '../util/errors.js';
import type { Checkpoint, ErrorOutput, Sink, SinkContext } from '../pipeline/sink.js';
import { fingerprint, type Origin, type Slice } from '../pipeline/source.js';
import type { JobEvent } from '../pipeline/events.js';
import { toSink } from '../pipeline/to-sink.js';
import { localStore } from '../stores/local-store.js';
import { namingSink } from './dry-run.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_SERVER, type ToServerOptions } from './options/options.js';
import { connect, handOver, lanesOf } from './resources.js';
import type { SnapshotRestore } from './snapshot/restore-snapshot.js';
import type { SnapshotOrigin } from './snapshot/snapshot-source.js';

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
      path: shard === undefined ? status : path.join(status, `shard-${shard.replace('/', '-of-')}`),
      isAutomatic: false,
    };
  return statusHome === undefined ? undefined : { path: path.join(statusHome, fingerprint(job)), isAutomatic: true };
}

/** What `now()` meant to the run that `--resume` would finish. */
export async function checkpointNowOf(
  { resume }: ToServerOptions,
  status: StatusFolder | undefined,
): Promise<number | undefined> {
  return resume && status ? (await readCheckpointJob(localStore(status.path)))?.nowMs : undefined;
}

/** Restores into a server: schema, then rows, then what must come after them. */
export function toServer(given: ToServerOptions, status?: StatusFolder): OperatorFunction<Slice, JobEvent> {
  return withServer(given, (server, options, origin, context) => {
    const folder = status ?? statusFolderOf(options, [origin.identity, origin.selection, server.identity]);
    return openSink(server, options, folder, origin, context);
  });
}

/** Makes the checks that come before a restore's first write, and reads no row. */
export function checkAgainstServer(given: ToServerOptions): OperatorFunction<Slice, JobEvent> {
  return withServer(given, async (server, options, origin, context) => {
    const { planRestore } = await import('../iotdb/restore/plan.js');
    await planRestore(server, origin, options);
    return namingSink(context, () => server.close());
  });
}

function withServer(
  given: ToServerOptions,
  openOn: (server: Server, options: Options, origin: Origin, context: SinkContext) => Promise<Sink>,
): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_SERVER, given);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await connect(options, context.signal, context.warn), (server) =>
          openOn(server, options, origin, context),
        );
      return slices.pipe(toSink(open, { parallel: lanesOf(options), signal: options.signal }));
    });
}

async function openSink(
  server: Server,
  options: Options,
  status: StatusFolder | undefined,
  origin: Origin,
  context: SinkContext,
): Promise<Sink> {
  const { dryRun, resume = false } = options;
  const hasBegun = resume && status !== undefined && (await readCheckpointJob(localStore(status.path))) !== undefined;
  const snapshot = 'snapshot' in origin && (await planSnapshot(server, options, origin as SnapshotOrigin, hasBegun));
  const { planRestore } = await import('../iotdb/restore/plan.js');
  const { ServerSink } = await import('../iotdb/restore/server-sink.js');
  // The points that a broken run stored after its last mark cannot be told from anyone else's.
  const ifExists = hasBegun && options.ifExists === 'fail' ? 'check' : options.ifExists;
  const plan = await planRestore(server, origin, { ...options, ifExists });
  if (dryRun && snapshot) return namingSink(context, () => server.close());
  const checkpoint = status && !dryRun ? await checkpointIn(status, server, origin, options) : undefined;
  return handOver(checkpoint ?? {}, async () => {
    const errorOutput = await errorOutputOf(options, server, hasBegun || (resume && !status));
    if (!dryRun) await plan.catalog.beforeData();
    const open = (own: SinkContext): Sink => new ServerSink(plan, own, checkpoint, errorOutput);
    return snapshot ? snapshot.around(open, context, checkpoint) : open(context);
  });
}

async function errorOutputOf(
  { errorOutput, dryRun }: Options,
  server: Server,
  isResumed: boolean,
): Promise<ErrorOutput | undefined> {
  if (errorOutput === undefined) return undefined;
  const { countRefusedRows, openErrorOutput } = await import('./restore/error-output.js');
  if (dryRun) return countRefusedRows(errorOutput, isResumed);
  return openErrorOutput(errorOutput, server.properties.precision, isResumed);
}

async function planSnapshot(
  server: Server,
  options: Options,
  origin: SnapshotOrigin,
  hasBegun: boolean,
): Promise<SnapshotRestore> {
  const { SnapshotRestore: Restore } = await import('./snapshot/restore-snapshot.js');
  return Restore.plan(server, origin, lanesOf(options), hasBegun);
}

async function checkpointIn(
  status: StatusFolder,
  server: Server,
  origin: Origin,
  { resume, ifExists = 'check' }: Options,
): Promise<Checkpoint | undefined> {
  const job = {
    job: fingerprint([origin.identity, origin.selection, server.identity]),
    nowMs: nowOf(origin.selection),
    rules: ifExists,
    secret: origin.identity,
  };
  try {
    const checkpoint = await openCheckpoint(
      localStore(status.path),
      job,
      resume ? 'resume' : status.isAutomatic ? 'replace' : 'restart',
      { signal: server.signal, onWait: (message) => origin.notices.push(message) },
    );
    const tidy = (): Promise<unknown> => rmdir(status.path).catch(() => undefined);
    return status.isAutomatic ? { ...checkpoint, close: () => checkpoint.close().finally(tidy) } : checkpoint;
  } catch (error) {
    if (!status.isAutomatic || !hasCode(error, 'STORAGE')) throw error;
    origin.notices.push(
      `no checkpoint is kept, so --resume would begin again (${error.message}); give --status a folder`,
    );
    return undefined;
  }
}
