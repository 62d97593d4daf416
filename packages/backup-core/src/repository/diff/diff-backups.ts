import { ALL_TIME } from '../../model/time-set.js';
import type { JobContext } from '../../pipeline/job-context.js';
import { hasStructure, stepsOf, timesOf } from '../../selection/history.js';
import type { Selection } from '../../selection/selection.js';
import { usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { type Warn, warnOfEach } from '../../util/warnings.js';
import type { Backup } from '../read/backup.js';
import { catalogChanges } from './catalog-changes.js';
import { type Both, latestOf, mapBoth } from '../../util/both.js';
import type { Change } from './changes.js';
import type { ComparedRows } from './compared-rows.js';
import type { Comparison } from './comparison.js';
import { diffDevices } from './diff-devices.js';
import { diffTable } from './diff-table.js';
import { DifferingTimes } from './differing-times.js';
import { type Pair, pairEntries, weightOf } from './pair-entries.js';
import { SnapshotReader } from './snapshot-reader.js';

/** How many devices are read together. */
const GROUP = { devices: 200, weight: 20_000 };

/** What must be done to the chosen part of one backup to get that of another. Both must count time alike. */
export async function* changesBetween(
  backups: Both<Backup>,
  selection: Selection,
  { signal, warn }: JobContext,
  compared?: Both<ComparedRows>,
): AsyncGenerator<Change> {
  const comparison = await prepare(backups, selection, signal, compared);
  warnOfUnlikeChoices(backups, comparison, warn);
  const ofCatalog = await catalogChanges(backups, selection, signal);
  if (comparison.withStructure) yield* ofCatalog;

  const devices: Pair[] = [];
  let weight = 0;
  for await (const pair of pairEntries(backups, selection, signal)) {
    const isDevice = latestOf(pair).entity.kind === 'device';
    if (!isDevice || devices.length >= GROUP.devices || weight >= GROUP.weight) {
      yield* await diffDevices(devices.splice(0), comparison);
      weight = 0;
    }
    if (isDevice) devices.push(pair);
    else yield* diffTable(pair, comparison);
    weight += weightOf(latestOf(pair));
  }
  yield* await diffDevices(devices, comparison);

  selection.checkMatched(warn);
  for (const pattern of selection.idleExclusions())
    warn('NO_EFFECT', `--exclude ${pattern} leaves nothing out of either backup`);
  for (const name of selection.idleFields())
    warn('NO_EFFECT', `--ignore-fields ${name} leaves nothing out of either backup`);
}

async function prepare(
  backups: Both<Backup>,
  selection: Selection,
  signal: AbortSignal,
  compared: Both<ComparedRows> | undefined,
): Promise<Comparison> {
  const precisions = mapBoth(backups, ({ header }) => header.settings.precision);
  if (precisions.from !== precisions.to)
    throw usage(
      `one backup counts time in ${precisions.from} and the other in ${precisions.to}, so they cannot be compared`,
      'Restore one, and compare the other with that server by verify -h.',
    );
  for (const part of [...backups.from.parts, ...backups.to.parts]) await part.checkCommonFiles();
  const open = async (side: keyof Both<Backup>): Promise<SnapshotReader | undefined> =>
    backups[side].header.snapshot ? SnapshotReader.open(backups[side], selection, signal, compared?.[side]) : undefined;
  const [from, to] = [await open('from'), await open('to')];
  const differing = from && to && new DifferingTimes({ from, to }, selection);
  return {
    selection,
    timeless: selection.withTimes(ALL_TIME),
    withStructure: hasStructure(backups.from.selection) && hasStructure(backups.to.selection),
    snapshots: { from, to },
    isOfBlocks: !from && !to,
    // Setting a tag that a table has leaves its devices in their old order.
    mayBeUnsorted: mapBoth(backups, (backup) => stepsOf(backup.selection).some(({ setTag }) => setTag?.length)),
    signal,
    timesOf: async (pairs) => (await differing?.of(pairs)) ?? pairs.map(() => selection.times),
  };
}

function warnOfUnlikeChoices({ from, to }: Both<Backup>, { selection, withStructure }: Comparison, warn: Warn): void {
  const choiceOf = (backup: Backup): string => fingerprint([backup.selection, timesOf(backup.selection)]);
  if (choiceOf(from) !== choiceOf(to))
    warn('LEFT_OUT', 'the backups were taken with different choices, so what one lacks may just not have been chosen');
  if (from.onlyVisible || to.onlyVisible) warn('LEFT_OUT', 'a backup holds only what its user was allowed to see');
  if (selection.wantsStructure && !withStructure)
    warn('NOT_COMPARED', 'a backup has no structure, so encodings, labels and the catalog are not compared');
  warnOfEach(warn, 'OLDER_PARTS', [...from.warnings, ...to.warnings]);
}
