import { wordsOf } from '../../model/column.js';
import { POWERS_OF_TEN } from '../text/decimal-scanner.js';
import { readIntegers, writeIntegers } from './integers.js';
import { scratch } from './scratch.js';
import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';
import { gather, readWords, writeWords } from './words.js';

type Floats = Float32Array | Float64Array;

const WORDS = 0;
const DECIMALS = 1;
/** Doubles that were all floats once. */
const WIDENED = 2;

const BITS_A_PLACE = Math.log2(10);
/** What an exception takes beyond its own bits, roughly. */
const EXCEPTION_EXTRA_BITS = 8;
/** Spreads samples so that they fall in step with no period of the data. */
const GOLDEN_SECTION = 0.618_033_988_75;

const placesSeen = new Int32Array(POWERS_OF_TEN.length);

/**
 * One or more floats. Sensors mostly give short decimals, so as in ALP a value is stored as its digits wherever
 * dividing them by a power of ten gives it back bit for bit. The rest are exceptions.
 */
export function writeFloats(output: BlockWriter, values: Floats): void {
  if (writeDecimals(output, values)) return;
  if (values.BYTES_PER_ELEMENT === 8 && areAllFloats(values)) {
    output.outline.byte(WIDENED);
    writeFloats(output, new Float32Array(values));
  } else {
    output.outline.byte(WORDS);
    writeWords(output, wordsOf(values), values.BYTES_PER_ELEMENT / 4);
  }
}

export function readFloats(input: BlockReader, values: Floats): void {
  const mode = input.outline.byte();
  if (mode === DECIMALS) readDecimals(input, values);
  else if (mode === WORDS) readWords(input, wordsOf(values), values.BYTES_PER_ELEMENT / 4);
  else if (mode === WIDENED && values.BYTES_PER_ELEMENT === 8) readWidened(input, values);
  else throw malformedBlock('an unknown encoding of floats');
}

function readWidened(input: BlockReader, values: Floats): void {
  const floats = new Float32Array(values.length);
  readFloats(input, floats);
  values.set(floats);
}

function areAllFloats(values: Floats): boolean {
  for (let at = 0; at < values.length; at++) if (Math.fround(values[at]) !== values[at]) return false;
  return true;
}

/** Writes nothing, and returns false, if most values are not short decimals. */
function writeDecimals(output: BlockWriter, values: Floats): boolean {
  const scaling = chooseScaling(values);
  if (!scaling) return false;
  const digits = scratch(values.length);
  const exceptions = scratch(values.length);
  const count = toDigits(values, POWERS_OF_TEN[scaling.places], scaling.base, digits, exceptions);
  if (2 * count > values.length) return false;
  const { outline } = output;
  outline.byte(DECIMALS);
  outline.varint(scaling.places);
  outline.signedVarint(scaling.base);
  writeIntegers(output, digits);
  outline.varint(count);
  if (count > 0) {
    const rows = exceptions.subarray(0, count);
    const stride = values.BYTES_PER_ELEMENT / 4;
    writeIntegers(output, rows);
    writeWords(output, gather(wordsOf(values), stride, rows), stride);
  }
  return true;
}

function readDecimals(input: BlockReader, values: Floats): void {
  const { outline } = input;
  const scale = POWERS_OF_TEN[outline.varint(POWERS_OF_TEN.length - 1)];
  const base = outline.signedVarint();
  fromDigits(readIntegers(input, scratch(values.length)), scale, base, values);
  const count = outline.varint(values.length);
  if (count === 0) return;
  const rows = readIntegers(input, scratch(count));
  const stride = values.BYTES_PER_ELEMENT / 4;
  const exceptions = scratch(count * stride);
  readWords(input, exceptions, stride);
  const words = wordsOf(values);
  for (let at = 0; at < count; at++) {
    if (rows[at] >>> 0 >= values.length) throw malformedBlock('an exception outside its rows');
    for (let word = 0; word < stride; word++) words[rows[at] * stride + word] = exceptions[at * stride + word];
  }
}

/** The decimal places that make a sample cheapest, and the digits of one of its values. */
function chooseScaling(values: Floats): { places: number; base: number } | undefined {
  const isFloat = values.BYTES_PER_ELEMENT === 4;
  const samples = Math.min(values.length, Math.max(8, Math.min(64, values.length >> 4)));
  placesSeen.fill(0);
  for (let sample = 0; sample < samples; sample++) {
    const places = placesOf(sampleAt(values, sample), isFloat);
    if (places >= 0) placesSeen[places]++;
  }
  const places = cheapestPlaces(samples, 8 * values.BYTES_PER_ELEMENT + EXCEPTION_EXTRA_BITS);
  for (let sample = 0; places >= 0 && sample < samples; sample++) {
    const value = sampleAt(values, sample);
    if (placesOf(value, isFloat) === places) return { places, base: Math.floor(value * POWERS_OF_TEN[places] + 0.5) };
  }
  return undefined;
}

function sampleAt(values: Floats, sample: number): number {
  const position = sample * GOLDEN_SECTION;
  return values[((position - Math.floor(position)) * values.length) | 0];
}

/** The fewest decimal places that spell a value; -1 if that takes about as many bits as the value has. */
function placesOf(value: number, isFloat: boolean): number {
  for (let places = 0; places < POWERS_OF_TEN.length; places++) {
    const digits = Math.floor(value * POWERS_OF_TEN[places] + 0.5);
    if (!(Math.abs(digits) < (isFloat ? 2 ** 23 : 2 ** 48))) break;
    const back = digits / POWERS_OF_TEN[places];
    if ((isFloat ? Math.fround(back) : back) === value) return places;
  }
  return -1;
}

function cheapestPlaces(samples: number, exceptionBits: number): number {
  let best = -1;
  let fewestBits = Infinity;
  for (let places = 0, fitting = 0; places < placesSeen.length && fitting < samples; places++) {
    fitting += placesSeen[places];
    const bits = fitting * places * BITS_A_PLACE + (samples - fitting) * exceptionBits;
    if (2 * fitting >= samples && bits < fewestBits) {
      best = places;
      fewestBits = bits;
    }
  }
  return best;
}

/** Digits count from `base`, and an exception repeats those before it. Returns how many exceptions there are. */
function toDigits(values: Floats, scale: number, base: number, digits: Int32Array, exceptions: Int32Array): number {
  const isFloat = values.BYTES_PER_ELEMENT === 4;
  let count = 0;
  let previous = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const candidate = (Math.floor(value * scale + 0.5) - base) | 0;
    const back = (base + candidate) / scale;
    if ((isFloat ? Math.fround(back) : back) === value && (value !== 0 || 1 / value > 0)) previous = candidate;
    else exceptions[count++] = at;
    digits[at] = previous;
  }
  return count;
}

function fromDigits(digits: Int32Array, scale: number, base: number, values: Floats): void {
  for (let at = 0; at < values.length; at++) values[at] = (base + digits[at]) / scale;
}
