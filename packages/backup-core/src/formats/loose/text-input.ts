import { TextDecoder } from 'node:util';
import { damaged, usage } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import type { InputFile } from './rows.js';

const PIECE_BYTES = 128 * 1024;

function decoderFor(charset: string): TextDecoder {
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    throw usage(`${charset} is not a known charset`, 'Give -cs a name such as utf8, gbk, utf-16le or windows-1252.');
  }
}

/** The text of a file, in pieces, without its byte order mark. */
export async function* textOf(file: InputFile, charset: string = 'utf8'): AsyncGenerator<string> {
  const decoder = decoderFor(charset);
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw damaged(
        `the text is not valid ${charset}`,
        "Name the file's charset with -cs, such as gbk, utf-16le or windows-1252.",
      );
    }
  };
  for await (const chunk of file.chunks()) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield decode(chunk.subarray(at, at + PIECE_BYTES));
  }
  yield decode();
}

/** The start of a text: all of it if it is short, and otherwise whole lines. */
export async function headOf(file: InputFile, charset: string | undefined): Promise<string> {
  let head = '';
  for await (const piece of textOf(file, charset)) {
    head += piece;
    if (head.length > LIMITS.lineBytes) throw tooLong(1);
    if (head.length < PIECE_BYTES / 4) continue;
    const end = Math.max(piece.lastIndexOf('\n'), piece.lastIndexOf('\r'));
    if (end >= 0) return head.slice(0, head.length - piece.length + end + 1);
  }
  return head;
}

function tooLong(line: number): Error {
  return damaged(
    `line ${line}: a record is longer than ${LIMITS.lineBytes >> 20} MiB`,
    'Look for a quote or bracket that is never closed.',
  );
}

/** Takes one record from `start` and says where it ends, or undefined if that needs more text. */
export type CutRecord<T> = (
  text: string,
  start: number,
  isLast: boolean,
) => { readonly end: number; readonly record?: T } | undefined;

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

  push(piece: string, isLast: boolean = false): Located<T>[] {
    const all = (this.pending += piece);
    if (!isLast && all.length < this.retryAt) return [];
    const records: Located<T>[] = [];
    let start = 0;
    while (start < all.length) {
      const found = this.cut(all, start, isLast);
      if (!found) break;
      const text = all.slice(start, found.end);
      if (found.record !== undefined) records.push({ line: this.line, text, record: found.record });
      this.line += countLineEnds(text);
      start = found.end;
    }
    this.pending = all.slice(start);
    if (this.pending.length > LIMITS.lineBytes) throw tooLong(this.line);
    // Waiting for twice the text keeps the work on a long record linear.
    this.retryAt = Math.min(2 * this.pending.length, LIMITS.lineBytes);
    return records;
  }
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return text.endsWith('\r') ? count + 1 : count;
}

export async function* recordsOf<T>(pieces: AsyncIterable<string>, cut: CutRecord<T>): AsyncGenerator<Located<T>[]> {
  const cutter = new RecordCutter(cut);
  for await (const piece of pieces) yield cutter.push(piece);
  yield cutter.push('', true);
}

const LINE_END = /\r\n?|\n/g;

/** Where the line at `start` ends, without and with its line end; undefined if that needs more text. */
export function endOfLine(text: string, start: number, isLast: boolean): [content: number, line: number] | undefined {
  LINE_END.lastIndex = start;
  const match = LINE_END.exec(text);
  if (!match) return isLast ? [text.length, text.length] : undefined;
  const mayGoOn = !isLast && match[0] === '\r' && LINE_END.lastIndex === text.length;
  return mayGoOn ? undefined : [match.index, LINE_END.lastIndex];
}
