import { type DataType, isDataType } from '../../model/data-type.js';
import type { SeriesDetails } from '../../model/entity.js';
import { damaged } from '../../model/errors.js';
import { formatPath } from '../../model/path.js';
import { roleNamed } from '../loose/layout.js';
import { type DeclaredColumn, type DeclaredEntity, excerpt } from '../loose/rows.js';
import { listAt, SQL_HINT, type SqlScript } from './sql-tokens.js';

const CREATE = /^CREATE (?:(ALIGNED )?TIMESERIES|(TABLE))( IF NOT EXISTS)? /;

/** The first words of a statement, in capitals. */
export function verbsOf(tokens: readonly string[]): string {
  return tokens.slice(0, 6).join(' ').toUpperCase();
}

/** What a CREATE TABLE or CREATE TIMESERIES declares; undefined for any other statement. */
export function declaredBy(tokens: readonly string[], script: SqlScript): DeclaredEntity | undefined {
  const match = CREATE.exec(verbsOf(tokens));
  if (!match) return undefined;
  const at = match[0].split(' ').length - 1;
  if (match[2]) return tableOf(tokens[at], listAt(tokens, at + 1)[0], script);
  if (match[1]) {
    const columns = listAt(tokens, at + 1)[0].map(([name = '', ...rest]) => seriesOf(script.name(name), rest, script));
    return { entity: script.entity(tokens[at]), aligned: true, columns };
  }
  const nodes = script.nodes(tokens[at]) ?? [];
  if (nodes.length < 3) throw damaged(`${excerpt(tokens[at])} is not the path of a series`, SQL_HINT);
  const column = seriesOf(nodes[nodes.length - 1], tokens.slice(at + 1), script);
  return { entity: { kind: 'device', name: formatPath(nodes.slice(0, -1)) }, aligned: false, columns: [column] };
}

function typeAmong(words: readonly string[]): DataType | undefined {
  return words.map((word) => word.toUpperCase()).find(isDataType);
}

function tableOf(name: string, definitions: readonly string[][], script: SqlScript): DeclaredEntity {
  const columns: DeclaredColumn[] = [];
  let timeColumn: string | undefined;
  for (const [written = '', ...rest] of definitions) {
    const column = script.name(written).toLowerCase();
    const words = rest.slice(0, 2);
    const role = words.map(roleNamed).find(Boolean);
    const type = typeAmong(words) ?? (role && 'STRING');
    if (column === 'time' || words.some((word) => /^time$/i.test(word))) timeColumn = column;
    else if (type) columns.push({ name: column, type, role });
    else throw damaged(`the column ${excerpt(column)} has no known type`, SQL_HINT);
  }
  return { entity: script.entity(name, timeColumn), columns };
}

/** `rest` is like `(alias) WITH DATATYPE = INT32 , ENCODING = RLE TAGS ( unit = 'kPa' )`. */
function seriesOf(name: string, rest: readonly string[], script: SqlScript): DeclaredColumn {
  const type = typeAmong(rest);
  if (!type) throw damaged(`the series ${excerpt(name)} has no known type`, SQL_HINT);
  const after = (word: RegExp): number => rest.findIndex((token) => word.test(token)) + 1;
  const setting = (word: RegExp): string | undefined =>
    after(word) > 0 ? script.name(rest[after(word) + 1] ?? '').toUpperCase() : undefined;
  const pairs = (word: RegExp): Record<string, string> | undefined => {
    if (after(word) === 0) return undefined;
    const [items] = listAt(rest, after(word));
    return Object.fromEntries(items.map(([key = '', , value = '']) => [script.name(key), script.name(value)]));
  };
  const details: SeriesDetails = {
    alias: rest[0] === '(' ? script.name(rest[1]) : undefined,
    encoding: setting(/^encoding$/i),
    compressor: setting(/^compress(?:or|ion)$/i),
    tags: pairs(/^tags$/i),
    attributes: pairs(/^attributes$/i),
  };
  const given = Object.entries(details).filter(([, value]) => value);
  return { name, type, details: given.length > 0 ? Object.fromEntries(given) : undefined };
}
