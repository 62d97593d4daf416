import { bytesOf } from '../../model/column.js';
import { dictionaryOf, readCodes } from './dictionary.js';
import { readIntegers, writeIntegers } from './integers.js';
import { scratch } from './scratch.js';
import type { BlockReader, BlockWriter } from './streams.js';

/** The fallback for any numbers: their bits, `stride` words each, through a dictionary if few are distinct. */
export function writeWords(output: BlockWriter, words: Int32Array, stride: number): void {
  const count = words.length / stride;
  const offsets = new Uint32Array(count + 1);
  for (let at = 0; at <= count; at++) offsets[at] = 4 * stride * at;
  const dictionary = dictionaryOf(bytesOf(words), offsets);
  output.outline.varint(dictionary?.rows.length ?? 0);
  if (dictionary) writeIntegers(output, dictionary.codes);
  writePlanes(output, dictionary ? gather(words, stride, dictionary.rows) : words, stride);
}

export function readWords(input: BlockReader, words: Int32Array, stride: number): void {
  const count = words.length / stride;
  const entries = input.outline.varint(count);
  if (entries === 0) {
    readPlanes(input, words, stride);
    return;
  }
  const codes = readCodes(input, count, entries);
  const distinct = scratch(entries * stride);
  readPlanes(input, distinct, stride);
  words.set(gather(distinct, stride, codes));
}

/** The words of the listed values. */
export function gather(words: Int32Array, stride: number, rows: Int32Array): Int32Array {
  const gathered = scratch(rows.length * stride);
  for (let at = 0; at < rows.length; at++) {
    for (let word = 0; word < stride; word++) gathered[at * stride + word] = words[rows[at] * stride + word];
  }
  return gathered;
}

/** Low words apart from high ones, which change slowly. */
function writePlanes(output: BlockWriter, words: Int32Array, stride: number): void {
  const plane = scratch(words.length / stride);
  for (let word = 0; word < stride; word++) {
    for (let at = 0; at < plane.length; at++) plane[at] = words[at * stride + word];
    writeIntegers(output, plane);
  }
}

function readPlanes(input: BlockReader, words: Int32Array, stride: number): void {
  const plane = scratch(words.length / stride);
  for (let word = 0; word < stride; word++) {
    readIntegers(input, plane);
    for (let at = 0; at < plane.length; at++) words[at * stride + word] = plane[at];
  }
}
