import { type Batch, batchBytes, concatBatches } from './batch.js';

const GATHERED_BYTES = 256 << 10;
/** A batch has a cost of its own, which counts when many small ones are gathered. */
const COLUMN_OVERHEAD_BYTES = 256;

/** Joins small batches of one entity, such as those of a table's many devices, until either size is reached. */
export async function* gathered(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  full: { readonly rows: number; readonly bytes: number } = { rows: Infinity, bytes: GATHERED_BYTES },
): AsyncGenerator<Batch> {
  let held: Batch[] = [];
  let [rows, bytes] = [0, 0];
  for await (const batch of batches) {
    held.push(batch);
    rows += batch.times.length;
    bytes += batchBytes(batch) + (batch.columns.length + 1) * COLUMN_OVERHEAD_BYTES;
    if (rows < full.rows && bytes < full.bytes) continue;
    yield concatBatches(held);
    [held, rows, bytes] = [[], 0, 0];
  }
  if (held.length > 0) yield concatBatches(held);
}
