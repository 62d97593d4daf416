import { afterEach, describe, expect, test } from '@jest/globals';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Lock, type LockOptions } from '../../src/repository/lock/lock.js';
import { collect } from '../../src/util/async.js';
import { localStore } from '../../src/stores/local-store.js';
import { type Store, withChanges } from '../../src/stores/store.js';
import { newFolder } from '../support/folders.js';

const lapseMs = 1800;
const BUSY = /another job is writing/;
const DIST = new URL('../../dist', import.meta.url).href;

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

/** Takes the lock, and says whether that took a wait. */
async function take(store: Store, options: LockOptions = {}) {
  const waits: string[] = [];
  const names = await collect(store.list());
  const all = { lapseMs, warn: (_: string, message: string) => waits.push(message), ...options };
  await Lock.refuseIfHeld(store, names, all);
  const lock = await Lock.take(store, names, all);
  cleanUps.push(() => lock.release());
  return { lock, waits: waits.length };
}

/** A program that takes the lock, prints its id, and appends to a file for each line that it is sent. */
function holderScript(folder: string, prelude = '') {
  return `(async () => {
    ${prelude}
    const { Lock } = await import('${DIST}/repository/lock/lock.js');
    const store = (await import('${DIST}/stores/local-store.js')).localStore(${JSON.stringify(folder)});
    const lock = await Lock.take(store, [], { lapseMs: ${lapseMs} });
    const writer = await lock.guard(store).create('rows');
    console.log(process.pid);
    setTimeout(() => undefined, 100_000);
    process.stdin.on('data', (line) => writer.write(line).then(() => 'written', String).then(console.log));
  })()`;
}

async function started(child: ChildProcess) {
  cleanUps.push(() => child.kill('SIGKILL'));
  const lines = createInterface(child.stdout!)[Symbol.asyncIterator]();
  const nextLine = async () => String((await lines.next()).value);
  return { child, nextLine, pid: Number(await nextLine()) };
}

const startHolder = (folder: string, prelude?: string) =>
  started(spawn(process.execPath, ['-e', holderScript(folder, prelude)]));

function changeHolder(folder: string, change: object) {
  const file = join(folder, 'BACKUP_LOCK.1');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...change }));
}

async function kill(child: ChildProcess) {
  child.kill('SIGKILL');
  await once(child, 'exit');
}

const OTHER_CONTAINER = { scope: 'another namespace', bootMs: 0 };

describe('a holder on this machine', () => {
  test('keeps its lock while it runs or is stopped, and loses it at once when it is killed', async () => {
    const folder = newFolder();
    const { child } = await startHolder(folder);
    await expect(take(localStore(folder))).rejects.toThrow(BUSY);
    child.kill('SIGSTOP');
    await expect(take(localStore(folder), { lapseMs: 1 })).rejects.toThrow(BUSY);
    await kill(child);
    const { lock, waits } = await take(localStore(folder));
    await lock.release();
    expect([waits, readdirSync(folder)]).toEqual([0, ['rows']]);
  });

  test('loses it at once when it is killed and its parent never asks after it', async () => {
    const folder = newFolder();
    const orphaning = ['-c', '"$0" -e "$1" & exec sleep 100', process.execPath, holderScript(folder)];
    const { pid } = await started(spawn('sh', orphaning));
    process.kill(pid, 'SIGKILL');
    // A process takes a moment to die.
    let taken;
    while (!(taken = await take(localStore(folder)).catch((error) => expect(error.message).toMatch(BUSY))))
      await sleep(20);
    expect([process.kill(pid, 0), taken.waits]).toEqual([true, 0]);
  });

  test('is not mistaken for a later process with its id', async () => {
    const folder = newFolder();
    await kill((await startHolder(folder)).child);
    changeHolder(folder, { pid: process.ppid });
    expect(await take(localStore(folder))).toMatchObject({ waits: process.platform === 'linux' ? 0 : 1 });
  });

  test('in another thread, with its own copy of the library, keeps its lock for as long as it lives', async () => {
    const folder = newFolder();
    const thread = new Worker(holderScript(folder), { eval: true, stdout: true });
    cleanUps.push(() => thread.terminate());
    await once(thread.stdout, 'data');
    await expect(take(localStore(folder))).rejects.toThrow(BUSY);
    await thread.terminate();
    expect(await take(localStore(folder))).toMatchObject({ waits: 1 });
  });

  test('that could not release its lock takes it again at once', async () => {
    const store = localStore(newFolder());
    const { lock } = await take(withChanges(store, { delete: () => Promise.reject(new Error('away')) }));
    await expect(take(store)).rejects.toThrow(BUSY);
    await expect(lock.release()).rejects.toThrow('away');
    expect(await take(store)).toMatchObject({ waits: 0 });
  });
});

describe('a holder in a container with the same host name', () => {
  test.each([
    ['our own id', process.pid],
    ['an id that nothing has here', 2 ** 22 + 1],
  ])('and %s keeps its lock while it beats, and loses it afterwards', async (_, pid) => {
    const folder = newFolder();
    const { child } = await startHolder(folder);
    changeHolder(folder, { ...OTHER_CONTAINER, pid });
    await expect(take(localStore(folder))).rejects.toThrow(BUSY);
    await kill(child);
    expect(await take(localStore(folder))).toMatchObject({ waits: 1 });
  });

  test('that was frozen and has lost its lock writes nothing more, even after its successor has ended', async () => {
    const folder = newFolder();
    const { child, nextLine } = await startHolder(folder);
    changeHolder(folder, OTHER_CONTAINER);
    child.stdin!.write('before\n');
    expect(await nextLine()).toBe('written');
    child.kill('SIGSTOP');
    await (await take(localStore(folder))).lock.release();
    child.stdin!.write('after\n');
    child.kill('SIGCONT');
    expect(await nextLine()).toMatch(/has taken over/);
    expect(readFileSync(join(folder, 'rows'), 'utf8')).toBe('before\n');
  });

  test('that was frozen and has kept its lock goes on', async () => {
    const { child, nextLine } = await startHolder(newFolder());
    child.kill('SIGSTOP');
    await sleep(lapseMs);
    child.stdin!.write('after\n');
    child.kill('SIGCONT');
    expect(await nextLine()).toBe('written');
  });
});

test.each([-1, 1])('a clock that is %i day off neither frees a lock nor keeps it', async (days) => {
  const folder = newFolder();
  const { child } = await startHolder(folder, `const { now } = Date; Date.now = () => now() + ${days * 86_400_000};`);
  changeHolder(folder, { host: 'elsewhere' });
  await expect(take(localStore(folder))).rejects.toThrow(/another job is writing.*on elsewhere/);
  await kill(child);
  expect(await take(localStore(folder))).toMatchObject({ waits: 1 });
});

test('a lock that names only a host and an id lapses, and the wait for it can be interrupted', async () => {
  const folder = newFolder();
  const holder = { host: hostname(), pid: process.ppid, token: 'x', beatMs: 0 };
  mkdirSync(folder);
  writeFileSync(join(folder, 'BACKUP_LOCK.1'), JSON.stringify(holder));
  await expect(take(localStore(folder), { signal: AbortSignal.abort('interrupted') })).rejects.toBe('interrupted');
  expect(await take(localStore(folder))).toMatchObject({ waits: 1 });
});

test.each(['', 'null', '{"pid":'])('a lock that a power cut left as %j is free', async (text) => {
  const folder = newFolder();
  mkdirSync(folder);
  writeFileSync(join(folder, 'BACKUP_LOCK.1'), text);
  expect(await take(localStore(folder))).toMatchObject({ waits: 0 });
});

test('a job whose listing is out of date does not take a lock beside another', async () => {
  const store = localStore(newFolder());
  const { lock } = await take(store);
  await expect(Lock.take(store, ['BACKUP_LOCK.5'])).rejects.toThrow(BUSY);
  await expect(Lock.take(store, [])).rejects.toThrow(BUSY);
  await lock.check();
});
