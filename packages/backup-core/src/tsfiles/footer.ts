import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { FileIndex } from '../formats/tsfile/index-reader.js';
import { MAGIC, storedNodes, unquoteNode } from '../formats/tsfile/layout.js';
import { type ColumnSchema, type Entity, type Extent, tableName } from '../model/entity.js';
import { formatPath } from '../model/path.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { hasCode, withPlace } from '../util/errors.js';
import { decimalPlacesOf } from './decimal-places.js';
import { addExtents } from './stored-device.js';
import { openTsFile, summariseTsFile, type TsFileContents, type TsFileOptions } from './tsfile-reader.js';

const HEAD_BYTES = MAGIC.length + 1;
const TAIL_BYTES = MAGIC.length + 4;
/** The server's default `float_precision`. */
export const STOCK_PLACES = 2;

/** What a TsFile says of itself. Deleted and overwritten points count too. */
export interface Footer {
  /** By the name of the device or table. */
  readonly extents: ReadonlyMap<string, Extent>;
  /** The bytes from its head to the end of its devices' own indexes. */
  readonly deviceBytes: number;
  /** The bytes from its head to the roots of its index. */
  readonly bodyBytes: number;
  /**
   * The points of each device or table from which nothing in it was deleted. Undefined if loading it would not give
   * its values back: the schema lacks something in it or declares that otherwise, or the target would round them.
   */
  readonly intact: ReadonlyMap<string, number> | undefined;
}

/** The devices and tables that a server has now, by name. */
export type EntitiesByName = ReadonlyMap<string, Entity>;

export async function readFooter(
  bytes: RandomAccessFile,
  options: TsFileOptions & { readonly database: string },
  schema: EntitiesByName,
): Promise<Footer> {
  const { database } = options;
  const { size } = bytes;
  const file = new BufferedFile(bytes);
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
      intact: await intactPoints(index, options, schema),
    };
  } catch (error) {
    throw withPlace(`a file of ${database}`, error);
  }
}

/** Whether a file has floats that a server which keeps so many decimal places would round. */
export async function wouldBeRounded(
  bytes: RandomAccessFile,
  database: string,
  schema: EntitiesByName,
  places: number,
): Promise<boolean> {
  return hasFinerFloats(await FileIndex.open(new BufferedFile(bytes)), database, schema, places);
}

/** When a server compacts, it rounds RLE and TS_2DIFF floats to its own places, however many they were written with. */
async function hasFinerFloats(
  index: FileIndex,
  database: string,
  schema: EntitiesByName,
  places: number,
): Promise<boolean> {
  for (const [table, tree] of index.trees) {
    const isTable = schema.has(tableName(database, table));
    // All devices of a table have one encoding for a column.
    const lookedAt = new Set<string>();
    for await (const entry of index.devicesOf(tree)) {
      const name = isTable ? tableName(database, table) : formatPath(storedNodes(entry.key.join('.')));
      const columns =
        schema.get(name)?.columns.filter((column) => mayRound(column) && !lookedAt.has(column.name)) ?? [];
      if (columns.length === 0) continue;
      const names = new Set(columns.map((column) => column.name));
      for (const series of await index.seriesOf(entry)) {
        const isFloat = series.type === 'FLOAT' || series.type === 'DOUBLE';
        if (!isFloat || !names.has(isTable ? series.name : unquoteNode(series.name))) continue;
        if (((await decimalPlacesOf(index.file, series)) ?? 0) > places) return true;
        if (isTable && series.statistics.count > 0) lookedAt.add(series.name);
      }
    }
  }
  return false;
}

/** A table does not say how its columns are encoded. */
export function mayRound({ type, details }: ColumnSchema): boolean {
  const encoding = details?.encoding ?? 'RLE';
  return (type === 'FLOAT' || type === 'DOUBLE') && (encoding === 'RLE' || encoding === 'TS_2DIFF');
}

function isDeclared(stored: Entity, now: Entity | undefined): boolean {
  const names = new Set(now?.columns.map(({ name }) => name));
  return now !== undefined && stored.columns.every(({ name }) => names.has(name));
}

async function hasRows(contents: TsFileContents, entity: Entity): Promise<boolean> {
  for await (const batch of contents.read([entity], new AbortController().signal))
    if (batch.times.length > 0) return true;
  return false;
}

async function intactPoints(
  index: FileIndex,
  options: TsFileOptions & { readonly database: string },
  schema: EntitiesByName,
): Promise<Footer['intact']> {
  const intact = new Map<string, number>();
  try {
    if (await hasFinerFloats(index, options.database, schema, STOCK_PLACES)) return undefined;
    const contents = await openTsFile(index.file, options);
    for await (const entity of contents.entities()) {
      const now = schema.get(entity.name);
      if (now && !fits(entity, now)) return undefined;
      // A dropped table is still described, but has no rows.
      if (!isDeclared(entity, now) && (await hasRows(contents, entity))) return undefined;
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
