import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { FileIndex } from '../formats/tsfile/index-reader.js';
import type { Batch } from '../model/batch.js';
import type { Entity, Extent } from '../model/entity.js';
import { formatPath } from '../model/path.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { Deletions } from './deletions.js';
import { FileListing, type Holding, schemaOf } from './file-listing.js';
import { nodesOf, storedDevice } from './live-series.js';
import { MergedReader } from './merged-reader.js';
import { extentOf } from './stored-device.js';

export interface TsFileOptions {
  /** The database of the file's tables, which a TsFile does not record. */
  readonly database?: string | undefined;
  /** The bytes of the `.mods` and `.mods2` files that lie beside it. */
  readonly deletions?: readonly Uint8Array[] | undefined;
}

export interface TsFileContents {
  /** Reads the index anew each time, and keeps nothing. There is no `extent` where points were deleted or overwritten. */
  entities(): AsyncIterable<Entity>;
  /** The rows of entities that `entities` gave (the same objects), one entity after another and in order. */
  read(entities: Iterable<Entity>, signal: AbortSignal): AsyncIterable<Batch>;
}

/** What the footer says of a device. Deleted and overwritten points count too. */
export interface DeviceSummary extends Extent {
  /** A path as `formatPath` spells it, or the name of a table, without its database. */
  readonly name: string;
  /** For a device of a table: one for each of its tag columns. */
  readonly tags?: readonly (string | null)[];
}

/** Opens a TsFile of version 3 or 4, from any writer. */
export async function openTsFile(file: RandomAccessFile, options: TsFileOptions = {}): Promise<TsFileContents> {
  const listing = await FileListing.open('', file, new Deletions(options.deletions ?? []), options.database);
  const holdings = new WeakMap<Entity, Holding>();
  return {
    async *entities() {
      for await (const { entity, holding } of listing.entities()) {
        holdings.set(entity, holding);
        yield entity;
      }
    },
    async *read(entities, signal) {
      const reader = new MergedReader([listing.file], () => false, signal);
      for (const entity of entities) {
        const holding = holdings.get(entity);
        if (!holding) throw new Error(`${entity.name} was not listed by this TsFile`);
        yield* reader.read(entity, [holding]);
      }
    },
  };
}

/** Each device that has rows, from the footer alone. */
export async function* summariseTsFile(file: RandomAccessFile): AsyncGenerator<DeviceSummary> {
  const index = await FileIndex.open(new BufferedFile(file));
  const none = new Deletions([]);
  for (const [name, tree] of index.trees) {
    const tagColumns = schemaOf(index, name)?.columns.filter(({ role }) => role);
    for await (const entry of index.devicesOf(tree)) {
      const extent = extentOf(await storedDevice(index, none, entry, tagColumns !== undefined));
      if (!extent) continue;
      yield tagColumns
        ? { name, tags: tagColumns.map((_, at) => entry.key[at + 1] ?? null), ...extent }
        : { name: formatPath(nodesOf(entry.key)), ...extent };
    }
  }
}
