import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { missingForReading, missingPrivileges } from '../../packages/backup-core/src/iotdb/catalog/visibility.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { Session } from '../../packages/backup-core/src/iotdb/session.js';
import { ServerError } from '../../packages/backup-core/src/iotdb/status.js';
import type { Catalog } from '../../packages/backup-core/src/catalog/catalog.js';
import { renameCatalog } from '../../packages/backup-core/src/catalog/rename-catalog.js';
import { Renaming } from '../../packages/backup-core/src/selection/renaming.js';
import { source, target } from '../support/servers.js';
import {
  catalogOf,
  CENTURY,
  device,
  erase,
  failure,
  lines,
  open,
  PASSWORD,
  plan,
  restore,
  run,
  select,
} from './support.js';

const ACTIVATE = 'create timeseries using schema template on root.plant.`line 1`.pump';
const STRUCTURE = [
  'create database root.plant with time_partition_interval=86400000, need_last_cache=false',
  'create database root.`a.b`.`true`',
  'create schema template `pump``s` aligned (`flow rate` DOUBLE encoding=PLAIN compressor=GZIP, `1` INT32)',
  'create schema template unused (a TEXT)',
  'create schema template hollow',
  'set schema template `pump``s` to root.plant.`line 1`',
  'set schema template `pump``s` to root.`a.b`.`true`',
  ACTIVATE,
  'create timeseries root.plant.plain.d.s with datatype=INT32',
  `set ttl to root.plant ${CENTURY}`,
  'set ttl to root.plant.plain.d INF',
  'set ttl to root.`a.b`.`true` 9000000000000000001',
  'unset ttl from root.`a.b`.`true`.**',
  'create cq `every hour` resample every 1h begin select max_value(s) into root.plant.out(s) from root.plant.`in;` group by(1h) end;',
  `table: create database yard with (ttl=${CENTURY}, time_partition_interval=86400000)`,
  'table: create database "空"',
  `table: create table yard."a ""b"".c" (v int32 field comment 'it''s', "at" timestamp time comment '', "select" string tag, m string attribute) comment 'x"y' with (need_last_cache=false)`,
  "table: create table yard.kept (id string tag) with (ttl='INF')",
  'table: create table yard.bare ()',
  `table: create view yard.pumps (dev string tag comment 'AS root."x".** FROM', rate double field from "\`flow rate\`") comment 'RESTRICT' with (ttl=5000) as root.plant."\`line 1\`".**`,
  'table: create view yard.strict (dev string tag, v int32 field from "S") restrict as root.plant.plain.**',
  'create role `line-crew`',
  'grant read on root.plant.`line 1`.** to role `line-crew`',
  'table: grant select on table yard.kept to role "line-crew"',
  `create user \`crew@1\` '${PASSWORD}'`,
  'grant role `line-crew` to `crew@1`',
  `create user keeper '${PASSWORD}'`,
  'grant system on root.** to user keeper with grant option',
  'grant read_schema on root.plant.** to user keeper',
  'grant write_data on root.plant.plain.d.s to user keeper',
  'table: grant insert on any to user keeper',
  'table: grant select on database yard to user keeper with grant option',
];
const LISTINGS = [
  'show databases',
  'show schema templates',
  'show nodes in schema template `pump``s`',
  'show paths set schema template `pump``s`',
  'show devices root.plant.`line 1`.**',
  'show cqs',
  'list role',
  'list role of user `crew@1`',
  ...['', 'table: '].flatMap((dialect) => [`${dialect}list privileges of user keeper`]),
  'list privileges of user `crew@1`',
  'table: list privileges of user "crew@1"',
  'table: show databases',
  'table: show tables details from yard',
  'table: show create table yard."a ""b"".c"',
  'table: show create view yard.pumps',
  'table: show create view yard.strict',
];

let from: Server, to: Server, whole: Catalog;

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from).then(() => run(from, ...STRUCTURE)), erase(to)]);
  whole = await catalogOf(from);
});
afterAll(() => Promise.all([erase(from), erase(to)]));

async function expectSameAsSource() {
  for (const listing of LISTINGS)
    expect([listing, await lines(to, listing)]).toEqual([listing, await lines(from, listing)]);
  const treeRules = (await lines(from, 'show all ttl')).filter((rule) => !rule.startsWith('root.yard'));
  expect(await lines(to, 'show all ttl')).toEqual(treeRules);
  expect(JSON.stringify(await catalogOf(to))).toBe(JSON.stringify(whole));
}

test('everything comes back when three shards race, and a second run changes nothing', async () => {
  const plans = await Promise.all([1, 2, 3].map(() => plan(to, whole)));
  expect(await lines(to, 'show databases')).toEqual([]);
  await Promise.all(plans.map((each) => each.beforeData()));
  expect((await lines(to, 'show all ttl')).filter((rule) => rule.includes('.**'))).toEqual(['root.**|INF']);
  for (const each of plans) {
    expect(each.templateOf('root.plant.`line 1`.any.where')).toMatchObject({ name: 'pump`s', aligned: true });
    expect(each.templateOf('root.plant.plain.d')).toBeUndefined();
  }
  await run(to, ACTIVATE);
  await Promise.all(plans.map((each) => each.afterData()));
  await expectSameAsSource();
  await expect(open({ ...target, user: 'keeper', password: PASSWORD })).rejects.toMatchObject({ code: 'ACCESS' });

  expect(await restore(to, whole)).toEqual([
    'these roles exist on the target, and are left as they are: line-crew',
    'these users exist on the target, and are left as they are: crew@1, keeper',
  ]);
  await expectSameAsSource();
});

test('a restore that is killed after each kind of statement in turn still finishes', async () => {
  await erase(to);
  const execute = Session.prototype.execute;
  const kinds = new Set<string>();
  const spy = jest.spyOn(Session.prototype, 'execute').mockImplementation(async function (this: Session, sql) {
    await execute.call(this, sql);
    const kind = sql.replace(/[`"].*/s, '').replace(/^grant [A-Z_]+|restoring_\w+/, '');
    if (kinds.size < kinds.add(kind).size) throw new Error('killed');
  });
  let outcome;
  do outcome = await restore(to, whole).catch((error) => error);
  while (outcome.message === 'killed');
  spy.mockRestore();
  expect(outcome).not.toBeInstanceOf(Error);
  expect(kinds.size).toBeGreaterThan(12);
  await run(to, ACTIVATE);
  await expectSameAsSource();
});

test('an existing user gains nothing, and a refusal that quotes the password is censored', async () => {
  await erase(to);
  await run(to, `create user keeper '${PASSWORD}'`);
  const notices = await restore(to, { users: whole.users, roles: whole.roles });
  expect(notices.at(-1)).toMatch(/random passwords.*: crew@1$/);
  expect(await lines(to, 'list privileges of user keeper')).toEqual([]);
  await open({ ...target, user: 'keeper', password: PASSWORD });

  const execute = Session.prototype.execute;
  const spy = jest.spyOn(Session.prototype, 'execute').mockImplementation(function (this: Session, sql) {
    return sql.startsWith('create user')
      ? Promise.reject(new ServerError([{ code: 701, message: sql, part: 0 }]))
      : execute.call(this, sql);
  });
  await expect(restore(to, { users: [{ name: 'other', grants: [] }] })).rejects.toMatchObject(
    failure('REFUSED', /`other` '\.\.\.'$/),
  );
  spy.mockRestore();
});

test('devices that are moved out of their database keep its template, TTL and properties', async () => {
  await erase(to);
  const pump = { ...device('root.plant.`line 1`.pump'), columns: whole.templates![1].columns };
  const narrow = await catalogOf(from, { include: [pump.name] }, [pump]);
  const renamed = renameCatalog(narrow, new Renaming({ rename: [`${pump.name}=root.spare.old.pump`] }), []);
  await restore(to, renamed, {}, 'create timeseries using schema template on root.spare.old.pump');
  expect(await lines(to, 'show devices')).toEqual([`root.spare.old.pump|true|pump\`s|${CENTURY}`]);
  expect(await lines(to, 'show databases root.spare')).toEqual(['root.spare|1|1|0|86400000']);
});

test('an export of the whole tree names the table databases, and takes none of their TTL', async () => {
  const notices: string[] = [];
  const catalog = await catalogOf(from, { include: ['root.**'] }, [], notices);
  expect(notices).toEqual([expect.stringMatching(/^table databases are left out.*: yard, 空$/)]);
  expect(Object.keys(catalog)).toEqual(['databases', 'templates', 'ttlRules']);
  expect(catalog.ttlRules!.map(({ pattern }) => pattern)).toEqual([
    'root.`a.b`.true',
    'root.plant',
    'root.plant.**',
    'root.plant.plain.d',
  ]);
});

test('a user, role or template that is dropped while the catalog is read is left out', async () => {
  await run(from, `create user leaver '${PASSWORD}'`, 'create role ended', 'create schema template retired (v INT32)');
  const drops = new Map([
    ['list user', 'drop user leaver'],
    ['list role', 'drop role ended'],
    ['show schema templates', 'drop schema template retired'],
  ]);
  const list = from.list.bind(from);
  const spy = jest.spyOn(from, 'list').mockImplementation(async (sql, dialect) => {
    const rows = await list(sql, dialect);
    const drop = drops.get(sql);
    drops.delete(sql);
    if (drop) await run(from, drop);
    return rows;
  });
  const catalog = await catalogOf(from).finally(() => spy.mockRestore());
  expect(drops.size).toBe(0);
  expect(catalog).toEqual(whole);
});

test('what cannot be carried is named', async () => {
  await run(from, "create function twice as 'org.apache.iotdb.commons.udf.builtin.UDTFAbs'");
  try {
    const notices: string[] = [];
    expect((await catalogOf(from, { all: true }, [], notices)).notCarried).toEqual([
      { kind: 'function', name: 'TWICE' },
    ]);
    expect(notices).toEqual([expect.stringMatching(/cannot carry.*: function TWICE$/)]);
  } finally {
    await run(from, 'drop function twice');
  }
});

test('a user with just what a narrow export needs is not refused, and gets the TTL that it cannot list', async () => {
  const crew = await open({ ...source, user: 'crew@1', password: PASSWORD });
  const options = { include: ['root.plant.`line 1`.**'], table: ['yard.kept'] };
  expect(await missingPrivileges(crew, select(options))).toEqual([]);
  expect(await catalogOf(crew, options, [device('root.plant.`line 1`.pump')])).toMatchObject({
    databases: [{ name: 'root.plant' }],
    templates: [{ name: 'pump`s', aligned: true, setOn: ['root.plant.`line 1`'] }],
    ttlRules: [{ pattern: 'root.plant.`line 1`.**', ttl: CENTURY }],
    tables: [{ name: 'kept' }],
  });
  expect(await missingForReading(crew, ['root.plant.`line 1`.pump', 'root.plant.plain.d'])).toEqual([
    'READ_DATA on root.plant.plain.d.**',
    'READ_SCHEMA on root.plant.plain.d.**',
  ]);
});

test('whatever would silently go missing is named', async () => {
  const [crew, keeper] = await Promise.all(
    ['crew@1', 'keeper'].map((user) => open({ ...source, user, password: PASSWORD })),
  );
  expect(await missingPrivileges(from, select({ all: true }))).toEqual([]);
  expect(await missingPrivileges(crew, select({ all: true }))).toEqual([
    'READ_DATA on root.**',
    'READ_SCHEMA on root.**',
    'SELECT on any',
    'SYSTEM',
    'SECURITY',
  ]);
  expect(await missingPrivileges(crew, select({ database: ['yard'] }))).toEqual(['SELECT on database yard']);
  expect((await catalogOf(crew)).users).toMatchObject([{ name: 'crew@1' }]);

  // This one sees every database and table, and every series of root.plant, so its losses are known exactly.
  expect(await missingPrivileges(keeper, select({ include: ['root.plant.plain.**'], table: ['*'] }))).toEqual([]);
  expect(await missingPrivileges(keeper, select({ include: ['root.plant.**'], content: 'schema' }))).toEqual([]);
  expect(await missingPrivileges(keeper, select({ all: true, exclude: ['root.`a.b`.**'] }))).toEqual([
    'READ_DATA on root.plant.**',
    'SECURITY',
  ]);
});
