import { type Column, fixedColumn, isBytesColumn } from '../../../model/column.js';
import { type DataType, isBytesType } from '../../../model/data-type.js';
import { type Input, type Output, unsupported } from '../bytes.js';
import { decodeDeltas, encodeIntDeltas, encodeLongDeltas } from './delta.js';
import { decodeCamel, decodeRlbeFloats, decodeScaled, slotsOf } from './floats.js';
import { decodeChimp, decodeGorilla, decodeOldGorilla, encodeGorilla } from './gorilla.js';
import { decodeRegular, decodeRlbe, decodeZigzag } from './integers.js';
import { decodeRunLength, encodeRunLength } from './run-length.js';
import { Slots } from './slots.js';
import { decodeSprintz } from './sprintz.js';
import { decodeDictionary, decodePlainTexts, encodePlainTexts } from './text.js';

/** In the order of their codes. */
export const ENCODINGS = [
  'PLAIN',
  'DICTIONARY',
  'RLE',
  'DIFF',
  'TS_2DIFF',
  'BITMAP',
  'GORILLA_V1',
  'REGULAR',
  'GORILLA',
  'ZIGZAG',
  'FREQ',
  'CHIMP',
  'SPRINTZ',
  'RLBE',
  'CAMEL',
] as const;

export type Encoding = (typeof ENCODINGS)[number];

export function readEncoding(input: Input): Encoding {
  const code = input.byte();
  if (code >= ENCODINGS.length) throw unsupported(`the unknown encoding ${code}`);
  return ENCODINGS[code];
}

/**
 * The server's own defaults, since loading a file creates its series with the file's encodings. They never depend on
 * the values: the C++ and Python libraries read all chunks of a series in the encoding of the first.
 */
export function usualEncoding(type: DataType): Encoding {
  // The server's RLE for booleans is unknown to those libraries too.
  if (isBytesType(type) || type === 'BOOLEAN') return 'PLAIN';
  return type === 'FLOAT' || type === 'DOUBLE' ? 'GORILLA' : 'TS_2DIFF';
}

/** Whether values surely come back as their writer saw them. The other encodings round, or change some extremes. */
export function isLossless(type: DataType, encoding: Encoding): boolean {
  if (encoding === 'RLE' || encoding === 'TS_2DIFF') return type !== 'FLOAT' && type !== 'DOUBLE';
  return ['PLAIN', 'GORILLA', 'ZIGZAG', 'CHIMP'].includes(encoding);
}

type Encoders = Readonly<Partial<Record<Encoding, (output: Output, slots: Slots) => void>>>;

const INTEGER_ENCODERS: Encoders = {
  PLAIN: encodePlainIntegers,
  RLE: encodeRunLength,
  TS_2DIFF: (output, { words, isLong }) => (isLong ? encodeLongDeltas : encodeIntDeltas)(output, words),
  GORILLA: (output, slots) => encodeGorilla(output, slots, false),
};

const FLOAT_ENCODERS: Encoders = {
  PLAIN: encodePlainWords,
  GORILLA: (output, slots) => encodeGorilla(output, slots, true),
};

function encodersOf(type: DataType): Encoders {
  return type === 'FLOAT' || type === 'DOUBLE' ? FLOAT_ENCODERS : INTEGER_ENCODERS;
}

/** Whether `encodeValues` writes this encoding. All that it writes are exact. */
export function canEncode(type: DataType, encoding: string): encoding is Encoding {
  if (isBytesType(type)) return encoding === 'PLAIN';
  return type === 'BOOLEAN' ? encoding === 'PLAIN' || encoding === 'RLE' : Object.hasOwn(encodersOf(type), encoding);
}

/** Writes one or more values without nulls. */
export function encodeValues(output: Output, column: Column, encoding: Encoding): void {
  if (isBytesColumn(column)) encodePlainTexts(output, column);
  else if (column.type !== 'BOOLEAN') encodersOf(column.type)[encoding]?.(output, slotsOf(column.values));
  else if (encoding === 'RLE') encodeRunLength(output, new Slots(new Int32Array(column.values), false));
  else output.copy(column.values);
}

function encodePlainWords(output: Output, { words, isLong }: Slots): void {
  for (let at = 0; at < words.length; at++) output.int(words[isLong ? at ^ 1 : at]);
}

function encodePlainIntegers(output: Output, slots: Slots): void {
  if (slots.isLong) encodePlainWords(output, slots);
  else for (let at = 0; at < slots.count; at++) output.signedVarint(slots.words[at]);
}

function decodePlainWords(input: Input, { words, isLong }: Slots): void {
  for (let at = 0; at < words.length; at++) words[isLong ? at ^ 1 : at] = input.int();
}

function decodePlainIntegers(input: Input, slots: Slots): void {
  if (slots.isLong) decodePlainWords(input, slots);
  else for (let at = 0; at < slots.count; at++) slots.words[at] = input.signedVarint();
}

type Decoders<Decoder> = Readonly<Partial<Record<Encoding, Decoder>>>;

const INTEGER_DECODERS: Decoders<(input: Input, slots: Slots) => void> = {
  PLAIN: decodePlainIntegers,
  RLE: decodeRunLength,
  TS_2DIFF: decodeDeltas,
  REGULAR: decodeRegular,
  GORILLA: decodeGorilla,
  ZIGZAG: decodeZigzag,
  CHIMP: decodeChimp,
  SPRINTZ: (input, slots) => decodeSprintz(input, slots, false),
  RLBE: decodeRlbe,
};

const FLOAT_DECODERS: Decoders<(input: Input, values: Float32Array | Float64Array, lastValue: unknown) => void> = {
  PLAIN: (input, values) => decodePlainWords(input, slotsOf(values)),
  RLE: (input, values) => decodeScaled(input, values, decodeRunLength),
  TS_2DIFF: (input, values) => decodeScaled(input, values, decodeDeltas),
  GORILLA_V1: (input, values) => decodeOldGorilla(input, slotsOf(values)),
  GORILLA: (input, values) => decodeGorilla(input, slotsOf(values)),
  CHIMP: (input, values) => decodeChimp(input, slotsOf(values)),
  SPRINTZ: (input, values) => decodeSprintz(input, slotsOf(values), true),
  RLBE: decodeRlbeFloats,
  CAMEL: decodeCamel,
};

const BOOLEAN_DECODERS: Decoders<(input: Input, count: number) => Uint8Array | Int32Array> = {
  PLAIN: (input, count) => input.take(count),
  RLE: (input, count) => {
    const words = new Int32Array(count);
    decodeRunLength(input, new Slots(words, false));
    return words;
  },
};

const TEXT_DECODERS: Decoders<typeof decodePlainTexts> = { PLAIN: decodePlainTexts, DICTIONARY: decodeDictionary };

/** Reads one or more values. `lastValue` is that of the page's statistics. */
export function decodeValues(
  input: Input,
  type: DataType,
  encoding: Encoding,
  count: number,
  lastValue?: unknown,
): Column {
  const among = <Decoder>(decoders: Decoders<Decoder>): Decoder => {
    const decoder = decoders[encoding];
    if (!decoder) throw unsupported(`${type} values in the encoding ${encoding}`);
    return decoder;
  };
  if (isBytesType(type)) return { type, ...among(TEXT_DECODERS)(input, count) };
  const column = fixedColumn(type, count);
  if (column.type === 'BOOLEAN') {
    const numbers = among(BOOLEAN_DECODERS)(input, count);
    for (let row = 0; row < count; row++) column.values[row] = numbers[row] === 0 ? 0 : 1;
  } else if (column.type === 'FLOAT' || column.type === 'DOUBLE') {
    among(FLOAT_DECODERS)(input, column.values, lastValue);
  } else among(INTEGER_DECODERS)(input, slotsOf(column.values));
  return column;
}
