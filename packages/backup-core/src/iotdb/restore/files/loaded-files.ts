import type { ServerFile } from '../../../repository/manifest.js';
import type { Backup } from '../../../repository/read/backup.js';
import { entitiesOfFile } from '../../../tsfiles/footer.js';
import type { Server } from '../../server.js';
import { takeCensus } from '../../count-points.js';
import type { Entity } from '../../../model/entity.js';

/**
 * Those of the files that an earlier run marked as loaded whose points are not certain to be there still.
 * All sequence files have been loaded once. They never overlap, so their points must add up to the server's count
 * exactly, unless one of `others`, the other files that may have been loaded, has the same device or table.
 */
export async function filesInDoubt(
  server: Server,
  backup: Backup,
  entities: readonly Entity[],
  files: { readonly sequence: readonly ServerFile[]; readonly others: readonly ServerFile[] },
  marked: readonly ServerFile[],
): Promise<ServerFile[]> {
  const databases = new Set(marked.map(({ database }) => database));
  const expected = new Map<string, number>();
  const uncountable = new Set<string>();
  for (const file of [...files.sequence, ...files.others].filter(({ database }) => databases.has(database))) {
    for (const { name, extent } of await entitiesOfFile(backup, file)) {
      if (file.isSequence && extent) expected.set(name, (expected.get(name) ?? 0) + extent.points);
      else uncountable.add(name);
    }
  }
  const census = await takeCensus(
    server,
    entities.filter(({ name }) => expected.has(name) && !uncountable.has(name)),
  );
  const isThere = ({ name }: Entity): boolean => census.has(name) && census.get(name) === expected.get(name);
  const doubtful: ServerFile[] = [];
  for (const file of marked) if (!(await entitiesOfFile(backup, file)).every(isThere)) doubtful.push(file);
  return doubtful;
}
