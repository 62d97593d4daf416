import { hasUsualTimeColumn, type TableColumn } from '../model/table-column.js';
import { quoteIdentifier, quoteText } from './quoting.js';

type Quote = (name: string) => string;

export function qualifiedName(database: string, table: string, quote: Quote = quoteIdentifier): string {
  return `${quote(database)}.${quote(table)}`;
}

export function commentClause(comment: string | undefined): string {
  return comment === undefined ? '' : ` COMMENT ${quoteText(comment)}`;
}

export function columnDefinition(column: TableColumn, quote: Quote = quoteIdentifier): string {
  const { name, type, category, from, comment } = column;
  return `${quote(name)} ${type} ${category}${from === undefined ? '' : ` FROM ${quote(from)}`}${commentClause(comment)}`;
}

/** The statement up to the end of its list of columns. `name` is quoted already. */
export function createStatement(
  kind: 'TABLE' | 'VIEW',
  name: string,
  columns: readonly TableColumn[],
  quote: Quote = quoteIdentifier,
): string {
  const isUsual = hasUsualTimeColumn(columns);
  const listed = columns.filter(({ category, comment }) => !isUsual || category !== 'TIME' || comment !== undefined);
  const definitions = listed.map((column) => columnDefinition(column, quote));
  return `CREATE ${kind === 'TABLE' ? 'TABLE IF NOT EXISTS' : kind} ${name}(${definitions.join(', ')})`;
}
