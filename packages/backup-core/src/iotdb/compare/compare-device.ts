import { type Batch, lowerBound } from '../../model/batch.js';
import { emptyRows, sliceColumn } from '../../model/column-rows.js';
import { type Column, type DoubleColumn, type FloatColumn, sameCell } from '../../model/column.js';
import { describeValue } from '../../model/describe.js';
import type { Difference } from '../../model/difference.js';
import { isUnflushedForm } from '../tree/lossy-encodings.js';
import { countEqual, countEqualBits, valuesIfSparseAndEqual } from '../../model/equal-cells.js';
import { OneSidedPoints } from './one-sided-points.js';
import type { MatchedEntity } from './matched-entity.js';
import { PointTally, type PointRun } from '../../model/point-tally.js';

/** The rows of one device in time order, with the joint columns. */
export type Rows = AsyncIterable<Batch> | Iterable<Batch>;

/** A table's fields share one track. Those that one side lacks wholly have another, which nothing overtakes. */
const DEVICE_TRACK = -1;
const LACKING_TRACK = -2;
/** Bounds what is looked at in vain beyond an unequal cell. */
const CELLS_AT_ONCE = 1024;

/** Walks both sides of one device once, in runs of rows. */
export async function compareDevice(matched: MatchedEntity, source: Rows, server: Rows): Promise<DeviceComparison> {
  const comparison = new DeviceComparison(matched);
  const [ours, theirs] = [new Cursor(source), new Cursor(server)];
  try {
    await ours.refill();
    await theirs.refill();
    while (ours.batch ?? theirs.batch) {
      comparison.step(ours, theirs);
      if (ours.left === 0 && ours.batch) await ours.refill();
      if (theirs.left === 0 && theirs.batch) await theirs.refill();
    }
  } finally {
    await Promise.all([ours.close(), theirs.close()]);
  }
  comparison.end(ours.last, theirs.last);
  return comparison;
}

class Cursor {
  batch: Batch | undefined;
  last: Batch | undefined;
  row: number = 0;
  private readonly batches: AsyncIterator<Batch> | Iterator<Batch>;

  constructor(rows: Rows) {
    this.batches = Symbol.asyncIterator in rows ? rows[Symbol.asyncIterator]() : rows[Symbol.iterator]();
  }

  get left(): number {
    return (this.batch?.times.length ?? 0) - this.row;
  }

  /** How many of the batch's rows come before the other side's next. */
  rowsBefore(other: Cursor): number {
    if (!this.batch || !other.batch) return this.left;
    return lowerBound(this.batch.times, other.batch.times[other.row], this.row) - this.row;
  }

  async refill(): Promise<void> {
    const next = await this.batches.next();
    this.batch = next.done ? undefined : next.value;
    this.last = this.batch ?? this.last;
    this.row = 0;
  }

  async close(): Promise<void> {
    await this.batches.return?.();
  }
}

type Side = 'source' | 'server';

/** Some rows of a batch, from `start` up to `end`. */
interface Run {
  readonly batch: Batch;
  readonly start: number;
  readonly end: number;
  /** How many rows of the source come before it. */
  readonly place: number;
  /** Whether the source has these rows. */
  readonly isInSource: boolean;
}

/** What tells the two sides of one device apart. */
export class DeviceComparison {
  readonly only: Readonly<Record<Side, OneSidedPoints>> = {
    source: new OneSidedPoints(),
    server: new OneSidedPoints(),
  };
  readonly changed: PointTally = new PointTally();
  example: Difference['example'];
  /** Of the source's points, those that the server lacks for whatever reason. */
  absentPoints: number = 0;
  /** Of those, the ones that its TTL has hidden. */
  expiredPoints: number = 0;
  isOnServer: boolean = false;
  readonly changedAttributes: string[] = [];
  private sourceRows: number = 0;

  constructor(private readonly matched: MatchedEntity) {}

  /** Whether the server has the device, and there is nothing to say of it. */
  get isEqual(): boolean {
    const others = this.changed.points + this.expiredPoints + this.changedAttributes.length;
    return this.isOnServer && others === 0 && this.only.source.isEmpty && this.only.server.isEmpty;
  }

  /** Takes one or more rows from one side, or from both. */
  step(ours: Cursor, theirs: Cursor): void {
    const shared =
      ours.batch && theirs.batch
        ? countEqualBits(ours.batch.times, ours.row, theirs.batch.times, theirs.row, Math.min(ours.left, theirs.left))
        : 0;
    if (shared > 0) {
      this.addShared(this.take(ours, shared, true), this.take(theirs, shared, true));
      this.sourceRows += shared;
      return;
    }
    const rows = ours.rowsBefore(theirs);
    if (rows > 0) this.addAlone('source', this.take(ours, rows, true));
    else this.addAlone('server', this.take(theirs, theirs.rowsBefore(ours), false));
    this.sourceRows += rows;
  }

  /** Attributes belong to the device, and a restore leaves those of its last row. */
  end(ours: Batch | undefined, theirs: Batch | undefined): void {
    this.isOnServer = theirs !== undefined;
    if (!ours || !theirs) return;
    const [row, otherRow] = [ours.times.length - 1, theirs.times.length - 1];
    for (const index of this.matched.attributes) {
      const [own, other] = [ours.columns[index], theirs.columns[index]];
      if (own.nulls?.[row] || sameCell(own, row, other, otherRow)) continue;
      const { name } = ours.entity.columns[index];
      this.changedAttributes.push(
        `the attribute ${name} is ${describeValue(own, row)}, but the server has ${describeValue(other, otherRow)}`,
      );
    }
  }

  private take(cursor: Cursor, rows: number, isInSource: boolean): Run {
    const start = cursor.row;
    cursor.row += rows;
    return { batch: cursor.batch as Batch, start, end: cursor.row, place: this.sourceRows, isInSource };
  }

  private trackOf(side: Side, index: number): number {
    if (this.matched.joint.kind === 'device') return index;
    return this.matched.onlyIn[side].has(index) ? LACKING_TRACK : DEVICE_TRACK;
  }

  /** Rows at times that the other side lacks. */
  private addAlone(side: Side, run: Run): void {
    const other = this.only[side === 'source' ? 'server' : 'source'];
    const { fields } = this.matched;
    other.overtake(DEVICE_TRACK);
    for (const index of fields) if (this.addPoints(side, run, index) > 0) other.overtake(index);
    if (run.batch.entity.kind !== 'table') return;
    // A table keeps a row that has no value, so that counts as a point.
    const rows = run.end - run.start;
    const columns = fields.map((index) => sliceColumn(run.batch.columns[index], run.start, run.end));
    const empty = emptyRows(columns, rows);
    if (empty.length === 0) return;
    const isFilled = new Uint8Array(rows).fill(1);
    for (const row of empty) isFilled[row] = 0;
    const batch = { ...run.batch, times: run.batch.times.subarray(run.start, run.end) };
    this.sortOut(side, { ...run, batch, start: 0, end: rows }, isFilled, DEVICE_TRACK);
  }

  /** Rows at times that both sides have. */
  private addShared(ours: Run, theirs: Run): void {
    const rows = ours.end - ours.start;
    for (const index of this.matched.fields) {
      const [own, other] = [ours.batch.columns[index], theirs.batch.columns[index]];
      const equalValues = valuesIfSparseAndEqual(own, ours.start, other, theirs.start, rows);
      if (equalValues !== undefined) {
        if (equalValues > 0) this.overtakeBoth(index);
        continue;
      }
      for (let at = 0; at < rows;) {
        const most = Math.min(rows - at, CELLS_AT_ONCE);
        const equal = countEqual(own, ours.start + at, other, theirs.start + at, most);
        const isAwaited = this.only.source.isWaiting(index) || this.only.server.isWaiting(index);
        if (isAwaited && hasValue(own, ours.start + at, equal)) this.overtakeBoth(index);
        at += equal;
        if (equal < most) at += this.addUnequal(partOf(ours, at, rows), partOf(theirs, at, rows), index);
      }
    }
    this.overtakeBoth(DEVICE_TRACK);
  }

  /** Takes the first cells of a column, as far as they are unequal in one way, and returns how many those are. */
  private addUnequal(ours: Run, theirs: Run, index: number): number {
    const [own, other] = [ours.batch.columns[index], theirs.batch.columns[index]];
    const [isOwnNull, isOtherNull] = [own.nulls?.[ours.start] ?? 0, other.nulls?.[theirs.start] ?? 0];
    const isChanged = (row: number, otherRow: number): boolean =>
      !sameCell(own, row, other, otherRow) && !this.isSameOnceFlushed(index, own, row, other, otherRow);
    if (!isOwnNull && !isOtherNull && !isChanged(ours.start, theirs.start)) {
      this.overtakeBoth(index);
      return 1;
    }
    const goesOn = (at: number): boolean => {
      const [row, otherRow] = [ours.start + at, theirs.start + at];
      if (isOwnNull) return own.nulls?.[row] === 1;
      if (isOtherNull) return other.nulls?.[otherRow] === 1;
      return !own.nulls?.[row] && !other.nulls?.[otherRow] && isChanged(row, otherRow);
    };
    let rows = 1;
    while (ours.start + rows < ours.end && goesOn(rows)) rows++;
    if (isOwnNull) {
      this.addPoints('server', partOf(theirs, 0, rows), index);
      this.only.source.overtake(index);
    } else if (isOtherNull) {
      this.addPoints('source', partOf(ours, 0, rows), index);
      this.only.server.overtake(index);
    } else {
      this.changed.add(pointRunOf(partOf(ours, 0, rows), undefined) as PointRun);
      this.overtakeBoth(index);
      this.example ??= {
        column: ours.batch.entity.columns[index].name,
        time: String(ours.batch.times[ours.start]),
        value: describeValue(own, ours.start),
        serverValue: describeValue(other, theirs.start),
      };
    }
    return rows;
  }

  /** A series that rounds shows some values a last bit off until its server flushes, and a copy of those keeps them so. */
  private isSameOnceFlushed(index: number, own: Column, row: number, other: Column, otherRow: number): boolean {
    const { source, server } = this.matched.roundedIn;
    if (!source.has(index) && !server.has(index)) return false;
    const { type, values } = own as FloatColumn | DoubleColumn;
    const [value, serverValue] = [values[row], (other as FloatColumn | DoubleColumn).values[otherRow]];
    // Zeros of unlike sign are a change.
    if (value === serverValue) return false;
    return (
      isUnflushedForm(serverValue, value, type) || (source.has(index) && isUnflushedForm(value, serverValue, type))
    );
  }

  private overtakeBoth(track: number): void {
    this.only.source.overtake(track);
    this.only.server.overtake(track);
  }

  /** The values of one column that only this side has. Returns how many they are. */
  private addPoints(side: Side, run: Run, index: number): number {
    const points = this.sortOut(side, run, run.batch.columns[index].nulls, this.trackOf(side, index));
    if (side === 'source') this.absentPoints += points;
    return points;
  }

  /** Tells expired and recent points from the rest, by their times. */
  private sortOut(side: Side, run: Run, nulls: Uint8Array | undefined, track: number): number {
    const { batch, start, end } = run;
    const { oldestKept, recentFrom } = this.matched.timeBounds;
    const kept = side === 'source' ? lowerBound(batch.times, oldestKept(), start, end) : start;
    const recent = lowerBound(batch.times, recentFrom, kept, end);
    const expired = pointRunOf(partOf(run, 0, kept - start), nulls);
    const earlier = pointRunOf(partOf(run, kept - start, recent - start), nulls);
    const late = pointRunOf(partOf(run, recent - start, end - start), nulls);
    this.expiredPoints += expired?.points ?? 0;
    if (earlier) this.only[side].addWaiting(track, earlier);
    if (late) this.only[side].recent.add(late);
    return (expired?.points ?? 0) + (earlier?.points ?? 0) + (late?.points ?? 0);
  }
}

/** From one row up to another, counted from the run's first. */
function partOf(run: Run, from: number, to: number): Run {
  return { ...run, start: run.start + from, end: run.start + to, place: run.place + (run.isInSource ? from : 0) };
}

function hasValue({ nulls }: Column, start: number, rows: number): boolean {
  return rows > 0 && (nulls?.subarray(start, start + rows).includes(0) ?? true);
}

/** The rows of a run that are not null; undefined if there are none. */
function pointRunOf(
  { batch, start, end, place, isInSource }: Run,
  nulls: Uint8Array | undefined,
): PointRun | undefined {
  let [first, last, points] = [start, end - 1, end - start];
  if (nulls) {
    for (let row = start; row < end; row++) points -= nulls[row];
    while (first < end && nulls[first]) first++;
    while (last > first && nulls[last]) last--;
  }
  if (points === 0) return undefined;
  const through = place + (isInSource ? end - start : 0);
  return { points, first: batch.times[first], last: batch.times[last], start: place, end: through };
}
