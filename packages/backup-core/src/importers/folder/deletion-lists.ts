import { posix } from 'node:path';
import { collect } from '../../util/async.js';
import { damaged } from '../../util/errors.js';
import type { Store } from '../../stores/store.js';
import { SERVER_FILES } from '../../repository/manifest.js';

const LIST = /(?:\.compaction)?\.mods2?$/i;
/** `TIME-VERSION-N-N.tsfile`. A file that still has this name has not lost its list by being renamed. */
const SERVER_NAME = /(?:^|\/)\d+-\d+-\d+-\d+\.tsfile$/;

/**
 * A TsFile does not say whether points were deleted from it. Only a list of deletions that lies beside it under
 * another name shows that they might come back. `listing` is that of the folder, where it is known already.
 */
export async function checkDeletionLists(
  store: Store,
  tsFiles: readonly string[],
  listing: readonly string[] | undefined,
): Promise<void> {
  const renamed = tsFiles.filter((name) => !SERVER_NAME.test(name));
  if (renamed.length === 0) return;
  // A snapshot numbers its files. Any other folder around a single file is not the user's choice, and may be huge.
  const names = listing ?? (store.location.endsWith(SERVER_FILES) ? await collect(store.list()) : []);
  const all = new Set(names);
  const strays = names.filter((name) => LIST.test(name) && !all.has(name.replace(LIST, '')));
  const strayIn = new Map(strays.map((name) => [posix.dirname(name), name]));
  for (const name of renamed) {
    const stray = strayIn.get(posix.dirname(name));
    if (stray === undefined || all.has(`${name}.mods`) || all.has(`${name}.mods2`)) continue;
    throw damaged(
      `the list of deletions ${stray} belongs to no TsFile by its name, so deleted points of ${name} might come back`,
      "Name it like its TsFile, with its own ending added, or remove it. For a snapshot, give -f the backup's folder.",
    );
  }
}
