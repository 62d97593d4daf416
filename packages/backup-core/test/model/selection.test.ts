import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { columnOf } from '../../src/model/column.js';
import type { Device, Table } from '../../src/model/entity.js';
import { formatPath, parsePath, splitSeriesPath } from '../../src/model/path.js';
import { PathPattern } from '../../src/selection/pattern.js';
import { Renaming } from '../../src/selection/renaming.js';
import { Selection, type SelectionOptions } from '../../src/selection/selection.js';
import { sqlPath } from '../../src/sql/quoting.js';
import { parseRate } from '../../src/util/rate.js';
import { anyName, plainBatch } from '../support/arbitraries.js';

const select = (options: SelectionOptions) => new Selection(options, 'ms', 0);
const device = (name: string): Device => ({
  kind: 'device',
  name,
  aligned: false,
  columns: [
    { name: 'a', type: 'INT32', details: { tags: { site: 'north' }, alias: 'secret' } },
    { name: 'b', type: 'INT32' },
  ],
});
const table: Table = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'time',
  columns: [
    { name: 'site', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'INT32' },
  ],
};
const namesOf = (entity?: Device | Table) => entity?.columns.map(({ name }) => name);

describe('paths', () => {
  test('any nodes come back from either spelling', () => {
    fc.assert(
      fc.property(fc.array(anyName, { minLength: 2, maxLength: 4 }), (rest) => {
        const nodes = ['root', ...rest];
        expect(parsePath(formatPath(nodes))).toEqual(nodes);
        expect(parsePath(sqlPath(formatPath(nodes)))).toEqual(nodes);
        expect(splitSeriesPath(formatPath(nodes))).toEqual([formatPath(nodes.slice(0, -1)), nodes.at(-1)]);
      }),
      { seed: 1 },
    );
  });

  test('backticks stay where the server keeps them', () => {
    expect(formatPath(['root', 'select', '温度', '123', '1e3', '1a', 'a.b', 'a`b'])).toBe(
      'root.select.温度.`123`.`1e3`.1a.`a.b`.`a``b`',
    );
  });

  test.each([
    ['root.a.**', 'root.a', true],
    ['root.a.**', 'root.a.b.c', true],
    ['root.a.**', 'root.ab', false],
    ['root.a.*', 'root.a.b.c', false],
    ['root.**.d', 'root.a.b.d', true],
    ['root.**.d', 'root.d', false],
    ['root.a.p*m*', 'root.a.pump', true],
    ['root.a.p*p', 'root.a.p', false],
    ['root.a.`*`', 'root.a.b', false],
    ['root.a.`*`', 'root.a.`*`', true],
    ['root.0131.a-b', 'root.`0131`.`a-b`', true],
  ])('%s against %s is %s', (pattern, path, expected) =>
    expect(new PathPattern(pattern).matches(parsePath(path))).toBe(expected),
  );

  test.each(['a.b', 'root..a', 'root.a.', 'root.`a'])('%s is refused', (text) =>
    expect(() => new PathPattern(text)).toThrow(expect.objectContaining({ code: 'USAGE' })),
  );
});

describe('a selection', () => {
  test('takes system databases only by name', () => {
    expect(select({ include: ['root.**'] }).hasDevice('root.__system.metric')).toBe(false);
    expect(select({ include: ['root.__system.**'] }).hasDevice('root.__system.metric')).toBe(true);
  });

  test('excludes devices, series and tables, and ignores fields by name or alias', () => {
    const selection = select({ exclude: ['root.x.gone', 'root.**.b', 'DB.T'] });
    expect(selection.entity(device('root.x.gone'))).toBeUndefined();
    expect(namesOf(selection.entity(device('root.x.d')))).toEqual(['a']);
    expect(selection.entity(table)).toBeUndefined();
    expect(namesOf(select({ ignoreFields: ['secret'] }).entity(device('root.x.d')))).toEqual(['b']);
    expect(() => select({ ignoreFields: ['site'] }).entity(table)).toThrow(/TAG/);
  });

  test('chooses series and rows by tag, and rows by time', () => {
    const selection = select({ whereTag: ['site=north'], where: 'time > 1' });
    expect(namesOf(selection.entity(device('root.x.d')))).toEqual(['a']);
    const batch = {
      entity: table,
      times: BigInt64Array.of(1n, 2n, 2n),
      columns: [columnOf('STRING', ['north', 'north', null]), columnOf('INT32', [1, 2, 3])],
    };
    expect(plainBatch(selection.rows(batch, table)!).times).toEqual(['2']);
  });

  test('takes the series that a pattern names, unless it ends in a star', () => {
    const taken = (options: SelectionOptions) => namesOf(select(options).entity(device('root.x.`d.1`')));
    for (const pattern of ['root.x.`d.1`.b', 'root.*.*.b', 'root.**.b*'])
      expect(taken({ include: [pattern] })).toEqual(['b']);
    expect(taken({ include: ['root.**.b', 'root.x.*'] })).toEqual(['a', 'b']);
    for (const pattern of ['root.x.`d.1`.*', 'root.x.`d.1`.c', 'root.x.b', 'root.x.`d.1`.`*`'])
      expect(taken({ include: [pattern] })).toBeUndefined();
    for (const pattern of ['root.x.*', 'root.**.b'])
      expect(taken({ include: ['root.**.b'], exclude: [pattern] })).toBeUndefined();
    expect(select({ include: ['root.**.b'] }).entity(device('root.__system.d'))).toBeUndefined();
  });

  test('refuses a pattern that matched nothing, and knows of an idle filter', () => {
    const selection = select({ include: ['root.x.**', 'root.typo.**'] });
    selection.entity(device('root.x.d'));
    expect(() => selection.checkMatched()).toThrow('root.typo.** matches no device');
    expect(select({ ignoreFields: ['pasword'] }).idleFields()).toEqual(['pasword']);
  });

  test("does not let a table's column hide that an ignored field misses a series by its letter case", () => {
    const columns = [{ name: 'b', type: 'INT32' as const }];
    const selection = select({ ignoreFields: ['B'] });
    selection.entity({ kind: 'table', name: 'db.t', database: 'db', table: 't', timeColumn: 'time', columns });
    expect(selection.idleFields()).toEqual([]);
    selection.entity(device('root.x.d'));
    expect(selection.idleFields()).toEqual(['B']);
  });

  test('puts each device in exactly one shard', () => {
    const names = Array.from({ length: 300 }, (_, index) => `root.x.d${index}`);
    const shards = [1, 2, 3].map((index) =>
      names.filter((name) => select({ shard: `${index}/3` }).entity(device(name))),
    );
    expect(shards.flat().sort()).toEqual(names.toSorted());
    expect(Math.min(...shards.map((shard) => shard.length))).toBeGreaterThan(70);
  });
});

test('the most specific renaming applies, once', () => {
  const renaming = new Renaming({
    rename: ['root.a=root.b', 'root.b=root.a', 'root.a.`x=y`=root.c', 'db=other', 'db.t=db2.t2'],
  });
  expect(['root.a.d', 'root.b.d', 'root.ab.d', 'root.a.`x=y`.d'].map((path) => renaming.path(path))).toEqual([
    'root.b.d',
    'root.a.d',
    'root.ab.d',
    'root.c.d',
  ]);
  expect([renaming.table('db', 't'), renaming.table('db', 'u')]).toEqual([
    ['db2', 't2'],
    ['other', 'u'],
  ]);
  for (const rule of ['root.a', 'root.*=root.b', 'root.a=db', 'db.t=db'])
    expect(() => new Renaming({ rename: [rule] })).toThrow(/not a rule/);
});

test('a rate is points unless it names bytes', () => {
  expect([5000, '50k', '20MB', '1.5 MiB/s'].map(parseRate)).toEqual([
    { unit: 'points', perSecond: 5000 },
    { unit: 'points', perSecond: 50_000 },
    { unit: 'bytes', perSecond: 20_000_000 },
    { unit: 'bytes', perSecond: 1_572_864 },
  ]);
  for (const text of ['0', 'fast', '-1', '']) expect(() => parseRate(text)).toThrow(/not a rate/);
});
