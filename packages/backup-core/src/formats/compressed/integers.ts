import { readFixed, readRice, writeFixed, writeRice } from './bit-packing.js';
import { choosePredictor, curvatureWidth, missesOf, MOST_SMOOTHING, sampleOf, undoMisses } from './prediction.js';
import { scratch } from './scratch.js';
import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';

// Every column comes down to sequences of 32-bit integers, each stored in one of these ways.
const LINE = 0;
const FRAME = 1;
const PREDICTED = 2;
const RUNS = 3;
const DIFFERENCES = 4;

/** How deep RUNS and DIFFERENCES may nest. */
const DEEPEST = 3;
/** Runs pay once they average this many rows. */
const SHORTEST_MEAN_RUN = 6;
/** What a Rice code takes beyond the width of its number, roughly. */
const RICE_EXTRA_BITS = 1.5;

/** The counts are exact only while one of them is below the limit that was given. */
interface Survey {
  /** Values that differ from the one before. */
  readonly changes: number;
  /** Differences that differ from the one before. */
  readonly bends: number;
}

/** Stores the values but not their count, which the reader must know. */
export function writeIntegers(output: BlockWriter, values: Int32Array, depth: number = 0): void {
  if (values.length === 0) return;
  const fewRuns = depth < DEEPEST ? Math.ceil(values.length / SHORTEST_MEAN_RUN) : 0;
  const survey = surveyOf(values, Math.max(1, fewRuns));
  if (survey.bends === 0) writeLine(output, values);
  else if (survey.changes < fewRuns) writeRuns(output, values, survey.changes + 1, depth);
  else if (survey.bends < fewRuns) writeDifferences(output, values, depth);
  else writeIrregular(output, values, depth);
}

/** Chooses by trials on a sample. */
function writeIrregular(output: BlockWriter, values: Int32Array, depth: number): void {
  const sample = sampleOf(values);
  const { step, smoothing, width } = choosePredictor(values, sample);
  if (depth < DEEPEST && smoothing === 0 && curvatureWidth(sample) + 1 < width) {
    writeDifferences(output, values, depth);
    return;
  }
  const frame = frameOf(values, Math.floor(width + RICE_EXTRA_BITS));
  if (frame) writeFrame(output, values, frame.least, frame.width);
  else writePredicted(output, values, step, smoothing);
}

/** Fills `values`, and returns it. */
export function readIntegers(input: BlockReader, values: Int32Array, depth: number = 0): Int32Array {
  if (values.length === 0) return values;
  const { outline } = input;
  const mode = outline.byte();
  if (mode === LINE) fillLine(values, outline.signedVarint() | 0, outline.signedVarint() | 0);
  else if (mode === FRAME) readFixed(input, values, outline.signedVarint() | 0, outline.varint(32));
  else if (mode === PREDICTED) readPredicted(input, values);
  else if (mode === RUNS && depth < DEEPEST) readRuns(input, values, depth);
  else if (mode === DIFFERENCES && depth < DEEPEST) readDifferences(input, values, depth);
  else throw malformedBlock('an unknown encoding of integers');
  return values;
}

function surveyOf(values: Int32Array, limit: number): Survey {
  let previous = values[0];
  let step = values.length > 1 ? (values[1] - previous) | 0 : 0;
  let changes = 0;
  let bends = 0;
  for (let at = 1; at < values.length && (bends < limit || changes < limit); at++) {
    const value = values[at];
    const difference = (value - previous) | 0;
    changes = (changes + isNonZero(difference)) | 0;
    bends = (bends + isNonZero(difference ^ step)) | 0;
    previous = value;
    step = difference;
  }
  return { changes, bends };
}

/** The least value, and the bits that the others take above it. Undefined as soon as those are too many. */
function frameOf(values: Int32Array, mostWidth: number): { least: number; width: number } | undefined {
  const tooWide = 2 ** mostWidth;
  let least = values[0];
  let most = least;
  for (let at = 1; at < values.length; at++) {
    const value = values[at];
    if (value < least) least = value;
    else if (value > most) most = value;
    else continue;
    if (most - least >= tooWide) return undefined;
  }
  return { least, width: 32 - Math.clz32(most - least) };
}

/** 1 or 0, without a branch, which noise would make the processor guess wrong. */
function isNonZero(value: number): number {
  return (value | ((0 - value) | 0)) >>> 31;
}

function writeLine({ outline }: BlockWriter, values: Int32Array): void {
  outline.byte(LINE);
  outline.signedVarint(values[0]);
  outline.signedVarint(values.length > 1 ? (values[1] - values[0]) | 0 : 0);
}

function fillLine(values: Int32Array, value: number, step: number): void {
  for (let at = 0; at < values.length; at++, value = (value + step) | 0) values[at] = value;
}

function writeFrame(output: BlockWriter, values: Int32Array, least: number, width: number): void {
  output.outline.byte(FRAME);
  output.outline.signedVarint(least);
  output.outline.varint(width);
  writeFixed(output, values, least, width);
}

function writePredicted(output: BlockWriter, values: Int32Array, step: number, smoothing: number): void {
  const { outline } = output;
  outline.byte(PREDICTED);
  outline.signedVarint(values[0]);
  outline.signedVarint(step);
  outline.varint(smoothing);
  const misses = scratch(values.length);
  missesOf(values, step, smoothing, misses);
  writeRice(output, misses);
}

function readPredicted(input: BlockReader, values: Int32Array): void {
  const first = input.outline.signedVarint() | 0;
  const step = input.outline.signedVarint() | 0;
  const smoothing = input.outline.varint(MOST_SMOOTHING);
  readRice(input, values);
  undoMisses(values, first, step, smoothing);
}

function writeRuns(output: BlockWriter, values: Int32Array, runs: number, depth: number): void {
  const heads = scratch(runs);
  const lengths = scratch(runs);
  findRuns(values, heads, lengths);
  writeKnownRuns(output, heads, lengths, depth);
}

/** As `writeIntegers`, for values that are given as runs. */
export function writeKnownRuns(output: BlockWriter, heads: Int32Array, lengths: Int32Array, depth: number = 0): void {
  output.outline.byte(RUNS);
  output.outline.varint(heads.length);
  writeIntegers(output, heads, depth + 1);
  writeIntegers(output, lengths, depth + 1);
}

function findRuns(values: Int32Array, heads: Int32Array, lengths: Int32Array): void {
  for (let run = 0, at = 0; run < heads.length; run++) {
    const start = at;
    const head = values[at];
    while (at < values.length && values[at] === head) at++;
    heads[run] = head;
    lengths[run] = at - start;
  }
}

function readRuns(input: BlockReader, values: Int32Array, depth: number): void {
  const runs = input.outline.varint(values.length);
  const heads = readIntegers(input, scratch(runs), depth + 1);
  const lengths = readIntegers(input, scratch(runs), depth + 1);
  let at = 0;
  for (let run = 0; run < runs; run++) {
    if (lengths[run] < 1) throw malformedBlock('an empty run');
    values.fill(heads[run], at, (at += lengths[run]));
  }
  if (at !== values.length) throw malformedBlock('runs that do not add up to its rows');
}

function writeDifferences(output: BlockWriter, values: Int32Array, depth: number): void {
  const differences = scratch(values.length - 1);
  for (let at = 0; at < differences.length; at++) differences[at] = values[at + 1] - values[at];
  output.outline.byte(DIFFERENCES);
  output.outline.signedVarint(values[0]);
  writeIntegers(output, differences, depth + 1);
}

function readDifferences(input: BlockReader, values: Int32Array, depth: number): void {
  values[0] = input.outline.signedVarint();
  readIntegers(input, values.subarray(1), depth + 1);
  for (let at = 1; at < values.length; at++) values[at] += values[at - 1];
}
