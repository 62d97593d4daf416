import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { Deletions } from './deletions.js';
import { FileListing, type Holding } from './file-listing.js';
import { MergedReader } from './merged-reader.js';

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
