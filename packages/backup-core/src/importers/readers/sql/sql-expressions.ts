import { withoutUnicodeEscapes } from './sql-escapes.js';

/** Naming one of these leaves a literal what it is. */
export const PLAIN_TYPE =
  /^(?:date|datetime2?|datetimeoffset|smalldatetime|timestamp|timestamptz|decimal|numeric|text|_utf8|_utf8mb[34])$/i;

/** A value of several tokens that dumps write for one literal. */
export interface Spelling {
  /** The place of the literal among them. */
  readonly literal: number;
  readonly isBinary?: boolean;
  /** Gives the value of the literal's text, or undefined if it has none. */
  readonly change?: (text: string) => string | undefined;
}

/** Undefined for anything that a server would have to work out. */
export function spellingOf(tokens: readonly string[]): Spelling | undefined {
  const [first = ''] = tokens;
  if (tokens.length === 2 && tokens[1].startsWith("'")) {
    if (/^_binary$/i.test(first)) return { literal: 1, isBinary: true };
    return PLAIN_TYPE.test(first) ? { literal: 1 } : undefined;
  }
  if (tokens[1] !== '(' || tokens.at(-1) !== ')') return undefined;
  if (/^unistr$/i.test(first) && tokens.length === 4) return { literal: 2, change: withoutUnicodeEscapes };
  if (/^replace$/i.test(first)) return lineEndsOf(tokens);
  const isCast = /^cast$/i.test(first) && /^as (\w+)(?: \( \d+(?: , \d+)? \))? \)$/i.test(tokens.slice(3).join(' '));
  return isCast && PLAIN_TYPE.test(tokens[4]) ? { literal: 2 } : undefined;
}

/** SQLite writes line ends as `replace(replace('a\r\nb','\r',char(13)),'\n',char(10))`. */
function lineEndsOf(tokens: readonly string[]): Spelling | undefined {
  const literal = /^replace$/i.test(tokens[2]) && tokens[3] === '(' ? 4 : 2;
  const steps = /^,'([^']+)',char\((1[03])\)\)(?:,'([^']+)',char\((1[03])\)\))?$/i;
  const match = steps.exec(tokens.slice(literal + 1).join('')) as (string | undefined)[] | null;
  if (!match) return undefined;
  const replaced = (text: string, mark?: string, code?: string): string =>
    mark === undefined ? text : text.replaceAll(mark, String.fromCharCode(Number(code)));
  return { literal, change: (text) => replaced(replaced(text, match[1], match[2]), match[3], match[4]) };
}
