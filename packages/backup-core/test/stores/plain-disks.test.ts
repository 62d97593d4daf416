import { afterEach, expect, jest, test } from '@jest/globals';
import fs from 'node:fs';
import { join } from 'node:path';
import { filesIn, newFolder } from '../support/folders.js';

const systemError = (code: string) => Object.assign(new Error(code), { code });

// The store binds this function as it is loaded, so it is replaced first.
const { fsync } = fs;
let refusesFolders = false;
fs.fsync = ((descriptor: number, done: fs.NoParamCallback) =>
  refusesFolders && fs.fstatSync(descriptor).isDirectory()
    ? done(systemError('EINVAL'))
    : fsync(descriptor, done)) as typeof fsync;
const { localStore } = await import('../../src/stores/local-store.js');
fs.fsync = fsync;

afterEach(() => {
  jest.restoreAllMocks();
  refusesFolders = false;
});

function refuseHardLinks() {
  jest.spyOn(fs, 'linkSync').mockImplementation(() => {
    throw systemError('EPERM');
  });
}

test('without hard links, one putIfAbsent wins, and its file is whole from the moment that it has its name', async () => {
  refuseHardLinks();
  const renames = jest.spyOn(fs, 'renameSync');
  const folder = newFolder();
  const callers = ['a', 'b', 'c'];
  const won = await Promise.all(callers.map((name) => localStore(folder).putIfAbsent('key', Buffer.from(name))));
  expect(callers.filter((_, index) => won[index])).toEqual([fs.readFileSync(join(folder, 'key'), 'utf8')]);
  expect(renames.mock.calls.map(([, to]) => to)).toEqual([join(folder, 'key')]);
  expect(filesIn(folder)).toEqual(['key']);
});

test('without hard links, a caller waits for one that is ahead of it, but not for one that was killed', async () => {
  refuseHardLinks();
  const folder = newFolder();
  const store = localStore(folder);
  for (const name of ['first', 'second']) await store.put(`${name}.claim.unfinished`, Buffer.alloc(0));
  const results = Promise.all(['first', 'second'].map((name) => store.putIfAbsent(name, Buffer.from('ours'))));
  setTimeout(() => fs.writeFileSync(join(folder, 'first'), 'theirs'), 100);
  expect(await results).toEqual([false, true]);
  expect(['first', 'second'].map((name) => fs.readFileSync(join(folder, name), 'utf8'))).toEqual(['theirs', 'ours']);
});

test('a network share that cannot sync a folder is written to', async () => {
  refusesFolders = true;
  const folder = newFolder();
  const store = localStore(folder);
  await store.put('inner/file', Buffer.alloc(1));
  await store.sync();
  expect(filesIn(folder)).toEqual(['inner/file']);
});

test('a file is written though another process keeps removing its empty folder', async () => {
  const { mkdirSync } = fs;
  const folder = newFolder();
  const makeAndLose: typeof mkdirSync = (made, options) => {
    const topmost = mkdirSync(made, options);
    fs.rmdirSync(made);
    return topmost as undefined;
  };
  jest.spyOn(fs, 'mkdirSync').mockImplementationOnce(makeAndLose).mockImplementationOnce(makeAndLose);
  await localStore(folder).put('running/lease', Buffer.alloc(1));
  expect(filesIn(folder)).toEqual(['running/lease']);
});
