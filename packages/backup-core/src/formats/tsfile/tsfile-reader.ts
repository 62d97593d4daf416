import { isDeepStrictEqual } from 'node:util';
import { type Batch, batchBytes, concatBatches } from '../../model/batch.js';
import { type ColumnSchema, type Entity, type Extent, type Table, tableName } from '../../model/entity.js';
import { usage } from '../../model/errors.js';
import { formatPath } from '../../model/path.js';
import { isAllTime } from '../../model/time-set.js';
import type { RandomAccessFile } from '../format.js';
import { BufferedFile } from './buffered-file.js';
import { malformed, unsupported } from './bytes.js';
import { type Deletion, Deletions } from './deletions.js';
import { type DeviceEntry, type DeviceTree, FileIndex, type Series, type TableSchema } from './index-reader.js';
import { type DeviceId, storedNodes, unquoteNode } from './layout.js';
import { addExtents, BATCH_BYTES, extentOf, isExtentExact, readDevice, type StoredDevice } from './stored-device.js';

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
  const deletions = new Deletions(options.deletions ?? []);
  return new Contents(await FileIndex.open(new BufferedFile(file)), deletions, options.database);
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

/** A device's batches have a cost of their own, which counts when many small ones are gathered. */
const COLUMN_OVERHEAD_BYTES = 256;

class Contents implements TsFileContents {
  private readonly sources: WeakMap<Entity, DeviceEntry | DeviceTree> = new WeakMap();
  /** Those of the last device listed; the next is likely to have the same. */
  private lastColumns: readonly ColumnSchema[] = [];

  constructor(
    private readonly index: FileIndex,
    private readonly deletions: Deletions,
    private readonly database: string | undefined,
  ) {}

  async *entities(): AsyncGenerator<Entity> {
    for (const [name, tree] of this.index.trees) {
      const schema = schemaOf(this.index, name);
      if (schema) yield await this.describeTable(name, schema, tree);
      else yield* this.describeDevices(tree);
    }
  }

  async *read(entities: Iterable<Entity>, signal: AbortSignal): AsyncGenerator<Batch> {
    for (const entity of entities) {
      const source = this.sources.get(entity);
      if (!source) throw new Error(`${entity.name} was not listed by this TsFile`);
      const places = new Map(entity.columns.map(({ name }, place) => [name, place]));
      let gathered: Batch[] = [];
      let bytes = 0;
      for await (const entry of 'key' in source ? [source] : this.index.devicesOf(source)) {
        signal.throwIfAborted();
        const device = await storedDevice(this.index, this.deletions, entry, entity.kind === 'table');
        for await (const batch of readDevice(this.index.file, device, entity, places)) {
          gathered.push(batch);
          bytes += batchBytes(batch) + (batch.columns.length + 1) * COLUMN_OVERHEAD_BYTES;
          if (bytes < BATCH_BYTES / 4) continue;
          yield concatBatches(gathered);
          signal.throwIfAborted();
          [gathered, bytes] = [[], 0];
        }
      }
      if (gathered.length > 0) yield concatBatches(gathered);
    }
  }

  private async *describeDevices(tree: DeviceTree): AsyncGenerator<Entity> {
    for await (const entry of this.index.devicesOf(tree)) {
      const device = await storedDevice(this.index, this.deletions, entry, false);
      const name = formatPath(nodesOf(entry.key));
      const columns = [...addColumns(new Map(), device, name).values()];
      if (columns.length === 0) continue;
      if (!isDeepStrictEqual(columns, this.lastColumns)) this.lastColumns = columns;
      const extent = isExtentExact(device) ? extentOf(device) : undefined;
      const entity: Entity = { kind: 'device', name, aligned: !!device.times, columns: this.lastColumns, extent };
      this.sources.set(entity, entry);
      yield entity;
    }
  }

  private async describeTable(table: string, schema: TableSchema, tree: DeviceTree): Promise<Table> {
    const { database } = this;
    if (database === undefined) {
      throw usage(
        `the TsFile holds the table ${table}, but does not say of which database`,
        'Name one with --database.',
      );
    }
    const name = tableName(database, table);
    const deletionsOf = this.deletions.of({ id: [table] });
    const isErased = (series: string): boolean => deletionsOf(series).some((deletion) => isAllTime([deletion]));
    // A server that drops a column deletes it for all time and leaves the rows.
    const kept = schema.columns.filter((column) => !isErased(column.name) || isErased(''));
    const found = new Map(kept.map((column) => [column.name, column]));
    const tags = [...found.values()].filter(({ role }) => role).length;
    let extent: Extent | undefined;
    let isExact = true;
    for await (const entry of this.index.devicesOf(tree)) {
      if (entry.key.length > tags + 1) throw malformed(`a device of ${name} has more tags than the table`);
      const device = await storedDevice(this.index, this.deletions, entry, true);
      addColumns(found, device, name);
      const own = extentOf(device);
      if (own) extent = addExtents(extent, own);
      isExact &&= isExtentExact(device);
    }
    const described = { name, database, table, timeColumn: schema.timeColumn, columns: [...found.values()] };
    const entity: Table = { kind: 'table', ...described, extent: isExact ? extent : undefined };
    this.sources.set(entity, tree);
    return entity;
  }
}

/** Undefined for devices of the tree model, for which some writers make up a schema with a tag for each level. */
function schemaOf(index: FileIndex, name: string): TableSchema | undefined {
  const schema = index.schemas.get(name);
  return schema?.columns.some((column) => column.role && column.name === '__level1') ? undefined : schema;
}

/** The library lets a device have any name; a server has only those below `root`. */
function nodesOf(id: DeviceId): string[] {
  if (id.includes(null) || id.includes('')) throw malformed('a device has a node without a name');
  const nodes = storedNodes(id.join('.'));
  return nodes[0] === 'root' ? nodes : ['root', ...nodes];
}

async function storedDevice(
  index: FileIndex,
  deletions: Deletions,
  entry: DeviceEntry,
  isTable: boolean,
): Promise<StoredDevice> {
  const id = entry.key;
  const all = await index.seriesOf(entry);
  const deletionsOf = deletions.of(isTable ? { id } : { nodes: nodesOf(id) });
  const live = all.flatMap((series) => {
    const isTimes = series.type === 'VECTOR';
    if (isTimes && !isTable) return [];
    const own = deletionsOf(series.name);
    const column = isTimes ? undefined : isTable ? series.name : unquoteNode(series.name);
    return own.some((deletion) => erases(deletion, series)) ? [] : { series, column, deletions: own };
  });
  return { id, times: all.find(({ type }) => type === 'VECTOR'), live };
}

function erases({ first, last, before }: Deletion, { statistics, offsets }: Series): boolean {
  return first <= statistics.first && last >= statistics.last && offsets.every((offset) => offset < before);
}

function addColumns(
  columns: Map<string, ColumnSchema>,
  device: StoredDevice,
  owner: string,
): Map<string, ColumnSchema> {
  for (const { series, column: name } of device.live) {
    const { type } = series;
    if (name === undefined || type === 'VECTOR') continue;
    const known = columns.get(name);
    if (!known) columns.set(name, { name, type });
    else if (known.type !== type) throw unsupported(`both ${known.type} and ${type} values in ${name} of ${owner}`);
  }
  return columns;
}
