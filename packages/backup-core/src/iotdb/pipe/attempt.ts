import { setMaxListeners } from 'node:events';
import { BackupError } from '../../util/errors.js';
import { pause, retrying } from '../../util/retry.js';
import type { Server } from '../server.js';
import { addressOf } from '../wire/connection.js';
import type { PipeAddresses } from './addresses.js';
import { type Figures, isExact, missingBytes, missingPoints } from './confirm.js';
import { FileReceiver, type ReceiverContext } from './file-receiver.js';
import { PipeListener } from './listener.js';
import { existsAny, type Pipe, type Pipes } from './pipes.js';
import { flush, measurePartitions, readRegions, type Region, type Regions } from './regions.js';
import type { PipeScope } from './scope.js';

const LOOK_EVERY_MS = 20;
const ASK_EVERY_MS = 500;
const LEAST_STALL_MS = 60_000;
/** A server that is too old to measure its partitions looks for finished pipes only every 100 s. */
const OLD_SERVER_STALL_MS = 240_000;

/** What the attempts of one job share. */
export interface SnapshotContext extends PipeAddresses, ReceiverContext {
  readonly server: Server;
  readonly pipes: Pipes;
}

/** What arrived is not to be trusted, and another attempt may do better. */
export class IncompleteSnapshotError extends BackupError {
  constructor(
    message: string,
    /** Replicas changed, so what is missing is not explained by a deletion. */
    readonly isOfReplicas: boolean = false,
  ) {
    super('CONNECTION', message, { hint: 'Try again when the cluster is steady, or export without --snapshot.' });
  }
}

/** Has the server send all files of some databases, once. Leaves no pipe, and no file unless it succeeds. */
export async function receiveFiles(
  context: SnapshotContext,
  chosen: readonly PipeScope[],
  counts: Figures,
): Promise<FileReceiver> {
  const { server, store } = context;
  const leaders = new Leaders(server, chosen, await ledRegions(server, chosen));
  const scopes = withRegions(chosen, leaders.regions);
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  const receiver = new FileReceiver(context, (id) => leaders.regionOf(id), ended.signal);
  if (leaders.regions.size === 0) return receiver;
  for (const scope of scopes) await flush(server, scope, leaders.regions);
  const sizes = await measurePartitions(server, scopes, leaders.regions);
  const listener = await PipeListener.open(context.listen, () => receiver.openTransfer());
  const isWhole = (): boolean =>
    sizes !== undefined && receiver.unsealed.size === 0 && isExact(receiver, sizes) && !missingPoints(receiver, counts);
  const stallMs = Math.max(sizes ? LEAST_STALL_MS : OLD_SERVER_STALL_MS, server.settings.patienceMs);
  let isConfirmed = false;
  try {
    const pipes = await startPipes(context, scopes, listener);
    const atStart = sizes && (await measurePartitions(server, scopes, leaders.regions));
    const wasWhole = await watch(server, listener, leaders, pipes, isWhole, stallMs);
    await leaders.check();
    if (receiver.fault) throw new IncompleteSnapshotError(receiver.fault);
    if (!wasWhole) {
      if (receiver.unsealed.size > 0) throw droppedPipe();
      const atEnd = sizes && (await measurePartitions(server, scopes, leaders.regions));
      const shortfall =
        missingPoints(receiver, counts) ?? (sizes && atStart && atEnd && missingBytes(receiver, sizes, atStart, atEnd));
      if (shortfall) throw new IncompleteSnapshotError(shortfall);
    }
    isConfirmed = true;
    return receiver;
  } finally {
    await context.pipes.dropAll();
    ended.abort();
    await listener.close();
    if (!isConfirmed)
      await store.discard(receiver.files.flatMap((file) => [file, file.deletions])).catch(() => undefined);
  }
}

/** A database that was dropped since it was listed has no region, and cannot be flushed. */
function withRegions(scopes: readonly PipeScope[], regions: Regions): PipeScope[] {
  const filled = new Set([...regions.values()].map(({ database }) => database));
  return scopes
    .map((scope) => ({ ...scope, databases: scope.databases.filter((name) => filled.has(name)) }))
    .filter(({ databases }) => databases.length > 0);
}

async function startPipes(
  { pipes, advertise }: SnapshotContext,
  scopes: readonly PipeScope[],
  { id, token, port }: PipeListener,
): Promise<Pipe[]> {
  const address = addressOf({ host: advertise.host, port: advertise.port || port });
  const made: Pipe[] = [];
  for (const scope of scopes) made.push(await pipes.create(scope, { id, token, address }));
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
    throw new BackupError(
      'CONNECTION',
      `the server's pipe has sent nothing for ${stallMs / 1000} s, and has not ended`,
      {
        hint: "Check that every DataNode can reach the listener, and look in the DataNodes' logs. --retry-for waits longer.",
      },
    );
  }
}

function droppedPipe(): BackupError {
  return new BackupError('CONNECTION', 'the pipe was dropped on the server before all files had arrived', {
    hint: 'Run the command again with --resume, and leave pipes named iotdb_backup_… alone.',
  });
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
    for (const [id, { database, leader }] of known) {
      if (!now.has(id)) throw new IncompleteSnapshotError(`region ${id} of ${database} was dropped`);
      if (now.get(id)?.leader !== leader)
        throw new IncompleteSnapshotError(`region ${id} of ${database} changed its leader`, true);
    }
  }
}
