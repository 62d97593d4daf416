import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { copyData, exportData, importData, type JobEvent, verifyBackup } from '@tool/backup-core';
import type { Observable } from 'rxjs';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { catalogOf, CENTURY, device, failure, PASSWORD, plan, restore } from '../catalog/support.js';
import { finish, newFolder } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { type Login, source, target } from '../support/servers.js';
import { answer, listing, releaseProxy } from './release-proxy.js';

const READER = { user: 'reader', password: PASSWORD };
const ONLY_ROOT = answer(803, 'Only the admin user can perform this operation');

let from: Server, to: Server;

const loginTo = ({ host, port, user, password }: Login) => ({ host, port, user, password });
const copy = ({ port, password }: Login, options: object) =>
  copyData({ ...source, toPort: port, toPassword: password, ...options });

async function warningsOf(job: Observable<JobEvent>): Promise<string[]> {
  const messages: string[] = [];
  await finish(job, (event) => event.type === 'warning' && messages.push(event.message));
  return messages;
}

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await erase(from);
  await run(
    from,
    'create database root.plant',
    'create schema template pumps aligned (flow DOUBLE)',
    'set schema template pumps to root.plant.line',
    'insert into root.plant.line.pump(time, flow) aligned values (1, 1.5)',
    'create database root.odd',
    `set ttl to root.odd.notes ${CENTURY}`,
    'table: create database yard',
    'table: create table yard.idle (id string tag, note string attribute, v int32 field)',
    `table: alter table yard.idle set properties ttl=${CENTURY}`,
    "table: insert into yard.idle (time, id, note, v) values (1, 'a', 'old', 1), (9, 'b', 'new', 2)",
    'table: create table yard.bare (id string tag, v int32 field)',
    "table: insert into yard.bare (time, id, v) values (7, 'a', 1)",
    'table: alter table yard.bare drop column v',
    'table: create table yard."two words" (v int32 field)',
    'table: insert into yard."two words" (time, v) values (8, 3)',
    `create user reader '${PASSWORD}'`,
    'grant read on root.** to user reader',
    'grant system on root.** to user reader',
  );
  await write(from, 'root.odd.notes', { said: 'STRING', n: 'INT32' }, [[1n, 'a', 1]]);
  await write(from, 'root.odd.late', { n: 'INT32' }, [[10n ** 14n, 1]]);
});
beforeEach(() => erase(to));
afterAll(() => Promise.all([erase(from), erase(to)]));

describe('2.0.2 to 2.0.11', () => {
  test('2.0.2 gets a device without rows, and keeps a FIELD for the rows of a table that has none', async () => {
    const options = { table: ['yard.idle', 'yard.bare'], where: 'time > 5', verify: true };
    const warnings = await warningsOf(copy(await releaseProxy(target, '2.0.2'), options));
    expect(await lines(to, 'table: show devices from yard.idle')).toEqual(['a|old', 'b|new']);
    expect(await lines(to, 'table: select * from yard.idle')).toEqual(['9|b|new|2']);
    expect(await lines(to, 'table: select * from yard.bare')).toEqual(['7|a|']);
    expect(warnings).toContainEqual(expect.stringMatching(/^yard\.bare gets the empty FIELD/));
  });

  test('the server is asked whether a table may have a space in its name', async () => {
    const options = { table: 'yard."two words"' };
    await expect(finish(copy(await releaseProxy(target, '2.0.5'), options))).rejects.toMatchObject(
      failure('REFUSED', /rows in a table with the name yard\."two words"$/),
    );
    await finish(copy(await releaseProxy(target, '2.0.10'), options));
    expect(await lines(to, 'table: select * from yard."two words"')).toEqual(['8|3']);
  });

  test("a user of 2.0.5 passes on a table's privilege only if it has the grant option", async () => {
    await run(to, `create user reader '${PASSWORD}'`);
    const held = ['MANAGE_USER', 'MANAGE_ROLE'].map((privilege) => ['', '', privilege, 'false']);
    const columns = ['Role', 'Scope', 'Privileges', 'GrantOption'];
    const answers = (sql: string) => {
      if (!sql.startsWith('list privileges')) return undefined;
      return listing(columns, sql.endsWith('"') ? [['', 'yard.*', 'SELECT', 'true']] : held);
    };
    const user = await open({ ...(await releaseProxy(target, '2.0.5', answers)), ...READER });
    const roleOn = (database: string) => ({ roles: [{ name: 'crew', grants: [{ privilege: 'SELECT', database }] }] });
    await plan(user, roleOn('yard'));
    await expect(plan(user, roleOn('shop'))).rejects.toMatchObject(failure('ACCESS', /SELECT with the grant option/));
  });

  test('the server is asked whether it has SYSTEM, unless its number settles that', async () => {
    const grants = [{ privilege: 'MANAGE_DATABASE', path: 'root.**' }];
    const released = await releaseProxy(target, '2.0.7', (sql) => (sql.startsWith('grant') ? answer(200) : undefined));
    expect(await restore(await open(released), { roles: [{ name: 'crew', grants }] })).toEqual([]);
    expect(released.statements).toContain('grant MANAGE_DATABASE on root.** to role `crew`');

    const withIds = listing(['UserId', 'User'], [['0', 'root']]);
    const build = await releaseProxy(target, '2.0.7-SNAPSHOT', (sql) => (sql === 'list user' ? withIds : undefined));
    expect((await open(build)).supports('systemPrivilege')).toBe(true);

    const newest = await releaseProxy(target, '2.0.12');
    await open(newest);
    expect(newest.statements).toEqual(['show clusterid']);
  });
});

describe('a user who is not root', () => {
  const hidingTemplates = (version: string) =>
    releaseProxy(source, version, (sql) => (/schema template|^list user$/.test(sql) ? ONLY_ROOT : undefined));

  test.each(['1.3.4', '2.0.7'])('gets every value of %s, and is told of the templates', async (version) => {
    const [folder, login] = [newFolder(), loginTo(await hidingTemplates(version))];
    const warnings = await warningsOf(exportData({ ...login, ...READER, include: 'root.plant.**', folder }));
    expect(warnings).toEqual([expect.stringMatching(/^only root could add the device templates \(pumps /)]);
    expect(await warningsOf(importData({ ...target, folder }))).toEqual([
      expect.stringMatching(/only to root, so their devices get ordinary series: pumps$/),
    ]);
    await finish(verifyBackup({ ...target, folder }));
    expect(await lines(to, 'select flow from root.plant.line.pump')).toEqual(['1.5']);
    expect(await lines(to, 'show schema templates')).toEqual([]);
  });

  test('is refused a snapshot of 1.3, for which the server must flush', async () => {
    const login = { ...loginTo(await hidingTemplates('1.3.4')), ...READER };
    await expect(
      finish(exportData({ ...login, database: 'root.plant', snapshot: true, folder: newFolder() })),
    ).rejects.toMatchObject(failure('ACCESS', /allows only to root/));
  });

  test('need not list its grants on 1.2, and is told what it lacks by the names of 1.2', async () => {
    const old = await releaseProxy(source, '1.2.2', (sql) => (/^list (pri|user)/.test(sql) ? answer(803) : undefined));
    const take = (options: object) =>
      finish(exportData({ ...loginTo(old), ...READER, folder: newFolder(), ...options }));
    expect(await take({ include: 'root.plant.**' })).toMatchObject({ points: 1 });
    await expect(take({ all: true })).rejects.toMatchObject(failure('ACCESS', /^reader lacks LIST_USER/));
  });
});

describe('1.3 as a target', () => {
  test.each([true, false])('one run names every obstacle (dry run: %s)', async (dryRun) => {
    const error = await finish(copy(await releaseProxy(target, '1.3.0'), { all: true, dryRun })).catch((each) => each);
    expect(error.message.split('; nor ')).toEqual([
      expect.stringMatching(/^IoTDB 1\.3\.0 cannot hold the table database yard, the table .*yard\.idle/),
      'the STRING series root.odd.notes.said',
      'the row of root.odd.late at 5138-11-16T09:46:40.000Z',
      'the TTL on root.odd.notes',
      'the privilege SYSTEM of reader',
    ]);
    expect(error.hint).toMatch(/`include` "root\.\*\*".*`ignoreFields`.*`where`.*`ttl: 'skip'`/);
    expect(await lines(to, 'show databases')).toEqual([]);
  });

  test('the flags that the refusal names are enough', async () => {
    const flags = { include: 'root.**', ignoreFields: 'said', where: 'time < 1000', ttl: 'skip', verify: true };
    expect(await finish(copy(await releaseProxy(target, '1.3.0'), flags))).toMatchObject({ points: 2 });
  });

  test('1.3.4 refuses an early time before anything is written', async () => {
    const server = await open(await releaseProxy(target, '1.3.4'));
    await expect(plan(server, {}, { entities: [device('root.a.d', -(10n ** 14n))] })).rejects.toMatchObject(
      failure('REFUSED', /the row of root\.a\.d at time -10{14}$/),
    );
  });

  test("1.3.0 sets and lifts a database's TTL in its own words, and needs none for INF", async () => {
    const old = await releaseProxy(target, '1.3.0');
    const server = await open(old);
    const ttlRules = [
      { pattern: 'root.a', ttl: '1000' },
      { pattern: 'root.a.**', ttl: '1000' },
      { pattern: 'root.b.d', ttl: 'INF' },
    ];
    const catalog = { databases: [{ name: 'root.a' }, { name: 'root.b' }], ttlRules };
    await restore(server, catalog);
    await restore(server, catalog, { ttl: 'apply', entities: [device('root.a.d')] });
    expect(old.statements.filter((sql) => sql.includes('set ttl')).map((sql) => sql.replaceAll('`', ''))).toEqual([
      'set ttl to root.a 1000',
      'unset ttl to root.a',
      'set ttl to root.a 1000',
    ]);

    await run(to, `create user reader '${PASSWORD}'`, 'grant write_schema on root.b to user reader');
    const user = await open({ ...old, ...READER });
    const onDatabase = (name: string) => ({
      databases: [{ name }],
      ttlRules: [name, `${name}.**`].map((pattern) => ({ pattern, ttl: CENTURY })),
    });
    await run(to, 'grant read on root.** to user reader');
    await plan(user, onDatabase('root.b'), { ttl: 'apply' });
    await expect(plan(user, onDatabase('root.a'), { ttl: 'apply' })).rejects.toMatchObject(
      failure('ACCESS', /needs WRITE_SCHEMA on root\.a$/),
    );
  });

  test('a logical view is refused first', async () => {
    const logicalViews = [{ path: 'root.a.v.s', source: 'root.a.d.s' }];
    await expect(plan(await open(await releaseProxy(target, '1.3.3')), { logicalViews })).rejects.toMatchObject(
      failure('REFUSED', /the logical view root\.a\.v\.s$/),
    );
  });
});

test('a snapshot is taken of 1.3.4, and refused of 1.3.3', async () => {
  const folder = newFolder();
  const take = async (version: string) =>
    finish(
      exportData({ ...loginTo(await releaseProxy(source, version)), database: 'root.plant', snapshot: true, folder }),
    );
  await expect(take('1.3.3')).rejects.toMatchObject(failure('USAGE', /needs IoTDB 1\.3\.4 or later/));
  await take('1.3.4');
  await finish(importData({ ...target, folder }));
  expect(await contentsOf(to, 'root.plant')).toEqual(await contentsOf(from, 'root.plant'));
});

test('the accounts and templates of 1.2 are fitted to 2.0.12, or refused, before anything is written', async () => {
  const grants = ['root.a.**', 'root.*.d1'].map((path) => ({ privilege: 'READ_TIMESERIES', path }));
  const columns = [{ name: 's', type: 'DOUBLE' as const, details: { encoding: 'FREQ', compressor: 'SNAPPY' } }];
  const catalog = {
    roles: [{ name: 'crew', grants }],
    templates: [{ name: 'waves', aligned: false, columns, setOn: [] }],
  };
  await expect(plan(to, { ...catalog, users: [{ name: 'ann.lee', grants }] })).rejects.toMatchObject(
    failure('REFUSED', /an account with the name ann\.lee$/),
  );
  await expect(run(to, `create user \`ann.lee\` '${PASSWORD}'`)).rejects.toThrow(/can only contain/);
  const notices: string[] = [];
  await plan(to, catalog, { notices });
  expect(notices).toEqual([
    's of the device template waves is declared with GORILLA, since this server has no FREQ',
    expect.stringMatching(/^the role crew had READ_TIMESERIES on root\.\*\.d1, but this server takes no wildcard/),
  ]);
  await restore(to, catalog);
  await restore(to, catalog);
  const { roles, templates } = await catalogOf(to);
  expect(roles![0].grants).toEqual(['READ_DATA', 'READ_SCHEMA'].map((privilege) => ({ privilege, path: 'root.a.**' })));
  expect(templates![0].columns[0].details).toEqual({ encoding: 'GORILLA', compressor: 'SNAPPY' });
});
