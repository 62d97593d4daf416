import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Entity } from '../../model/entity.js';
import { formatNode, parsePath } from '../../model/path.js';
import { intersect, type TimeRange, type TimeSet, unite } from '../../model/time-set.js';
import { Deletions } from '../../tsfiles/deletions.js';
import type { Both } from '../../util/both.js';
import { appendTo } from '../../util/collections.js';
import type { SnapshotFile } from '../snapshot/snapshot-files.js';
import { identityBeforeDeletions, identityOfDeletions, rangeOfFile } from './snapshot-reader.js';

/** Some files of one database, and the deletions from them that only one of two snapshots has. */
interface Lone {
  readonly lists: readonly Deletions[];
  times: TimeSet;
}

/** Where two snapshots differ in the files that both have. */
export class DifferingDeletions {
  private constructor(private readonly byDatabase: ReadonlyMap<string, readonly Lone[]>) {}

  static async read(files: Both<readonly SnapshotFile[]>): Promise<DifferingDeletions> {
    const earlier = new Map(files.from.map((file) => [identityBeforeDeletions(file), file]));
    const byDatabase = new Map<string, Lone[]>();
    // A server writes one deletion beside every file that it concerns, so many files have the same lists.
    const known = new Map<string, Lone>();
    for (const to of files.to) {
      const from = earlier.get(identityBeforeDeletions(to));
      if (!from || identityOfDeletions(from) === identityOfDeletions(to)) continue;
      const key = JSON.stringify([to.record.database, identityOfDeletions(from), identityOfDeletions(to)]);
      let lone = known.get(key);
      if (!lone) {
        const [was, is] = [await from.readDeletions(), await to.readDeletions()];
        lone = { lists: [new Deletions(was, is), new Deletions(is, was)], times: [] };
        known.set(key, lone);
        appendTo(byDatabase, to.record.database, lone);
      }
      lone.times = unite(lone.times, [rangeOfFile(to.record)]);
    }
    return new DifferingDeletions(byDatabase);
  }

  timesOf(entity: Entity): TimeRange[] {
    const lones = this.byDatabase.get(databaseOf(entity, this.byDatabase) ?? '') ?? [];
    return lones.flatMap(({ lists, times }) =>
      intersect(
        times,
        lists.flatMap((list) => deletionsFrom(entity, list)),
      ),
    );
  }
}

function deletionsFrom(entity: Entity, list: Deletions): readonly TimeRange[] {
  if (entity.kind !== 'device') return list.ofTable(entity.table);
  const ofSeries = list.of({ nodes: parsePath(entity.name) });
  return [...new Set(entity.columns.flatMap(({ name }) => ofSeries(formatNode(name))))];
}
