import { countFlags } from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import type { TimeSet } from '../../model/time-set.js';
import { collect } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { refused, withPlace } from '../../util/errors.js';
import { Flusher } from '../restore/flusher.js';
import { DeletionLimits } from '../restore/replace/deletion-limits.js';
import { PendingDeletions } from '../restore/replace/pending-deletions.js';
import { planDeletions } from '../restore/replace/plan-deletions.js';
import { targetKey } from '../restore/survey.js';
import { keptBreaking } from '../restore/unflushed-rows.js';
import type { Server } from '../server.js';
import { countTableRows } from '../tables/count-points.js';
import { deleteRows } from '../tables/delete-rows.js';
import { deletesExactly } from '../tree/delete-points.js';
import { dropOutdated, type Ownership } from './drop-outdated.js';
import { type GonePoints, OwnPoints } from './own-points.js';
import type { Outdated } from './schema-change.js';

/** How much of what is gone a server still has, in one entity. */
interface Tally {
  readonly held: Entity;
  readonly times: TimeSet;
  points: number;
  /** Those in outdated columns. */
  outdatedPoints: number;
  /** Of a table: the rows with nothing else in them. */
  rows: number;
}

/**
 * Takes from a server the points and declarations that a copy gave it and its source has lost. Whatever else is there
 * stays. It may be repeated, and must be if it fails. Returns the number of points.
 */
export async function removeGone(
  server: Server,
  gone: GonePoints,
  outdated: readonly Outdated[],
  ownership: Omit<Ownership, 'ownPoints'>,
  lanes: number,
): Promise<number> {
  let faults = 0;
  server.onFault = () => faults++;
  const own = new OwnPoints(server, gone, lanes);
  const limits = await DeletionLimits.read(server, gone.origin);
  const tallies = await countOwn(own, outdated);

  // One drop, or one deletion, costs the server far less than a deletion for each device.
  const shared = await dropOutdated(server, outdated, {
    ...ownership,
    ownPoints: (key) => tallies.get(key)?.outdatedPoints ?? 0,
  });
  const inTheWay = shared.find(({ comesAgain }) => comesAgain);
  if (inTheWay)
    throw refused(
      `the source has declared ${describeOutdated(inTheWay)} anew, and on the target that may hold more than was copied to it`,
      'Drop it there yourself. The same command then goes on.',
    );
  const sharedKeys = new Set(shared.map(({ entity }) => targetKey(entity)));
  const settled = new Set<string>();
  let removed = 0;
  for (const { entity, isWhole } of outdated) {
    const [key, tally] = [targetKey(entity), tallies.get(targetKey(entity))];
    if (!tally || sharedKeys.has(key)) continue;
    removed += tally.outdatedPoints;
    tally.points -= tally.outdatedPoints;
    if (isWhole) settled.add(key);
  }
  for (const [key, tally] of tallies) {
    if (settled.has(key) || (tally.points + tally.rows > 0 && !(await emptyTimes(server, tally, limits)))) continue;
    removed += tally.points;
    settled.add(key);
  }
  removed += await deleteOwn(server, own, (entity) => !settled.has(targetKey(entity)), limits);

  for (const kept of await dropOutdated(server, shared, { ...ownership, ownPoints: () => 0 }))
    server.warn('NOT_REMOVED', `the target keeps ${describeOutdated(kept)}, which may hold more than was copied to it`);
  await new Flusher(server).flush(await stillThere(gone, outdated, sharedKeys));
  await server.ping();
  // A server that restarted may have lost deletions.
  if (faults > 0) throw keptBreaking(server);
  return removed;
}

function describeOutdated({ entity, columns, isWhole }: Outdated): string {
  return isWhole ? entity.name : `${columns.map(({ name }) => name).join(', ')} of ${entity.name}`;
}

async function stillThere(
  { origin }: GonePoints,
  outdated: readonly Outdated[],
  shared: ReadonlySet<string>,
): Promise<Entity[]> {
  const whole = new Set(outdated.filter(({ isWhole }) => isWhole).map(({ entity }) => targetKey(entity)));
  const isDropped = (key: string): boolean => whole.has(key) && !shared.has(key);
  return (await collect(origin.entities())).filter((entity) => entity.extent && !isDropped(targetKey(entity)));
}

/** Of tables, and of devices with outdated series. */
async function countOwn(own: OwnPoints, outdated: readonly Outdated[]): Promise<Map<string, Tally>> {
  const names = new Map(
    outdated.map(({ entity, columns }) => [targetKey(entity), new Set(columns.map(({ name }) => name))]),
  );
  const tallies = new Map<string, Tally>();
  const isCounted = (entity: Entity): boolean => entity.kind === 'table' || names.has(targetKey(entity));
  await own.search(isCounted, (visit) =>
    visit(({ held, times }, _, { stale, isInSource }) => {
      const key = targetKey(held);
      const tally = tallies.get(key) ?? { held, times, points: 0, outdatedPoints: 0, rows: 0 };
      tallies.set(key, tally);
      const counts = stale.map((flags) => (flags ? countFlags(flags) : 0));
      tally.points += sumOf(counts, Number);
      tally.outdatedPoints += sumOf(
        counts.filter((_, at) => names.get(key)?.has(held.columns[at].name)),
        Number,
      );
      if (held.kind === 'table') tally.rows += isInSource.length - countFlags(isInSource);
    }),
  );
  return tallies;
}

/** Deletes a table's times for all its devices at once, if every row there is to go. Returns whether it did. */
async function emptyTimes(server: Server, { held, times, rows }: Tally, limits: DeletionLimits): Promise<boolean> {
  if (held.kind === 'device' || limits.obstacleToRows(held) !== undefined) return false;
  try {
    if ((await countTableRows(server, held, times)) !== rows) return false;
    await deleteRows(
      server,
      held,
      times.map((range) => ({ ...range, tags: [] })),
    );
    return true;
  } catch (error) {
    throw withPlace(held.name, error);
  }
}

async function deleteOwn(
  server: Server,
  own: OwnPoints,
  isWanted: (entity: Entity) => boolean,
  limits: DeletionLimits,
): Promise<number> {
  let points = 0;
  await own.search(isWanted, async (visit) => {
    const pending = new PendingDeletions(server, undefined);
    await visit(async ({ held }, device, stretch) => {
      const names = held.columns.map(({ name }) => name);
      const onlyByRow = new Set(held.kind === 'device' ? names.filter((name) => !deletesExactly(held, name)) : names);
      const obstacle = limits.obstacleToRows(held);
      const { deletions, removed, stuck } = planDeletions(
        { onlyByRow, obstacle, mayLoseRows: false },
        stretch,
        Infinity,
      );
      if (stuck)
        throw refused(
          `points that the source has lost cannot be removed from ${held.name}: ${obstacle ?? 'the server would delete whole rows, with values that were not copied to it'}`,
          'Follow into a new place with --rename, or leave it out with --exclude.',
        );
      points += removed?.points ?? 0;
      for (const deletion of deletions) await pending.add(held, device, deletion);
    });
    await pending.send();
  });
  return points;
}
