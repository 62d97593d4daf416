import { entityKey } from '../../model/entity.js';
import { describeTime } from '../../model/describe.js';
import type { Precision } from '../../model/precision.js';
import type { ServerFile } from '../../model/server-file.js';
import type { TimeRange } from '../../model/time-set.js';
import type { JobContext } from '../../pipeline/job-context.js';
import type { Selection } from '../../selection/selection.js';
import { drain, inLanes } from '../../util/async.js';
import { unlessCode } from '../../util/errors.js';
import { type BlockRecord, pointsOf } from '../manifest.js';
import type { BackupEntry } from './backup-part.js';
import type { Backup } from './backup.js';
import { readBlocks } from './block-reader.js';
import { chosenEntries, rangeOfBlock, rangeOfBlocks } from './chosen-entries.js';

const CHECKS_AT_ONCE = 8;

/** Tells whether a block of an entry can be read. */
export type BlockTest = (entry: BackupEntry, block: BlockRecord) => boolean;

/** Reads every chosen block, and names those that are lost. Undefined if none is. */
export async function findSoundBlocks(
  backup: Backup,
  selection: Selection,
  { signal, warn }: JobContext,
): Promise<BlockTest | undefined> {
  const lost = new Set<string>();
  const keyOf = ({ entity }: BackupEntry, { file, offset }: BlockRecord): string =>
    `${file} ${offset} ${entityKey(entity)}`;
  await inLanes(chosenEntries(backup, selection, signal), CHECKS_AT_ONCE, async (entry) => {
    if (await canRead(entry, entry.blocks)) return;
    const blocks: BlockRecord[] = [];
    for (const block of entry.blocks) if (!(await canRead(entry, [block]))) blocks.push(block);
    for (const block of blocks) lost.add(keyOf(entry, block));
    if (blocks.length > 0) warn('DAMAGED_FILE', `left out as damaged: ${describeBlocks(entry, blocks)}`);
  });
  return lost.size === 0 ? undefined : (entry, block) => !lost.has(keyOf(entry, block));
}

async function canRead(entry: BackupEntry, blocks: readonly BlockRecord[]): Promise<boolean> {
  return (await drain(readBlocks([{ entry, blocks }])).then(() => true, unlessCode('DAMAGED'))) ?? false;
}

/** One or more blocks, for people. */
export function describeBlocks({ part, entity }: BackupEntry, blocks: readonly BlockRecord[]): string {
  if (entity.kind === 'roster') return `a part of the list of the devices of ${entity.name}`;
  return `${pointsOf(blocks)} points of ${entity.name}${describeTimes(rangeOfBlocks(blocks), part.header.settings.precision)}`;
}

export function describeServerFile({ database, first, last }: ServerFile, precision: Precision): string {
  const range = first === undefined || last === undefined ? undefined : rangeOfBlock({ first, last });
  return `a file of ${database}${describeTimes(range, precision)}`;
}

function describeTimes(range: TimeRange | undefined, precision: Precision): string {
  if (!range) return '';
  const [first, last] = [range.first, range.last].map((time) => describeTime(time, precision));
  return ` from ${first} to ${last}`;
}
