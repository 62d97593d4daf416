import { isUtf8 } from 'node:buffer';
import { type Batch, sliceBatch } from '../../model/batch.js';
import { emptyRows } from '../../model/column-rows.js';
import { bytesAt, type BytesColumn } from '../../model/column.js';
import { type Table, tagIndexes } from '../../model/entity.js';
import { deviceStarts } from '../../model/row-key.js';
import { refused } from '../../util/errors.js';
import { Output } from './bytes.js';
import { describeGroup, type GroupRecord, type LoggedChunk } from './chunk-log.js';
import { type ChunkStorage, writeChunk } from './chunk-writer.js';
import { loadPagePackers, type PagePackers } from './compression.js';
import { usualEncoding } from './encodings/values.js';
import { type DeviceId, KIND, PART_MARKER, storedName, tableDeviceId, treeDeviceId, writeDeviceId } from './layout.js';
import { type Points, withoutNulls } from './points.js';

/** Some chunk groups, which can stand anywhere in a file. */
export interface EncodedGroups {
  readonly bytes: Uint8Array;
  /** Their offsets count from the start of `bytes`. */
  readonly groups: readonly GroupRecord[];
}

const TIME_STORAGE: ChunkStorage = { encoding: 'TS_2DIFF', compressor: 'LZ4' };

/** Shared, so that many open files cost no buffer each. A block is encoded in one go. */
const output = new Output();

/** `storage` has one for each column. By default a column is stored as a server would. Columns with a role are left out. */
export async function encodeGroups(batch: Batch, storage?: readonly ChunkStorage[]): Promise<EncodedGroups> {
  const { entity } = batch;
  storage ??= entity.columns.map(({ type }) => ({ encoding: usualEncoding(type), compressor: 'LZ4' }));
  const packers = await loadPagePackers([TIME_STORAGE, ...storage].map(({ compressor }) => compressor));
  const writer = new GroupWriter(storage, packers);
  output.clear();
  if (entity.kind !== 'device') writer.writeTableRows(entity, batch);
  else if (entity.aligned) writer.writeGroup(treeDeviceId(entity.name), batch, true);
  else writer.writeUnalignedRows(batch);
  return { bytes: Buffer.from(output.take()), groups: writer.groups };
}

class GroupWriter {
  readonly groups: GroupRecord[] = [];

  constructor(
    private readonly storage: readonly ChunkStorage[],
    private readonly packers: PagePackers,
  ) {}

  writeTableRows(table: Table, batch: Batch): void {
    const tagColumns = tagIndexes(table).map((index) => batch.columns[index] as BytesColumn);
    const starts = deviceStarts(batch);
    for (let run = 1; run < starts.length; run++) {
      const [start, end] = [starts[run - 1], starts[run]];
      const tags = tagColumns.map((column) => tagAt(table, column, start));
      this.writeGroup(tableDeviceId(table.table, tags), sliceBatch(batch, start, end), true);
    }
  }

  /** A row without a value is in no chunk. Its time goes in an operation range, which other readers pass over. */
  writeUnalignedRows(batch: Batch): void {
    const { entity, times, columns } = batch;
    const empty = emptyRows(columns, times.length);
    if (empty.length < times.length) this.writeGroup(treeDeviceId(entity.name), batch, false);
    for (const row of empty) {
      output.byte(PART_MARKER.operationRange);
      output.long(times[row]);
      output.long(times[row]);
    }
  }

  writeGroup(id: DeviceId, { entity, times, columns }: Batch, aligned: boolean): void {
    output.byte(PART_MARKER.chunkGroup);
    writeDeviceId(output, id);
    const chunks: LoggedChunk[] = [];
    const add = (kind: number, name: string, storage: ChunkStorage, points: Points): void => {
      if (points.times.length === 0) return;
      const offset = output.length;
      const statistics = writeChunk(output, { kind, name, ...storage }, this.packers, points);
      chunks.push({ kind, name, type: points.column?.type ?? 'VECTOR', offset, statistics });
    };
    if (aligned) add(KIND.times, '', TIME_STORAGE, { times });
    entity.columns.forEach(({ name, role }, index) => {
      if (role) return;
      const points = { times, column: columns[index] };
      add(
        aligned ? KIND.values : KIND.alone,
        storedName(entity, name),
        this.storage[index],
        aligned ? points : withoutNulls(points),
      );
    });
    this.groups.push(describeGroup(id, chunks));
  }
}

function tagAt(table: Table, column: BytesColumn, row: number): string | null {
  if (column.nulls?.[row]) return null;
  const bytes = bytesAt(column, row);
  if (!isUtf8(bytes)) {
    throw refused(`a tag of ${table.name} is not UTF-8, which a TsFile cannot hold`, 'Choose another format.');
  }
  return bytes.toString();
}
