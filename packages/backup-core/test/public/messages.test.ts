import { describe, expect, test } from '@jest/globals';
import {
  backupData,
  BackupError,
  convertBackup,
  copyData,
  exportData,
  fromFolder,
  listRepository,
  mapBatches,
  rename,
  summaryOf,
  throttle,
  toFolder,
} from '../../src/index.js';
import * as withFlags from '../../src/with-flags.js';
import { folderOf } from '../importers/support.js';
import { newFolder } from '../support/folders.js';
import { finish } from '../support/memory.js';

const device = 'root.plant.pump';
const REPEATED_TIME = 'time,v\n1700000000000,1\n1700000000000,2\n';

const failureOf = (job: Parameters<typeof finish>[0]): Promise<BackupError> => finish(job).catch((error) => error);

test('one fault names an option to a program, and a flag to the command', async () => {
  const options = { folder: folderOf({ 'a.csv': REPEATED_TIME }), device };
  const forProgram = await failureOf(convertBackup({ ...options, to: newFolder() }));
  const forCommand = await failureOf(withFlags.convertBackup({ ...options, to: newFolder() }));
  expect(forProgram).toBeInstanceOf(BackupError);
  expect(forProgram.code).toBe(forCommand.code);
  expect(forCommand.hint).toContain('--if-exists overwrite takes the later row');
  expect(forProgram.hint).toContain("`ifExists: 'overwrite'` takes the later row");
  expect(forProgram.hint).not.toContain('--');
});

test('a warning names options too', async () => {
  const options = { folder: folderOf({ 'a.csv': 'time,v\n1700000000000,1\n' }), device, groups: 2 };
  expect((await finish(convertBackup({ ...options, to: newFolder() }))).warnings).toContain(
    "`groups` and `partitionSeconds` have no effect without `format: 'tsfile'`",
  );
});

test.each([
  [{ port: 0 }, /^`port` must be >= 1, not 0$/, /6667/],
  [{ tlsCa: 1 }, /^`tlsCa` must be string, not 1$/, /implies `tls`\.$/],
  [{ port: NaN }, /^`port` must be integer, not NaN$/, /6667/],
  [{ port: 1n }, /^`port` must be integer, not 1n$/, /6667/],
  [{ password: 1234 }, /^`password` must be string$/, /password/],
  [{ folder: new URL('file:///backup') }, /^`folder` must be a string, a Store or a Node stream$/, /a path/],
  [{ folder: null }, /^`folder` must be a string, a Store or a Node stream$/, /a path/],
  [{ signal: new AbortController() }, /^signal must be an AbortSignal$/, /INTERRUPTED/],
  [{ inclde: 'root.a' }, /^inclde is not an option of this job$/, /^Did you mean `include`\?$/],
  [{ username: 'me' }, /^username is not an option of this job$/, /^Did you mean `user`\?$/],
  [{ ifExists: 'keep' }, /^ifExists is not an option of this job$/, /^See the type/],
  [{ content: 'schema', structure: false }, /^`content: 'schema'` with `structure: false` leaves nothing$/, /^$/],
  [{ shards: 2 }, /^`shards` is for `queue`$/, /with `shard`\.$/],
  [{}, /^no password was given$/, /^Give `password` or `passwordFile`\.$/],
  [{ signal: AbortSignal.abort() }, /interrupted/, /^The same job with `resume` finishes it\.$/],
])('export with %p is told in terms of options', async (options, message, hint) => {
  const error = await failureOf(exportData({ folder: newFolder(), all: true, ...options }));
  expect([error.message, error.hint ?? '']).toEqual([expect.stringMatching(message), expect.stringMatching(hint)]);
  expect(error.stack).toContain(error.message);
});

test('a job without options, or with a controller for a signal, fails as a job does', async () => {
  expect(await failureOf(backupData(undefined as never))).toMatchObject({
    code: 'USAGE',
    message: 'no options were given',
  });
  const job = listRepository({ repo: newFolder(), signal: new AbortController() as never });
  expect(await failureOf(job)).toMatchObject({ code: 'USAGE', message: 'signal must be an AbortSignal' });
});

test('stages and composed jobs name options', async () => {
  expect(() => throttle('fast')).toThrow('`maxRate` fast is not a rate');
  expect(() => rename({ setTag: 'site' })).toThrow('`setTag` site is not of the form name=value');
  const source = fromFolder({ folder: folderOf({ 'a.csv': REPEATED_TIME }), device });
  expect((await failureOf(source.pipe(toFolder({ folder: newFolder() })))).hint).toContain("`ifExists: 'keep'`");
});

describe.each(['--resume', '-w', 'a --if-exists keep b', 'old -f copy'])("the user's text %j stays", (text) => {
  test('as the name of a file and of a column', async () => {
    const folder = folderOf({ [`${text} .csv`]: `time,${text}\n1700000000000,x\n` });
    const options = { folder, device, types: `${text}=INT32` };
    const forProgram = await failureOf(convertBackup({ ...options, to: newFolder() }));
    const forCommand = await failureOf(withFlags.convertBackup({ ...options, to: newFolder() }));
    expect(forCommand.message.split(text).length).toBeGreaterThan(2);
    expect(forProgram.message).toBe(forCommand.message);
    expect(forProgram.hint).toContain('`nullWords`');
  });

  test('beside a flag of the same message', async () => {
    const error = await failureOf(copyData({ all: true, toHost: 'db2', maxRate: text }));
    expect(error.message).toBe(`\`maxRate\` ${text} is not a rate`);
  });

  test("in the error of the user's own stage", async () => {
    const own = new BackupError('REFUSED', `not with ${text} here`, { hint: `Leave ${text} alone.` });
    const job = fromFolder({ folder: folderOf({ 'a.csv': 'time,v\n1700000000000,1\n' }), device }).pipe(
      mapBatches(() => Promise.reject(own)),
      toFolder({ folder: newFolder() }),
    );
    await expect(summaryOf(job)).rejects.toBe(own);
  });
});
