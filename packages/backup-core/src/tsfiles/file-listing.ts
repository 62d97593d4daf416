import { isDeepStrictEqual } from 'node:util';
import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { malformed, unsupported } from '../formats/tsfile/bytes.js';
import { type DeviceTree, FileIndex, type Place, type TableSchema } from '../formats/tsfile/index-reader.js';
import type { DeviceId } from '../formats/tsfile/layout.js';
import { addExtents, type ColumnSchema, type Entity, type Extent, type Table, tableName } from '../model/entity.js';
import { formatPath } from '../model/path.js';
import { isAllTime } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { usage } from '../util/errors.js';
import type { Deletions } from './deletions.js';
import { nodesOf, storedDevice } from './live-series.js';
import { extentOf, isExtentExact, type StoredDevice } from './stored-device.js';
import { addToLayout, emptyLayout, type TableLayout } from './table-devices.js';

/** What is remembered of a TsFile between listing and reading it. */
export interface ListedFile {
  /** For messages. */
  readonly name: string;
  readonly bytes: RandomAccessFile;
  readonly version: number;
  readonly deletions: Deletions;
  /** How many it has, those of tables too. */
  devices: number;
}

/** Where one file's index of a device or a table lies. */
export interface Holding extends Place {
  readonly file: ListedFile;
  readonly table?: TableLayout;
}

/** An entity as one file holds it. It has no `extent` if points were deleted or overwritten. */
export interface Listed {
  readonly entity: Entity;
  readonly holding: Holding;
}

/** Lists the devices and tables of a TsFile of version 3 or 4, from any writer. */
export class FileListing {
  /** Those of the last device listed; the next is likely to have the same. */
  private lastColumns: readonly ColumnSchema[] = [];

  private constructor(
    readonly file: ListedFile,
    private readonly index: FileIndex,
    private readonly database: string | undefined,
  ) {}

  static async open(
    name: string,
    bytes: RandomAccessFile,
    deletions: Deletions,
    database: string | undefined,
  ): Promise<FileListing> {
    const index = await FileIndex.open(new BufferedFile(bytes));
    return new FileListing({ name, bytes, version: index.version, deletions, devices: 0 }, index, database);
  }

  async *entities(): AsyncGenerator<Listed> {
    this.file.devices = 0;
    for (const [name, tree] of this.index.trees) {
      const schema = schemaOf(this.index, name);
      if (schema) yield await this.describeTable(name, schema, tree);
      else yield* this.describeDevices(tree);
    }
  }

  private async *describeDevices(tree: DeviceTree): AsyncGenerator<Listed> {
    for await (const entry of this.index.devicesOf(tree)) {
      this.file.devices++;
      const device = await storedDevice(this.index, this.file.deletions, entry, false);
      const name = formatPath(nodesOf(entry.key));
      const columns = [...addColumns(new Map(), device, name).values()];
      if (columns.length === 0) continue;
      if (!isDeepStrictEqual(columns, this.lastColumns)) this.lastColumns = columns;
      const extent = isExtentExact(device) ? extentOf(device) : undefined;
      const entity: Entity = { kind: 'device', name, aligned: !!device.times, columns: this.lastColumns, extent };
      yield { entity, holding: { file: this.file, start: entry.start, end: entry.end } };
    }
  }

  private async describeTable(table: string, schema: TableSchema, tree: DeviceTree): Promise<Listed> {
    const { database } = this;
    if (database === undefined) {
      throw usage(
        `the TsFile holds the table ${table}, but does not say of which database`,
        'Name one with --database.',
      );
    }
    const name = tableName(database, table);
    const kept = keptColumns(table, schema, this.file.deletions);
    const found = new Map(kept.map((column) => [column.name, column]));
    const layout = emptyLayout([...found.values()].flatMap((column) => (column.role ? column.name : [])));
    let extent: Extent | undefined;
    let isExact = true;
    let previous: DeviceId | undefined;
    for await (const entry of this.index.devicesOf(tree)) {
      if (entry.key.length > layout.tags.length + 1)
        throw malformed(`a device of ${name} has more tags than the table`);
      this.file.devices++;
      const device = await storedDevice(this.index, this.file.deletions, entry, true);
      addColumns(found, device, name);
      addToLayout(layout, previous, device);
      previous = device.id;
      const own = extentOf(device);
      if (own) extent = addExtents(extent, own);
      isExact &&= isExtentExact(device);
    }
    const described = { name, database, table, timeColumn: schema.timeColumn, columns: [...found.values()] };
    const entity: Table = { kind: 'table', ...described, extent: isExact ? extent : undefined };
    return { entity, holding: { file: this.file, ...(this.index.treePlaces.get(table) as Place), table: layout } };
  }
}

/** A server that drops a column deletes it for all time and leaves the rows. */
function keptColumns(table: string, { columns }: TableSchema, deletions: Deletions): ColumnSchema[] {
  const deletionsOf = deletions.of({ id: [table] });
  const isErased = (series: string): boolean => deletionsOf(series).some((deletion) => isAllTime([deletion]));
  return columns.filter((column) => !isErased(column.name) || isErased(''));
}

/** Undefined for devices of the tree model, for which some writers make up a schema with a tag for each level. */
export function schemaOf(index: FileIndex, name: string): TableSchema | undefined {
  const schema = index.schemas.get(name);
  return schema?.columns.some((column) => column.role && column.name === '__level1') ? undefined : schema;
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
