import { FOREVER } from '../../catalog/catalog-paths.js';
import type { DatabaseProperties, Ttl } from '../../catalog/catalog.js';
import { inLanes } from '../../util/async.js';
import { type ListedRow, rowsOfPage } from '../listed-rows.js';
import type { Server } from '../server.js';
import type { Dialect } from '../session.js';
import { isStatus, ServerError, STATUS } from '../status.js';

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

/** Describes each of the names, and leaves out those that were dropped since they were listed. */
export async function describeEach<R>(
  names: readonly string[],
  listAgain: () => Promise<string[]>,
  describe: (name: string) => Promise<R>,
): Promise<R[]> {
  const described = await mapInLanes(names, async (name): Promise<R[]> => {
    try {
      return [await describe(name)];
    } catch (error) {
      if (error instanceof ServerError && !error.isPassing && !(await listAgain()).includes(name)) return [];
      throw error;
    }
  });
  return described.flat();
}

/** `{ [field]: text }`, or nothing if the cell is null or not there. */
export function present<F extends string>(field: F, cell: ListedRow[string]): Partial<Record<F, string>> {
  return cell === undefined || cell === null ? {} : ({ [field]: String(cell) } as Record<F, string>);
}

export function ttlOf(cell: ListedRow[string]): { ttl?: Ttl } {
  return cell === FOREVER ? {} : present('ttl', cell);
}

export function lastCacheOf(cell: ListedRow[string]): { needLastCache?: false } {
  return String(cell) === 'false' ? { needLastCache: false } : {};
}

export function propertiesOf(row: ListedRow): DatabaseProperties {
  return {
    ...present('timePartitionInterval', row.TimePartitionInterval),
    ...present('timePartitionOrigin', row.TimePartitionOrigin),
    ...present('schemaReplicationFactor', row.SchemaReplicationFactor),
    ...present('dataReplicationFactor', row.DataReplicationFactor),
    ...lastCacheOf(row.NeedLastCache),
  };
}
