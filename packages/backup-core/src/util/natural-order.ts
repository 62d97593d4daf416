/** Sorts by name so that `s2` comes before `s10`, the same on every machine. */
export function inNaturalOrder<T>(items: Iterable<T>, nameOf: (item: T) => string): T[] {
  const keyed = Array.from(items, (item) => {
    const name = nameOf(item);
    return {
      item,
      key: `${name.replace(/\d+/g, (digits) => String.fromCharCode(48, digits.length) + digits)}\0${name}`,
    };
  });
  return keyed
    .sort((left, right) => (left.key < right.key ? -1 : Number(left.key > right.key)))
    .map(({ item }) => item);
}
