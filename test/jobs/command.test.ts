import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, test } from '@jest/globals';
import { BIN, command, loginFlags, startCommand, succeed } from '../support/command.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { loadExample } from './awkward.js';

const [from, to] = [await open(source), await open(target)];
const home = tempFolder();
const at = (name: string) => join(home, name);
const exporting = (name: string, ...flags: string[]) => [
  'data-export.sh',
  ...loginFlags(source),
  '-f',
  at(name),
  ...flags,
];
const importing = (name: string, ...flags: string[]) => [
  'data-import.sh',
  ...loginFlags(target),
  '-f',
  at(name),
  ...flags,
];
const filesOf = (name: string) =>
  readdirSync(at(name))
    .filter((file) => file !== 'backup.manifest')
    .sort();
const ADDRESS = ['-h', source.host, '-p', String(source.port)];

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await loadExample(from);
  await succeed(...exporting('kept', '-i', 'root.ln.**'));
});

test('the examples give the familiar files, and come back', async () => {
  await succeed(
    ...exporting('a', '-i', 'root.ln.company1.diggingMachine.d1', '-sy', 'true', '-se', 'true', '-c', 'gzip'),
  );
  await succeed(...exporting('b', '-i', 'root.ln.company1.**', '-sy', 'false', '-se', 'false', '-c', 'csv'));
  await succeed(
    ...exporting('c', '-i', 'root.ln.**', '-sy', 'false', '-se', 'true', '-c', 'csv', '-w', 'time > 1651036025230'),
  );
  expect(filesOf('a')).toEqual(['1.gz.bin', 'CATALOG_COMPRESS.CATALOG', 'TIMESERIES_STRUCTURE.STRUCTURE']);
  expect(filesOf('b')).toEqual(['d1.csv', 'd2.csv']);
  expect(filesOf('c')).toEqual(['TIMESERIES_STRUCTURE.STRUCTURE', 'd1.csv', 'd2.csv', 'team1.csv']);
  expect(readFileSync(at('a/CATALOG_COMPRESS.CATALOG'), 'utf8')).toBe(
    'FILE_NAME,ENTITY_PATH\r\n1,root.ln.company1.diggingMachine.d1\r\n',
  );
  expect(readFileSync(at('c/team1.csv'), 'utf8')).toBe(
    'Time,root.ln.company2.taxiFleet.team1.mileage,root.ln.company2.taxiFleet.team1.oilConsumption\r\n1651036025231,120,7.5\r\n',
  );
  const { stdout } = await succeed(...importing('c', '-se', 'true', '-c', 'csv'));
  expect(stdout).toMatch(/^Imported 3 devices, 6 points, \d+ bytes in /);
  expect((await to.list('show databases')).map((row) => row.Database).sort()).toEqual([
    'root.ln.company1',
    'root.ln.company2',
  ]);
  expect(await lines(to, 'select position, weight from root.ln.** align by device')).toEqual(
    ['d1', 'd2'].map((name) => `root.ln.company1.diggingMachine.${name}|pit ${name}|12.5`),
  );
});

test('the CSV marks with which a backup was written may be given to its import too', async () => {
  const marks = ['--delimiter', 'tab', '--quote', "'", '--time-format', 'iso'];
  await succeed(...exporting('marked', '-i', 'root.ln.**', ...marks));
  const { code, stderr } = await command(...importing('marked', ...marks, '--dry-run'));
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
});

test('each kind of failure has its exit code, and one line with a hint', async () => {
  const closed = await startFaultProxy(source);
  closed.close();
  await succeed(...exporting('broken', '-i', 'root.ln.**'));
  rmSync(at('broken/2.csv'));
  await to.execute('create timeseries root.clash.company2.taxiFleet.team1.mileage with datatype=TEXT');
  const [configNode] = await from.list('show confignodes');
  const cases: [number, RegExp, string[]][] = [
    [2, /root\.typo\.\*\* matches no device/, exporting('x', '-i', 'root.typo.**')],
    [2, /matches no device.*name the device/, exporting('x', '-i', 'root.ln.company2.taxiFleet.team1.*')],
    [2, /-c must be one of .*"zip"/, exporting('x', '-i', 'root.**', '-c', 'zip')],
    [2, /-w has "weight"/, exporting('x', '-i', 'root.**', '-w', 'weight > 1')],
    [2, /already holds a backup.*--overwrite/, exporting('kept', '-i', 'root.**')],
    [2, /--precision is for loose files/, ['convert', '-f', at('kept'), '--to', at('x'), '--precision', 'ns']],
    [2, /--skip-damaged is for a backup/, importing('kept/1.csv', '--skip-damaged')],
    [2, /--delimiter is for loose files/, importing('kept', '--delimiter', ';')],
    [2, /--time-format ms is for loose files/, importing('kept', '--time-format', 'ms')],
    [2, /is a CSV backup, not GZIP/, importing('kept', '-c', 'gzip')],
    [3, /refused the login/, ['export', ...ADDRESS, '-pw', 'Wrong-secret', '-f', at('x'), '--all']],
    [3, /cannot reach/, ['export', '-p', String(closed.port), '-pw', 'root', '-f', at('x'), '--all']],
    [
      3,
      /not a port for clients.*ConfigNode.*dn_rpc_port/,
      ['export', '-h', source.host, '-p', String(configNode.InternalPort), '-pw', 'root', '-f', at('x'), '--all'],
    ],
    [4, /2\.csv is missing/, importing('broken')],
    [
      5,
      /mileage is INT64 but the server has TEXT/,
      importing('kept', '--rename', 'root.ln=root.clash', '-se', 'false'),
    ],
    [6, /cannot (?:read|write)/, exporting('kept/1.csv/inside', '-i', 'root.**')],
  ];
  for (const [code, message, args] of cases) {
    const result = await command(...args);
    expect(result).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.stderr).toMatch(/^error: [^\n]+\. [^\n]+[.?]\n$/);
    expect(result.stderr).not.toContain('Wrong-secret');
  }
  expect(existsSync(at('x'))).toBe(false);
});

test('a target that is read-only is named as such, whether or not it has a region for the rows', async () => {
  await to.execute('set system to readonly');
  try {
    for (const more of [[], ['--rename', 'root.ln=root.unwritten']]) {
      const result = await command(...importing('kept', '--retry-for', '0', '--if-exists', 'overwrite', ...more));
      expect(result).toMatchObject({ code: 3, stderr: expect.stringMatching(/read-only.*"set system to running"/) });
    }
  } finally {
    await to.execute('set system to running');
  }
});

test("the reason at the end of a server's long message is kept", async () => {
  const refusal = to.execute(`create database root.${'long'.repeat(300)}`);
  await expect(refusal).rejects.toMatchObject({
    message: expect.stringMatching(/^.{100,600}because the length of database name shall not exceed 64$/),
    hint: expect.stringContaining('log_datanode_all.log'),
  });
});

test('the password may come from a file, the environment, a prompt or the config', async () => {
  writeFileSync(at('password'), `\uFEFF${source.password}\r\n`);
  writeFileSync(
    at('config.json'),
    JSON.stringify({ password: source.password, include: 'root.ln.**', format: 'lz4', ifExists: 'keep' }),
  );
  const dryRun = ['export', ...ADDRESS, '-f', at('never'), '--dry-run'];
  const prompted = startCommand([...dryRun, '--all', '-P']);
  prompted.child.stdin!.end(`${source.password}\n`);
  const results = await Promise.all([
    command(...dryRun, '--all', '--password-file', at('password')),
    startCommand([...dryRun, '--all'], { env: { IOTDB_PASSWORD: source.password } }).ended,
    command(...dryRun, '--config', at('config.json')),
    prompted.ended,
  ]);
  for (const result of results)
    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/team1\nDry run: 3 devices/) });
  expect(existsSync(at('never'))).toBe(false);
});

test('on a terminal, a password that is missing is asked for and not shown', async () => {
  const line = [join(BIN, 'data-export'), ...ADDRESS, '-f', at('never'), '--all', '--dry-run'];
  const args = process.platform === 'darwin' ? ['-q', '/dev/null', ...line] : ['-qc', line.join(' '), '/dev/null'];
  const terminal = spawn('script', args, { env: { ...process.env, IOTDB_PASSWORD: undefined } });
  let shown = '';
  terminal.stdout.on('data', (text) => {
    shown += text;
    if (shown.endsWith('Password: ')) terminal.stdin.write(`${source.password}\r`);
  });
  await once(terminal, 'close');
  expect(shown).toMatch(/^Password: \r\n[^]*Dry run: 3 devices/);
});

test('--json prints events as lines, and --log-file keeps plain ones', async () => {
  const { stdout } = await succeed(
    ...exporting('json', '-i', 'root.ln.**', '--json', '--verbose', '--log-file', at('job.log')),
  );
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.filter(({ type }) => type === 'done')).toHaveLength(3);
  const listing = await succeed('list', '-f', at('json'), '--json');
  const { id: backup, started, finished } = JSON.parse(listing.stdout.split('\n')[0]);
  const described = { backup, location: at('json'), started, finished };
  expect(events.at(-1)).toMatchObject({ type: 'summary', devices: 3, points: 12, ...described });
  const verified = await succeed('verify', '-f', at('json'), '--json');
  expect(JSON.parse(verified.stdout.trim().split('\n').at(-1)!).source).toEqual(described);
  expect(readFileSync(at('job.log'), 'utf8')).toMatch(
    /^(?:\S+ verbose root\.ln\S+: 4 points\n){3}\S+ info Exported 3 devices, 12 points.*\n$/,
  );
});

test('with - the rows alone go to standard output, and a reader that leaves fails the job', async () => {
  const flags = ['export', ...loginFlags(source), '-f', '-', '-i', 'root.ln.**.mileage', '--line-end', 'lf'];
  const rows = ['0', '1'].map((digit) => `165103602523${digit},"root.ln.company2.taxiFleet.team1",120\n`);
  const stdout = `time,device,mileage\n${rows.join('')}`;
  expect(await command(...flags)).toEqual({ code: 0, stdout, stderr: expect.stringMatching(/^Exported 1 device/) });
  expect(await command(...flags, '--json')).toEqual({ code: 0, stdout, stderr: expect.stringMatching(/"summary"/) });
  const { child, ended } = startCommand(['convert', '-f', at('kept'), '--to', '-']);
  child.stdout!.destroy();
  expect(await ended).toMatchObject({ code: 6, stderr: expect.stringContaining('its reader has left') });
});

test('list shows the backup and a picture of each device, also through a link to a launcher', async () => {
  const { stdout } = await succeed('list', '-f', at('kept'));
  expect(stdout).toMatch(/Holds +3 devices, 12 points/);
  expect(stdout).toMatch(
    /\nroot\.ln\.company2\.taxiFleet\.team1 +2 series +4 points .*\n {2}2022-04-27T05:07:05Z \|█ +█ *\| 2022-04-27T05:07:05Z\n$/,
  );
  symlinkSync(join(BIN, 'data-export.sh'), at('link.sh'));
  expect(execFileSync(at('link.sh'), ['-help'], { cwd: '/', encoding: 'utf8' })).toContain('-pw, --password');
});
