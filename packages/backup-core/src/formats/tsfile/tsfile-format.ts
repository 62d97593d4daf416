import type { Batch } from '../../model/batch.js';
import type { Entity, Table } from '../../model/entity.js';
import type { FileEncoder, Format } from '../format.js';
import { decodeTsFileBlock } from './block-decoder.js';
import { encodeGroups, type EncodedGroups } from './block-encoder.js';
import { Output } from './bytes.js';
import { ChunkLog, describeGroup, type LoggedChunk } from './chunk-log.js';
import { IndexWriter } from './index-writer.js';
import { type DeviceId, HEAD_BYTES, MAGIC, PART_MARKER, writeDeviceId } from './layout.js';

const VERSION = 4;

/** A chunk of another file, with its header. */
export interface EncodedChunk extends Omit<LoggedChunk, 'offset'> {
  readonly bytes: Uint8Array;
}

export class TsFileEncoder implements FileEncoder {
  readonly escapes: number = 0;
  private readonly log: ChunkLog = new ChunkLog();
  private readonly tables: Map<string, Table> = new Map();
  private size: number = HEAD_BYTES;

  header(): Uint8Array {
    return Buffer.concat([MAGIC, Buffer.of(VERSION)]);
  }

  async block(batch: Batch): Promise<Uint8Array> {
    const entity = withoutAttributes(batch.entity);
    return this.add(entity, await encodeGroups({ ...batch, entity }));
  }

  /** In place of a block: one that was encoded elsewhere. */
  add(entity: Entity, { bytes, groups }: EncodedGroups): Uint8Array {
    if (entity.kind !== 'device') this.addTable(entity);
    for (const group of groups) this.log.addGroup(group, this.size);
    this.size += bytes.length;
    return bytes;
  }

  /** In place of a block: some chunks of one device, as they are. */
  copiedGroup(entity: Entity, id: DeviceId, chunks: readonly EncodedChunk[]): Uint8Array {
    const header = new Output();
    header.byte(PART_MARKER.chunkGroup);
    writeDeviceId(header, id);
    let offset = header.length;
    const logged: LoggedChunk[] = [];
    for (const { bytes, ...chunk } of chunks) {
      logged.push({ ...chunk, offset });
      offset += bytes.length;
    }
    const bytes = Buffer.concat([header.written(), ...chunks.map((chunk) => chunk.bytes)]);
    return this.add(entity, { bytes, groups: [describeGroup(id, logged)] });
  }

  footer(): Iterable<Uint8Array> {
    return new IndexWriter(this.log, [...this.tables.values()], this.size).pieces();
  }

  private addTable(table: Table): void {
    const known = this.tables.get(table.table) ?? table;
    if (table.kind === 'roster') throw new Error(`a TsFile cannot hold devices of ${table.name} that have no rows`);
    if (known !== table && shapeOf(known) !== shapeOf(table)) {
      throw new Error(`one TsFile cannot hold both ${known.name} and another ${table.name}`);
    }
    this.tables.set(table.table, table);
  }
}

/** A TsFile knows no attributes, so they are stored as fields. The manifest says which they are. */
function withoutAttributes(entity: Entity): Entity {
  if (!entity.columns.some(({ role }) => role === 'attribute')) return entity;
  return {
    ...entity,
    columns: entity.columns.map((column) =>
      column.role === 'attribute' ? { name: column.name, type: column.type } : column,
    ),
  };
}

function shapeOf({ name, timeColumn, columns }: Table): string {
  return JSON.stringify([name, timeColumn, columns.map((column) => [column.name, column.type, column.role])]);
}

/** Version 4 of Apache TsFile. A file takes devices or the tables of one database. */
export const tsFileFormat: Format = {
  extension: '.tsfile',

  createEncoder: () => new TsFileEncoder(),
  decode: async (block) => ({
    ...(await decodeTsFileBlock({ ...block, entity: withoutAttributes(block.entity) })),
    entity: block.entity,
  }),
};
