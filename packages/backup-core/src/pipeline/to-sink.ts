import { setMaxListeners } from 'node:events';
import { Observable, type OperatorFunction, type Subscription } from 'rxjs';
import { Gate } from '../util/async.js';
import { BackupError, usage } from '../util/errors.js';
import type { OpenSink, Outcome, Sink } from './sink.js';
import type { Slice } from './source.js';
import { Admission } from './admission.js';
import type { JobEvent } from './events.js';
import { Meter } from './meter.js';

const PROGRESS_EVERY_MS = 250;

export interface RunOptions {
  /** How many slices are written at once. */
  readonly parallel: number;
  /** Aborting it stops the job, which fails with INTERRUPTED once everything is closed. */
  readonly signal?: AbortSignal | undefined;
}

/** Writes slices to a sink, pulling their batches only as fast as it takes them. Unsubscribing stops and closes all. */
export function toSink(open: OpenSink, options: RunOptions): OperatorFunction<Slice, JobEvent> {
  return (slices) =>
    new Observable<JobEvent>((subscriber) => {
      const run = new Run(open, options.parallel, new Meter((event) => subscriber.next(event)));
      const interrupt = (): void =>
        run.stop(
          new BackupError('INTERRUPTED', 'the job was interrupted', {
            hint: 'The same command with --resume finishes it.',
          }),
        );
      options.signal?.addEventListener('abort', interrupt);
      if (options.signal?.aborted) interrupt();
      run.drain(slices).then(
        () => subscriber.complete(),
        (error: unknown) => subscriber.error(error),
      );
      return () => {
        options.signal?.removeEventListener('abort', interrupt);
        interrupt();
      };
    });
}

class Run {
  private readonly controller: AbortController = new AbortController();
  private readonly lanes: Gate;
  private readonly writing: Set<Promise<void>> = new Set();
  private sink: Promise<Sink> | undefined;
  private admission: Admission | undefined;
  private finishSource: Slice['finishSource'];

  constructor(
    private readonly open: OpenSink,
    parallel: number,
    private readonly meter: Meter,
  ) {
    this.lanes = new Gate(parallel);
    setMaxListeners(0, this.controller.signal);
  }

  /** The first reason given is the job's error. */
  stop(reason: unknown): void {
    this.controller.abort(reason);
  }

  async drain(slices: Observable<Slice>): Promise<void> {
    const { signal } = this.controller;
    signal.throwIfAborted();
    const ticker = setInterval(() => this.meter.progress(), PROGRESS_EVERY_MS);
    let outcome: Outcome;
    try {
      await this.receive(slices);
      await Promise.all(this.writing);
      signal.throwIfAborted();
      if (!this.sink) throw usage('no slice reached the sink', 'A filter must let at least one through.');
      await this.finishSource?.();
      outcome = await (await this.sink).finish();
    } catch (error) {
      this.stop(error);
      throw signal.reason;
    } finally {
      clearInterval(ticker);
      await this.sink?.then((sink) => sink.close(), ignore).catch(ignore);
      this.meter.warn();
    }
    this.meter.summarise(outcome);
  }

  private receive(slices: Observable<Slice>): Promise<void> {
    return new Promise((resolve) => {
      this.controller.signal.addEventListener('abort', () => resolve());
      const subscription: Subscription = slices.subscribe({
        next: (slice) => this.accept(slice),
        error: (error: unknown) => this.stop(error),
        complete: resolve,
      });
      this.controller.signal.addEventListener('abort', () => subscription.unsubscribe());
    });
  }

  private accept(slice: Slice): void {
    const { signal } = this.controller;
    const admission = (this.admission ??= new Admission(slice.origin));
    try {
      admission.checkOrigin(slice.origin);
    } catch (error) {
      this.stop(error);
      return;
    }
    this.meter.origin ??= admission.origin;
    this.finishSource ??= slice.finishSource;
    const opening = (this.sink ??= this.open(admission.origin, {
      signal,
      tally: this.meter,
      warn: (message) => void admission.origin.notices.push(message),
    }));
    let begin: () => void;
    const begun = new Promise<void>((resolve) => (begin = resolve));
    const done: Promise<void> = this.lanes
      .pass(async () => {
        const sink = await opening.finally(() => begin());
        signal.throwIfAborted();
        await sink.write(admission.admit(slice));
      })
      .catch((error: unknown) => this.stop(error))
      .finally(() => this.writing.delete(done));
    this.writing.add(done);
    slice.hold?.(begun, done);
  }
}

/** A failure to clean up must not hide the failure that caused it, nor undo a finished job. */
function ignore(): void {}
