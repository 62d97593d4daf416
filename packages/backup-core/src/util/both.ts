/** Something as it was, and as it is: in one backup, and in a later one. */
export interface Both<T> {
  readonly from: T;
  readonly to: T;
}

export function mapBoth<T, R>({ from, to }: Both<T>, change: (own: T, side: keyof Both<T>) => R): Both<R> {
  return { from: change(from, 'from'), to: change(to, 'to') };
}

/** The later, or else the earlier. */
export function latestOf<T>({ from, to }: Both<T | undefined>): T {
  return (to ?? from) as T;
}

/** Items of equal names side by side: those of the first list in its order, and then the rest. */
export function pairByName<T>(
  lists: Both<readonly T[]>,
  nameOf: (item: T) => string,
): Map<string, Both<T | undefined>> {
  const pairs = new Map<string, Both<T | undefined>>(lists.from.map((from) => [nameOf(from), { from, to: undefined }]));
  for (const to of lists.to) pairs.set(nameOf(to), { from: pairs.get(nameOf(to))?.from, to });
  return pairs;
}
