import { Observable } from 'rxjs';
import type { Slice, Source } from '../model/slice.js';

/**
 * The slices of a source, opened anew for each subscription. A sink holds each slice that it receives, which keeps the
 * next from coming until it has a free lane. Slices are only descriptions, so an operator that queues them holds no rows.
 */
export function fromSource(open: (signal: AbortSignal) => Promise<Source>): Observable<Slice> {
  return new Observable<Slice>((subscriber) => {
    const stop = new AbortController();
    let hasEnded = false;

    async function emitAll(source: Source): Promise<void> {
      const reading = new Set<Promise<unknown>>();
      let sinkIsReady: Promise<unknown> | undefined;
      const hold: Slice['hold'] = (ready, done) => {
        sinkIsReady = ready;
        reading.add(done);
        void done.then(() => reading.delete(done));
      };
      // An empty slice goes first, so that a sink opens, and gets the catalog, even if no other follows.
      subscriber.next({ origin: source.origin, entities: [], ordered: true, read: noBatches, hold });
      for await (const slice of source.slices()) {
        await sinkIsReady;
        if (stop.signal.aborted) return;
        subscriber.next({ ...slice, hold });
      }
      await Promise.all(reading);
      if (!stop.signal.aborted) await source.finish?.();
    }

    async function run(): Promise<void> {
      const source = await open(stop.signal);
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
