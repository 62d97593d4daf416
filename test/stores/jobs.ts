import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { isJournalFile } from '../../packages/backup-core/src/repository/journal.js';
import { readAll, type Store, UNFINISHED } from '../../packages/backup-core/src/stores/store.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { newKey, startWorker, until } from '../scale/support.js';
import { loginFlags, startCommand } from '../support/command.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { contentsOf, erase, open, run, write } from '../support/iotdb.js';
import { source, startValkey, target } from '../support/servers.js';
import { noise } from './conformance.js';

interface Site {
  /** An empty folder, with no keys. */
  store: Store;
  /** The same, as a user writes it. */
  url: string;
  flags?: string[];
  env?: Record<string, string>;
  isEncrypted: boolean;
  partBytes: number;
}

const PARTS = 4;
const ROWS_A_PART = 70_000;

/** Whole jobs through the command line. */
export function describeJobs(name: string, { store, url, flags = [], env = {}, isEncrypted, partBytes }: Site) {
  const key = newKey();
  const [lock, unlock] = isEncrypted
    ? [
        ['--encrypt-to', key.recipient],
        ['--identity', key.file],
      ]
    : [[], []];
  const at = (folder: string) => `${url}/${folder}`;
  const start = (...args: string[]) => startCommand([...args, ...flags], { env });
  const succeed = async (...args: string[]) => {
    const { code, stdout, stderr } = await start(...args).ended;
    expect([code, code === 0 || stderr]).toEqual([0, true]);
    return stdout;
  };
  const exporting = (folder: string, include: string, login = source) => [
    'export',
    ...loginFlags(login),
    '-f',
    at(folder),
    '-i',
    include,
    ...lock,
  ];
  /** A stray file, or an upload that was left, would be a warning. */
  const expectSound = async (folder: string) =>
    expect(await succeed('verify', '-f', at(folder), ...unlock, ...loginFlags(source))).toMatch(/same values\.$/m);

  describe(`jobs on ${name}`, () => {
    let from: Server, to: Server;
    beforeAll(async () => {
      [from, to] = [await open(source), await open(target)];
      await Promise.all([erase(from), erase(to)]);
      await run(from, ...[1, 2, 3].map((n) => `insert into root.plant.small.d${n}(time, s) values (1, 'a'), (2, 'b')`));
    });
    afterAll(() => Promise.all([erase(from), erase(to)]));

    // The second test mostly waits, so the first runs beside it.
    test.concurrent('export, overwrite, increment, list, convert and import', async () => {
      await succeed(...exporting('monday', 'root.plant.small.*'), '-c', 'tsfile');
      await succeed(...exporting('monday', 'root.plant.small.*'), ...unlock, '--overwrite');
      await expectSound('monday');
      await run(from, "insert into root.plant.small.d2(time, s) values (3, 'late')");
      const since = ['--since', at('monday'), ...unlock];
      expect(await succeed(...exporting('tuesday', 'root.plant.small.*'), ...since)).toContain('4 points unchanged');
      expect(await succeed('list', '-f', at('tuesday'), ...unlock)).toContain('3 devices, 7 points');
      await succeed('convert', '-f', at('tuesday'), '--to', at('flat'), '-c', 'parquet', ...lock, ...unlock);
      await succeed('convert', '-f', at('flat'), '--to', at('flat.tar'), '--overwrite', ...lock, ...unlock);
      await succeed('import', '-f', at('flat.tar'), ...unlock, ...loginFlags(target));
      expect(await contentsOf(to)).toEqual(await contentsOf(from, 'root.plant.small'));
    });

    test.concurrent('a second writer is refused, and a kill within one device costs only its last part', async () => {
      const width = Math.ceil(partBytes / ROWS_A_PART / 2);
      const bytes = noise(ROWS_A_PART + width);
      for (let part = 0; part < PARTS; part++) {
        const rows = Array.from({ length: ROWS_A_PART }, (_, row): [bigint, Buffer] => [
          BigInt(part * ROWS_A_PART + row),
          bytes.subarray(row, row + width),
        ]);
        await write(from, 'root.plant.huge', { b: 'BLOB' }, rows);
      }
      const proxy = await startFaultProxy(source);
      const login = { ...source, port: proxy.port };
      const job = [...exporting('huge', 'root.plant.huge', login), '--part-bytes', String(partBytes)];
      // The last rows are withheld, each of which has at least a time and a value.
      const afterBytes = (PARTS - 0.5) * ROWS_A_PART * (8 + width);
      proxy.inject({ kind: 'stall', afterBytes, onStrike: () => proxy.stallAll() });
      const { child, ended } = start(...job);
      const names = () => collect(store.at('huge').list());
      await until(
        async () =>
          child.exitCode !== null || (await names()).some((each) => isJournalFile(each) && !each.endsWith(UNFINISHED)),
      );
      child.kill('SIGSTOP');
      proxy.heal();
      expect(await start(...job, ...unlock, '--resume').ended).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('another job is writing'),
      });
      child.kill('SIGKILL');
      await ended;
      const events = (await succeed(...job, ...unlock, '--resume', '--json'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      expect(events.at(-1).points).toBe(PARTS * ROWS_A_PART);
      const progress = events.findLast(({ type }) => type === 'progress');
      expect(Math.round(progress.pointsPerSecond * progress.seconds)).toBeLessThan(progress.points);
      await expectSound('huge');
    });

    test('a repository is written, pruned, checked and restored', async () => {
      const repo = ['--repo', at('repository')];
      const backup = [
        'backup',
        ...repo,
        ...loginFlags(source),
        '-i',
        'root.plant.small.*',
        ...lock,
        '--keep-last',
        '1',
      ];
      await succeed(...backup);
      await run(from, "insert into root.plant.small.d1(time, s) values (9, 'later')");
      expect(await succeed(...backup)).toMatch(/points unchanged.*1 old backup removed/);
      await succeed('verify', ...repo);
      await succeed('restore', ...repo, ...unlock, ...loginFlags(target), '--verify');
    });

    test('one plain file is written there, and a folder of such a name stays one', async () => {
      const converting = ['convert', '-f', at('flat'), ...unlock, ...(isEncrypted ? ['--decrypt'] : []), '--to'];
      await succeed(...converting, at('plain/out.csv'));
      expect(await collect(store.at('plain').list())).toEqual(['out.csv']);
      expect(String(await readAll(store, 'plain/out.csv'))).toMatch(/^time,device,s\r\n1,"root.plant.small.d1","a"/);
      await store.put('kept.csv/note', Buffer.from('note'));
      expect(await start(...converting, at('kept.csv'), '--bom').ended).toMatchObject({
        stderr: expect.stringContaining('not a backup'),
      });
    });

    test('a worker writes shards there', async () => {
      const { url: queue } = await startValkey();
      startWorker(queue, ['-f', url, ...flags, ...lock], env);
      await succeed(
        'export',
        '--queue',
        queue,
        '--shards',
        '2',
        '-f',
        at('shared'),
        '-i',
        'root.plant.small.*',
        ...lock,
      );
      await expectSound('shared');
    });
  });
}
