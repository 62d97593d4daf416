import { TextDecoder } from 'node:util';
import { hasAt } from '../../formats/text/ascii.js';
import { damaged, usage } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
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
