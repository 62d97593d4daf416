import { readIntegers, writeIntegers } from './integers.js';
import { scratch } from './scratch.js';
import type { BlockReader, BlockWriter } from './streams.js';
import { readWords, writeWords } from './words.js';

const WORD = 2 ** 32;
/** Differences below this are exact in a double, with room for a carry. */
const LARGEST_DIFFERENCE = 2 ** 52;
/** The unit of the first few values is nearly always that of all. */
const UNIT_SAMPLE = 32;

/**
 * One or more 64-bit integers, as pairs of words. Times and counters move by small multiples of some unit, such as a
 * second in nanoseconds, so they are stored as the first value and a 32-bit count of units since.
 */
export function writeLongs(output: BlockWriter, words: Int32Array): void {
  const counts = scratch(words.length >> 1);
  const ifFitting = (unit: number): number => (unit > 0 && countUnits(words, unit, counts) ? unit : 0);
  const unit = ifFitting(commonUnit(words.subarray(0, 2 * UNIT_SAMPLE))) || ifFitting(commonUnit(words));
  output.outline.varint(unit);
  if (unit === 0) {
    writeWords(output, words, 2);
    return;
  }
  output.outline.signedVarint(words[0]);
  output.outline.signedVarint(words[1]);
  writeIntegers(output, counts);
}

export function readLongs(input: BlockReader, words: Int32Array): void {
  const unit = input.outline.varint(LARGEST_DIFFERENCE);
  if (unit === 0) {
    readWords(input, words, 2);
    return;
  }
  words[0] = input.outline.signedVarint();
  words[1] = input.outline.signedVarint();
  addUnits(words, unit, readIntegers(input, scratch(words.length >> 1)));
}

/** From the value before to the one whose low word is at `at`. Exact if below 2^53. */
function differenceAt(words: Int32Array, at: number): number {
  return (words[at + 1] - words[at - 1]) * WORD + ((words[at] >>> 0) - (words[at - 2] >>> 0));
}

/** The greatest common divisor of the differences; 0 if one that matters is too large. */
function commonUnit(words: Int32Array): number {
  let unit = 0;
  for (let at = 2; at < words.length && unit !== 1; at += 2) {
    let rest = Math.abs(differenceAt(words, at));
    if (rest === unit) continue;
    if (rest > LARGEST_DIFFERENCE) return 0;
    while (rest !== 0) {
      const remainder = unit % rest;
      unit = rest;
      rest = remainder;
    }
  }
  return Math.max(unit, 1);
}

/** False unless each difference is a whole number of units, below 2^31. The counts themselves may wrap. */
function countUnits(words: Int32Array, unit: number, counts: Int32Array): boolean {
  let count = 0;
  counts[0] = 0;
  for (let at = 1; at < counts.length; at++) {
    const difference = differenceAt(words, 2 * at);
    // Most rows are one unit apart, and a division is slow.
    const units = difference === unit ? 1 : (difference / unit) | 0;
    if (units * unit !== difference || Math.abs(difference) > LARGEST_DIFFERENCE) return false;
    counts[at] = count = (count + units) | 0;
  }
  return true;
}

function addUnits(words: Int32Array, unit: number, counts: Int32Array): void {
  let low = words[0];
  let high = words[1];
  for (let at = 1; at < counts.length; at++) {
    const sum = (low >>> 0) + ((counts[at] - counts[at - 1]) | 0) * unit;
    if (sum < 0 || sum >= WORD) high = (high + Math.floor(sum / WORD)) | 0;
    low = sum | 0;
    words[2 * at] = low;
    words[2 * at + 1] = high;
  }
}
