import { Observable } from 'rxjs';
import type { Warn } from '../util/retry.js';
import type { Slice, Source } from './source.js';

/**
 * The slices of a source, opened anew for each subscription. A sink holds each slice that it receives, which keeps the
 * next from coming until it has a free lane. Slices are only descriptions, so an operator that queues them holds no rows.
 */
export function fromSource(
  open: (signal: AbortSignal, warn: Warn) => Promise<Source>,
  warnWhileOpening?: Warn,
): Observable<Slice> {
  return new Observable<Slice>((subscriber) => {
    const stop = new AbortController();
    let hasEnded = false;

    async function emitAll(source: Source): Promise<void> {
      const reading = new Set<Promise<unknown>>();
      let sinkIsReady: Promise<unknown> | undefined;
      const seen = { holds: 0, isHeldAtOnce: false };
      let finishing: Promise<void> | undefined;
      const finishSource = (): Promise<void> => (finishing ??= source.finish?.() ?? Promise.resolve());
      const hold: Slice['hold'] = (ready, done) => {
        sinkIsReady = ready;
        if (!done) return;
        seen.holds++;
        reading.add(done);
        void done.then(() => reading.delete(done));
      };
      const emit = (slice: Slice): void => {
        const before = seen.holds;
        subscriber.next({ ...slice, hold, finishSource });
        seen.isHeldAtOnce ||= seen.holds > before;
      };
      // An empty slice goes first, so that a sink opens, and gets the catalog, even if no other follows.
      emit({ origin: source.origin, entities: [], ordered: true, read: noBatches });
      for await (const slice of source.slices()) {
        await sinkIsReady;
        if (stop.signal.aborted) return;
        emit(slice);
      }
      await Promise.all(reading);
      // Behind an operator that delays slices, some are still to be read, and the sink says when they have been.
      if (seen.isHeldAtOnce && !stop.signal.aborted) await finishSource();
    }

    async function run(): Promise<void> {
      let warn = warnWhileOpening;
      const source = await open(stop.signal, (message) => warn?.(message));
      warn = (message) => void source.origin.notices.push(message);
      try {
        await emitAll(source);
      } finally {
        source.close?.();
      }
      // Slices that no sink held yet stay readable.
      hasEnded = true;
      subscriber.complete();
    }

    run().catch((error: unknown) => subscriber.error(error));
    return () => {
      if (!hasEnded) stop.abort();
    };
  });
}

async function* noBatches(): AsyncGenerator<never> {}
