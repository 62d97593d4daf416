import { type Batch, timeColumn } from './batch.js';
import { type Column, type Int64Column, wordsOf } from './column.js';
import { describeTime } from './describe.js';
import type { Entity } from './entity.js';
import { type BackupError, refused } from '../util/errors.js';
import { convertTime, floorDivide, NANOS_PER_TICK, type Precision, PRECISIONS } from './precision.js';

const HINT = 'Use a target with the same timestamp_precision as the source, or leave those times out with -w.';

function clocksOf(batch: Batch): Int64Column[] {
  return [
    timeColumn(batch.times),
    ...batch.columns.filter((column): column is Int64Column => column.type === 'TIMESTAMP'),
  ];
}

/** The coarsest precision, no coarser than `bound`, that holds the batch's times and TIMESTAMP values. */
export function coarsestPrecisionOf(batch: Batch, precision: Precision, bound: Precision): Precision {
  for (const coarser of PRECISIONS.slice(PRECISIONS.indexOf(bound), PRECISIONS.indexOf(precision))) {
    const ticks = Number(NANOS_PER_TICK[coarser] / NANOS_PER_TICK[precision]);
    if (clocksOf(batch).every(({ values }) => areMultiples(values, ticks))) return coarser;
  }
  return precision;
}

function areMultiples(values: BigInt64Array, ticks: number): boolean {
  const words = wordsOf(values);
  const carry = 2 ** 32 % ticks;
  for (let at = 0; at < words.length; at += 2)
    if (((words[at + 1] % ticks) * carry + (words[at] >>> 0)) % ticks !== 0) return false;
  return true;
}

function inexact(name: string, what: string, from: Precision, to: Precision): BackupError {
  return refused(`${name}: ${what}, counted in ${from}, cannot be held exactly by a server that counts ${to}`, HINT);
}

/** The entity with its extent in another unit. Refuses one that is known not to fit. */
export function convertEntity<T extends Entity>(entity: T, from: Precision, to: Precision): T {
  const { extent } = entity;
  if (!extent || from === to) return entity;
  if (extent.coarsestPrecision && NANOS_PER_TICK[extent.coarsestPrecision] < NANOS_PER_TICK[to])
    throw inexact(entity.name, 'a time', from, to);
  const [first, last] = [extent.first, extent.last].map((time) => {
    const converted = floorDivide(time * NANOS_PER_TICK[from], NANOS_PER_TICK[to]);
    if (extent.coarsestPrecision && converted !== BigInt.asIntN(64, converted))
      throw inexact(entity.name, describeTime(time, from), from, to);
    return converted;
  });
  return { ...entity, extent: { ...extent, first, last } };
}

/** The batch with its times and TIMESTAMP values in another unit, if that is exact. */
export function convertBatch(batch: Batch, from: Precision, to: Precision): Batch {
  if (from === to) return batch;
  const convert = (values: BigInt64Array): BigInt64Array =>
    values.map((time) => {
      const converted = convertTime(time, from, to);
      if (converted === undefined) throw inexact(batch.entity.name, describeTime(time, from), from, to);
      return converted;
    });
  const columns = batch.columns.map((column): Column =>
    column.type === 'TIMESTAMP' ? { ...column, values: convert(column.values) } : column,
  );
  return { ...batch, times: convert(batch.times), columns };
}
