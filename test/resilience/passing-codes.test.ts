import { beforeAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { exportData, importData } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { ServerError } from '../../packages/backup-core/src/iotdb/status.js';
import { type Field, thrift } from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { iotdbClasspath, source, target } from '../support/servers.js';
import { meddlingProxy } from './meddling-proxy.js';
import { finish, loginOf, newFolder } from './support.js';

const CHOICE = { include: ['root.plant.**'], database: ['works'] };
const backup = newFolder();
let from: Server;
/** The server's own numbers, by name. */
let codes: Map<string, number>;

beforeAll(async () => {
  const javap = ['-p', '-c', '-cp', await iotdbClasspath(), 'org.apache.iotdb.rpc.TSStatusCode'];
  const constants = execFileSync('javap', javap, { encoding: 'utf8' }).matchAll(
    /\/\/ String (\w+)\n.*\n.*sipush +(\d+)/g,
  );
  codes = new Map(Array.from(constants, ([, name, code]) => [name, Number(code)]));
  from = await open(source);
  await erase(from);
  await run(
    from,
    'insert into root.plant.d(time, s) values (1, 1.5), (2, 2.5)',
    'table: create database works',
    'table: create table works.meters (id string tag, power double field)',
    "table: insert into works.meters (time, id, power) values (1, 'a', 3.5)",
  );
  await finish(exportData({ ...loginOf(source), ...CHOICE, folder: backup }));
});

function status(name: string, message?: string, asksForRepeat?: boolean): Field {
  return thrift.struct({
    1: thrift.i32(codes.get(name)!),
    2: message === undefined ? undefined : thrift.bytes(message),
    5: asksForRepeat === undefined ? undefined : thrift.bool(asksForRepeat),
  });
}

const errorOf = (name: string) => new ServerError([{ code: codes.get(name)!, message: 'no', part: 0 }]);

test('refusals are told apart by the numbers that the server gives them', () => {
  const passing = [
    ...['OVERLAP_WITH_EXISTING_TASK', 'WAL_ERROR', 'DISK_SPACE_INSUFFICIENT', 'SYNC_CONNECTION_ERROR'],
    ...['NUM_REQUESTS_EXCEEDED', 'REQUEST_SIZE_EXCEEDED', 'NUM_READ_REQUESTS_EXCEEDED', 'NUM_WRITE_REQUESTS_EXCEEDED'],
    ...['WRITE_SIZE_EXCEEDED', 'READ_SIZE_EXCEEDED', 'QUOTA_MEM_QUERY_NOT_ENOUGH', 'QUERY_CPU_QUERY_NOT_ENOUGH'],
    ...['SYSTEM_READ_ONLY', 'STORAGE_ENGINE_NOT_READY', 'RATIS_READ_UNAVAILABLE', 'CONFIG_NODE_LEADER_WARMING_UP'],
  ];
  const lasting = ['DATANODE_NOT_EXIST', 'SPACE_QUOTA_EXCEEDED', 'WRONG_LOGIN_PASSWORD', 'DATA_TYPE_MISMATCH'];
  expect(lasting.filter((name) => !codes.has(name))).toEqual([]);
  expect([...passing, ...lasting].filter((name) => errorOf(name).isPassing)).toEqual(passing);
  expect(errorOf('QUOTA_MEM_QUERY_NOT_ENOUGH').isOutOfMemory).toBe(true);
});

test('an import waits for another task at each statement that changes the schema', async () => {
  const to = await open(target);
  await erase(to);
  // The table then needs a column, which is added on the way of the rows and not on that of the catalog.
  await run(to, 'table: create database works', 'table: create table works.meters (id string tag)');
  const refused = new Set<string>();
  const login = await meddlingProxy(target, (name, call) => {
    const change = /(?:create|alter) (?:database|table) [ -~]+/i.exec(call.toString())?.[0];
    if (name !== 'executeStatementV2' || change === undefined || refused.has(change)) return undefined;
    refused.add(change);
    return thrift.struct({ 1: status('OVERLAP_WITH_EXISTING_TASK', 'Some other task is operating table.') });
  });
  expect(await finish(importData({ ...login, folder: backup }))).toMatchObject({ points: 3 });
  expect([...refused].join()).toMatch(/add column/);
  expect([...refused].join()).toMatch(/create database root/);
  expect(await lines(to, 'table: select id, power from works.meters')).toEqual(['a|3.5']);
});

test('an export waits out the 301 without a message that a stopping server gives', async () => {
  const refusals = { tree: 0, table: 0 };
  const login = await meddlingProxy(source, (name, call) => {
    const query = /select [ -~]+/.exec(call.toString())?.[0] ?? '';
    const model = query.includes('meters') ? 'table' : 'tree';
    if (name !== 'executeStatementV2' || !/meters|root/.test(query) || ++refusals[model] > 4) return undefined;
    return thrift.struct({ 1: status('EXECUTE_STATEMENT_ERROR', undefined, true) });
  });
  expect(await finish(exportData({ ...login, ...CHOICE, folder: newFolder() }))).toMatchObject({ points: 3 });
  expect(Math.min(refusals.tree, refusals.table)).toBeGreaterThan(4);
});

test.each([
  ['QUERY_PROCESS_ERROR', undefined],
  ['EXECUTE_STATEMENT_ERROR', true],
])('%s in unforeseen words is tried again, and is then a refusal', async (code, asksForRepeat) => {
  let refusalsLeft = 2;
  const login = await meddlingProxy(source, (name, call) =>
    name === 'executeStatementV2' && call.includes('meters') && refusalsLeft-- > 0
      ? thrift.struct({ 1: status(code, 'unforeseen', asksForRepeat) })
      : undefined,
  );
  const exporting = () => finish(exportData({ ...login, ...CHOICE, folder: newFolder() }));
  expect(await exporting()).toMatchObject({ points: 3 });
  refusalsLeft = Infinity;
  await expect(exporting()).rejects.toMatchObject({ code: 'REFUSED' });
});

test('a read-only server, which asks for a repeat of every refusal, is exported', async () => {
  await run(from, 'set system to readonly');
  try {
    const job = exportData({ ...loginOf(source), all: true, folder: newFolder(), retryFor: 5 });
    expect(await finish(job)).toMatchObject({ points: 3 });
  } finally {
    await run(from, 'set system to running');
  }
});
