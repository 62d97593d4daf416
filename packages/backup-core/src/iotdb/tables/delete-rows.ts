import type { DeviceKey } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import type { TimeRange } from '../../model/time-set.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { sqlName, tagNames } from './table-sql.js';

export interface DeletedRows extends TimeRange {
  /** A value for each of the table's tags. */
  readonly device: DeviceKey;
}

/** Deletes one or more ranges of rows. Unlike a query, a deletion takes only `=` for a tag, and a star there is a star. */
export function deleteRows(server: Server, table: Table, deleted: readonly DeletedRows[]): Promise<void> {
  const [tags, time] = [tagNames(table), quoteIdentifier(table.timeColumn)];
  const conditions = deleted.map(({ device, first, last }) => {
    const ofTags = device.map(
      (value, index) => `${tags[index]} ${value === null ? 'is null' : `= ${quoteText(value)}`}`,
    );
    return `(${[...ofTags, `${time} >= ${first}`, `${time} <= ${last}`].join(' and ')})`;
  });
  return server.execute(`delete from ${sqlName(table)} where ${conditions.join(' or ')}`, 'table');
}
