import { TextDecoder } from 'node:util';
import { hasAt } from '../../formats/text/ascii.js';
import { damaged, usage } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { LimitError } from './row-limits.js';
import type { InputFile } from './rows.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const PIECE_BYTES = 128 * 1024;
/** Room for a header of the most columns. */
export const LONGEST_HEAD = 128 * LIMITS.columns;

function decoderFor(charset: string): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    throw usage(`${charset} is not a known charset`, 'Give -cs a name such as utf8, gbk, utf-16le or windows-1252.');
  }
}

export function wrongCharset(charset: string): Error {
  return damaged(
    `the text is not valid ${charset}`,
    "Name the file's charset with -cs, such as gbk, utf-16le or windows-1252.",
  );
}

/** The text of a file as UTF-8, in pieces, without its byte order mark. Bytes that claim to be UTF-8 are not checked. */
export async function* utf8Of(file: InputFile, charset: string = 'utf8'): AsyncGenerator<Buffer> {
  if (decoderFor(charset).encoding !== 'utf-8') {
    for await (const piece of textOf(file, charset)) yield Buffer.from(piece);
    return;
  }
  let isFirst = true;
  for await (const chunk of file.chunks()) {
    yield isFirst && hasAt(chunk, 0, BYTE_ORDER_MARK) ? chunk.subarray(BYTE_ORDER_MARK.length) : chunk;
    isFirst = false;
  }
}

/** The text of a file, in pieces, without its byte order mark. */
export async function* textOf(file: InputFile, charset: string = 'utf8'): AsyncGenerator<string> {
  const decoder = decoderFor(charset);
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw wrongCharset(charset);
    }
  };
  for await (const chunk of file.chunks()) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield decode(chunk.subarray(at, at + PIECE_BYTES));
  }
  yield decode();
}

/** The start of a text: all of it if it is short, and otherwise whole lines, unless the first passes `most`. */
export async function headOf(file: InputFile, charset: string | undefined, most: number): Promise<string> {
  let head = '';
  for await (const piece of textOf(file, charset)) {
    head += piece;
    if (head.length < PIECE_BYTES / 4) continue;
    const end = Math.max(piece.lastIndexOf('\n'), piece.lastIndexOf('\r'));
    if (end >= 0) return head.slice(0, head.length - piece.length + end + 1);
    if (head.length > most) break;
  }
  return head;
}

function tooLong(line: number): Error {
  return new LimitError(
    `line ${line}: a record is longer than ${LIMITS.lineBytes >> 20} MiB`,
    'Look for a quote or bracket that is never closed.',
  );
}

/** Takes one record from `start` and says where it ends, or undefined if that needs more text. */
export type CutRecord<T> = (
  text: string,
  start: number,
  isLast: boolean,
) => { readonly end: number; readonly record?: T; readonly lines?: number } | undefined;

export interface Located<T> {
  readonly line: number;
  readonly text: string;
  readonly record: T;
}

/** Cuts a text that comes in pieces into records, and counts its lines. */
export class RecordCutter<T> {
  private pending: string = '';
  private line: number = 1;
  private retryAt: number = 0;

  constructor(private readonly cut: CutRecord<T>) {}

  /** Gives the records in runs, since much text may have waited behind a quote that was never closed. */
  *push(piece: string, isLast: boolean = false): Generator<Located<T>[]> {
    const all = (this.pending += piece);
    if (!isLast && all.length < this.retryAt) return;
    let records: Located<T>[] = [];
    let [start, runStart] = [0, 0];
    while (start < all.length) {
      const found = this.cutAt(all, start, isLast);
      if (!found) break;
      const text = all.slice(start, found.end);
      if (found.record !== undefined) records.push({ line: this.line, text, record: found.record });
      this.line += found.lines ?? countLineEnds(text);
      start = found.end;
      if (start - runStart < 2 * PIECE_BYTES) continue;
      yield records;
      [records, runStart] = [[], start];
    }
    yield records;
    this.pending = all.slice(start);
    if (this.pending.length > LIMITS.lineBytes) throw tooLong(this.line);
    // Waiting for twice the text keeps the work on a long record linear.
    this.retryAt = Math.min(2 * this.pending.length, LIMITS.lineBytes);
  }

  private cutAt(text: string, start: number, isLast: boolean): ReturnType<CutRecord<T>> {
    try {
      return this.cut(text, start, isLast);
    } catch (error) {
      throw error instanceof LimitError ? error.atLine(this.line) : error;
    }
  }
}

/** The records of a text that is all there. */
export function recordsIn<T>(text: string, cut: CutRecord<T>): Located<T>[] {
  return [...new RecordCutter(cut).push(text, true)].flat();
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return text.endsWith('\r') ? count + 1 : count;
}

export async function* textRecordsOf<T>(
  pieces: AsyncIterable<string>,
  cut: CutRecord<T>,
): AsyncGenerator<Located<T>[]> {
  const cutter = new RecordCutter(cut);
  for await (const piece of pieces) yield* cutter.push(piece);
  yield* cutter.push('', true);
}

/** Takes all the empty lines at `start` in one step; undefined if there is none. */
function emptyLines(text: string, start: number): { end: number; lines: number } | undefined {
  let [end, lines] = [start, 0];
  // A CR that ends the text may yet be followed by its LF.
  for (; text[end] === '\n' || (text[end] === '\r' && end + 1 < text.length); lines++) {
    end += text[end] === '\r' && text[end + 1] === '\n' ? 2 : 1;
  }
  return lines > 0 ? { end, lines } : undefined;
}

const LINE_END = /\r\n?|\n/g;

/** Where the line at `start` ends, without and with its line end, or else where the text does. */
export function endOfLine(text: string, start: number): [content: number, line: number] {
  LINE_END.lastIndex = start;
  const match = LINE_END.exec(text);
  return match ? [match.index, LINE_END.lastIndex] : [text.length, text.length];
}

/**
 * For records that end with a line: passes over empty lines, and holds back a record that more text may lengthen.
 * That one is cut all the same, so that too many cells are found before all of them are in memory.
 */
export function wholeLines<T>(cut: CutRecord<T>): CutRecord<T> {
  return (text, start, isLast) => {
    const found = emptyLines(text, start) ?? cut(text, start, isLast);
    const mayGoOn = !isLast && found?.end === text.length && !text.endsWith('\n');
    return mayGoOn ? undefined : found;
  };
}
