import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import { command, loginFlags, startCommand, succeed } from '../support/command.js';
import { erase, lines, open } from '../support/iotdb.js';
import { target, tempFolder } from '../support/servers.js';

const server = await open(target);
afterAll(() => erase(server));

function fileWith(name: string, content: string | Buffer) {
  const file = join(tempFolder(), name);
  writeFileSync(file, content);
  return ['-f', file, '--device', 'root.meter.d'];
}

test('an import of seconds creates nothing until the unit is named', async () => {
  await erase(server);
  const job = ['import', ...loginFlags(target), ...fileWith('a.json', '{"ts":1700000000,"v":1}')];
  expect(await command(...job)).toMatchObject({ code: 4, stderr: expect.stringContaining('Give --time-format s,') });
  expect(await lines(server, 'show databases')).toEqual([]);
  await succeed(...job, '--time-format', 's');
  expect(await lines(server, 'select max_time(v) from root.meter.d')).toEqual(['1700000000000']);
});

test.each([
  ['1700000000', '--time-format s', '1700000000000'],
  ['1700000000000001', '--precision us', '1700000000000001'],
  ['1700000000', '--precision ms', '1700000000'],
])('convert of the time %s writes nothing without a flag such as %s', async (time, flag, written) => {
  const to = join(tempFolder(), 'new');
  const job = ['convert', ...fileWith('a.csv', `time,v\n${time},1\n`), '--to', to];
  expect((await command(...job)).code).toBe(4);
  expect(existsSync(to)).toBe(false);
  await succeed(...job, ...flag.split(' '));
  expect(readFileSync(join(to, '1.csv'), 'utf8')).toContain(`\n${written},1`);
  const again = await command('convert', '-f', to, '--to', `${to}2`, '--time-format', 's');
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining('is for loose files') });
});

test.each([
  ['a.csv.gz', 'time,v\n1,2\n', ','],
  ['a.json.gz', '{"time":1,"v":[', '0,'],
])('a row of 100 MB in %s is refused in a small heap, also with --error-output', async (name, start, cell) => {
  const megabyte = gzipSync(Buffer.alloc(1 << 20, cell));
  const file = fileWith(name, Buffer.concat([gzipSync(start), ...Array(100).fill(megabyte)]));
  const job = ['import', ...loginFlags(target), ...file, '--error-output', join(tempFolder(), 'bad')];
  const result = await startCommand(job, { env: { NODE_OPTIONS: '--max-old-space-size=128' } }).ended;
  expect(result).toMatchObject({ code: 4, stderr: expect.stringMatching(/has more than \d+ (?:cells|values)/) });
});
