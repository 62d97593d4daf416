import { ALL_TIME } from '../../model/time-set.js';
import { Histogram } from '../blocks/histogram.js';
import { snapshotExtentOf } from '../manifest.js';
import type { BackupEntry } from '../read/backup-part.js';
import type { Backup } from '../read/backup.js';
import { rangeOfBlock } from '../read/chosen-entries.js';
import { fileSetInPieces, SnapshotFile } from './snapshot-files.js';

const ENTITIES_AT_ONCE = 200;

/** For each entry, how its points spread over its extent. It reads the indexes of the snapshot's files, and no rows. */
export async function* withHistograms(
  backup: Backup,
  steps: number,
  signal: AbortSignal,
): AsyncGenerator<[BackupEntry, number[]]> {
  const files = fileSetInPieces(await SnapshotFile.allOf(backup), backup);

  async function* describe(entries: readonly BackupEntry[]): AsyncGenerator<[BackupEntry, number[]]> {
    const { reader, holdings } = await files.locate(
      entries.map(({ entity }) => entity),
      ALL_TIME,
      signal,
    );
    for (const entry of entries) {
      const { entity, record } = entry;
      const extent = snapshotExtentOf(record);
      const histogram = new Histogram(extent ?? ALL_TIME[0], steps);
      for (const block of record.blocks)
        histogram.add({ ...rangeOfBlock(block), points: block.points }, block.rows, block.shape);
      for await (const chunk of reader.chunkExtents(entity, holdings.get(entity.name) ?? []))
        histogram.add(chunk, chunk.points);
      yield [entry, extent ? histogram.scaledTo(extent.points) : []];
    }
  }

  const waiting: BackupEntry[] = [];
  for await (const entry of backup.entries(false)) {
    if (entry.entity.kind !== 'roster') waiting.push(entry);
    if (waiting.length === ENTITIES_AT_ONCE) yield* describe(waiting.splice(0));
  }
  yield* describe(waiting);
}
