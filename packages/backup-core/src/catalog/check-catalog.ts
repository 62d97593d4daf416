import type { SchemaObject } from 'ajv';
import { DATA_TYPES } from '../model/data-type.js';
import { withoutQuotes } from '../sql/tree-tokens.js';
import { damaged } from '../util/errors.js';
import { faultFinder, listSchema, objectSchema } from '../util/json-schema.js';
import { stemOf } from './catalog-paths.js';
import type { Catalog, ContinuousQuery } from './catalog.js';

const PATH = /^root(?:\.(?:`(?:[^`]|``)+`|[^.`*]+))*$/;
/** What could end a statement or hide the rest of it. */
const BREAKS_OUT = /[;`'"]|--|\/\*/;

/** These texts go into statements without quotes. */
const FORMATS = {
  word: /^[A-Z][A-Z0-9_]*$/,
  number: /^-?\d{1,19}$/,
  ttl: /^(?:\d{1,19}|INF)$/,
  path: PATH,
  ttlPattern: (text: string): boolean => PATH.test(stemOf(text)),
  grantPattern: (text: string): boolean => PATH.test(text.replaceAll(/\.\*\*?(?=\.|$)/g, '')),
  expression: isOneExpression,
};

const text = { type: 'string', maxLength: 1 << 20 };
const name = { ...text, minLength: 1 };
const flag = { type: 'boolean' };
const textOf = (format: keyof typeof FORMATS): SchemaObject => ({ ...text, format });
const [word, number, ttl, path] = [textOf('word'), textOf('number'), textOf('ttl'), textOf('path')];

const DATABASE_PROPERTIES = {
  timePartitionInterval: number,
  timePartitionOrigin: number,
  schemaReplicationFactor: number,
  dataReplicationFactor: number,
  needLastCache: flag,
};
const SERIES = objectSchema(
  { name, type: { enum: DATA_TYPES } },
  { details: objectSchema({}, { encoding: word, compressor: word }) },
);
const TABLE_COLUMN = objectSchema(
  { name, type: word, category: { enum: ['TIME', 'TAG', 'ATTRIBUTE', 'FIELD'] } },
  { comment: text, from: name },
);
const GRANT = objectSchema(
  { privilege: word },
  { path: textOf('grantPattern'), database: name, table: name, grantOption: flag },
);
const ACCOUNT = objectSchema({ name, grants: listSchema(GRANT) }, { roles: listSchema(name) });

/** The schema of an item of each part. */
const ITEMS: Readonly<Record<keyof Catalog, SchemaObject>> = {
  databases: objectSchema({ name: path }, { implied: flag, ...DATABASE_PROPERTIES }),
  templates: objectSchema({ name, columns: listSchema(SERIES), setOn: listSchema(path) }, { aligned: flag }),
  ttlRules: objectSchema({ pattern: textOf('ttlPattern'), ttl }),
  logicalViews: objectSchema({ path, source: textOf('expression') }),
  continuousQueries: objectSchema({ name, statement: name }),
  tableDatabases: objectSchema({ name }, { ttl, ...DATABASE_PROPERTIES }),
  tables: objectSchema(
    { database: name, name, columns: listSchema(TABLE_COLUMN) },
    { comment: text, ttl, needLastCache: flag, view: objectSchema({ path }, { restrict: flag }) },
  ),
  roles: ACCOUNT,
  users: ACCOUNT,
  notCarried: objectSchema({ kind: name, name }),
};

/** Most catalogs have few of the parts, and a schema is compiled only for those. */
const PARTS = Object.entries(ITEMS).map(([part, item]) => ({
  part,
  findFault: faultFinder(listSchema(item), FORMATS),
}));

/** Takes JSON from a backup as a catalog, if nothing in it could become more than it claims to be in a statement. */
export function checkCatalog(value: unknown): Catalog {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw damaged("the backup's catalog is not valid");
  for (const { part, findFault } of PARTS) {
    const items = (value as Record<string, unknown>)[part];
    const fault = items === undefined ? undefined : findFault(items);
    if (fault !== undefined) throw damaged(`the backup's catalog.${part}${fault} is not valid`);
  }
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
