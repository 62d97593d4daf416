import type { InputFile, ReadSettings } from '../rows/rows.js';
import { headOf, textOf } from '../rows/text-input.js';

type Marks = Pick<ReadSettings, 'delimiter' | 'quote' | 'escape'>;

/** The delimiters that are found without help. */
const USUAL_DELIMITER = /[,;\t|]/;
const HEAD_CHARACTERS = 1 << 20;
const HEAD_LINES = 20;
/** How much of the text before it is looked at with each piece, so that a cell may lie across two. */
const OVERLAP_CHARACTERS = 4096;

/** Of marks that may be meant only for the files that a job writes: those that this CSV file uses too. */
export async function marksUsedIn(
  file: InputFile,
  { delimiter, quote, escape, charset }: Marks & Pick<ReadSettings, 'charset'>,
): Promise<Marks> {
  const ownDelimiter =
    delimiter !== undefined && (await usesDelimiter(file, charset, delimiter)) ? delimiter : undefined;
  const between = `[\\r\\n,;\\t|${inPattern(ownDelimiter ?? '')}]`;
  const quoted = (mark: string): string => `${between}${inPattern(mark)}[^\\r\\n]*?${inPattern(mark)}${between}`;
  // The first cell that stands between either kind of quotes decides.
  const firstQuoted = quote === undefined ? undefined : await find(file, charset, `${quoted(quote)}|${quoted('"')}`);
  const ownQuote = firstQuoted?.[1] === quote ? quote : undefined;
  const escaped = escape === undefined ? undefined : await find(file, charset, inPattern(escape + (ownQuote ?? '"')));
  return { delimiter: ownDelimiter, quote: ownQuote, escape: escaped === undefined ? undefined : escape };
}

async function usesDelimiter(file: InputFile, charset: string | undefined, delimiter: string): Promise<boolean> {
  const lines = (await headOf(file, charset, HEAD_CHARACTERS)).split(/[\r\n]+/, HEAD_LINES);
  const marked = lines.filter((line) => line.includes(delimiter));
  const others = lines.filter((line) => USUAL_DELIMITER.test(line));
  return marked.length > others.length;
}

/** The first text in a file that matches. The file is taken to begin and end with a line end. */
async function find(file: InputFile, charset: string | undefined, source: string): Promise<string | undefined> {
  const pattern = new RegExp(source);
  let text = '\n';
  for await (const piece of textOf(file, charset)) {
    text = text.slice(-OVERLAP_CHARACTERS) + piece;
    const match = pattern.exec(text);
    if (match) return match[0];
  }
  return pattern.exec(`${text}\n`)?.[0];
}

function inPattern(text: string): string {
  return text.replace(/[^\w]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
