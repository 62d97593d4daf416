import { damaged } from '../../../util/errors.js';
import {
  asFault,
  type BadRow,
  type DeclaredEntity,
  excerpt,
  type RowLayout,
  type ReadSettings,
  type Row,
} from '../../rows/rows.js';
import { countLineEnds, type Located } from '../../rows/text-input.js';
import { type Statement, tokensOf } from './sql-cutter.js';
import { insertHead, insertLayout } from './sql-inserts.js';
import { declaredBy, verbsOf } from './sql-schema.js';
import { listAt, SQL_HINT, type SqlScript } from './sql-tokens.js';

/** Statements that hold no rows and that are passed over, never run. */
const OTHER_STATEMENT = /^(?:ALTER|CREATE|DELETE|DROP|FLUSH|GRANT|REVOKE|SELECT|SET|SHOW|UNSET|UPDATE|USE)\b/;
/** The queries in which our SQL format carries a row that no insert can. */
const CARRIER = /^(?:SHOW DEVICES|SELECT DATABASE FROM)/;

/** Turns the statements of an ordinary script into rows, in order. */
export class StandardInserts {
  /** What a script of ours has declared so far. */
  private declared: DeclaredEntity[] = [];
  private carrierLine: number = 0;

  constructor(
    private readonly script: SqlScript,
    private readonly settings: ReadSettings,
  ) {}

  rows({ line, text, record }: Located<Statement>): (Row | BadRow)[] {
    const { script } = this;
    const { tokens, fault } = record;
    const verbs = verbsOf(tokens);
    try {
      if (fault) throw damaged(fault, SQL_HINT);
      // An insert beside a carrier repeats a part of its row.
      if (verbs.startsWith('INSERT ')) return line === this.carrierLine ? [] : this.inserted(line, text, record);
      if (!OTHER_STATEMENT.test(verbs)) throw damaged(`${excerpt(text)} is not a statement`, SQL_HINT);
      if (verbs.startsWith('USE ')) script.use(tokens[1]);
      if (!script.isOurs) return [];
      if (CARRIER.test(verbs)) return [this.carried(line, text, tokens)];
      const declared = declaredBy(tokens, script);
      if (declared) this.declared.push(declared);
      return [];
    } catch (error) {
      // A part of a long insert ends in the comma before the next.
      return [{ line, text: `${record.head ?? ''}${text.replace(/,$/, ';')}\n`, fault: asFault(error) }];
    }
  }

  private inserted(firstLine: number, text: string, { tokens, starts, head }: Statement): (Row | BadRow)[] {
    const { layout, next } = insertHead(tokens, this.script, this.settings);
    const rows: (Row | BadRow)[] = [];
    const opening = head ?? text.slice(0, starts[next]);
    let [line, counted] = [firstLine, 0];
    for (let at = next; ; at++) {
      const [items, end] = listAt(tokens, at);
      line += countLineEnds(text.slice(counted, starts[at]));
      counted = starts[at];
      rows.push(this.row(line, `${opening}${text.slice(starts[at], starts[end - 1])});\n`, layout, items));
      if (end === tokens.length) return rows;
      if (tokens[end] !== ',') throw damaged(`${excerpt(tokens[end])} follows a row of values`, SQL_HINT);
      at = end;
    }
  }

  private carried(line: number, text: string, tokens: readonly string[]): Row | BadRow {
    if (this.declared.length === 0) throw damaged('nothing declares the columns of this row', SQL_HINT);
    const [{ entity }] = this.declared;
    const names = this.declared.flatMap(({ columns }) => columns.map(({ name }) => name));
    const layout = insertLayout(
      entity,
      [entity.kind === 'device' ? 'time' : entity.timeColumn, ...names],
      false,
      this.settings,
    );
    const row = tokens[tokens.length - 1].slice(1, -1).replaceAll("''", "'");
    this.carrierLine = line;
    return this.row(line, `${text}\n`, layout, listAt(tokensOf(row), 0)[0]);
  }

  private row(line: number, text: string, layout: RowLayout, items: readonly string[][]): Row | BadRow {
    const [{ entity }] = layout.groups;
    const isTree = entity.kind === 'device';
    try {
      if (items.length !== layout.names.length) {
        throw damaged(`the row has ${items.length} values for ${layout.names.length} columns`, SQL_HINT);
      }
      return { line, text, layout, cells: items.map((item) => this.script.value(item, isTree)) };
    } catch (error) {
      return { line, text, fault: asFault(error) };
    }
  }
}
