import { type Batch, placesByName } from '../model/batch.js';
import { type Entity, type Extent, tagIndexes } from '../model/entity.js';
import type { RepeatedTimes } from '../model/sort-rows.js';
import { earlier, later, overlaps, type TimeRange } from '../model/time-set.js';
import { SortedRows } from '../pipeline/sorting/sorted-rows.js';
import { chunksOf } from '../util/async.js';
import { sumOf } from '../util/collections.js';
import { type Overrides, type Part, UNKNOWN_ORDER_HINT } from './part.js';
import type { LiveSeries } from './stored-device.js';

/** Whole pages of so many series take little memory together. */
const SERIES_AT_ONCE = 64;
/** Less than usual, since each lane of a job may be sorting. */
const SORTED_BYTES = 8 << 20;
/** Bounds the temporary file, in which a number takes up to 12 bytes. */
const POINTS_A_SORT = 200_000_000;

/** The rows of one device within some times. */
interface Reading {
  readonly entity: Entity;
  readonly range: TimeRange;
  readonly signal: AbortSignal;
}

/**
 * Reads a few series of one file at a time, and sorts their values into rows. So each page is decoded once, however
 * many series and files lie side by side. `parts` are listed oldest first. Unlike `mergeByTime`, it refuses any two
 * values that differ among related files whose order is known only in part.
 */
export async function* readByColumns(
  entity: Entity,
  parts: readonly Part[],
  overrides: Overrides,
  signal: AbortSignal,
  pointsASort: number = POINTS_A_SORT,
): AsyncGenerator<Batch> {
  const sets = setsOfKnownOrder(parts, overrides);
  for (const range of rangesOf(parts, pointsASort)) {
    const reading = { entity, range, signal };
    if (sets.length === 1) yield* newestValues(reading, parts);
    else yield* agreedValues(reading, sets);
  }
}

/** Within each set, a part overrides every earlier one that it overlaps. The files of one DataNode make such a set. */
function setsOfKnownOrder(parts: readonly Part[], overrides: Overrides): Part[][] {
  let related: number[][] = [];
  for (const [age, { file }] of parts.entries()) {
    const older = related.filter((ages) => ages.some((each) => overrides(file, parts[each].file)));
    related = [...related.filter((ages) => !older.includes(ages)), [...older.flat(), age]];
  }
  return related.flatMap((ages) => {
    const set = ages.sort((left, right) => left - right).map((age) => parts[age]);
    const isKnown = set.every((part, at) =>
      set.slice(0, at).every((before) => !overlaps([part], before) || overrides(part.file, before.file)),
    );
    return isKnown ? [set] : set.map((part) => [part]);
  });
}

/** Equally long, and so many that evenly spread points would fit. */
function* rangesOf(parts: readonly Extent[], pointsASort: number): Generator<TimeRange> {
  const start = parts.map(({ first }) => first).reduce(earlier);
  const end = parts.map(({ last }) => last).reduce(later);
  const count = Math.ceil((sumOf(parts, ({ points }) => points) + 1) / pointsASort);
  const length = (end - start) / BigInt(count) + 1n;
  for (let first = start; first <= end; first += length) yield { first, last: earlier(end, first + length - 1n) };
}

function newestValues(reading: Reading, parts: readonly Part[]): AsyncGenerator<Batch> {
  return sorted(reading, 'last', async (rows) => {
    for (const part of parts) await addPart(reading, part, rows);
  });
}

/** Nothing shows which set is newer, so where two have a value, it must be the same. */
function agreedValues(reading: Reading, sets: readonly (readonly Part[])[]): AsyncGenerator<Batch> {
  return sorted(reading, 'refuse', async (rows) => {
    for (const set of sets) {
      if (set.length === 1) {
        await addPart(reading, set[0], rows);
        continue;
      }
      const name = `${set[0].file.name} or a later file of its DataNode`;
      for await (const batch of newestValues(reading, set)) await rows.addBatch(namedBatch(batch, name));
    }
  });
}

async function* sorted(
  { entity, signal }: Reading,
  repeated: RepeatedTimes,
  fill: (rows: SortedRows) => Promise<void>,
): AsyncGenerator<Batch> {
  const rows = new SortedRows(repeated, signal, { hint: UNKNOWN_ORDER_HINT, mostBytes: SORTED_BYTES });
  try {
    rows.enter(entity);
    await fill(rows);
    await rows.finish();
    yield* rows.read(entity);
  } finally {
    await rows.close();
  }
}

async function addPart({ entity, range }: Reading, part: Part, rows: SortedRows): Promise<void> {
  if (!overlaps([range], part)) return;
  const [places, tags] = [placesByName(entity.columns), tagIndexes(entity)];
  const device = await part.load(range);
  for (const live of chunksOf(inFileOrder(device.live), SERIES_AT_ONCE)) {
    const fields = live.flatMap(({ column }) => (column === undefined ? [] : (places.get(column) as number)));
    const numbers = [...tags, ...fields];
    const narrowed = { ...entity, columns: numbers.map((number) => entity.columns[number]) };
    for await (const batch of part.read(narrowed, { ...device, live }, 1))
      await rows.addBatch(namedBatch(batch, part.file.name), { entity: 0, numbers, tags: [...tags.keys()] });
  }
}

/** The index lists them by name, and so chunks that are read together might lie far apart. */
function inFileOrder(live: readonly LiveSeries[]): LiveSeries[] {
  return live.toSorted((left, right) => left.series.offsets[0] - right.series.offsets[0]);
}

/** For the message about two values that differ. A TsFile has no lines. */
function namedBatch(batch: Batch, file: string): Batch {
  return { ...batch, readFrom: { file, lines: new Int32Array(batch.times.length) } };
}
