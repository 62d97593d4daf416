import { type DataType, isDataType } from '../../../model/data-type.js';
import type { CreatedColumn, CreatedTable } from '../../rows/rows.js';
import { listAt, type SqlNames } from './sql-names.js';

/** Other types, such as DECIMAL, are left to the values. FLOAT and REAL have 64 bits in some databases. */
const FOREIGN_TYPES: readonly (readonly [RegExp, DataType])[] = [
  [/^(?:(?:tiny|small|medium|big)?int|integer|int[248]|(?:small|big)?serial)$/i, 'INT64'],
  [/^(?:double|float[48]?|real)$/i, 'DOUBLE'],
  [/^bool(?:ean)?$/i, 'BOOLEAN'],
  [/^(?:n?(?:var)?char|character|(?:tiny|medium|long|n)?text|clob|enum|jsonb?|uuid)$/i, 'TEXT'],
  [/^(?:(?:tiny|medium|long)?blob|bytea|(?:var)?binary)$/i, 'BLOB'],
  [/^date$/i, 'DATE'],
  [/^(?:timestamp(?:tz)?|(?:small)?datetime2?|datetimeoffset)$/i, 'TIMESTAMP'],
];
const CATEGORY = /^(?:time|tag|attribute|field)$/i;
/** A column may be called `key` or `index`, but then a list of columns does not follow. */
const CONSTRAINT =
  /^(?:(?:constraint|like|fulltext|spatial|(?:primary|foreign) key|unique) |(?:check|exclude using \w+) \(|(?:key|index)(?: \S+)?(?: using \w+)? \( (?!\d|max\b|'))/i;

function isConstraint(item: readonly string[]): boolean {
  const words = item.slice(0, 7).map((token) => token.replaceAll(' ', '_'));
  return CONSTRAINT.test(`${words.join(' ')} `);
}

function hasCategory([, first = '', second = '']: readonly string[]): boolean {
  return CATEGORY.test(second) || (CATEGORY.test(first) && !/^time$/i.test(first));
}

/** Whether IoTDB would know the column's type. */
function isOfIotdb([name = '', ...rest]: readonly string[]): boolean {
  return /^"?time"?$/i.test(name) || rest.slice(0, 2).some((word) => isDataType(word.toUpperCase()));
}

/** Tables of one name in several databases are kept apart. */
export function tableKey(token: string, names: SqlNames): string {
  const { database = '', table } = names.table(token);
  return JSON.stringify([database, table]);
}

/** `tokens` are those after CREATE TABLE. */
export function createdTable(tokens: readonly string[], names: SqlNames): CreatedTable {
  const { database, hasUtcTimestamps } = names.dialect;
  const key = tableKey(tokens[0], names);
  if (tokens[1] !== '(') return { key, isForeign: true, columns: [], isOrderKnown: false };
  const [all] = listAt(tokens, 1);
  const hasCategories = all.some((item) => hasCategory(item) && !isConstraint(item));
  const items = hasCategories ? all : all.filter((item) => !isConstraint(item));
  const isForeign = !hasCategories && (database !== undefined || items.length < all.length || !items.every(isOfIotdb));
  const columns = items.map(([written = '', typeWord = '', next = '']): CreatedColumn => {
    const [name, word] = [names.name(written), names.name(typeWord)];
    const isList = next.startsWith('[') || /^array$/i.test(next);
    const type = isForeign && !isList ? FOREIGN_TYPES.find(([pattern]) => pattern.test(word))?.[1] : undefined;
    // SQLite keeps times as text or as numbers, whatever it calls their column.
    const isTime = type === 'DATE' || type === 'TIMESTAMP';
    return {
      name,
      type: isTime && database === 'sqlite' ? undefined : type,
      isUtc: hasUtcTimestamps && /^timestamp$/i.test(word),
    };
  });
  const namesTime = items.some((item) => item.slice(0, 3).some((word) => /^time$/i.test(names.name(word))));
  if (hasCategories && !namesTime) columns.unshift({ name: 'time' });
  const inherits = tokens.some((token) => /^inherits$/i.test(token));
  return { key, isForeign, columns, isOrderKnown: !inherits, mayOmitTime: !isForeign && !hasCategories && !namesTime };
}
