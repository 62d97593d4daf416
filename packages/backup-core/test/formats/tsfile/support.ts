import { tsFileFormat } from '../../../src/formats/tsfile/tsfile-format.js';
import type { Batch } from '../../../src/model/batch.js';
import { bytesAt, type Column, columnOf, isBytesColumn, type Value, valueAt } from '../../../src/model/column.js';
import { type Entity, tagIndexes } from '../../../src/model/entity.js';
import { ALL_TIME } from '../../../src/model/time-set.js';
import type { RandomAccessFile } from '../../../src/stores/random-access.js';
import { Deletions } from '../../../src/tsfiles/deletions.js';
import { ServerFileSet } from '../../../src/tsfiles/server-file-set.js';
import { openTsFile, type TsFileOptions } from '../../../src/tsfiles/tsfile-reader.js';
import { collect } from '../../../src/util/async.js';
import { encodeFile, fileOver } from '../conformance.js';

export async function tsFileOf(batches: Batch[]): Promise<Buffer> {
  return (await encodeFile(tsFileFormat, batches, { precision: 'ms' })).bytes;
}

export async function readTsFile(bytes: Buffer, options: TsFileOptions = { database: 'db' }) {
  const contents = await openTsFile(fileOver(bytes), options);
  const entities = await collect(contents.entities());
  return { entities, batches: await collect(contents.read(entities, new AbortController().signal)) };
}

/** The rows of these entities, found as a snapshot finds them: by name, without listing the file. */
export async function lookUp(
  oldestFirst: RandomAccessFile[],
  database: string,
  entities: Entity[],
  times = ALL_TIME,
): Promise<Batch[]> {
  const readDeletions = async () => new Deletions([]);
  const files = new ServerFileSet(
    oldestFirst.map((bytes, version) => ({
      name: `file ${version}`,
      record: { database, isSequence: false, version },
      bytes,
      devices: 1,
      readDeletions,
    })),
  );
  const { reader, holdings } = await files.locate(entities, times, new AbortController().signal);
  const batches: Batch[] = [];
  for (const entity of entities)
    batches.push(...(await collect(reader.read(entity, holdings.get(entity.name) ?? [], { times }))));
  return batches;
}

/** Each row is its time, and then its cells. */
export function batchOf(entity: Entity, rows: Value[][]): Batch {
  const cells = (index: number) => rows.map((row) => row[index]);
  return {
    entity,
    times: BigInt64Array.from(cells(0), (time) => BigInt(time as number)),
    columns: entity.columns.map(({ type }, index) => columnOf(type, cells(index + 1))),
  };
}

export function cellText(column: Column, row: number): string {
  if (isBytesColumn(column)) return bytesAt(column, row).toString('hex');
  return Object.is(column.values[row], -0) ? '-0' : String(column.values[row]);
}

/** A line for each point, and for each row of a table, sorted. Of two values for one point, the later is kept. */
export function pointsOf(batches: readonly Batch[]): string[] {
  const points = new Map<string, string>();
  for (const { entity, times, columns } of batches) {
    times.forEach((time, row) => {
      const place = JSON.stringify([entity.name, ...tagIndexes(entity).map((index) => valueAt(columns[index], row))]);
      if (entity.kind === 'table') points.set(`${place} ${time}`, 'row');
      entity.columns.forEach(({ name, type, role }, index) => {
        if (role === 'tag' || columns[index].nulls?.[row]) return;
        points.set(`${place} ${time} ${name}`, `${type} ${cellText(columns[index], row)}`);
      });
    });
  }
  return Array.from(points, ([point, value]) => `${point} = ${value}`).sort();
}
