import { createHash } from 'node:crypto';
import type { Batch } from './batch.js';
import { cellsOf } from './column-rows.js';
import { bytesOf, type Column, hasValues, isBytesColumn, nullCount, rowsOf } from './column.js';
import type { ColumnSchema } from './entity.js';
import { isSparse } from './sparse-cells.js';
import { denseColumn } from './spread-column.js';
import { perObject } from '../util/remember.js';

const DIGEST_DIGITS = 32;
/** These two are part of the format, since a block past both has another digest. */
export const USUAL_CELLS = 1 << 19;
export const WIDE_ROWS = 256;

interface Heading {
  readonly index: number;
  readonly bytes: Buffer;
}

const headingsOf = perObject((columns: readonly ColumnSchema[]): readonly Heading[] =>
  columns
    .map(({ name, type }, index) => ({ index, bytes: Buffer.from(JSON.stringify([name, type])) }))
    .sort((left, right) => left.bytes.compare(right.bytes)),
);

/** Gathers small pieces, since each call into the hash costs as much as hashing a kilobyte. */
const gathered = Buffer.allocUnsafe(16 * 1024);
const NO_NULLS = Uint8Array.of(0);
const SOME_NULLS = Uint8Array.of(1);
const FEW_VALUES = Uint8Array.of(2);

/** Equal for equal values, whatever the format, the order of the columns, or the columns that are all null. */
export function digestOf({ entity, times, columns }: Batch): string {
  const hash = createHash('sha256');
  let filled = 0;
  const add = (view: ArrayBufferView): void => {
    if (filled + view.byteLength > gathered.length) {
      hash.update(gathered.subarray(0, filled));
      filled = 0;
    }
    if (view.byteLength > gathered.length) hash.update(bytesOf(view));
    else filled += bytesOf(view).copy(gathered, filled);
  };
  add(Uint32Array.of(times.length));
  add(times);
  const addSlots = (column: Column): void => {
    if (!isBytesColumn(column)) {
      add(column.type === 'FLOAT' || column.type === 'DOUBLE' ? withOneNaN(column.values) : column.values);
      return;
    }
    const [first] = column.offsets;
    add(first === 0 ? column.offsets : column.offsets.map((offset) => offset - first));
    add(column.bytes.subarray(first, column.offsets[rowsOf(column)]));
  };
  const rows = times.length;
  const held = headingsOf(entity.columns).filter(({ index }) => hasValues(columns[index]));
  const isTall = entity.kind === 'device' && rows > WIDE_ROWS && rows * held.length > USUAL_CELLS;
  for (const { index, bytes } of held) {
    add(bytes);
    if (isTall && isSparse(rows - nullCount(columns[index]), rows)) {
      const { places, filled: values } = cellsOf(columns[index]);
      add(FEW_VALUES);
      add(Uint32Array.of(places.length));
      add(places);
      addSlots(values);
      continue;
    }
    const column = denseColumn(columns[index]);
    const nulls = column.nulls?.includes(1) ? column.nulls : undefined;
    add(nulls ? SOME_NULLS : NO_NULLS);
    if (nulls) add(nulls);
    addSlots(column);
  }
  return hash.update(gathered.subarray(0, filled)).digest('hex').slice(0, DIGEST_DIGITS);
}

/** The server, and text formats, keep no sign or payload of a NaN. */
function withOneNaN(values: Float32Array | Float64Array): Float32Array | Float64Array {
  if (!values.includes(NaN)) return values;
  const copy = values.slice();
  const words = new Uint32Array(copy.buffer);
  values.forEach((value, row) => {
    if (!Number.isNaN(value)) return;
    if (copy.BYTES_PER_ELEMENT === 4) words[row] = 0x7fc00000;
    else words.set([0, 0x7ff80000], row * 2);
  });
  return copy;
}
