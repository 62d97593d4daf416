import { checkColumnCount, checkValueCount } from '../../rows/row-limits.js';
import { type CutRecord, endOfLine } from '../../rows/text-input.js';

const MARKS = '(),=';
const GAP = /\s+/y;
const WORD = /[^\s'"`(),;=]+/y;
/** An insert of more tokens is cut into parts, between its rows. */
const PART_TOKENS = 1 << 16;
const UNCLOSED = 'a quote or comment is never closed';

export interface Statement {
  /** Marks, and words with their quotes: `root.\`a b\`.c` and `X'00'` are one each. */
  readonly tokens: readonly string[];
  /** Where each token starts in the statement's text. */
  readonly starts: readonly number[];
  /** Of a later part of a long insert: what stands before its rows, and is among its tokens but not in its text. */
  readonly head?: string;
  readonly fault?: string;
}

function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

/** Past the space or the comment at `at`; -1 inside a comment that has no end yet. */
function skipGap(text: string, at: number): number {
  const closing = text.startsWith('--', at) ? '\n' : text.startsWith('/*', at) ? '*/' : undefined;
  if (closing === undefined) return endOf(GAP, text, at);
  const end = text.indexOf(closing, at + 2);
  return end >= 0 ? end + closing.length : closing === '\n' ? text.length : -1;
}

/** -1 inside a quote that has no end yet. */
function endOfToken(text: string, start: number): number {
  if (MARKS.includes(text[start])) return start + 1;
  for (let at = endOf(WORD, text, start); ; at = endOf(WORD, text, at)) {
    if (at === text.length || !`'"\``.includes(text[at])) return at;
    at = text.indexOf(text[at], at + 1) + 1;
    if (at === 0) return -1;
  }
}

/** What an insert says up to the word VALUES. */
interface Head {
  readonly text: string;
  readonly tokens: readonly string[];
}

/** Cuts one script of SQL in which a quote inside quotes is doubled. */
export class SqlCutter {
  /** Of the insert whose later rows come next. */
  private head: Head | undefined;

  readonly cut: CutRecord<Statement> = (text, start, isLast) => {
    const tokens = [...(this.head?.tokens ?? [])];
    const starts = tokens.map(() => 0);
    const inherited = tokens.length;
    const finish = (end: number, fault?: string): ReturnType<CutRecord<Statement>> => {
      const record = { tokens, starts, head: this.head?.text, fault };
      this.head = undefined;
      return { end, record: tokens.length > 0 || fault ? record : undefined };
    };
    let [depth, cells] = [0, 0];
    let mayPart = true;
    for (let at = start; at < text.length;) {
      if (text[at] === ';') return finish(at + 1);
      let end = skipGap(text, at);
      if (end < 0) return isLast ? finish(text.length, UNCLOSED) : undefined;
      if (end > at) {
        if (tokens.length === 0) return end < text.length || isLast ? { end } : undefined;
        at = end;
        continue;
      }
      if (text[at] === ',' && depth === 0 && mayPart && tokens.length - inherited > PART_TOKENS) {
        const head = this.head ?? headOfInsert(text.slice(start, at), { tokens, starts });
        if (head) {
          const part = finish(at + 1);
          this.head = head;
          return part;
        }
        mayPart = false;
      }
      end = endOfToken(text, at);
      if (end < 0) return isLast ? finish(endOfLine(text, at)[1], UNCLOSED) : undefined;
      if (text[at] === '(' && depth++ === 0) cells = 1;
      else if (text[at] === ')') depth--;
      else if (text[at] === ',') checkColumnCount(++cells);
      tokens.push(text.slice(at, end));
      starts.push(at - start);
      // A value and its comma are two tokens.
      checkValueCount(tokens.length / 2);
      at = end;
    }
    return isLast ? finish(text.length) : undefined;
  };
}

function headOfInsert(text: string, { tokens, starts }: Statement): Head | undefined {
  if (!/^insert$/i.test(tokens[0])) return undefined;
  const rowsAt = tokens.findIndex((token, at) => token === '(' && /^values$/i.test(tokens[at - 1] ?? ''));
  return rowsAt < 0 ? undefined : { text: text.slice(0, starts[rowsAt]), tokens: tokens.slice(0, rowsAt) };
}

/** The tokens of a piece of SQL. */
export function tokensOf(text: string): readonly string[] {
  return new SqlCutter().cut(text, 0, true)?.record?.tokens ?? [];
}
