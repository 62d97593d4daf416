import { usage } from '../../util/errors.js';
import type { CsvDialect } from '../format.js';

/** A dialect with its defaults filled in, as bytes. */
export interface CsvSyntax {
  readonly delimiter: number;
  readonly quote: number;
  readonly escape: number;
  readonly lineEnd: Buffer;
  readonly isoTimes: boolean;
}

export type CsvMark = 'delimiter' | 'quote' | 'escape';

const CRLF = Buffer.from('\r\n');
const LF = Buffer.from('\n');
const ONE_CHARACTER = /^[\0-\x7f]$/;
/** Line ends, and what numbers, times and BLOBs are spelled with: they stand outside quotes. */
const TAKEN = /[\0\r\na-z\d.:+\\-]/i;

/** What `--delimiter` means: a tab is hard to type, so it may be spelled `\t` or `tab`. */
export function parseDelimiter(text: string | undefined): string | undefined {
  return /^(?:\\t|tab)$/i.test(text ?? '') ? '\t' : text;
}

export function marksOf(dialect: CsvDialect): Record<CsvMark, string> {
  const { delimiter = dialect.decimalComma ? ';' : ',', quote = '"', escape = quote } = dialect;
  return { delimiter, quote, escape };
}

/** Refuses a dialect in which a file could not be read back. */
export function checkCsvDialect(dialect: CsvDialect): void {
  const marks = marksOf(dialect);
  for (const [role, mark] of Object.entries(marks)) {
    const named = `the CSV ${role} ${JSON.stringify(mark)}`;
    const hint = `Give --${role} one punctuation mark, such as ${role === 'delimiter' ? '; or | or a tab' : '"'}.`;
    if (!ONE_CHARACTER.test(mark)) throw usage(`${named} is not one ASCII character`, hint);
    if (TAKEN.test(mark) && !(role === 'escape' && mark === '\\')) {
      throw usage(`${named} is reserved for values or line ends`, hint);
    }
    if (dialect.decimalComma && mark === ',')
      throw usage(`${named} is also the decimal mark`, `Leave out --${role}, or --decimal-comma.`);
    if (role !== 'delimiter' && mark === marks.delimiter) throw usage(`${named} is also the delimiter`, hint);
  }
}

export function csvSyntax(dialect: CsvDialect = {}): CsvSyntax {
  checkCsvDialect(dialect);
  const { delimiter, quote, escape } = marksOf(dialect);
  return {
    delimiter: delimiter.charCodeAt(0),
    quote: quote.charCodeAt(0),
    escape: escape.charCodeAt(0),
    lineEnd: dialect.lineEnd === 'lf' ? LF : CRLF,
    isoTimes: dialect.timeFormat === 'iso',
  };
}
