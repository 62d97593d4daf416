import { capabilitiesOf } from '../formats/registry.js';
import type { Entity } from '../model/entity.js';
import { isWide } from '../model/sparse-cells.js';
import { type InputOf, isDecoding, type Operation, type OperationName, type OutputOf, runHere } from './operations.js';
import { Threads } from './threads.js';

/** Less than this is done sooner than it is sent. */
const LEAST_CELLS = 20_000;
/** Each column is sent by itself, so short ones cost more than they save. */
const LEAST_ROWS = 1000;
const STILL_ENCODING_MS = 500;
const POINTS_WORTH_THREADS = 10_000_000;

interface Waiting extends Operation {
  resolve(output: unknown): void;
}

/** Shares operations out between the main thread and the others. */
class Scheduler {
  readonly threads: Threads = new Threads();
  private readonly decodings: Waiting[] = [];
  private readonly encodings: Waiting[] = [];
  /** Of the format that was decoded last. */
  private decodesQuickly: boolean = false;
  private lastEncodingMs: number = -Infinity;
  private isTurnDue: boolean = false;

  run(operation: Operation): Promise<unknown> {
    return new Promise((resolve) => {
      if (isDecoding(operation.name)) {
        this.decodesQuickly = capabilitiesOf((operation.input as InputOf<'decode'>).format).decodesQuickly ?? false;
        this.decodings.push({ ...operation, resolve });
      } else {
        this.lastEncodingMs = performance.now();
        this.encodings.push({ ...operation, resolve });
      }
      this.shareOut();
    });
  }

  private shareOut(): void {
    const { threads, decodings, encodings } = this;
    while (threads.hasRoom) {
      const next = this.nextForThread();
      if (!next) break;
      // An error loses its class between threads, so what fails there is done again here.
      next.resolve(
        threads
          .run(next)
          .finally(() => this.shareOut())
          .catch(() => runHere(next)),
      );
    }
    if (this.isTurnDue || decodings.length + encodings.length === 0) return;
    this.isTurnDue = true;
    // One operation to a turn of the event loop, so that sockets, threads and the host's own work are served.
    setImmediate(() => void this.takeTurn());
  }

  private nextForThread(): Waiting | undefined {
    const { decodings, encodings } = this;
    if (this.threadsEncode()) return encodings.shift();
    return decodings.shift() ?? (encodings.length > 1 ? encodings.shift() : undefined);
  }

  /**
   * Each thread compiles the code that it runs, and rows are copied each time that they change threads. So a job that
   * both decodes and encodes gives the threads the slower of the two, and the main thread the other.
   */
  private threadsEncode(): boolean {
    return this.decodesQuickly && performance.now() - this.lastEncodingMs < STILL_ENCODING_MS;
  }

  private async takeTurn(): Promise<void> {
    const { decodings, encodings } = this;
    const next = this.threadsEncode()
      ? (decodings.shift() ?? encodings.shift())
      : (encodings.shift() ?? decodings.shift());
    if (next) {
      const startMs = performance.now();
      const output = runHere(next);
      next.resolve(output);
      await output.catch(() => undefined);
      this.threads.noteWork(performance.now() - startMs);
    }
    this.isTurnDue = false;
    this.shareOut();
  }
}

let scheduler: Scheduler | undefined;

/** Lets the threads start early for a job that is known to be large. */
export function expectPoints(points: number): void {
  if (points >= POINTS_WORTH_THREADS) (scheduler ??= new Scheduler()).threads.start();
}

/** Runs an operation on so many rows of an entity, in whichever thread is free. */
export function compute<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { columns }: Entity,
  rows: number,
): Promise<OutputOf<Name>> {
  // A wide entity's columns may be sparse, and would be sent with all their nulls.
  const staysHere = rows < LEAST_ROWS || rows * columns.length < LEAST_CELLS || isWide({ columns });
  const output = staysHere ? runHere({ name, input }) : (scheduler ??= new Scheduler()).run({ name, input });
  return output as Promise<OutputOf<Name>>;
}
