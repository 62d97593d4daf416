import { setTimeout as sleep } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { concatMap, filter, ignoreElements, lastValueFrom, mergeAll, mergeMap, timer, toArray } from 'rxjs';
import {
  type Batch,
  columnOf,
  type Entity,
  filterEntities,
  fromSource,
  mapBatches,
  rename,
  type Sink,
  type Slice,
  throttle,
  toSink,
} from '../../src/index.js';
import { finish, fromBatches, into, originOf, ramp, range, rowsOf } from '../support/memory.js';

/** A source of 500 slices of 50 batches, which counts what it is asked for. */
function countingSource() {
  const seen = { slices: 0, batches: 0, openReads: 0, isClosed: false };
  const source = fromSource(async () => {
    const origin = originOf([]);
    return {
      origin,
      *slices() {
        while (seen.slices < 500) {
          const batch = ramp(`root.a.d${seen.slices++}`, [1]);
          const read = async function* () {
            seen.openReads++;
            try {
              for (let count = 0; count < 50; count++, seen.batches++)
                yield { ...batch, times: BigInt64Array.of(BigInt(count)) };
            } finally {
              seen.openReads--;
            }
          };
          yield { origin, entities: [batch.entity], ordered: true, read };
        }
      },
      close: () => void (seen.isClosed = true),
    };
  });
  return { source, seen };
}

function sinkThat(take: (batch: Batch, signal: AbortSignal) => unknown, options = {}) {
  const close = jest.fn(async () => undefined);
  const operator = toSink(
    async (_, { signal }): Promise<Sink> => ({
      async write(slice) {
        for await (const batch of slice.read({ signal })) await take(batch, signal);
      },
      finish: async () => ({}),
      close,
    }),
    { parallel: 3, ...options },
  );
  return { operator, close };
}

const untilAborted = (_: unknown, signal: AbortSignal) => sleep(1e6, undefined, { signal });

/** Waits for what must happen, and then a while for what must not. */
async function settledAfter(hasHappened: () => boolean) {
  while (!hasHappened()) await sleep(5);
  await sleep(50);
}

test('a stuck sink stops the source, and unsubscribing frees both', async () => {
  const { source, seen } = countingSource();
  const { operator, close } = sinkThat(untilAborted);
  const subscription = source.pipe(operator).subscribe();
  await settledAfter(() => seen.openReads >= 3);
  expect(seen).toMatchObject({ batches: 0, openReads: 3, isClosed: false });
  expect(seen.slices).toBeLessThanOrEqual(5);
  subscription.unsubscribe();
  await settledAfter(() => seen.isClosed && close.mock.calls.length > 0);
  expect(seen).toMatchObject({ batches: 0, openReads: 0, isClosed: true });
  expect(close).toHaveBeenCalledTimes(1);
});

test("a service's slow stage stops the source too", async () => {
  const { source, seen } = countingSource();
  const { promise, resolve } = deferred();
  const job = finish(
    source.pipe(
      mapBatches((batch) => promise.then(() => batch)),
      sinkThat(() => undefined).operator,
    ),
  );
  await settledAfter(() => seen.openReads >= 3);
  expect(seen).toMatchObject({ batches: 0, openReads: 3 });
  resolve();
  await job;
  expect(seen).toEqual({ slices: 500, batches: 25_000, openReads: 0, isClosed: true });
});

function deferred() {
  let resolve!: () => void;
  return { promise: new Promise<void>((done) => (resolve = done)), resolve };
}

test('ordinary RxJS operators may drop or delay slices', async () => {
  const batches = range(4).map((index) => ramp(`root.a.d${index}`, [1, 2]));
  const source = fromBatches(batches).pipe(
    filter((slice) => slice.entities[0]?.name !== 'root.a.d1'),
    concatMap((slice: Slice) => sleep(1, slice)),
    filterEntities(({ name }) => name !== 'root.a.d2'),
  );
  expect((await rowsOf(source)).map(({ entity }) => entity)).toEqual(['root.a.d0', 'root.a.d3']);
});

test('a source that has given all its slices before the first reaches the sink is closed only after the reading', async () => {
  const { source, seen } = countingSource();
  const closedWhileRead = new Set<boolean>();
  const { operator } = sinkThat(() => closedWhileRead.add(seen.isClosed));
  const late = timer(1).pipe(mergeMap(() => source));
  await finish(late.pipe(toArray(), mergeAll(), operator));
  expect([[...closedWhileRead], seen.isClosed]).toEqual([[false], true]);
});

test('a source whose slices reach no sink is closed too', async () => {
  const [alone, dropped] = [countingSource(), countingSource()];
  await lastValueFrom(alone.source);
  expect(alone.seen.isClosed).toBe(true);
  const job = dropped.source.pipe(ignoreElements(), sinkThat(() => undefined).operator);
  await expect(finish(job)).rejects.toThrow('no slice reached the sink');
  await settledAfter(() => dropped.seen.isClosed);
});

test("a stage's error ends the job as it is, after everything is closed", async () => {
  const { source, seen } = countingSource();
  const { operator, close } = sinkThat(() => undefined);
  const fault = new Error('mine');
  await expect(
    finish(
      source.pipe(
        mapBatches(() => Promise.reject(fault)),
        operator,
      ),
    ),
  ).rejects.toBe(fault);
  expect(close).toHaveBeenCalledTimes(1);
  expect(seen.openReads).toBe(0);
});

test('an aborted signal fails the job with INTERRUPTED', async () => {
  const controller = new AbortController();
  const { operator, close } = sinkThat(untilAborted, { signal: controller.signal });
  const { source, seen } = countingSource();
  const job = finish(source.pipe(operator));
  await settledAfter(() => seen.openReads > 0);
  controller.abort();
  await expect(job).rejects.toMatchObject({ code: 'INTERRUPTED' });
  expect(close).toHaveBeenCalledTimes(1);
});

test('a throttle lets through small portions, and never runs ahead of its rate', async () => {
  const batches: Batch[] = [];
  const started = performance.now();
  await finish(fromBatches([ramp('root.a.d', range(3000))], { pageRows: 3000 }).pipe(throttle(10_000), into(batches)));
  expect(performance.now() - started).toBeGreaterThan(290);
  expect(batches.map(({ times }) => times.length)).toEqual([1000, 1000, 1000]);
});

test('renaming refuses two sources for one target, and a rule that matches nothing, before any row', async () => {
  const batches: Batch[] = [];
  const renamed = (...rules: string[]) =>
    finish(fromBatches([ramp('root.a.d', [1]), ramp('root.b.d', [2])]).pipe(rename({ rename: rules }), into(batches)));
  await expect(renamed('root.a=root.b')).rejects.toThrow('root.a.d and root.b.d would both land on root.b.d');
  await expect(renamed('root.c=root.b')).rejects.toThrow('matches nothing');
  expect(batches).toEqual([]);
});

test('setting a tag adds it, and refuses to make one device of two', async () => {
  const entity: Entity = {
    kind: 'table',
    name: 'db.t',
    database: 'db',
    table: 't',
    timeColumn: 'time',
    columns: [{ name: 'id', type: 'STRING', role: 'tag' }],
  };
  const source = fromBatches([{ entity, times: BigInt64Array.of(1n, 1n), columns: [columnOf('STRING', ['a', 'b'])] }]);
  const batches: Batch[] = [];
  await finish(source.pipe(rename({ setTag: ['Site=south'] }), into(batches)));
  expect(batches[0].entity.columns[1]).toEqual({ name: 'site', type: 'STRING', role: 'tag' });
  expect(batches[0].columns[1]).toMatchObject({ bytes: Buffer.from('southsouth') });
  await expect(rowsOf(source.pipe(rename({ setTag: ['id=c'] })))).rejects.toThrow(
    'would make one device of ["a"] and ["b"]',
  );
});
