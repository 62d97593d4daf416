import { afterEach, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { existsSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { from } from 'rxjs';
import { convertBackup } from '../../src/jobs/convert.js';
import { fromRepository } from '../../src/jobs/repository/from-repository.js';
import { toRepository } from '../../src/jobs/repository/to-repository.js';
import { fromFolder } from '../../src/jobs/sources.js';
import { toFolder } from '../../src/jobs/to-folder.js';
import { type Batch, concatBatches, projectBatch, takeBatchRows } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import { compareDevices } from '../../src/model/device-order.js';
import type { Entity, Table } from '../../src/model/entity.js';
import { deviceAt } from '../../src/model/row-key.js';
import { type RepeatedTimes, sortAndMerge } from '../../src/model/sort-rows.js';
import { SPARSE_CELLS } from '../../src/model/sparse-cells.js';
import { SortedRows } from '../../src/pipeline/sorting/sorted-rows.js';
import type { Slice } from '../../src/pipeline/source.js';
import { temporaryFolder } from '../../src/stores/temporary-folder.js';
import { collect } from '../../src/util/async.js';
import { failure, folderOf, signal } from '../importers/support.js';
import { anyBatchOf, anyEntity, plainBatch } from '../support/arbitraries.js';
import { newFolder } from '../support/folders.js';
import { finish, originOf, ramp, range, rowsOf } from '../support/memory.js';

afterEach(() => void jest.restoreAllMocks());

function sliceOf(batches: Batch[], origin = originOf([])): Slice {
  const entities = [...new Set(batches.map(({ entity }) => entity))];
  return { origin, entities, ordered: false, read: () => Readable.from(batches) };
}

async function sorted(batches: Batch[], rule: RepeatedTimes, mostBytes?: number, asked?: Entity[]): Promise<Batch[]> {
  const rows = new SortedRows(rule, signal, { mostBytes });
  try {
    await rows.add(sliceOf(batches));
    await rows.finish();
    const all: Batch[] = [];
    for (const entity of asked ?? rows.entities) all.push(concatBatches(await collect(rows.read(entity))));
    return all;
  } finally {
    await rows.close();
  }
}

/** Batches of two entities in turn. Some rows get the keys of others, with their own values. */
const anyMixture = fc
  .uniqueArray(anyEntity, { minLength: 2, maxLength: 2, selector: ({ name }) => name })
  .chain((entities) => fc.tuple(...[0, 1, 0, 1, 0].map((at) => anyBatchOf(entities[at], 8))))
  .map((batches) => [
    ...batches,
    ...batches.map((batch): Batch => {
      const reversed = takeBatchRows(batch, Int32Array.from(batch.times.keys()).reverse());
      const isKey = (at: number) => batch.entity.columns[at].role === 'tag';
      return { ...reversed, columns: batch.columns.map((own, at) => (isKey(at) ? reversed.columns[at] : own)) };
    }),
  ]);

test.each([undefined, 2000, 64])('with room for %s bytes, rows come out as a sort in memory gives them', (room) =>
  fc.assert(
    fc.asyncProperty(anyMixture, fc.constantFrom('first', 'last'), fc.boolean(), async (batches, rule, isBackwards) => {
      const entities = isBackwards ? [batches[1].entity, batches[0].entity] : [batches[0].entity, batches[1].entity];
      const expected = entities.map((entity) =>
        sortAndMerge(concatBatches(batches.filter((batch) => batch.entity === entity)), rule),
      );
      expect((await sorted(batches, rule, room, entities)).map(plainBatch)).toEqual(expected.map(plainBatch));
    }),
    { seed: 5, numRuns: 15 },
  ),
);

const table: Table = {
  ...{ kind: 'table', name: 'db.t', database: 'db', table: 't', timeColumn: 'time' },
  columns: ['a', 'b'].map((name) => ({ name, type: 'STRING', role: 'tag' })),
};

test("both sorts put devices in the server's order", async () => {
  const tags = [null, '\uffff', '\u{1f600}', 'é', 'abcd', 'abc\0', 'abc', 'ab', 'a\0', 'a', ''];
  const keys = tags.flatMap((first) => tags.map((second) => [first, second]));
  const columns = [0, 1].map((at) =>
    columnOf(
      'STRING',
      keys.map((key) => key[at]),
    ),
  );
  const batch = { entity: table, times: new BigInt64Array(keys.length), columns };
  for (const result of [sortAndMerge(batch, 'last'), ...(await sorted([batch], 'refuse'))])
    expect(range(keys.length).map((row) => deviceAt(result, row))).toEqual(keys.toSorted(compareDevices));
});

test('the empty cells of a wide device are never made', async () => {
  const columns = range(150).map((at) => ({ name: `s${at}`, type: 'DOUBLE' as const }));
  const entity: Entity = { kind: 'device', name: 'root.a.b', aligned: false, columns };
  const batches = columns.map((column, at) => {
    const own = ramp(entity.name, range(3, 150, at));
    return projectBatch({ ...own, entity: { ...entity, columns: [column] } }, entity);
  });
  const [whole] = await sorted(batches, 'refuse', 4000);
  const backwards = sortAndMerge({ ...whole, times: whole.times.toReversed() }, 'last');
  for (const batch of [whole, backwards]) expect(batch.columns.every((each) => SPARSE_CELLS.has(each))).toBe(true);
  expect(plainBatch(whole)).toEqual(plainBatch(sortAndMerge(concatBatches(batches), 'last')));
});

test('equal values of one key are joined, and different ones name both lines', async () => {
  const first = { ...ramp('root.a.b', [1, 2], () => NaN), readFrom: { file: 'a.csv', lines: Int32Array.of(2, 3) } };
  const again = { ...first, readFrom: { file: 'b.csv', lines: Int32Array.of(7, 8) } };
  expect((await sorted([first, again], 'refuse', 64)).map(plainBatch)).toEqual([plainBatch(first)]);
  await expect(sorted([first, { ...again, columns: [columnOf('DOUBLE', [NaN, 4])] }], 'refuse')).rejects.toMatchObject(
    failure('DAMAGED', /^b.csv line 8: root.a.b.v at time 2 is 4, but a.csv line 3 .* NaN/, /--if-exists overwrite/),
  );
});

test('a temporary file has no name and no readable value, and a full disk is named', async () => {
  const handle = await open(process.execPath);
  const append = jest.spyOn(Object.getPrototypeOf(handle) as FileHandle, 'appendFile');
  await handle.close();
  const entity: Entity = { kind: 'device', name: 'root.a.b', aligned: false, columns: [{ name: 'v', type: 'TEXT' }] };
  const batch = { entity, times: BigInt64Array.of(1n), columns: [columnOf('TEXT', ['secret '.repeat(20)])] };
  const rows = new SortedRows('refuse', signal, { mostBytes: 64 });
  await rows.add(sliceOf([batch]));
  const written = Buffer.concat(append.mock.calls.map(([bytes]) => bytes as Buffer));
  const { nlink: names } = await (append.mock.contexts[0] as FileHandle).stat();
  expect([written.length > 140, written.includes('secret'), names]).toEqual([true, false, 0]);
  await rows.close();
  append.mockRejectedValue(Object.assign(new Error('no space'), { code: 'ENOSPC' }));
  await expect(sorted([batch], 'refuse', 64)).rejects.toMatchObject(
    failure('STORAGE', /cannot sort rows in .*: its disk is full/, /TMPDIR/),
  );
});

(existsSync('/dev/shm') ? test : test.skip)('a temporary folder in memory is the last choice', async () => {
  const memory = '/dev/shm';
  expect(await temporaryFolder(memory, [newFolder(), memory, process.cwd()])).toBe(process.cwd());
  expect(await temporaryFolder(memory, [])).toBe(memory);
});

test('a folder and a repository take an entity from several slices', async () => {
  const [early, late] = [ramp('root.a.b', [3, 1]), ramp('root.a.b', [2, 3], () => 9)];
  const more = { ...late, entity: { ...late.entity, columns: [{ name: 'w', type: 'DOUBLE' as const }] } };
  const origin = originOf([early.entity]);
  const slices = from([early, more, late].map((batch) => sliceOf([batch], origin)));
  const [folder, repo] = [newFolder(), newFolder()];
  await finish(slices.pipe(toFolder({ folder, format: 'lz4', ifExists: 'overwrite' })));
  await finish(slices.pipe(toRepository({ repo, ifExists: 'keep' })));
  const cellsIn = async (source: Parameters<typeof rowsOf>[0]) =>
    (await rowsOf(source))[0].columns.map(({ cells }) => cells.join());
  expect(await cellsIn(fromFolder({ folder }))).toEqual(['0.25,9,9', 'null 0,9,9']);
  expect(await cellsIn(fromRepository({ repo }))).toEqual(['0.25,9,0.75', 'null 0,9,9']);
  await expect(finish(slices.pipe(toFolder({ folder: newFolder(), dryRun: true })))).rejects.toMatchObject(
    failure('DAMAGED', /root.a.b.v at 1970-01-01T00:00:00.003Z is 9, but an earlier row/),
  );
});

test('convert takes files whose times overlap, and goes on after a failure', async () => {
  const devices = range(20).map((at) => `root.a.d${at}`);
  const lines = (time: number) => devices.map((device) => `${time},${device},${time / 4}\n`);
  const csv = (times: number[]) => `Time,Device,v\n${times.flatMap(lines).join('')}`;
  const folder = folderOf({ 'a.csv': csv(range(50, -2, 99)), 'b.csv': csv(range(50, 2)) });
  const options = { folder, to: newFolder(), format: 'lz4' } as const;
  const stop = new AbortController();
  const job = convertBackup({ ...options, signal: stop.signal });
  await expect(job.forEach((event) => void (event.type === 'done' && stop.abort()))).rejects.toMatchObject({
    code: 'INTERRUPTED',
  });
  await finish(convertBackup({ ...options, resume: true }));
  const expected = devices.map((device) => ramp(device, range(100)));
  expect(await rowsOf(fromFolder({ folder: options.to }))).toEqual(expected.map(plainBatch));
});
