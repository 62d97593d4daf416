import { type Batch, batchBytes, concatBatches } from './batch.js';

const GATHERED_BYTES = 256 << 10;
/** A batch has a cost of its own, which counts when many small ones are gathered. */
const COLUMN_OVERHEAD_BYTES = 256;

/** Joins small batches of one entity, such as those of a table's many devices. */
export async function* gathered(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  let held: Batch[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    held.push(batch);
    bytes += batchBytes(batch) + (batch.columns.length + 1) * COLUMN_OVERHEAD_BYTES;
    if (bytes < GATHERED_BYTES) continue;
    yield concatBatches(held);
    [held, bytes] = [[], 0];
  }
  if (held.length > 0) yield concatBatches(held);
}
