import { type Batch, sliceBatch, timeColumn } from '../../model/batch.js';
import {
  type BytesColumn,
  bytesOf,
  type Column,
  type Int32Column,
  type Int64Column,
  wordsOf,
} from '../../model/column.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { compareTimes } from '../../model/row-key.js';
import { SortedRows } from '../../pipeline/sorting/sorted-rows.js';
import { type DevicePool, poolTable } from './device-pools.js';

/** While rows are sorted, these follow the pool's columns: the time, the line and the number of the file. */
const CARRIED: readonly Pick<ColumnSchema, 'type'>[] = [{ type: 'INT64' }, { type: 'INT32' }, { type: 'INT32' }];

/** Less than is usual, since the sink may sort too. */
const SORTED_BYTES = 4 << 20;

/** Passes on the batches of other entities, and then gives those of the pools' devices, one device after another. */
export async function* byDevice(
  batches: AsyncIterable<Batch>,
  pools: Iterable<DevicePool>,
  signal: AbortSignal,
): AsyncGenerator<Batch> {
  const rows = new PooledRows(pools, signal);
  try {
    for await (const batch of batches) if (!(await rows.take(batch))) yield batch;
    yield* rows.read();
  } finally {
    await rows.close();
  }
}

/** Sorts by device and then by arrival. So it merges no rows, and a repeated time is still the sink's to settle. */
class PooledRows {
  private readonly sorted: SortedRows;
  /** By the entity of each pool. */
  private readonly pools: Map<Entity, { readonly pool: DevicePool; readonly carrier: Entity }> = new Map();
  private readonly files: string[] = [];
  private readonly filled: Set<Entity> = new Set();
  private arrived: number = 0;

  constructor(pools: Iterable<DevicePool>, signal: AbortSignal) {
    this.sorted = new SortedRows('first', signal, { mostBytes: SORTED_BYTES });
    for (const pool of pools) {
      const columns = [...pool.entity.columns, ...CARRIED].map((column, at) => ({ ...column, name: String(at) }));
      this.pools.set(pool.entity, { pool, carrier: poolTable(pool.entity.name, columns) });
    }
  }

  /** False if the batch is of no pool. */
  async take({ entity, times, columns, readFrom }: Batch): Promise<boolean> {
    const carrier = this.pools.get(entity)?.carrier;
    if (!carrier) return false;
    const { file, lines } = readFrom as NonNullable<Batch['readFrom']>;
    if (this.files.at(-1) !== file) this.files.push(file);
    const carried: Column[] = [
      timeColumn(times),
      { type: 'INT32', values: lines },
      { type: 'INT32', values: new Int32Array(times.length).fill(this.files.length - 1) },
    ];
    this.filled.add(entity);
    await this.sorted.addBatch({
      entity: carrier,
      times: this.arrivals(times.length),
      columns: [...columns, ...carried],
    });
    return true;
  }

  async *read(): AsyncGenerator<Batch> {
    await this.sorted.finish();
    for (const entity of this.filled) {
      const { pool, carrier } = this.pools.get(entity) as { pool: DevicePool; carrier: Entity };
      for await (const batch of this.sorted.read(carrier)) yield* this.split(batch, pool);
    }
  }

  close(): Promise<void> {
    return this.sorted.close();
  }

  private arrivals(rows: number): BigInt64Array {
    const numbers = new BigInt64Array(rows);
    const words = wordsOf(numbers);
    for (let row = 0; row < rows; row++, this.arrived++) {
      words[2 * row] = this.arrived;
      words[2 * row + 1] = this.arrived / 2 ** 32;
    }
    return numbers;
  }

  /** A batch for each run of rows of one device and file whose times ascend. */
  private *split(batch: Batch, { members }: DevicePool): Generator<Batch> {
    const width = batch.columns.length - CARRIED.length - 1;
    const [tag, { values: times }, { values: lines }, { values: files }] = batch.columns.slice(width) as [
      BytesColumn,
      Int64Column,
      Int32Column,
      Int32Column,
    ];
    const [columns, words, numbers] = [batch.columns.slice(0, width), wordsOf(times), bytesOf(tag.bytes)];
    const memberAt = (row: number): number => numbers.readInt32BE(tag.offsets[row]);
    for (let start = 0, end = 1; start < times.length; start = end++) {
      const [member, file] = [memberAt(start), files[start]];
      while (
        end < times.length &&
        memberAt(end) === member &&
        files[end] === file &&
        compareTimes(words, end - 1, words, end) < 0
      )
        end++;
      const readFrom = { file: this.files[file], lines };
      yield sliceBatch({ entity: members[member], times, columns, readFrom }, start, end);
    }
  }
}
