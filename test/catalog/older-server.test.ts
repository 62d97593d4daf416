import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { copyData } from '@tool/backup-core';
import { hidesTemplates } from '../../packages/backup-core/src/iotdb/catalog/hidden-templates.js';
import { missingPrivileges } from '../../packages/backup-core/src/iotdb/catalog/visibility.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Catalog } from '../../packages/backup-core/src/catalog/catalog.js';
import { startFollowing } from '../follow/support.js';
import { finish } from '../resilience/support.js';
import { write } from '../support/iotdb.js';
import { type Login, startIotdb, target } from '../support/servers.js';
import { catalogOf, CENTURY, erase, failure, lines, open, PASSWORD, plan, restore, run, select } from './support.js';

const ACTIVATE = 'create timeseries using schema template on root.plant.line.pump';

let login: Login, older: Server, newer: Server, whole: Catalog;

beforeAll(async () => {
  login = await startIotdb({ version: '2.0.1-beta', heap: '1g' });
  [older, newer] = [await open(login), await open(target)];
  await erase(newer);
  await run(
    older,
    `create database root.plant with time_partition_interval=86400000, ttl=${CENTURY}`,
    'create schema template pumps aligned (flow DOUBLE)',
    'set schema template pumps to root.plant.line',
    ACTIVATE,
    'create timeseries root.plant.plain.d.s with datatype=INT32',
    'create cq hourly begin select max_value(s) into root.plant.out(s) from root.plant.plain.d group by(1h) end',
    `table: create database yard with (ttl=${CENTURY})`,
    'table: create table yard.t (v int32 field, id string tag, m string attribute)',
    'create role crew',
    'grant read on root.plant.** to role crew',
    `create user reader '${PASSWORD}'`,
    'grant role crew to reader',
    'grant manage_user, manage_role, use_udf on root.** to user reader',
  );
  whole = await catalogOf(older);
});
afterAll(() => erase(newer));

test('its catalog moves to a newer server, where no privilege is widened', async () => {
  const notices = await restore(newer, whole, {}, ACTIVATE);
  expect(notices).toContainEqual(expect.stringMatching(/reader had USE_UDF on root\.\*\*.*not granted/));
  expect(whole.tables![0].columns.map(({ name }) => name)).toEqual(['time', 'v', 'id', 'm']);
  expect(await catalogOf(newer)).toEqual({
    ...whole,
    users: [{ name: 'reader', grants: [{ privilege: 'SECURITY', path: 'root.**' }], roles: ['crew'] }],
  });
});

test('a user is not refused for the templates, which only root may list', async () => {
  const reader = await open({ ...login, user: 'reader', password: PASSWORD });
  const plant = select({ include: ['root.plant.**'], database: ['yard'] });
  expect(await missingPrivileges(reader, plant)).toEqual([]);
  expect([await hidesTemplates(reader, plant), await hidesTemplates(older, plant)]).toEqual([true, false]);
  expect(await missingPrivileges(reader, select({ all: true }))).toEqual(
    expect.arrayContaining(['READ_DATA on root.**', 'USE_CQ']),
  );
  expect((await catalogOf(reader)).databases).toEqual(whole.databases);
});

test('an import is refused first for what its last steps could not do', async () => {
  const reader = await open({ ...login, user: 'reader', password: PASSWORD });
  await expect(plan(reader, { roles: whole.roles })).rejects.toMatchObject(
    failure('ACCESS', /READ_DATA with the grant option/),
  );
  await expect(plan(reader, { continuousQueries: whole.continuousQueries })).rejects.toMatchObject(
    failure('ACCESS', /USE_CQ/),
  );
  const ttlRules = [{ pattern: 'root.plant.plain.**', ttl: CENTURY }];
  await expect(plan(reader, { ttlRules })).rejects.toMatchObject(
    failure('ACCESS', /WRITE_SCHEMA on root\.plant\.plain/),
  );
});

test('what it cannot hold is refused by name', async () => {
  await run(
    newer,
    "table: create table yard.told (id string tag comment 'who')",
    'table: create table yard.timed (id string tag, stamp timestamp time) with (need_last_cache=false)',
    'table: create view yard.pumps (dev string tag, flow double field) as root.plant.line.**',
    'table: grant select on database yard to role crew',
  );
  const error = await plan(older, await catalogOf(newer)).catch((caught) => caught);
  expect(error.code).toBe('REFUSED');
  expect(error.message.replace(/^IoTDB \S+ cannot hold /, '').split(/, |; nor /)).toEqual([
    'the view yard.pumps',
    'the comments of yard.told',
    'need_last_cache of yard.timed',
    'the name or place of the time column of yard.timed',
    'the privilege SELECT of crew',
    'the privilege SECURITY of reader',
  ]);
});

test('its own catalog comes back on it', async () => {
  await erase(older);
  await restore(older, whole, {}, ACTIVATE);
  expect(await catalogOf(older)).toEqual(whole);
  expect(await lines(older, 'list role')).toEqual(['crew']);
});

test('a copy to it is refused a far time before it writes, and avoids the RLBE that spoils floats there', async () => {
  await run(newer, 'create timeseries root.late.a.s with datatype=DOUBLE, encoding=RLBE');
  await write(newer, 'root.late.a', { s: 'DOUBLE' }, [
    [1n, 255.95],
    [2n, -806.34],
    [3n, 12.83],
  ]);
  await write(newer, 'root.late.z', { s: 'DOUBLE' }, [[10n ** 14n, 1]]);
  const copy = (options: object) =>
    finish(
      copyData({ ...target, include: 'root.late.**', toPort: login.port, toPassword: login.password, ...options }),
    );
  await expect(copy({})).rejects.toMatchObject(
    failure('REFUSED', /cannot hold the row of root\.late\.z at 5138-11-16T09:46:40\.000Z$/),
  );
  expect(await lines(older, 'show timeseries root.late.**')).toEqual([]);
  await copy({ exclude: 'root.late.z' });
  expect(await lines(older, 'select s from root.late.a')).toEqual(['-806.34', '12.83', '255.95']);
});

test('a copy follows it by rows, through new, changed and deleted points and a new column', async () => {
  await Promise.all([erase(older), erase(newer)]);
  await run(
    older,
    'insert into root.plant.a(time, v) values (1, 1), (2, 2), (3, 3)',
    'table: create database yard',
    'table: create table yard.t (id string tag, v int32 field)',
    "table: insert into yard.t(time, id, v) values (1, 'a', 1), (2, 'a', 2), (1, 'b', 3)",
  );
  const following = startFollowing({ host: login.host, port: login.port, all: true });
  await following.catchUp();
  await run(
    older,
    'insert into root.plant.a(time, v, w) values (1, 10, null), (4, 4, true)',
    'delete from root.plant.a.v where time = 2',
    'table: alter table yard.t add column w int32 field',
    "table: insert into yard.t(time, id, v, w) values (1, 'a', 10, null), (0, 'c', 5, 6)",
    "table: delete from yard.t where id = 'b'",
  );
  expect(await following.end()).toMatchObject({ code: undefined, summary: { verified: true, removedPoints: 2 } });
  expect(following.warnings()).toEqual([expect.stringMatching(/^READS_ALL/)]);
  expect(await lines(newer, 'select v, w from root.plant.a')).toEqual(['10|', '3|', '4|true']);
  expect(await lines(newer, 'table: select time, id, v, w from yard.t')).toEqual(['0|c|5|6', '1|a|10|', '2|a|2|']);
});
