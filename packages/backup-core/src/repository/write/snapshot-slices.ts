import type { Entity } from '../../model/entity.js';
import type { SnapshotExtent } from '../../model/server-file.js';
import { shortcutOf } from '../../pipeline/shortcut.js';
import type { SinkContext } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import type { FetchedFiles, FetchFiles, ListenOptions } from '../../pipeline/whole-files.js';
import { type BackupError, usage } from '../../util/errors.js';

export function changedSnapshot(): BackupError {
  return usage(
    "a snapshot holds a server's own files, so nothing may rename, change or drop rows on the way into it",
    'Do that when you import or convert it, or export without --snapshot.',
  );
}

/** Makes every check of a snapshot that needs no file. */
export function prepareSnapshot({ shortcut }: SinkContext, options: ListenOptions): Promise<FetchFiles> {
  if (shortcut?.files.kind !== 'live') throw changedSnapshot();
  return shortcut.files.prepare(options);
}

/** The slice with only the rows that the server's files lack. */
export function restOf(slice: Slice): Slice {
  const shortcut = shortcutOf(slice);
  if (!shortcut) throw changedSnapshot();
  return { ...slice, read: shortcut.readRest };
}

/** Of a snapshot's device or table: what is in its files and blocks together. */
export function extentIn(
  snapshot: FetchedFiles | undefined,
  { kind, name }: Pick<Entity, 'kind' | 'name'>,
): SnapshotExtent | undefined {
  return kind === 'roster' ? undefined : snapshot?.extents.get(name);
}
