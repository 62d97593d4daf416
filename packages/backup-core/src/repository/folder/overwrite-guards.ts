import { hasEntities } from '../../pipeline/check-choices.js';
import type { Origin } from '../../pipeline/source.js';
import { stepsOf, withoutShard } from '../../selection/history.js';
import { unmatchedError } from '../../selection/matches.js';
import { pathBetween } from '../../stores/locations.js';
import type { Store } from '../../stores/store.js';
import { unlessCode, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { Totals } from '../manifest.js';
import { openBackup } from './shards.js';

/** Keeps a backup from being replaced by one that is plainly a mistake. */

/** Before anything is written. */
export async function refuseHarmfulOverwrite(folder: Store, origin: Origin): Promise<void> {
  await refuseShrinkingSource(folder, origin);
  if (!(await hasEntities(origin))) await refuseEmptying(folder, origin, { devices: 0, tables: 0, points: 0 });
}

/** `totals` are those of the whole new backup. A server may have been wiped, or `-w` be wrong. */
export async function refuseEmptying(folder: Store, origin: Origin, totals: Omit<Totals, 'bytes'>): Promise<void> {
  if (origin.allowsUnmatched || totals.points > 0) return;
  const hasNoEntity = totals.devices + totals.tables === 0;
  if (!hasNoEntity && stepsOf(origin.selection).every(({ where }) => where === undefined)) return;
  // What is unfinished or damaged is no backup to keep.
  const old = (await openBackup(folder).catch(unlessCode('DAMAGED')))?.totals;
  if (!old || (hasNoEntity ? old.devices + old.tables : old.points) === 0) return;
  const cause = hasNoEntity ? 'the choice matches no device and no table' : '-w matches no point';
  throw unmatchedError({
    message: `${cause}, so an empty backup would replace the one in ${folder.location}`,
    hint: 'Check that this is the right source and choice.',
  });
}

/** A backup may be converted in its own folder, but only whole, since no other copy is left. */
async function refuseShrinkingSource(folder: Store, origin: Origin): Promise<void> {
  if (pathBetween(folder.location, origin.label) !== '') return;
  const own = (await openBackup(folder))?.selection;
  if (!own || fingerprint(withoutShard(own)) === fingerprint(withoutShard(origin.selection))) return;
  throw usage(
    `${folder.location} is the source too, and would be replaced by a chosen or renamed part of itself`,
    'Give --to a new folder.',
  );
}
