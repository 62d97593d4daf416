import { parseBinary, parseEscapedString, parseUnicodeString } from '../../../formats/sql/sql-text.js';
import { formatPath, tableNameParts } from '../../../model/path.js';
import { quoteText } from '../../../sql/quoting.js';
import { ByteWriter } from '../../../util/bytes.js';
import { damaged, usage } from '../../../util/errors.js';
import { deviceNamed, tableNamed } from '../../rows/layout.js';
import { replaceEach } from '../../rows/long-text.js';
import { parseNodes } from '../../rows/path-nodes.js';
import { type Cell, type EntityName, excerpt, type ReadSettings, textCell } from '../../rows/rows.js';

export const SQL_HINT = 'Mend the statement, or go on without such statements with --error-output.';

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
  const quote = token.charAt(0);
  const isQuoted = token.length > 1 && `'"\``.includes(quote) && token.endsWith(quote);
  return isQuoted ? replaceEach(token.slice(1, -1), quote + quote, quote) : token;
}

function parsed(parse: typeof parseBinary, token: string): Buffer {
  const [out, bytes] = [new ByteWriter(token.length), Buffer.from(token)];
  if (!parse(out, bytes, 0, bytes.length)) throw damaged(`${excerpt(token)} is not a value`, SQL_HINT);
  return out.written();
}

/** Reads the names and values of one script, in order. */
export class SqlScript {
  private database: string | undefined;

  /** In a script that `isOurs`, names and text may be in the escapes of our SQL format. */
  constructor(
    private readonly settings: ReadSettings,
    readonly isOurs: boolean,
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

  entity(token: string, timeColumn?: string): EntityName {
    const nodes = this.nodes(token);
    if (nodes) return deviceNamed(formatPath(nodes));
    const parts = tableNameParts(token)?.map(({ text, quoted }) => (quoted ? this.unescaped(text) : this.name(text)));
    if (!parts) throw damaged(`${excerpt(token)} is no device or table`, SQL_HINT);
    const database = parts.at(-2) ?? this.settings.database ?? this.settings.table?.database ?? this.database;

    if (database === undefined) throw usage(`the database of ${token} is not named`, 'Name it with --database.');
    return tableNamed({ database, table: parts[parts.length - 1] }, timeColumn);
  }

  value(tokens: readonly string[], isTree: boolean): Cell {
    const [token = ''] = tokens;
    if (tokens.length !== 1) throw damaged(`${excerpt(tokens.join(' '))} is not a plain value`, SQL_HINT);
    if (!/['"`]/.test(token)) return /^null$/i.test(token) ? null : token;
    if (/^x'/i.test(token)) return { type: 'BLOB', value: parsed(parseBinary, `X${token.slice(1)}`) };
    if (token.startsWith("U&'")) return { type: 'TEXT', value: parsed(parseUnicodeString, token) };
    if (this.isOurs && isTree && token.startsWith("'pct:"))
      return { type: 'TEXT', value: parsed(parseEscapedString, token) };
    const isOneText =
      /^['"]/.test(token) && !replaceEach(token.slice(1, -1), token[0] + token[0], '').includes(token[0]);
    if (!isOneText || !token.endsWith(token[0])) throw damaged(`${excerpt(token)} is not a value`, SQL_HINT);
    return textCell(unquote(token));
  }

  private unescaped(name: string): string {
    return this.isOurs && name.startsWith('pct:') ? parsed(parseEscapedString, quoteText(name)).toString() : name;
  }
}
