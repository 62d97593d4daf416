import type { Entity } from '../../../model/entity.js';
import type { StoredFile } from '../../../pipeline/whole-files.js';
import { openTsFile } from '../../../tsfiles/tsfile-reader.js';
import { collect } from '../../../util/async.js';
import { appendTo } from '../../../util/collections.js';
import { countServerPoints } from '../../count-points.js';
import type { Server } from '../../server.js';

/** The devices and tables of a file. With `withDeleted`, also those that were dropped since. */
export async function entitiesOfFile(file: StoredFile, withDeleted: boolean = false): Promise<Entity[]> {
  const deletions = withDeleted ? [] : await file.readDeletions();
  return collect((await openTsFile(file.bytes, { database: file.record.database, deletions })).entities());
}

/**
 * Those of the files that an earlier run marked as loaded whose points are certain to be there still.
 * All sequence files have been loaded once. They never overlap, so their points must add up to the server's count
 * exactly, unless another file, which may have been loaded too, has the same device or table.
 */
export async function filesStillLoaded(
  server: Server,
  entities: readonly Entity[],
  files: readonly StoredFile[],
  marked: ReadonlySet<StoredFile>,
): Promise<Set<StoredFile>> {
  const databases = new Set([...marked].map(({ record }) => record.database));
  const expected = new Map<string, number>();
  const uncountable = new Set<string>();
  const holders = new Map<string, StoredFile[]>();
  for (const file of files.filter(({ record }) => databases.has(record.database))) {
    for (const { name, extent } of await entitiesOfFile(file)) {
      if (file.record.isSequence && extent) expected.set(name, (expected.get(name) ?? 0) + extent.points);
      else uncountable.add(name);
      if (marked.has(file)) appendTo(holders, name, file);
    }
  }
  const counts = await countServerPoints(
    server,
    entities.filter(({ name }) => expected.has(name) && !uncountable.has(name)),
  );
  const present = new Set(marked);
  for (const [name, own] of holders)
    if (!counts.has(name) || counts.get(name) !== expected.get(name)) for (const file of own) present.delete(file);
  return present;
}
