import type { ServerFile } from '../../repository/manifest.js';
import { openBackupSource } from '../../repository/read/backup-source.js';
import type { Backup } from '../../repository/read/backup.js';
import { checkFile } from '../../repository/read/integrity.js';
import { serverFilesOf, storeOf } from '../../repository/read/server-files.js';
import { wholeDatabases } from '../../iotdb/pipe/scope.js';
import { inLanes } from '../../util/async.js';
import type { Selection } from '../../selection/selection.js';
import type { Origin, Source } from '../../pipeline/source.js';
import type { Checked } from '../options/check.js';
import type { ImportOptions } from '../options/options.js';
import { refuseFilters } from './options.js';

const CHECKS_AT_ONCE = 4;

/** The slices of a snapshot hold its schema and a few rows. The rest is for a sink that loads files. */
export interface SnapshotOrigin extends Origin {
  readonly snapshot: {
    readonly backup: Backup;
    readonly databases: ReadonlySet<string>;
    readonly files: readonly ServerFile[];
    readonly maxRate: string | number | undefined;
  };
}

/** Checks every file that the chosen databases need before it gives the first slice. */
export async function openSnapshotSource(
  backup: Backup,
  selection: Selection,
  options: Checked<ImportOptions>,
  signal: AbortSignal,
): Promise<Source> {
  refuseFilters(options);
  const source = await openBackupSource([backup], backup.store.location, selection, signal);
  const { databases: trees = [], tableDatabases = [] } = await backup.catalog();
  const listed = [...trees, ...tableDatabases].map(({ name }) => name);
  const databases = await wholeDatabases(listed, selection, source.origin.entities());
  const files = (await serverFilesOf(backup)).filter(({ database }) => databases.has(database));
  // The backup's own files were checked with its manifest.
  await inLanes(files, CHECKS_AT_ONCE, async (file) => {
    signal.throwIfAborted();
    if (file.backup !== undefined) await checkFile(await storeOf(backup, file), file);
  });
  const origin: SnapshotOrigin = { ...source.origin, snapshot: { backup, databases, files, maxRate: options.maxRate } };
  return {
    origin,
    async *slices() {
      for await (const slice of source.slices()) yield { ...slice, origin };
    },
  };
}
