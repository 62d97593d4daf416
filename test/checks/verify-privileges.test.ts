import { beforeAll, expect, test } from '@jest/globals';
import { verifyBackup, type VerifyOptions } from '@tool/backup-core';
import { backUp } from '../restore/support.js';
import { erase, open, run } from '../support/iotdb.js';
import { source } from '../support/servers.js';
import { outcomeOf } from './support.js';

const server = await open(source);
const READER = { user: 'reader', password: 'Reader-pass-123' };
let folder: string;
const verify = (options: VerifyOptions) => outcomeOf(verifyBackup({ ...source, ...READER, folder, ...options }));
const lacks = (what: string) => ({ code: 'ACCESS', message: expect.stringContaining(`lacks ${what}`), warnings: [] });

beforeAll(async () => {
  await erase(server);
  await run(
    server,
    'insert into root.seen.d(time, s) values (1, 1.5)',
    'table: create database seen',
    'table: create table seen.t(v double field)',
    'table: insert into seen.t(time, v) values (1, 1.5)',
    `create user reader '${READER.password}'`,
  );
  folder = await backUp({ include: ['root.seen.**'], database: ['seen'] });
});

test('series that the user may not read are not called missing', async () => {
  const tree = { include: ['root.seen.**'], structure: false };
  expect(await verify(tree)).toMatchObject(lacks('READ_SCHEMA on root.seen.d.s'));
  await run(server, 'grant read_schema on root.seen.d.s to user reader');
  expect(await verify(tree)).toMatchObject(lacks('READ_DATA on root.seen.d.s'));
  await run(server, 'grant read_data on root.seen.d.s to user reader');
  expect(await verify(tree)).toMatchObject({ code: undefined, summary: { verified: true, points: 1 } });
});

test('nor is such a table', async () => {
  expect(await verify({ database: ['seen'] })).toMatchObject(lacks('SELECT on table seen.t'));
  await run(server, 'table: grant select on table seen.t to user reader');
  expect(await verify({ database: ['seen'] })).toMatchObject({ code: undefined, summary: { verified: true } });
});
