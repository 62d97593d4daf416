import { type Batch, countPoints } from '../../model/batch.js';
import { describeTime } from '../../model/describe.js';
import type { FileRecord } from '../../model/server-file.js';
import type { Origin, Read, ReadRequest, Source } from '../../pipeline/source.js';
import { hasFile } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { expectPoints } from '../../threads/compute.js';
import { collect, mapAhead } from '../../util/async.js';
import { damaged, hasCode } from '../../util/errors.js';
import { type Warn, warnOfEach } from '../../util/warnings.js';
import { MANIFEST } from '../folder/names.js';
import { warnOfStrays } from '../folder/strays.js';
import { type DataFile, snapshotExtentOf } from '../manifest.js';
import { type BackupEntry, holderOf } from './backup-part.js';
import type { Backup } from './backup.js';
import { CELLS_AHEAD, cellsOf, decodeAndDigest, hasOnlyOwnBlocks, type RawBlock, readBlocks } from './block-reader.js';
import { checkFile, describeFaults } from './integrity.js';

/** Past this many, faults are counted but not named. */
const MOST_NAMED = 1000;
const IS_THERE = Promise.resolve(true);

/** Reads all of a backup, going on past damage so as to name all of it. Fails at the end if there was any. */
export async function openVerifySource(backup: Backup, warn: Warn, looksForStrays: boolean): Promise<Source> {
  const { store: folder, parts, header, totals } = backup;
  const origin: Origin = {
    label: folder.location,
    identity: header.id,
    backup: backup.description,
    precision: header.settings.precision,
    selection: backup.selection,
    catalog: {},
    entities: () => [],
    totals: { entities: totals.devices + totals.tables, points: totals.points },
  };
  expectPoints(totals.points);
  warnOfEach(warn, 'OLDER_PARTS', backup.warnings);
  let firstFault: string | undefined;
  let faultCount = 0;
  const noting = async <T>(check: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await check();
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
      firstFault ??= error.message;
      if (++faultCount <= MOST_NAMED) warn('DAMAGED_FILE', error.message);
      return undefined;
    }
  };
  /** Of the files that have been looked at: whether each is there. */
  const seen = new Map<string, Promise<boolean>>();
  const locationOf = (store: Store, name: string): string => `${store.location}/${name}`;
  const look = (store: Store, file: FileRecord): Promise<boolean> => {
    const isThere =
      seen.get(locationOf(store, file.name)) ??
      noting(() => checkFile(store, file).then(() => true)).then((isSound) => isSound ?? hasFile(store, file.name));
    seen.set(locationOf(store, file.name), isThere);
    return isThere;
  };

  /** Reads each file once while all is well. From the first fault on it goes file by file and block by block, to name each. */
  async function* read(entry: BackupEntry, { signal }: ReadRequest): AsyncGenerator<Batch> {
    const { part, record } = entry;
    const withBlocks = new Set(record.blocks.map(({ file }) => file));
    const files: { file: DataFile; store: Store; isHashedOnTheWay: boolean }[] = [];
    for (const [index, file] of record.files.entries()) {
      const holder = await holderOf(entry, file);
      files.push({
        file,
        store: holder.store,
        isHashedOnTheWay: withBlocks.has(index) && hasOnlyOwnBlocks(holder, file),
      });
    }
    const isPresent = async (store: Store, file: DataFile): Promise<boolean> =>
      !part.checksWholeFiles || look(store, file);
    for (const { store, file, isHashedOnTheWay } of files) if (!isHashedOnTheWay) await isPresent(store, file);
    let sound = 0;
    try {
      const all = readBlocks([{ entry, blocks: record.blocks }], { hashesFiles: true });
      for await (const batch of mapAhead(all, checkValues, CELLS_AHEAD, ({ block }) => cellsOf(entry, block))) {
        signal.throwIfAborted();
        sound++;
        yield batch;
      }
      for (const { store, file, isHashedOnTheWay } of files)
        if (isHashedOnTheWay) seen.set(locationOf(store, file.name), IS_THERE);
      return;
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
    }
    const present: boolean[] = [];
    for (const { store, file } of files) present.push(await isPresent(store, file));
    for (const block of record.blocks.slice(sound).filter(({ file }) => present[file])) {
      signal.throwIfAborted();
      const batch = await noting(async () => checkValues((await collect(readBlocks([{ entry, blocks: [block] }])))[0]));
      if (batch) yield batch;
    }
  }

  for (const part of parts) {
    await part.checkChain();
    seen.set(locationOf(part.store, MANIFEST), IS_THERE);
    for (const file of part.trailer.files) await look(part.store, file);
    for (const file of await part.serverFiles()) {
      const { store } = await part.holderOf(file);
      if (part.checksWholeFiles) await look(store, file);
      else for (const each of [file, file.deletions ?? []].flat()) await noting(() => checkFile(store, each));
    }
  }
  return {
    origin,
    async *slices() {
      for await (const entry of backup.entries(false)) {
        const entity = { ...entry.entity, extent: snapshotExtentOf(entry.record) };
        const readOwn: Read = (request) => read({ ...entry, entity }, request);
        yield { origin, entities: [entity], ordered: true, read: readOwn };
      }
    },
    async finish() {
      if (looksForStrays) await warnOfStrays(backup, (name) => seen.has(locationOf(folder, name)), warn);
      if (firstFault !== undefined)
        throw damaged(describeFaults(firstFault, faultCount), 'Use another copy of the backup.');
    },
  };
}

async function checkValues(raw: RawBlock): Promise<Batch> {
  const { entry, block, source } = raw;
  const { batch, digest } = await decodeAndDigest(raw);
  if (digest === block.digest && countPoints(batch) === block.points) return batch;
  const first = describeTime(block.first, entry.part.header.settings.precision);
  throw damaged(
    `${source.record.name}: the values of ${entry.entity.name} from ${first} are not those that were written`,
  );
}
