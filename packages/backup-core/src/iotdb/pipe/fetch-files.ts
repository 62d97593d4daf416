import type { ServerFile } from '../../repository/manifest.js';
import { readClock } from '../configuration.js';
import { takeCensus } from '../count-points.js';
import { databaseOf, type Scope } from './scope.js';
import { chunksOf } from '../../util/async.js';
import type { Entity, Extent } from '../../model/entity.js';
import { LOADABLE_TIMES } from '../../model/precision.js';
import type { Origin } from '../../pipeline/source.js';
import { type TimeSet, unite } from '../../model/time-set.js';
import { Doubt, receiveFiles, type Rig } from './attempt.js';
import { hiddenValueNotices } from './hidden-values.js';
import type { Intake } from './file-receiver.js';

const MOST_ATTEMPTS = 4;
/** Each takes some of the server's memory. */
const PIPES_AT_ONCE = 4;

export interface Capture {
  readonly files: ServerFile[];
  /** By name, of each device and table that has rows. The points are the server's count. */
  readonly extents: Map<string, Extent & { readonly least: number }>;
  /** By name, the times that must be read by query, since no server would load their files. */
  readonly unloadable: Map<string, TimeSet>;
}

/** All files of the scopes, confirmed. */
export async function capture(
  rig: Rig,
  scopes: readonly Scope[],
  entities: readonly Entity[],
  origin: Origin,
): Promise<Capture> {
  const { totals, notices } = origin;
  const whole: Capture = { files: [], extents: new Map(), unloadable: new Map() };
  // This also keeps the source from counting.
  totals.points = 0;
  await rig.pipes.dropLeftovers();
  for (const round of chunksOf(scopes, PIPES_AT_ONCE)) {
    const databases = new Set(round.flatMap((scope) => scope.databases));
    const own = entities.filter((entity) => databaseOf(entity, databases) !== undefined);
    const before = totals.points;
    const count = async (): Promise<Map<string, number>> => {
      const counts = await takeCensus(rig.server, own);
      totals.points = [...counts.values()].reduce((sum, points) => sum + points, before);
      return counts;
    };
    const { intake, census } = await persevere(rig, round, count, notices);
    await sortOut(rig, intake, whole);
    for (const [name, extent] of intake.extents) {
      const points = census.get(name) ?? 0;
      const least = whole.unloadable.has(name) ? 0 : Math.min(points, intake.leastPoints(name));
      whole.extents.set(name, { ...extent, points, least });
    }
  }
  notices.push(...hiddenValueNotices(origin, whole.files, whole.extents, await readClock(rig.server)));
  return whole;
}

/** The census comes first, so that a writer can only add to what must arrive. */
async function persevere(
  rig: Rig,
  scopes: readonly Scope[],
  count: () => Promise<Map<string, number>>,
  notices: string[],
): Promise<{ intake: Intake; census: Map<string, number> }> {
  let census = await count();
  let replicasChanged = false;
  for (let attempt = 1; ; attempt++) {
    try {
      return { intake: await receiveFiles(rig, scopes, census), census };
    } catch (error) {
      if (!(error instanceof Doubt) || attempt === MOST_ATTEMPTS) throw error;
      notices.push(`${error.message}, so the files are fetched again`);
      // A deletion may have taken whole files. But a replica that lags must not be measured by itself.
      replicasChanged ||= error.isOfReplicas;
      if (!replicasChanged) census = await count();
    }
  }
}

/**
 * A far time, or a series that the schema lacks or declares otherwise, has a whole file refused. Rows are restored
 * before files, so a file that may overwrite others takes the rest of its partition along. A sequence file goes alone.
 */
async function sortOut({ server, shelf }: Rig, intake: Intake, whole: Capture): Promise<void> {
  const loadable = LOADABLE_TIMES[server.properties.precision];
  const isLoadable = (file: ServerFile): boolean => {
    const { extent, fitsSchema } = intake.contents.get(file) ?? {};
    return (
      fitsSchema === true && extent !== undefined && extent.first >= loadable.first && extent.last <= loadable.last
    );
  };
  for (const { files } of intake.partitions.values()) {
    const keepsOrder = files.every((file) => file.isSequence || isLoadable(file) || !intake.contents.has(file));
    for (const file of files) {
      if (keepsOrder && isLoadable(file)) {
        whole.files.push(file);
        continue;
      }
      for (const [name, { first, last }] of (await shelf.footerOf(file)).extents)
        whole.unloadable.set(name, unite(whole.unloadable.get(name) ?? [], [{ first, last }]));
      await shelf.discard([file, file.deletions]);
    }
  }
}
