import { isUtf8 } from 'node:buffer';
import type { BytesColumn } from '../../../model/column.js';
import { ByteReader, ByteWriter } from '../../../util/bytes.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';

/** How Java's serialization introduces a `String[]`. */
const PREAMBLE = Buffer.from(
  '\x75\x72\x00\x13[Ljava.lang.String;\xad\xd2\x56\xe7\xe9\x1d\x7b\x47\x02\x00\x00\x78\x70',
  'latin1',
);
const [NULL, REFERENCE, STRING, LONG_STRING] = [0x70, 0x71, 0x74, 0x7c];
const FIRST_HANDLE = 0x7e0002;

export function damagedContainer(cause: string): BackupError {
  return damaged(cause, 'The file is damaged or was cut short; fetch another copy of it.');
}

/** Reads an array of strings as Java serializes it, and nothing else of that format. The text comes out as UTF-8. */
export function readStringArray(bytes: Buffer): BytesColumn {
  const input = new ByteReader(bytes, (fault) => damagedContainer(`a list of strings has ${fault}`));
  if (!bytes.subarray(0, PREAMBLE.length).equals(PREAMBLE)) throw damagedContainer('a column is not a list of strings');
  input.skip(PREAMBLE.length);
  const count = input.int() >>> 0;
  if (count > Math.min(input.left, LIMITS.blockRows)) throw damagedContainer(`a column claims ${count} rows`);
  const [offsets, nulls] = [new Uint32Array(count + 1), new Uint8Array(count)];
  const out = new ByteWriter(bytes.length);
  const rowOfHandle = new Int32Array(count);
  let handles = 0;
  for (let row = 0; row < count; row++) {
    const tag = input.byte();
    if (tag === STRING || tag === LONG_STRING) {
      const length = tag === STRING ? input.short() & 0xffff : Number(input.long());
      copyString(out, bytes, input.skip(length), input.at);
      rowOfHandle[handles++] = row;
    } else if (tag === REFERENCE) {
      const handle = input.int() - FIRST_HANDLE;
      if (handle < 0 || handle >= handles) throw damagedContainer('a string refers to one that is not there');
      out.copy(out.bytes, offsets[rowOfHandle[handle]], offsets[rowOfHandle[handle] + 1]);
      if (out.length > LIMITS.blockBytes) throw damagedContainer('a column is larger than a block may be');
    } else if (tag === NULL) nulls[row] = 1;
    else throw damagedContainer('a column holds something other than a string');
    offsets[row + 1] = out.length;
  }
  if (input.left > 0) throw damagedContainer('bytes follow a list of strings');
  return { type: 'TEXT', offsets, bytes: out.written(), nulls };
}

function copyString(out: ByteWriter, from: Buffer, start: number, end: number): void {
  const to = out.reserve(end - start);
  let bits = 0;
  let { length } = out;
  for (let at = start; at < end; at++) bits |= to[length++] = from[at];
  if (bits < 0x80 || isUtf8(from.subarray(start, end))) out.length = length;
  else out.copy(fromModifiedUtf8(from.subarray(start, end)));
}

/** Java writes NUL as two bytes, and a character above U+FFFF as its two surrogates. */
function fromModifiedUtf8(bytes: Buffer): Buffer {
  const surrogate = (three: string): number =>
    0xd000 | ((three.charCodeAt(1) & 0x3f) << 6) | (three.charCodeAt(2) & 0x3f);
  const mended = bytes
    .toString('latin1')
    .replaceAll('\xc0\x80', '\0')
    .replace(/\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]/g, (pair) =>
      Buffer.from(String.fromCharCode(surrogate(pair), surrogate(pair.slice(3)))).toString('latin1'),
    );
  const utf8 = Buffer.from(mended, 'latin1');
  if (!isUtf8(utf8)) throw damagedContainer("a string is not in Java's UTF-8");
  return utf8;
}
