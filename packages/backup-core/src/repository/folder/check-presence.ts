import { inLanes } from '../../util/async.js';
import { damaged, hasCode } from '../../util/errors.js';
import type { DataFile } from '../manifest.js';
import { checkSize, DAMAGE_HINT, describeFaults } from '../read/integrity.js';
import type { FolderPart } from './folder-part.js';

const CHECKS_AT_ONCE = 16;

/** Fails unless the chain of each part is there, and each file that it needs is there at its size. Reads no rows. */
export async function checkPresence(parts: readonly FolderPart[]): Promise<void> {
  let firstFault: string | undefined;
  let faults = 0;
  for (const part of parts) {
    await part.chain();
    await inLanes(filesNeededBy(part), CHECKS_AT_ONCE, async (file) => {
      try {
        const { store } = await part.holderOf(file);
        checkSize(store, file, await store.size(file.name));
      } catch (error) {
        if (!hasCode(error, 'DAMAGED')) throw error;
        firstFault ??= error.message;
        faults++;
      }
    });
  }
  if (firstFault === undefined) return;
  throw damaged(describeFaults(firstFault, faults), DAMAGE_HINT);
}

async function* filesNeededBy(part: FolderPart): AsyncGenerator<DataFile> {
  yield* part.trailer.files;
  const sharedFiles = new Set<string>();
  for await (const record of part.records()) {
    for (const file of record.files) {
      const key = `${file.backup ?? ''} ${file.name}`;
      if (sharedFiles.has(key)) continue;
      if (part.sharesFile(file)) sharedFiles.add(key);
      yield file;
    }
  }

  // Its own are among the trailer's.
  yield* (await part.serverFiles()).filter(({ backup }) => backup !== undefined);
}
