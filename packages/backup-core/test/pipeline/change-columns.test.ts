import { expect, test } from '@jest/globals';
import { firstValueFrom, type Observable } from 'rxjs';
import {
  changeColumns,
  type ColumnChanges,
  type DataType,
  fromFolder,
  fromRows,
  mapBatches,
  memoryStore,
  readRows,
  rename,
  type Slice,
  toFolder,
  type Value,
} from '../../src/index.js';
import { collect } from '../../src/util/async.js';
import { finish, fromBatches, ramp, range, rowsOf } from '../support/memory.js';

const valuesIn = async (source: Observable<Slice>) => (await collect(readRows(source))).map(({ values }) => values);
const one = (type: DataType, v: Value) =>
  fromRows({ device: 'root.a.d', columns: { v: type }, rows: [{ time: 1, values: { v } }] });

test.each<[DataType, Value, DataType, Value | undefined]>([
  ['INT32', -5, 'INT64', -5n],
  ['INT64', 2n ** 31n, 'INT32', undefined],
  ['INT64', 2n ** 53n, 'DOUBLE', 2 ** 53],
  ['INT64', 2n ** 53n + 1n, 'DOUBLE', undefined],
  ['INT64', 2n ** 63n - 1n, 'TIMESTAMP', 2n ** 63n - 1n],
  ['DOUBLE', 2 ** 63, 'INT64', undefined],
  ['DOUBLE', 1.5, 'INT64', undefined],
  ['DOUBLE', NaN, 'INT32', undefined],
  ['DOUBLE', NaN, 'FLOAT', NaN],
  ['DOUBLE', 0.1, 'FLOAT', undefined],
  ['FLOAT', 0.1, 'DOUBLE', Math.fround(0.1)],
  ['INT32', 2 ** 24 + 1, 'FLOAT', undefined],
  ['INT32', 1, 'BOOLEAN', true],
  ['INT32', 2, 'BOOLEAN', undefined],
  ['TEXT', 'é', 'BLOB', Buffer.from('é')],
])('the %s %p as %s is %p, or else refused', async (from, value, to, expected) => {
  const outcome = await valuesIn(one(from, value).pipe(changeColumns({ retype: { v: to } }))).catch(({ code }) => code);
  expect(outcome).toEqual(expected === undefined ? 'REFUSED' : [{ v: expected }]);
});

const table = fromRows({
  table: 'lab.t',
  tags: ['site'],
  columns: { v: 'INT32', note: 'TEXT' },
  rows: [{ time: 1, values: { site: 'a', v: 2 } }],
});

test.each<[ColumnChanges, string]>([
  [{ drop: ['secert'] }, 'the change "drop secert" matches no column'],
  [{ add: { w: { type: 'INT32', from: ['v', 'u'] } } }, '"add w" matches no column'],
  [{ drop: ['Site'] }, 'is a tag'],
  [{ retype: { site: 'INT32' } }, 'is a tag'],
  [{ retype: { note: 'INT32' } }, 'no plain conversion'],
  [{ add: { V: { type: 'INT32' } } }, 'has v already'],
  [{ add: { w: { type: 'STRING', role: 'attribute', from: ['v'] } } }, 'the same for all rows'],
  [{ add: { w: { type: 'INT32', from: ['v'], value: () => 0.5 } } }, 'w of lab.t ["a"] at 1970'],
  [{ remove: ['v'] } as ColumnChanges, 'remove is not a change'],
])('%j is refused', async (changes, message) => {
  await expect((async () => valuesIn(table.pipe(changeColumns(changes))))()).rejects.toThrow(message);
});

test('a null gives a null, the time can be used, and a device keeps no row or name without a value', async () => {
  const rows = [
    { time: 1, values: { a: 1, b: 2, debug: 9 } },
    { time: 2, values: { a: 1 } },
    { time: 3, values: { debug: 9 } },
  ];
  const source = fromRows([
    { device: 'root.a.d', columns: { a: 'INT32', b: 'INT32', debug: 'INT32' }, rows },
    { device: 'root.a.log', columns: { debug: 'INT32' }, rows: rows.slice(2) },
  ]);
  const sum = { type: 'TEXT', from: ['time', 'a', 'b'], value: (...cells: Value[]) => cells.join('+') } as const;
  const folder = memoryStore();
  const summary = await finish(source.pipe(changeColumns({ drop: ['debug'], add: { sum } }), toFolder({ folder })));
  expect(summary.devices).toBe(1);
  expect(await valuesIn(fromFolder({ folder }))).toEqual([
    { a: 1, b: 2, sum: '1+1+2' },
    { a: 1, b: null, sum: null },
  ]);
});

test('columns change on either side of a mapping between tree and tables', async () => {
  const source = one('INT32', 2).pipe(
    changeColumns({ retype: { v: 'INT64' } }),
    rename({ rename: 'root.a.{name}=lab.t' }),
    changeColumns({ add: { w: { type: 'TEXT', from: ['name', 'v'], value: (...cells) => cells.join('') } } }),
    rename({ rename: 'lab.t=root.b.{name}' }),
  );
  expect(await collect(readRows(source))).toMatchObject([{ entity: { name: 'root.b.d' }, values: { v: 2n, w: 'd2' } }]);
});

test('an export is resumed with the same changes, and not with others', async () => {
  const source = fromBatches([ramp('root.a.d', range(40_000), (time) => time)]);
  const options = { folder: memoryStore(), format: 'lz4', partBytes: 1 } as const;
  const changing = changeColumns({ retype: { v: 'INT64' } });
  const failing = mapBatches((batch) => (batch.times[0] > 35_000n ? Promise.reject(new Error('halfway')) : batch));
  await expect(finish(source.pipe(changing, failing, toFolder(options)))).rejects.toThrow('halfway');
  const resuming = toFolder({ ...options, resume: true });
  await expect(finish(source.pipe(changeColumns({ retype: { v: 'INT32' } }), resuming))).rejects.toThrow('another job');
  await finish(source.pipe(changing, resuming));
  expect(await rowsOf(fromFolder({ folder: options.folder }))).toEqual(await rowsOf(source.pipe(changing)));
});

test('a view of the tree follows a new type, and one of a dropped series is left out', async () => {
  const columns = [{ name: 'speed', type: 'DOUBLE', category: 'FIELD', from: 'v' }] as const;
  const catalog = {
    logicalViews: [{ path: 'root.views.d.v', source: 'root.a.d.v' }],
    tables: [{ database: 'lab', name: 'seen', columns, view: { path: 'root.a' } }],
  };
  const catalogAfter = async (changes: ColumnChanges) =>
    (await firstValueFrom(fromBatches([ramp('root.a.d', [4])], { catalog }).pipe(changeColumns(changes)))).origin
      .catalog;
  expect(await catalogAfter({ retype: { v: 'INT32' } })).toMatchObject({
    logicalViews: catalog.logicalViews,
    tables: [{ columns: [{ name: 'speed', type: 'INT32' }] }],
  });
  expect(await catalogAfter({ drop: ['v'] })).toEqual({ tables: catalog.tables });
});
