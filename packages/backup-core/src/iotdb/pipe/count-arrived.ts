import { databaseOf } from '../../catalog/catalog-paths.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import type { Entity } from '../../model/entity.js';
import { MIN_TIME } from '../../model/precision.js';
import { between, intersect, later, overlaps, type TimeRange, type TimeSet, unite } from '../../model/time-set.js';
import { countServerPoints } from '../count-points.js';
import type { Server } from '../server.js';
import type { Figures } from './confirm.js';
import type { CutSettings } from './cut.js';
import { extentsOf, type FileReceiver, type Partition, type ReceivedFile } from './file-receiver.js';
import { timesOfPartitions } from './partition-range.js';

/** More would make a long condition, so then all that lies between them is counted too. */
const MOST_RANGES = 16;

type CountingContext = CutSettings & { readonly server: Server };

/**
 * The points that a query shows of each device and table in the files that arrived. The files tell that themselves,
 * except where a point may be overwritten, deleted or expired, and only there is the server asked.
 */
export async function countArrived(
  { server, selection, catalog, startedMs }: CountingContext,
  entities: readonly Entity[],
  receiver: Pick<FileReceiver, 'partitions' | 'extents' | 'overcounted'>,
): Promise<Figures> {
  const ttls = new EntityTtls(catalog);
  const counts = new Map<string, number>();
  const asked: Entity[] = [];
  let mayBeExpiredBefore = MIN_TIME;
  for (const entity of entities) {
    const extent = entity.kind === 'roster' ? undefined : receiver.extents.get(entity.name);
    if (!extent) continue;
    counts.set(entity.name, extent.points);
    const oldest = oldestKept(ttls.of(entity), startedMs, server.properties.precision);
    if (extent.first < oldest) mayBeExpiredBefore = later(mayBeExpiredBefore, oldest);
    if (extent.first < oldest || receiver.overcounted.has(entity.name)) asked.push(entity);
  }
  if (asked.length === 0) return counts;

  const files = filesOf(receiver);
  const times = timesToCount(files, mayBeExpiredBefore);
  const inFiles = pointsDuring(files, times);
  const onServer = await countServerPoints(server, asked, {
    times: intersect(times, selection.times),
    tags: selection.tags,
  });
  for (const [name, points] of onServer) {
    // A writer may have added to the server since.
    const hidden = Math.max(0, (inFiles.get(name) ?? 0) - points);
    counts.set(name, (counts.get(name) ?? 0) - hidden);
  }
  return counts;
}

/** Whether the files have as many points of each device and table as the server now counts in these partitions. */
export async function hasPointsOf(
  { server, selection }: CountingContext,
  entities: readonly Entity[],
  receiver: Pick<FileReceiver, 'partitions'>,
  partitions: readonly Partition[],
): Promise<boolean> {
  if (partitions.length === 0) return true;
  const databases = new Set(partitions.map(({ files }) => files[0].database));
  const asked = entities.filter((entity) => databaseOf(entity, databases) !== undefined);
  const times = fewRanges(
    await timesOfPartitions(
      server,
      partitions.map(({ number }) => BigInt(number)),
    ),
  );
  const inFiles = pointsDuring(filesOf(receiver), times);
  const onServer = await countServerPoints(server, asked, {
    times: intersect(times, selection.times),
    tags: selection.tags,
  });
  return [...onServer].every(([name, points]) => points <= (inFiles.get(name) ?? 0));
}

/** Times that hold every file which may count too many points, and that cut no file. */
export function timesToCount(
  files: readonly Pick<ReceivedFile, 'extent' | 'overcounts'>[],
  mayBeExpiredBefore: bigint,
): TimeSet {
  const filled = unite(
    [],
    files.flatMap(({ extent }) => extent ?? []),
  );
  const doubtful = unite(
    [],
    files.flatMap(({ extent, overcounts }) =>
      extent && (overcounts || extent.first < mayBeExpiredBefore) ? extent : [],
    ),
  );
  const ranges: TimeRange[] = [];
  let isRunning = false;
  for (const { first, last } of filled) {
    const isWanted = overlaps(doubtful, { first, last });
    if (isWanted) ranges.push({ first: isRunning ? (ranges.pop() as TimeRange).first : first, last });
    isRunning = isWanted;
  }
  return fewRanges(ranges);
}

function fewRanges(times: TimeSet): TimeSet {
  return times.length > MOST_RANGES ? between(times[0].first, times[times.length - 1].last) : times;
}

function filesOf({ partitions }: Pick<FileReceiver, 'partitions'>): ReceivedFile[] {
  return [...partitions.values()].flatMap(({ files }) => files);
}

/** By the name of the device or table. The times must cut no file. */
function pointsDuring(files: readonly ReceivedFile[], times: TimeSet): Figures {
  const sums = new Map<string, number>();
  for (const file of files) {
    if (!file.extent || !overlaps(times, file.extent)) continue;
    for (const [name, { points }] of extentsOf(file)) sums.set(name, (sums.get(name) ?? 0) + points);
  }
  return sums;
}
