import type { Slice } from '../../pipeline/source.js';
import { appendTo } from '../../util/collections.js';
import { withPlace } from '../../util/errors.js';

export const SLICE_ENTITIES = 256;

export type SliceContent = Omit<Slice, 'origin'>;

/** Puts small neighbours together, if they are alike in being ordered. `share` is the part of a slice that one fills. */
export function packed<T>(items: readonly T[], isOrdered: (item: T) => boolean, share: (item: T) => number): T[][] {
  const slices: T[][] = [];
  let filled = 0;
  for (const item of items) {
    const last = slices.at(-1);
    filled += share(item);
    if (last && filled <= 1 && isOrdered(last[0]) === isOrdered(item)) last.push(item);
    else {
      slices.push([item]);
      filled = share(item);
    }
  }
  return slices;
}

/** Puts a file's name on the failures of reading it. */
export async function* named<T>(file: string, items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    throw withPlace(file, error);
  }
}

/** The sets of files that are joined by sharing an entity, each in the order given. */
export function connected<T extends { entities: ReadonlyMap<string, unknown> }>(files: readonly T[]): T[][] {
  const leaders = files.map((_, index) => index);
  const leaderOf = (index: number): number => {
    while (leaders[index] !== index) index = leaders[index] = leaders[leaders[index]];
    return index;
  };
  const firstHolders = new Map<string, number>();
  files.forEach(({ entities }, index) => {
    for (const key of entities.keys()) {
      const first = firstHolders.get(key) ?? index;
      firstHolders.set(key, first);
      leaders[leaderOf(index)] = leaderOf(first);
    }
  });
  const sets = new Map<number, T[]>();
  files.forEach((file, index) => {
    appendTo(sets, leaderOf(index), file);
  });
  return [...sets.values()];
}
