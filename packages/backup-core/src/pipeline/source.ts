import type { Subject } from 'rxjs';
import type { Catalog } from '../catalog/catalog.js';
import type { BackupDescription } from '../model/backup-description.js';
import type { Batch } from '../model/batch.js';
import type { DeviceKey } from '../model/device-order.js';
import type { Entity, Extent, Table } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import type { Start } from '../model/row-key.js';
import type { TimeRange, TimeSet } from '../model/time-set.js';
import { type History, shardOf } from '../selection/history.js';
import type { Store } from '../stores/store.js';
import type { Warn, Warning } from '../util/warnings.js';
import type { FileThrottle, LiveFiles, StoredFiles } from './whole-files.js';

/** What all the slices of one source share. */
export interface Origin {
  /** A server's address or a folder, for people. */
  readonly label: string;
  /** Equal for two runs only if they read the same thing: a cluster's id, or a backup's. */
  readonly identity: string;
  /** Of the server that the data first came from, where that is known. */
  readonly server?: { readonly address: string; readonly version: string; readonly identity: string };
  /** Only if the source is a backup. */
  readonly backup?: BackupDescription;
  /** When the reading that made a backup began, in epoch milliseconds. */
  readonly startedMs?: number;
  /** When that backup was finished. */
  readonly finishedMs?: number;
  readonly precision: Precision;
  readonly selection: History;
  /** The user could not see all of the server, and accepted that. */
  readonly onlyVisible?: boolean;
  /** Rows that could not be read are left out, so the lack of a row says nothing. */
  readonly skipsDamaged?: boolean;
  /** The user accepts a choice that matches nothing, even in place of a backup. */
  readonly allowsUnmatched?: boolean;
  /** Only of an encrypted source: makes a folder safe for its rows, by encrypting it for the same keys. */
  readonly encrypt?: ((store: Store) => Store) | undefined;
  readonly catalog: Catalog;
  /** Every entity that the slices will hold, so that a sink can check them all before it writes. */
  readonly entities: () => AsyncIterable<Entity> | Iterable<Entity>;
  /** Only if the source is one shard: the entities that the same choice gives to the other shards. */
  otherShards?(): AsyncIterable<Entity> | Iterable<Entity>;
  /** For a source whose entities have no `extent`: asks it for the times of each one that has rows. */
  timeRanges?(): AsyncIterable<readonly [Entity, TimeRange]>;
  /** For progress. A source may learn `points` while the job runs. */
  readonly totals: { entities: number; points?: number };
  /** Set by `fromSource`. What the source and the stages put in, the sink passes on as events. */
  readonly warnings?: Subject<Warning>;
}

/** A record of a user's file that cannot be read. */
export interface BadRecord {
  readonly file: string;
  readonly line: number;
  readonly cause: string;
  /** What must stand above the record for it to be read again, such as the file's header line. */
  readonly header: Uint8Array;
  /** The record as it was, with its line end. */
  readonly text: Uint8Array;
}

export interface ReadRequest {
  readonly signal: AbortSignal;
  /** One for each of the slice's entities. Only an ordered slice is asked to begin after a row. */
  readonly starts?: readonly Start[];
  /** Of an entity that starts after a row, only the very next instant is needed. A source may still give more. */
  readonly onlyNextTime?: boolean;
  /** Only these times are needed. A source may still give others. */
  readonly times?: TimeSet;
  /** With `tableAccess`, of a table whose devices ascend: no later device is needed. A source may still give more. */
  readonly through?: DeviceKey | undefined;
  /** Takes a bad record, so that reading can go on. Without it, the first one fails the read. */
  readonly setAside?: (record: BadRecord) => Promise<void>;
}

/** How a sink steers the source of its slices. */
export interface SourceControl {
  /** Keeps the next slice from coming until `ready` settles. Call it on receipt of a slice. */
  hold(ready: Promise<unknown>): void;
  /** Keeps the source open until the function that it gives is called. `signal` stops the source's requests. */
  keepOpen(signal: AbortSignal): () => Promise<void>;
  /** Call it once every slice has been read. */
  finish(): Promise<void>;
}

export type Read = (request: ReadRequest) => AsyncIterable<Batch>;

/** Whole files of a server, which a sink may take in place of a slice's rows. */
export interface FileShortcut {
  /** The `read` whose rows the files hold. A stage that puts another in its place thereby drops the short cut. */
  readonly standsFor: Read;
  /** One object for all the slices of a source. A file has rows of many slices. */
  readonly files: StoredFiles | LiveFiles;
  /** What the files do not carry, such as the attributes of a table's devices. */
  readonly readRest: Read;
  readonly throttle?: FileThrottle | undefined;
}

/** A device of a table that has rows. */
export interface DeviceOutline {
  /** Its last row, with tags and attributes alone. */
  readonly lastRow: Batch;
  readonly extent: Extent;
  /** The FIELDs in which it has a value. */
  readonly filled: readonly string[];
}

/** That a slice reads a range of a table's devices without reading the rows before it. */
export interface TableAccess {
  /** As for a short cut. */
  readonly standsFor: Read;
  /** The devices in the order of their rows, if the source can tell of them without reading those. */
  readonly outline?: ((table: Table) => AsyncIterable<DeviceOutline>) | undefined;
}

/** The unit of parallel work: a description of some entities, whose rows are fetched only as they are pulled. */
export interface Slice {
  readonly origin: Origin;
  /** May be empty: a source with nothing but a catalog still emits one slice. */
  readonly entities: readonly Entity[];
  /** Whether each entity is in this slice alone, with its batches together, its rows in order and no row twice. */
  readonly ordered: boolean;
  /** Set by `fromSource`. */
  readonly control?: SourceControl;
  /** Ask `shortcutOf` for it, which knows whether it still holds. */
  readonly shortcut?: FileShortcut;
  /** Ask `tableAccessOf` for it, likewise. */
  readonly tableAccess?: TableAccess;
  /** Each batch has one or more rows, and one of `entities` (the same object) as its entity. Can be called again. */
  read(request: ReadRequest): AsyncIterable<Batch>;
}

/** An opened source, before RxJS is put around it. */
export interface Source {
  readonly origin: Origin;
  slices(): AsyncIterable<Slice> | Iterable<Slice>;
  /** The files of the short cut that its slices offer, if they offer one. */
  readonly files?: FileShortcut['files'] | undefined;
  /** Runs once every slice has been read. */
  finish?(): Promise<void>;
  close?(): unknown;
}

/** Whether the source is a server, whose rows may change between two readings. */
export function isLive(origin: Origin): boolean {
  return origin.timeRanges !== undefined;
}

/** How a stage warns. */
export function warnThrough(origin: Origin): Warn {
  return (code, message) => origin.warnings?.next({ code, message });
}

/** Whether the source is the folder of a single shard, which cannot tell what the others hold. */
export function isLoneShard(origin: Origin): boolean {
  return !origin.otherShards && shardOf(origin.selection) !== undefined;
}

/** The `setAside` of a look ahead. A bad record is for the real reading to refuse, or set aside. */
export function passOverBadRecord(): Promise<void> {
  return Promise.resolve();
}
