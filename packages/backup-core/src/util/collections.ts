/** Adds an item to the list under a key. */
export function appendTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Adds an item to a set. False if it was there already. */
export function addIfNew<Item>(set: Set<Item>, item: Item): boolean {
  if (set.has(item)) return false;
  set.add(item);
  return true;
}

export function sumOf<Item>(items: Iterable<Item>, count: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += count(item);
  return sum;
}

export function shuffled<Item>(items: readonly Item[]): Item[] {
  const drawn = items.map((item) => ({ item, place: Math.random() }));
  return drawn.sort((one, other) => one.place - other.place).map(({ item }) => item);
}

/** The first index from `low` on that passes, or else `high`. All those after one that passes must pass too. */
export function firstPassing(low: number, high: number, passes: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How many of the ascending numbers are less than `limit`. */
export function countBelow(ascending: Int32Array | Uint32Array, limit: number): number {
  return firstPassing(0, ascending.length, (at) => ascending[at] >= limit);
}
