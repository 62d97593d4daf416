import type { Series } from '../formats/tsfile/index-reader.js';
import type { DeviceId } from '../formats/tsfile/layout.js';
import { NO_TIMES, type Points } from '../formats/tsfile/points.js';
import { rowsOfDevice, tagBytes } from '../formats/tsfile/rows.js';
import { type Batch, lowerBound, placesByName } from '../model/batch.js';
import { isBytesType } from '../model/data-type.js';
import { addExtents, type Entity, type Extent } from '../model/entity.js';
import { uniteTimes } from '../model/join.js';
import { earlier } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { sumOf } from '../util/collections.js';
import { Cursor, runsOf } from './cursor.js';
import type { Deletion } from './deletions.js';
import { DevicePages } from './device-pages.js';

const BATCH_BYTES = 4 << 20;
const BATCH_ROWS = 1 << 16;
/** Of decoded pages, for all the series of a device together. */
export const KEPT_BYTES = 24 << 20;
/** The most that a server puts in one page, by default. */
const PAGE_POINTS = 10_000;

/** A series whose points are rows of the entity, and what was deleted from it. */
export interface LiveSeries {
  readonly series: Series;
  /** Its column's name. The times of a table's device have none. */
  readonly column: string | undefined;
  readonly deletions: readonly Deletion[];
}

export interface StoredDevice {
  readonly id: DeviceId;
  /** If it is aligned. */
  readonly times: Series | undefined;
  readonly live: readonly LiveSeries[];
}

/** By the statistics, which count deleted and overwritten points too. Undefined if there is no row. */
export function extentOf({ live }: StoredDevice): Extent | undefined {
  return live.reduce<Extent | undefined>((extent, { series: { type, statistics } }) => {
    const { first, last, count } = statistics;
    return count === 0 ? extent : addExtents(extent, { first, last, points: type === 'VECTOR' ? 0 : count });
  }, undefined);
}

/** Whether the statistics tell what reading will give. */
export function isExtentExact({ live }: StoredDevice): boolean {
  return live.every(
    ({ series, deletions }) => deletions.length === 0 && (series.offsets.length === 1 || runsOf(series).length <= 1),
  );
}

/** About what one decoded page of each series takes, at eight bytes a point. */
export function pageBytesOf({ live }: StoredDevice): number {
  return 8 * sumOf(live, ({ series }) => Math.min(PAGE_POINTS, series.statistics.count / (series.offsets.length || 1)));
}

/**
 * The rows of a device, ascending by time. Each live series is among the entity's columns.
 * `share` is the part of the usual memory that it may take, where several are read side by side.
 */
export async function* readDevice(
  file: RandomAccessFile,
  device: StoredDevice,
  entity: Entity,
  share: number,
): AsyncGenerator<Batch> {
  const rowBytes = (entity.columns.length + 1) * 8 + tagBytes(entity, device.id);
  const rows = Math.min(BATCH_ROWS, Math.ceil((BATCH_BYTES * share) / rowBytes));
  const cursors = cursorsOf(file, device, placesByName(entity.columns), rows, share);
  for (;;) {
    const times = await nextTimes(cursors, rows);
    if (times.length === 0) return;
    const layers = entity.columns.map((): Points[] => []);
    for (const { cursor, place } of cursors) {
      const points = cursor.takeUntil(times[times.length - 1]);
      if (place !== undefined && points.times.length > 0) layers[place].push(points);
    }
    yield rowsOfDevice(entity, device.id, times, layers);
  }
}

interface PlacedCursor {
  readonly cursor: Cursor;
  readonly place: number | undefined;
}

function cursorsOf(
  file: RandomAccessFile,
  { times, live }: StoredDevice,
  places: ReadonlyMap<string, number>,
  rows: number,
  share: number,
): PlacedCursor[] {
  const pages = new DevicePages(file, times, share);
  const runs = live.flatMap((each) => runsOf(each.series).map((run) => ({ each, run })));
  const texts = runs.filter(({ each: { series } }) => series.type !== 'VECTOR' && isBytesType(series.type)).length;
  const keptBytes = (KEPT_BYTES * share) / runs.length;
  const textBytes = (BATCH_BYTES * share) / texts;
  const allowance = { rows: Math.min(rows, Math.ceil(keptBytes / 16)), textBytes, keptBytes };
  return runs.map(({ each: { series, column, deletions }, run }) => {
    const place = column === undefined ? undefined : places.get(column);

    return { cursor: new Cursor(pages, series, run, deletions, allowance), place };
  });
}

/** The earliest times of all the cursors, as far as every one of them can see. */
async function nextTimes(cursors: readonly PlacedCursor[], most: number): Promise<BigInt64Array> {
  let united = NO_TIMES;
  let horizon: bigint | undefined;
  for (const { cursor } of cursors) {
    const { times, hasMore } = await cursor.peek();
    if (hasMore) horizon = earlier(horizon ?? times[times.length - 1], times[times.length - 1]);
    united = uniteTimes(united, times, most);
  }
  return horizon === undefined ? united : united.subarray(0, lowerBound(united, horizon + 1n));
}
