import { type Batch, countPoints } from '../../model/batch.js';
import { type Column, wordsOf } from '../../model/column.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { rangeOf } from '../../model/row-key.js';
import { earlier, later } from '../../model/time-set.js';
import type { ValueTotals } from '../../pipeline/sink.js';

/** Sums that are taken in another order seldom differ by this fraction of the values' magnitude. */
const SUM_TOLERANCE = 1e-12;

/** The columns that a server can sum from the statistics of its files. */
export function isSummed({ type, role }: ColumnSchema): boolean {
  return role === undefined && (type === 'INT32' || type === 'INT64' || type === 'FLOAT' || type === 'DOUBLE');
}

/** The totals of some rows and of a batch that follows them. `isOrdered`: a device's rows ascend by time. */
export function withBatch(totals: ValueTotals | undefined, batch: Batch, isOrdered: boolean): ValueTotals {
  const { entity, times, columns } = batch;
  const range =
    isOrdered && entity.kind === 'device' ? { first: times[0], last: times[times.length - 1] } : rangeOf(times);
  const sums = columns.filter((_, index) => isSummed(entity.columns[index])).map(sumOf);
  return {
    points: (totals?.points ?? 0) + countPoints(batch),
    first: String(totals ? earlier(BigInt(totals.first), range.first) : range.first),
    last: String(totals ? later(BigInt(totals.last), range.last) : range.last),
    sums: sums.map(([sum, magnitude], index) => {
      const before = totals?.sums.at(index);
      return before
        ? [String(Number(before[0]) + sum), String(Number(before[1]) + magnitude)]
        : [String(sum), String(magnitude)];
    }),
  };
}

/** A null row's slot is zero. The sum of INT64 values is only near the true one, as the server's is. */
function sumOf(column: Column): [sum: number, magnitude: number] {
  let [sum, magnitude] = [0, 0];
  if (column.type === 'INT64') {
    const words = wordsOf(column.values);
    for (let at = 0; at < words.length; at += 2) {
      const near = words[at + 1] * 2 ** 32 + (words[at] >>> 0);
      sum += near;
      magnitude += Math.abs(near);
    }
  } else if (column.type === 'INT32' || column.type === 'FLOAT' || column.type === 'DOUBLE') {
    const { values } = column;
    for (let row = 0; row < values.length; row++) {
      sum += values[row];
      magnitude += Math.abs(values[row]);
    }
  }
  return [sum, magnitude];
}

/** What a server counts and sums in the same rows. */
export interface StoredTotals {
  points: number;
  /** By column name. */
  readonly sums: Map<string, number>;
}

/** The sums that would show a change of one in any value, by column name. A NaN or a huge value spoils a sum. */
function tellingSums(entity: Entity, { sums }: ValueTotals): Map<string, { sum: number; tolerance: number }> {
  const telling = new Map<string, { sum: number; tolerance: number }>();
  for (const [index, { name, type }] of entity.columns.filter(isSummed).entries()) {
    const [sum, magnitude] = sums.at(index)?.map(Number) ?? [NaN, NaN];
    const isExact = (type === 'INT32' || type === 'INT64') && magnitude <= Number.MAX_SAFE_INTEGER;
    const tolerance = isExact ? 0 : magnitude * SUM_TOLERANCE;
    if (tolerance < 0.5) telling.set(name, { sum, tolerance });
  }
  return telling;
}

export function totalsAgree(entity: Entity, expected: ValueTotals, stored: StoredTotals): boolean {
  if (stored.points !== expected.points || entity.columns.filter(isSummed).length !== expected.sums.length)
    return false;
  return [...tellingSums(entity, expected)].every(
    ([name, { sum, tolerance }]) => Math.abs((stored.sums.get(name) ?? 0) - sum) <= tolerance,
  );
}

/**
 * The entity with its tags and just those columns whose values the totals do not vouch for. Undefined if there is none.
 * Booleans are among them, since two changes leave their count of true values as it was every other time.
 */
export function withoutSummedColumns(entity: Entity, totals: ValueTotals): Entity | undefined {
  const summed = tellingSums(entity, totals);
  const columns = entity.columns.filter(({ name }) => !summed.has(name));
  return columns.every(({ role }) => role === 'tag') ? undefined : { ...entity, columns };
}
