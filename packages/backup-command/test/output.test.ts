import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import type { EntityItem } from '@tool/backup-core';
import { newFolder } from '../../backup-core/test/support/folders.js';
import { entityLines } from '../src/list-wording.js';
import { BIN, command } from './support.js';

const DEVICES = 300;
const cwd = dirname(newFolder());
const run = (line: string) => command(line.split(' '), { cwd });
const logged = (file: string) =>
  readFileSync(join(cwd, file), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => /^\d{4}-\S+Z (\w+) (.*)$/.exec(line)!.slice(1));

beforeAll(() => {
  const rows = Array.from({ length: DEVICES }, (_, at) => `1797724800000,root.plant.d${at},${at}\n`);
  writeFileSync(join(cwd, 'rows.csv'), `Time,Device,rpm\n${rows.join('')}`);
  expect(run('convert -f rows.csv --to backup')).toMatchObject({ code: 0 });
});

test('a long listing is whole on the console and in the log, whatever a shared config file holds', () => {
  writeFileSync(join(cwd, 'shared.json'), JSON.stringify({ include: 'root.other', repo: 'r', prompt: true }));
  const { stdout } = run('list -f backup --log-file list.log --config shared.json');
  expect(stdout.match(/^root\.plant\.d\d+ .* 1 point /gm)).toHaveLength(DEVICES);
  expect(
    logged('list.log')
      .map(([, text]) => `${text}\n`)
      .join(''),
  ).toBe(stdout);
});

test('--quiet leaves warnings on the console, and every level in the log', () => {
  const line = 'convert -f backup --to one -i root.plant.d1 --part-bytes 9 -q --verbose --log-file quiet.log';
  expect(run(line)).toEqual({ code: 0, stdout: '', stderr: expect.stringMatching(/^warning: --part-bytes [^\n]*\n$/) });
  expect(logged('quiet.log').map(([level]) => level)).toEqual(['warn', 'verbose', 'info']);
});

test('--tar sends a backup through a pipe', () => {
  const line = 'iotdb-backup convert -f backup --to - --tar -i root.plant.d1 | iotdb-backup verify -f -';
  const env = { ...process.env, PATH: `${BIN}:${process.env.PATH}` };
  expect(spawnSync('sh', ['-c', line], { cwd, env, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Verified 1 device, 1 point/),
    stderr: expect.stringMatching(/^Converted 1 device, 1 point/),
  });
});

test('an error is logged, and a key that is misspelt gets a suggestion', () => {
  expect(run('list -f nowhere --log-file error.log')).toMatchObject({ code: 4 });
  expect(logged('error.log')).toEqual([['error', expect.stringContaining('holds no backup')]]);
  writeFileSync(join(cwd, 'misspelt.json'), '{ "max-rate": 5 }');
  expect(run('list -f backup --config misspelt.json').stderr).toContain('Did you mean maxRate?');
});

test.each([120, 80, 60, 46])('a listed device starts with its name, and fits %d columns', (columns) => {
  const item: EntityItem = {
    type: 'device',
    name: 'root.plant.hall_north.line_12.press_7.motor',
    series: 120,
    points: 1_234_567_890,
    bytes: 5e9,
    files: [],
    first: '1797724800000000',
    last: '1797811200000000',
    histogram: Array.from({ length: 32 }, (_, at) => at),
  };
  const lines = entityLines(item, 'us', columns);
  expect(lines.filter((line) => line.length > columns)).toEqual([]);
  expect(lines.join(' ')).toMatch(
    /^root\S+motor +120 series +1,234,567,890 points +5\.0 GB +2026-12-20T00:00:00Z (?:to|\|.+█\|) 2026-12-21T00:00:00Z$/,
  );
});
