import { BufferedFile, LEAST_READ, ReadBudget } from '../formats/tsfile/buffered-file.js';
import { unsupported } from '../formats/tsfile/bytes.js';
import { type DeviceEntry, IndexReader } from '../formats/tsfile/index-reader.js';
import { type DeviceId, tableDeviceId, treeDeviceId } from '../formats/tsfile/layout.js';
import { type Batch, countPoints } from '../model/batch.js';
import { compareDevices, type DeviceKey } from '../model/device-order.js';
import { type Entity, type Extent, tagIndexes } from '../model/entity.js';
import { gathered } from '../model/gather.js';
import { mergeInWindows, type SeekableLayer, type SomeRows } from '../model/merge-in-windows.js';
import { type Layer, mergeByTime, type Precedence } from '../model/merge.js';
import { deepestOverlap, overlappingGroups } from '../model/overlaps.js';
import type { RowKey } from '../model/row-key.js';
import { ALL_TIME, complement, covers, type TimeRange, timesAfter, type TimeSet, unite } from '../model/time-set.js';
import { allDone, chunksOf } from '../util/async.js';
import { withPlace } from '../util/errors.js';
import type { Holding, ListedFile } from './file-listing.js';
import { storedDevice } from './live-series.js';
import { addExtents, BATCH_BYTES, extentOf, isExtentExact, readDevice, type StoredDevice } from './stored-device.js';
import { inRowOrder, type TableLayout, type TaggedEntry, uniteDevices } from './table-devices.js';

/** Of the bytes read from all the files together. */
const KEPT_BYTES = 8 << 20;
/** A file is read in three places by turns: its list of devices, their series, and the chunks. */
const PLACES_PER_FILE = 3;
const FILES_AT_ONCE = 16;
/** Of one device in all its files. The index of any more is read again when its turn comes. */
const KEPT_SERIES = 10_000;

/** Past this many series that overlap in time, the files are read by turns. */
const MOST_OPEN_SERIES = 12_000;
const WINDOW_BYTES = 32 << 20;

const UNKNOWN_ORDER_HINT =
  "Import one DataNode's files, in the sequence and unsequence folders that it keeps them in. " +
  'Import other files one at a time, the oldest first, with --if-exists overwrite.';

/** Whether the points of one file are known to be newer than those of another. */
export type Overrides = (later: ListedFile, before: ListedFile) => boolean;

/** Which rows to read. The chunks and pages of others are not touched. */
export interface RowChoice {
  readonly times?: TimeSet | undefined;
  readonly after?: RowKey | undefined;
  /** Is asked about a table's devices in their order. */
  readonly hasDevice?: ((tags: DeviceKey) => Promise<boolean>) | undefined;
  /** Only some first rows of each device, to show that it has any. */
  readonly onlyFirstRows?: boolean | undefined;
}

interface Buffers {
  readonly index: IndexReader;
  readonly chunks: BufferedFile;
  /** What a device takes on average, if that is so little that one read serves several. */
  readonly smallDeviceBytes: number | undefined;
}

interface Location {
  readonly file: ListedFile;
  readonly entry: DeviceEntry;
}

/** One device in all the files that have it, the oldest first. */
interface SpreadDevice {
  /** With the tags of the entity, which may be more than a file's. */
  readonly id: DeviceId;
  readonly locations: readonly Location[];
  /** The times that are not to be read. */
  readonly unwanted: TimeSet;
}

/** A device's rows in one file. */
interface Part extends Extent {
  readonly location: Location;
  readonly isExact: boolean;
  readonly stored: StoredDevice | undefined;
}

/** An entity, and its columns by name. */
interface Shape {
  readonly entity: Entity;
  readonly places: ReadonlyMap<string, number>;
}

/** Reads entities that lie in several TsFiles: in order, and each point once, with the value written last. */
export class MergedReader {
  private readonly buffers: Map<ListedFile, Buffers> = new Map();

  constructor(
    files: readonly ListedFile[],
    private readonly overrides: Overrides,
    private readonly signal: AbortSignal,
  ) {
    const budget = new ReadBudget(KEPT_BYTES);
    const even = Math.ceil(Math.min(LEAST_READ, KEPT_BYTES / PLACES_PER_FILE / files.length));
    for (const file of files) {
      const { bytes, version, devices } = file;
      // One device's chunks are used at once, so they need not last until the file's next turn.
      const deviceBytes = Math.ceil(Math.min(LEAST_READ, bytes.size / devices));
      this.buffers.set(file, {
        index: new IndexReader(new BufferedFile(bytes, budget, even), version),
        chunks: new BufferedFile(bytes, budget, Math.max(even, deviceBytes)),
        smallDeviceBytes: deviceBytes < even / 2 ? deviceBytes : undefined,
      });
    }
  }

  /** `holdings` are listed oldest first. Series that `entity` lacks are left out, as are devices with a tag that it lacks. */
  read(entity: Entity, holdings: readonly Holding[], choice: RowChoice = {}): AsyncGenerator<Batch> {
    return gathered(this.readDevices(shapeOf(entity), holdings, choice));
  }

  /** The times and points of each chunk, from the indexes alone. Overwritten points count too, and most deleted ones. */
  async *chunkExtents(entity: Entity, holdings: readonly Holding[]): AsyncGenerator<Extent> {
    const shape = shapeOf(entity);
    for await (const { locations, unwanted } of this.devicesOf(entity, holdings, {})) {
      for (const location of locations) {
        for (const { series, column, deletions } of (await this.load(shape, location, unwanted)).live) {
          for (const place of column === undefined ? [] : series.offsets.keys()) {
            const { first, last, count } = series.statisticsAt(place);
            if (count > 0 && !covers(deletions, { first, last })) yield { first, last, points: count };
          }
        }
      }
    }
  }

  /** What `read` will give. Rows are read for this only where points may have been overwritten or deleted. */
  async measure(entity: Entity, holdings: readonly Holding[], times?: TimeSet): Promise<Extent | undefined> {
    const shape = shapeOf(entity);
    let extent: Extent | undefined;
    for await (const device of this.devicesOf(entity, holdings, { times })) {
      for (const group of overlappingGroups(await this.partsOf(shape, device))) {
        const [{ first, last, points, isExact }] = group;
        if (group.length === 1 && isExact) {
          extent = addExtents(extent, { first, last, points });
          continue;
        }
        for await (const batch of this.readGroup(shape, device, group)) {
          this.signal.throwIfAborted();
          const [first, last] = [batch.times[0], batch.times[batch.times.length - 1]];
          extent = addExtents(extent, { first, last, points: countPoints(batch) });
        }
      }
    }
    return extent;
  }

  private async *readDevices(shape: Shape, holdings: readonly Holding[], choice: RowChoice): AsyncGenerator<Batch> {
    for await (const device of this.devicesOf(shape.entity, holdings, choice)) {
      for await (const batch of this.readDevice(shape, device)) {
        this.signal.throwIfAborted();
        yield batch;
        if (choice.onlyFirstRows) break;
      }
    }
  }

  private async *readDevice(shape: Shape, device: SpreadDevice): AsyncGenerator<Batch> {
    const parts = await this.partsOf(shape, device);
    await this.fetchAhead(parts);
    for (const group of overlappingGroups(parts)) yield* this.readGroup(shape, device, group);
  }

  private buffersOf(file: ListedFile): Buffers {
    return this.buffers.get(file) as Buffers;
  }

  private async *devicesOf(
    entity: Entity,
    holdings: readonly Holding[],
    choice: RowChoice,
  ): AsyncGenerator<SpreadDevice> {
    const { times = ALL_TIME, after, hasDevice } = choice;
    const [unwanted, unwantedAtStart] = [complement(times), complement(timesAfter(times, after?.time))];
    if (entity.kind === 'device') {
      const key = treeDeviceId(entity.name);
      const locations = holdings.map(({ file, start, end }) => ({ file, entry: { key, start, end } }));
      yield { id: key, locations, unwanted: unwantedAtStart };
      return;
    }
    const names = tagIndexes(entity).map((index) => entity.columns[index].name);
    const lists = holdings.map((holding) => this.entriesOf(holding, names));
    for await (const { tags, entries } of uniteDevices(lists, FILES_AT_ONCE)) {
      const order = after ? compareDevices(tags, after.tags ?? []) : 1;
      if (order < 0 || (hasDevice && !(await hasDevice(tags)))) continue;
      const locations = entries.map(({ list, entry }) => ({ file: holdings[list].file, entry }));
      yield { id: tableDeviceId(entity.table, tags), locations, unwanted: order === 0 ? unwantedAtStart : unwanted };
    }
  }

  private async *entriesOf(holding: Holding, tags: readonly string[]): AsyncGenerator<TaggedEntry> {
    const { index } = this.buffersOf(holding.file);
    try {
      yield* inRowOrder(holding.table as TableLayout, index.devicesOf(await index.treeAt(holding)), tags);
    } catch (error) {
      throw withPlace(holding.file.name, error);
    }
  }

  private async partsOf(shape: Shape, { locations, unwanted }: SpreadDevice): Promise<Part[]> {
    const parts: Part[] = [];
    const isNarrow = locations.length === 1 || locations.length * shape.entity.columns.length <= KEPT_SERIES;
    // A remote store answers several reads in the time of one.
    for (const some of chunksOf(locations, isNarrow ? FILES_AT_ONCE : 1)) {
      this.signal.throwIfAborted();
      const devices = await allDone(some.map((location) => this.load(shape, location, unwanted)));
      devices.forEach((device, at) => {
        const extent = extentOf(device);
        if (!extent) return;
        const { first, last, points } = extent;
        const stored = isNarrow ? device : undefined;
        parts.push({ first, last, points, location: some[at], isExact: isExtentExact(device), stored });
      });
    }
    return parts;
  }

  /** Fills the buffers of many files together. Left to their turns, they would run dry one after another. */
  private async fetchAhead(parts: readonly Part[]): Promise<void> {
    if (parts.length === 1) return;
    for (const some of chunksOf(parts, FILES_AT_ONCE)) {
      const reads: Promise<Buffer>[] = [];
      for (const { location, stored } of some) {
        const { chunks, smallDeviceBytes } = this.buffersOf(location.file);
        const start = (stored?.times ?? stored?.live[0].series)?.offsets.at(0);
        if (smallDeviceBytes === undefined || start === undefined) continue;
        reads.push(chunks.read(start, Math.min(chunks.size, start + smallDeviceBytes)));
      }
      // A read that fails is made again in its turn.
      await Promise.allSettled(reads);
    }
  }

  private async load({ entity, places }: Shape, { file, entry }: Location, unwanted: TimeSet): Promise<StoredDevice> {
    try {
      const isTable = entity.kind !== 'device';
      const device = await storedDevice(this.buffersOf(file).index, file.deletions, entry, isTable, unwanted);
      const live = device.live.filter(({ column }) => column === undefined || places.has(column));
      for (const { series, column } of live) {
        const type = column === undefined ? series.type : entity.columns[places.get(column) as number].type;
        if (type !== series.type)
          throw unsupported(`both ${type} and ${series.type} values in ${series.name} of ${entity.name}`);
      }
      return { ...device, live };
    } catch (error) {
      throw withPlace(file.name, error);
    }
  }

  private readGroup(shape: Shape, device: SpreadDevice, group: readonly Part[]): AsyncGenerator<Batch> {
    if (group.length === 1) return this.readPart(shape, device, group[0], 1);
    const depth = deepestOverlap(group);
    const precedence: Precedence<Part> = {
      overrides: (later, before) => this.overrides(later.location.file, before.location.file),
      hint: UNKNOWN_ORDER_HINT,
    };
    const layers = group.map((part) => ({ ...part, name: part.location.file.name }));
    if (depth > 2 && depth * shape.entity.columns.length > MOST_OPEN_SERIES) {
      const seekable = layers.map((layer) => ({
        ...layer,
        firstRows: (range: TimeRange, part: number) => this.firstRows(shape, device, layer, range, part),
      }));
      return mergeInWindows<Part & SeekableLayer>(seekable, precedence, WINDOW_BYTES);
    }
    // However many files overlap, they take the memory of two.
    return mergeByTime<Part & Layer>(
      layers.map((layer) => ({ ...layer, batches: this.readPart(shape, device, layer, 2 / depth) })),
      precedence,
    );
  }

  private async firstRows(
    shape: Shape,
    device: SpreadDevice,
    { location }: Part,
    range: TimeRange,
    part: number,
  ): Promise<SomeRows | undefined> {
    this.signal.throwIfAborted();
    const stored = await this.load(shape, location, unite(device.unwanted, complement([range])));
    for await (const rows of this.readStored(shape, device.id, location, stored, (part * WINDOW_BYTES) / BATCH_BYTES))
      return rows;
    return undefined;
  }

  private async *readPart(
    shape: Shape,
    { id, unwanted }: SpreadDevice,
    { location, stored }: Part,
    share: number,
  ): AsyncGenerator<Batch> {
    const device = stored ?? (await this.load(shape, location, unwanted));
    for await (const { batch } of this.readStored(shape, id, location, device, share)) yield batch;
  }

  private async *readStored(
    { entity, places }: Shape,
    id: DeviceId,
    { file }: Location,
    device: StoredDevice,
    share: number,
  ): AsyncGenerator<SomeRows> {
    try {
      yield* readDevice(this.buffersOf(file).chunks, { ...device, id }, entity, places, share);
    } catch (error) {
      throw withPlace(file.name, error);
    }
  }
}

function shapeOf(entity: Entity): Shape {
  return { entity, places: new Map(entity.columns.map(({ name }, place) => [name, place])) };
}
