import { rmdir } from 'node:fs/promises';
import path from 'node:path';
import { defer, type OperatorFunction } from 'rxjs';
import { openCheckpoint, readCheckpointJob } from '../archive/checkpoint.js';
import type { Server } from '../iotdb/server.js';
import { hasCode } from '../model/errors.js';
import type { Checkpoint, Sink, SinkContext } from '../model/sink.js';
import { fingerprint, type Origin, type Slice } from '../model/slice.js';
import type { JobEvent } from '../pipeline/events.js';
import { toSink } from '../pipeline/to-sink.js';
import { localStore } from '../stores/local-store.js';
import { dryRunSink } from './dry-run.js';
import { type Checked, checkOptions } from './options/check.js';
import { TO_SERVER, type ToServerOptions } from './options/tables.js';
import { connect, handOver, lanesOf } from './resources.js';
import type { SnapshotRestore } from './snapshot/restore-snapshot.js';
import type { SnapshotOrigin } from './snapshot/snapshot-source.js';
import { nowOf } from './to-folder.js';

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
  return (slices) =>
    defer(() => {
      const options = checkOptions(TO_SERVER, given);
      const open = async (origin: Origin, context: SinkContext): Promise<Sink> =>
        handOver(await connect(options, context.signal), (server) => {
          const folder = status ?? statusFolderOf(options, [origin.identity, origin.selection, server.identity]);
          return openSink(server, options, folder, origin, context);
        });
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
  const snapshot = 'snapshot' in origin && (await planSnapshot(server, options, status, origin as SnapshotOrigin));
  const { planRestore } = await import('../iotdb/restore/plan.js');
  const { ServerSink } = await import('../iotdb/restore/server-sink.js');
  const plan = await planRestore(server, origin, options);
  if (options.dryRun) return dryRunSink(context, () => server.close());
  const checkpoint = status && (await checkpointIn(status, server, origin, options.resume ?? false));
  return handOver(checkpoint ?? {}, async () => {
    const errorOutput =
      options.errorOutput === undefined
        ? undefined
        : await (
            await import('../archive/error-output.js')
          ).openErrorOutput(options.errorOutput, server.properties.precision, options.resume ?? false);
    await plan.catalog.beforeData();
    const open = (own: SinkContext): Sink => new ServerSink(plan, own, checkpoint, errorOutput);
    return snapshot ? snapshot.around(open, context, checkpoint) : open(context);
  });
}

async function planSnapshot(
  server: Server,
  options: Options,
  status: StatusFolder | undefined,
  origin: SnapshotOrigin,
): Promise<SnapshotRestore> {
  const { SnapshotRestore: Restore } = await import('./snapshot/restore-snapshot.js');
  const begun = options.resume && status ? await readCheckpointJob(localStore(status.path)) : undefined;
  return Restore.plan(server, origin, lanesOf(options), begun !== undefined);
}

async function checkpointIn(
  status: StatusFolder,
  server: Server,
  origin: Origin,
  resume: boolean,
): Promise<Checkpoint | undefined> {
  const job = {
    job: fingerprint([origin.identity, origin.selection, server.identity]),
    nowMs: nowOf(origin.selection),
  };
  try {
    const checkpoint = await openCheckpoint(
      localStore(status.path),
      job,
      resume ? 'resume' : status.isAutomatic ? 'replace' : 'restart',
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
