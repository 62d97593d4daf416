import { BufferedFile } from '../../formats/tsfile/buffered-file.js';
import { FileIndex } from '../../formats/tsfile/index-reader.js';
import { MAGIC } from '../../formats/tsfile/layout.js';
import { addExtents } from '../../formats/tsfile/stored-device.js';
import { openTsFile, summariseTsFile, type TsFileOptions } from '../../formats/tsfile/tsfile-reader.js';
import { type ColumnSchema, type Entity, type Extent, tableName } from '../../model/entity.js';
import { hasCode, within } from '../../model/errors.js';
import { readAll, type Store } from '../../stores/store.js';
import type { FileRecord } from '../lines.js';

const HEAD_BYTES = MAGIC.length + 1;
const TAIL_BYTES = MAGIC.length + 4;

/** What a TsFile says of itself. Deleted and overwritten points count too. */
export interface Footer {
  /** By the name of the device or table. */
  readonly extents: ReadonlyMap<string, Extent>;
  /** The bytes from its head to the end of its devices' own indexes. */
  readonly deviceBytes: number;
  /** The bytes from its head to the roots of its index. */
  readonly bodyBytes: number;
  /**
   * The points of each device or table from which nothing in it was deleted.
   * Undefined if something in it is no longer declared as it was, since a server loads no such file.
   */
  readonly intact: ReadonlyMap<string, number> | undefined;
}

/** The devices and tables that a server has now, by name. */
export type Schema = ReadonlyMap<string, Entity>;

export async function readFooter(
  store: Store,
  { name, size }: FileRecord,
  options: TsFileOptions & { readonly database: string },
  schema: Schema,
): Promise<Footer> {
  const { database } = options;
  const file = new BufferedFile({ size, read: (start, end) => readAll(store, name, { start, end }) });
  try {
    const extents = new Map<string, Extent>();
    for await (const { name: own, tags, first, last, points } of summariseTsFile(file)) {
      const key = tags ? tableName(database, own) : own;
      extents.set(key, addExtents(extents.get(key), { first, last, points }));
    }
    const index = await FileIndex.open(file);
    let devicesEnd = HEAD_BYTES;
    for (const tree of index.trees.values())
      for await (const { end } of index.devicesOf(tree)) devicesEnd = Math.max(devicesEnd, end);
    const bodyEnd = size - TAIL_BYTES - (await file.read(size - TAIL_BYTES, size)).readInt32BE();
    return {
      extents,
      deviceBytes: devicesEnd - HEAD_BYTES,
      bodyBytes: bodyEnd - HEAD_BYTES,
      intact: await intactPoints(file, options, schema),
    };
  } catch (error) {
    throw within(`a file of ${database}`, error);
  }
}

async function intactPoints(file: BufferedFile, options: TsFileOptions, schema: Schema): Promise<Footer['intact']> {
  const intact = new Map<string, number>();
  try {
    for await (const entity of (await openTsFile(file, options)).entities()) {
      const now = schema.get(entity.name);
      if (now && !fits(entity, now)) return undefined;
      if (entity.extent) intact.set(entity.name, entity.extent.points);
    }
    return intact;
  } catch (error) {
    // A column has two types in one file, or the deletions are of a kind that is not known here.
    if (hasCode(error, 'DAMAGED')) return undefined;
    throw error;
  }
}

function fits(stored: Entity, now: Entity): boolean {
  if (stored.kind === 'device' && now.kind === 'device' && stored.aligned !== now.aligned) return false;
  const tagsOf = ({ columns }: Entity): ColumnSchema[] => columns.filter(({ role }) => role === 'tag');
  const [tags, declared] = [tagsOf(now), new Map(now.columns.map((column) => [column.name, column]))];
  return (
    tagsOf(stored).every(({ name }, index) => tags.at(index)?.name === name) &&
    stored.columns.every((column) => {
      const { type, role } = declared.get(column.name) ?? column;
      return type === column.type && role === column.role;
    })
  );
}
