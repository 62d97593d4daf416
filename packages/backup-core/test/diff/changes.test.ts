import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Batch, type ColumnSchema, convertBackup, type Entity, type Value } from '../../src/index.js';
import { concatBatches } from '../../src/model/batch.js';
import { changesBetween } from '../../src/repository/diff/diff-backups.js';
import { pairEntries } from '../../src/repository/diff/pair-entries.js';
import { inDeviceOrder } from '../../src/repository/diff/sorted-devices.js';
import type { BlockRecord } from '../../src/repository/manifest.js';
import { Selection } from '../../src/selection/selection.js';
import { collect } from '../../src/util/async.js';
import { ignoreWarnings } from '../../src/util/warnings.js';
import { batchOf } from '../formats/tsfile/support.js';
import { plainBatch } from '../support/arbitraries.js';
import { flipByte } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish, ramp, range } from '../support/memory.js';
import { backupOf, choose, diff, opened, rowBackup, signal } from './support.js';

const BLOCK = 16_384;
const points = (count: number, ...ranges: [number, number][]) => ({
  points: count,
  ranges: ranges.map(([first, last]) => ({ first: `${first}`, last: `${last}` })),
});
const firsts = (blocks: BlockRecord[]) => blocks.map(({ first }) => Number(first));
const tag = (name: string): ColumnSchema => ({ name, type: 'STRING', role: 'tag' });
const tableOf = (...labels: ColumnSchema[]): Entity => {
  const place = { name: 'db.t', database: 'db', table: 't', timeColumn: 'time' };
  return { kind: 'table', ...place, columns: [...labels, { name: 'v', type: 'INT32' }] };
};

describe('devices', () => {
  const times = range(5 * BLOCK);
  const isChanged = (time: number) => [1, 3].includes(Math.floor(time / BLOCK));
  const before = [ramp('root.a.long', times), ramp('root.a.same', times), ramp('root.a.gone', [1, 2])];
  const after = [ramp('root.a.long', times, (time) => (isChanged(time) ? -1 : time / 4)), before[1]];

  test('blocks that both backups have are not read, and ranges do not reach across them', async () => {
    const { changes, from, to } = await diff(await rowBackup(before), await rowBackup(after));
    const common = { type: 'change', kind: 'device', properties: [] };
    const series = { name: 'v', dataType: 'DOUBLE', properties: [] };
    const changed = points(2 * BLOCK, [BLOCK, 2 * BLOCK - 1], [3 * BLOCK, 4 * BLOCK - 1]);
    const example = { time: `${BLOCK}`, from: `${BLOCK / 4}`, to: '-1' };
    expect(changes).toEqual([
      {
        ...common,
        name: 'root.a.long',
        change: 'changed',
        series: [{ ...series, change: 'changed', changed, example }],
      },
      {
        ...common,
        name: 'root.a.gone',
        change: 'removed',
        series: [{ ...series, change: 'removed', removed: points(2, [1, 2]) }],
      },
    ]);
    expect(firsts(from.blocksRead())).toEqual([BLOCK, 3 * BLOCK, 1]);
    expect(firsts(to.blocksRead())).toEqual([BLOCK, 3 * BLOCK]);
  });

  test('only the differing blocks of the chosen devices and times are read', async () => {
    const choice = { include: ['root.a.long'], where: `time >= ${3 * BLOCK + 5}` };
    const { entities, from } = await diff(await rowBackup(before), await rowBackup(after), choice);
    expect(entities).toMatchObject([{ series: [{ changed: points(BLOCK - 5, [3 * BLOCK + 5, 4 * BLOCK - 1]) }] }]);
    expect(firsts(from.blocksRead())).toEqual([3 * BLOCK]);
  });

  test('a late point that splits a block is the only change', async () => {
    const even = range(2 * BLOCK, 2);
    const late = ramp('root.a.d', even.toSpliced(4, 0, 7));
    const { entities, from, to } = await diff(await rowBackup([ramp('root.a.d', even)]), await rowBackup([late]));
    expect([from.blocks.length, to.blocks.length]).toEqual([2, 3]);
    expect(entities.map(({ series }) => series)).toEqual([
      [{ name: 'v', dataType: 'DOUBLE', change: 'changed', properties: [], added: points(1, [7, 7]) }],
    ]);
  });

  test('scattered points are given as four ranges, parted at the widest gaps', async () => {
    const odd = new Set([...range(500, 2), ...range(500, 2, 5000), 9000, ...range(500, 2, 30_000)]);
    const changed = ramp('root.a.long', times, (time) => (odd.has(time) ? NaN : time / 4));
    const { entities } = await diff(await rowBackup([before[0]]), await rowBackup([changed]));
    expect(entities[0].series[0].changed).toEqual(points(1501, [0, 998], [5000, 5998], [9000, 9000], [30_000, 30_998]));
  });

  test('a backup in another format has no change, and none of its blocks is read', async () => {
    const [folder, to] = [await rowBackup([before[2]]), newFolder()];
    await finish(convertBackup({ folder, to, format: 'CSV' }));
    const { changes, warnings, from } = await diff(folder, to);
    expect([changes, warnings, from.reads]).toEqual([[], [], []]);
  });

  test('a damaged block fails the comparison', async () => {
    const folder = await rowBackup([before[2]]);
    flipByte(join(folder, (await opened(folder)).blocks[0].name));
    await expect(diff(folder, await rowBackup([]))).rejects.toMatchObject({ code: 'DAMAGED' });
  });
});

describe('declarations', () => {
  const declared = (aligned: boolean, details: ColumnSchema['details']): Batch => ({
    ...ramp('root.a.d', [1, 2]),
    entity: { kind: 'device', name: 'root.a.d', aligned, columns: [{ name: 'v', type: 'DOUBLE', details }] },
  });
  const old = declared(false, { encoding: 'PLAIN', tags: { site: 'x', unit: 'm' } });
  const now = declared(true, { encoding: 'GORILLA', alias: 'speed', tags: { site: 'y', unit: 'm' } });

  test('each property that differs is named, with no block read', async () => {
    const { entities, from } = await diff(await rowBackup([old]), await rowBackup([now]));
    expect(entities[0].properties).toEqual([{ property: 'aligned', from: 'false', to: 'true' }]);
    expect(entities[0].series[0].properties).toEqual([
      { property: 'encoding', from: 'PLAIN', to: 'GORILLA' },
      { property: 'alias', to: 'speed' },
      { property: 'tag site', from: 'x', to: 'y' },
    ]);
    expect(from.reads).toEqual([]);
  });

  test('a series that is no longer chosen by its tag loses its points, though its blocks are equal', async () => {
    const withOther = ({ entity, times, columns }: Batch): Batch => ({
      entity: { ...entity, columns: [...entity.columns, { ...old.entity.columns[0], name: 'w' }] },
      times,
      columns: [...columns, ...columns],
    });
    const folders = [await rowBackup([withOther(old)]), await rowBackup([withOther(now)])];
    const { entities } = await diff(folders[0], folders[1], { whereTag: ['site=x'] });
    expect(entities[0].series).toMatchObject([{ name: 'v', change: 'removed', removed: points(2, [1, 2]) }]);
  });

  test('a backup without its structure is compared by types and points, with a warning', async () => {
    const bare = await rowBackup([ramp('root.a.d', [1, 2])], { selection: { structure: false } });
    const { changes, warnings } = await diff(
      await rowBackup([old], { catalog: { databases: [{ name: 'root.a' }] } }),
      bare,
    );
    expect(changes).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining('different choices'), expect.stringContaining('no structure')]);
  });

  test('the chosen part of the catalog is compared', async () => {
    const grants = [{ privilege: 'READ_DATA', path: 'root.a.**' }];
    const databases = [{ name: 'root.a' }];
    const from = await rowBackup([old], {
      catalog: { databases, ttlRules: [{ pattern: 'root.a.**', ttl: '5' }], users: [{ name: 'ann', grants }] },
    });
    const to = await rowBackup([old], {
      catalog: {
        databases: [...databases, { name: 'root.b' }],
        ttlRules: [{ pattern: 'root.a.**', ttl: '7' }],
        users: [{ name: 'ann', grants: [] }],
      },
    });
    const ttl = { part: 'ttlRules', name: 'root.a.**', properties: [{ property: 'ttl', from: '5', to: '7' }] };
    expect((await diff(from, to)).changes).toMatchObject([
      { part: 'databases', name: 'root.b', change: 'added' },
      ttl,
      { part: 'users', name: 'ann', properties: [{ property: expect.stringContaining('READ_DATA'), from: 'present' }] },
    ]);
    expect((await diff(from, to, { include: ['root.a.d'] })).changes).toMatchObject([ttl]);
  });
});

describe('tables', () => {
  const table = tableOf(tag('k'));
  const rowsOf = (key: string, count: number): Value[][] => range(count).map((time) => [time, key, time]);

  test('a changed point costs one block, and a device that goes on in an equal block is not new', async () => {
    const rows = [...rowsOf('a', BLOCK), ...rowsOf('b', 2 * BLOCK), ...rowsOf('c', BLOCK)];
    const from = await rowBackup([batchOf(table, rows)]);
    const changed = await diff(from, await rowBackup([batchOf(table, rows.with(BLOCK + 3, [3, 'b', -1]))]));
    expect(changed.entities).toMatchObject([
      { kind: 'table', change: 'changed', series: [] },
      { kind: 'tableDevice', tags: { k: 'b' }, change: 'changed', series: [{ changed: points(1, [3, 3]) }] },
    ]);
    expect([changed.from.blocks.length, changed.from.blocksRead().length, changed.to.blocksRead().length]).toEqual([
      4, 1, 1,
    ]);
    const longer = await diff(from, await rowBackup([batchOf(table, [...rows, [BLOCK, 'c', 0], [0, 'd', 0]])]));
    expect(longer.entities.slice(1)).toMatchObject([
      { tags: { k: 'c' }, change: 'changed', series: [{ added: points(1, [BLOCK, BLOCK]) }] },
      { tags: { k: 'd' }, change: 'added' },
    ]);
  });

  test('devices are matched by their tags, though those stand in another order and one is new', async () => {
    const from = batchOf(tableOf(tag('x'), tag('y')), [
      [1, 'a', '2', 1],
      [1, 'b', '1', 2],
    ]);
    const to = batchOf(tableOf(tag('y'), tag('x'), tag('z')), [
      [1, '1', 'b', 'new', 2],
      [1, '1', 'b', null, 2],
      [1, '2', 'a', null, 9],
    ]);
    const { entities } = await diff(await rowBackup([from]), await rowBackup([to]));
    expect(entities).toMatchObject([
      {
        properties: [{ property: 'order of tags', from: 'x, y', to: 'y, x' }],
        series: [{ name: 'z', change: 'added' }],
      },
      { tags: { x: 'b', y: '1', z: 'new' }, change: 'added' },
      { tags: { x: 'a', y: '2', z: null }, series: [{ example: { from: '1', to: '9' } }] },
    ]);
  });

  test('devices out of order are sorted if a tag was set, and are otherwise refused', async () => {
    const unsorted = [
      batchOf(table, [
        [1, 'b', 1],
        [1, 'a', 1],
      ]),
    ];
    const sorted = await rowBackup([
      batchOf(table, [
        [1, 'a', 1],
        [1, 'b', 1],
      ]),
    ]);
    expect((await diff(sorted, await rowBackup(unsorted, { selection: { setTag: ['j=1'] } }))).changes).toEqual([]);
    await expect(diff(sorted, await rowBackup(unsorted))).rejects.toThrow('not in the order of their tags');
  });

  test('sorting holds only a portion of the devices at once', async () => {
    const devices = [rowsOf('c', 3), rowsOf('a', 2000), rowsOf('d', 1), rowsOf('b', 2)];
    let passes = 0;
    async function* read() {
      passes++;
      yield batchOf(table, devices.flat());
    }
    const sorted = concatBatches(await collect(inDeviceOrder(read, 2000)));
    expect(plainBatch(sorted)).toEqual(
      plainBatch(
        batchOf(
          table,
          [1, 3, 0, 2].flatMap((at) => devices[at]),
        ),
      ),
    );
    expect(passes).toBe(4);
  });

  test('--where-tag chooses devices by an attribute that is itself left out', async () => {
    const labelled = tableOf(tag('k'), { name: 'site', type: 'STRING', role: 'attribute' });
    const at = (value: number) =>
      rowBackup([
        batchOf(labelled, [
          [1, 'a', 'x', value],
          [1, 'b', 'y', value],
        ]),
      ]);
    const { entities } = await diff(await at(1), await at(2), { whereTag: ['site=y'], ignoreFields: ['site'] });
    expect(entities.map(({ tags }) => tags)).toEqual([undefined, { k: 'b' }]);
  });
});

describe('snapshots', () => {
  const [one, two] = [ramp('root.a.one', range(10)), ramp('root.a.two', range(10))];
  const later = (values?: () => number) => ({ ...ramp('', range(10, 1, 100), values), entity: one.entity });
  const early = { version: 1, batches: [one, two] };
  const contents = { entities: [one.entity, two.entity], batches: [] };
  const namesRead = ({ reads }: { reads: { name: string }[] }) => [...new Set(reads.map(({ name }) => name))];

  test('a file that both have is read only where another file reaches into it', async () => {
    const from = await backupOf({ ...contents, files: [early, { version: 2, batches: [later()] }] });
    const rewritten = await diff(
      from,
      await backupOf({ ...contents, files: [early, { version: 2, batches: [later(() => 25)] }] }),
    );
    expect(rewritten.entities).toMatchObject([{ name: 'root.a.one', series: [{ changed: points(9, [101, 109]) }] }]);
    expect([namesRead(rewritten.from), namesRead(rewritten.to)]).toEqual([
      ['server-files/2.tsfile'],
      ['server-files/2.tsfile'],
    ]);

    const overwrite = { version: 3, batches: [{ ...ramp('', [3, 4], () => 1), entity: two.entity }] };
    const to = await backupOf({ ...contents, files: [early, { version: 2, batches: [later()] }, overwrite] });
    const overwritten = await diff(from, to);
    expect(overwritten.entities).toMatchObject([{ name: 'root.a.two', series: [{ changed: points(1, [3, 3]) }] }]);
    expect(namesRead(overwritten.from)).toEqual(['server-files/1.tsfile']);
  });

  test('points that a TTL has hidden since are removed, though the files are the same', async () => {
    const at = (expiredBefore?: bigint) => backupOf({ ...contents, files: [early], expiredBefore });
    const removed = { series: [{ removed: points(4, [0, 3]) }] };
    expect((await diff(await at(), await at(4n))).entities).toMatchObject([removed, removed]);
    const same = await diff(await at(4n), await at(4n));
    expect([same.changes, same.from.reads]).toEqual([[], []]);
  });
});

test('backups of different precisions, and a pattern that matches in neither, are refused', async () => {
  const batches = [ramp('root.a.d', [1])];
  const folder = await rowBackup(batches);
  await expect(diff(folder, await rowBackup(batches, { precision: 'us' }))).rejects.toThrow(
    'in ms and the other in us',
  );
  const { backup } = await opened(folder);
  const selection = new Selection({ include: ['root.b.**'] }, 'ms', 0);
  const changes = changesBetween({ from: backup, to: backup }, selection, { signal, warn: ignoreWarnings });
  await expect(collect(changes)).rejects.toThrow('root.b.** matches no device');
});

test('each device is paired once, whatever the order and however few may wait', async () => {
  const names = range(30).map((at) => `root.a.d${at}`);
  const listing = async (own: string[]) =>
    (await opened(await backupOf({ entities: own.map((name) => ramp(name, []).entity), batches: [] }))).backup;
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(names), fc.shuffledSubarray(names), async (from, to) => {
      const backups = { from: await listing(from), to: await listing(to) };
      const expected = names.map((name) => `${from.includes(name) && name} ${to.includes(name) && name}`);
      for (const weight of [0, 12, 1000]) {
        const pairs = await collect(pairEntries(backups, choose(), signal, weight));
        const found = pairs.map((pair) => `${pair.from?.entity.name ?? false} ${pair.to?.entity.name ?? false}`);
        expect(found.sort()).toEqual(expected.filter((pair) => pair !== 'false false').sort());
      }
    }),
    { seed: 14, numRuns: 8 },
  );
});
