import { setMaxListeners } from 'node:events';
import { Observable, type OperatorFunction, type Subscription } from 'rxjs';
import { Gate } from '../util/async.js';
import { interrupted, usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import type { JobEvent } from './events.js';
import { JobCounter } from './job-counter.js';
import { shortcutOf } from './shortcut.js';
import { SinkInputCheck } from './sink-input-check.js';
import type { OpenSink, Outcome, Sink } from './sink.js';
import type { Origin, Slice, SourceControl } from './source.js';
import { beginWaiting } from './waiting-sinks.js';
import { distinctWarnings } from './warnings.js';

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
      const run = new Run(open, options.parallel, new JobCounter((event) => subscriber.next(event)));
      const interrupt = (): void => run.stop(interrupted());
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
    }).pipe(distinctWarnings);
}

class Run {
  private readonly controller: AbortController = new AbortController();
  private readonly lanes: Gate;
  private readonly writing: Set<Promise<void>> = new Set();
  private sink: Promise<Sink> | undefined;
  private inputCheck: SinkInputCheck | undefined;
  private source: SourceControl | undefined;
  private closeSource: (() => Promise<void>) | undefined;
  private warnings: Subscription | undefined;

  constructor(
    private readonly open: OpenSink,
    parallel: number,
    private readonly counter: JobCounter,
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
    const ticker = setInterval(() => this.counter.progress(), PROGRESS_EVERY_MS);
    let outcome: Outcome;
    try {
      await this.receive(slices);
      await Promise.all(this.writing);
      signal.throwIfAborted();
      if (!this.sink) throw usage('no slice reached the sink', 'A filter must let at least one through.');
      await this.source?.finish();
      outcome = await (await this.sink).finish();
    } catch (error) {
      this.stop(error);
      throw signal.reason;
    } finally {
      clearInterval(ticker);
      await this.sink?.then((sink) => sink.close(), ignore).catch(ignore);
      await this.closeSource?.().catch(ignore);
      this.warnings?.unsubscribe();
    }
    this.counter.summarise(outcome);
  }

  private receive(slices: Observable<Slice>): Promise<void> {
    const endWaiting = beginWaiting();
    return new Promise<void>((resolve) => {
      this.controller.signal.addEventListener('abort', () => resolve());
      const subscription: Subscription = slices.subscribe({
        next: (slice) => {
          this.accept(slice);
          endWaiting();
        },
        error: (error: unknown) => this.stop(error),
        complete: resolve,
      });
      this.controller.signal.addEventListener('abort', () => subscription.unsubscribe());
    }).finally(endWaiting);
  }

  private accept(slice: Slice): void {
    const { signal } = this.controller;
    const inputCheck = (this.inputCheck ??= new SinkInputCheck(slice.origin));
    try {
      inputCheck.checkOrigin(slice.origin);
    } catch (error) {
      this.stop(error);
      return;
    }
    const opening = (this.sink ??= this.openSink(inputCheck.origin, slice));
    let begin: () => void;
    const begun = new Promise<void>((resolve) => (begin = resolve));
    const done: Promise<void> = this.lanes
      .pass(async () => {
        const sink = await opening.finally(() => begin());
        signal.throwIfAborted();
        await sink.write(inputCheck.admit(slice));
      })
      .catch((error: unknown) => this.stop(error))
      .finally(() => this.writing.delete(done));
    this.writing.add(done);
    slice.control?.hold(begun);
  }

  private openSink(origin: Origin, first: Slice): Promise<Sink> {
    const { signal } = this.controller;
    const warn: Warn = (code, message) => this.counter.warn(code, message);
    this.counter.origin = origin;
    this.source = first.control;
    this.closeSource = first.control?.keepOpen(signal);
    this.warnings = origin.warnings?.subscribe(({ code, message }) => warn(code, message));
    return this.open(origin, { signal, tally: this.counter, warn, shortcut: shortcutOf(first) });
  }
}

/** A failure to clean up must not hide the failure that caused it, nor undo a finished job. */
function ignore(): void {}
