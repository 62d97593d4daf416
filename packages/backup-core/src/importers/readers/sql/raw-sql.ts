import { type BackupError, damaged } from '../../../util/errors.js';
import { asFault, type BadRow, type ReadSettings, type Row, type TypeLookup } from '../../rows/rows.js';
import type { CutRecord, Located } from '../../rows/text-input.js';
import { splitRawValues } from './raw-values.js';
import { tokensOf } from './sql-cutter.js';
import { type InsertHead, insertHead } from './sql-inserts.js';
import { SQL_HINT, type SqlScript } from './sql-tokens.js';

const MOST_HEADS = 1000;

/** How one tool writes inserts: a row each, with text between quotes and nothing escaped. */
export interface RawStyle {
  /** How every statement begins. */
  readonly opening: string;
  /** Matches a file's first statement. */
  readonly first: RegExp;
  readonly quote: string;
}

export const JAVA_TOOL_SQL: RawStyle = {
  opening: ' insert into root.',
  first: /^ insert into root\..* {2}values \(/,
  quote: '"',
};

export const RAW_STYLES: readonly RawStyle[] = [
  JAVA_TOOL_SQL,
  { opening: 'INSERT INTO root.', first: /^INSERT INTO root\.(?=.*\(TIMESTAMP,).* VALUES \(/, quote: '"' },
  { opening: 'insert into ', first: /^insert into (?!root\.).*\) values\(/, quote: "'" },
];

/** A statement ends with `);` at the end of a line, if the next statement or the file's end follows. */
export function rawSql({ opening }: RawStyle): CutRecord<true> {
  const ending = new RegExp(String.raw`\);[ \t]*(?:\r?\n)+(?= ?${opening.trimStart().replace('.', '\\.')})`, 'g');
  return (text, start, isLast) => {
    ending.lastIndex = start;
    if (ending.test(text)) return { end: ending.lastIndex, record: true };
    return isLast ? { end: text.length, record: text.slice(start).trim() === '' ? undefined : true } : undefined;
  };
}

export class RawInserts {
  private readonly heads: Map<string, InsertHead> = new Map();

  constructor(
    private readonly style: RawStyle,
    private readonly script: SqlScript,
    private readonly settings: ReadSettings,
  ) {}

  row({ line, text }: Located<true>, typeOf: TypeLookup): Row | BadRow {
    try {
      const values = /\) +(?:aligned +)?values ?\(/i.exec(text);
      const whole = text.trimEnd();
      if (!values || !whole.endsWith(');')) throw damaged('the statement is not a whole insert', SQL_HINT);
      const start = values.index + values[0].length;
      const { entity, layout } = this.headOf(text.slice(0, start - 1));
      const { names, timeCell } = layout;
      const cells = splitRawValues(whole.slice(start, -2), names.length, this.style.quote, (index) => {
        const type = index === timeCell ? 'TIMESTAMP' : typeOf(entity, names[index]);
        return type && (type === 'TEXT' || type === 'STRING');
      });
      if (!cells) throw damaged(`the values do not fit the ${names.length} columns`, SQL_HINT);
      return cells === 'ambiguous'
        ? { line, text, layout, cells: [], ambiguity: ambiguity() }
        : { line, text, layout, cells };
    } catch (error) {
      return { line, text, fault: asFault(error) };
    }
  }

  private headOf(text: string): InsertHead {
    let head = this.heads.get(text);
    if (!head) {
      if (this.heads.size === MOST_HEADS) this.heads.clear();
      head = insertHead(tokensOf(text.trim()), this.script, this.settings);
      this.heads.set(text, head);
    }
    return head;
  }
}

function ambiguity(): BackupError {
  return damaged(
    'the insert is ambiguous: its text holds quotes and commas, so nothing says where one value ends',
    'Go on without such rows with --error-output and enter them by hand, or export again as CSV.',
  );
}
