import { quoteIdentifier, type Table } from '../../model/entity.js';

export function sqlName({ database, table }: Table): string {
  return `${quoteIdentifier(database)}.${quoteIdentifier(table)}`;
}
