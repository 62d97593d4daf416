import { defer, type Observable } from 'rxjs';
import { type Header, pointsOfRecord, snapshotExtentOf } from '../repository/manifest.js';
import { rangeOfBlock, rangeOfBlocks } from '../repository/read/backup-source.js';
import type { Backup } from '../repository/read/backup.js';
import { checkPresence } from '../repository/read/check-presence.js';
import { doubtsAboutShares, withoutShard } from '../repository/folder/shards.js';
import { histogramOf } from '../repository/blocks/shape.js';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import { checkOptions } from './options/check.js';
import { LIST_OPTIONS, type ListOptions } from './options/options.js';
import { openFolder } from './resources.js';
import { requireBackup } from './verify.js';

const HISTOGRAM_STEPS = 32;

/** The first item of a listing. */
export interface BackupItem extends Pick<Header, 'id' | 'started' | 'format' | 'server' | 'selection' | 'snapshot'> {
  readonly type: 'backup';
  readonly finished: string;
  readonly precision: Precision;
  readonly onlyVisible: boolean;
  /** Where the backup that it builds on should be, relative to it. */
  readonly since: string | undefined;
  readonly shares: number;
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
  /** Roughly how many points lie in each of 32 equal steps from `first` to `last`. Empty in a snapshot. */
  readonly histogram: readonly number[];
}

export type ListItem = BackupItem | EntityItem;

/** What a backup holds, from its manifest. Fails at the end if its chain is broken, or a file is missing or short. */
export function listBackup(given: ListOptions): Observable<ListItem> {
  return defer(async function* (): AsyncGenerator<ListItem> {
    const options = checkOptions(LIST_OPTIONS, given);
    const store = await openFolder(options, options.signal);
    try {
      const parts = await requireBackup(store);
      const warnings = doubtsAboutShares(store.location, parts);
      yield { ...describeBackup(parts), ...(warnings.length > 0 && { warnings }) };
      for (const part of parts) yield* entitiesOf(part);
      await checkPresence(parts);
    } finally {
      store.close?.();
    }
  });
}

function describeBackup(parts: readonly Backup[]): BackupItem {
  const { id, format, server, selection, settings, parent, snapshot } = parts[0].header;
  const sum = (count: (part: Backup) => number): number => parts.reduce((total, part) => total + count(part), 0);
  return {
    type: 'backup',
    id,
    started: parts.map(({ header }) => header.started).sort()[0],
    finished: parts.map(({ trailer }) => trailer.finished).sort()[parts.length - 1],
    format,
    snapshot,
    server,
    precision: settings.precision,
    selection: parts.length > 1 ? withoutShard(selection) : selection,
    onlyVisible: parts.some(({ header }) => header.onlyVisible),
    since: parent?.path,
    shares: parts.length,
    devices: sum(({ trailer }) => trailer.totals.devices),
    tables: sum(({ trailer }) => trailer.totals.tables),
    points: sum(({ trailer }) => trailer.totals.points),
    bytes: sum(({ trailer, manifestBytes }) => trailer.totals.bytes + manifestBytes),
  };
}

async function* entitiesOf(part: Backup): AsyncGenerator<EntityItem> {
  for await (const record of part.records()) {
    const { kind, name, columns, files, blocks } = record;
    if (kind === 'roster') continue;
    const range = snapshotExtentOf(record) ?? rangeOfBlocks(blocks);
    const spread = blocks.map((block) => ({ ...block, ...rangeOfBlock(block) }));
    yield {
      type: kind,
      name,
      series: columns.filter(([, , role]) => !role).length,
      points: pointsOfRecord(record),
      bytes: blocks.reduce((sum, { file, length }) => sum + (files[file].backup === undefined ? length : 0), 0),
      files: files.filter(({ backup }) => backup === undefined).map((file) => file.name),
      ...(range && { first: String(range.first), last: String(range.last) }),
      histogram: range && !record.extent ? histogramOf(spread, range, HISTOGRAM_STEPS) : [],
    };
  }
}
