import { damaged } from '../util/errors.js';
import { SortedQueue } from '../util/sorted-queue.js';
import { type Batch, lowerBound, sliceBatch } from './batch.js';
import { concatColumns, NO_ROW, takeRows } from './column-rows.js';
import { type Column, sameCell, wordsOf } from './column.js';
import { describePlace, describeValue } from './describe.js';
import { compareDevices, type DeviceKey } from './device-order.js';
import { DeviceStream } from './device-stream.js';
import { uniteAll } from './join.js';
import { MIN_TIME } from './precision.js';
import { compareTimes } from './row-key.js';
import { earlier } from './time-set.js';

/** Rows of one device, ascending by time. All the layers of a merge have the same entity. */
export interface Layer {
  readonly name: string;
  /** No row is earlier. The batches are not pulled until the merge has come this far. */
  readonly first: bigint;
  readonly batches: AsyncIterator<Batch>;
}

export interface Precedence<L> {
  /** Whether a layer is known to be newer than another, which stands before it in the list. */
  overrides(later: L, before: L): boolean;
  /** What the user can do about two values of which neither is known to be newer. */
  readonly hint: string;
}

interface Stream<L> {
  readonly layer: L;
  readonly age: number;
  /** What is left of its last batch. */
  head: Batch | undefined;
  /** No row that is still to come is earlier. */
  next: bigint;
}

/** What one layer gives to a merged batch. */
interface Piece<L> {
  readonly layer: L;
  readonly batch: Batch;
}

/**
 * Gives each time once, and in each cell the value of the newest layer that has one. `layers` are listed oldest
 * first. Holds one batch of each layer that has begun and not ended.
 */
export async function* mergeByTime<L extends Layer>(
  layers: readonly L[],
  precedence: Precedence<L>,
): AsyncGenerator<Batch> {
  const waiting = new SortedQueue<Stream<L>>((left, right) => Number(left.next - right.next));
  layers.forEach((layer, age) => waiting.add({ layer, age, head: undefined, next: layer.first }));
  try {
    for (;;) {
      const { due, horizon } = await takeDue(waiting);
      if (horizon === undefined) return;
      const pieces: Piece<L>[] = [];
      for (const stream of due.sort((left, right) => left.age - right.age)) {
        const head = stream.head as Batch;
        const rows = lowerBound(head.times, horizon + 1n);
        pieces.push({ layer: stream.layer, batch: sliceBatch(head, 0, rows) });
        stream.head = rows < head.times.length ? sliceBatch(head, rows) : undefined;
        stream.next = stream.head ? stream.head.times[0] : horizon + 1n;
        waiting.add(stream);
      }
      yield overlay(pieces, precedence);
    }
  } finally {
    for (const { batches } of layers) await batches.return?.();
  }
}

/** The streams that have rows up to the horizon, which is the last time that all of them can see. */
async function takeDue<L extends Layer>(
  waiting: SortedQueue<Stream<L>>,
): Promise<{ due: Stream<L>[]; horizon: bigint | undefined }> {
  const due: Stream<L>[] = [];
  let horizon: bigint | undefined;
  for (let stream = waiting.least; stream; stream = waiting.least) {
    if (horizon !== undefined && stream.next > horizon) break;
    waiting.take();
    if (stream.head) {
      const last = stream.head.times[stream.head.times.length - 1];
      horizon = earlier(horizon ?? last, last);
      due.push(stream);
      continue;
    }
    const pulled = await stream.layer.batches.next();
    if (!pulled.done) waiting.add({ ...stream, head: pulled.value, next: pulled.value.times[0] });
  }
  return { due, horizon };
}

/** Merges batches of one device that are at hand, the oldest first. */
function overlay<L extends Pick<Layer, 'name'>>(pieces: readonly Piece<L>[], precedence: Precedence<L>): Batch {
  if (pieces.length === 1) return pieces[0].batch;
  const times = uniteAll(
    pieces.map(({ batch }) => batch.times),
    Infinity,
  );
  const rows = pieces.map(({ batch }) => rowsAt(batch.times, times));
  const { entity } = pieces[0].batch;
  const columns = entity.columns.map((_, index) => {
    const all = concatColumns(pieces.map(({ batch }) => batch.columns[index]));
    const { picks, owners } = newestCells(all, rows, times.length);
    const merged = takeRows(all, picks);
    checkKnown(pieces, rows, { index, merged, owners }, precedence);
    return merged;
  });
  return { entity, times, columns };
}

/** Where each of `own` stands among `times`. */
function rowsAt(own: BigInt64Array, times: BigInt64Array): Int32Array {
  const rows = new Int32Array(own.length);
  const [wanted, all] = [wordsOf(own), wordsOf(times)];
  for (let at = 0, row = 0; at < own.length; at++) {
    while (compareTimes(all, row, wanted, at) < 0) row++;
    rows[at] = row;
  }
  return rows;
}

/** For each merged row, the last cell of `all` that has a value for it, and the piece that this comes from. */
function newestCells(
  { nulls }: Column,
  rows: readonly Int32Array[],
  count: number,
): { picks: Int32Array; owners: Int32Array } {
  const picks = new Int32Array(count).fill(NO_ROW);
  const owners = new Int32Array(count);
  let cell = 0;
  rows.forEach((own, piece) => {
    for (let at = 0; at < own.length; at++, cell++) {
      if (nulls?.[cell]) continue;
      picks[own[at]] = cell;
      owners[own[at]] = piece;
    }
  });
  return { picks, owners };
}

interface MergedColumn {
  readonly index: number;
  readonly merged: Column;
  readonly owners: Int32Array;
}

/** A value may be dropped only if it equals the one that is kept, or if a layer known to be newer replaced it. */
function checkKnown<L extends Pick<Layer, 'name'>>(
  pieces: readonly Piece<L>[],
  rows: readonly Int32Array[],
  { index, merged, owners }: MergedColumn,
  precedence: Precedence<L>,
): void {
  const hasValue = ({ batch }: Piece<L>, time: bigint): boolean => {
    const row = lowerBound(batch.times, time);
    return batch.times[row] === time && !batch.columns[index].nulls?.[row];
  };
  pieces.forEach(({ layer, batch }, piece) => {
    const column = batch.columns[index];
    let knownNewer = piece;
    for (let at = 0; at < batch.times.length; at++) {
      const row = rows[piece][at];
      const owner = owners[row];
      if (owner === piece || owner === knownNewer || column.nulls?.[at] || sameCell(column, at, merged, row)) continue;
      if (precedence.overrides(pieces[owner].layer, layer)) {
        knownNewer = owner;
        continue;
      }
      const time = batch.times[at];
      if (pieces.slice(piece + 1).some((other) => precedence.overrides(other.layer, layer) && hasValue(other, time)))
        continue;
      throw damaged(
        `${describePlace(batch, at, index)} is ${describeValue(column, at)} in ${layer.name} but ` +
          `${describeValue(merged, row)} in ${pieces[owner].layer.name}, and nothing shows which was written last`,
        precedence.hint,
      );
    }
  });
}

/** Merges two ordered streams of one entity by tags and time. Where both have a value, that of `newer` is kept. */
export async function* mergeByKey(older: AsyncIterable<Batch>, newer: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  const streams: DeviceStream[] = [];
  try {
    for (const batches of [older, newer]) streams.push(await DeviceStream.open(batches));
    for (;;) {
      const [key] = streams.flatMap(({ next }) => (next ? [next.key] : [])).sort(compareDevices) as (
        DeviceKey | undefined
      )[];
      if (!key) return;
      const layers = streams
        .filter(({ next }) => next && compareDevices(next.key, key) === 0)
        .map((stream): Layer => ({ name: '', first: MIN_TIME, batches: stream.take() }));
      yield* mergeByTime(layers, { overrides: () => true, hint: '' });
    }
  } finally {
    for (const stream of streams) await stream.close();
  }
}
