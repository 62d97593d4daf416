import { afterAll, expect, test } from '@jest/globals';
import { exportData } from '@tool/backup-core';
import { finish, newFolder } from '../resilience/support.js';
import { erase, open, run } from '../support/iotdb.js';
import { source } from '../support/servers.js';

const server = await open(source);
afterAll(() => erase(server));

test('a server that has lost track of a template gives no short backup, and the remedy is named', async () => {
  await erase(server);
  await run(
    server,
    'create database root.plant',
    'create database root.plant2',
    'create schema template pump (flow DOUBLE)',
    'set schema template pump to root.plant2.line',
    'insert into root.plant2.line.p1(time, flow) values (1, 1.5)',
    'insert into root.plant2.plain(time, flow) values (1, 1.5)',
    'drop database root.plant',
  );
  await expect(finish(exportData({ ...source, all: true, folder: newFolder() }))).rejects.toMatchObject({
    code: 'REFUSED',
    hint: expect.stringContaining('Restart the DataNodes'),
  });
});
