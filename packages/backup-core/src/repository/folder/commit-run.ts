import type { Origin } from '../../pipeline/source.js';
import { shardsOf } from '../../selection/shard.js';
import { inTheClear } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { allDone } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import type { Totals } from '../manifest.js';
import { Backup } from '../read/backup.js';
import { FolderPart, peekHeader } from './folder-part.js';
import { choiceFile, isAttemptAt, MANIFEST, type QueuedShard } from './names.js';
import { refuseEmptying } from './overwrite-guards.js';
import { removeShards, removeTop } from './remove.js';
import { RunRecords } from './run-records.js';
import { checkShards, chosenAttempt } from './shards.js';

/**
 * How shards that replace a backup come to count, whether workers write them or not. Each attempt at a shard has a
 * folder of its own, and the first to create the shard's choice file is the shard. A run is whole once all its choices
 * are there, and from that moment hides any earlier run.
 */

/** The attempt in `folder` is finished. */
export async function chooseAttempt(whole: Store, shard: QueuedShard, folder: string): Promise<void> {
  await inTheClear(whole).putIfAbsent(choiceFile(shard), Buffer.from(folder));
}

/** Before `chooseAttempt`. Of shards that end together, the last to finish its folder sees all the others. */
export async function refuseEmptyRun(whole: Store, shard: QueuedShard, origin: Origin, own: Totals): Promise<void> {
  if (own.points > 0) return;
  const names = await whole.folders();
  const parts: FolderPart[] = [];
  for (const each of shardsOf(shard)) {
    const chosen = await chosenAttempt(whole, each);
    let part: FolderPart | undefined;
    for (const name of chosen === undefined ? names.filter((other) => isAttemptAt(each, other)) : [chosen])
      part ??= await FolderPart.open(whole.at(name)).catch(unlessCode('DAMAGED', 'ACCESS'));
    if (!part || part.trailer.totals.points > 0) return;
    parts.push(part);
  }
  await refuseEmptying(whole, origin, new Backup(whole, parts).totals);
}

/** If a run is whole, removes what it replaces. Several jobs may do so at once. `sequence` is that of its record. */
export async function commitIfWhole(
  whole: Store,
  run: Omit<QueuedShard, 'index'>,
  sequence?: number,
): Promise<boolean> {
  const chosen = await allDone(shardsOf(run).map((shard) => chosenAttempt(whole, shard)));
  const folders = chosen.filter((name) => name !== undefined);
  if (folders.length < run.count) return false;
  const headers = await allDone(
    folders.map((name) => peekHeader(whole.at(name), MANIFEST).catch(unlessCode('ACCESS'))),
  );
  if (!headers.includes(undefined)) checkShards(whole, folders, headers);
  await removeTop(whole);
  await removeShards(whole, run.run, new Set(folders));
  await (await RunRecords.open(whole)).deleteBefore(sequence ?? Infinity);
  return true;
}
