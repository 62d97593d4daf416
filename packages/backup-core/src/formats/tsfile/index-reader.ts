import { isDeepStrictEqual } from 'node:util';
import type { ColumnSchema } from '../../model/entity.js';
import type { RandomAccessFile } from '../../stores/random-access.js';
import { damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { Input, malformed, unsupported } from './bytes.js';
import { hasPoints } from './chunk-reader.js';
import {
  CATEGORY,
  type DeviceId,
  deviceKey,
  HEAD_BYTES,
  KIND_MASK,
  MAGIC,
  NODE,
  readDeviceId,
  readType,
  type SeriesType,
  TAIL_BYTES,
} from './layout.js';
import { readStatistics, type Statistics } from './statistics.js';

/** Where a part of the index lies in its file. */
export interface Place {
  readonly start: number;
  readonly end: number;
}

/** A child of an index node: its first name or device, and where it lies. */
export interface IndexEntry<Key> extends Place {
  readonly key: Key;
}

interface Node<Key> {
  readonly entries: readonly IndexEntry<Key>[];
  readonly isLeaf: boolean;
}

export type DeviceEntry = IndexEntry<DeviceId>;
export type DeviceTree = Node<DeviceId>;

export interface TableSchema {
  readonly timeColumn: string;
  /** Tags and fields. */
  readonly columns: readonly ColumnSchema[];
}

export interface Series {
  /** As stored; empty for the times of an aligned device. */
  readonly name: string;
  readonly type: SeriesType;
  readonly statistics: Statistics;
  /** Of its chunks, in the order that the writer listed them. */
  readonly offsets: readonly number[];
  /** Of the chunk at a place in that list. Read on demand, since a wide device has very many. */
  statisticsAt(place: number): Statistics;
}

/** Reads parts of a TsFile's index whose places are known, and keeps none. */
export class IndexReader {
  protected readonly readDevice: (input: Input) => DeviceId;

  constructor(
    readonly file: RandomAccessFile,
    readonly version: number,
  ) {
    this.readDevice = version === 3 ? (from) => [from.name()] : readDeviceId;
  }

  treeAt(place: Place): Promise<DeviceTree> {
    return this.nodeAt(place, this.readDevice, NODE.innerDevice);
  }

  devicesOf(tree: DeviceTree): AsyncGenerator<DeviceEntry> {
    return this.leafEntries(tree, this.readDevice, NODE.innerDevice);
  }

  /** The entries of some devices, by `deviceKey`. `keys` ascend. Only the nodes that lead to them are read. */
  async *findDevices(
    tree: DeviceTree,
    keys: readonly string[],
    depth: number = 0,
  ): AsyncGenerator<[string, DeviceEntry]> {
    if (depth === LIMITS.nesting) throw malformed('its index leads nowhere');
    const firsts = tree.entries.map(({ key }) => deviceKey(key));
    if (firsts.some((key, at) => at > 0 && key <= firsts[at - 1])) throw malformed('its devices are out of order');
    let from = 0;
    for (const [at, entry] of tree.entries.entries()) {
      let to = from;
      while (to < keys.length && (at + 1 === firsts.length || keys[to] < firsts[at + 1])) to++;
      const own = keys.slice(from, to);
      from = to;
      if (tree.isLeaf && own.includes(firsts[at])) yield [firsts[at], entry];
      else if (!tree.isLeaf && own.length > 0) yield* this.findDevices(await this.treeAt(entry), own, depth + 1);
    }
  }

  async seriesOf(device: Place): Promise<Series[]> {
    const readName = (input: Input): string => input.name();
    const root = await this.nodeAt(device, readName, NODE.innerSeries);
    const series: Series[] = [];
    for await (const { key, start, end } of this.leafEntries(root, readName, NODE.innerSeries)) {
      const input = new Input(await this.file.read(start, end));
      const first = series.length;
      while (input.left > 0) series.push(readSeries(input));
      if (series[first].name !== key) throw malformed('its index leads to another series');
    }
    for (const each of series) if (hasTimesButNoCount(each)) await this.checkEmpty(each);
    return series;
  }

  /** A series without points is never read, so nothing else would show that its count was changed. */
  private async checkEmpty({ name, offsets }: Series): Promise<void> {
    for (const offset of offsets) {
      if (await hasPoints(this.file, offset, name)) throw malformed(`its index hides the points of ${name}`);
    }
  }

  /** Each entry must lie after the one before, so that a damaged index cannot lead to a part again and again. */
  private async *leafEntries<Key>(
    root: Node<Key>,
    readKey: (input: Input) => Key,
    innerType: number,
  ): AsyncGenerator<IndexEntry<Key>> {
    const path = [{ node: root, next: 0 }];
    let reached = 0;
    for (let level = path.at(-1); level; level = path.at(-1)) {
      const entry = level.node.entries.at(level.next++);
      if (!entry) path.pop();
      else if (level.node.isLeaf) {
        if (entry.start < reached) throw malformed('its index is out of order');
        reached = entry.end;
        yield entry;
      } else {
        const node = await this.nodeAt(entry, readKey, innerType);
        if (node.entries.length === 0 || path.length === LIMITS.nesting) throw malformed('its index leads nowhere');
        path.push({ node, next: 0 });
      }
    }
  }

  private async nodeAt<Key>(
    { start, end }: Place,
    readKey: (input: Input) => Key,
    innerType: number,
  ): Promise<Node<Key>> {
    const input = new Input(await this.file.read(start, end));
    const node = readNode(input, readKey, innerType, start);
    // With too low a count, the rest of its children would be left out.
    if (input.left > 0) throw malformed('a node of its index has bytes left over');
    return node;
  }
}

/** The footer of a TsFile of version 3 or 4. Nodes below its roots are read as they are needed. */
export class FileIndex extends IndexReader {
  /** The devices of each table, or of each start of a path. Version 3 has one tree, without a name. */
  readonly trees: Map<string, DeviceTree> = new Map();
  /** Where the root of each of those lies, for `treeAt`. */
  readonly treePlaces: Map<string, Place> = new Map();
  readonly schemas: Map<string, TableSchema> = new Map();

  private constructor(file: RandomAccessFile, version: number, input: Input, start: number) {
    super(file, version);
    const readTree = (name: string): void => {
      if (this.trees.has(name)) throw malformed(`its index lists ${name} twice`);
      const from = input.at;
      this.trees.set(name, readNode(input, this.readDevice, NODE.innerDevice, start));
      this.treePlaces.set(name, { start: start + from, end: start + input.at });
    };
    if (version === 3) {
      readTree('');
    } else {
      input.list(input.varint(), () => readTree(input.name()));
      input.list(input.varint(), () => this.schemas.set(input.name(), readTableSchema(input)));
    }
    // After a wrong count or size, other bytes are taken for this.
    const indexStart = input.offset();
    if (indexStart < HEAD_BYTES || indexStart > start) throw malformed('its footer does not lead to its index');
    if (version > 3) refuseEncryption(input);
  }

  static async open(file: RandomAccessFile): Promise<FileIndex> {
    const head = await file.read(0, Math.min(file.size, HEAD_BYTES));
    // A server's open file stays empty until its first flush.
    if (file.size === 0) throw notClosed();
    if (head.length < HEAD_BYTES || !MAGIC.equals(head.subarray(0, MAGIC.length))) {
      throw damaged('this is not a TsFile', 'A TsFile starts with the word TsFile.');
    }
    const version = head[MAGIC.length];
    // Versions 1 and 2 are written as six digits.
    if (version !== 3 && version !== 4) throw unsupported(`format version ${version === 0x30 ? '1 or 2' : version}`);
    const tail = file.size >= HEAD_BYTES + TAIL_BYTES ? await file.read(file.size - TAIL_BYTES, file.size) : undefined;
    if (!tail || !MAGIC.equals(tail.subarray(4))) throw notClosed();
    const end = file.size - TAIL_BYTES;
    const start = end - tail.readInt32BE();
    return new FileIndex(file, version, new Input(await file.read(start, end)), start);
  }
}

/** A node's children lie end to end, somewhere before `limit`. */
function readNode<Key>(input: Input, readKey: (input: Input) => Key, innerType: number, limit: number): Node<Key> {
  const starts = input.list(input.varint(), () => ({ key: readKey(input), start: input.offset() }));
  if (starts.some(({ key }, at) => at > 0 && isDeepStrictEqual(key, starts[at - 1].key)))
    throw malformed('its index lists a name twice');
  const lastEnd = input.offset();
  const type = input.byte();
  const entries = starts.map(({ key, start }, at) => ({ key, start, end: starts.at(at + 1)?.start ?? lastEnd }));
  if (type > NODE.leafSeries || entries.some(({ start, end }) => start >= end || end > limit)) {
    throw malformed('a node of its index is not one');
  }
  return { entries, isLeaf: type !== innerType };
}

/** No points, and yet times. The C++ library may leave those of an earlier chunk, so that alone is no fault. */
function hasTimesButNoCount({ statistics: { count, first, last } }: Series): boolean {
  return count === 0 && first <= last;
}

function readSeries(input: Input): Series {
  const [flags, name, type, listBytes] = [input.byte(), input.name(), readType(input), input.varint()];
  // Not every writer puts the kind of a series among its flags, so that is left for its chunks to say.
  const hasOneChunk = (flags & ~KIND_MASK) === 0;
  const statistics = readStatistics(input, type);
  const end = input.at + listBytes;
  const offsets: number[] = [];
  const starts: number[] = [];
  let count = 0;
  while (input.at < end) {
    offsets.push(input.offset());
    starts.push(input.at);
    count += (hasOneChunk ? statistics : readStatistics(input, type)).count;
  }
  if (input.at !== end || count !== statistics.count) {
    throw malformed(`the chunks of ${name || 'a time column'} do not add up`);
  }
  const statisticsAt = (place: number): Statistics =>
    hasOneChunk ? statistics : readStatistics(new Input(input.bytes.subarray(starts[place])), type);
  return { name, type, statistics, offsets, statisticsAt };
}

function readTableSchema(input: Input): TableSchema {
  const columns: ColumnSchema[] = [];
  let timeColumn = 'time';
  input.list(input.varint(), () => {
    const [name, type] = [input.name(input.int()), readType(input)];
    input.skip(2); // the encoding and the compressor
    input.list(input.int() * 2, () => input.text(input.int()));
    const category = input.int();
    if (category === CATEGORY.time) timeColumn = name;
    else if (category === CATEGORY.tag) columns.push({ name, type: 'STRING', role: 'tag' });
    else if (category === CATEGORY.field && type !== 'VECTOR') columns.push({ name, type });
  });
  return { timeColumn, columns };
}

/** Reads the end of the file's metadata: the bloom filter, and properties. */
function refuseEncryption(input: Input): void {
  if (input.left > 0 && input.take(input.varint()).length > 0) input.list(2, () => input.varint());
  if (input.left === 0) return;
  const properties = new Map(input.list(input.signedVarint(), () => [input.text(), input.text()] as const));
  if ((properties.get('encryptLevel') ?? '0') !== '0') throw unsupported('encryption');
}

function notClosed(): Error {
  return damaged('the TsFile is cut short, or was never closed', "If it is a server's, run flush and copy it again.");
}
