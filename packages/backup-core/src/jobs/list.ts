import { defer, type Observable } from 'rxjs';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import { Histogram } from '../repository/blocks/histogram.js';
import { checkPresence } from '../repository/folder/check-presence.js';
import { type EntityRecord, type Header, pointsOf, pointsOfRecord, snapshotExtentOf } from '../repository/manifest.js';
import type { BackupEntry } from '../repository/read/backup-part.js';
import type { Backup } from '../repository/read/backup.js';
import { rangeOfBlock, rangeOfBlocks } from '../repository/read/chosen-entries.js';
import { sumOf } from '../util/collections.js';
import { backupInFolder, noBackup } from './open-backup.js';
import { checkOptions } from './options/check.js';
import { LIST_OPTIONS, type ListOptions } from './options/options.js';
import { openInput } from './piped-input.js';

const HISTOGRAM_STEPS = 32;

/** The first item of a listing. */
export interface BackupItem extends Pick<Header, 'id' | 'started' | 'format' | 'server' | 'selection' | 'snapshot'> {
  readonly type: 'backup';
  readonly finished: string;
  readonly precision: Precision;
  readonly onlyVisible: boolean;
  /** Where the backup that it builds on should be, relative to it. */
  readonly since: string | undefined;
  readonly shards: number;
  readonly devices: number;
  readonly tables: number;
  readonly points: number;
  /** Of this folder alone. */
  readonly bytes: number;
  /** Only if there is something to warn of. */
  readonly warnings?: readonly string[];
}

export interface EntityItem {
  readonly type: Exclude<Entity['kind'], 'roster'>;
  readonly name: string;
  readonly series: number;
  readonly points: number;
  /** Of its blocks in this folder. */
  readonly bytes: number;
  readonly files: readonly string[];
  /** The earliest and the latest time, in decimal. Absent with no rows. */
  readonly first?: string;
  readonly last?: string;
  /** Roughly how many points lie in each of 32 equal steps from `first` to `last`. May be fractions. */
  readonly histogram: readonly number[];
}

export type ListItem = BackupItem | EntityItem;

/** What a backup holds, from its manifest. Fails at the end if its chain is broken, or a file is missing or short. */
export function listBackup(given: ListOptions): Observable<ListItem> {
  return defer(async function* (): AsyncGenerator<ListItem> {
    const options = checkOptions(LIST_OPTIONS, given);
    const store = await openInput(options, options.signal ?? new AbortController().signal);
    try {
      const backup = await backupInFolder(store);
      if (!backup) throw noBackup(store);
      yield* listItemsOf(backup, options.signal);
      await checkPresence(backup.parts);
    } finally {
      store.close?.();
    }
  });
}

export async function* listItemsOf(backup: Backup, signal: AbortSignal | undefined): AsyncGenerator<ListItem> {
  yield describeBackup(backup);
  for await (const [{ record }, histogram] of await entriesOf(backup, signal))
    if (record.kind !== 'roster') yield describeRecord(record, record.kind, histogram);
}

function describeBackup(backup: Backup): BackupItem {
  const { id, started, finished, selection, onlyVisible, parts, totals, warnings } = backup;
  const { format, server, settings, parent, snapshot } = backup.header;
  return {
    type: 'backup',
    id,
    started,
    finished,
    format,
    snapshot,
    server,
    precision: settings.precision,
    selection,
    onlyVisible,
    since: parent?.path,
    shards: parts.length,
    ...totals,
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Each with its histogram. */
async function entriesOf(
  backup: Backup,
  signal: AbortSignal = new AbortController().signal,
): Promise<AsyncIterable<[BackupEntry, number[]]>> {
  if (!backup.header.snapshot) return withBlockHistograms(backup);
  return (await import('../repository/snapshot/snapshot-histograms.js')).withHistograms(
    backup,
    HISTOGRAM_STEPS,
    signal,
  );
}

async function* withBlockHistograms(backup: Backup): AsyncGenerator<[BackupEntry, number[]]> {
  for await (const entry of backup.entries(false)) {
    const { blocks } = entry.record;
    const range = rangeOfBlocks(blocks);
    const histogram = range && new Histogram(range, HISTOGRAM_STEPS);
    for (const block of blocks)
      histogram?.add({ ...rangeOfBlock(block), points: block.points }, block.rows, block.shape);
    yield [entry, histogram?.scaledTo(pointsOf(blocks)) ?? []];
  }
}

function describeRecord(record: EntityRecord, type: EntityItem['type'], histogram: number[]): EntityItem {
  const { name, columns, files, blocks } = record;
  const range = snapshotExtentOf(record) ?? rangeOfBlocks(blocks);
  return {
    type,
    name,
    series: columns.filter(([, , role]) => !role).length,
    points: pointsOfRecord(record),
    bytes: sumOf(blocks, ({ file, length }) => (files[file].backup === undefined ? length : 0)),
    files: files.filter(({ backup }) => backup === undefined).map((file) => file.name),
    ...(range && { first: String(range.first), last: String(range.last) }),
    histogram,
  };
}
