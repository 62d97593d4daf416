import type { Sink, SinkContext } from '../model/sink.js';

/** Names what a job would write, without reading a row. */
export function dryRunSink({ tally }: SinkContext, close: () => void): Sink {
  return {
    write({ entities }) {
      for (const entity of entities) {
        tally.moved(entity.extent?.points ?? 0, 0);
        tally.entityDone(entity, entity.extent?.points ?? 0);
      }
      return Promise.resolve();
    },
    finish: () => Promise.resolve({ dryRun: true }),
    close() {
      close();
      return Promise.resolve();
    },
  };
}
