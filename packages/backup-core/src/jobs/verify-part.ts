import type { Backup } from '../repository/read/backup.js';
import { openVerifySource } from '../repository/read/verify-source.js';
import { collect } from '../util/async.js';
import type { Batch } from '../model/batch.js';
import { entityKey } from '../model/entity.js';
import { NO_TIME } from '../selection/selection.js';
import type { ReadRequest, Slice, Source } from '../pipeline/source.js';
import { type Store, withChanges } from '../stores/store.js';
import type { Checked } from './options/check.js';
import type { FromFolderOptions } from './options/options.js';
import { ofBackup, selectionFromBackup } from './sources.js';

/** Checks all the files of the chosen devices and tables, and no others. It gives the chosen rows, to be counted. */
export async function openPartToVerify(
  store: Store,
  parts: readonly Backup[],
  options: Checked<FromFolderOptions>,
  nowMs: number,
  signal: AbortSignal,
): Promise<Source> {
  const selection = selectionFromBackup(parts[0], options, nowMs);
  if (Object.keys(selection.record).length === 0) return openVerifySource(store, parts);
  if (parts[0].header.snapshot) {
    const whole = await openVerifySource(store, parts);
    whole.origin.notices.push("a snapshot's files are not by device, so all of it is checked, whatever is chosen");
    return whole;
  }
  const listing = await ofBackup(store, parts, { ...options, where: NO_TIME }, {}, signal);
  const chosen = new Map((await collect(listing.origin.entities())).map((entity) => [entityKey(entity), entity]));
  // The files that were not chosen must not pass for strays.
  const source = await openVerifySource(withChanges(store, { async *list() {} }), parts);
  const { origin } = source;
  origin.notices.push(...listing.origin.notices);
  Object.assign(origin.totals, { entities: chosen.size, points: undefined });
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
