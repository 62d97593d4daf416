import { type DataType, isDataType } from '../../../model/data-type.js';
import type { SeriesDetails } from '../../../model/entity.js';
import { formatPath } from '../../../model/path.js';
import type { TableColumn } from '../../../model/table-column.js';
import { damaged } from '../../../util/errors.js';
import { roleNamed } from '../../rows/layout.js';
import { type DeclaredColumn, type DeclaredEntity, excerpt } from '../../rows/rows.js';
import { listAt, type SqlNames } from './sql-names.js';
import { SQL_HINT, verbsOf } from './sql-verbs.js';

const CREATE_SERIES = /^CREATE (ALIGNED )?TIMESERIES( IF NOT EXISTS)? /;

/** What a CREATE TIMESERIES declares; undefined for any other statement. */
export function seriesDeclaredBy(tokens: readonly string[], names: SqlNames): DeclaredEntity | undefined {
  const match = CREATE_SERIES.exec(verbsOf(tokens));
  if (!match) return undefined;
  const at = match[0].split(' ').length - 1;
  if (match[1]) {
    const columns = listAt(tokens, at + 1)[0].map(([name = '', ...rest]) => seriesOf(names.name(name), rest, names));
    return { entity: names.entity(tokens[at]), aligned: true, columns };
  }
  const nodes = names.nodes(tokens[at]) ?? [];
  if (nodes.length < 3) throw damaged(`${excerpt(tokens[at])} is not the path of a series`, SQL_HINT);
  const column = seriesOf(nodes[nodes.length - 1], tokens.slice(at + 1), names);
  return { entity: { kind: 'device', name: formatPath(nodes.slice(0, -1)) }, aligned: false, columns: [column] };
}

function typeAmong(words: readonly string[]): DataType | undefined {
  return words.map((word) => word.toUpperCase()).find(isDataType);
}

/** `tokens` are like `t ( id STRING TAG COMMENT 'a' ) COMMENT 'b' WITH ( ttl = 1000 )`. */
export function tableDeclaredBy(tokens: readonly string[], names: SqlNames): DeclaredEntity {
  const [items, end] = listAt(tokens, 1);
  const valueAfter = (words: readonly string[], key: string, distance: number): string | undefined => {
    const at = words.findIndex((word) => word.toLowerCase() === key);
    return at < 0 ? undefined : names.name(words[at + distance] ?? '');
  };
  const columns: DeclaredColumn[] = [];
  const defined = items.map(([written = '', ...rest]): TableColumn => {
    const [name, words, comment] = [
      names.name(written).toLowerCase(),
      rest.slice(0, 2),
      valueAfter(rest, 'comment', 1),
    ];
    if (name === 'time' || words.some((word) => /^time$/i.test(word)))
      return { name, type: 'TIMESTAMP', category: 'TIME', comment };
    const role = words.map(roleNamed).find(Boolean);
    const type = typeAmong(words) ?? (role && 'STRING');
    if (!type) throw damaged(`the column ${excerpt(name)} has no known type`, SQL_HINT);
    columns.push({ name, type, role });
    return { name, type, category: role === 'tag' ? 'TAG' : role ? 'ATTRIBUTE' : 'FIELD', comment };
  });
  const time = defined.find(({ category }) => category === 'TIME');
  const entity = names.entity(tokens[0], time?.name);
  if (entity.kind === 'device') throw damaged(`${entity.name} is not the name of a table`, SQL_HINT);
  const [comment, ttl] = [valueAfter(tokens.slice(end), 'comment', 1), valueAfter(tokens.slice(end), 'ttl', 2)];
  const hasTtl = /^\d+$/.test(ttl ?? '');
  if (comment === undefined && !hasTtl && defined.every((column) => column.comment === undefined))
    return { entity, columns };
  if (!time) defined.unshift({ name: 'time', type: 'TIMESTAMP', category: 'TIME' });
  const definition = {
    database: entity.database,
    name: entity.table,
    columns: defined,
    comment,
    ttl: hasTtl ? ttl : undefined,
  };
  return { entity, columns, definition };
}

/** `rest` is like `(alias) WITH DATATYPE = INT32 , ENCODING = RLE TAGS ( unit = 'kPa' )`. */
function seriesOf(name: string, rest: readonly string[], names: SqlNames): DeclaredColumn {
  const type = typeAmong(rest);
  if (!type) throw damaged(`the series ${excerpt(name)} has no known type`, SQL_HINT);
  const after = (word: RegExp): number => rest.findIndex((token) => word.test(token)) + 1;
  const setting = (word: RegExp): string | undefined =>
    after(word) > 0 ? names.name(rest[after(word) + 1] ?? '').toUpperCase() : undefined;
  const pairs = (word: RegExp): Record<string, string> | undefined => {
    if (after(word) === 0) return undefined;
    const [items] = listAt(rest, after(word));
    return Object.fromEntries(items.map(([key = '', , value = '']) => [names.name(key), names.name(value)]));
  };
  const details: SeriesDetails = {
    alias: rest[0] === '(' ? names.name(rest[1]) : undefined,
    encoding: setting(/^encoding$/i),
    compressor: setting(/^compress(?:or|ion)$/i),
    tags: pairs(/^tags$/i),
    attributes: pairs(/^attributes$/i),
  };
  const given = Object.entries(details).filter(([, value]) => value);
  return { name, type, details: given.length > 0 ? Object.fromEntries(given) : undefined };
}
