import type { Batch } from '../model/batch.js';
import { entityKey } from '../model/entity.js';
import type { JobContext } from '../pipeline/job-context.js';
import type { ReadRequest, Slice, Source } from '../pipeline/source.js';
import type { Backup } from '../repository/read/backup.js';
import { openVerifySource } from '../repository/read/verify-source.js';
import { NO_TIME } from '../selection/selection.js';
import { collect } from '../util/async.js';
import type { Checked } from './options/check.js';
import type { FromFolderOptions } from './options/options.js';
import { ofBackup, selectionFromBackup, type SourceSettings } from './sources.js';

/** Checks what the chosen devices and tables need, and no more. It gives the chosen rows, to be counted. */
export async function openPartToVerify(
  backup: Backup,
  options: Checked<FromFolderOptions>,
  settings: SourceSettings,
  context: JobContext,
): Promise<Source> {
  const selection = selectionFromBackup(backup, options, settings);
  if (Object.keys(selection.record).length === 0)
    return openVerifySource(backup, context.warn, options.backup === undefined);
  // A snapshot's files are not by device. Reading the chosen rows checks each piece that they come from.
  if (backup.header.snapshot) return ofBackup(backup, options, settings, context);
  const listing = await ofBackup(backup, { ...options, where: NO_TIME }, settings, context);
  const chosen = new Map((await collect(listing.origin.entities())).map((entity) => [entityKey(entity), entity]));
  const source = await openVerifySource(backup, context.warn, false);
  Object.assign(source.origin.totals, { entities: chosen.size, points: undefined });

  return {
    ...source,
    async *slices(): AsyncGenerator<Slice> {
      for await (const slice of source.slices()) {
        const entity = chosen.get(entityKey(slice.entities[0]));
        if (!entity) continue;
        const read = async function* (request: ReadRequest): AsyncGenerator<Batch> {
          for await (const batch of slice.read(request)) {
            const rows = selection.rows(batch, entity);
            if (rows) yield rows;
          }
        };
        yield { ...slice, entities: [entity], read };
      }
    },
  };
}
