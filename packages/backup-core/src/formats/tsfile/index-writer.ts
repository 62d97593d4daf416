import { chunksOf } from '../../util/async.js';
import type { Table } from '../../model/entity.js';
import { BloomFilter } from './bloom-filter.js';
import { Input, Output } from './bytes.js';
import type { ChunkLog, LoggedChunk, LoggedDevice } from './chunk-log.js';
import { COMPRESSOR } from './compression.js';
import { ENCODINGS, usualEncoding } from './encodings/values.js';
import { CATEGORY, MAGIC, PART_MARKER, NODE, SEVERAL_CHUNKS, typeCode, writeDeviceId } from './layout.js';
import { mergeStatistics, writeStatistics } from './statistics.js';

/** The most children of a node, and series under one entry of a leaf. */
const DEGREE = 256;
const PIECE_BYTES = 1 << 20;
const PROPERTIES = { encryptLevel: '0', encryptType: 'org.apache.tsfile.encrypt.UNENCRYPTED', encryptKey: '' };

/** A node that is yet to be written, and the name or device that its parent lists it under. */
interface Node {
  readonly key: Buffer;
  readonly bytes: Buffer;
}

interface Entry {
  readonly key: Buffer;
  readonly offset: number;
}

/** Writes all that follows the chunks, in the order that the Java library does, since its readers count on that. */
export class IndexWriter {
  private readonly output: Output = new Output();
  private readonly scratch: Output = new Output();
  private readonly filter: BloomFilter;
  private handedOut: number;

  /** `start` is where the chunks end. */
  constructor(
    private readonly log: ChunkLog,
    private readonly tables: readonly Table[],
    private readonly start: number,
  ) {
    this.handedOut = start;
    this.filter = new BloomFilter(log.chunks);
  }

  *pieces(): Generator<Uint8Array> {
    const { output } = this;
    output.byte(PART_MARKER.index);
    const deviceNodes = new Output();
    const deviceCounts = new Map<string, number>();
    for (const device of this.log.devices()) {
      const root = this.writeDevice(device);
      writeDeviceId(this.scratch, device.id);
      for (const part of [Buffer.from(this.scratch.take()), root.bytes]) {
        deviceNodes.varint(part.length);
        deviceNodes.copy(part);
      }
      deviceCounts.set(device.id[0], (deviceCounts.get(device.id[0]) ?? 0) + 1);
      if (output.length >= PIECE_BYTES) yield this.piece();
    }
    const waiting = new Input(deviceNodes.written());
    const nextDevice = (): Node => ({ key: waiting.take(waiting.varint()), bytes: waiting.take(waiting.varint()) });
    const roots = new Map<string, Node>();
    for (const [table, count] of deviceCounts) {
      const leaves: Node[] = [];
      for (let left = count; left > 0; left -= DEGREE) {
        leaves.push(this.writeChildren(waiting.list(Math.min(left, DEGREE), nextDevice), NODE.leafDevice));
        if (output.length >= PIECE_BYTES) yield this.piece();
      }
      roots.set(table, this.writeLevels(leaves, NODE.innerDevice));
    }
    this.writeFileMetadata(roots);
    yield this.piece();
  }

  private get position(): number {
    return this.handedOut + this.output.length;
  }

  private piece(): Buffer {
    this.handedOut = this.position;
    return Buffer.from(this.output.take());
  }

  private writeDevice({ id, series }: LoggedDevice): Node {
    const path = id.map(String).join('.');
    const timeChunks = series.get('')?.().length;
    const sorted = [...series].sort(([one], [other]) => (one < other ? -1 : 1));
    const leaves = chunksOf(chunksOf(sorted, DEGREE), DEGREE).map((groups) => {
      const entries = groups.map((group): Entry => {
        const offset = this.position;
        for (const [name, chunksOfSeries] of group) {
          const own = chunksOfSeries();
          // Readers pair the chunks of an aligned device by their places in these lists.
          const fits = timeChunks ? own.length === timeChunks : true;
          if (!fits || own.some(({ type, kind }) => type !== own[0].type || kind !== own[0].kind)) {
            throw new Error(`the blocks of ${path} in one TsFile differ in their columns`);
          }
          this.filter.add(`${path}.${name}`);
          this.writeSeries(own);
        }
        this.scratch.text(group[0][0]);
        return { key: Buffer.from(this.scratch.take()), offset };
      });
      return this.nodeOf(entries, NODE.leafSeries);
    });
    return this.writeLevels(leaves, NODE.innerSeries);
  }

  private writeSeries(chunks: readonly LoggedChunk[]): void {
    const { output, scratch } = this;
    const [{ kind, name, type }] = chunks;
    for (const { offset, statistics } of chunks) {
      scratch.offset(offset);
      if (chunks.length > 1) writeStatistics(scratch, type, statistics);
    }
    output.byte(kind | (chunks.length > 1 ? SEVERAL_CHUNKS : 0));
    output.text(name);
    output.byte(typeCode(type));
    output.varint(scratch.length);
    writeStatistics(output, type, chunks.map(({ statistics }) => statistics).reduce(mergeStatistics));
    output.copy(scratch.written());
    scratch.clear();
  }

  /** Writes level upon level until one node is left, which is not written. */
  private writeLevels(nodes: readonly Node[], type: number): Node {
    while (nodes.length > 1) nodes = chunksOf(nodes, DEGREE).map((children) => this.writeChildren(children, type));
    return nodes[0];
  }

  /** Gives their parent. */
  private writeChildren(children: readonly Node[], type: number): Node {
    const entries = children.map(({ key, bytes }): Entry => {
      const offset = this.position;
      this.output.copy(bytes);
      return { key, offset };
    });
    return this.nodeOf(entries, type);
  }

  /** A node over what was written last. */
  private nodeOf(entries: readonly Entry[], type: number): Node {
    const { scratch } = this;
    scratch.varint(entries.length);
    for (const { key, offset } of entries) {
      scratch.copy(key);
      scratch.offset(offset);
    }
    scratch.offset(this.position);
    scratch.byte(type);
    return { key: entries[0].key, bytes: Buffer.from(scratch.take()) };
  }

  private writeFileMetadata(roots: ReadonlyMap<string, Node>): void {
    const { output } = this;
    const start = this.position;
    output.varint(roots.size);
    for (const [table, root] of roots) {
      output.text(table);
      output.copy(root.bytes);
    }
    output.varint(this.tables.length);
    for (const table of this.tables) writeTableSchema(output, table);
    output.offset(this.start);
    this.filter.write(output);
    output.signedVarint(Object.keys(PROPERTIES).length);
    for (const text of Object.entries(PROPERTIES).flat()) output.text(text);
    output.int(this.position - start);
    output.copy(MAGIC);
  }
}

function writeTableSchema(output: Output, { table, timeColumn, columns }: Table): void {
  // Older libraries know no time column, so it is listed only where its name is not the usual one.
  const listed = timeColumn === 'time' ? [] : [{ name: timeColumn, type: 'TIMESTAMP', role: 'time' } as const];
  output.text(table);
  output.varint(listed.length + columns.length);
  for (const { name, type, role } of [...listed, ...columns]) {
    const nameBytes = Buffer.from(name);
    output.int(nameBytes.length);
    output.copy(nameBytes);
    output.byte(typeCode(type));
    output.byte(ENCODINGS.indexOf(usualEncoding(type)));
    output.byte(COMPRESSOR.LZ4);
    output.int(0); // properties
    output.int(CATEGORY[role ?? 'field']);
  }
}
