import { setMaxListeners } from 'node:events';
import type { Entity } from '../../model/entity.js';
import { allDone } from '../../util/async.js';
import { BackupError } from '../../util/errors.js';
import { pause, retrying } from '../../util/retry.js';
import { readClock } from '../configuration.js';
import type { Server } from '../server.js';
import { addressOf } from '../wire/connection.js';
import type { PipeAddresses } from './addresses.js';
import { type Figures, inexactPartitions, isExact, missingBytes, missingPoints } from './confirm.js';
import { countFiles } from './file-counts.js';
import { FileReceiver, type Partition, type ReceiverContext } from './file-receiver.js';
import { PipeListener } from './listener.js';
import { existsAny, type Pipe, type Pipes } from './pipes.js';
import { flush, measurePartitions, measuresEachDatabase, readRegions, type Region, type Regions } from './regions.js';
import type { PipeScope } from './scope.js';
import { secureContextOf } from './tls.js';

const LOOK_EVERY_MS = 20;
const ASK_EVERY_MS = 500;
const LEAST_STALL_MS = 60_000;
/** A server that is too old to measure its partitions looks for finished pipes only every 100 s. */
const OLD_SERVER_STALL_MS = 240_000;

const WHEN_STEADY = 'Run the command again with --resume when the cluster is steady, or export without --snapshot.';
const HINTS = {
  shortfall: WHEN_STEADY,
  uncounted: WHEN_STEADY,
  replicas: WHEN_STEADY,
  dropped: 'Run the command again with --resume, and leave pipes named iotdb_backup_… alone.',
  stall: "Check that every DataNode can reach the listener, and look in the DataNodes' logs. --retry-for waits longer.",
};

export interface AttemptContext extends PipeAddresses, ReceiverContext {
  readonly server: Server;
  readonly pipes: Pipes;
  /** Those that are chosen. */
  readonly entities: readonly Entity[];
  /** Whether the files have as many points as the server now counts in the times of these partitions. */
  readonly hasPointsOf: (receiver: FileReceiver, partitions: readonly Partition[]) => Promise<boolean>;
}

/** What arrived may not be all, and another attempt may do better. */
export class IncompleteSnapshotError extends BackupError {
  constructor(
    message: string,
    /** When replicas changed, what is missing is not explained by a deletion. */
    readonly reason: keyof typeof HINTS = 'shortfall',
  ) {
    super('CONNECTION', message, { hint: HINTS[reason] });
  }
}

/**
 * Has the server send all files of some databases, once. Leaves no pipe. Without `counts` from before, points are counted
 * only where the bytes do not match, and if that does not confirm the files, it fails for the reason `uncounted`.
 */
export async function receiveFiles(
  context: AttemptContext,
  chosen: readonly PipeScope[],
  counts: Figures | undefined,
): Promise<FileReceiver> {
  const { server } = context;
  const leaders = new Leaders(server, chosen, await ledRegions(server, chosen));
  const scopes = withRegions(chosen, leaders.regions);
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  const receiver = new FileReceiver(context, (id) => leaders.regionOf(id), ended.signal, await readClock(server));
  if (leaders.regions.size === 0) return receiver;
  // Should the leader change, only counts from before would show that the next one lags.
  if (!counts && [...leaders.regions.values()].some(({ replicas }) => replicas > 1)) throw needsCounts();
  for (const scope of scopes) await flush(server, scope, leaders.regions);
  const measure = (): Promise<Figures | undefined> => measurePartitions(server, scopes, leaders.regions);
  const sizes = await measure();
  if (!counts && !(sizes && measuresEachDatabase(sizes, leaders.regions))) throw needsCounts();
  const fileCounts = sizes ? undefined : await countFiles(server, context.entities, leaders.regions);
  const listener = await PipeListener.open(
    context.listen,
    () => receiver.openTransfer(),
    context.tls && secureContextOf(context.tls),
  );
  const isWhole = (): boolean => {
    const hasEveryFile = sizes ? isExact(receiver, sizes) : fileCounts && receiver.flushedFiles.areAll(fileCounts);
    if (!hasEveryFile || receiver.unsealed.size > 0) return false;
    const shortfall = counts && missingPoints(receiver, counts);
    // No more is to come, and an older server would take long to say so.
    if (shortfall && fileCounts) throw new IncompleteSnapshotError(shortfall);
    return !shortfall;
  };
  const stallMs = Math.max(sizes ? LEAST_STALL_MS : OLD_SERVER_STALL_MS, server.settings.patienceMs);
  try {
    const starting = startPipes(context, scopes, listener);
    const measuring = counts && sizes ? leastSizesDuring(starting, measure, server.signal) : Promise.resolve(undefined);
    await allDone<unknown>([starting, measuring]);
    const [pipes, atStart] = [await starting, await measuring];
    const wasWhole = await watch(server, listener, leaders, pipes, isWhole, stallMs);
    await leaders.check();
    if (receiver.fault) throw new IncompleteSnapshotError(receiver.fault);
    if (!wasWhole) {
      if (receiver.unsealed.size > 0)
        throw new IncompleteSnapshotError('the pipe was dropped on the server before all files had arrived', 'dropped');
      const atEnd = sizes && (await measure());
      if (!counts) {
        if (!sizes || !atEnd || missingBytes(receiver, sizes, atEnd)) throw needsCounts();
        if (await context.hasPointsOf(receiver, inexactPartitions(receiver, sizes, atEnd))) return receiver;
        throw needsCounts();
      }
      const shortfall =
        missingPoints(receiver, counts) ?? (sizes && atStart && atEnd && missingBytes(receiver, sizes, atStart, atEnd));
      if (shortfall) throw new IncompleteSnapshotError(shortfall);
    }
    return receiver;
  } finally {
    // A sender that waits for an answer may hold up the dropping of its pipe.
    ended.abort();
    await context.pipes.dropAll();
    await listener.close();
  }
}

function needsCounts(): IncompleteSnapshotError {
  return new IncompleteSnapshotError('the bytes of the files do not show that all have arrived', 'uncounted');
}

/**
 * A pipe fixes its set of files at some moment while it is being made. Compaction just before that moment and a flush
 * just after it leave a partition smaller then than at either end, so the sizes are taken again and again.
 */
async function leastSizesDuring(
  work: Promise<unknown>,
  measure: () => Promise<Figures | undefined>,
  signal: AbortSignal,
): Promise<Figures | undefined> {
  const ending = work.then(
    () => true,
    () => true,
  );
  let least = await measure();
  for (let hasEnded = false; least && !hasEnded;) {
    hasEnded = await Promise.race([ending, pause(LOOK_EVERY_MS, signal).then(() => false)]);
    const sizes = await measure();
    least = sizes && new Map([...least].map(([key, size]) => [key, Math.min(size, sizes.get(key) ?? 0)]));
  }
  return least;
}

/** A database that was dropped since it was listed has no region, and cannot be flushed. */
function withRegions(scopes: readonly PipeScope[], regions: Regions): PipeScope[] {
  const filled = new Set([...regions.values()].map(({ database }) => database));
  return scopes
    .map((scope) => ({ ...scope, databases: scope.databases.filter((name) => filled.has(name)) }))
    .filter(({ databases }) => databases.length > 0);
}

async function startPipes(
  { pipes, advertise, tls, store }: AttemptContext,
  scopes: readonly PipeScope[],
  listener: PipeListener,
): Promise<Pipe[]> {
  const { id, token, port } = listener;
  const address = addressOf({ host: advertise.host, port: advertise.port || port });
  const destination = { id, token, address, tls, skipsFiles: store.holdsAny() };
  const made: Pipe[] = [];
  for (const scope of scopes) made.push(await pipes.create(scope, destination));
  return made;
}

/** True as soon as all is known to be there; false once the pipes have gone, for whatever reason. */
async function watch(
  server: Server,
  listener: PipeListener,
  leaders: Leaders,
  pipes: readonly Pipe[],
  isWhole: () => boolean,
  stallMs: number,
): Promise<boolean> {
  for (let askedMs = performance.now(); ;) {
    await pause(LOOK_EVERY_MS, server.signal);
    listener.check();
    if (isWhole()) return true;
    if (performance.now() - askedMs < ASK_EVERY_MS) continue;
    await leaders.check();
    const isRunning = await existsAny(server, pipes);
    listener.check();
    if (!isRunning) return false;
    askedMs = performance.now();
    if (listener.idleMs < stallMs) continue;
    throw new IncompleteSnapshotError(
      `the server's pipe has sent nothing for ${stallMs / 1000} s, and has not ended`,
      'stall',
    );
  }
}

class Leaderless extends BackupError {}

/** A pipe on a region that nobody leads waits for ever, without a word. */
function ledRegions(server: Server, scopes: readonly PipeScope[]): Promise<Regions> {
  const { settings, signal } = server;
  return retrying(
    { patienceMs: settings.patienceMs, signal, isPassing: (error) => error instanceof Leaderless },
    async () => {
      const regions = await readRegions(server, scopes);
      for (const [id, { database, leader }] of regions) {
        if (leader !== undefined) continue;
        throw new Leaderless('CONNECTION', `no running DataNode leads region ${id} of ${database}`, {
          hint: 'Start its DataNodes; "show data regions" names them.',
        });
      }
      return regions;
    },
  );
}

/** Replicas cut their files differently, so those of two leaders do not add up to a region. */
class Leaders {
  readonly regions: Map<number, Region>;
  private readonly foreign: Set<number> = new Set();

  constructor(
    private readonly server: Server,
    private readonly scopes: readonly PipeScope[],
    regions: Regions,
  ) {
    this.regions = new Map(regions);
  }

  async regionOf(id: number): Promise<Region | undefined> {
    if (!this.regions.has(id) && !this.foreign.has(id)) {
      const created = (await readRegions(this.server, this.scopes)).get(id);
      if (created) this.regions.set(id, created);
      else this.foreign.add(id);
    }
    return this.regions.get(id);
  }

  async check(): Promise<void> {
    const known = [...this.regions];
    const now = await readRegions(this.server, this.scopes);
    for (const [id, { database, leader, replicas }] of known) {
      if (!now.has(id)) throw new IncompleteSnapshotError(`region ${id} of ${database} was dropped`);
      if (now.get(id)?.leader !== leader)
        throw new IncompleteSnapshotError(
          `region ${id} of ${database} changed its leader`,
          replicas > 1 ? 'replicas' : 'shortfall',
        );
    }
  }
}
