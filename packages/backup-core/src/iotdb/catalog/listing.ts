import { inLanes } from '../../util/async.js';
import type { DatabaseProperties } from '../../catalog/catalog.js';
import type { Dialect } from '../session.js';
import { type ListedRow, rowsOfPage, type Server } from '../server.js';
import { isStatus, STATUS } from '../status.js';

const LANES = 4;

/** A listing's rows, or undefined if this user may not ask for it. */
export async function listIfAllowed(server: Server, sql: string, dialect?: Dialect): Promise<ListedRow[] | undefined> {
  try {
    return await server.list(sql, dialect);
  } catch (error) {
    if (isStatus(error, STATUS.noPermission)) return undefined;
    throw error;
  }
}

/** The rows of a tree listing that may be long. After a fault, rows come again. */
export async function* eachRow(server: Server, sql: string): AsyncGenerator<ListedRow> {
  for await (const page of server.stream((session) => session.query(sql))) yield* rowsOfPage(page);
}

/** A row's cells as text, by place, for listings whose column names differ between versions. Null is empty. */
export function cellsOf(row: ListedRow): string[] {
  return Object.values(row).map((value) => String(value ?? ''));
}

/** The last column of a listing. */
export function namesIn(rows: readonly ListedRow[] = []): string[] {
  return rows.flatMap((row) => cellsOf(row).slice(-1)).sort();
}

/** As `map`, a few at a time. */
export async function mapInLanes<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  await inLanes(items.entries(), LANES, async ([index, item]) => (results[index] = await work(item)));
  return results;
}

/** `{ [field]: text }`, or nothing if the cell is null or not there. */
export function present<F extends string>(field: F, cell: ListedRow[string]): Partial<Record<F, string>> {
  return cell === undefined || cell === null ? {} : ({ [field]: String(cell) } as Record<F, string>);
}

export function lastCacheOf(row: ListedRow): { needLastCache?: false } {
  return String(row.NeedLastCache) === 'false' ? { needLastCache: false } : {};
}

export function propertiesOf(row: ListedRow): DatabaseProperties {
  return {
    ...present('timePartitionInterval', row.TimePartitionInterval),
    ...present('timePartitionOrigin', row.TimePartitionOrigin),
    ...present('schemaReplicationFactor', row.SchemaReplicationFactor),
    ...present('dataReplicationFactor', row.DataReplicationFactor),
    ...lastCacheOf(row),
  };
}
