import { parseEscapedString } from '../../../formats/sql/sql-text.js';
import { formatPath } from '../../../model/path.js';
import { quoteText } from '../../../sql/quoting.js';
import { ByteWriter } from '../../../util/bytes.js';
import { damaged, usage } from '../../../util/errors.js';
import { deviceNamed, tableNamed } from '../../rows/layout.js';
import { replaceEach } from '../../rows/long-text.js';
import { parseNodes } from '../../rows/path-nodes.js';
import { type EntityName, excerpt, type ReadSettings } from '../../rows/rows.js';
import type { SqlDialect } from './sql-dialect.js';
import { SQL_HINT } from './sql-verbs.js';

const PART = /("(?:[^"]|"")+"|`(?:[^`]|``)+`|\[[^\]]+\]|[^."`]+)/.source;
const TABLE_NAME = new RegExp(`^(?:${PART}\\.)?${PART}$`);
const LONGEST_TABLE_NAME = 1 << 16;
/** Where other databases keep a table for which nobody chose a schema. */
const DEFAULT_SCHEMA = /^(?:public|dbo|main)$/i;

/** The comma-separated items inside the bracket that opens at `open`, and the index after it. */
export function listAt(tokens: readonly string[], open: number): [items: string[][], next: number] {
  const items: string[][] = [[]];
  let depth = 0;
  for (let at = open + 1; tokens[open] === '(' && at < tokens.length; at++) {
    const token = tokens[at];
    if (token === ')' && depth === 0) return [items, at + 1];
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    if (token === ',' && depth === 0) items.push([]);
    else items[items.length - 1].push(token);
  }
  throw damaged(`a list in brackets should start at ${excerpt(tokens.slice(open, open + 9).join(' '))}`, SQL_HINT);
}

function unquote(token: string): string {
  if (token.startsWith('[') && token.endsWith(']')) return token.slice(1, -1);
  const quote = token.charAt(0);
  const isQuoted = token.length > 1 && `'"\``.includes(quote) && token.endsWith(quote);
  return isQuoted ? replaceEach(token.slice(1, -1), quote + quote, quote) : token;
}

/** Reads the names of one script, in order. */
export class SqlNames {
  private database: string | undefined;

  constructor(
    private readonly settings: ReadSettings,
    readonly dialect: SqlDialect,
  ) {}

  use(token: string): void {
    this.database = this.name(token);
  }

  name(token: string): string {
    return this.unescaped(unquote(token));
  }

  /** The nodes of a series' or a device's path; undefined for the name of a table. */
  nodes(token: string): string[] | undefined {
    return parseNodes(token)?.map((node) => this.unescaped(node));
  }

  /** In lower case. */
  table(token: string): { database: string | undefined; table: string } {
    const parts = token.length > LONGEST_TABLE_NAME ? null : (TABLE_NAME.exec(token) as (string | undefined)[] | null);
    if (!parts) throw damaged(`${excerpt(token)} is no device or table`, SQL_HINT);
    const written = parts[1] === undefined ? undefined : this.name(parts[1]);
    const given = this.settings.database ?? this.settings.table?.database ?? this.database;
    const yields = this.dialect.database !== undefined && DEFAULT_SCHEMA.test(written ?? '');
    const database = yields ? (given ?? written) : (written ?? given);
    return { database: database?.toLowerCase(), table: this.name(parts[2] ?? '').toLowerCase() };
  }

  entity(token: string, timeColumn?: string): EntityName {
    const nodes = this.nodes(token);
    if (nodes) return deviceNamed(formatPath(nodes));
    const { database, table } = this.table(token);
    if (database === undefined) throw usage(`the database of ${token} is not named`, 'Name it with --database.');
    return tableNamed({ database, table }, timeColumn);
  }

  private unescaped(name: string): string {
    if (!this.dialect.isOurs || !name.startsWith('pct:')) return name;
    const [out, bytes] = [new ByteWriter(name.length), Buffer.from(quoteText(name))];
    if (!parseEscapedString(out, bytes, 0, bytes.length)) throw damaged(`${excerpt(name)} is not a name`, SQL_HINT);
    return out.written().toString();
  }
}
