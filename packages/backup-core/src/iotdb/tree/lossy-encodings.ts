import { type Column, type FixedColumn, isBytesColumn, widthOf, wordsOf } from '../../model/column.js';
import type { ColumnSchema } from '../../model/entity.js';

/** Some encodings change values without a word, most of them only when the server flushes or compacts. */

/** SPRINTZ overflows on a step of a quarter of the type's range; its predictor can add a little to the step. */
const LONGEST_SPRINTZ_STEP = 2 ** 30 - 2 ** 24;
const MOST_PLACES = 15;

export type FloatType = 'FLOAT' | 'DOUBLE';

/** What differs between servers in how they encode floats. */
export interface FloatRules {
  /** The decimal places that RLE and TS_2DIFF keep. Compaction uses these, whatever a series' `max_point_number` is. */
  readonly places: number;
  /** An older release spoils NaN and very large values under RLE and TS_2DIFF, and any float under RLBE. */
  readonly spoilsUnusualFloats: boolean;
}

/** Those of a current release with its stock settings. */
export const STOCK_FLOAT_RULES: FloatRules = { places: 2, spoilsUnusualFloats: false };

function isFloat({ type }: ColumnSchema): boolean {
  return type === 'FLOAT' || type === 'DOUBLE';
}

export function rounds(schema: ColumnSchema): boolean {
  const encoding = schema.details?.encoding;
  return isFloat(schema) && (encoding === 'RLE' || encoding === 'TS_2DIFF');
}

export function mayBeLossy(schema: ColumnSchema): boolean {
  const { encoding = '', deadband } = schema.details ?? {};
  if (deadband !== undefined || encoding === 'SPRINTZ') return true;
  return rounds(schema) || (isFloat(schema) && ['GORILLA_V1', 'CAMEL', 'RLBE'].includes(encoding));
}

/** What a series that `rounds` gives back from its files. */
export function flushedForm(value: number, type: FloatType, { places, spoilsUnusualFloats }: FloatRules): number {
  const largest = type === 'FLOAT' ? 2 ** 31 : 2 ** 63;
  const scale = 10 ** places;
  let form: number;
  if (Math.abs(value * scale) < largest) form = Math.round(value * scale) / scale;
  else if (spoilsUnusualFloats) form = 0;
  else form = Math.abs(value) <= largest ? Math.round(value) : value;
  // The server goes by way of an integer, which has no negative zero.
  if (form === 0) return 0;
  return type === 'FLOAT' ? Math.fround(form) : form;
}

/** Until a flush the server rounds in another way, which can be a last bit off what its files will keep. */
export function unflushedForm(value: number, type: FloatType, places: number): number {
  const narrow = type === 'FLOAT' ? Math.fround : Number;
  const scale = 10 ** places;
  const whole = Math.round(value);
  return narrow(whole + narrow(Math.round(narrow(value - whole) * scale) / scale));
}

export function survivesRounding(value: number, type: FloatType, rules: FloatRules): boolean {
  return Object.is(flushedForm(value, type, rules), value);
}

/** Whether `read` is how the server shows `value` until it flushes. */
export function isUnflushedForm(read: number, value: number, type: FloatType): boolean {
  for (let places = 0; places <= MOST_PLACES; places++) {
    if (survivesRounding(value, type, { places, spoilsUnusualFloats: false }))
      return unflushedForm(value, type, places) === read;
  }
  return false;
}

/** A test for the values that an encoding changes wherever they stand. Undefined if it changes none in that way. */
export function changedValues(schema: ColumnSchema, rules: FloatRules): ((value: number) => boolean) | undefined {
  const { type, details } = schema;
  if (type !== 'FLOAT' && type !== 'DOUBLE') return undefined;
  if (rounds(schema)) return (value) => !survivesRounding(value, type, rules);
  if (details?.encoding === 'GORILLA_V1') return Number.isNaN;
  if (details?.encoding === 'CAMEL') return (value) => !Number.isFinite(value) || Object.is(value, -0);
  if (details?.encoding === 'RLBE' && rules.spoilsUnusualFloats) return () => true;
  return undefined;
}

/** Watches the values of one series for any that its declaration would change. */
export class EncodingProbe {
  hasValues: boolean = false;
  isChanged: boolean = false;
  private readonly isChangedValue: ((value: number) => boolean) | undefined;
  /** The high words of the values that may come to stand next to the next one: the least and the greatest. */
  private neighbours: readonly [least: number, greatest: number] | undefined;

  /** `isInOrder`: the values come in time order, so each is next to the one before it and no other. */
  constructor(
    private readonly schema: ColumnSchema,
    rules: FloatRules = STOCK_FLOAT_RULES,
    private readonly isInOrder: boolean = true,
  ) {
    this.isChangedValue = changedValues(schema, rules);
  }

  watch(column: Column): void {
    this.hasValues ||= column.nulls?.includes(0) ?? true;
    if (isBytesColumn(column) || column.type === 'BOOLEAN' || this.isChanged) return;
    if (this.schema.details?.encoding === 'SPRINTZ') this.watchSteps(column);
    const { isChangedValue } = this;
    if (!isChangedValue || (column.type !== 'FLOAT' && column.type !== 'DOUBLE')) return;
    this.isChanged = column.values.some((value, row) => !column.nulls?.[row] && isChangedValue(value));
  }

  private watchSteps(column: Exclude<FixedColumn, { type: 'BOOLEAN' }>): void {
    const words = wordsOf(column.values);
    const width = widthOf(column.type) / 4;
    let [least, greatest] = this.neighbours ?? [Infinity, -Infinity];
    for (let row = 0; row < column.values.length; row++) {
      if (column.nulls?.[row]) continue;
      const word = words[row * width + width - 1];
      if (Math.max(word - least, greatest - word) >= LONGEST_SPRINTZ_STEP) this.isChanged = true;
      least = this.isInOrder ? word : Math.min(least, word);
      greatest = this.isInOrder ? word : Math.max(greatest, word);
    }
    this.neighbours = [least, greatest];
  }
}
