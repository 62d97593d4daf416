import type { Batch } from '../../../model/batch.js';
import { isSparse } from '../../../model/sparse-cells.js';
import type { TimeRange } from '../../../model/time-set.js';
import { sumOf } from '../../../util/collections.js';
import type { ReplacedEntity } from './replacement.js';
import type { Stretch } from './stale-points.js';

export interface Deletion extends TimeRange {
  /** The series that lose these times. Undefined for whole rows. */
  readonly series: readonly string[] | undefined;
  /** What goes with them and must be written back. All of it is in the source too. */
  readonly survivors: Batch | undefined;
}

export interface StretchPlan {
  readonly deletions: readonly Deletion[];
  /** Those that go, and the times that hold them. A table's row with no value counts as one. */
  readonly removed: PointSpan | undefined;
  /** Those that should go and cannot, as when they share their rows with values that must stay. */
  readonly stuck: PointSpan | undefined;
}

export interface PointSpan extends TimeRange {
  readonly points: number;
}

/** Rows from the first up to the second. */
type Run = [start: number, end: number];

/**
 * How to rid a stretch of its stale points. Where that would take more than `mostDeletions`, each of one series or of
 * whole rows, they are joined and what lay between is written back. No value is deleted, even for a moment, that only
 * the server has and is to keep.
 */
export function planDeletions(
  entity: Pick<ReplacedEntity, 'onlyByRow' | 'mayLoseRows' | 'obstacle'>,
  stretch: Stretch,
  mostDeletions: number,
): StretchPlan {
  const { columns, kind } = stretch.rows.entity;
  const stale = columns.flatMap((_, index) => (stretch.stale[index]?.includes(1) ? [index] : []));
  if (kind === 'table' || stale.some((index) => entity.onlyByRow.has(columns[index].name)))
    return planRows(stretch, stale, mostDeletions, entity.obstacle !== undefined);
  const runs = new Map(stale.map((index) => [index, runsOfSeries(stretch, index)]));
  const isScattered = sumOf([...runs.values()], (own) => own.length) > mostDeletions;
  const mayLoseRows = entity.mayLoseRows && columns.every((_, index) => canBeRewritten(stretch, index));
  // For a few series of many, deleting whole rows would mean writing nearly everything back.
  const isOfManySeries = stale.length > 1 && !isSparse(stale.length, columns.length);
  if (isScattered && isOfManySeries && mayLoseRows) return planRows(stretch, stale, mostDeletions, false);
  for (const [index, own] of isScattered ? runs : [])
    if (canBeRewritten(stretch, index)) runs.set(index, [[own[0][0], own[own.length - 1][1]]]);
  const removed = spanOf(stretch, stalePerRow(stretch, stale));
  return { deletions: deletionsOfSeries(stretch, runs), removed, stuck: undefined };
}

function runsOfSeries(stretch: Stretch, index: number): Run[] {
  const [flags, filled] = [stretch.stale[index] as Uint8Array, stretch.filledOf(index)];
  return runsOf(
    flags.length,
    (row) => flags[row] === 1,
    (row) => filled[row] === 1,
  );
}

/** Series that lose the same rows share a deletion. */
function deletionsOfSeries(stretch: Stretch, runs: ReadonlyMap<number, readonly Run[]>): Deletion[] {
  const byRun = new Map<string, { run: Run; indexes: number[] }>();
  for (const [index, own] of runs) {
    for (const run of own) {
      const same = byRun.get(run.join()) ?? { run, indexes: [] };
      byRun.set(run.join(), same);
      same.indexes.push(index);
    }
  }
  return Array.from(byRun.values(), ({ run, indexes }) => ({
    ...deletionOf(stretch, run, indexes),
    series: indexes.map((index) => stretch.rows.entity.columns[index].name),
  }));
}

function planRows(stretch: Stretch, stale: readonly number[], mostDeletions: number, isBarred: boolean): StretchPlan {
  const { entity, times } = stretch.rows;
  const fields = entity.columns.flatMap(({ role }, index) => (role ? [] : [index]));
  const isPinned = new Uint8Array(times.length);
  for (const index of fields) {
    const flags = stretch.stale[index];
    if (flags && canBeRewritten(stretch, index)) continue;
    const filled = stretch.filledOf(index);
    for (let row = 0; row < times.length; row++) if (filled[row] && !flags?.[row]) isPinned[row] = 1;
  }
  const counts = stalePerRow(stretch, stale);
  for (let row = 0; entity.kind === 'table' && row < times.length; row++)
    if (counts[row] === 0 && !stretch.isInSource[row] && !isPinned[row]) counts[row] = 1;
  if (isBarred) isPinned.fill(1);
  const goes = (row: number): boolean => counts[row] > 0 && !isPinned[row];
  const exact = runsOf(times.length, goes, () => true);
  const runs = exact.length > mostDeletions ? runsOf(times.length, goes, (row) => isPinned[row] === 1) : exact;
  return {
    deletions: runs.map((run) => deletionOf(stretch, run, fields)),
    removed: spanOf(
      stretch,
      counts.map((count, row) => (isPinned[row] ? 0 : count)),
    ),
    stuck: spanOf(
      stretch,
      counts.map((count, row) => (isPinned[row] ? count : 0)),
    ),
  };
}

/** A deadband would drop some of the points that are written back, and SPRINTZ may spoil the new steps between them. */
function canBeRewritten({ rows }: Stretch, index: number): boolean {
  const { deadband, encoding } = rows.entity.columns[index].details ?? {};
  return deadband === undefined && encoding !== 'SPRINTZ';
}

function deletionOf(stretch: Stretch, [start, end]: Run, columns: readonly number[]): Deletion {
  const { times } = stretch.rows;
  return {
    first: times[start],
    last: times[end - 1],
    series: undefined,
    survivors: stretch.survivors(start, end, columns),
  };
}

/** The longest runs that begin and end with a row that `goes`, and hold no other row that `endsRun`. */
function runsOf(rows: number, goes: (row: number) => boolean, endsRun: (row: number) => boolean): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (let row = 0; row < rows; row++) {
    if (!goes(row)) {
      if (open && endsRun(row)) open = undefined;
    } else if (open) open[1] = row + 1;
    else runs.push((open = [row, row + 1]));
  }
  return runs;
}

function stalePerRow(stretch: Stretch, stale: readonly number[]): Int32Array {
  const counts = new Int32Array(stretch.rows.times.length);
  for (const index of stale) {
    const flags = stretch.stale[index] as Uint8Array;
    for (let row = 0; row < counts.length; row++) counts[row] += flags[row];
  }
  return counts;
}

function spanOf({ rows: { times } }: Stretch, counts: Int32Array): PointSpan | undefined {
  const first = counts.findIndex((count) => count > 0);
  if (first === -1) return undefined;
  const points = counts.reduce((sum, count) => sum + count, 0);
  return { points, first: times[first], last: times[counts.findLastIndex((count) => count > 0)] };
}
