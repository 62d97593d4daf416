import { type Column, type FixedColumn, isBytesColumn, widthOf, wordsOf } from '../../model/column.js';
import type { ColumnSchema } from '../../model/entity.js';

/** Some encodings change values without a word, several of them only when the server flushes. */

/** The decimal places that RLE and TS_2DIFF keep of a float, unless the series or the server says otherwise. */
export const DEFAULT_PLACES = 2;
const MOST_PLACES = 15;
/** SPRINTZ overflows on a step of a quarter of the type's range; its predictor can add a little to the step. */
const LONGEST_SPRINTZ_STEP = 2 ** 30 - 2 ** 24;

type FloatType = 'FLOAT' | 'DOUBLE';

export function rounds({ type, details }: ColumnSchema): boolean {
  return (type === 'FLOAT' || type === 'DOUBLE') && (details?.encoding === 'RLE' || details?.encoding === 'TS_2DIFF');
}

export function mayBeLossy(schema: ColumnSchema): boolean {
  const { encoding = '', deadband } = schema.details ?? {};
  return rounds(schema) || deadband !== undefined || ['SPRINTZ', 'GORILLA_V1', 'CAMEL'].includes(encoding);
}

/** The fewest places, from `least`, with which a value comes back from disk; Infinity if none will do. */
function placesOf(value: number, type: FloatType, least: number): number {
  if (Object.is(value, -0)) return Infinity;
  for (let places = least; places <= MOST_PLACES; places++) {
    const scaled = Math.round(value * 10 ** places);
    if (!(Math.abs(scaled) < (type === 'FLOAT' ? 2 ** 31 : 2 ** 53))) break;
    if ((type === 'FLOAT' ? Math.fround(scaled / 10 ** places) : scaled / 10 ** places) === value) return places;
  }
  return Infinity;
}

/** Until a flush the server rounds in another way, which can be a last bit off a value that the disk will keep. */
export function isUnflushedForm(read: number, value: number, type: FloatType): boolean {
  const scale = 10 ** placesOf(value, type, DEFAULT_PLACES);
  const narrow = type === 'FLOAT' ? Math.fround : Number;
  const whole = Math.round(value);
  return narrow(whole + narrow(Math.round(narrow(value - whole) * scale) / scale)) === read;
}

/** Watches the values of one series, in time order, for any that its declaration would change. */
export class EncodingProbe {
  /** For a series that `rounds`: the places that its values need. */
  places: number = DEFAULT_PLACES;
  hasValues: boolean = false;
  /** Whether some value would be changed by the encoding, whatever its settings. */
  isChanged: boolean = false;
  private largest: number = 0;
  private previousWord: number | undefined;

  constructor(private readonly schema: ColumnSchema) {}

  watch(column: Column): void {
    this.hasValues ||= column.nulls?.includes(0) ?? true;
    if (isBytesColumn(column) || column.type === 'BOOLEAN' || this.isChanged) return;
    const encoding = this.schema.details?.encoding;
    if (encoding === 'SPRINTZ') this.watchSteps(column);
    if (column.type !== 'FLOAT' && column.type !== 'DOUBLE') return;
    const { values, type } = column;
    if (encoding === 'GORILLA_V1') this.isChanged = values.includes(NaN);
    if (encoding === 'CAMEL') this.isChanged = values.some((value) => !Number.isFinite(value) || Object.is(value, -0));
    if (!rounds(this.schema)) return;
    for (const value of values) {
      this.places = placesOf(value, type, this.places);
      this.largest = Math.max(this.largest, Math.abs(value));
    }
    // More places can push an earlier, larger value out of range.
    this.isChanged = !(this.largest * 10 ** this.places < (type === 'FLOAT' ? 2 ** 31 : 2 ** 53));
  }

  private watchSteps(column: Exclude<FixedColumn, { type: 'BOOLEAN' }>): void {
    const words = wordsOf(column.values);
    const step = widthOf(column.type) / 4;
    for (let row = 0; row < column.values.length; row++) {
      if (column.nulls?.[row]) continue;
      const word = words[row * step + step - 1];
      this.isChanged ||= Math.abs((word - (this.previousWord ?? word)) | 0) >= LONGEST_SPRINTZ_STEP;
      this.previousWord = word;
    }
  }
}
