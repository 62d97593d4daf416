import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lastValueFrom, type Observable, toArray } from 'rxjs';
import { type Batch, type Entity, fromSource, type Origin, rename, type Slice } from '../../src/index.js';
import { columnOf, type Value, valueAt } from '../../src/model/column.js';
import type { ColumnSchema, Device } from '../../src/model/entity.js';
import { formatPath } from '../../src/model/path.js';
import { keyAt, type Start, startingAt } from '../../src/model/row-key.js';
import { splitsTables } from '../../src/selection/history.js';
import { Mapping, mappingsOf } from '../../src/selection/mapping.js';
import { collect } from '../../src/util/async.js';
import { finish, fromBatches, into, originOf, ramp, range, rowsOf } from '../support/memory.js';

const THERE = 'root.farm.{site}.{turbine}=wind.turbines';
const BACK = 'wind.turbines=root.farm.{site}.{turbine}';
const { signal } = new AbortController();

function batchOf(entity: Entity, rows: [number, ...Value[]][]): Batch {
  const cells = (index: number) => rows.map((row) => row[index + 1] ?? null);
  return {
    entity,
    times: BigInt64Array.from(rows, ([time]) => BigInt(time)),
    columns: entity.columns.map(({ type }, index) => columnOf(type, cells(index))),
  };
}

function device(name: string, columns: ColumnSchema[], ...rows: [number, ...Value[]][]): Batch {
  return batchOf({ kind: 'device', name, aligned: false, columns }, rows);
}

function turbines(...rows: [number, ...Value[]][]): Batch {
  const tags = ['site', 'turbine'].map((name) => ({ name, type: 'STRING', role: 'tag' }) as const);
  const named = { name: 'wind.turbines', database: 'wind', table: 'turbines', timeColumn: 'time' };
  return batchOf({ kind: 'table', ...named, columns: [...tags, { name: 'v', type: 'DOUBLE' }] }, rows);
}

function linesOf(batches: Batch[]) {
  return batches.flatMap(({ entity, times, columns }) =>
    Array.from(times, (time, row) => [entity.kind, time, ...columns.map((column) => valueAt(column, row))].join()),
  );
}

const slicesOf = (source: Observable<Slice>) => lastValueFrom(source.pipe(toArray()));
const mapped = (batches: Batch[], rules: string[], changes: Partial<Origin> & { pageRows?: number } = {}) =>
  fromBatches(batches, changes).pipe(rename({ rename: rules }));

test.each([
  'root.a.{x}=db',
  'root.a.*=db.t',
  'root.a.{x}.**=db.t',
  'root.a.d{x}=db.t',
  'root.a.{x}=db.{x}',
  'root.a.{x}.{X}=db.t',
  'root.a.{x?}.{y}=db.t',
  'root.a.{x?}.meter=db.t',
])('%s is refused', (rule) => {
  expect(() => new Mapping(rule)).toThrow(`--rename ${rule}`);
});

test('the rule that first spells out a node takes a device, and no table has two rules', () => {
  const rules = ['root.a.{x?}=db.all', 'root.a.{x}=db.rest', 'root.a.`{x}`=db.one'];
  expect(mappingsOf(rules).map(({ table }) => table)).toEqual(['one', 'rest', 'all']);
  expect(() => mappingsOf(['root.a.{x}=db.t', 'root.b.{x}=db.t'])).toThrow('two rules for db.t');
  expect(() => mappingsOf(['root.a.{x}=db.t', 'root.a.{y}=db.u'])).toThrow('two rules for the same devices');
});

test('devices become the rows and the roster of a table, in the order of their tags, and share their columns', async () => {
  const label = { details: { tags: { Model: 'm1' } } };
  const first = device('root.farm.b.`1`', [{ name: 'Power', type: 'DOUBLE', ...label }], [1, 0.5], [2, 1.5]);
  const batches: Batch[] = [];
  const source = mapped(
    [
      first,
      device('root.farm.a.idle', [{ name: 'on', type: 'BOOLEAN' }]),
      device('root.farm.a.`x.y`', [{ name: 'on', type: 'BOOLEAN' }], [7, true]),
      ramp('root.other.d', [4]),
    ],
    [THERE],
  );
  await finish(source.pipe(into(batches)));
  expect(linesOf(batches)).toEqual([
    'device,4,1',
    'table,7,a,x.y,,,true',
    'table,1,b,1,m1,0.5,',
    'table,2,b,1,m1,1.5,',
    'roster,0,a,idle,',
  ]);
  expect(batches[2].columns[3]).toBe(first.columns[0]);
});

const node = fc.constantFrom('a', 'A', 'a.b', 'a_b', '1', '`', '*', 'null', '{site}', '温', '\u{1F600}', '\uE000');
const fleet = fc.uniqueArray(fc.tuple(node, node, fc.uniqueArray(fc.integer({ min: -5, max: 5 }), { maxLength: 4 })), {
  selector: ([site, turbine]) => JSON.stringify([site, turbine]),
  minLength: 1,
  maxLength: 25,
});
const devicesOf = (given: [string, string, number[]][]) =>
  given.map(([site, turbine, times]) =>
    ramp(
      formatPath(['root', 'farm', site, turbine]),
      times.toSorted((left, right) => left - right),
    ),
  );

test('there and back gives every device and every row', async () => {
  const byName = (left: { name: string }, right: { name: string }) => (left.name < right.name ? -1 : 1);
  const contents = async (source: Observable<Slice>) => {
    const entities = (await slicesOf(source)).flatMap((slice) => slice.entities as Device[]);
    const rows = (await rowsOf(source)).map((each) => ({ ...each, name: each.entity }));
    return [entities.map((entity) => ({ ...entity, extent: undefined })).sort(byName), rows.sort(byName)];
  };
  await fc.assert(
    fc.asyncProperty(fleet, async (given) => {
      const batches = devicesOf(given);
      const back = mapped(batches, [THERE], { pageRows: 2 }).pipe(rename({ rename: [BACK] }));
      expect(await contents(back)).toEqual(await contents(fromBatches(batches)));
    }),
    { seed: 17, numRuns: 40 },
  );
});

test('reading can begin after any row, either way', async () => {
  await fc.assert(
    fc.asyncProperty(fleet, fc.boolean(), fc.nat(), async (given, isBack, pick) => {
      const there = mapped(devicesOf(given), [THERE], { pageRows: 3 });
      const open = async () => (await slicesOf(isBack ? there.pipe(rename({ rename: [BACK] })) : there))[1];
      const [slice, again] = [await open(), await open()];
      const batches = await collect(slice.read({ signal }));
      const rows = batches.flatMap((batch) => Array.from(batch.times, (_, row) => ({ batch, row })));
      const { batch, row } = rows[pick % rows.length] ?? {};
      if (!batch) return;
      const at = slice.entities.indexOf(batch.entity);
      const starts = slice.entities.map((_, index): Start => {
        if (index === at) return keyAt(batch, row);
        return index < at ? 'skip' : undefined;
      });
      const rest = await collect(again.read({ signal, starts }));
      expect(linesOf(rest)).toEqual(linesOf(batches).slice((pick % rows.length) + 1));
    }),
    { seed: 17, numRuns: 100 },
  );
});

test('a device too large to hold, among small ones in a slice of another order, comes whole and in its turn', async () => {
  const large = device('root.farm.s.d3', [{ name: 'v', type: 'BLOB' }], [1, Buffer.alloc(17 << 20)], [2, Buffer.of(1)]);
  const batches = [5, 4, 3, 2, 1, 0].map((n) =>
    n === 3 ? large : device(`root.farm.s.d${n}`, [{ name: 'v', type: 'BLOB' }], [1, Buffer.of(n)]),
  );
  const entities = batches.map(({ entity }) => entity);
  const source = fromSource(async () => {
    const origin = originOf(entities);
    async function* read({ starts }: { starts?: readonly Start[] }) {
      yield* batches.filter((_, index) => starts?.[index] !== 'skip');
    }
    return { origin, slices: () => [{ origin, entities, ordered: true, read }] };
  });
  const got: Batch[] = [];
  await finish(source.pipe(rename({ rename: [THERE] }), into(got)));
  expect(got.map(({ columns, times }) => `${valueAt(columns[1], 0)} ${times.length}`)).toEqual(
    range(6).map((n) => `d${n} ${n === 3 ? 2 : 1}`),
  );
});

test('rows without a value are left out of the tree, with one warning', async () => {
  const batches: Batch[] = [];
  const table = turbines([1, 'a', 'x', null], [2, 'a', 'x', 2], [1, 'a', 'y', null]);
  const { warnings } = await finish(mapped([table], [BACK]).pipe(into(batches)));
  expect(linesOf(batches)).toEqual(['device,2,2']);
  expect(warnings).toEqual([expect.stringMatching(/^rows without any value are left out.*wind.turbines$/)]);
});

test('a device that a live table gains after the first reading is named as left out', async () => {
  const readings = [turbines([1, 'a', 'y', 1]), turbines([1, 'a', 'x', 2], [1, 'a', 'y', 1])];
  const { entity } = readings[0];
  const source = fromSource(async () => {
    const origin = originOf([entity]);
    const pages = async function* () {
      yield { ...readings.shift()!, entity };
    };
    return {
      origin,
      slices: () => [{ origin, entities: [entity], ordered: true, read: () => startingAt(pages(), undefined) }],
    };
  });
  const batches: Batch[] = [];
  const { warnings } = await finish(source.pipe(rename({ rename: [BACK] }), into(batches)));
  expect(linesOf(batches)).toEqual(['device,1,1']);
  expect(warnings).toEqual(['devices of wind.turbines that got their first value during the job are left out']);
});

test('every obstacle on the way to a table is listed at once', async () => {
  const source = mapped(
    [
      device('root.farm.a.t1', [
        { name: 'v', type: 'INT32', details: { alias: 'speed', tags: { serial: '1' } } },
        { name: 'Site', type: 'TEXT' },
      ]),
      device('root.farm.a.t2', [
        { name: 'v', type: 'DOUBLE', details: { tags: { serial: '2' } } },
        { name: 'V', type: 'DOUBLE' },
      ]),
      ramp('root.farm.a', [1]),
      turbines(),
    ],
    [THERE],
    { catalog: { ttlRules: [{ pattern: 'root.farm.a.t2', ttl: '5' }] } },
  );
  const { message } = await slicesOf(source).catch((error) => error);
  for (const part of [
    /another depth.*--exclude.*: root\.farm\.a;/,
    /two types.*--ignore-fields.*: root\.farm\.a\.t1\.v is INT32 but root\.farm\.a\.t2\.v is DOUBLE/,
    /letter case.*\{site\} and root\.farm\.a\.t1\.Site.*root\.farm\.a\.t2\.V and root\.farm\.a\.t1\.v/,
    /alias.*-se false/,
    /--ignore-fields.*: serial of/,
    /TTL.*root\.farm\.a\.t1 has INF but root\.farm\.a\.t2 has 5/,
    /has a table or view of that name/,
  ])
    expect(message).toMatch(part);
});

test('every obstacle on the way to the tree is listed at once, and {tag?} settles a last null', async () => {
  const odd = ['', 'Time', 'a\nb', Buffer.of(0xff), null].map((name): [number, ...Value[]] => [1, 'a', name, 1]);
  const source = mapped([turbines([1, 'a', 'taken', 1], ...odd), ramp('root.farm.a.taken', [1])], [BACK]);
  const { message } = await slicesOf(source).catch((error) => error);
  for (const part of ['cannot be empty', 'keeps the name Time', 'line break', 'not UTF-8', 'is null', 'one path'])
    expect(message).toContain(part);
  await expect(slicesOf(mapped([turbines()], ['wind.turbines=root.farm.{site}.{mast}']))).rejects.toThrow(
    /no such TAG.*\{mast\}.*no node.*turbine/,
  );
  const optional = mapped([turbines([1, 'a', 'b', 1], [1, 'a', null, 2])], ['wind.turbines=root.f.{site}.{turbine?}']);
  expect((await rowsOf(optional)).map(({ entity }) => entity)).toEqual(['root.f.a.b', 'root.f.a']);
});

test('the TTL and the database follow, and the other rules apply to what the mapping made', async () => {
  const catalog = {
    databases: [{ name: 'root.farm', timePartitionInterval: '86400000' }, { name: 'root.other' }],
    ttlRules: [{ pattern: 'root.farm.**', ttl: '99' }],
  };
  const batches = [ramp('root.farm.a.t', [1]), ramp('root.other.d', [1])];
  const [moved] = await slicesOf(mapped(batches, [THERE, 'wind=air'], { catalog }));
  expect(moved.origin.catalog).toEqual({
    databases: [{ name: 'root.other' }],
    tableDatabases: [{ name: 'air', timePartitionInterval: '86400000' }],
    tables: [expect.objectContaining({ database: 'air', name: 'turbines', ttl: '99' })],
  });
  const [back] = await slicesOf(mapped(batches, [THERE], { catalog }).pipe(rename({ rename: [BACK] })));
  expect(back.origin.catalog).toEqual({
    ...catalog,
    databases: [{ ...catalog.databases[0], implied: true }, { name: 'root.other' }],
  });
});

test("a table's TTL does not fall on devices that stay below the same path", async () => {
  const tables = [{ database: 'wind', name: 'turbines', columns: [], ttl: '99' }];
  const [{ origin }] = await slicesOf(
    mapped([turbines([1, 'a', 't', 1]), ramp('root.farm.a.kept', [1])], [BACK], { catalog: { tables } }),
  );
  expect(origin.catalog.ttlRules).toEqual([{ pattern: 'root.farm.a.t', ttl: '99' }]);
});

test('a TTL that the server would refuse after the rows is refused before them', async () => {
  const tables = [{ database: 'wind', name: 'turbines', columns: [], ttl: '99' }];
  const planned = (names: string[], rule: string) =>
    slicesOf(
      mapped([turbines(...names.map((name): [number, ...Value[]] => [1, 'a', name, 1]))], [rule], {
        catalog: { tables },
      }),
    );
  await expect(planned(['*', 'root'], BACK)).rejects.toThrow(/for this path.*: root\.farm\.a\.root$/);
  await expect(planned(['*', ...range(1000).map(String)], `${BACK}.meter`)).rejects.toThrow(
    /root\.farm\.a\.`\*`\.meter; .*more than 1000/,
  );
});

test('each shard makes the table of all the shards, and has a piece of it', async () => {
  const other = device('root.farm.a.t2', [{ name: 'w', type: 'INT32' }]).entity;
  const changes = { selection: { shard: '1/2' }, otherShards: () => [other] };
  const [{ origin }, { entities }] = await slicesOf(mapped([ramp('root.farm.a.t1', [1])], [THERE], changes));
  expect(entities[0].columns.map(({ name }) => name)).toEqual(['site', 'turbine', 'v', 'w']);
  expect(splitsTables(origin.selection)).toBe(true);
});

test('a device without rows comes back from a table without TAGs, in one shard alone', async () => {
  const [, { entities }] = await slicesOf(mapped([ramp('root.a.d', [])], ['root.a.d=db.t']));
  const namesIn = async (selection: Origin['selection']) => {
    const slices = await slicesOf(mapped([batchOf(entities[0], [])], ['db.t=root.a.d'], { selection }));
    return slices.flatMap((slice) => slice.entities.map(({ name }) => name));
  };
  expect(await namesIn({})).toEqual(['root.a.d']);
  const shards = await Promise.all(['1/2', '2/2'].map((shard) => namesIn({ shard, splitsTables: true })));
  expect(shards.flat()).toEqual(['root.a.d']);
});

test('a rule that takes nothing is refused', async () => {
  await expect(slicesOf(mapped([ramp('root.other.d', [1])], [THERE]))).rejects.toThrow('matches nothing');
});
