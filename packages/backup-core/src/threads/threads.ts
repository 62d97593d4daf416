import { availableParallelism, cpus } from 'node:os';
import type Tinypool from 'tinypool';
import type { StoredBlock } from '../formats/format.js';
import { sumOf } from '../util/collections.js';
import { isDecoding, type Operation } from './operations.js';
import { parcelOf } from './parcel.js';
import { createArea, type SharedArea } from './shared-area.js';
import type { WorkerTask } from './worker.js';

/** The main thread works too. Each other one takes about 50 MB, so two keep a job under 300. */
const THREADS = Math.min(2, availableParallelism() - 1);
/** What V8 keeps by itself is too much only if there are two threads. A limit of 24 MB doubles the CPU time. */
const BUFFER_BYTES = THREADS > 1 ? 36 << 20 : Infinity;
/** The blocks of text formats can be so large that their copies count. They take two places, and leave less for garbage. */
const LARGE_BLOCK_BYTES = THREADS > 1 ? 1 << 20 : Infinity;
const BUFFER_BYTES_BESIDE_LARGE = 24 << 20;
/** Enough that a thread does not run dry while the main thread does one itself. */
const OPERATIONS_A_THREAD = 3;
/** A thread takes a few tenths of a second to start and warm up. */
const WORTH_STARTING_MS = 250;
const LEAST_IDLE_CORES = 0.5;
const IDLE_MS = 3000;
/** Rows lie outside the heap. A small one is collected often, and frees them sooner. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 3, maxOldGenerationSizeMb: 40 };

interface Clock {
  readonly wallMs: number;
  /** Of all the machine's cores together. */
  readonly idleMs: number;
}

function readClock(): Clock {
  return { wallMs: performance.now(), idleMs: sumOf(cpus(), ({ times }) => times.idle) };
}

/** The worker threads of this process. They start once there is enough to do, and end when there is nothing. */
export class Threads {
  private state: 'stopped' | 'starting' | 'ready' | 'broken' = THREADS > 0 ? 'stopped' : 'broken';
  private pool: Tinypool | undefined;
  private running: number = 0;
  private freeAreas: SharedArea[] = [];
  private workedMs: number = 0;
  private clock: Clock = readClock();
  private readonly idle: NodeJS.Timeout = setTimeout(() => this.stopIfIdle(), IDLE_MS).unref();

  get hasRoom(): boolean {
    return this.state === 'ready' && this.running < THREADS * OPERATIONS_A_THREAD;
  }

  /** Is told of each operation that the main thread had to do. */
  noteWork(ms: number): void {
    this.idle.refresh();
    this.workedMs += ms;
    if (this.state !== 'stopped' || this.workedMs < WORTH_STARTING_MS) return;
    const [before, now] = [this.clock, readClock()];
    [this.clock, this.workedMs] = [now, 0];
    // A server on the same machine may be using the other cores, and threads would then only add work.
    if (now.idleMs - before.idleMs >= LEAST_IDLE_CORES * (now.wallMs - before.wallMs)) this.start();
  }

  start(): void {
    this.idle.refresh();
    if (this.state === 'stopped') this.openPool().catch(() => this.stop('broken'));
  }

  async run({ name, input }: Operation): Promise<unknown> {
    const isLarge = ((input as { block?: StoredBlock }).block?.bytes.length ?? 0) > LARGE_BLOCK_BYTES;
    const [places, mostBufferBytes] = isLarge ? [2, BUFFER_BYTES_BESIDE_LARGE] : [1, BUFFER_BYTES];
    const area = this.freeAreas.pop() ?? createArea();
    // Not every library that decodes can read shared memory.
    const sent = parcelOf(input, isDecoding(name) ? undefined : area);
    this.running += places;
    try {
      const task: WorkerTask = { name, input: sent, area, mostBufferBytes };
      return parcelOf(await (this.pool as Tinypool).run(task));
    } finally {
      this.freeAreas.push({ ...area, used: 0 });
      this.running -= places;
      this.idle.refresh();
    }
  }

  private async openPool(): Promise<void> {
    this.state = 'starting';
    const pool = new (await import('tinypool')).Tinypool({
      filename: new URL('worker.js', import.meta.url).href,
      minThreads: THREADS,
      maxThreads: THREADS,
      concurrentTasksPerWorker: OPERATIONS_A_THREAD,
      // A flag of the host, such as --input-type, could end the thread.
      execArgv: [],
      resourceLimits: HEAP_LIMITS,
    });
    this.pool = pool.on('error', () => this.stop('broken'));
    await pool.run(undefined);
    if (this.pool === pool) this.state = 'ready';
  }

  private stopIfIdle(): void {
    this.workedMs = 0;
    if (this.state === 'ready' && this.running === 0) this.stop('stopped');
  }

  private stop(state: 'stopped' | 'broken'): void {
    this.state = state;
    this.pool?.destroy().catch(() => undefined);
    this.pool = undefined;
    this.freeAreas = [];
  }
}
