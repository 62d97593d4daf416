import { type Batch, batchBytes, concatBatches, sliceBatch } from '../../model/batch.js';
import { MOST_SPARSE_CELLS, SPARSE_CELLS } from '../../model/sparse-cells.js';
import { appendTo } from '../../util/collections.js';

const BUNDLE_BYTES = 1 << 20;
/** One batch may be this large before it is cut: cutting a wide device's rows thin costs the server dearly. */
const BATCH_BYTES = 4 << 20;
const BUNDLE_ENTITIES = 200;
/** Keeps a throttled job's writes small and even. */
const BUNDLE_MS = 200;

/** Gathers batches into what one request should carry: a batch for each of some entities. */
export async function* bundlesOf(batches: AsyncIterable<Batch>): AsyncGenerator<Batch[]> {
  const pieces = new Map<Batch['entity'], Batch[]>();
  let bytes = 0;
  let begunMs = performance.now();
  const take = (): Batch[] => {
    const bundle = [...pieces.values()].map(concatBatches);
    pieces.clear();
    bytes = 0;
    return bundle;
  };
  for await (const whole of batches) {
    // Sparse rows are mostly sent by series, which takes no room for their nulls.
    const cells = whole.times.length * whole.columns.length;
    const staysWhole = cells <= MOST_SPARSE_CELLS && whole.columns.some((column) => SPARSE_CELLS.has(column));
    for (const batch of staysWhole ? [whole] : cutToSize(whole)) {
      appendTo(pieces, batch.entity, batch);
      bytes += batchBytes(batch);
      if (bytes < BUNDLE_BYTES && pieces.size < BUNDLE_ENTITIES && performance.now() - begunMs < BUNDLE_MS) continue;
      yield take();
      begunMs = performance.now();
    }
  }
  if (pieces.size > 0) yield take();
}

export function cutToSize(batch: Batch): Batch[] {
  const rows = batch.times.length;
  if (rows === 1 || batchBytes(batch) <= BATCH_BYTES) return [batch];
  return [sliceBatch(batch, 0, rows >> 1), sliceBatch(batch, rows >> 1)].flatMap(cutToSize);
}
