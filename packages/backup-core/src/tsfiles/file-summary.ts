import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { type DeviceEntry, type DeviceTree, FileIndex, type Series } from '../formats/tsfile/index-reader.js';
import { HEAD_BYTES, TAIL_BYTES, unquoteNode } from '../formats/tsfile/layout.js';
import { addExtents, type ColumnSchema, type Extent, tableName } from '../model/entity.js';
import { formatPath } from '../model/path.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { hasCode, withPlace } from '../util/errors.js';
import { decimalPlacesOf } from './decimal-places.js';
import { Deletions } from './deletions.js';
import { schemaOf } from './file-listing.js';
import { nodesOf, storedDevice } from './live-series.js';
import { extentOf, isExtentExact, type StoredDevice } from './stored-device.js';

const NO_DELETIONS = new Deletions([]);

/**
 * What a snapshot needs of a TsFile's index, whatever is deleted from the file or declared later. It has no value of a
 * series or of a tag, since it may be kept unencrypted.
 */
export interface FileSummary {
  readonly entries: readonly SummaryEntry[];
  /** The bytes from its head to the end of its devices' own indexes. */
  readonly deviceBytes: number;
  /** The bytes from its head to the roots of its index. */
  readonly bodyBytes: number;
  /** Some part of it could not be understood. */
  readonly hasUnknownParts: boolean;
}

/** A device, or all devices of a table. */
export interface SummaryEntry {
  readonly name: string;
  /** Equal ones are one object. */
  readonly layout: SummaryLayout;
  /** Deleted and overwritten points count too. Undefined if it has no rows. */
  readonly extent: Extent | undefined;
  /** Some chunks of one series overlap, so a point may be counted twice. */
  readonly hasOverlaps: boolean;
}

export interface SummaryLayout {
  /** Of a table: its name without the database. */
  readonly table?: string;
  /** Of a device. */
  readonly aligned?: boolean;
  /** A name stands twice if it has two types. */
  readonly columns: readonly SummaryColumn[];
}

export interface SummaryColumn extends Pick<ColumnSchema, 'name' | 'type' | 'role'> {
  /** Of floats that were looked at: the decimal places that their encoding keeps, or 0 if it does not round. */
  readonly places?: number;
}

/** Says by the name of a device or table, and of a float column, whether to read a page to find its decimal places. */
export type PlacesWanted = (entity: string, column: string) => boolean;

export async function summariseFile(
  bytes: RandomAccessFile,
  database: string,
  wantsPlaces: PlacesWanted,
): Promise<FileSummary> {
  try {
    return await new Summariser(await FileIndex.open(new BufferedFile(bytes)), wantsPlaces).summarise(database);
  } catch (error) {
    throw withPlace(`a file of ${database}`, error);
  }
}

export function isFloat({ type }: Pick<Series, 'type'>): boolean {
  return type === 'FLOAT' || type === 'DOUBLE';
}

class Summariser {
  private readonly layouts: Map<string, SummaryLayout> = new Map();
  private devicesEnd: number = HEAD_BYTES;
  private hasUnknownParts: boolean = false;

  constructor(
    private readonly index: FileIndex,
    private readonly wantsPlaces: PlacesWanted,
  ) {}

  async summarise(database: string): Promise<FileSummary> {
    const { index } = this;
    const entries: SummaryEntry[] = [];
    for (const key of new Set([...index.trees.keys(), ...index.schemas.keys()])) {
      const [tree, schema] = [index.trees.get(key), schemaOf(index, key)];
      if (schema) entries.push(await this.table(tableName(database, key), key, schema.columns, tree));
      else if (tree) for await (const entry of index.devicesOf(tree)) entries.push(await this.device(entry));
    }
    const { size } = index.file;
    const bodyEnd = size - TAIL_BYTES - (await index.file.read(size - TAIL_BYTES, size)).readInt32BE();
    const { devicesEnd, hasUnknownParts } = this;
    return { entries, deviceBytes: devicesEnd - HEAD_BYTES, bodyBytes: bodyEnd - HEAD_BYTES, hasUnknownParts };
  }

  private async device(entry: DeviceEntry): Promise<SummaryEntry> {
    const device = await this.read(entry, false);
    const name = formatPath(nodesOf(entry.key));
    const columns: SummaryColumn[] = [];
    for (const { series } of device.live) {
      if (series.type === 'VECTOR') continue;
      const column = { name: unquoteNode(series.name), type: series.type };
      const isWanted = isFloat(series) && this.wantsPlaces(name, column.name);
      columns.push(isWanted ? { ...column, places: await this.placesOf(series) } : column);
    }
    const layout = this.shared({ aligned: device.times !== undefined, columns });
    return { name, layout, extent: extentOf(device), hasOverlaps: !isExtentExact(device) };
  }

  /** A table that was dropped may be described and have no `tree`. */
  private async table(
    name: string,
    table: string,
    described: readonly ColumnSchema[],
    tree: DeviceTree | undefined,
  ): Promise<SummaryEntry> {
    const keyOf = (column: Pick<Series, 'name' | 'type'>): string => `${column.type} ${column.name}`;
    const columns = new Map<string, SummaryColumn>();
    for (const column of described) columns.set(keyOf(column), isFloat(column) ? { ...column, places: 0 } : column);
    const tags = described.filter(({ role }) => role).length;
    const lookedAt = new Set<string>();
    let extent: Extent | undefined;
    let hasOverlaps = false;
    for await (const entry of tree ? this.index.devicesOf(tree) : []) {
      const device = await this.read(entry, true);
      this.hasUnknownParts ||= entry.key.length > tags + 1;
      for (const { series } of device.live) {
        const key = keyOf(series);
        if (series.type === 'VECTOR' || lookedAt.has(key)) continue;
        // All devices of a table have one encoding for a column.
        if (series.statistics.count > 0) lookedAt.add(key);
        const column = columns.get(key) ?? { name: series.name, type: series.type };
        columns.set(key, isFloat(series) ? { ...column, places: await this.placesOf(series) } : column);
      }
      const own = extentOf(device);
      if (own) extent = addExtents(extent, own);
      hasOverlaps ||= !isExtentExact(device);
    }
    return { name, layout: { table, columns: [...columns.values()] }, extent, hasOverlaps };
  }

  private read(entry: DeviceEntry, isTable: boolean): Promise<StoredDevice> {
    this.devicesEnd = Math.max(this.devicesEnd, entry.end);
    return storedDevice(this.index, NO_DELETIONS, entry, isTable);
  }

  private async placesOf(series: Series): Promise<number> {
    try {
      return (await decimalPlacesOf(this.index.file, series)) ?? 0;
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
      this.hasUnknownParts = true;
      return 0;
    }
  }

  private shared(layout: SummaryLayout): SummaryLayout {
    const key = JSON.stringify(layout);
    const known = this.layouts.get(key) ?? layout;
    this.layouts.set(key, known);
    return known;
  }
}
