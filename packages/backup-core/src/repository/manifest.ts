import type { FormatSettings } from '../formats/format.js';
import type { FormatName } from '../formats/registry.js';
import type { DataType } from '../model/data-type.js';
import type { ColumnSchema, Device, Entity, Extent, Table } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import type { BackupFile, FileRecord, SnapshotExtent } from '../model/server-file.js';
import type { Origin } from '../pipeline/source.js';
import type { History } from '../selection/history.js';
import { perObject, sharing } from '../util/remember.js';

/** The records of a manifest, as `docs/internals/folder-format.md` describes them. */

export const FORMAT_VERSION = 1;
/** The folder of a snapshot's TsFiles and their lists of deletions. */
export const SERVER_FILES = 'server-files';
const BLOCKS_A_LINE = 1000;

export interface ParentLink {
  readonly id: string;
  /** The checksum of its manifest. */
  readonly sha256: string;
  /** From this backup's folder. */
  readonly path: string;
}

/** The first line. It is also all that the marker of an unfinished backup holds. */
export interface Header {
  readonly iotdbBackup: number;
  readonly id: string;
  readonly started: string;
  /** Of one that was made from another backup: when the reading of the server began. */
  readonly taken?: string | undefined;
  /** Equal for two runs of one command on one source. */
  readonly job: string;
  readonly format: FormatName;
  readonly settings: FormatSettings;
  readonly server?: Origin['server'];
  readonly selection: History;
  readonly onlyVisible?: true;
  readonly parent?: ParentLink;
  /** Its points are in the server's own files. Its blocks hold only what those cannot carry. */
  readonly snapshot?: true;
  /** Of a shard: it has some devices of every table, and not some tables whole. */
  readonly splitsTables?: true;
  /** Of a shard: the number of the run that it belongs to. */
  readonly run?: number;
  /** Of a shard: fingerprints of its machine's name and of the whole backup's path. */
  readonly writtenAt?: { readonly machine: string; readonly folder: string };
  /** Its children are expected to leave notes in it. Without this, some may have left none. */
  readonly childrenLeaveNotes?: true;
}

export type ColumnRecord = readonly [name: string, type: DataType, role?: ColumnSchema['role']];

export interface DataFile extends BackupFile {
  /** Where it is not that of the backup which holds the file. */
  readonly format?: FormatName;

  /** Where they are not the entity's. */
  readonly columns?: readonly ColumnRecord[];
  /** Never stored. In a table that is joined from shards: the place of the one that names it. */
  readonly part?: number;
}

export interface BlockRecord {
  /** An index into the entity's files. */
  readonly file: number;
  readonly offset: number;
  readonly length: number;
  readonly crc32: number;
  readonly rows: number;
  readonly points: number;
  /** The earliest and the latest time, in decimal. */
  readonly first: string;
  readonly last: string;
  readonly digest: string;
  readonly shape: string;
}

export type Identity =
  Pick<Device, 'kind' | 'name' | 'aligned'> | Pick<Table, 'kind' | 'name' | 'database' | 'table' | 'timeColumn'>;

export type EntityRecord = Identity & {
  readonly columns: readonly ColumnRecord[];
  readonly grain: Precision;
  readonly files: readonly DataFile[];
  readonly blocks: readonly BlockRecord[];
  /** In a snapshot: of all its points, whether in blocks or in the server's files. */
  readonly extent?: Pick<BlockRecord, 'first' | 'last' | 'points'> & {
    /** These two are those of a `SnapshotExtent`. */
    readonly least: number;
    readonly expiredBefore?: string | undefined;
  };
};

export interface Totals {
  devices: number;
  tables: number;
  points: number;
  /** Of the files in this folder, the manifest aside. */
  bytes: number;
}

/** The line before the checksum. */
export interface Trailer {
  readonly finished: string;
  readonly totals: Totals;
  /** Those that belong to no entity. */
  readonly files: readonly FileRecord[];
}

const recordsOfColumns = perObject((columns: readonly ColumnSchema[]): readonly ColumnRecord[] =>
  columns.map(({ name, type, role }): ColumnRecord => (role ? [name, type, role] : [name, type])),
);

export const columnsOfRecords = perObject((records: readonly ColumnRecord[]): readonly ColumnSchema[] =>
  records.map(([name, type, role]): ColumnSchema => (role ? { name, type, role } : { name, type })),
);

/** For the columns of a record that was just read. */
export const sharedColumns = sharing<readonly ColumnRecord[]>();

export function describeEntity(entity: Entity): Identity & Pick<EntityRecord, 'columns'> {
  const columns = recordsOfColumns(entity.columns);
  if (entity.kind === 'device') return { kind: entity.kind, name: entity.name, aligned: entity.aligned, columns };
  const { kind, name, database, table, timeColumn } = entity;
  return { kind, name, database, table, timeColumn, columns };
}

export function entityOf(record: EntityRecord, columnRecords: readonly ColumnRecord[] = record.columns): Entity {
  const columns = columnsOfRecords(columnRecords);
  if (record.kind === 'device') return { kind: record.kind, name: record.name, aligned: record.aligned, columns };
  const { kind, name, database, table, timeColumn } = record;
  return { kind, name, database, table, timeColumn, columns };
}

export function pointsOf(blocks: readonly BlockRecord[]): number {
  return blocks.reduce((sum, block) => sum + block.points, 0);
}

export function pointsOfRecord({ extent, blocks }: Pick<EntityRecord, 'extent' | 'blocks'>): number {
  return extent?.points ?? pointsOf(blocks);
}

export function snapshotExtentOf({ extent }: EntityRecord): Extent | undefined {
  return extent && { first: BigInt(extent.first), last: BigInt(extent.last), points: extent.points };
}

export function recordOfExtent({ first, last, points, least, expiredBefore }: SnapshotExtent): EntityRecord['extent'] {
  return { first: String(first), last: String(last), points, least, expiredBefore: expiredBefore?.toString() };
}

/** A record's line and, for a long entity, further lines with the rest of its blocks. */
export function linesOfRecord(record: Pick<EntityRecord, 'blocks'>): string[] {
  if (record.blocks.length <= BLOCKS_A_LINE) return [`${JSON.stringify(record)}\n`];
  const lines = [`${JSON.stringify({ ...record, blocks: record.blocks.slice(0, BLOCKS_A_LINE) })}\n`];
  for (let at = BLOCKS_A_LINE; at < record.blocks.length; at += BLOCKS_A_LINE) {
    lines.push(`${JSON.stringify({ moreBlocks: record.blocks.slice(at, at + BLOCKS_A_LINE) })}\n`);
  }
  return lines;
}

/** The reverse of `linesOfRecord`. Other lines are passed over. */
export async function* recordsOf<T extends EntityRecord>(objects: AsyncIterable<object>): AsyncGenerator<T> {
  let record: T | undefined;
  for await (const object of objects) {
    if ('moreBlocks' in object && Array.isArray(object.moreBlocks) && Array.isArray(record?.blocks)) {
      record.blocks.push(...(object.moreBlocks as unknown[]));
    } else if ('kind' in object) {
      if (record) yield record;
      record = object as T;
    }
  }
  if (record) yield record;
}
