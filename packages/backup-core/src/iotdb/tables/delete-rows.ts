import { type Table, tableName } from '../../model/entity.js';
import { formatNode } from '../../model/path.js';
import type { TimeRange } from '../../model/time-set.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { sqlName, type TagFilter } from './table-sql.js';

export interface DeletedRows extends TimeRange {
  /** The values that their devices have in some tags. */
  readonly tags: TagFilter;
}

/**
 * Why no row of a table may be deleted, given the names of all the tables in its database. In a file that has deletions,
 * the server reads each table's name as a path of the tree. If that fails, so does every query of that table.
 */
export function obstacleToDeleting({ database, table }: Table, neighbours: readonly string[]): string | undefined {
  const spoilt = [table, ...neighbours].find((name) => !name.split('.').every(isPathNode));
  if (spoilt !== undefined)
    return `after a deletion in its database, the server could no longer read ${tableName(database, spoilt)}`;
  return table.includes('.') ? 'the server ignores deletions from a table with a dot in its name' : undefined;
}

function isPathNode(name: string): boolean {
  const word = name.replace(/[:@#${}]/g, '_');
  return formatNode(word) === word && name !== 'time' && name !== 'timestamp';
}

/** Deletes one or more ranges of rows. Unlike a query, a deletion takes only `=` for a tag, and a star there is a star. */
export function deleteRows(server: Server, table: Table, deleted: readonly DeletedRows[]): Promise<void> {
  const time = quoteIdentifier(table.timeColumn);
  const conditions = deleted.map(({ tags, first, last }) => {
    const ofTags = tags.map(
      ([tag, value]) => `${quoteIdentifier(tag)} ${value === null ? 'is null' : `= ${quoteText(value)}`}`,
    );
    return `(${[...ofTags, `${time} >= ${first}`, `${time} <= ${last}`].join(' and ')})`;
  });
  return server.execute(`delete from ${sqlName(table)} where ${conditions.join(' or ')}`, 'table');
}
