import { selectCatalog } from '../../catalog/select-catalog.js';
import type { Entity } from '../../model/entity.js';
import type { Origin, Source } from '../../pipeline/source.js';
import { type TaskSource, withSlices } from '../../pipeline/tasks.js';
import { withStep } from '../../selection/history.js';
import type { Selection } from '../../selection/selection.js';
import { encryptionForReaders } from '../../stores/encryption.js';
import { expectPoints } from '../../threads/compute.js';
import { collect, inLanes } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { warnOfEach } from '../../util/warnings.js';
import { type BackupReading, type BackupTask, entriesOfTask, planBackupTasks, readEntries } from './backup-tasks.js';
import type { Backup } from './backup.js';
import { chosenEntries, type ChosenEntry } from './chosen-entries.js';
import { PresenceCheck } from './presence-check.js';
import { findSoundBlocks } from './skip-damage.js';

/** A manifest up to this size is parsed once. A larger one is streamed for each pass. */
const REMEMBERED_BYTES = 12 << 20;
const CHECKS_AT_ONCE = 16;

/** Checks that each file which the selection needs is there. Their contents are checked as they are read. */
export async function openBackupSource(
  backup: Backup,
  selection: Selection,
  reading: BackupReading,
): Promise<Source & TaskSource<BackupTask>> {
  const { signal, warn, skipsDamaged = false } = reading;
  for (const part of backup.parts) {
    await part.checkCommonFiles();
    await part.checkChain();
  }
  const isSound = skipsDamaged ? await findSoundBlocks(backup, selection, reading) : undefined;
  const isSmall = sumOf(backup.parts, ({ manifestBytes }) => manifestBytes) <= REMEMBERED_BYTES;
  const remembered = isSmall ? await collect(chosenEntries(backup, selection, signal, isSound)) : undefined;
  const entries = (): AsyncIterable<ChosenEntry> | Iterable<ChosenEntry> =>
    remembered ?? chosenEntries(backup, selection, signal, isSound);
  const entities = async function* (): AsyncGenerator<Entity> {
    for await (const { chosen } of entries()) yield chosen;
  };

  const totals = await countAndFind(entries(), reading);
  expectPoints(totals.points);
  const catalog = await selectCatalog(await backup.catalog(), selection, entities());
  selection.checkMatched(warn);
  warnOfEach(warn, 'OLDER_PARTS', backup.warnings);
  if (backup.onlyVisible) warn('LEFT_OUT', 'this backup holds only what its user was allowed to see');

  const origin: Origin = {
    label: backup.store.location,
    identity: backup.parts.map((part) => part.header.id).join(),
    backup: backup.description,
    server: backup.header.server,
    precision: backup.header.settings.precision,
    selection: withStep(backup.selection, selection.record),
    startedMs: Math.min(...backup.parts.map(({ header }) => Date.parse(header.taken ?? header.started))),
    finishedMs: Date.parse(backup.finished),
    onlyVisible: backup.onlyVisible,
    skipsDamaged,
    allowsUnmatched: selection.allowsUnmatched,
    encrypt: encryptionForReaders(backup.store),
    catalog,
    entities,
    totals,
  };
  const blocks: TaskSource<BackupTask> = {
    origin,
    plan: () => planBackupTasks(backup, entries()),
    read: (task, request) => readEntries(entriesOfTask(backup, task), selection, request, !skipsDamaged),
    tableAccess: {},
  };
  if (!backup.header.snapshot) return withSlices(blocks);
  const { withServerFiles } = await import('../snapshot/snapshot-source.js');
  return withSlices(await withServerFiles(blocks, backup, selection, entries, reading));
}

async function countAndFind(
  entries: AsyncIterable<ChosenEntry> | Iterable<ChosenEntry>,
  { signal, skipsDamaged }: BackupReading,
): Promise<{ entities: number; points: number }> {
  const totals = { entities: 0, points: 0 };
  const presence = new PresenceCheck();
  await inLanes(entries, CHECKS_AT_ONCE, (entry) => {
    signal.throwIfAborted();
    totals.entities++;
    totals.points += entry.chosen.extent?.points ?? 0;
    return skipsDamaged ? Promise.resolve() : presence.check(entry);
  });
  return totals;
}
