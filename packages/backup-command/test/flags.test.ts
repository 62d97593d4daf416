import { expect, test } from '@jest/globals';
import { tableOf } from '../src/commands.js';
import { parseFlags } from '../src/flags.js';
import { printable, progressLine } from '../src/wording.js';
import { refusalOf } from './support.js';

const parse = (...args: string[]) => parseFlags(tableOf('export'), args);

test("the Java tool's command line is understood", () => {
  const line =
    '-h db1 -p 6667 -u root -pw root -f out -i root.ln.** -sy false -se true -c gzip -cs utf8 -tz +08:00 -vn 3 -pi 604800';
  expect(parse(...line.split(' '), '-w', 'time > 1')).toEqual({
    host: 'db1',
    port: 6667,
    user: 'root',
    password: 'root',
    folder: 'out',
    include: ['root.ln.**'],
    numbered: false,
    structure: true,
    format: 'GZIP',
    charset: 'utf8',
    timeZone: '+08:00',
    groups: 3,
    partitionSeconds: 604800,
    where: 'time > 1',
  });
  expect(
    parse(
      '--username',
      'u',
      '--iotPath',
      'root.a',
      '--compress',
      'Lz4',
      '--whereClause',
      '',
      '-se',
      '',
      '-tz',
      '-05:00',
    ),
  ).toEqual({ user: 'u', include: ['root.a'], format: 'LZ4', where: '', timeZone: '-05:00' });
});

test.each(['007', '-abc', 'true', '--help', '--', '"q"', '', 'a b=c'])(
  'the password %j arrives as it is',
  (password) => {
    expect(parse('-pw', password, '--all')).toEqual({ password, all: true });
  },
);

test('lists gather, from repeats and from commas', () => {
  expect(parse('-i', 'root.a', '--include', 'root.`b,c`', '--ignore-fields', 'a, b', '--ignore-fields=c')).toEqual({
    include: ['root.a', 'root.`b,c`'],
    ignoreFields: ['a', 'b', 'c'],
  });
});

test.each([
  [['--nonsense'], 'no flag --nonsense'],
  [['-f'], '-f needs a value'],
  [['-f', 'a', '-f', 'b'], '-f is given twice'],
  [['-pw', 'two', 'Secret'], 'no flag before it'],
  [['-pwSecret'], 'needs a space'],
  [['-pSecret'], 'no flag'],
  [['-Psecret'], 'no flag'],
  [['--passwordsecret'], '--password needs a space'],
  [['--password-secret'], '--password needs a space'],
  [['--paswordsecret'], 'no flag'],
  [['--pasword=secret'], 'no such flag'],
  [['-pw', 'two', '--secret'], 'word 3 after the command'],
  [['--password=two', '--secret'], 'word 2 after the command'],
  [['-P', '-Secret'], 'word 2 after the command'],
])('%j is refused without showing a secret', (args, message) => {
  const error = refusalOf(() => parse(...args));
  expect(error.message).toContain(message);
  expect(`${error.message} ${error.hint}`).not.toMatch(/secret/i);
});

test.each([
  [['--incldue', 'x'], 'Did you mean --include?'],
  [['--dryRun'], 'Did you mean --dry-run?'],
  [['--encrypt', 'x'], 'Did you mean --encrypt-to?'],
  [['--password-fiel', 'x'], 'Did you mean --password-file?'],
  [['-c', 'parqet'], 'Did you mean PARQUET?'],
  [['-c', 'excel'], 'See --help.'],
  [['--nonsense'], 'See --help.'],
  [['--dry-run=yes'], 'Give it alone, or leave it out.'],
  [['backup'], 'Each needs one, as in -f DIR or -h HOST.'],
  [['--max-age', '1d'], 'It is for status.'],
])('%j gets the hint %j', (args, hint) => {
  expect(refusalOf(() => parse(...args)).hint).toBe(hint);
});

test('words with no flag are the backups that diff compares, as they were typed', () => {
  const parseDiff = (...args: string[]) => parseFlags(tableOf('diff'), args);
  expect(parseDiff('--json', '0123', '-i', 'root.a', '1e5')).toEqual({
    json: true,
    from: '0123',
    include: ['root.a'],
    to: '1e5',
  });
  expect(() => parseDiff('a', 'b', 'c')).toThrow('no flag before it');
});

test('progress gives the rate and the time left, and names cannot steer a terminal', () => {
  const line = progressLine({
    type: 'progress',
    points: 1_500_000,
    bytes: 2_500_000,
    seconds: 3,
    pointsPerSecond: 500_000,
    fraction: 0.25,
    secondsLeft: 75,
  });
  expect(line).toBe('25%  1,500,000 points  2.5 MB  500,000 points/s  1 min 15 s left');
  expect(printable('a\x1b[2J\nb')).toBe('a\\x1b[2J\\x0ab');
});
