import { Observable, ReplaySubject, type Subject } from 'rxjs';
import type { Warn, Warning } from '../util/warnings.js';
import type { Origin, Slice, Source, SourceControl } from './source.js';
import { endOfWaiting } from './waiting-sinks.js';

/**
 * The slices of a source, opened anew for each subscription. A sink holds each slice that it receives, which keeps the
 * next from coming until it has a free lane. Slices are only descriptions, so an operator that queues them holds no rows.
 */
export function fromSource(
  open: (signal: AbortSignal, warn: Warn) => Promise<Source>,
  warnWhileOpening?: Warn,
): Observable<Slice> {
  return new Observable<Slice>((subscriber) => {
    const emitter = new SliceEmitter((slice) => subscriber.next(slice));
    emitter.run(open, warnWhileOpening).then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => emitter.stopUnlessEnded();
  });
}

/** One subscription to a source. */
class SliceEmitter {
  private readonly controller: AbortController = new AbortController();
  private readonly warnings: Subject<Warning> = new ReplaySubject();
  private sinkIsReady: Promise<unknown> | undefined;
  /** The emitter itself, and each sink that keeps the source open. */
  private users: number = 1;
  private hasEnded: boolean = false;
  private onKeptOpen: (() => void) | undefined;

  constructor(private readonly emit: (slice: Slice) => void) {}

  async run(open: Parameters<typeof fromSource>[0], warnWhileOpening: Warn | undefined): Promise<void> {
    const warnInTurn: Warn = (code, message) => this.warnings.next({ code, message });
    let warn = warnWhileOpening ?? warnInTurn;
    const source = await open(this.controller.signal, (code, message) => warn(code, message));
    warn = warnInTurn;
    try {
      await this.emitAll(source);
    } catch (error) {
      await this.release(source);
      throw error;
    }
    await this.handOver(source);
    this.hasEnded = true;
  }

  stopUnlessEnded(): void {
    if (!this.hasEnded) this.controller.abort();
  }

  private async emitAll(source: Source): Promise<void> {
    const { files } = source;
    const control = this.controlOf(source);
    const origin: Origin = { ...source.origin, warnings: this.warnings };
    const shortcut = files && { standsFor: noBatches, files, readRest: noBatches };
    // An empty slice goes first, so that a sink opens, and gets the catalog, even if no other follows.
    this.emit({ origin, entities: [], ordered: true, read: noBatches, control, shortcut });
    for await (const slice of source.slices()) {
      await this.untilReady();
      if (this.controller.signal.aborted) return;
      this.emit({ ...slice, origin: slice.origin === source.origin ? origin : slice.origin, control });
    }
    // The source must not close before a sink that is behind a holding stage can keep it open.
    await this.untilReady();
  }

  /** A stage that lets a slice go may hand it to another that holds it too. */
  private async untilReady(): Promise<void> {
    let awaited: Promise<unknown> | undefined;
    while (awaited !== this.sinkIsReady) {
      awaited = this.sinkIsReady;
      await awaited;
    }
  }

  private controlOf(source: Source): SourceControl {
    let finishing: Promise<void> | undefined;
    return {
      hold: (ready) => void (this.sinkIsReady = ready),
      keepOpen: (signal) => {
        this.users++;
        this.onKeptOpen?.();
        signal.addEventListener('abort', () => this.controller.abort());
        return () => this.release(source);
      },
      finish: () => (finishing ??= source.finish?.() ?? Promise.resolve()),
    };
  }

  /** An operator may delay all the slices until the source has ended, so it stays open for a sink that may yet get them. */
  private async handOver(source: Source): Promise<void> {
    const waiting = this.users === 1 && !this.controller.signal.aborted ? endOfWaiting() : undefined;
    if (!waiting) return this.release(source);
    const keptOpen = new Promise<void>((resolve) => (this.onKeptOpen = resolve));
    // The subscription is over by then, so nobody is left to hear of a failure to close.
    Promise.race([keptOpen, waiting])
      .then(() => this.release(source))
      .catch(() => undefined);
  }

  private async release(source: Source): Promise<void> {
    if (--this.users === 0) await source.close?.();
  }
}

export async function* noBatches(): AsyncGenerator<never> {}
