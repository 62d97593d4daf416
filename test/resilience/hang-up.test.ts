import { beforeAll, expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MARKER } from '../../packages/backup-core/src/repository/folder/names.js';
import { until } from '../scale/support.js';
import { withGate } from '../schema-changes/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { BIN, loginFlags, succeed } from '../support/command.js';
import { erase, open, write } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';
import { namesIn } from './support.js';

const ROWS = 1000;
const CHOICE = ['-i', 'root.plant.**'];

beforeAll(async () => {
  const server = await open(source);
  await erase(server);
  const rows = Array.from({ length: ROWS }, (_, row): [bigint, number] => [BigInt(row), row]);
  await write(server, 'root.plant.long', { level: 'INT32' }, rows);
});

/**
 * Starts an export on a terminal of its own, and closes the terminal under it. `wrap` gives the line that a user
 * would type. With `isSignalled`, the job gets the hang-up that a login shell passes on, and the kernel's as well.
 */
async function closeTerminalOn(wrap: (job: string) => string, isSignalled: boolean) {
  const cwd = tempFolder();
  const folder = join(cwd, 'backup');
  const { login, close } = await withGate(source);
  const reading = close((request) => request.includes('select ') && existsSync(join(folder, MARKER)));
  const job = `'${join(BIN, 'data-export.sh')}' '${[...loginFlags(login), ...CHOICE].join("' '")}' -f backup`;
  writeFileSync(join(cwd, 'job.sh'), `echo $$ > pid; exec ${wrap(job)}`);
  writeFileSync(join(cwd, 'login.sh'), 'trap : HUP; sh job.sh; echo $? > draft; mv draft code');
  const args =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', 'login.sh'] : ['-qc', 'exec sh login.sh', '/dev/null'];
  const terminal = spawn('script', args, { cwd, stdio: ['pipe', 'ignore', 'ignore'] });
  afterThisFile(() => void terminal.kill('SIGKILL'));
  await reading.reached;
  terminal.kill('SIGKILL');
  await once(terminal, 'exit');
  const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
  if (isSignalled) for (let time = 0; time < 2; time++) process.kill(pid, 'SIGHUP');
  reading.open();
  await until(() => existsSync(join(cwd, 'code')));
  return { folder, code: Number(readFileSync(join(cwd, 'code'), 'utf8')) };
}

async function expectWhole(folder: string) {
  expect((await succeed('verify', '-f', folder, '--json')).stdout).toMatch(
    new RegExp(`"summary".*"points":${ROWS}\\b`),
  );
}

test.concurrent.each([
  ['under nohup', (job: string) => `nohup ${job}`, true],
  ['with its output in a file, and its input and errors on the terminal,', (job: string) => `${job} > log`, true],
  ['that was disowned, and still writes to the terminal,', (job: string) => job, false],
])('a job %s outlives its terminal', async (_, wrap, isSignalled) => {
  const { folder, code } = await closeTerminalOn(wrap, isSignalled);
  expect(code).toBe(0);
  await expectWhole(folder);
});

test.concurrent('a job on a terminal takes a hang-up as an interrupt, and can be resumed', async () => {
  const { folder, code } = await closeTerminalOn((job) => job, true);
  expect(code).toBe(130);
  expect(namesIn(folder).filter((name) => name.startsWith('BACKUP_'))).toEqual([MARKER]);
  await succeed('export', ...loginFlags(source), ...CHOICE, '-f', folder, '--resume');
  await expectWhole(folder);
});
