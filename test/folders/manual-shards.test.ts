import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { BIN } from '../support/command.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';

const server = await open(source);
const [backups, tools] = [tempFolder(), tempFolder()];

/** The first script under a heading of the manual, for this test's folder and server. */
function scriptOf(page: string, heading: string) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  const script = /```sh\n(.*?)```/s.exec(text.slice(text.indexOf(`## ${heading}`)))![1];
  return script.replaceAll('/backups', backups).replaceAll('-h db1', `-h ${source.host}:${source.port}`);
}

function runScript(script: string, env: Record<string, string>) {
  const given = { ...process.env, PATH: `${tools}:${process.env.PATH}`, IOTDB_PASSWORD: source.password, ...env };
  return spawnSync('sh', ['-c', script], { env: given, encoding: 'utf8' });
}

beforeAll(async () => {
  await erase(server);
  await run(server, 'insert into root.plant.idle(time, v) values (1, 1)');

  const faulty = `#!/bin/sh
case "$1 $FAULT $*" in
  "export shard "*" 3/4") exit 3 ;;
  "verify shard"*) exit 0 ;;
esac
exec ${join(BIN, 'iotdb-backup')} "$@"
`;
  writeFileSync(join(tools, 'iotdb-backup'), faulty, { mode: 0o755 });
});
afterAll(() => erase(server));

test("the manual's shards succeed together, and fail if one does", () => {
  const script = scriptOf('guides/scale.md', 'Shards');
  expect(runScript(script, { FAULT: '' })).toMatchObject({ status: 0, stdout: expect.stringContaining('Verified') });
  rmSync(join(backups, 'monday'), { recursive: true });
  expect(runScript(script, { FAULT: 'shard' }).status).not.toBe(0);
});
