import { openParts } from '../archive/read/shares.js';
import { hasCode } from '../model/errors.js';
import { unmatchedError } from '../model/matches.js';
import type { Checked } from './options/check.js';
import type { ToFolderOptions } from './options/tables.js';
import { openFolder } from './resources.js';

/** For a job that found no device and no table, as on a server that was wiped: refuses to replace a backup that has some. */
export function keepFromEmptying(options: Checked<ToFolderOptions>): (() => Promise<void>) | undefined {
  if (!options.overwrite) return undefined;
  return async () => {
    const store = await openFolder(options, options.signal);
    try {
      const parts = await openParts(store).catch(unlessDamaged);
      if (parts.every(({ trailer }) => trailer.totals.devices + trailer.totals.tables === 0)) return;
      throw unmatchedError({
        message: `the choice matches no device and no table, so an empty backup would replace the one in ${store.location}`,
        hint: 'Check that this is the right source.',
      });
    } finally {
      store.close?.();
    }
  };
}

/** What is unfinished or damaged is no backup to keep. */
function unlessDamaged(error: unknown): never[] {
  if (hasCode(error, 'DAMAGED')) return [];
  throw error;
}
