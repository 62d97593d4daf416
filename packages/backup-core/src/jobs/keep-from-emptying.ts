import type { Totals } from '../repository/manifest.js';
import { openParts } from '../repository/folder/shards.js';
import { hasCode } from '../util/errors.js';
import { unmatchedError } from '../selection/matches.js';
import type { Checked } from './options/check.js';
import type { ToFolderOptions } from './options/options.js';
import { openFolder } from './resources.js';

type Options = Checked<ToFolderOptions>;

/** For a job that found no device and no table, as on a server that was wiped: refuses to replace a backup that has some. */
export function keepFromEmptying(options: Options): (() => Promise<void>) | undefined {
  if (!options.overwrite) return undefined;
  return () =>
    refuseIfHolding(options, ({ devices, tables }) => devices + tables, 'the choice matches no device and no table');
}

/** For a job whose times held no point: refuses to replace a backup that has some. */
export function keepFromLosingPoints(options: Options): Promise<void> {
  return refuseIfHolding(options, ({ points }) => points, '-w matches no point');
}

async function refuseIfHolding(options: Options, count: (totals: Totals) => number, cause: string): Promise<void> {
  const store = await openFolder(options, options.signal);
  try {
    const parts = await openParts(store).catch(unlessDamaged);
    if (parts.every(({ trailer }) => count(trailer.totals) === 0)) return;
    throw unmatchedError({
      message: `${cause}, so an empty backup would replace the one in ${store.location}`,
      hint: 'Check that this is the right source and choice.',
    });
  } finally {
    store.close?.();
  }
}

/** What is unfinished or damaged is no backup to keep. */
function unlessDamaged(error: unknown): never[] {
  if (hasCode(error, 'DAMAGED')) return [];
  throw error;
}
