import type { Observable } from 'rxjs';
import type { Batch } from '../model/batch.js';
import { type Value, valueAt } from '../model/column.js';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import { awaitedLater } from '../util/async.js';
import type { WarningEvent } from './events.js';
import type { Sink, SinkContext } from './sink.js';
import type { Origin, Slice } from './source.js';
import { toSink } from './to-sink.js';

export interface ReadOptions {
  /** Aborting it closes the source, and the loop then fails with INTERRUPTED. */
  readonly signal?: AbortSignal | undefined;
  readonly onWarning?: ((warning: WarningEvent) => void) | undefined;
}

export interface TimedBatch extends Batch {
  /** The unit of the times, and of TIMESTAMP values. */
  readonly precision: Precision;
}

export interface Row {
  readonly entity: Entity;
  readonly time: bigint;
  /** The unit of the time, and of TIMESTAMP values. */
  readonly precision: Precision;
  /** By column, with a table's tags and attributes. INT64 and TIMESTAMP values are bigints, and a missing one is null. */
  readonly values: Record<string, Value>;
}

/** The batches of a source, each fetched only when it is asked for. However the loop ends, the source is closed first. */
export async function* readBatches(slices: Observable<Slice>, options: ReadOptions = {}): AsyncGenerator<TimedBatch> {
  const leaving = new AbortController();
  const signal = AbortSignal.any(options.signal ? [leaving.signal, options.signal] : [leaving.signal]);
  const hatch = new Hatch<TimedBatch>();
  const open = (origin: Origin, context: SinkContext): Promise<Sink> =>
    Promise.resolve(sinkInto(hatch, origin, context));
  const job = slices.pipe(toSink(open, { parallel: 1, signal })).forEach((event) => {
    if (event.type === 'warning') options.onWarning?.(event);
  });
  const ended = awaitedLater(job.finally(() => hatch.close()));
  try {
    for (let batch = await hatch.take(); batch; batch = await hatch.take()) yield batch;
    await ended;
  } finally {
    leaving.abort();
    await ended.catch(() => undefined);
  }
}

/** An object for each row of some batches. */
export async function* rowsOfBatches(batches: AsyncIterable<TimedBatch>): AsyncGenerator<Row> {
  for await (const { entity, times, columns, precision } of batches) {
    const names = entity.columns.map(({ name }) => name);
    // A copy of this has each name as a property of its own, be it `__proto__`.
    const blank: Record<string, Value> = Object.fromEntries(names.map((name) => [name, null]));
    for (let row = 0; row < times.length; row++) {
      const values = { ...blank };
      for (let place = 0; place < names.length; place++) values[names[place]] = valueAt(columns[place], row);
      yield { entity, time: times[row], precision, values };
    }
  }
}

function sinkInto(hatch: Hatch<TimedBatch>, { precision }: Origin, { signal }: SinkContext): Sink {
  return {
    async write(slice) {
      // A roster's rows stand for devices that have none.
      const starts = slice.entities.map(({ kind }) => (kind === 'roster' ? 'skip' : undefined));
      for await (const batch of slice.read({ signal, starts })) await hatch.give({ ...batch, precision }, signal);
    },
    finish: () => Promise.resolve({}),
    close: () => Promise.resolve(),
  };
}

/** Passes items from one giver to one taker. The giver goes on only when the taker asks for the next. */
class Hatch<Item> {
  private taker: ((item: Item | undefined) => void) | undefined;
  private giver: (() => void) | undefined;
  private isClosed: boolean = false;

  /** Undefined once it is closed. */
  take(): Promise<Item | undefined> {
    if (this.isClosed) return Promise.resolve(undefined);
    const taking = new Promise<Item | undefined>((resolve) => (this.taker = resolve));
    this.giver?.();
    return taking;
  }

  /** The taker is waiting by now: it asked before the first item was fetched, and again before each later one. */
  async give(item: Item, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const wake = (): void => this.giver?.();
    signal.addEventListener('abort', wake);
    await new Promise<void>((resolve) => {
      this.giver = resolve;
      this.taker?.(item);
    });
    signal.removeEventListener('abort', wake);
    signal.throwIfAborted();
  }

  close(): void {
    this.isClosed = true;
    this.taker?.(undefined);
  }
}
