import { dialectOf } from './scope.js';
import type { FileReceiver, Partition } from './file-receiver.js';

/** Holds what arrived against what the server said, by query, that it had. */

export type Figures = ReadonlyMap<string, number>;
type Arrived = Pick<FileReceiver, 'partitions' | 'extents'>;

/** Files keep deleted and overwritten points, and gain those of a writer, so they may hold more. */
export function missingPoints({ extents }: Arrived, census: Figures): string | undefined {
  for (const [name, points] of census) {
    const arrived = extents.get(name)?.points ?? 0;
    if (arrived < points) return `the server counts ${points} points in ${name}, and ${arrived} arrived`;
  }
  return undefined;
}

/** The ways in which the server may have measured these files, the largest last. */
function measuresOf(partition: Partition | undefined, files: 'all' | 'flushed'): number[] {
  if (!partition) return [0];
  const { deviceBytes, bodyBytes, bytes } = partition[files];
  return dialectOf(partition.files[0].database) === 'tree' ? [deviceBytes, bodyBytes] : [bodyBytes, bytes];
}

/**
 * Whether every partition has come, to the byte, as it was measured after the flush. A writer's later files are left
 * out of the sum, so that they neither spoil it nor stand in for a missing file of the same size.
 */
export function isExact({ partitions }: Arrived, sizes: Figures): boolean {
  for (const [key, size] of sizes) if (!measuresOf(partitions.get(key), 'flushed').includes(size)) return false;
  return true;
}

/**
 * The partitions that have come, and match neither that measure nor a `later` one from after the pipe's end. One that
 * was compacted meanwhile may match the later. One that still holds a dropped table, which is not measured, never does.
 */
export function inexactPartitions({ partitions }: Arrived, sizes: Figures, later: Figures): Partition[] {
  return [...sizes].flatMap(([key, size]) => {
    const partition = partitions.get(key);
    const matches = (files: 'all' | 'flushed', measure = 0): boolean => measuresOf(partition, files).includes(measure);
    return partition && !matches('flushed', size) && !matches('all', later.get(key)) ? [partition] : [];
  });
}

/** This finds a missing file that only overwrites, which no count can. Compaction explains less than `before`. */
export function missingBytes({ partitions }: Arrived, before: Figures, ...later: Figures[]): string | undefined {
  for (const [key, size] of before) {
    const [held, arrived] = [
      Math.min(size, ...later.map((sizes) => sizes.get(key) ?? 0)),
      Math.max(...measuresOf(partitions.get(key), 'all')),
    ];
    if (arrived < held) return `the server holds ${held} bytes in ${key}, and ${arrived} arrived`;
  }
  return undefined;
}
