import { expect, test } from '@jest/globals';
import { SparseLookahead } from '../../src/iotdb/restore/sparse-lookahead.js';
import type { Device } from '../../src/model/entity.js';
import { between, type TimeSet } from '../../src/model/time-set.js';
import { collect } from '../../src/util/async.js';
import { ramp, range } from '../support/memory.js';

/** A lookahead over a server that has a point at every time, in pages of `pageRows`. */
function lookaheadOver(pageRows: number) {
  const state = { asked: [] as string[], faults: 0 };
  const device = ramp('root.a.d', []).entity as Device;
  async function* group(_: readonly Device[], [{ first, last }]: TimeSet) {
    state.asked.push(`${first}-${last}`);
    for (let start = Number(first); start <= last; start += pageRows)
      yield ramp('root.a.d', range(Math.min(pageRows, Number(last) - start + 1), 1, start));
  }
  const lookahead = new SparseLookahead({ group }, () => state.faults);
  const timesIn = async (first: bigint, last: bigint, of = device) =>
    (await collect(lookahead.group([of], between(first, last)))).flatMap(({ times }) =>
      Array.from(times.filter((time) => time >= first && time <= last)),
    );
  return { state, timesIn, device };
}

test('one query serves the next batches, until they pass its end, a fault occurs or the device changes', async () => {
  const { state, timesIn, device } = lookaheadOver(7);
  for (const first of [0n, 11n, 150n]) expect(await timesIn(first, first + 10n)).toHaveLength(11);
  expect(state.asked).toEqual(['0-160']);
  expect(await timesIn(155n, 165n)).toHaveLength(11);
  state.faults++;
  await timesIn(166n, 176n);
  await timesIn(177n, 187n, { ...device });
  expect(state.asked).toEqual(['0-160', '155-315', '166-326', '177-337']);
});

test('where the server has too much to hold, only the times of the batch are read to their end', async () => {
  const { state, timesIn } = lookaheadOver(400_000);
  expect(await timesIn(0n, 1_300_000n)).toHaveLength(1_300_001);
  expect(state.asked).toEqual(['0-20800000', '0-1300000']);
});
