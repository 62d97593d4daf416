import type { ColumnSchema, EntitiesByName } from '../model/entity.js';
import { type FileSummary, isFloat, type PlacesWanted, type SummaryColumn, type SummaryLayout } from './file-summary.js';

/** Whether a server would round the floats of a TsFile that it has loaded. */

/** The server's default `float_precision`. */
export const STOCK_PLACES = 2;

/** A table does not say how its columns are encoded. */
export function mayRound(column: ColumnSchema): boolean {
  const encoding = column.details?.encoding ?? 'RLE';
  return isFloat(column) && (encoding === 'RLE' || encoding === 'TS_2DIFF');
}

/** Equal declarations are mostly one list, so each is looked through once. */
const roundingColumns = new WeakMap<readonly ColumnSchema[], ReadonlySet<string>>();

/** The columns that a server with this schema may round. */
export function placesWantedBy(schema: EntitiesByName): PlacesWanted {
  return (entity, column) => {
    const columns = schema.get(entity)?.columns;
    if (!columns) return false;
    const names = roundingColumns.get(columns) ?? new Set(columns.filter(mayRound).map(({ name }) => name));
    roundingColumns.set(columns, names);
    return names.has(column);
  };
}

/** When a server compacts, it rounds RLE and TS_2DIFF floats to its own places, however many they were written with. */
export function wouldBeRounded(summary: FileSummary, schema: EntitiesByName, places: number): boolean {
  return hasRoundingColumn(summary, schema, (column) => column.places !== undefined && column.places > places);
}

/** Whether the summary was made before a column was declared with an encoding that rounds. */
export function lacksPlaces(summary: FileSummary, schema: EntitiesByName): boolean {
  return hasRoundingColumn(summary, schema, (column) => column.places === undefined && isFloat(column));
}

function hasRoundingColumn(
  { entries }: FileSummary,
  schema: EntitiesByName,
  isSought: (column: SummaryColumn) => boolean,
): boolean {
  const rounds = placesWantedBy(schema);
  // Thousands of devices have one layout and one declaration.
  const sought = new Map<SummaryLayout, readonly SummaryColumn[]>();
  const cleared = new Map<SummaryLayout, readonly ColumnSchema[]>();
  for (const { name, layout } of entries) {
    if (!sought.has(layout)) sought.set(layout, layout.columns.filter(isSought));
    const columns = sought.get(layout) ?? [];
    const declared = columns.length > 0 ? schema.get(name)?.columns : undefined;
    if (!declared || cleared.get(layout) === declared) continue;
    if (columns.some((column) => rounds(name, column.name))) return true;
    cleared.set(layout, declared);
  }
  return false;
}
