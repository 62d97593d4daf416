import { expect, test } from '@jest/globals';
import { tableOf } from '../src/commands.js';
import { parseFlags } from '../src/flags.js';
import { checkIdleFlags } from '../src/idle-flags.js';

function check(line: string, config = {}) {
  const [name, ...args] = line.split(' ');
  const flags = parseFlags(tableOf(name), args);
  return checkIdleFlags(name, tableOf(name), flags, { ...config, ...flags });
}

test.each([
  ['verify -f b -u root', '-u does nothing without a server'],
  ['verify --repo r --rename a=b', '--rename does nothing without a server'],
  ['verify -f b --sample 1%', '--sample does nothing with -f'],
  ['verify --repo r --sample 1% --parallel 2', '--parallel does nothing'],
  ['backup --repo r --from b -h db1', '-h does nothing with --from'],
  ['backup --repo r --all --cache-dir c', '--cache-dir does nothing without --encrypt-to'],
  ['export -f bucket/b --s3-endpoint http://s3', '--s3-endpoint does nothing'],
  ['export -f b -pw a --password-file p', '--password-file does nothing with -pw'],
  ['export -f b --snapshot --trust-store-password-file p', 'does nothing without --trust-store'],
  ['convert -f - --to b --tar', '--tar does nothing unless the target is -'],
  ['export -f b -q --json', '-q does nothing with --json'],
  ['export -f b -q --verbose', '--verbose does nothing'],
  ['copy --to-password a --to-password-file p', '--to-password-file does nothing'],
  ['import -f b --as-of 2027-01-01', '--as-of does nothing with -f'],
  ['list -f b -i root.a', '-i does nothing with -f'],
  ['list -f b -P', 'no flag -P'],
  ['restore --repo r --delimiter ;', 'no flag --delimiter'],
  ['prune --repo r --identity key', 'no flag --identity'],
  ['status --repo s3://b/r --s3-storage-class GLACIER', 'no flag --s3-storage-class'],
  ['worker --queue q --to-user u', '--to-user does nothing without --to-host'],
  ['worker --queue q --identity key', '--identity does nothing without -f'],
])('%s is refused', (line, message) => {
  expect(() => check(line)).toThrow(message);
});

test.each([
  ['export -f b --queue q -pw root', '-pw does nothing with --queue'],
  ['export -f b --part-bytes 100', '--part-bytes does nothing in a local folder'],
  ['export -f b -pw a -P', '-pw does nothing with -P'],
  ['import -f b --line-end lf', '--line-end does nothing in an import'],
  ['export -f b -tz +08:00', '-tz does nothing in a job without dates'],
  ['backup --repo r --keep-last 3 -tz +08:00', '-tz does nothing in a job without dates'],
  ['restore --repo r --verify --dry-run', '--verify does nothing with --dry-run'],
])('%s gets only a warning', (line, message) => {
  expect(check(line)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['export -h db1 -p 6667 -u root -pw root -f b -i root.** -sy false -se true -c gzip -cs utf8 -vn 3 -pi 1', {}],
  ['import -h db1 -p 6667 -u root -pw root -f b -se true -c gzip -cs utf8', {}],
  ['convert -f b --to s3://b/c --s3-endpoint http://s3 --part-bytes 100', {}],
  ['verify -f b', { user: 'root', s3Endpoint: 'http://s3', rename: 'a=b' }],
  ['export -f b -tz +08:00', { where: 'time > 2024-01-01' }],
  ['export -f b.csv -tz +08:00 --time-format iso', {}],
  ['prune --repo r --keep-daily 7 -tz +08:00', {}],
  ['restore --repo r --as-of 2027-01-01 -tz +08:00', {}],
  ['import -f pump.csv -tz +08:00', {}],
  ['verify -f b -u admin', { host: 'db1' }],
  ['export -f b --password-file p', { password: 'root' }],
])('%s is let through with the config %j', (line, config) => {
  expect(check(line, config)).toEqual([]);
});
