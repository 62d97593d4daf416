import type { BytesColumn } from '../../../model/column.js';
import { copyBytes, TextCopier } from '../../../util/bytes.js';
import { LIMITS } from '../../../util/limits.js';
import { type Input, malformed, type Output } from '../bytes.js';
import { decodeRunLength } from './run-length.js';
import { Slots } from './slots.js';

type Texts = Pick<BytesColumn, 'offsets' | 'bytes'>;

const MOST_VARINT_BYTES = 8;
/** Its length takes one byte. */
const SHORT_TEXT = 64;

export function encodePlainTexts(output: Output, { offsets, bytes }: Texts): void {
  const count = offsets.length - 1;
  const target = output.reserve(offsets[count] - offsets[0] + MOST_VARINT_BYTES * (count + 1));
  const texts = new TextCopier(bytes, target);
  let at = output.length;
  for (let row = 0; row < count; row++) {
    const length = (offsets[row + 1] - offsets[row]) | 0;
    if (length < SHORT_TEXT) target[at++] = 2 * length;
    else {
      output.length = at;
      output.signedVarint(length);
      at = output.length;
    }
    texts.copy(offsets[row], at, length);
    at += length;
  }
  output.length = at;
}

export function decodePlainTexts(input: Input, count: number): Texts {
  if (count < 0 || count > input.left) throw malformed('a page ends before its values do');
  const offsets = new Uint32Array(count + 1);
  const bytes = new Uint8Array(input.left - count);
  for (let row = 0; row < count; row++) {
    const length = input.signedVarint();
    const start = input.skip(length);
    if (offsets[row] + length > bytes.length) throw malformed('a page ends before its values do');
    copyBytes(input.bytes, start, bytes, offsets[row], length);
    offsets[row + 1] = offsets[row] + length;
  }
  return { offsets, bytes };
}

export function decodeDictionary(input: Input, count: number): Texts {
  const entries = decodePlainTexts(input, input.signedVarint());
  const codes = new Int32Array(count);
  decodeRunLength(input, new Slots(codes, false));
  const offsets = new Uint32Array(count + 1);
  for (let row = 0; row < count; row++) {
    const code = codes[row];
    if (code < 0 || code >= entries.offsets.length - 1) throw malformed('a value is not in its dictionary');
    offsets[row + 1] = offsets[row] + entries.offsets[code + 1] - entries.offsets[code];
    if (offsets[row + 1] > LIMITS.blockBytes) throw malformed(`a page holds over ${LIMITS.blockBytes} bytes`);
  }
  const bytes = new Uint8Array(offsets[count]);
  for (let row = 0; row < count; row++) {
    copyBytes(entries.bytes, entries.offsets[codes[row]], bytes, offsets[row], offsets[row + 1] - offsets[row]);
  }
  return { offsets, bytes };
}
