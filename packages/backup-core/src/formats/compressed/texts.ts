import type { BytesColumn } from '../../model/column.js';
import { copyBytes } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';
import { dictionaryOf, readCodes } from './dictionary.js';
import { readIntegers, writeIntegers } from './integers.js';
import { scratch } from './scratch.js';
import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';

type Texts = Pick<BytesColumn, 'offsets' | 'bytes'>;

/** From this many bytes on, one native call fills a run faster than a loop does. */
const SHORTEST_FILL = 128;

/** One or more byte strings, through a dictionary if few are distinct. */
export function writeTexts(output: BlockWriter, { offsets, bytes }: Texts): void {
  const { outline } = output;
  const dictionary = dictionaryOf(bytes, offsets);
  outline.varint(dictionary?.rows.length ?? 0);
  if (dictionary) {
    writeIntegers(output, dictionary.codes);
    writeIntegers(
      output,
      dictionary.rows.map((row) => offsets[row + 1] - offsets[row]),
    );
    for (const row of dictionary.rows) outline.copy(bytes, offsets[row], offsets[row + 1]);
  } else {
    const lengths = scratch(offsets.length - 1);
    for (let row = 0; row < lengths.length; row++) lengths[row] = offsets[row + 1] - offsets[row];
    writeIntegers(output, lengths);
    outline.copy(bytes, offsets[0], offsets[lengths.length]);
  }
}

export function readTexts(input: BlockReader, count: number): Texts {
  const entries = input.outline.varint(count);
  const codes = entries > 0 ? readCodes(input, count, entries) : undefined;
  const lengths = readIntegers(input, scratch(codes ? entries : count));
  const starts = offsetsOf(lengths);
  const stored = input.outline.take(starts[lengths.length]);
  const offsets = codes ? offsetsOf(lengthsOf(codes, lengths)) : starts;
  const bytes = input.allocate(offsets[count]);
  if (codes) expand(codes, { offsets: starts, bytes: stored }, offsets, bytes);
  else bytes.set(stored);
  return { offsets, bytes };
}

function lengthsOf(codes: Int32Array, entryLengths: Int32Array): Int32Array {
  const lengths = scratch(codes.length);
  for (let row = 0; row < codes.length; row++) lengths[row] = entryLengths[codes[row]];
  return lengths;
}

function offsetsOf(lengths: Int32Array): Uint32Array {
  const offsets = new Uint32Array(lengths.length + 1);
  for (let row = 0, end = 0; row < lengths.length; row++) {
    end += lengths[row];
    if (lengths[row] < 0 || end > LIMITS.blockBytes) throw malformedBlock('a text length out of range');
    offsets[row + 1] = end;
  }
  return offsets;
}

function expand(codes: Int32Array, entries: Texts, offsets: Uint32Array, bytes: Buffer): void {
  for (let row = 0, end = 0; row < codes.length; row = end) {
    const code = codes[row];
    while (end < codes.length && codes[end] === code) end++;
    const start = entries.offsets[code];
    const length = entries.offsets[code + 1] - start;
    if ((end - row) * length >= SHORTEST_FILL) {
      bytes.fill(entries.bytes.subarray(start, start + length), offsets[row], offsets[end]);
    } else {
      for (let at = row; at < end; at++) copyBytes(entries.bytes, start, bytes, offsets[at], length);
    }
  }
}
