import { readdirSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { CENTURY, PASSWORD } from '../catalog/support.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { everythingOn, startFollowing } from './support.js';

const [from, to] = [await open(source), await open(target)];
const HOUR_MS = 3_600_000;

beforeEach(() => Promise.all([erase(from), erase(to)]));

const FIRST = [
  'create database root.plant',
  'create aligned timeseries root.plant.a(n INT64 tags(unit=kW, old=x), t TEXT, gone DOUBLE)',
  'create timeseries root.plant.b.n(count) INT32',
  'create timeseries root.plant.b.retyped INT32',
  'create timeseries root.plant.b.smooth with datatype=INT32, LOSS=SDT, COMPDEV=0.5',
  'create timeseries root.plant.b.packed with datatype=INT32, encoding=PLAIN',
  "insert into root.plant.a(time, n, t, gone) aligned values (1, 9007199254740993, 'x', 1), (2, 2, 'y', 2), (3, 3, 'z', 3), (4, 4, null, 4)",
  'insert into root.plant.b(time, n, retyped, packed) values (1, 1, 1, 1), (5, 5, 5, 5), (9, 9, 9, 9)',
  'insert into root.plant.turned(time, v) values (1, 1)',
  'insert into root.old.d(time, v) values (1, 1)',
  'create schema template pump (rpm INT32)',
  'create schema template fan (rpm INT32)',
  'set schema template pump to root.plant.pumps',
  'set schema template fan to root.plant.fans',
  'insert into root.plant.pumps.p1(time, rpm) values (1, 1)',
  'insert into root.plant.pumps.p2(time, rpm) values (1, 2)',
  'insert into root.plant.fans.f1(time, rpm) values (1, 3)',
  `set ttl to root.plant.a ${CENTURY}`,
  `set ttl to root.plant.b ${CENTURY}`,
  `create user alice '${PASSWORD}'`,
  `create user leaver '${PASSWORD}'`,
  'create role readers',
  'grant read_data on root.plant.** to user alice',
  'grant write_data on root.old.** to user alice',
  'grant role readers to alice',
  'table: create database shop',
  'table: create database closed',
  `table: create table shop.sales (till string tag, owner string attribute, sum int32 field comment 'net', note text field, old int32 field) with (ttl=${CENTURY})`,
  "table: insert into shop.sales(time, till, owner, sum, note, old) values (1, 'a', 'ann', 1, 'x', 1), (2, 'a', 'ann', 2, 'y', 2), (1, 'b', 'bob', 3, 'z', 3), (1, 'c', 'cy', 4, null, 4), (1, 'd', 'di', 5, null, 5)",
  'table: create table shop.log (id string tag, v int32 field)',
  "table: insert into shop.log(time, id, v) values (1, 'a', 1), (1, 'b', 1), (2, 'b', null), (7, 'a', 7)",
  'table: create table shop.remade (id string tag, v int32 field)',
  "table: insert into shop.remade(time, id, v) values (1, 'a', 1)",
  'table: create table closed.t (v int32 field)',
  'table: insert into closed.t(time, v) values (1, 1)',
  'table: create view shop.pumps (id string tag, rpm int32 field) as root.plant.pumps.**',
];

const POINTS = [
  "insert into root.plant.a(time, n, t) aligned values (-7, 7, 'late'), (1, 9007199254740992, null), (10, 10, 'new')",
  'delete from root.plant.a.t where time >= 2 and time <= 3',
  'delete from root.plant.b.* where time = 5',
  'insert into root.plant.b(time, n) values (9, 90)',
  'insert into root.plant.b(time, smooth) values (20, 1), (21, 9), (22, 1), (23, 30), (24, 2)',
  "table: insert into shop.sales(time, till, sum) values (1, 'a', 10), (0, 'b', 0), (5, 'e', 5)",
  "table: delete from shop.sales where till = 'a' and time = 2",
  "table: insert into shop.sales(time, till, note) values (2, 'a', 'y')",
  'table: delete from shop.log where time < 5',
];

const SCHEMA = [
  "alter timeseries root.plant.a.n upsert alias=power tags(unit='M''W') attributes(maker=us)",
  'alter timeseries root.plant.a.n drop old',
  'delete timeseries root.plant.a.gone, root.plant.b.retyped, root.plant.b.packed, root.plant.turned.v',
  'create timeseries root.plant.b.retyped TEXT',
  'create timeseries root.plant.b.packed with datatype=INT32, encoding=RLE',
  "insert into root.plant.b(time, retyped, packed) values (1, 'one', 1)",
  'insert into root.plant.turned(time, v) aligned values (1, 1)',
  'create timeseries root.fresh.idle.v BOOLEAN',
  'drop database root.old',
  'insert into root.plant.pumps.p1(time, bar) values (2, 2.5)',
  'deactivate schema template from root.plant.pumps.p2',
  'deactivate schema template from root.plant.fans.f1',
  'unset schema template fan from root.plant.fans',
  'drop schema template fan',
  'unset ttl from root.plant.a',
  `set ttl to root.plant.b ${CENTURY}0`,
  'drop user leaver',
  'create role writers',
  'revoke write_data on root.old.** from user alice',
  'grant read_schema on root.plant.** to user alice with grant option',
  'table: grant select on database shop to user alice',
  'revoke role readers from alice',
  'grant role writers to alice',
  'table: alter table shop.sales drop column old',
  'table: alter table shop.sales add column lane string tag',
  "table: alter table shop.sales add column colour string attribute comment 'of the till'",
  "table: insert into shop.sales(time, till, lane, colour, sum) values (6, 'a', '2', 'red', 6)",
  "table: update shop.sales set owner = 'al', colour = 'blue' where till = 'b'",
  "table: update shop.sales set owner = null where till = 'c'",
  "table: delete devices from shop.sales where till = 'd'",
  "table: comment on column shop.sales.sum is 'gross'",
  "table: alter table shop.sales set properties ttl='INF'",
  'table: drop table shop.remade',
  'table: create table shop.remade (other string tag, v text field)',
  "table: insert into shop.remade(time, other, v) values (1, 'a', 'one')",
  'table: drop database closed',
  'table: drop view shop.pumps',
  'table: create view shop.pumps (id string tag, bar double field) as root.plant.pumps.**',
  'create cq daily resample every 100d begin select count(n) into root.plant.sums(n) from root.plant.b group by(100d) end',
];

/** A series that has points is restored without its deadband. */
async function expectEqualServers() {
  const [ours, theirs] = [await everythingOn(from), await everythingOn(to)];
  for (const { tree } of [ours, theirs]) tree['root.plant.b.smooth'] = tree['root.plant.b.smooth'].split('[')[0];
  expect(theirs).toEqual(ours);
}

test.each([
  ['snapshots', undefined],
  ['rows', false],
])('by %s, carries new, late, changed and deleted points, and every change of schema', async (_, snapshot) => {
  await run(from, ...FIRST);
  let following = startFollowing({ all: true, snapshot });
  await following.catchUp();
  expect(following.warnings().some((text) => text.startsWith('READS_ALL'))).toBe(snapshot === false);

  // Between two runs, so that one round meets all of it.
  expect(await following.interrupt()).toMatchObject({ code: 'INTERRUPTED' });
  await run(from, ...POINTS);
  following = startFollowing({ all: true, snapshot, status: following.status });
  await following.catchUp();
  expect(following.rounds().filter(({ addedPoints }) => addedPoints > 0)).toMatchObject([
    { addedPoints: 11, changedPoints: 3, removedPoints: 9 },
  ]);
  await expectEqualServers();

  await following.interrupt();
  await run(from, ...SCHEMA);
  following = startFollowing({ all: true, snapshot, status: following.status });
  await following.catchUp();
  expect(await lines(to, 'show cqs')).toEqual([]);
  expect(await following.end()).toMatchObject({ code: undefined, summary: { verified: true, extraPoints: 0 } });
  await expectEqualServers();
  expect(following.warnings().filter((text) => !/^READS_ALL|smooth$/.test(text))).toEqual([]);
  expect(readdirSync(following.status)).toEqual([]);
});

test('removes only what it copied, and does not call unequal servers equal', async () => {
  const table = ['table: create database shop', 'table: create table shop.t (id string tag, v int32 field)'];
  await run(from, ...table, "table: insert into shop.t(time, id, v) values (1, 'a', 1), (3, 'a', 3)");
  await run(to, ...table, "table: insert into shop.t(time, id, v) values (2, 'a', 2), (1, 'own', 1)");
  for (const server of [from, to]) await run(server, `create user alice '${PASSWORD}'`);
  await write(from, 'root.plant.d', { kept: 'INT32', dropped: 'INT32' }, [
    [1n, 1, 1],
    [3n, 3, 3],
    [5n, 5, 5],
  ]);
  await write(to, 'root.plant.d', { kept: 'INT32', dropped: 'INT32', own: 'INT32' }, [
    [2n, 2, 2, 2],
    [3n, null, null, 3],
  ]);
  await write(to, 'root.plant.own', { v: 'INT32' }, [[1n, 1]]);
  let following = startFollowing({ all: true, snapshot: false });
  await following.catchUp();
  expect(following.warnings()).toContainEqual(expect.stringMatching(/4 points more in root.plant.d, shop.t/));
  await run(to, 'insert into root.plant.d(time, kept) values (3, 33)');
  await run(from, 'delete from root.plant.d.kept where time < 5', 'delete timeseries root.plant.d.dropped');
  await run(from, 'table: drop database shop', 'drop user alice');
  expect(await following.end()).toMatchObject({
    code: 'DIFFERENT',
    message: expect.stringMatching(/2 points more in root.plant.d$/),
  });
  expect(await lines(to, 'select kept, dropped, own from root.plant.d')).toEqual(['2|2|2', '33||3', '5||']);
  expect(await lines(to, 'select v from root.plant.own')).toEqual(['1']);
  expect(await lines(to, 'table: select id, v from shop.t')).toEqual(['a|2', 'own|1']);
  expect((await lines(to, 'list user')).join()).toContain('alice');
  expect(following.warnings()).toContainEqual(expect.stringMatching(/^NOT_REMOVED .* dropped of root.plant.d/));

  await run(to, 'insert into root.plant.d(time, kept) values (5, 55)');
  const again = { all: true, snapshot: false, status: following.status, ifExists: 'overwrite' } as const;
  expect(await startFollowing(again).end()).toMatchObject({ code: 'DIFFERENT', message: expect.stringMatching(/55/) });
  following = startFollowing(again);
  expect(await following.end()).toMatchObject({ code: undefined, summary: { extraPoints: 2 } });
  expect(await lines(to, 'select kept from root.plant.d')).toEqual(['2', '33', '5']);
});

test('reads rows once the source no longer sends snapshots, and says so', async () => {
  await run(from, `create user reader '${PASSWORD}'`, 'grant system, read_data, read_schema on root.** to user reader');
  await write(from, 'root.plant.d', { v: 'INT32' }, [
    [1n, 1],
    [2n, 2],
  ]);
  const following = startFollowing({ include: ['root.plant.**'], user: 'reader', password: PASSWORD });
  await following.catchUp();
  expect(following.warnings().join()).not.toContain('READS_ALL');
  await run(from, 'revoke system on root.** from user reader', 'delete from root.plant.d.v where time = 1');
  expect(await following.end()).toMatchObject({ message: undefined, summary: { removedPoints: 1 } });
  expect(following.warnings()).toContainEqual(expect.stringMatching(/^READS_ALL .*no snapshot could be taken/));
  expect(await lines(to, 'select v from root.plant.d')).toEqual(['2']);

  // This user is not told the cluster's id.
  const again = startFollowing({ include: ['root.plant.**'], user: 'reader', password: PASSWORD });
  await again.catchUp();
  await run(from, 'drop database root.plant');
  expect(await again.outcome()).toMatchObject({ code: 'USAGE', message: expect.stringMatching(/is empty now/) });
  expect(await lines(to, 'select v from root.plant.d')).toEqual(['2']);
});

test('stops at a new point for which the target has another value', async () => {
  await write(from, 'root.plant.d', { v: 'INT32' }, [[1n, 1]]);
  const following = startFollowing({ all: true, snapshot: false });
  await following.catchUp();
  await write(to, 'root.plant.d', { v: 'INT32' }, [[2n, 20]]);
  await write(from, 'root.plant.d', { v: 'INT32' }, [[2n, 2]]);
  expect(await following.outcome()).toMatchObject({
    code: 'REFUSED',
    message: expect.stringMatching(/the server has 20/),
  });
});

test("keeps the attributes of the target's own devices, and stops where they are in the way", async () => {
  const table = [
    'table: create database shop',
    'table: create table shop.t (id string tag, a string attribute, v int32 field)',
  ];
  await run(from, ...table, "table: insert into shop.t(time, id, a, v) values (1, 'copied', 'x', 1)");
  await run(to, ...table, "table: insert into shop.t(time, id, a, v) values (1, 'own', 'y', null)");
  const following = startFollowing({ database: ['shop'], snapshot: false });
  await following.catchUp();
  await following.interrupt();
  await run(from, 'table: alter table shop.t drop column a', 'table: alter table shop.t add column a int32 field');
  const again = () => startFollowing({ database: ['shop'], snapshot: false, status: following.status }).end();
  expect(await again()).toMatchObject({ code: 'REFUSED', message: expect.stringMatching(/declared a of shop.t anew/) });
  expect(await lines(to, 'table: show devices from shop.t')).toEqual(['copied|x', 'own|y']);
  await run(to, 'table: alter table shop.t drop column a');
  expect(await again()).toMatchObject({ message: undefined });
});

test('follows devices into a table, and a table into devices', async () => {
  await run(
    from,
    'create aligned timeseries root.farm.north.t1(power DOUBLE tags(model=a), wind DOUBLE tags(model=a))',
    'create aligned timeseries root.farm.north.t2(power DOUBLE)',
    'insert into root.farm.north.t1(time, power, wind) values (1, 1, 1), (2, 2, 2)',
    'insert into root.farm.north.t2(time, power) values (1, 3)',
    'table: create database shop',
    'table: create table shop.t (id string tag, owner string attribute, v int32 field)',
    "table: insert into shop.t(time, id, owner, v) values (1, 'a', 'ann', 1), (2, 'a', 'ann', 2), (1, 'b', 'bob', 3)",
  );
  const following = startFollowing({
    all: true,
    rename: ['root.farm.{site}.{id}=wind.turbines', 'shop.t=root.shop.{id}'],
  });
  await following.catchUp();
  await run(
    from,
    'delete from root.farm.north.t1.wind where time = 2',
    'insert into root.farm.north.t1(time, power) values (1, 10)',
    'delete timeseries root.farm.north.t2.*',
    'create aligned timeseries root.farm.south.idle(power DOUBLE)',
    'alter timeseries root.farm.north.t1.power set model=b',
    'alter timeseries root.farm.north.t1.wind set model=b',
    "table: delete devices from shop.t where id = 'b'",
    'table: delete from shop.t where time = 1',
    "table: update shop.t set owner = 'al'",
    "table: insert into shop.t(time, id, v) values (3, 'c', 4)",
  );
  expect(await following.end()).toMatchObject({ message: undefined });
  expect(await lines(to, 'table: select site, id, power, wind from wind.turbines')).toEqual([
    'north|t1|10|1',
    'north|t1|2|',
  ]);
  expect(await lines(to, 'table: show devices from wind.turbines')).toEqual(['north|t1|b', 'south|idle|']);
  expect(await lines(to, 'select v from root.shop.* align by device')).toEqual(['root.shop.a|2', 'root.shop.c|4']);
  expect((await to.list('show timeseries root.shop.a.v'))[0].Attributes).toBe('{"owner":"al"}');
});

test('follows a TTL without asking, while points expire', async () => {
  const now = Date.now();
  const times = [now - 5 * HOUR_MS, now - 3 * HOUR_MS + 1500, now - 2 * HOUR_MS, now];
  await write(
    from,
    'root.plant.d',
    { v: 'INT32' },
    times.map((time, at) => [BigInt(time), at]),
  );
  await write(from, 'root.plant.dropped', { v: 'INT32' }, [[BigInt(now - 3 * HOUR_MS + 55_000), 0]]);
  await run(from, 'flush', `set ttl to root.plant.** ${3 * HOUR_MS}`);
  const following = startFollowing({ all: true });
  await following.catchUp();
  await run(from, 'delete timeseries root.plant.dropped.v', `set ttl to root.plant.** ${HOUR_MS}`);
  expect(await following.end()).toMatchObject({ message: undefined });
  expect(await lines(to, 'select v from root.plant.d')).toEqual(['3']);
  expect(await lines(to, 'show timeseries root.plant.dropped.*')).toEqual([]);
  expect(await lines(to, 'show all ttl')).toEqual(await lines(from, 'show all ttl'));
});

test('refuses to go on when another cluster answers for the source', async () => {
  await write(from, 'root.plant.d', { v: 'INT32' }, [[1n, 1]]);
  const answering = { host: source.host, port: source.port };
  const proxy = await startFaultProxy(answering);
  const options = { all: true, port: proxy.port, snapshot: false };
  const following = startFollowing(options);
  await following.catchUp();
  await following.interrupt();
  answering.port = target.port;
  const outcome = await startFollowing({ ...options, status: following.status }).end();
  expect(outcome).toMatchObject({ code: 'USAGE', message: expect.stringMatching(/source .* is not the cluster/) });
});

test('fails while the source is still written to, and refuses what cannot be followed', async () => {
  await write(from, 'root.plant.d', { v: 'INT32' }, [[0n, 0]]);
  const following = startFollowing({ all: true, snapshot: false });
  let isWriting = true;
  const ending = following.end().finally(() => (isWriting = false));
  for (let time = 1n; isWriting; time++) await write(from, 'root.plant.d', { v: 'INT32' }, [[time, 0]]);
  expect(await ending).toMatchObject({ code: 'DIFFERENT', message: expect.stringMatching(/still being written/) });

  for (const [options, message] of [
    [{ status: following.status, include: ['root.plant.**'] }, /belongs to another copy/],
    [{ all: true, toPort: source.port, snapshot: false }, /one cluster/],
    [{ all: true, ifExists: 'keep' }, /would leave points out/],
    [{ all: true, follow: false }, /is for/],
  ] as const)
    expect(await startFollowing(options).end()).toMatchObject({
      code: 'USAGE',
      message: expect.stringMatching(message),
    });
});
