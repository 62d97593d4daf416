import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { bookOf } from '../../packages/backup-core/test/importers/workbook-files.js';
import { loginFlags, startCommand } from '../support/command.js';
import { open } from '../support/iotdb.js';
import { target, tempFolder } from '../support/servers.js';

const server = await open(target);
afterAll(() => server.execute('drop database root.piped'));

const CSV = 'time,v\n1,5\n2,6\n';
const importing = (device: string) => ['import', ...loginFlags(target), '-f', '-', '--device', `root.piped.${device}`];
const converting = (from: string, to: string) => ['convert', '-f', from, '--to', to, '--device', 'root.a.b'];
const convertedIn = (folder: string) => readFileSync(join(folder, '1.csv'), 'utf8');

function piping(input: string | Buffer, args: string[], env: NodeJS.ProcessEnv = {}) {
  // In a session of its own, it has no terminal.
  const { child, ended } = startCommand(args, { env, detached: true });
  child.stdin?.on('error', () => undefined).end(input);
  return ended;
}

async function valuesOf(device: string) {
  return (await server.list(`select v from root.piped.${device}`)).map((row) => row[`root.piped.${device}.v`]);
}

test('standard input is imported, and read again by --verify', async () => {
  expect(await piping(gzipSync(CSV), [...importing('a'), '--verify'])).toMatchObject({ code: 0 });
  expect(await valuesOf('a')).toEqual([5n, 6n]);
});

test('its bad rows are named, and saved so that their folder can be imported', async () => {
  const errors = tempFolder();
  const lines = '{"time":1,"v":5}\n{"time":"soon","v":6}\n';
  const { stderr } = await piping(lines, [...importing('b'), '--error-output', errors]);
  expect(stderr).toMatch(/1 row was refused, the first because standard input line 2/);
  expect(readFileSync(join(errors, 'standard input.json'), 'utf8')).toBe('{"time":"soon","v":6}\n');
  expect(await valuesOf('b')).toEqual([5n]);
});

test('a workbook in gzip, and a named pipe, are converted', async () => {
  const [first, second, pipe] = [tempFolder(), tempFolder(), join(tempFolder(), 'rows.csv.gz')];
  const book = bookOf({
    Data: [
      ['time', 'v'],
      [1, 5],
      [2, 6],
    ],
  });
  await piping(gzipSync(book), converting('-', first));
  execFileSync('mkfifo', [pipe]);
  await Promise.all([piping('', converting(pipe, second)), writeFile(pipe, gzipSync(CSV))]);
  for (const folder of [first, second]) expect(convertedIn(folder)).toBe('Time,root.a.b.v\r\n1,5\r\n2,6\r\n');
});

test('an interrupt ends a job that waits for more, and the copy never has a name', async () => {
  const temporary = tempFolder();
  const { child, ended } = startCommand(converting('-', tempFolder()), { env: { TMPDIR: temporary } });
  // More than a pipe holds, so the command has been reading when this returns.
  await promisify((done: (error?: Error | null) => void) => child.stdin?.write(Buffer.alloc(4 << 20, '\n'), done))();
  expect(readdirSync(temporary)).toEqual([]);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130 });
});

test.each([
  [/standard input is empty/, '', [], {}],
  [/standard input: the gzip data is damaged/, gzipSync(CSV).subarray(0, -4), [], {}],
  [/cannot keep a copy of standard input.*TMPDIR/, CSV, [], { TMPDIR: join(tempFolder(), 'missing') }],
  [/no terminal to ask for the password/, CSV, ['-P'], {}],
])('it fails with %s', async (message, input, flags, env) => {
  const { code, stderr } = await piping(input, [...importing('c'), ...flags], env);
  expect(stderr).toMatch(message);
  expect(code).not.toBe(0);
});

test('it is not handed to workers', async () => {
  const queue = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(queue, 'listening');
  const url = `redis://127.0.0.1:${(queue.address() as AddressInfo).port}`;
  const { stderr } = await piping(CSV, [...importing('c'), '--queue', url]);
  queue.close();
  expect(stderr).toMatch(/workers cannot read standard input/);
});
