import { batchBytes, countPoints, sliceBatch } from '../model/batch.js';
import { parseRate, RateLimit } from '../util/rate.js';
import { mapReads, type Stage } from './stages.js';

/** Holds a job to a rate: a number of points a second, or bytes of values a second such as `20MB`. */
export function throttle(maxRate: string | number): Stage {
  const rate = parseRate(maxRate);
  const weigh = rate.unit === 'points' ? countPoints : batchBytes;
  return mapReads(() => {
    const limit = new RateLimit(rate.perSecond);
    return async function* (slice, request) {
      for await (const batch of slice.read(request)) {
        const rows = batch.times.length;
        const step = Math.ceil(rows / Math.max(1, weigh(batch) / limit.portion));
        for (let start = 0; start < rows; start += step) {
          const portion = sliceBatch(batch, start, Math.min(rows, start + step));
          await limit.spend(weigh(portion), request.signal);
          yield portion;
        }
      }
    };
  });
}
