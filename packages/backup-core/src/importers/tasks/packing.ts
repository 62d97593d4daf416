import { appendTo } from '../../util/collections.js';

export const TASK_ENTITIES = 256;

/** Puts small neighbours together, if they are alike in being ordered. `fill` is the part of a task that one fills. */
export function packed<T>(items: readonly T[], isOrdered: (item: T) => boolean, fill: (item: T) => number): T[][] {
  const tasks: T[][] = [];
  let filled = 0;
  for (const item of items) {
    const last = tasks.at(-1);
    filled += fill(item);
    if (last && filled <= 1 && isOrdered(last[0]) === isOrdered(item)) last.push(item);
    else {
      tasks.push([item]);
      filled = fill(item);
    }
  }
  return tasks;
}

/** The sets of files that are joined by sharing an entity, each in the order given. */
export function connected<T extends { entities: ReadonlyMap<string, unknown> }>(files: readonly T[]): T[][] {
  const leaders = files.map((_, index) => index);
  const leaderOf = (index: number): number => {
    while (leaders[index] !== index) {
      leaders[index] = leaders[leaders[index]];
      index = leaders[index];
    }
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
