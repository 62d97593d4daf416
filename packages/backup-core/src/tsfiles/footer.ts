import type { ColumnSchema, EntitiesByName, Entity, Extent } from '../model/entity.js';
import { parsePath } from '../model/path.js';
import { isAllTime, overlaps } from '../model/time-set.js';
import { quoteNode } from '../sql/quoting.js';
import { hasCode } from '../util/errors.js';
import { type Deletion, Deletions } from './deletions.js';
import type { FileSummary, SummaryColumn, SummaryEntry, SummaryLayout } from './file-summary.js';
import { STOCK_PLACES, wouldBeRounded } from './rounding.js';

/** What a TsFile says of itself. Deleted and overwritten points count too. */
export interface Footer extends Pick<FileSummary, 'deviceBytes' | 'bodyBytes'> {
  /** By the name of the device or table. */
  readonly extents: ReadonlyMap<string, Extent>;
  /**
   * The points of each device or table that no deletion touches. Undefined if loading the file would not give its
   * values back: the schema lacks something in it or declares that otherwise, or the target would round them.
   */
  readonly intact: ReadonlyMap<string, number> | undefined;
}

/** What a list of deletions leaves of an entry. Only a deletion for all time takes a column or the rows away. */
interface Remains {
  readonly columns: readonly SummaryColumn[];
  readonly hasRows: boolean;
  readonly isTouched: boolean;
}

/** `deletions` is the file's list of them, or no list. */
export function footerOf(summary: FileSummary, deletions: readonly Buffer[], schema: EntitiesByName): Footer {
  const { entries, deviceBytes, bodyBytes } = summary;
  const extents = new Map<string, Extent>();
  for (const { name, extent } of entries) if (extent) extents.set(name, extent);
  return { extents, deviceBytes, bodyBytes, intact: intactPoints(summary, deletions, schema) };
}

function intactPoints(summary: FileSummary, lists: readonly Buffer[], schema: EntitiesByName): Footer['intact'] {
  if (summary.hasUnknownParts || wouldBeRounded(summary, schema, STOCK_PLACES)) return undefined;
  const deletions = lists.length > 0 ? readDeletions(lists) : undefined;
  if (lists.length > 0 && !deletions) return undefined;
  const intact = new Map<string, number>();
  const fitting = new Map<readonly SummaryColumn[], readonly ColumnSchema[]>();
  for (const entry of summary.entries) {
    const { name, layout, extent } = entry;
    if (layout.table !== undefined && !extent) continue;
    const { columns, hasRows, isTouched } = remainsOf(entry, deletions, summary);
    if (layout.table === undefined && columns.length === 0) continue;
    const now = schema.get(name);
    if (now?.kind === 'device' && now.aligned !== layout.aligned) return undefined;
    if (!now || fitting.get(columns) !== now.columns) {
      if (now && !fits(columns, now)) return undefined;
      // A dropped table is still described, but has no rows.
      if (now && isDeclared(columns, now)) fitting.set(columns, now.columns);
      else if (hasRows) return undefined;
    }
    if (extent && !isTouched && !entry.hasOverlaps) intact.set(name, extent.points);
  }
  return intact;
}

/** Undefined if they are of a kind that is not known here. */
function readDeletions(lists: readonly Buffer[]): Deletions | undefined {
  try {
    return new Deletions(lists);
  } catch (error) {
    if (!hasCode(error, 'DAMAGED')) throw error;
    return undefined;
  }
}

function remainsOf(entry: SummaryEntry, deletions: Deletions | undefined, { bodyBytes }: FileSummary): Remains {
  const { name, layout, extent } = entry;
  const whole = { columns: layout.columns, hasRows: extent !== undefined, isTouched: false };
  if (!deletions) return whole;
  const touches = (deletion: Deletion): boolean => extent !== undefined && overlaps([deletion], extent);
  const erases = (deletion: Deletion): boolean => isAllTime([deletion]) && deletion.before >= bodyBytes;
  if (layout.table !== undefined) {
    const own = deletions.ofTable(layout.table);
    const erasing = own.filter((deletion) => deletion.isOfEveryDevice && erases(deletion));
    const isTouched = own.some(touches);
    if (erasing.some(({ columns }) => columns.size === 0)) return { ...whole, hasRows: false, isTouched };
    // A server that drops a column deletes it for all time and leaves the rows.
    const columns = columnsLeft(layout, (column) => erasing.some((deletion) => deletion.columns.has(column)));
    return { ...whole, columns, isTouched };
  }
  const ofStoredName = deletions.of({ nodes: parsePath(name) });
  const byColumn = new Map(layout.columns.map((column) => [column.name, ofStoredName(quoteNode(column.name))]));
  const columns = columnsLeft(layout, (column) => byColumn.get(column)?.some(erases) ?? false);
  return { ...whole, columns, isTouched: [...byColumn.values()].some((own) => own.some(touches)) };
}

/** The same list, if none is erased. */
function columnsLeft({ columns }: SummaryLayout, isErased: (column: string) => boolean): readonly SummaryColumn[] {
  const left = columns.filter(({ name }) => !isErased(name));
  return left.length === columns.length ? columns : left;
}

function isDeclared(stored: readonly SummaryColumn[], now: Entity): boolean {
  const names = new Set(now.columns.map(({ name }) => name));
  return stored.every(({ name }) => names.has(name));
}

function fits(stored: readonly SummaryColumn[], now: Entity): boolean {
  const tagsOf = (columns: readonly ColumnSchema[]): ColumnSchema[] => columns.filter(({ role }) => role === 'tag');
  const [tags, declared] = [tagsOf(now.columns), new Map(now.columns.map((column) => [column.name, column]))];
  return (
    tagsOf(stored).every(({ name }, index) => tags.at(index)?.name === name) &&
    stored.every((column) => {
      const { type, role } = declared.get(column.name) ?? column;
      return type === column.type && role === column.role;
    })
  );
}
