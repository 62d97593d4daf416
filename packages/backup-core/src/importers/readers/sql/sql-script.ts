import { formatPath } from '../../../model/path.js';
import type { CreatedTable, DeclaredEntity, ReadSettings } from '../../rows/rows.js';
import { createdTable, tableKey } from './created-tables.js';
import type { SqlDialect } from './sql-dialect.js';
import { SqlNames } from './sql-names.js';
import { seriesDeclaredBy, tableDeclaredBy } from './sql-schema.js';
import { verbsOf } from './sql-verbs.js';

const CREATE_TABLE = /^CREATE (?:OR REPLACE |TEMP |TEMPORARY |UNLOGGED )?TABLE (IF NOT EXISTS )?/;
const CHANGE_TABLE = /^(ALTER|DROP) TABLE (?:IF EXISTS )?(?:ONLY )?/;
const MOVES_COLUMNS = / (?:DROP (?!CONSTRAINT|DEFAULT|FOREIGN|INDEX|KEY|NOT|PRIMARY)|RENAME |CHANGE |AFTER |FIRST\b)/i;

/** What the statements of one script have declared so far. */
export class SqlScript {
  readonly names: SqlNames;
  readonly entities: DeclaredEntity[] = [];
  readonly databases: string[] = [];
  /** By their keys. */
  readonly tables: Map<string, CreatedTable> = new Map();

  constructor(
    private readonly settings: ReadSettings,
    readonly dialect: SqlDialect,
  ) {
    this.names = new SqlNames(settings, dialect);
  }

  /** Takes a statement that holds no rows, and says whether it meant something. */
  take(tokens: readonly string[]): boolean {
    const { names } = this;
    const verbs = verbsOf(tokens);
    const after = (words: string): readonly string[] => tokens.slice(words.split(' ').length - 1);
    const [created, changed] = [CREATE_TABLE.exec(verbs), CHANGE_TABLE.exec(verbs)];
    const series = seriesDeclaredBy(tokens, names);
    if (series) this.entities.push(series);
    else if (created) this.create(after(created[0]), !!created[1]);
    else if (/^CREATE DATABASE ROOT\./.test(verbs)) this.addDatabase(names.nodes(tokens[2]));
    else if (/^(?:USE|\\C|\\CONNECT) /.test(verbs)) names.use(tokens[1]);
    else {
      if (changed) this.change(after(changed[0]), changed[1] === 'DROP');
      return false;
    }
    return true;
  }

  /** As this script created it, or else another of the folder. */
  tableNamed(token: string): CreatedTable | undefined {
    const key = tableKey(token, this.names);
    const own = this.tables.get(key);
    if (own) return own;
    const [first, ...others] = this.settings.createdTables?.get(key) ?? [undefined];
    const agree = others.every((other) => JSON.stringify(other) === JSON.stringify(first));
    return first && !agree ? { ...first, columns: [], isOrderKnown: false } : first;
  }

  private addDatabase(nodes: string[] | undefined): void {
    if (nodes) this.databases.push(formatPath(nodes));
  }

  private create(tokens: readonly string[], ifNotExists: boolean): void {
    const table = createdTable(tokens, this.names);
    if (!ifNotExists || !this.tables.has(table.key)) this.tables.set(table.key, table);
    if (!table.isForeign) this.entities.push(tableDeclaredBy(tokens, this.names));
  }

  private change(tokens: readonly string[], isDropped: boolean): void {
    const key = tableKey(tokens[0], this.names);
    if (isDropped) this.tables.delete(key);
    else if (MOVES_COLUMNS.test(tokens.join(' '))) {
      const { isForeign = true } = this.tableNamed(tokens[0]) ?? {};
      this.tables.set(key, { key, isForeign, columns: [], isOrderKnown: false });
    }
  }
}
