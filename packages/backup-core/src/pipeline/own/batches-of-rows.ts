import { isDate } from 'node:util/types';
import { type Batch, placesByName } from '../../model/batch.js';
import { checkedColumn, describeCell, fitsType } from '../../model/checked-cells.js';
import { describeTime } from '../../model/describe.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { convertTime, type Precision } from '../../model/precision.js';
import { refused } from '../../util/errors.js';
import type { OwnRow } from './own-entities.js';

const MOST_ROWS = 8192;
const MOST_CELLS = 1 << 18;
const MOST_TEXT_BYTES = 4 << 20;

/** Gathers a program's rows into batches. `columns` are the entity's, under the names that the rows use. */
export async function* batchesOfRows(
  rows: AsyncIterable<OwnRow> | Iterable<OwnRow>,
  entity: Entity,
  columns: readonly ColumnSchema[],
  precision: Precision,
): AsyncGenerator<Batch> {
  const gatherer = new RowGatherer(entity, columns, precision);
  for await (const row of rows) {
    gatherer.add(row);
    if (gatherer.isFull) yield gatherer.take();
  }
  yield gatherer.take();
}

class RowGatherer {
  private readonly places: ReadonlyMap<string, number>;
  private readonly mostRows: number;
  private times: bigint[] = [];
  private cells: unknown[][];
  private textBytes: number = 0;

  constructor(
    private readonly entity: Entity,
    private readonly columns: readonly ColumnSchema[],
    private readonly precision: Precision,
  ) {
    this.places = placesByName(columns);
    this.mostRows = Math.min(MOST_ROWS, MOST_CELLS / columns.length);
    this.cells = columns.map(() => []);
  }

  get isFull(): boolean {
    return this.times.length >= this.mostRows || this.textBytes >= MOST_TEXT_BYTES;
  }

  add({ time, values }: OwnRow): void {
    if (typeof values !== 'object' || (values as unknown) === null)
      throw refused(`a row of ${this.entity.name} has no values`, 'Give each row as { time, values: { … } }.');
    const row = this.times.push(this.timeOf(time)) - 1;
    for (const cells of this.cells) cells.push(null);
    for (const name of Object.keys(values)) {
      const [place, value] = [this.places.get(name), values[name] ?? null];
      if (place === undefined)
        throw refused(`a row of ${this.entity.name} has ${name}, which is not among its columns`, 'Declare it there.');
      if (typeof value === 'string' || value instanceof Uint8Array) this.textBytes += value.length;
      // The program may use its buffer again for the next row.
      this.cells[place][row] = value instanceof Uint8Array ? Buffer.from(value) : value;
    }
  }

  take(): Batch {
    const { entity, times, cells, precision } = this;
    const columns = this.columns.map(({ name, type }, place) =>
      checkedColumn(type, cells[place], (row) => `${name} of ${entity.name} at ${describeTime(times[row], precision)}`),
    );
    [this.times, this.cells, this.textBytes] = [[], cells.map(() => []), 0];
    return { entity, times: BigInt64Array.from(times), columns };
  }

  private timeOf(time: OwnRow['time']): bigint {
    const ticks = isDate(time) ? this.ticksOf(time) : time;
    if (ticks !== undefined && fitsType('TIMESTAMP', ticks)) return BigInt(ticks);
    throw refused(
      `a row of ${this.entity.name} has ${describeCell(time)} for its time`,
      'Give a Date, a bigint of 64 bits, or a safe integer.',
    );
  }

  private ticksOf(date: Date): bigint | undefined {
    return Number.isNaN(date.getTime()) ? undefined : convertTime(BigInt(date.getTime()), 'ms', this.precision);
  }
}
