import { type Table, tagSchemas } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { qualifiedName } from '../../sql/table-statements.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { tableTimeCondition } from '../time-filter.js';

/** Conditions that must all hold. */
export type Conditions = readonly string[];

/** Values that the tags or attributes of a table's rows must have. */
export type TagFilter = readonly (readonly [column: string, value: string | null])[];

export function sqlName({ database, table }: Table): string {
  return qualifiedName(database, table);
}

/** The table's tags, quoted. */
export function tagNames(table: Table): string[] {
  return tagSchemas(table).map(({ name }) => quoteIdentifier(name));
}

/** That a tag, given quoted, has exactly this value. */
export function hasValue(column: string, value: string | null): string {
  if (value === null) return `${column} is null`;
  // After `=`, the server takes a star in a tag as a wildcard.
  return value.includes('*') ? liesBetween(column, value, value) : `${column} = ${quoteText(value)}`;
}

export function liesBetween(column: string, least: string, greatest: string): string {
  return `${column} >= ${quoteText(least)} and ${column} <= ${quoteText(greatest)}`;
}

/** That a row's time is among `times`, of which there are some. */
export function duringTimes({ properties }: Server | Session, table: Table, times: TimeSet): Conditions {
  const condition = tableTimeCondition(times, quoteIdentifier(table.timeColumn), properties.precision);
  return condition === undefined ? [] : [condition];
}
