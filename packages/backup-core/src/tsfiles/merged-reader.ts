import { allDone, chunksOf } from '../util/async.js';
import { type Batch, batchBytes, concatBatches, countPoints } from '../model/batch.js';
import { type Entity, type Extent, tagIndexes } from '../model/entity.js';
import { within } from '../util/errors.js';
import { mergeByTime } from '../model/merge.js';
import { deepestOverlap, overlappingGroups } from '../model/overlaps.js';
import { BufferedFile, LEAST_READ, ReadBudget } from '../formats/tsfile/buffered-file.js';
import type { Holding, ListedFile } from './file-listing.js';
import { type DeviceEntry, IndexReader } from '../formats/tsfile/index-reader.js';
import { type DeviceId, tableDeviceId, treeDeviceId } from '../formats/tsfile/layout.js';
import { storedDevice } from './live-series.js';
import { addExtents, BATCH_BYTES, extentOf, isExtentExact, readDevice, type StoredDevice } from './stored-device.js';
import { type TableLayout, type TaggedEntry, uniteDevices } from './table-devices.js';

/** Of the bytes read from all the files together. */
const KEPT_BYTES = 8 << 20;
/** A file is read in three places by turns: its list of devices, their series, and the chunks. */
const PLACES_PER_FILE = 3;
const FILES_AT_ONCE = 16;
/** Of one device in all its files. The index of any more is read again when its turn comes. */
const KEPT_SERIES = 10_000;
/** A device's batches have a cost of their own, which counts when many small ones are gathered. */
const COLUMN_OVERHEAD_BYTES = 256;

const UNKNOWN_ORDER_HINT =
  "Import one DataNode's files, in the sequence and unsequence folders that it keeps them in. " +
  'Import other files one at a time, the oldest first, with --if-exists overwrite.';

/** Whether the points of one file are known to be newer than those of another. */
export type Overrides = (later: ListedFile, before: ListedFile) => boolean;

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

  /** `holdings` are listed oldest first. `entity` has the columns of them all. */
  async *read(entity: Entity, holdings: readonly Holding[]): AsyncGenerator<Batch> {
    const shape = shapeOf(entity);
    let gathered: Batch[] = [];
    let bytes = 0;
    for await (const device of this.devicesOf(entity, holdings)) {
      const parts = await this.partsOf(entity, device);
      await this.fetchAhead(parts);
      for (const group of overlappingGroups(parts)) {
        for await (const batch of this.readGroup(shape, device.id, group)) {
          gathered.push(batch);
          bytes += batchBytes(batch) + (batch.columns.length + 1) * COLUMN_OVERHEAD_BYTES;
          if (bytes < BATCH_BYTES / 16) continue;
          yield concatBatches(gathered);
          this.signal.throwIfAborted();
          [gathered, bytes] = [[], 0];
        }
      }
    }
    if (gathered.length > 0) yield concatBatches(gathered);
  }

  /** What `read` will give. Rows are read for this only where points may have been overwritten or deleted. */
  async measure(entity: Entity, holdings: readonly Holding[]): Promise<Extent | undefined> {
    const shape = shapeOf(entity);
    let extent: Extent | undefined;
    for await (const device of this.devicesOf(entity, holdings)) {
      for (const group of overlappingGroups(await this.partsOf(entity, device))) {
        const [{ first, last, points, isExact }] = group;
        if (group.length === 1 && isExact) {
          extent = addExtents(extent, { first, last, points });
          continue;
        }
        for await (const batch of this.readGroup(shape, device.id, group)) {
          this.signal.throwIfAborted();
          const { times } = batch;
          extent = addExtents(extent, { first: times[0], last: times[times.length - 1], points: countPoints(batch) });
        }
      }
    }
    return extent;
  }

  private buffersOf(file: ListedFile): Buffers {
    return this.buffers.get(file) as Buffers;
  }

  private async *devicesOf(entity: Entity, holdings: readonly Holding[]): AsyncGenerator<SpreadDevice> {
    if (entity.kind === 'device') {
      const key = treeDeviceId(entity.name);
      yield { id: key, locations: holdings.map(({ file, start, end }) => ({ file, entry: { key, start, end } })) };
      return;
    }
    const names = tagIndexes(entity).map((index) => entity.columns[index].name);
    const lists = holdings.map((holding) => this.entriesOf(holding, names));
    for await (const { tags, entries } of uniteDevices(lists, FILES_AT_ONCE)) {
      const locations = entries.map(({ list, entry }) => ({ file: holdings[list].file, entry }));
      yield { id: tableDeviceId(entity.table, tags), locations };
    }
  }

  private async *entriesOf(holding: Holding, tags: readonly string[]): AsyncGenerator<TaggedEntry> {
    const { index } = this.buffersOf(holding.file);
    try {
      yield* (holding.table as TableLayout).inOrder(index.devicesOf(await index.treeAt(holding)), tags);
    } catch (error) {
      throw within(holding.file.name, error);
    }
  }

  private async partsOf(entity: Entity, { locations }: SpreadDevice): Promise<Part[]> {
    const parts: Part[] = [];
    const isNarrow = locations.length === 1 || locations.length * entity.columns.length <= KEPT_SERIES;
    // A remote store answers several reads in the time of one.
    for (const some of chunksOf(locations, isNarrow ? FILES_AT_ONCE : 1)) {
      this.signal.throwIfAborted();
      const devices = await allDone(some.map((location) => this.load(entity, location)));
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

  private async load({ kind }: Entity, { file, entry }: Location): Promise<StoredDevice> {
    try {
      return await storedDevice(this.buffersOf(file).index, file.deletions, entry, kind === 'table');
    } catch (error) {
      throw within(file.name, error);
    }
  }

  private readGroup(shape: Shape, id: DeviceId, group: readonly Part[]): AsyncGenerator<Batch> {
    if (group.length === 1) return this.readPart(shape, id, group[0], 1);
    // However many files overlap, they take the memory of two.
    const share = 2 / deepestOverlap(group);
    const layers = group.map((part) => {
      const { file } = part.location;
      return { name: file.name, file, first: part.first, batches: this.readPart(shape, id, part, share) };
    });
    return mergeByTime(layers, {
      overrides: (later, before) => this.overrides(later.file, before.file),
      hint: UNKNOWN_ORDER_HINT,
    });
  }

  private async *readPart({ entity, places }: Shape, id: DeviceId, part: Part, share: number): AsyncGenerator<Batch> {
    const { file } = part.location;
    const { times, live } = part.stored ?? (await this.load(entity, part.location));
    try {
      yield* readDevice(this.buffersOf(file).chunks, { id, times, live }, entity, places, share);
    } catch (error) {
      throw within(file.name, error);
    }
  }
}

function shapeOf(entity: Entity): Shape {
  return { entity, places: new Map(entity.columns.map(({ name }, place) => [name, place])) };
}
