import { type Batch, batchBytes } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import type { Start } from '../../model/row-key.js';
import { awaitedLater } from '../../util/async.js';
import { appendTo, sumOf } from '../../util/collections.js';
import type { ReadRequest, Slice } from '../source.js';

const WINDOW_BYTES = 4 << 20;
/** A window that turns out larger is given up, and its devices are read again in smaller ones. */
const MOST_WINDOW_BYTES = 16 << 20;
const MOST_WINDOW_DEVICES = 500;
const MOST_GROWTH = 16;

/** An entity, where a slice has it. */
export interface Place {
  readonly slice: Slice;
  /** How many slices the source gave before this one. */
  readonly turn: number;
  readonly index: number;
  readonly start?: Start;
}

export function entityAt({ slice, index }: Place): Entity {
  return slice.entities[index];
}

/** The batches of some entities of one slice, in the slice's own order. */
export async function* readPlaces(places: readonly Place[], request: ReadRequest): AsyncGenerator<Batch> {
  const { slice } = places[0];
  const starts = slice.entities.map((): Start => 'skip');
  for (const { index, start } of places) starts[index] = start;
  const wanted = new Set(places.map(entityAt));
  // A source may give what it was told to skip.
  for await (const batch of slice.read({ ...request, starts })) if (wanted.has(batch.entity)) yield batch;
}

export function bySlice(places: readonly Place[]): Place[][] {
  const groups = new Map<Slice, Place[]>();
  for (const place of places) appendTo(groups, place.slice, place);
  return [...groups.values()];
}

/**
 * The batches of some devices in the order given, whatever slices they lie in. A large device is streamed. Small ones
 * are read a window at a time, since a read for each would cost more than its rows.
 */
export async function* readInOrder(places: readonly Place[], request: ReadRequest): AsyncGenerator<Batch> {
  let [at, size] = [0, 1];
  let ahead: Promise<Batch[] | undefined> | undefined;
  const advance = (bytes: number): void => {
    at += size;
    const fitting = Math.floor((size * WINDOW_BYTES) / Math.max(1, bytes));
    size = Math.max(1, Math.min(fitting, size * MOST_GROWTH, MOST_WINDOW_DEVICES));
    const isHeld = at < places.length && bytes <= MOST_WINDOW_BYTES / 2;
    ahead = isHeld ? awaitedLater(readWindow(places.slice(at, at + size), request)) : undefined;
  };
  try {
    while (at < places.length) {
      const held = await ahead;
      if (held) {
        advance(sumOf(held, batchBytes));
        yield* held;
        continue;
      }
      size = 1;
      let bytes = 0;
      for await (const batch of readPlaces([places[at]], request)) {
        bytes += batchBytes(batch);
        yield batch;
      }
      advance(bytes);
    }
  } finally {
    await Promise.allSettled([ahead]);
  }
}

/** Undefined if the rows are too many to hold. */
async function readWindow(places: readonly Place[], request: ReadRequest): Promise<Batch[] | undefined> {
  const held = new Map<Entity, Batch[]>();
  let bytes = 0;
  for (const group of bySlice(places)) {
    for await (const batch of readPlaces(group, request)) {
      bytes += batchBytes(batch);
      if (bytes > MOST_WINDOW_BYTES) return undefined;
      appendTo(held, batch.entity, batch);
    }
  }
  return places.flatMap((place) => held.get(entityAt(place)) ?? []);
}
