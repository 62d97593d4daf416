import { afterEach, expect, jest, test } from '@jest/globals';
import fs from 'node:fs';
import { join } from 'node:path';
import { filesIn, newFolder } from '../support/folders.js';

const systemError = (code: string) => Object.assign(new Error(code), { code });

// The store binds this function as it is loaded, so it is replaced first.
const { fsync } = fs;
let folderRefusal: string | undefined;
fs.fsync = ((descriptor: number, done: fs.NoParamCallback) =>
  folderRefusal && fs.fstatSync(descriptor).isDirectory()
    ? done(systemError(folderRefusal))
    : fsync(descriptor, done)) as typeof fsync;
const { localStore } = await import('../../src/stores/local-store.js');
fs.fsync = fsync;

afterEach(() => {
  jest.restoreAllMocks();
  folderRefusal = undefined;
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

test.each(['EINVAL', 'ENOTSUP', 'EBADF', 'EPERM'])(
  'a share that answers the sync of a folder with %s is written to',
  async (code) => {
    folderRefusal = code;
    const folder = newFolder();
    const store = localStore(folder);
    await store.put('inner/file', Buffer.alloc(1));
    await store.sync();
    expect(filesIn(folder)).toEqual(['inner/file']);
  },
);

test('a disk that fails as it syncs a folder fails the write', async () => {
  folderRefusal = 'EIO';
  await expect(localStore(newFolder()).put('file', Buffer.alloc(1))).rejects.toMatchObject({ code: 'STORAGE' });
});

test.each(['EPERM', 'EBUSY'])(
  'a file that is held for a moment, with %s, is still renamed and deleted',
  async (code) => {
    refuseHardLinks();
    const folder = newFolder();
    const store = localStore(folder);
    for (const method of ['renameSync', 'rmSync'] as const) {
      const real = fs[method] as (...args: unknown[]) => void;
      let calls = 0;
      jest.spyOn(fs, method).mockImplementation((...args: unknown[]) => {
        if (++calls % 2 === 1) throw systemError(code);
        real(...args);
      });
    }
    await store.put('a', Buffer.from('moved'));
    expect(await store.putIfAbsent('b', Buffer.from('first'))).toBe(true);
    await store.move('a', 'inner/c');
    expect(fs.readFileSync(join(folder, 'b'), 'utf8')).toBe('first');
    await store.delete('b');
    expect(filesIn(folder)).toEqual(['inner/c']);
    expect(fs.readFileSync(join(folder, 'inner/c'), 'utf8')).toBe('moved');
  },
);

test('a file that stays held fails the write, and leaves no draft', async () => {
  let nowMs = Date.now();
  jest.spyOn(Date, 'now').mockImplementation(() => (nowMs += 8000));
  jest.spyOn(fs, 'renameSync').mockImplementation(() => {
    throw systemError('EBUSY');
  });
  const folder = newFolder();
  await expect(localStore(folder).put('a', Buffer.alloc(1))).rejects.toMatchObject({
    code: 'STORAGE',
    hint: expect.stringContaining('Another program'),
  });
  expect(filesIn(folder)).toEqual([]);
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

test('a read-only disk is named, though Node calls a folder that it cannot make there missing', async () => {
  const folder = join(newFolder(), 'deeper');
  jest.spyOn(fs, 'mkdirSync').mockImplementation((_, options) => {
    throw systemError(typeof options === 'object' && options?.recursive ? 'ENOENT' : 'EROFS');
  });
  await expect(localStore(folder).put('file', Buffer.alloc(1))).rejects.toMatchObject({
    code: 'STORAGE',
    hint: expect.stringContaining('mounted read-only'),
  });
});
