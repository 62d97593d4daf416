import { someOf } from '../../util/errors.js';

/** Where a column is among some names, as written or else in another letter case; -1 if nowhere. */
export function findName(names: readonly string[], wanted: string): number {
  const exact = names.indexOf(wanted);
  return exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === wanted.toLowerCase());
}

/** The one column of this name, or those that it lists with commas. Undefined if one is missing. */
export function findNames(names: readonly string[], wanted: string): number[] | undefined {
  const cells: number[] = [];
  const parts = wanted.split(',');
  // A name may hold commas too, so the longest that fits is taken.
  for (let start = 0, end = parts.length; start < parts.length; end--) {
    if (end === start) return undefined;
    const cell = findName(names, parts.slice(start, end).join(',').trim());
    if (cell < 0) continue;
    cells.push(cell);
    [start, end] = [end, parts.length + 1];
  }
  return cells;
}

/** In lower case, without spaces and joining marks, and without a unit or a remark in brackets. */
export function bareName(name: string): string {
  return name.length > 40 ? '' : name.toLowerCase().replace(/[(（[].*|[\s_@#/-]/g, '');
}

/** For a message. */
export function quotedNames(names: readonly string[]): string {
  return someOf(
    names.map((name) => JSON.stringify(name.slice(0, 60))),
    12,
  );
}
