import type { Batch } from '../../model/batch.js';
import type { DeviceKey } from '../../model/device-order.js';
import { mergeDevices } from '../../model/merge-devices.js';
import { type Start, startingAt } from '../../model/row-key.js';
import { overlaps, type TimeSet } from '../../model/time-set.js';
import type { JobContext } from '../../pipeline/job-context.js';
import type { ReadRequest } from '../../pipeline/source.js';
import type { Task } from '../../pipeline/tasks.js';
import type { Selection } from '../../selection/selection.js';
import type { BlockRecord } from '../manifest.js';
import { piecesOf } from './table-pieces.js';
import type { Backup } from './backup.js';
import { blocksInRange, noteBlockEnd } from './block-ends.js';
import { decodeBlocks, type Wanted } from './block-reader.js';
import { type ChosenEntry, rangeOfBlock } from './chosen-entries.js';

const TASK = { entities: 200, series: 2000, points: 1_000_000 };

export interface BackupReading extends JobContext {
  /** Also give the points in a snapshot's files that were past their TTL when it was taken. */
  readonly withExpired?: boolean | undefined;
  /** Leave out, with a warning, the rows that cannot be read. */
  readonly skipsDamaged?: boolean | undefined;
  /** Only a little will be read, so a snapshot's files are checked piece by piece, and are not offered whole. */
  readonly readsLittle?: boolean | undefined;
}

export interface BackupTask extends Task {
  /** For each of `entities`, what the manifest has of it. `part` is a place in the backup's parts. */
  readonly stored: readonly (Omit<ChosenEntry, 'part' | 'parts' | 'chosen'> & { readonly part: number })[];
}

/** Neighbours go together, and a table's roster always goes with the table. */
export async function* planBackupTasks(
  { parts }: Backup,
  entries: AsyncIterable<ChosenEntry> | Iterable<ChosenEntry>,
): AsyncGenerator<BackupTask> {
  const taskOf = (group: readonly ChosenEntry[]): BackupTask => ({
    entities: group.map(({ chosen }) => chosen),
    ordered: true,
    stored: group.map(({ part, record, entity, blocks }) => ({ part: parts.indexOf(part), record, entity, blocks })),
  });
  let [group, series, points] = [[] as ChosenEntry[], 0, 0];
  for await (const entry of entries) {
    const isFull = group.length >= TASK.entities || series >= TASK.series || points >= TASK.points;
    if (isFull && entry.chosen.kind !== 'roster') {
      yield taskOf(group);
      [group, series, points] = [[], 0, 0];
    }
    group.push(entry);
    series += entry.chosen.columns.length;
    points += entry.chosen.extent?.points ?? 0;
  }
  if (group.length > 0) yield taskOf(group);
}

export function entriesOfTask({ parts }: Backup, { entities, stored }: BackupTask): ChosenEntry[] {
  return stored.map(({ part, record, entity, blocks }, index) => ({
    part: parts[part],
    parts,
    record,
    entity,
    chosen: entities[index],
    blocks,
  }));
}

/** The chosen rows in the blocks of some entries. */
export async function* readEntries(
  all: readonly ChosenEntry[],
  selection: Selection,
  { starts, signal, times, through }: ReadRequest,
  hashesFiles: boolean = false,
): AsyncGenerator<Batch> {
  const timely = times ? all.map((entry) => withBlocksAt(entry, times)) : all;
  const entries = through ? timely.map((entry, index) => withBlocksOf(entry, starts?.[index], through)) : timely;
  async function* decodeAll(wanted: readonly Wanted<ChosenEntry>[], readers?: number): AsyncGenerator<Batch> {
    for await (const { entry, block, batch } of decodeBlocks(wanted, { readers, hashesFiles })) {
      signal.throwIfAborted();
      noteBlockEnd(block, batch);
      const chosen = selection.rows(batch, entry.chosen);
      if (chosen) yield chosen;
    }
  }
  const decodeOne = (entry: ChosenEntry, some: readonly BlockRecord[]): AsyncIterable<Batch> =>
    mergeDevices(piecesOf(entry, some).map((blocks, _, { length }) => decodeAll([{ entry, blocks }], length)));
  for (const [index, entry] of entries.entries()) {
    const after = starts?.[index];
    if (typeof after !== 'object') continue;
    const blocks = entry.blocks.filter((block) => after.tags !== undefined || BigInt(block.last) >= after.time);
    yield* startingAt(decodeOne(entry, blocks), after);
  }
  // Neighbours are read as one stream, so that it can read ahead across them.
  let neighbours: Wanted<ChosenEntry>[] = [];
  for (const entry of entries.filter((_, index) => !starts?.[index])) {
    if (entry.record.files.at(0)?.part === undefined) {
      neighbours.push({ entry, blocks: entry.blocks });
      continue;
    }
    yield* decodeAll(neighbours);
    neighbours = [];
    yield* decodeOne(entry, entry.blocks);
  }
  yield* decodeAll(neighbours);
}

function withBlocksAt(entry: ChosenEntry, times: TimeSet): ChosenEntry {
  if (entry.chosen.kind === 'roster') return entry;
  return { ...entry, blocks: entry.blocks.filter((block) => overlaps(times, rangeOfBlock(block))) };
}

function withBlocksOf(entry: ChosenEntry, start: Start, through: DeviceKey): ChosenEntry {
  if (start === 'skip') return entry;
  return { ...entry, blocks: piecesOf(entry, entry.blocks).flatMap((blocks) => blocksInRange(blocks, start, through)) };
}
