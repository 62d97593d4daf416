import { LOADABLE_TIMES } from '../../formats/loadable-times.js';
import { floorDivide, ticksPerSecond } from '../../model/precision.js';
import { ALL_TIME, intersect, isAllTime, type TimeSet, unite } from '../../model/time-set.js';
import type { Server } from '../server.js';

/** A time partition's number, and its first or last time. */
export interface PartitionEdge {
  readonly partition: bigint;
  readonly time: bigint;
}

/** Time partitions in a row. An end that is missing is open. */
export interface PartitionRange {
  readonly from?: PartitionEdge | undefined;
  readonly to?: PartitionEdge | undefined;
}

/**
 * The partitions that a pipe must send for these times, of which there are some. It is given whole partitions, since
 * the server tells the bytes of nothing smaller, and those are what shows that no file is missing.
 */
export async function partitionsAround(server: Server, times: TimeSet): Promise<PartitionRange> {
  if (isAllTime(times) || !server.supports('looseTimeRanges')) return {};
  const { precision } = server.properties;
  const { interval, origin } = await readPartitioning(server);
  if (interval <= 0n) return {};
  const edgeAt = (time: bigint, ticksIntoPartition: bigint): PartitionEdge | undefined => {
    const partition = floorDivide(time - origin, interval);
    const edge = origin + partition * interval + ticksIntoPartition;
    const { first, last } = LOADABLE_TIMES[precision];
    return edge > first && edge < last ? { partition, time: edge } : undefined;
  };
  return { from: edgeAt(times[0].first, 0n), to: edgeAt(times[times.length - 1].last, interval - 1n) };
}

/** Every time of these partitions. */
export async function timesOfPartitions(server: Server, partitions: readonly bigint[]): Promise<TimeSet> {
  const { interval, origin } = await readPartitioning(server);
  if (interval <= 0n) return ALL_TIME;
  const firsts = partitions.map((partition) => origin + partition * interval);
  return intersect(
    unite(
      [],
      firsts.map((first) => ({ first, last: first + interval - 1n })),
    ),
    ALL_TIME,
  );
}

/** How a server cuts time, in ticks. The interval is 0 if it does not say. */
export interface Partitioning {
  readonly interval: bigint;
  readonly origin: bigint;
}

export async function readPartitioning(server: Server): Promise<Partitioning> {
  const variables = new Map((await server.list('show variables')).map((row) => [row.Variable, String(row.Value)]));
  const ticksOf = (name: string): bigint =>
    (BigInt(variables.get(name) ?? 0) * ticksPerSecond(server.properties.precision)) / 1000n;
  return { interval: ticksOf('TimePartitionInterval'), origin: ticksOf('TimePartitionOrigin') };
}

export function hasPartition({ from, to }: PartitionRange, partition: bigint): boolean {
  return partition >= (from?.partition ?? partition) && partition <= (to?.partition ?? partition);
}
