import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastValueFrom, toArray } from 'rxjs';
import { type BackupItem, listBackup, verifyBackup } from '@tool/backup-core';
import { BIN } from '../support/command.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';

const server = await open(source);
const [backups, tools] = [tempFolder(), tempFolder()];
const realDate = spawnSync('sh', ['-c', 'command -v date'], { encoding: 'utf8' }).stdout.trim();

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

let points = 0;

/** A point is written, and the script runs. `fault` is what goes wrong. */
async function night(when: string, fault = '') {
  await run(server, `insert into root.plant.busy(time, v) values (${++points}, 1)`);
  const { status, stderr } = runScript(scriptOf('backups.md', 'Every night'), { WHEN: when, FAULT: fault });
  expect({ when, failed: status !== 0, stderr }).toMatchObject({ failed: fault !== '' });
}

/** The week's latest backup holds what the server does now. Gives what it builds on. */
async function expectCurrent(week: string) {
  const folder = join(backups, week, 'latest');
  await lastValueFrom(verifyBackup({ folder }));
  const [item] = (await lastValueFrom(listBackup({ folder }).pipe(toArray()))) as BackupItem[];
  expect(item.points).toBe(points + 1);
  return item.since;
}

beforeAll(async () => {
  await erase(server);
  await run(server, 'insert into root.plant.idle(time, v) values (1, 1)');
  writeFileSync(join(tools, 'date'), `#!/bin/sh\nexec ${realDate} -d "$WHEN" "$@"\n`, { mode: 0o755 });
  const faulty = `#!/bin/sh
case "$1 $FAULT $*" in
  "export down"* | "export shard "*" 3/4") exit 3 ;;
  "export killed"*) export NODE_OPTIONS='--import ${new URL('../resilience/crash-at.js', import.meta.url)}' CRASH_AT='create .*STRUCTURE' CRASH_SIGNAL=SIGKILL ;;
  "verify damaged"*) for file in "$3"/*.bin; do echo junk >"$file"; done ;;
  "verify shard"*) exit 0 ;;
esac
exec ${join(BIN, 'iotdb-backup')} "$@"
`;
  writeFileSync(join(tools, 'iotdb-backup'), faulty, { mode: 0o755 });
});
afterAll(() => erase(server));

test("the manual's nightly script gets through a bad week, and deletes only what nothing needs", async () => {
  await night('2027-03-06 02:00');
  await night('2027-03-07 02:00', 'killed');
  await night('2027-03-08 02:00');
  expect(await expectCurrent('week-2027-10')).toBeUndefined();
  await night('2027-03-09 02:00', 'damaged');
  await night('2027-03-10 02:00');
  expect(await expectCurrent('week-2027-10')).toBe('../2027-03-08-020000');
  await night('2027-03-10 09:30');
  expect(await expectCurrent('week-2027-10')).toBe('../2027-03-10-020000');
  rmSync(join(backups, 'week-2027-09'), { recursive: true });
  await expectCurrent('week-2027-10');

  rmSync(join(realpathSync(join(backups, 'week-2027-10', 'latest')), 'backup.manifest'));
  await night('2027-03-11 02:00');
  expect(await expectCurrent('week-2027-10')).toBeUndefined();

  await night('2027-03-14 02:00', 'killed');
  for (const day of ['03-21', '03-28', '04-04']) await night(`2027-${day} 02:00`);
  await night('2027-04-11 02:00', 'down');
  expect(readdirSync(backups).sort()).toEqual([10, 11, 12, 13, 14].map((week) => `week-2027-${week}`));
  await night('2027-04-12 02:00');
  expect(readdirSync(backups).sort()).toEqual([12, 13, 14, 15].map((week) => `week-2027-${week}`));
  await expectCurrent('week-2027-15');
}, 240_000);

test("the manual's shards succeed together, and fail if one does", () => {
  const script = scriptOf('scale.md', 'Shards');
  expect(runScript(script, { FAULT: '' })).toMatchObject({ status: 0, stdout: expect.stringContaining('Verified') });
  rmSync(join(backups, 'monday'), { recursive: true });
  expect(runScript(script, { FAULT: 'shard' }).status).not.toBe(0);
});
