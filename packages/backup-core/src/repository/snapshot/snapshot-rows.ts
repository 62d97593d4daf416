import { type Batch, concatBatches, countPoints, projectBatch, sliceBatch, takeBatchRows } from '../../model/batch.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { DeviceStream } from '../../model/device-stream.js';
import type { Entity } from '../../model/entity.js';
import { gathered } from '../../model/gather.js';
import { mergeByKey } from '../../model/merge.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { deviceAt, deviceStarts, type RowKey, startingAt } from '../../model/row-key.js';
import { between, intersect, isAllTime } from '../../model/time-set.js';
import type { ReadRequest } from '../../pipeline/source.js';
import type { Selection } from '../../selection/selection.js';
import type { RowChoice } from '../../tsfiles/merged-reader.js';
import type { LocatedEntities, ServerFileSet } from '../../tsfiles/server-file-set.js';
import { damaged } from '../../util/errors.js';
import { type BackupReading, readEntries } from '../read/backup-tasks.js';
import type { ChosenEntry } from '../read/chosen-entries.js';

/** The rows of a snapshot as its server would have given them: its TsFiles, merged with the blocks that complete them. */
export class SnapshotRows {
  constructor(
    private readonly files: ServerFileSet,
    private readonly selection: Selection,
    private readonly reading: Pick<BackupReading, 'withExpired' | 'skipsDamaged'>,
  ) {}

  /** A table's roster is among the entries if the table is. */
  async *read(entries: readonly ChosenEntry[], { starts, signal }: ReadRequest): AsyncGenerator<Batch> {
    const wanted = new Set(entries.filter((_, index) => starts?.[index] !== 'skip').map(({ chosen }) => chosen.name));
    const entities = entries.map(({ chosen }) => chosen).filter(({ name }) => wanted.has(name));
    const located = await this.files.locate(entities, this.selection.times, signal);
    const find = (kind: Entity['kind'], name: string): ChosenEntry | undefined =>
      entries.find(({ chosen }) => chosen.kind === kind && chosen.name === name);

    for (const [index, entry] of entries.entries()) {
      const after = starts?.[index];
      const { kind, name } = entry.chosen;
      if (after === 'skip') continue;
      const table = kind === 'roster' ? find('table', name) : undefined;
      const roster = kind === 'table' ? find('roster', name) : undefined;
      const reading = { located, signal };
      if (table) yield* startingAt(this.devicesWithoutRows(entry, table, reading), after);
      else if (roster) yield* this.tableRows(entry, roster, after, reading);
      else yield* this.counted(entry, this.rowsOf(entry, entry.chosen, { after }, reading), after);
    }
  }

  /** In the shape of `entity`, and with null for any attribute. */
  private rowsOf(
    entry: ChosenEntry,
    entity: Entity,
    choice: RowChoice,
    { located, signal }: Reading,
  ): AsyncIterable<Batch> {
    const expiredBefore = this.reading.withExpired ? undefined : entry.record.extent?.expiredBefore;
    const times = intersect(this.selection.times, between(BigInt(expiredBefore ?? MIN_TIME), MAX_TIME));
    const ofFiles = located.reader.read(entity, located.holdings.get(entity.name) ?? [], { ...choice, times });
    if (entry.blocks.length === 0) return ofFiles;
    const ofBlocks = readEntries([{ ...entry, chosen: entity }], this.selection, { signal });
    return gathered(mergeByKey(rowsAfter(ofBlocks, choice.after), ofFiles));
  }

  /** A TsFile has no attributes. The roster of a snapshot has those of every device, and says which are chosen. */
  private async *tableRows(
    table: ChosenEntry,
    roster: ChosenEntry,
    after: RowKey | undefined,
    reading: Reading,
  ): AsyncGenerator<Batch> {
    const streams: DeviceStream[] = [];
    const openRoster = async (): Promise<DeviceStream> => {
      streams.push(await DeviceStream.open(this.blocksOf(roster, reading)));
      return streams[streams.length - 1];
    };
    try {
      const chosen = this.selection.tags.length > 0 ? await openRoster() : undefined;
      const labels = table.chosen.columns.some(({ role }) => role === 'attribute') ? await openRoster() : undefined;
      const hasDevice = chosen && (async (tags: DeviceKey) => (await chosen.seek(tags)) !== undefined);
      const rows = this.rowsOf(table, table.chosen, { after, hasDevice }, reading);
      for await (const batch of this.counted(table, rows, after))
        yield labels ? await withAttributes(batch, labels) : batch;
    } finally {
      for (const stream of streams) await stream.close();
    }
  }

  /** What a roster is in any other backup. */
  private async *devicesWithoutRows(roster: ChosenEntry, table: ChosenEntry, reading: Reading): AsyncGenerator<Batch> {
    const tagsAlone: Entity = { ...table.chosen, columns: table.chosen.columns.filter(({ role }) => role === 'tag') };
    const withRows = await DeviceStream.open(this.rowsOf(table, tagsAlone, { onlyFirstRows: true }, reading));
    try {
      for await (const batch of this.blocksOf(roster, reading)) {
        const idle: number[] = [];
        for (let row = 0; row < batch.times.length; row++)
          if (!(await withRows.seek(deviceAt(batch, row)))) idle.push(row);
        if (idle.length > 0) yield takeBatchRows(batch, Int32Array.from(idle));
      }
    } finally {
      await withRows.close();
    }
  }

  private blocksOf(entry: ChosenEntry, { signal }: Reading): AsyncIterable<Batch> {
    return readEntries([entry], this.selection, { signal });
  }

  /** An entity that is read whole must come to the points that its files were seen to hold. */
  private async *counted(
    entry: ChosenEntry,
    batches: AsyncIterable<Batch>,
    after: RowKey | undefined,
  ): AsyncGenerator<Batch> {
    const { record, entity, chosen } = entry;
    let points = 0;
    for await (const batch of batches) {
      points += countPoints(batch);
      yield batch;
    }
    const { times, tags } = this.selection;
    const isWhole = !after && isAllTime(times) && tags.length === 0 && chosen.columns.length === entity.columns.length;
    const least = isWhole && record.extent?.expiredBefore === undefined ? (record.extent?.least ?? 0) : 0;
    if (points < least && !this.reading.skipsDamaged)
      throw damaged(`${entity.name} has ${points} points in the snapshot's files, and should have ${least} or more`);
  }
}

interface Reading {
  readonly located: LocatedEntities;
  readonly signal: AbortSignal;
}

/** The row that `after` names may be in the files, and not among these. */
async function* rowsAfter(batches: AsyncIterable<Batch>, after: RowKey | undefined): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const isLater = (row: number): boolean => {
      const order = compareDevices(deviceAt(batch, row), after?.tags ?? []);
      return !after || order > 0 || (order === 0 && batch.times[row] > after.time);
    };
    let row = isLater(batch.times.length - 1) ? 0 : batch.times.length;
    while (row < batch.times.length && !isLater(row)) row++;
    if (row < batch.times.length) yield sliceBatch(batch, row);
  }
}

async function withAttributes(batch: Batch, roster: DeviceStream): Promise<Batch> {
  const starts = deviceStarts(batch);
  const devices: Batch[] = [];
  const picks = new Int32Array(batch.times.length).fill(NO_ROW);
  for (let run = 1; run < starts.length; run++) {
    const device = await roster.seek(deviceAt(batch, starts[run - 1]));
    if (!device) continue;
    picks.fill(devices.length, starts[run - 1], starts[run]);
    devices.push(sliceBatch(device, 0, 1));
  }
  if (devices.length === 0) return batch;
  const labels = projectBatch(concatBatches(devices), batch.entity).columns;
  const columns = batch.columns.map((column, index) =>
    batch.entity.columns[index].role === 'attribute' ? takeRows(labels[index], picks) : column,
  );
  return { ...batch, columns };
}
