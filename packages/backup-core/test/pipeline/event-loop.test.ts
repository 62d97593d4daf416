import { expect, test } from '@jest/globals';
import { mapBatches } from '../../src/index.js';
import { finish, fromBatches, into, ramp, range } from '../support/memory.js';

test('a job whose steps need no I/O still lets timers run', async () => {
  let [hasFired, batches] = [false, 0];
  const busyUntilFired = mapBatches((batch) => {
    if (hasFired) return undefined;
    if (batches++ === 0) setTimeout(() => (hasFired = true));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    return batch;
  });
  await finish(fromBatches([ramp('root.a.d', range(200))], { pageRows: 1 }).pipe(busyUntilFired, into([])));
  expect([hasFired, batches < 100]).toEqual([true, true]);
});
