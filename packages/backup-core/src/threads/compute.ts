import type { Entity } from '../model/entity.js';
import { isWide } from '../model/sparse-cells.js';
import { type InputOf, type Operation, type OperationName, type OutputOf, runHere } from './operations.js';
import { Threads } from './threads.js';

/** Less than this is done sooner than it is sent. */
const LEAST_CELLS = 20_000;
/** Each column is sent by itself, so short ones cost more than they save. */
const LEAST_ROWS = 1000;
const POINTS_WORTH_THREADS = 10_000_000;

interface Waiting extends Operation {
  resolve(output: unknown): void;
}

/** Shares operations out between the main thread and the others. */
class Scheduler {
  readonly threads: Threads = new Threads();
  /** Their input is small, and their output is handed over without a copy. */
  private readonly decodings: Waiting[] = [];
  /** Their input must be copied, so the main thread would rather do these. */
  private readonly encodings: Waiting[] = [];
  private isTurnDue: boolean = false;

  run(operation: Operation): Promise<unknown> {
    return new Promise((resolve) => {
      (operation.name.startsWith('decode') ? this.decodings : this.encodings).push({ ...operation, resolve });
      this.shareOut();
    });
  }

  private shareOut(): void {
    const { threads, decodings, encodings } = this;
    while (threads.hasRoom) {
      const next = decodings.shift() ?? (encodings.length > 1 ? encodings.shift() : undefined);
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

  private async takeTurn(): Promise<void> {
    const next = this.encodings.shift() ?? this.decodings.shift();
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
