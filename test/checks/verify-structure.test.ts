import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportData, importData, verifyBackup, type VerifyOptions } from '@tool/backup-core';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { thenExpire } from '../support/expiry.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { outcomeOf } from './support.js';

const [from, to] = [await open(source), await open(target)];
const folder = tempFolder();
const [CENTURY, DAY, PASSWORD] = [3_153_600_000_000, 86_400_000, 'Throwaway-2-password'];
const verify = (options: VerifyOptions = {}) => outcomeOf(verifyBackup({ ...target, folder, ...options }));
const differencesOf = ({ warnings }: Awaited<ReturnType<typeof verify>>) =>
  warnings.flatMap(({ message, difference }) => (difference ? message : [])).sort();

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await run(
    from,
    'create database root.plant with time_partition_interval=86400000',
    'create database root.hollow',
    `set ttl to root.plant.** ${CENTURY}`,
    'create schema template pump aligned (`flow rate` DOUBLE encoding=PLAIN)',
    'create schema template unused (a TEXT)',
    'set schema template pump to root.plant.line',
    'insert into root.plant.line.p(time, `flow rate`) aligned values (1, 0.5)',
    "create timeseries root.plant.d.s(speed) with datatype=INT32, encoding=PLAIN, compressor=GZIP tags(k='v') attributes(u='m')",
    'create timeseries root.plant.d.coarse with datatype=DOUBLE, encoding=RLE',
    'create timeseries root.plant.d.plain with datatype=INT32, encoding=PLAIN, compressor=GZIP',
    'create timeseries root.plant.d.steps with datatype=INT32, encoding=SPRINTZ',
    "create timeseries root.plant.d.band with datatype=INT32, 'deadband'='SDT', 'compdev'='2'",
    'insert into root.plant.d(time, s, coarse, steps, band) values (1, 1, 0.25, -2000000000, 1), (2, 1, 0.5, 0, 9)',
    "create timeseries root.plant.d.fine with datatype=DOUBLE, encoding=RLE, 'max_point_number'='5'",
    'insert into root.plant.d(time, fine) values (1, 1.23456)',
    'create aligned timeseries root.plant.a(s INT32)',
    'create cq hourly resample every 1h begin select max_value(s) into root.plant.out(s) from root.plant.none group by(1h) end',
    `table: create database yard with (ttl=${CENTURY})`,
    "table: create table yard.t (id string tag, v int32 field comment 'volts', w int32 field) comment 'x'",
    'table: create table yard.bare ()',
    'table: create view yard.pumps (dev string tag, rate double field from "`flow rate`") as root.plant.line.**',
    'table: create view yard.found (dev string tag) as root.plant.line.**',
    'create role crew',
    'grant read on root.plant.** to role crew',
    `create user keeper '${PASSWORD}'`,
    `create user guest '${PASSWORD}'`,
    'grant role crew to keeper',
    'grant system on root.** to user keeper with grant option',
    'table: grant select on table yard.t to user keeper',
  );
  await finish(exportData({ ...source, folder, all: true }));
});
afterAll(() => Promise.all([erase(from), erase(to)]));

test('a backup agrees with its source, and with a renamed restore', async () => {
  expect(await verify(source)).toMatchObject({ summary: { verified: true }, warnings: [] });
  const rename = ['root.plant.line=root.works.hall', 'yard=central'];
  await finish(importData({ ...target, folder, rename }));
  expect(await verify({ rename })).toMatchObject({ message: undefined, summary: { verified: true } });
  await erase(to);
});

test('what import changes on purpose is a warning, and what is made later is no difference', async () => {
  await finish(importData({ ...target, folder }));
  await run(
    to,
    "alter timeseries root.plant.d.s add tags later='1'",
    'create database root.later',
    'table: alter table yard.t add column later int32 field',
    'create role later',
    'grant write on root.later.** to user guest',
  );
  expect(await verify()).toMatchObject({
    summary: { verified: true },
    warnings: [
      {
        message: expect.stringMatching(
          /that import gives them.*: root.plant.d.band, root.plant.d.fine, root.plant.d.steps$/,
        ),
      },
    ],
  });
});

test('each declaration and each part of the catalog is compared', async () => {
  await run(
    to,
    "alter timeseries root.plant.d.s upsert alias=pace tags(k='w')",
    'alter timeseries root.plant.d.s drop u',
    'delete timeseries root.plant.d.coarse, root.plant.d.plain, root.plant.a.s',
    'create timeseries root.plant.d.coarse with datatype=DOUBLE, encoding=GORILLA',
    'insert into root.plant.d(time, coarse) values (1, 0.25), (2, 0.5)',
    "create timeseries root.plant.d.plain with datatype=INT32, encoding=PLAIN, 'deadband'='SDT', 'compdev'='2'",
    'create timeseries root.plant.a.s with datatype=INT32',
    'drop database root.hollow',
    'drop schema template unused',
    'unset ttl from root.plant.**',
    'drop cq hourly',
    `table: alter table yard.t set properties ttl=${2 * CENTURY}`,
    "table: comment on column yard.t.v is 'amps'",
    'table: alter table yard.t drop column w',
    'table: drop table yard.bare',
    'table: drop view yard.pumps',
    'drop user guest',
    'revoke role crew from keeper',
    'table: revoke select on table yard.t from user keeper',
    'revoke read_data on root.plant.** from role crew',
  );
  const differences = differencesOf(await verify());
  expect(differences).toEqual([
    'root.plant.**: its TTL is 36500d, but the server has none',
    'root.plant.a: it is aligned, but on the server not aligned',
    [
      'root.plant.d: the encoding of coarse is RLE, but the server has GORILLA',
      'the compressor of plain is GZIP, but the server has LZ4',
      'the deadband of plain is none, but the server has {"deadband":"SDT","compdev":"2"}',
      'the alias of s is speed, but the server has pace',
      'the tag k of s is "v", but the server has "w"',
      'the attribute u of s is "m", but the server has none',
    ].join('; '),
    'the continuous query hourly: it is not on the server',
    'the database root.hollow: it is not on the server',
    'the device template unused: it is not on the server',
    'the role crew: on the server it lacks READ_DATA on root.plant.**',
    'the table yard.t: its TTL is 36500d, but the server has 73000d',
    'the table yard.t: the comment of v is "volts", but the server has "amps"',
    'the user guest: it is not on the server',
    'the user keeper: on the server it lacks SELECT on yard.t, the role crew',
    'the view yard.pumps: it is not on the server',
    'yard.bare: it is not on the server',
    'yard.t: w is not on the server',
  ]);
  expect(differencesOf(await verify({ ttl: 'skip' }))).toEqual(differences.filter((line) => !line.includes('TTL')));
  expect(differencesOf(await verify({ structure: false }))).toEqual(differences.slice(-2));
});

test('points that the TTL has hidden since are no difference, nor is a TTL that was skipped to keep them', async () => {
  const own = tempFolder();
  await erase(to);
  await run(from, 'create database root.brief', `set ttl to root.brief.** ${DAY}`);
  await write(from, 'root.brief.d', { v: 'INT32' }, [[BigInt(Date.now()), 1]]);
  const exported = await thenExpire(async (expiryMs) => {
    await write(from, 'root.brief.d', { v: 'INT32' }, [[BigInt(expiryMs - DAY), 1]]);
    return finish(exportData({ ...source, folder: own, include: 'root.brief.**', overwrite: true }));
  });
  expect(exported).toMatchObject({ points: 2 });
  expect(await verify({ ...source, folder: own })).toMatchObject({ summary: { expiredPoints: 1 } });
  await finish(importData({ ...target, folder: own, ttl: 'skip' }));
  expect(await verify({ folder: own })).toMatchObject({
    summary: { verified: true },
    warnings: [{ message: expect.stringContaining("as after `ttl: 'skip'`") }],
  });
});
