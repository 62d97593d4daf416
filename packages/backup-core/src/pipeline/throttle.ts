import { defer, map } from 'rxjs';
import { type Batch, batchBytes, countPoints, sliceBatch } from '../model/batch.js';
import { parseRate, RateLimit } from '../util/rate.js';
import { wrapReads } from './shortcut.js';
import type { Read } from './source.js';
import type { Stage } from './stages.js';
import type { FileThrottle } from './whole-files.js';

/** Holds a job to a rate: a number of points a second, or bytes of values a second such as `20MB`. */
export function throttle(maxRate: string | number): Stage {
  const rate = parseRate(maxRate);
  const weigh = rate.unit === 'points' ? countPoints : batchBytes;
  return (slices) =>
    defer(() => {
      const limit = new RateLimit(rate.perSecond);
      const ofFiles: FileThrottle = (moved, signal) => limit.spend(moved[rate.unit], signal);
      async function* slowed(batches: AsyncIterable<Batch>, signal: AbortSignal): AsyncGenerator<Batch> {
        for await (const batch of batches) {
          const rows = batch.times.length;
          const step = Math.ceil(rows / Math.max(1, weigh(batch) / limit.portion));
          for (let start = 0; start < rows; start += step) {
            const portion = sliceBatch(batch, start, Math.min(rows, start + step));
            await limit.spend(weigh(portion), signal);
            yield portion;
          }
        }
      }
      const slow =
        (read: Read): Read =>
        (request) =>
          slowed(read(request), request.signal);
      return slices.pipe(map((slice) => wrapReads(slice, slow, ofFiles)));
    });
}
