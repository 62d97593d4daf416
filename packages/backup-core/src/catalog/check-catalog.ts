import { isDataType } from '../model/data-type.js';
import { withoutQuotes } from '../sql/tree-tokens.js';
import { damaged } from '../util/errors.js';
import { stemOf } from './catalog-paths.js';
import type { Catalog, ContinuousQuery } from './catalog.js';

/** Says where in a value the first fault is, or undefined if there is none. */
type Check = (value: unknown) => string | undefined;

const PATH = /^root(?:\.(?:`(?:[^`]|``)+`|[^.`*]+))*$/;
const LONGEST_TEXT = 1 << 20;
/** What could end a statement or hide the rest of it. */
const BREAKS_OUT = /[;`'"]|--|\/\*/;

function text(test: (value: string) => boolean): Check {
  return (value) => (typeof value === 'string' && value.length <= LONGEST_TEXT && test(value) ? undefined : '');
}

function oneOf(...values: unknown[]): Check {
  return (value) => (values.includes(value) ? undefined : '');
}

function optional(check: Check): Check {
  return (value) => (value === undefined ? undefined : check(value));
}

function listOf(check: Check): Check {
  return (value) => {
    if (!Array.isArray(value)) return '';
    const index = value.findIndex((item) => check(item) !== undefined);
    return index === -1 ? undefined : `[${index}]${check(value[index]) ?? ''}`;
  };
}

function record(fields: Readonly<Record<string, Check>>): Check {
  return (value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return '';
    for (const [field, check] of Object.entries(fields)) {
      const fault = check((value as Record<string, unknown>)[field]);
      if (fault !== undefined) return `.${field}${fault}`;
    }
    return undefined;
  };
}

const anyText = text(() => true);
const name = text((value) => value !== '');
/** Goes into statements without quotes. */
const word = text((value) => /^[A-Z][A-Z0-9_]*$/.test(value));
const number = optional(text((value) => /^-?\d{1,19}$/.test(value)));
const ttl = text((value) => /^(?:\d{1,19}|INF)$/.test(value));
const path = text((value) => PATH.test(value));
const pattern = text((value) => PATH.test(stemOf(value)));
const flag = oneOf(undefined, true, false);
const part = (fields: Readonly<Record<string, Check>>): Check => optional(listOf(record(fields)));

const PROPERTIES = {
  timePartitionInterval: number,
  timePartitionOrigin: number,
  schemaReplicationFactor: number,
  dataReplicationFactor: number,
  needLastCache: flag,
};
const SERIES = record({
  name,
  type: text(isDataType),
  details: optional(record({ encoding: optional(word), compressor: optional(word) })),
});
const TABLE_COLUMN = record({
  name,
  type: word,
  category: oneOf('TIME', 'TAG', 'ATTRIBUTE', 'FIELD'),
  comment: optional(anyText),
  from: optional(name),
});
const GRANT = record({
  privilege: word,
  path: optional(text((value) => PATH.test(value.replaceAll(/\.\*\*?(?=\.|$)/g, '')))),
  database: optional(name),
  table: optional(name),
  grantOption: flag,
});
const ACCOUNTS = part({ name, grants: listOf(GRANT), roles: optional(listOf(name)) });

const CATALOG = record({
  databases: part({ name: path, implied: flag, ...PROPERTIES }),
  templates: part({ name, aligned: flag, columns: listOf(SERIES), setOn: listOf(path) }),
  ttlRules: part({ pattern, ttl }),
  logicalViews: part({ path, source: text(isOneExpression) }),
  continuousQueries: part({ name, statement: name }),
  tableDatabases: part({ name, ttl: optional(ttl), ...PROPERTIES }),
  tables: part({
    database: name,
    name,
    columns: listOf(TABLE_COLUMN),
    comment: optional(anyText),
    ttl: optional(ttl),
    needLastCache: flag,
    view: optional(record({ path, restrict: flag })),
  }),
  roles: ACCOUNTS,
  users: ACCOUNTS,
  notCarried: part({ kind: name, name }),
});

/** Takes JSON from a backup as a catalog, if nothing in it could become more than it claims to be in a statement. */
export function checkCatalog(value: unknown): Catalog {
  const fault = CATALOG(value);
  if (fault !== undefined) throw damaged(`the backup's catalog${fault} is not valid`);
  const catalog = value as Catalog;
  const stray = catalog.continuousQueries?.find((query) => !isOneContinuousQuery(query));
  if (stray) throw damaged(`the text of the continuous query ${stray.name} is not one statement that creates it`);
  return catalog;
}

function isOneExpression(source: string): boolean {
  const words = withoutQuotes(source);
  return words.trim() !== '' && !BREAKS_OUT.test(words) && !/(?<![.\w])(?:select|from|into)(?![.\w])/i.test(words);
}

function isOneContinuousQuery({ name, statement }: ContinuousQuery): boolean {
  const head = /^\s*create\s+(?:cq|continuous\s+query)\b\s*(?:`((?:[^`]|``)+)`|([^\s`]+))/i.exec(statement);
  if (!head) return false;
  const [, quoted, bare] = head as (string | undefined)[];
  const body = withoutQuotes(statement.slice(head[0].length)).trimEnd().replace(/;$/, '').trimEnd();
  const isWhole = /\bbegin\s+select\b/i.test(body) && /\bend$/i.test(body) && !BREAKS_OUT.test(body);
  return isWhole && (quoted?.replaceAll('``', '`') ?? bare) === name;
}
