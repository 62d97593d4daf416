import { basename } from 'node:path';
import { type Batch, countPoints, projectBatch } from '../../model/batch.js';
import { digestOf } from '../blocks/digest.js';
import { damaged, hasCode } from '../../util/errors.js';
import type { Origin, ReadRequest, Source } from '../../pipeline/source.js';
import type { Store } from '../../stores/store.js';
import { snapshotExtentOf } from '../manifest.js';
import { isLitter, MANIFEST, parseQueuedShare, REPLACEMENT } from '../folder/names.js';
import type { Backup, Entry } from './backup.js';
import { decodeBlock, holderOf, readBlocks } from './block-reader.js';
import { checkFile } from './integrity.js';
import { doubtsAboutShares } from '../folder/shards.js';

/** Past this many, faults and strays are counted but not named. */
const MOST_NAMED = 1000;

/** Reads all of a backup, going on past damage so as to name all of it. Fails at the end if there was any. */
export async function openVerifySource(folder: Store, parts: readonly Backup[]): Promise<Source> {
  const [{ header }] = parts;
  const sum = (count: (totals: Backup['trailer']['totals']) => number): number =>
    parts.reduce((total, { trailer }) => total + count(trailer.totals), 0);
  const origin: Origin = {
    label: folder.location,
    identity: header.id,
    precision: header.settings.precision,
    selection: header.selection,
    catalog: {},
    entities: () => [],
    totals: { entities: sum(({ devices, tables }) => devices + tables), points: sum(({ points }) => points) },
    notices: doubtsAboutShares(folder.location, parts),
  };
  const faults: string[] = [];
  let faultCount = 0;
  const noting = async <T>(check: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await check();
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
      if (++faultCount <= MOST_NAMED) origin.notices.push(faults[faults.push(error.message) - 1]);
      return undefined;
    }
  };
  /** Of the files that have been looked at: whether each is there. */
  const seen = new Map<string, Promise<boolean>>();
  const locationOf = (store: Store, name: string): string => `${store.location}/${name}`;
  const look = (store: Store, file: Parameters<typeof checkFile>[1]): Promise<boolean> => {
    const isThere =
      seen.get(locationOf(store, file.name)) ??
      noting(() => checkFile(store, file)).then(
        async () => (await (store.unencrypted ?? store).size(file.name)) !== undefined,
      );
    seen.set(locationOf(store, file.name), isThere);
    return isThere;
  };

  async function* read(entry: Entry, { signal }: ReadRequest): AsyncGenerator<Batch> {
    const { backup, record, entity } = entry;
    const present: boolean[] = [];
    for (const file of record.files) present.push(await look((await holderOf(backup, file)).store, file));
    for (const block of record.blocks.filter(({ file }) => present[file])) {
      signal.throwIfAborted();
      const batch = await noting(async () => {
        for await (const raw of readBlocks([{ entry, blocks: [block] }])) {
          const decoded = await decodeBlock(raw);
          if (digestOf(decoded) === block.digest && countPoints(decoded) === block.points)
            return projectBatch(decoded, entity);
        }
        throw damaged(
          `${record.files[block.file].name}: the values of ${entity.name} from time ${block.first} are not those that were written`,
        );
      });
      if (batch) yield batch;
    }
  }

  for (const part of parts) {
    await part.chain();
    seen.set(locationOf(part.store, MANIFEST), Promise.resolve(true));
    for (const file of part.trailer.files) await look(part.store, file);
    if (!part.header.snapshot) continue;
    const { serverFilesOf, storeOf } = await import('./server-files.js');
    for (const file of await serverFilesOf(part)) await look(await storeOf(part, file), file);
  }
  return {
    origin,
    async *slices() {
      for (const part of parts) {
        for await (const entry of part.entries(false)) {
          const entity = { ...entry.entity, extent: snapshotExtentOf(entry.record) };
          yield { origin, entities: [entity], ordered: true, read: (request) => read({ ...entry, entity }, request) };
        }
      }
    },
    async finish() {
      let strays = 0;
      let isBeingReplaced = false;
      const runs = parts.map(({ store }) => parseQueuedShare(basename(store.location))?.run ?? 0);
      const ownRun = Math.max(...runs);
      for await (const name of folder.list()) {
        const isKnown = [name, name.replace(`${REPLACEMENT}/`, '')].some((each) => seen.has(locationOf(folder, each)));
        if (isKnown || isLitter(name) || isLitter(name.slice(name.lastIndexOf('/') + 1))) continue;
        if ((parseQueuedShare(name)?.run ?? 0) > ownRun) isBeingReplaced = true;
        else if (++strays <= MOST_NAMED) {
          origin.notices.push(
            `${locationOf(folder, name)} is stray: it is no part of the backup, and import ignores it`,
          );
        }
      }
      if (isBeingReplaced)
        origin.notices.push(
          `${folder.location} also holds shares of a later export, which count once they are all there`,
        );
      if (faultCount > 0)
        throw damaged(
          faults[0] + (faultCount > 1 ? ` (the first of ${faultCount} faults)` : ''),
          'Use another copy of the backup.',
        );
    },
    close: () => folder.close?.(),
  };
}
