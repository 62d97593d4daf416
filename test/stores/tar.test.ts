import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeAll, expect, test } from '@jest/globals';
import { exportData, importData, summaryOf } from '@tool/backup-core';
import { loadExample } from '../jobs/awkward.js';
import { newKey } from '../scale/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand } from '../support/command.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [from, to] = [await open(source), await open(target)];

beforeAll(async () => {
  await erase(from);
  await loadExample(from);
  await run(
    from,
    'table: create database lab',
    'table: create table lab.t (site string tag, v int64 field)',
    "table: insert into lab.t (time, site, v) values (1, 'a', 9007199254740993)",
  );
});

async function expectRestored() {
  expect(await contentsOf(to)).toEqual(await contentsOf(from));
  expect(await lines(to, 'table: select site, cast(v as string) from lab.t')).toEqual(['a|9007199254740993']);
}

test('a backup goes from one server to another as an HTTP response', async () => {
  await erase(to);
  const service = createServer((_, response) => {
    summaryOf(exportData({ ...source, all: true, format: 'gzip', folder: response })).then(
      () => response.end(),
      () => response.destroy(),
    );
  }).listen(0, '127.0.0.1');
  afterThisFile(() => void service.close());
  await once(service, 'listening');
  const request = get({ host: '127.0.0.1', port: (service.address() as AddressInfo).port, agent: false });
  const [folder] = (await once(request, 'response')) as [IncomingMessage];
  expect(await summaryOf(importData({ ...target, folder, verify: true }))).toMatchObject({ verified: true });
  await expectRestored();
});

test('an encrypted snapshot goes through a pipe between two commands, and leaves no temporary file', async () => {
  await erase(to);
  const [key, env] = [newKey(), { TMPDIR: tempFolder() }];
  const importing = startCommand(['import', ...loginFlags(target), '--identity', key.file, '-f', '-'], { env });
  const flags = ['--all', '--snapshot', '--encrypt-to', key.recipient, '-f', '-', '--tar'];
  const pipe = importing.child.stdin!;
  const exported = await startCommand(['export', ...loginFlags(source), ...flags], {
    env,
    stdio: ['ignore', pipe, 'pipe'],
  }).ended;
  pipe.destroy();
  expect([exported, await importing.ended]).toMatchObject([{ code: 0 }, { code: 0 }]);
  await expectRestored();
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});
