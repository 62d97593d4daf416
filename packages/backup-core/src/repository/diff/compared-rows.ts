import { type Batch, batchBytes } from '../../model/batch.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { ALL_TIME, covers, type TimeSet } from '../../model/time-set.js';
import { appendTo } from '../../util/collections.js';

const MOST_BYTES = 12 << 20;
/** What a column takes beside its values. */
const COLUMN_BYTES = 200;

interface Compared {
  readonly times: TimeSet;
  readonly batches: readonly Batch[];
}

/** The rows that a comparison has read from a snapshot, while they are few. A few rows of a large file cost its whole chunks. */
export class ComparedRows {
  private readonly byEntity: Map<string, Compared> = new Map();
  private bytes: number = 0;

  /** `batches` are all the rows of the entities at these times. */
  async *note(entities: readonly Entity[], times: TimeSet, batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    const read = new Map<string, Batch[]>();
    for await (const batch of batches) {
      this.bytes += batchBytes(batch) + COLUMN_BYTES * batch.columns.length;
      if (this.bytes <= MOST_BYTES) appendTo(read, entityKey(batch.entity), batch);
      yield batch;
    }
    if (this.bytes > MOST_BYTES) return;
    for (const key of entities.map(entityKey)) this.byEntity.set(key, { times, batches: read.get(key) ?? [] });
  }

  /** Outside these, the snapshots have the same rows. */
  timesOf(entity: Entity): TimeSet {
    return this.byEntity.get(entityKey(entity))?.times ?? ALL_TIME;
  }

  /** All the entity's rows at these times, and perhaps more. Undefined if they were not kept. */
  rowsOf(entity: Entity, times: TimeSet): Batch[] | undefined {
    const compared = this.byEntity.get(entityKey(entity));
    if (!compared || !times.every((range) => covers(compared.times, range))) return undefined;
    return compared.batches.map((batch) => ({ ...batch, entity }));
  }
}
