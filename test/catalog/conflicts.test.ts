import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Catalog, TableDefinition, Template } from '../../packages/backup-core/src/catalog/catalog.js';
import { target } from '../support/servers.js';
import { CENTURY, DAY, device, erase, failure, lines, open, plan, restore, run, T0, table } from './support.js';

const insert = (path: string) => `insert into ${path}(time, s) values (${T0}, 1)`;
const rule = (pattern: string, ttl: string): Catalog => ({ ttlRules: [{ pattern, ttl }] });
const READINGS: TableDefinition = {
  database: 'yard',
  name: 't',
  columns: [{ name: 's', type: 'INT32', category: 'FIELD' }],
};

let server: Server;
beforeAll(async () => {
  server = await open(target);
});
beforeEach(() => erase(server));
afterAll(() => erase(server));

describe('TTL', () => {
  const entities = [device('root.a.d')];

  test('a rule that would hide restored points needs a choice, and apply can be repeated', async () => {
    const catalog = rule('root.a.**', DAY);
    await expect(plan(server, catalog, { entities })).rejects.toMatchObject(
      failure('USAGE', /hide restored points of root\.a\.d/),
    );
    await restore(server, catalog, { entities, ttl: 'skip' }, insert('root.a.d'));
    expect(await lines(server, 'select s from root.a.d')).toEqual(['1']);
    for (let round = 0; round < 2; round++)
      await restore(server, catalog, { entities, ttl: 'apply' }, insert('root.a.d'));
    expect(await lines(server, 'show all ttl')).toEqual(['root.**|INF', `root.a.**|${DAY}`]);
  });

  test('so does one that would hide points on the target, unless an exception keeps them', async () => {
    await run(server, insert('root.a.other'), `insert into root.a.text(time, s) values (${Date.now()}, 'x')`);
    await expect(plan(server, rule('root.a.**', DAY))).rejects.toMatchObject(
      failure('USAGE', /target has in root\.a\.other/),
    );
    await restore(server, {
      ttlRules: [
        { pattern: 'root.a.**', ttl: DAY },
        { pattern: 'root.a.other', ttl: 'INF' },
      ],
    });
    expect(await lines(server, 'select s from root.a.other')).toEqual(['1']);
  });

  test('so does one that changes a rule; a longer one is set before the data', async () => {
    await run(server, `set ttl to root.a.** ${DAY}`);
    await expect(plan(server, rule('root.a.**', CENTURY))).rejects.toMatchObject(
      failure('USAGE', /would change the target's/),
    );
    await expect(plan(server, {}, { entities })).rejects.toMatchObject(
      failure('REFUSED', /drop the older points of root\.a\.d/),
    );
    await expect(plan(server, rule('root.a.**', CENTURY), { entities, ttl: 'skip' })).rejects.toMatchObject({
      code: 'REFUSED',
    });
    await restore(server, rule('root.a.**', CENTURY), { entities, ttl: 'apply' }, insert('root.a.d'));
    expect(await lines(server, 'select s from root.a.d')).toEqual(['1']);
  });

  test("a table database's TTL touches neither its restored tables nor the tree of the same name", async () => {
    await run(server, insert('root.yard.d'));
    const catalog = { tableDatabases: [{ name: 'yard', ttl: DAY }], tables: [READINGS] };
    await restore(server, catalog, { entities: [table('yard', 't')] }, `table: ${insert('yard.t')}`);
    expect(await lines(server, 'select s from root.yard.d')).toEqual(['1']);
    expect(await lines(server, 'table: select s from yard.t')).toEqual(['1']);
    expect(await lines(server, 'table: show databases')).toContainEqual(expect.stringContaining(`yard|${DAY}|`));

    await expect(plan(server, {}, { entities: [table('yard', 'undefined')] })).rejects.toMatchObject({
      code: 'REFUSED',
    });
    const expiring = { tables: [{ ...READINGS, ttl: DAY }] };
    await expect(plan(server, expiring)).rejects.toMatchObject(failure('USAGE', /target has in yard\.t/));
    await restore(server, expiring, { ttl: 'apply' });
    expect(await lines(server, 'table: show tables from yard')).toEqual([`t|${DAY}`]);
    await restore(server, expiring, { entities: [table('yard', 't')], ttl: 'apply' }, `table: ${insert('yard.t')}`);
    expect(await lines(server, 'table: show tables from yard')).toEqual([`t|${DAY}`]);
  });
});

test('databases that differ are kept, and one that leaves a device homeless is refused', async () => {
  await run(server, 'create database root.same', 'create database root.outer', 'create database root.split.part');
  const databases = [
    { name: 'root.copies', dataReplicationFactor: '3' },
    { name: 'root.outer.inner' },
    { name: 'root.same', timePartitionInterval: DAY },
    { name: 'root.split' },
  ];
  await expect(plan(server, { databases }, { entities: [device('root.split.d')] })).rejects.toMatchObject(
    failure('REFUSED', /root\.split\.part inside it/),
  );
  expect(await restore(server, { databases }, { entities: [device('root.split.part.d')] })).toEqual([
    expect.stringMatching(/^root\.outer\.inner is not a database/),
    expect.stringMatching(/root\.same has time partition interval 604800000, not 86400000/),
    expect.stringMatching(/^root\.split is not a database/),
    expect.stringMatching(/root\.copies has data replication factor 1, not 3/),
  ]);
});

test('a template that differs, or meets another, is refused; series already there stay ordinary', async () => {
  await run(
    server,
    insert('root.a.plain.d'),
    'create schema template t1 (s INT32 encoding=RLE compressor=LZ4)',
    'set schema template t1 to root.a.own',
  );
  const columns = [{ name: 's', type: 'INT32' as const, details: { encoding: 'RLE', compressor: 'LZ4' } }];
  const template = (changes: Partial<Template>): Catalog => ({
    templates: [{ name: 't1', columns, setOn: [], ...changes }],
  });
  await expect(plan(server, template({ columns: [{ ...columns[0], type: 'INT64' }] }))).rejects.toMatchObject(
    failure('REFUSED', /t1: it has `s` INT32/),
  );
  for (const path of ['root.a', 'root.a.own', 'root.a.own.d'])
    await expect(plan(server, template({ name: 't2', setOn: [path] }))).rejects.toMatchObject(
      failure('REFUSED', /has t1 on root\.a\.own/),
    );
  expect((await plan(server, {})).templateOf('root.a.own.d')).toEqual({ name: 't1', aligned: false, columns });

  const notices: string[] = [];
  const planned = await plan(server, template({ setOn: ['root.a.plain', 'root.b.x'] }), { notices });
  await planned.beforeData();
  expect([planned.templateOf('root.a.plain.d'), planned.templateOf('root.b.x')?.name]).toEqual([undefined, 't1']);
  expect(notices).toEqual([expect.stringMatching(/not set on root\.a\.plain/)]);
});

test('a view is not restored over a table, nor a logical view on a server without them', async () => {
  await restore(server, { tableDatabases: [{ name: 'yard' }], tables: [READINGS] });
  await expect(plan(server, { tables: [{ ...READINGS, view: { path: 'root.a' } }] })).rejects.toMatchObject(
    failure('REFUSED', /view yard\.t is a table/),
  );
  await expect(plan(server, { logicalViews: [{ path: 'root.a.v.s', source: 'root.a.d.s' }] })).rejects.toMatchObject(
    failure('REFUSED', /logical view root\.a\.v\.s/),
  );
});
