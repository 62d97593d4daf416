import { type Value, valueAt } from '../model/column.js';
import type { ResultPage } from './session.js';

/** A row of a listing, by column name. */
export type ListedRow = Readonly<Record<string, Value | undefined>>;

export function rowsOfPage({ names, columns, times }: ResultPage): ListedRow[] {
  return Array.from(times, (_, row) =>
    Object.fromEntries(names.map((name, index) => [name, valueAt(columns[index], row)])),
  );
}
