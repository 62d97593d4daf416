import { sumOf } from '../util/collections.js';
import { type Batch, batchBytes, lowerBound, sliceBatch } from './batch.js';
import type { Extent } from './entity.js';
import { overlay, type Piece, type Precedence } from './merge.js';
import { MAX_TIME, MIN_TIME } from './precision.js';
import { earlier, overlaps, type TimeRange } from './time-set.js';

export interface SomeRows {
  readonly batch: Batch;
  /** Whether more may follow. */
  readonly hasMore: boolean;
}

/** Rows of one device that can be read from any time on. No row lies outside its extent. */
export interface SeekableLayer extends Extent {
  readonly name: string;
  /** Its first rows within a range, about as many as `part` of a window's memory holds. Undefined if it has none. */
  firstRows(range: TimeRange, part: number): Promise<SomeRows | undefined>;
}

/**
 * As `mergeByTime`, but reads one layer at a time, a window of time after another, and keeps nothing of a layer in
 * between. It suits many layers of many columns, whose readers would not fit in memory side by side.
 */
export async function* mergeInWindows<L extends SeekableLayer>(
  layers: readonly L[],
  precedence: Precedence<L>,
  windowBytes: number,
): AsyncGenerator<Batch> {
  const byFirst = layers
    .map((layer, age) => ({ layer, age, part: partOf(layer, layers) }))
    .sort((left, right) => Number(left.layer.first - right.layer.first));
  for (let first = MIN_TIME; first <= MAX_TIME;) {
    const read: (Piece<L> & { readonly age: number })[] = [];
    let last = MAX_TIME;
    let bytes = 0;
    for (const { layer, age, part } of byFirst) {
      if (bytes > windowBytes && layer.first > first) last = earlier(last, layer.first - 1n);
      if (layer.first > last) break;
      const rows = layer.last < first ? undefined : await layer.firstRows({ first, last }, part);
      if (!rows) continue;
      const { batch, hasMore } = rows;
      read.push({ layer, age, batch });
      bytes += batchBytes(batch);
      if (hasMore) last = batch.times[batch.times.length - 1];
    }
    const pieces = read
      .sort((left, right) => left.age - right.age)
      .map(({ layer, batch }) => ({ layer, batch: sliceBatch(batch, 0, lowerBound(batch.times, last + 1n)) }))
      .filter(({ batch }) => batch.times.length > 0);
    if (pieces.length > 0) yield overlay(pieces, precedence);
    first = last + 1n;
  }
}

/** By its points, so that layers which overlap reach about equally far. */
function partOf(layer: SeekableLayer, layers: readonly SeekableLayer[]): number {
  const beside = layers.filter((other) => overlaps([layer], other));
  return (layer.points + 1) / sumOf(beside, ({ points }) => points + 1);
}
