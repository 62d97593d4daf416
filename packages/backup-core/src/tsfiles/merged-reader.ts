import { BufferedFile, LEAST_READ, ReadBudget } from '../formats/tsfile/buffered-file.js';
import { unsupported } from '../formats/tsfile/bytes.js';
import { type DeviceEntry, IndexReader } from '../formats/tsfile/index-reader.js';
import { type DeviceId, tableDeviceId, treeDeviceId } from '../formats/tsfile/layout.js';
import { type Batch, countPoints, placesByName } from '../model/batch.js';
import { compareDevices, type DeviceKey } from '../model/device-order.js';
import { addExtents, type Entity, type Extent, tagIndexes } from '../model/entity.js';
import { gathered } from '../model/gather.js';
import { overlappingGroups } from '../model/overlaps.js';
import type { RowKey } from '../model/row-key.js';
import { ALL_TIME, complement, covers, timesAfter, type TimeSet, unite } from '../model/time-set.js';
import { allDone, chunksOf } from '../util/async.js';
import { withPlace } from '../util/errors.js';
import type { Holding, ListedFile } from './file-listing.js';
import { storedDevice } from './live-series.js';
import type { Overrides, Part } from './part.js';
import { readParts } from './read-parts.js';
import { extentOf, isExtentExact, pageBytesOf, readDevice, type StoredDevice } from './stored-device.js';
import { inRowOrder, type TableLayout, type TaggedEntry, uniteDevices } from './table-devices.js';

/** Of the bytes read from all the files together. */
const KEPT_BYTES = 8 << 20;
/** A file is read in three places by turns: its list of devices, their series, and the chunks. */
const PLACES_PER_FILE = 3;
const FILES_AT_ONCE = 16;
/** Of one device in all its files. The index of any more is read again when its turn comes. */
const KEPT_SERIES = 10_000;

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

/** A part, with what spares reading it. */
interface KnownPart extends Part {
  readonly isExact: boolean;
  readonly stored: StoredDevice | undefined;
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
    return gathered(this.readDevices(entity, holdings, choice));
  }

  /** The times and points of each chunk, from the indexes alone. Overwritten points count too, and most deleted ones. */
  async *chunkExtents(entity: Entity, holdings: readonly Holding[]): AsyncGenerator<Extent> {
    for await (const { locations, unwanted } of this.devicesOf(entity, holdings, {})) {
      for (const location of locations) {
        for (const { series, column, deletions } of (await this.load(entity, location, unwanted)).live) {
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
    let extent: Extent | undefined;
    for await (const device of this.devicesOf(entity, holdings, { times })) {
      for (const group of overlappingGroups(await this.partsOf(entity, device))) {
        const [{ first, last, points, isExact }] = group;
        if (group.length === 1 && isExact) {
          extent = addExtents(extent, { first, last, points });
          continue;
        }
        for await (const batch of readParts(entity, group, this.overrides, this.signal)) {
          this.signal.throwIfAborted();
          const [first, last] = [batch.times[0], batch.times[batch.times.length - 1]];
          extent = addExtents(extent, { first, last, points: countPoints(batch) });
        }
      }
    }
    return extent;
  }

  private async *readDevices(entity: Entity, holdings: readonly Holding[], choice: RowChoice): AsyncGenerator<Batch> {
    for await (const device of this.devicesOf(entity, holdings, choice)) {
      for await (const batch of this.readDevice(entity, device)) {
        this.signal.throwIfAborted();
        yield batch;
        if (choice.onlyFirstRows) break;
      }
    }
  }

  private async *readDevice(entity: Entity, device: SpreadDevice): AsyncGenerator<Batch> {
    const parts = await this.partsOf(entity, device);
    await this.fetchAhead(parts);
    for (const group of overlappingGroups(parts)) yield* readParts(entity, group, this.overrides, this.signal);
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

  private async partsOf(entity: Entity, { id, locations, unwanted }: SpreadDevice): Promise<KnownPart[]> {
    const parts: KnownPart[] = [];
    const isNarrow = locations.length === 1 || locations.length * entity.columns.length <= KEPT_SERIES;
    // A remote store answers several reads in the time of one.
    for (const some of chunksOf(locations, isNarrow ? FILES_AT_ONCE : 1)) {
      this.signal.throwIfAborted();
      const devices = await allDone(some.map((location) => this.load(entity, location, unwanted)));
      devices.forEach((device, at) => {
        const extent = extentOf(device);
        if (!extent) return;
        const { first, last, points } = extent;
        const [location, stored] = [some[at], isNarrow ? device : undefined];
        parts.push({
          first,
          last,
          points,
          file: location.file,
          pageBytes: pageBytesOf(device),
          isExact: isExtentExact(device),
          stored,
          load: async (range) => {
            if (range) return this.load(entity, location, unite(unwanted, complement([range])));
            return stored ?? this.load(entity, location, unwanted);
          },
          read: (columns, loaded, share) => this.readStored(columns, location, { ...loaded, id }, share),
        });
      });
    }
    return parts;
  }

  /** Fills the buffers of many files together. Left to their turns, they would run dry one after another. */
  private async fetchAhead(parts: readonly KnownPart[]): Promise<void> {
    if (parts.length === 1) return;
    for (const some of chunksOf(parts, FILES_AT_ONCE)) {
      const reads: Promise<Buffer>[] = [];
      for (const { file, stored } of some) {
        const { chunks, smallDeviceBytes } = this.buffersOf(file);
        const start = (stored?.times ?? stored?.live[0].series)?.offsets.at(0);
        if (smallDeviceBytes === undefined || start === undefined) continue;
        reads.push(chunks.read(start, Math.min(chunks.size, start + smallDeviceBytes)));
      }
      // A read that fails is made again in its turn.
      await Promise.allSettled(reads);
    }
  }

  private async load(entity: Entity, { file, entry }: Location, unwanted: TimeSet): Promise<StoredDevice> {
    try {
      const [isTable, places] = [entity.kind !== 'device', placesByName(entity.columns)];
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

  private async *readStored(
    entity: Entity,
    { file }: Location,
    device: StoredDevice,
    share: number,
  ): AsyncGenerator<Batch> {
    try {
      yield* readDevice(this.buffersOf(file).chunks, device, entity, share);
    } catch (error) {
      throw withPlace(file.name, error);
    }
  }
}
