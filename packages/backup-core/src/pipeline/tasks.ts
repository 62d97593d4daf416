import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import type { FileShortcut, Read, ReadRequest, Slice, Source, TableAccess } from './source.js';

/** What a source plans in place of a slice. It is plain data, so it can be sent to a thread or a queue. */
export interface Task {
  readonly entities: readonly Entity[];
  /** As for a slice. */
  readonly ordered: boolean;
}

/** A source that keeps planning apart from reading. Any source that was opened with the same options reads its tasks. */
export interface TaskSource<T extends Task> extends Omit<Source, 'slices'> {
  plan(): AsyncIterable<T> | Iterable<T>;
  read(task: T, request: ReadRequest): AsyncIterable<Batch>;
  readonly tableAccess?: Omit<TableAccess, 'standsFor'> | undefined;
  /** Whole files that a sink may take in place of the rows, and the rows of a task that those files lack. */
  readonly shortcut?: {
    readonly files: FileShortcut['files'];
    readRest(task: T, request: ReadRequest): AsyncIterable<Batch>;
  };
}

/** Binds each task to its source. */
export function withSlices<T extends Task>(source: TaskSource<T>): Source & TaskSource<T> {
  const { origin, shortcut, tableAccess: access } = source;
  const sliceOf = (task: T): Slice => {
    const read: Read = (request) => source.read(task, request);
    const tableAccess = access && { ...access, standsFor: read };
    const slice: Slice = { origin, entities: task.entities, ordered: task.ordered, read, tableAccess };
    if (!shortcut) return slice;
    const readRest: Read = (request) => shortcut.readRest(task, request);
    return { ...slice, shortcut: { standsFor: read, files: shortcut.files, readRest } };
  };
  return {
    ...source,
    files: shortcut?.files,
    async *slices() {
      for await (const task of source.plan()) yield sliceOf(task);
    },
  };
}
