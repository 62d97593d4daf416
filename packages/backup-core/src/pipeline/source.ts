import { createHash } from 'node:crypto';
import type { Batch } from '../model/batch.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Entity } from '../model/entity.js';
import type { Precision } from '../model/precision.js';
import type { RenameOptions } from '../selection/renaming.js';
import type { SelectionRecord } from '../selection/selection.js';
import type { TimeRange } from '../model/time-set.js';

/** What was chosen from the first source, and done to it since: the last step, and those before it. Plain JSON. */
export interface History extends SelectionRecord, RenameOptions {
  readonly before?: History;
}

export function withStep(history: History, step: History): History {
  if (Object.keys(step).length === 0) return history;
  return Object.keys(history).length === 0 ? step : { ...step, before: history };
}

/** Equal for two runs of one job, whatever `now()` was in each. */
export function fingerprint(job: unknown): string {
  const text = JSON.stringify(job, (key, value: unknown) => (key === 'resolved' ? undefined : value));
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** What all the slices of one source share. */
export interface Origin {
  /** A server's address or a folder, for people. */
  readonly label: string;
  /** Equal for two runs only if they read the same thing: a cluster's id, or a backup's. */
  readonly identity: string;
  /** Of the server that the data first came from, where that is known. */
  readonly server?: { readonly address: string; readonly version: string; readonly identity: string };
  /** When the reading that made a backup began, in epoch milliseconds. */
  readonly startedMs?: number;
  readonly precision: Precision;
  readonly selection: History;
  /** The user could not see all of the server, and accepted that. */
  readonly onlyVisible?: boolean;
  /** The user accepts a choice that matches nothing, even in place of a backup. */
  readonly allowsUnmatched?: boolean;
  readonly catalog: Catalog;
  /** Every entity that the slices will hold, so that a sink can check them all before it writes. */
  readonly entities: () => AsyncIterable<Entity> | Iterable<Entity>;
  /** Only if the source is one share: the entities that the same choice gives to the other shares. */
  otherShares?(): AsyncIterable<Entity> | Iterable<Entity>;
  /** For a source whose entities have no `extent`: asks it for the times of each one that has rows. */
  timeRanges?(): AsyncIterable<readonly [Entity, TimeRange]>;
  /** For progress. A source may learn `points` while the job runs. */
  readonly totals: { entities: number; points?: number };
  /** Things that the user should know. Anyone adds to it; the sink passes them on as warnings. */
  readonly notices: string[];
}

/** Names a row: by its time and, in a table, its tags. */
export interface RowKey {
  readonly time: bigint;
  readonly tags?: readonly (string | null)[];
}

/** Where to begin reading an entity: at its first row (undefined), after a row, or not at all. */
export type Start = RowKey | 'skip' | undefined;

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
  /** Takes a bad record, so that reading can go on. Without it, the first one fails the read. */
  readonly setAside?: (record: BadRecord) => Promise<void>;
}

/** The unit of parallel work: a description of some entities, whose rows are fetched only as they are pulled. */
export interface Slice {
  readonly origin: Origin;
  /** May be empty: a source with nothing but a catalog still emits one slice. */
  readonly entities: readonly Entity[];
  /** Whether each entity is in this slice alone, with its batches together, its rows in order and no row twice. */
  readonly ordered: boolean;
  /** Set by a source that can wait. A sink calls it on receipt: the next slice follows `ready`, and the end `done`. */
  readonly hold?: (ready: Promise<unknown>, done?: Promise<unknown>) => void;
  /** Finishes the source, if it has not done so itself. A sink calls it once every slice is written. */
  readonly finishSource?: () => Promise<void>;
  /** Each batch has one or more rows, and one of `entities` (the same object) as its entity. Can be called again. */
  read(request: ReadRequest): AsyncIterable<Batch>;
}

/** An opened source, before RxJS is put around it. */
export interface Source {
  readonly origin: Origin;
  slices(): AsyncIterable<Slice> | Iterable<Slice>;
  /** Runs once every slice has been read. */
  finish?(): Promise<void>;
  close?(): void;
}
