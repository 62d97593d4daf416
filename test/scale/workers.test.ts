import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Worker } from 'bullmq';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import {
  copyData,
  exportData,
  type ExportOptions,
  importData,
  runWorker,
  verifyBackup,
  type WorkerOptions,
} from '../../packages/backup-core/src/index.js';
import { LeaseRegistry, QUEUE_NAME } from '../../packages/backup-core/src/queue/lease-registry.js';
import { checkOrder } from '../../packages/backup-core/src/queue/messages.js';
import { withGate } from '../schema-changes/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { command, startCommand } from '../support/command.js';
import { thenExpire } from '../support/expiry.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, startValkey, target, tempFolder } from '../support/servers.js';
import { DEVICES, eventsOf, fill, namesIn, newKey, ROWS, startWorker, stateOf, summaryOf, until } from './support.js';

const valkey = await startValkey();
const [from, to] = [await open(source), await open(target)];
const root = tempFolder();
const WHOLE = { devices: DEVICES + 4, tables: 3, points: DEVICES * ROWS + 8 + 6 };
const onTarget = { host: target.host, port: target.port };
const toTarget = { toHost: target.host, toPort: target.port };

let databases = 0;
/** A queue of its own. */
const newQueue = () => `${valkey.url}/${++databases}`;

async function untilWorkers(queue: string, count: number) {
  const board = await LeaseRegistry.open(queue);
  await until(async () => (await board.countWorkers()) === count);
  board.close();
}

/** Workers in this process. */
async function startWorkers(queue: string, count: number, options: WorkerOptions = {}) {
  const controller = new AbortController();
  const own = { ...source, ...toTarget, toPassword: target.password, folder: root, signal: controller.signal };
  const running = Array.from({ length: count }, () => eventsOf(runWorker({ ...own, queue, ...options })));
  afterThisFile(() => (controller.abort(), Promise.all(running)));
  await Promise.race([untilWorkers(queue, count), ...running]);
}

const expectSound = async (folder: string, keys = {}) =>
  expect(await summaryOf(verifyBackup({ ...source, folder, ...keys }))).toMatchObject({ ...WHOLE, warnings: 0 });

function headersIn(folder: string) {
  return namesIn(folder)
    .filter((name) => name.endsWith('backup.manifest'))
    .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8').split('\n')[0]));
}

beforeAll(() => Promise.all([erase(from).then(() => fill(from)), erase(to)]));
afterAll(() => Promise.all([erase(from), erase(to)]));

describe('with healthy workers', () => {
  const queue = newQueue();
  const job = { queue, all: true };
  const [monday, tuesday] = [join(root, 'monday'), join(root, 'tuesday')];
  beforeAll(() => startWorkers(queue, 3, { errorOutput: root, statusHome: tempFolder() }));

  test('and jobs without them replace, and finish, what the others wrote', async () => {
    const folder = join(root, 'mixed');
    const alone = { ...source, all: true, folder };
    await summaryOf(exportData({ ...alone, shard: '2/3' }));
    const summary = await summaryOf(exportData({ ...job, folder, resume: true }));
    // It describes the whole backup, not the shard that happened to end first.
    expect(summary).toMatchObject((await summaryOf(verifyBackup({ folder }))).source!);
    await expectSound(folder);
    await summaryOf(exportData({ ...job, folder, shards: 2, overwrite: true }));
    rmSync(
      join(
        folder,
        readdirSync(folder).find((name) => /^shard-1-.*chosen$/.test(name))!,
      ),
    );
    await summaryOf(exportData({ ...alone, shard: '1/2', resume: true }));
    await expectSound(folder);
    await summaryOf(exportData({ ...alone, overwrite: true }));
    await expectSound(folder);
    expect(namesIn(folder).filter((name) => /^shard|RUNS/.test(name))).toEqual([]);
  });

  test('a snapshot is imported in shards', async () => {
    const folder = join(root, 'snapshot');
    await summaryOf(exportData({ ...source, all: true, snapshot: true, folder }));
    expect(await summaryOf(importData({ queue, folder, ...onTarget, shards: 2 }))).toMatchObject(WHOLE);
    expect(await stateOf(to)).toEqual(await stateOf(from));
    await erase(to);
  });

  test('an export is one job to its submitter, with one now() for all shards', async () => {
    const events = await eventsOf(exportData({ ...job, folder: monday, shards: 5, where: 'time < now()' }));
    expect(events.filter(({ type }) => type === 'summary')).toEqual([expect.objectContaining(WHOLE)]);
    expect(events.filter(({ type }) => type === 'done')).toHaveLength(WHOLE.devices + WHOLE.tables);
    const nows = headersIn(monday).map(({ selection }) => selection.resolved.nowMs);
    expect(nows).toEqual(Array(5).fill(expect.any(Number)));
    expect(new Set(nows).size).toBe(1);
    await expectSound(monday);
    const merging = { ...job, folder: tuesday, rename: ['root.plant.d1=root.plant.d2'], shards: 50 };
    await expect(eventsOf(exportData(merging))).rejects.toThrow('would both land');
    await expect(eventsOf(exportData({ ...job, folder: monday }))).rejects.toThrow('already holds a backup');
    await expect(eventsOf(exportData({ ...job, folder: monday, resume: true }))).rejects.toThrow('another job');
  });

  test('an incremental takes the count of its parent, which can then not be replaced', async () => {
    await run(from, 'insert into root.plant.d3(time, v) values (5, -1)');
    const summary = await summaryOf(exportData({ ...job, folder: tuesday, since: monday, where: 'time < now()' }));
    expect(summary.unchangedPoints).toBeGreaterThanOrEqual(WHOLE.points - ROWS);
    await expectSound(tuesday);
    await expect(eventsOf(exportData({ ...job, folder: monday, overwrite: true }))).rejects.toThrow('builds on');
  });

  test('an import and a copy bring everything', async () => {
    expect(await summaryOf(importData({ queue, ...onTarget, folder: tuesday, shards: 4 }))).toMatchObject({
      ...WHOLE,
      warnings: 1,
    });
    expect(await stateOf(to)).toEqual(await stateOf(from));
    await erase(to);
    const copied = await summaryOf(copyData({ ...job, ...toTarget, shards: 3, verify: true }));
    expect(copied).toMatchObject({ ...WHOLE, verified: true });
    expect(await stateOf(to)).toEqual(await stateOf(from));
  });

  test('a refusal keeps its code, and rows that are set aside stop no other shard', async () => {
    await run(to, 'insert into root.plant.d3(time, v) values (9, -9)', 'delete from root.plant.d4.v where time > 5');
    const restoring = { queue, ...onTarget, folder: tuesday, include: 'root.plant.*', shards: 3 };
    await expect(eventsOf(importData(restoring))).rejects.toMatchObject({ code: 'REFUSED' });
    const errorOutput = join(root, 'refused');
    await expect(eventsOf(importData({ ...restoring, errorOutput }))).rejects.toThrow('1 of 3 shards');
    expect(await lines(to, 'select count(v) from root.plant.d4')).toEqual([String(ROWS)]);
    await summaryOf(importData({ ...target, folder: errorOutput, ifExists: 'overwrite' }));
    expect(await stateOf(to)).toEqual(await stateOf(from));
  });

  test('a TTL that hides points is asked about before any shard writes, and fails none once applied', async () => {
    await erase(to);
    const folder = join(root, 'aging');
    await thenExpire(async (expiryMs) => {
      await run(from, `set ttl to root.plant.** ${expiryMs}`);
      await summaryOf(exportData({ ...source, include: 'root.plant.*', folder, overwrite: true }));
    });
    await run(from, 'set ttl to root.plant.** 3153600000000');
    const restoring = { queue, ...onTarget, folder, shards: 4 };
    await expect(eventsOf(importData(restoring))).rejects.toMatchObject({
      hint: expect.stringContaining("`ttl: 'apply'`"),
    });
    expect(await lines(to, 'show databases')).toEqual([]);
    const summary = await summaryOf(importData({ ...restoring, ttl: 'apply', maxRate: 20_000 }));
    expect(summary.points).toBe(DEVICES * ROWS);
  });

  test('--overwrite replaces a backup of either kind, and leaves nothing of it', async () => {
    const folder = join(root, 'replaced');
    await summaryOf(exportData({ ...source, include: 'root.plant.d1', folder }));
    for (const shards of [3, 2]) {
      await summaryOf(exportData({ ...job, folder, shards, overwrite: true }));
      expect(readdirSync(folder)).toHaveLength(2 * shards);
      await expectSound(folder);
    }
  });

  test('Ctrl-C withdraws the work, the old backup stands, and --resume finishes the new one', async () => {
    const folder = join(root, 'replaced');
    const flags = ['export', '--queue', queue, '--all', '-f', folder, '--shards', '4', '--overwrite', '-c', 'lz4'];
    const { child, ended } = startCommand([...flags, '--max-rate', '300']);
    await until(() => namesIn(folder).filter((name) => name.endsWith('BACKUP_IN_PROGRESS')).length >= 2);
    await expect(eventsOf(exportData({ ...job, folder, resume: true }))).rejects.toThrow('another job on this queue');
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
    expect(namesIn(folder).filter((name) => name.includes('LOCK'))).toEqual([]);
    expect(await summaryOf(verifyBackup({ ...source, folder }))).toMatchObject(WHOLE);
    const begun = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'BACKUP_IN_PROGRESS')));
    expect(await command(...flags, '--resume')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('16 devices'),
    });
    expect(readdirSync(folder)).toEqual(expect.arrayContaining(begun));
    expect(headersIn(folder).map(({ format }) => format)).toEqual(Array(4).fill('LZ4'));
    await expectSound(folder);
  });

  test('a worker keeps to what it was started for', async () => {
    const elsewhere = tempFolder();
    symlinkSync(elsewhere, join(root, 'link'));
    const folder = join(root, 'never');
    const outside: ExportOptions[] = [
      { folder: elsewhere },
      { folder: `${root}-beside` },
      { folder: join(root, 'link', 'inner') },
      { folder, since: elsewhere },
      { folder, port: valkey.port },
      { folder, s3Endpoint: `http://${valkey.host}:${valkey.port}` },
      { folder, encryptTo: newKey().recipient },
    ];
    const jobs = [
      ...outside.map((options) => exportData({ ...job, ...options })),
      importData({ queue, folder: monday, status: elsewhere }),
      importData({ queue, folder: monday, errorOutput: elsewhere }),
      copyData({ ...job, toPort: valkey.port }),
    ];
    for (const each of jobs) await expect(eventsOf(each)).rejects.toMatchObject({ code: 'ACCESS' });
    expect([readdirSync(elsewhere), existsSync(folder), existsSync(`${root}-beside`)]).toEqual([[], false, false]);
  });
});

test('an order can name no file, login or unknown thing', () => {
  const plan = { run: 1, count: 2, nowMs: 1 };
  const order = { kind: 'export', step: 'shard', subject: 'a', token: 'b', options: { all: true }, places: {}, plan };
  const sound = { ...order, isCountFixed: false, isNowFixed: false, index: 2, replyKey: newKey().recipient };
  expect(checkOrder(sound)).toEqual(sound);
  const options = ['passwordFile', 'host', 'folder', 'since', 'identity', 'encryptTo', 'shard', 'listen', 'parallel'];
  const changes = [
    { index: 3 },
    { replyKey: 'age1x' },
    { kind: 'convert' },
    { plan: { ...plan, run: '../x' } },
    { places: { folder: {} } },
  ];
  for (const change of [...changes, ...options.map((key) => ({ options: { [key]: 'x' } }))])
    expect(() => checkOrder({ ...sound, ...change })).toThrow(expect.objectContaining({ code: 'USAGE' }));
});

test('no secret, name or value passes through the queue', async () => {
  const sent: Buffer[] = [];
  const tap = createServer((client) => {
    const server = connect(valkey.port, valkey.host).on('error', () => client.destroy());
    client.on('data', (bytes) => sent.push(bytes)).on('error', () => server.destroy());
    client.pipe(server).pipe(client);
  }).listen(0, valkey.host);
  await once(tap, 'listening');
  afterThisFile(() => tap.close());
  const queue = newQueue().replace(String(valkey.port), String((tap.address() as AddressInfo).port));
  const [folder, passphraseFile] = [join(root, 'locked'), join(tempFolder(), 'phrase-file')];
  writeFileSync(passphraseFile, 'open sesame\n');
  const { recipient, file } = newKey();
  const keys = { encryptTo: recipient, passphraseFile };
  await startWorkers(queue, 2, keys);
  await summaryOf(exportData({ queue, all: true, folder, shards: 2, password: 'hunter2', ...keys }));
  await expectSound(folder, { identity: file });
  await expectSound(folder, { passphraseFile });
  await erase(to);
  await run(to, 'create timeseries root.plant.d3.v INT32', 'insert into root.plant.d3(time, v) values (9, -424242)');
  const refusing = importData({ queue, ...onTarget, folder, shards: 2 });
  await expect(eventsOf(refusing)).rejects.toThrow(/root\.plant\.d3.*-424242/);
  const traffic = Buffer.concat(sent).toString();
  expect(traffic).toContain(folder);
  expect(traffic).not.toMatch(/hunter2|sesame|phrase-file|AGE-SECRET|password|root\.plant|yard|keeper|-424242/);
  expect(traffic).not.toContain(recipient);
});

test('a worker of another release, whose reply is not sealed, stops the job', async () => {
  const queue = newQueue();
  const registry = await LeaseRegistry.open(queue);
  const worker = new Worker(QUEUE_NAME, async () => ({}), { connection: registry.redis, skipVersionCheck: true });
  const failure = await eventsOf(exportData({ queue, all: true, folder: join(root, 'never') })).catch((error) => error);
  await worker.close();
  registry.close();
  expect(failure).toMatchObject({ code: 'USAGE', hint: 'Run one release on all machines.' });
});

test('no queue and no worker are each said, and a password in the URL is not', async () => {
  const job = ['export', '--all', '-f', join(root, 'never'), '--verbose', '--retry-for', '1', '--queue'];
  const proxy = await startFaultProxy(valkey);
  proxy.refuse();
  const urls = [`redis://:hunter2@${proxy.host}:${proxy.port}`, `redis://me:hunter2@${valkey.host}:${valkey.port}`];
  const results = await Promise.all([...urls, newQueue(), 'hunter2'].map((url) => command(...job, url)));
  expect(results.map(({ code, stderr }) => [code, stderr.split('\n')[0]])).toEqual([
    [3, expect.stringContaining('cannot reach the queue')],
    [3, expect.stringContaining('refused the login')],
    [3, expect.stringContaining('no worker takes work')],
    [2, expect.stringContaining('not a Redis URL')],
  ]);
  expect(JSON.stringify(results)).not.toContain('hunter2');
});

describe('with worker processes that fail', () => {
  const queue = newQueue();
  const status = join(root, 'status');
  const READING = /select (?:`v`|\*) from .*?`(d\d+)`/;
  const startGatedWorker = async () => {
    const gate = await withGate(source);
    return { ...startWorker(queue, ['-f', root, '--status', status], {}, gate.login), gate };
  };
  let workers: Awaited<ReturnType<typeof startGatedWorker>>[];
  const wake = async (worker: (typeof workers)[number]) => {
    worker.child.kill('SIGCONT');
    await until(() => worker.lastEvent().includes('given up'));
  };

  beforeAll(async () => {
    mkdirSync(status);
    workers = await Promise.all([1, 2, 3].map(startGatedWorker));
    await untilWorkers(queue, 3);
  });

  test('one that is killed is replaced, and one that wakes late spoils nothing', async () => {
    const folder = join(root, 'survivor');
    const hasBegun = () => existsSync(folder) && namesIn(folder).some((name) => name.endsWith('BACKUP_IN_PROGRESS'));
    const held = workers.map(({ gate }) => gate.close((request) => request.includes('select ') && hasBegun()));
    const exporting = eventsOf(exportData({ queue, all: true, folder, shards: 3 }));
    await Promise.race([exporting, Promise.all(held.map(({ reached }) => reached))]);
    const [killed, slow] = workers;
    killed.child.kill('SIGKILL');
    workers.shift();
    slow.child.kill('SIGSTOP');
    for (const { open } of held) open();
    const events = await exporting;
    expect(events.at(-1)).toMatchObject(WHOLE);
    expect(events.filter((event) => event.type === 'warning' && event.message.includes('fell silent'))).toHaveLength(2);
    const whole = namesIn(folder);
    await wake(slow);
    expect(namesIn(folder)).toEqual(whole);
    await expectSound(folder);
  });

  test('a copy that wakes late does not undo what was written since', async () => {
    await erase(to);
    await untilWorkers(queue, 2);
    // The worker is frozen before it has read a row of its devices, so it has no request ready when it wakes.
    const [slow, other] = workers;
    const held = [slow, other].map(({ gate }) => gate.close((request) => READING.test(request)));
    const copying = summaryOf(copyData({ queue, all: true, shards: 2, ifExists: 'fail' }));
    await Promise.race([copying, Promise.all(held.map(({ reached }) => reached))]);
    slow.child.kill('SIGSTOP');
    for (const { open } of held) open();
    // A point such as it might have written, which the next attempt must let pass.
    const [, device] = READING.exec(await held[0].reached)!;
    await write(to, `root.plant.${device}`, { v: 'INT32' }, [[0n, 0]]);
    expect(await copying).toMatchObject(WHOLE);
    expect(await stateOf(to)).toEqual(await stateOf(from));
    await run(to, 'delete from root.plant.*.v');
    await wake(slow);
    expect(await lines(to, 'select v from root.plant.*')).toEqual([]);
  });

  test('a worker that is told to stop ends well, even while the queue is away', async () => {
    await valkey.stop();
    await until(() => workers.every((worker) => worker.lastEvent().includes('is away')));
    for (const { child } of workers) child.kill('SIGTERM');
    expect((await Promise.all(workers.map(({ ended }) => ended))).map(({ code, stderr }) => [code, stderr])).toEqual([
      [0, ''],
      [0, ''],
    ]);
  });
});
