/** Sorts by name so that `s2` comes before `s10`, the same on every machine. */
export function inNaturalOrder<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  const keys = items.map((item) =>
    nameOf(item).replace(/\d+/g, (digits) => String.fromCharCode(48, digits.length) + digits),
  );
  const order = Array.from(keys.keys()).sort((left, right) =>
    keys[left] < keys[right] ? -1 : Number(keys[left] > keys[right]),
  );
  return order.map((index) => items[index]);
}
