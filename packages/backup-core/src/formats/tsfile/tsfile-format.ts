import { isUtf8 } from 'node:buffer';
import { type Batch, sliceBatch } from '../../model/batch.js';
import { bytesAt, type BytesColumn } from '../../model/column.js';
import { type Entity, type Table, tagIndexes } from '../../model/entity.js';
import { refused } from '../../util/errors.js';
import { deviceStarts } from '../../model/row-key.js';
import { emptyRows } from '../../model/column-rows.js';
import type { Pack } from '../../codecs/codecs.js';
import type { FileEncoder, Format } from '../format.js';
import { decodeTsFileBlock } from './block-decoder.js';
import { Output } from './bytes.js';
import { ChunkLog, type LoggedChunk } from './chunk-log.js';
import { writeChunk } from './chunk-writer.js';
import { loadPagePacker } from './compression.js';
import { IndexWriter } from './index-writer.js';
import {
  type DeviceId,
  KIND,
  MAGIC,
  PART_MARKER,
  storedName,
  tableDeviceId,
  treeDeviceId,
  writeDeviceId,
} from './layout.js';
import { type Points, withoutNulls } from './points.js';

const VERSION = 4;

/** Shared, so that many open files cost no buffer each. A block is encoded in one go. */
const output = new Output();

/** A chunk of another file, with its header. */
export interface EncodedChunk extends Omit<LoggedChunk, 'offset'> {
  readonly bytes: Uint8Array;
}

export class TsFileEncoder implements FileEncoder {
  readonly escapes: number = 0;
  private readonly log: ChunkLog = new ChunkLog();
  private readonly tables: Map<string, Table> = new Map();
  private size: number = MAGIC.length + 1;

  header(): Uint8Array {
    return Buffer.concat([MAGIC, Buffer.of(VERSION)]);
  }

  async block(given: Batch): Promise<Uint8Array> {
    const batch = { ...given, entity: withoutAttributes(given.entity) };
    const pack = await loadPagePacker();
    output.clear();
    const { entity } = batch;
    if (entity.kind !== 'device') this.writeTableRows(pack, entity, batch);
    else if (entity.aligned) this.writeGroup(pack, treeDeviceId(entity.name), batch, true);
    else this.writeUnalignedRows(pack, batch);
    this.size += output.length;
    return Buffer.from(output.take());
  }

  /** In place of a block: some chunks of one device, as they are. */
  copiedGroup(entity: Entity, id: DeviceId, chunks: readonly EncodedChunk[]): Uint8Array {
    if (entity.kind !== 'device') this.addTable(entity);
    output.clear();
    output.byte(PART_MARKER.chunkGroup);
    writeDeviceId(output, id);
    const header = Buffer.from(output.take());
    this.size += header.length;
    const logged: LoggedChunk[] = [];
    for (const { bytes, ...chunk } of chunks) {
      logged.push({ ...chunk, offset: this.size });
      this.size += bytes.length;
    }
    this.log.addGroup(id, logged);
    return Buffer.concat([header, ...chunks.map(({ bytes }) => bytes)]);
  }

  footer(): Iterable<Uint8Array> {
    return new IndexWriter(this.log, [...this.tables.values()], this.size).pieces();
  }

  private writeTableRows(pack: Pack, table: Table, batch: Batch): void {
    this.addTable(table);
    const tagColumns = tagIndexes(table).map((index) => batch.columns[index] as BytesColumn);
    const starts = deviceStarts(batch);
    for (let run = 1; run < starts.length; run++) {
      const [start, end] = [starts[run - 1], starts[run]];
      const tags = tagColumns.map((column) => tagAt(table, column, start));
      this.writeGroup(pack, tableDeviceId(table.table, tags), sliceBatch(batch, start, end), true);
    }
  }

  private addTable(table: Table): void {
    const known = this.tables.get(table.table) ?? table;
    if (table.kind === 'roster') throw new Error(`a TsFile cannot hold devices of ${table.name} that have no rows`);
    if (known !== table && shapeOf(known) !== shapeOf(table)) {
      throw new Error(`one TsFile cannot hold both ${known.name} and another ${table.name}`);
    }
    this.tables.set(table.table, table);
  }

  /** A row without a value is in no chunk. Its time goes in an operation range, which other readers pass over. */
  private writeUnalignedRows(pack: Pack, batch: Batch): void {
    const { entity, times, columns } = batch;
    const empty = emptyRows(columns, times.length);
    if (empty.length < times.length) this.writeGroup(pack, treeDeviceId(entity.name), batch, false);
    for (const row of empty) {
      output.byte(PART_MARKER.operationRange);
      output.long(times[row]);
      output.long(times[row]);
    }
  }

  private writeGroup(pack: Pack, id: DeviceId, { entity, times, columns }: Batch, aligned: boolean): void {
    output.byte(PART_MARKER.chunkGroup);
    writeDeviceId(output, id);
    const chunks: LoggedChunk[] = [];
    const add = (kind: number, name: string, points: Points): void => {
      if (points.times.length === 0) return;
      const offset = this.size + output.length;
      const statistics = writeChunk(output, pack, kind, name, points);
      chunks.push({ kind, name, type: points.column?.type ?? 'VECTOR', offset, statistics });
    };
    if (aligned) add(KIND.times, '', { times });
    entity.columns.forEach(({ name, role }, index) => {
      if (role) return;
      const points = { times, column: columns[index] };
      add(aligned ? KIND.values : KIND.alone, storedName(entity, name), aligned ? points : withoutNulls(points));
    });
    this.log.addGroup(id, chunks);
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

function tagAt(table: Table, column: BytesColumn, row: number): string | null {
  if (column.nulls?.[row]) return null;
  const bytes = bytesAt(column, row);
  if (!isUtf8(bytes)) {
    throw refused(`a tag of ${table.name} is not UTF-8, which a TsFile cannot hold`, 'Choose another format.');
  }
  return bytes.toString();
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
