import { once } from 'node:events';
import { createReadStream, readdirSync } from 'node:fs';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { exportData, importData, summaryOf, verifyBackup } from '@tool/backup-core';
import { loadExample } from '../jobs/awkward.js';
import { newKey } from '../scale/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand, succeed } from '../support/command.js';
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

test('an encrypted snapshot in a tar is restored from standard input, and leaves no temporary file', async () => {
  await erase(to);
  const [key, file, temporary] = [newKey(), join(tempFolder(), 'night.tar'), tempFolder()];
  await succeed('export', ...loginFlags(source), '--all', '--snapshot', '--encrypt-to', key.recipient, '-f', file);
  const importing = ['import', ...loginFlags(target), '--identity', key.file, '-f', '-'];
  const { child, ended } = startCommand(importing, { env: { TMPDIR: temporary } });
  createReadStream(file).pipe(child.stdin!);
  expect(await ended).toMatchObject({ code: 0 });
  await expectRestored();
  expect(readdirSync(temporary)).toEqual([]);
  expect(await summaryOf(verifyBackup({ ...target, folder: file, identity: key.file }))).toMatchObject({
    verified: true,
  });
});
