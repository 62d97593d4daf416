import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { lastValueFrom, type Observable, toArray } from 'rxjs';
import {
  type Batch,
  diffBackups,
  listRepository,
  type ListRepositoryOptions,
  type Origin,
  toRepository,
  type ToRepositoryOptions,
} from '../../src/index.js';
import { findEntities } from '../../src/repository/packed/index/find-entities.js';
import { digestOfBytes, TreeWriter } from '../../src/repository/packed/index/piece-tree.js';
import { newRunId } from '../../src/repository/packed/names.js';
import type { PieceLink } from '../../src/repository/packed/records.js';
import type { NameFilter } from '../../src/repository/read/backup-part.js';
import { collect } from '../../src/util/async.js';
import { batchOf } from '../formats/tsfile/support.js';
import { flipByte, newKey } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { finish, ramp, range } from '../support/memory.js';
import { opened, sourceOf } from './support.js';

const itemsOf = <T>(job: Observable<T>) => lastValueFrom(job.pipe(toArray()));

async function backUp(batches: Batch[], options: ToRepositoryOptions, origin?: Partial<Origin>) {
  await finish(
    sourceOf({ entities: batches.map(({ entity }) => entity), batches, origin }).pipe(toRepository(options)),
  );
}

async function idsIn(repo: string) {
  return (await itemsOf(listRepository({ repo }))).flatMap((item) => (item.type === 'stored' ? item.id : []));
}

describe('in an encrypted repository', () => {
  const [repo, { identity, encryptTo }] = [newFolder(), newKey()];
  const mill = ramp('root.farm.mill', [5]);
  let ids: string[];
  const search = async (choice: ListRepositoryOptions) =>
    (await itemsOf(listRepository({ repo, identity, ...choice }))).filter(({ type }) => type !== 'job');

  beforeAll(async () => {
    for (const times of [[10, 20], [10, 20, 30], [30]])
      await backUp([mill, ramp('root.farm.t17', times)], { repo, encryptTo });
    await backUp([mill], { repo, encryptTo }, { selection: { include: ['root.farm.mill'] } });
    ids = await idsIn(repo);
  });

  test('list gives the backups that hold a device at some time', async () => {
    expect(await search({ include: 'root.farm.t17', where: 'time >= 15 and time <= 25' })).toMatchObject([
      { type: 'holding', id: ids[0], devices: 1, points: 1, first: '20', last: '20', precision: 'ms' },
      { type: 'holding', id: ids[1], points: 1 },
      { type: 'searched', backups: 4, holding: 2 },
    ]);
    expect(await search({ include: 'root.farm.t17', where: 'time = 15' })).toMatchObject([{ holding: 0 }]);
    expect(await search({ include: 'root.farm.*', backup: ids[1] })).toMatchObject([
      { devices: 2, points: 4 },
      { backups: 1 },
    ]);
  });

  test("diff takes the start of an id, and the latest of that backup's job", async () => {
    expect(await itemsOf(diffBackups({ repo, identity, from: ids[0].slice(0, -1), to: 'latest' }))).toMatchObject([
      { type: 'diff', from: { id: ids[0] }, to: { id: ids[2] } },
      { type: 'change', name: 'root.farm.t17' },
      { type: 'diffSummary', isEqual: false, devices: { changed: 1 }, points: { added: 1, removed: 2, changed: 0 } },
    ]);
    expect((await itemsOf(diffBackups({ repo, identity, from: ids[1], to: ids[1] }))).at(-1)).toMatchObject({
      isEqual: true,
    });
  });

  test('both say that they need the key', async () => {
    const locked = { code: 'ACCESS', hint: expect.stringContaining('`identity`') };
    await expect(itemsOf(listRepository({ repo, include: 'root.farm.t17' }))).rejects.toMatchObject(locked);
    await expect(itemsOf(diffBackups({ repo, from: ids[0], to: ids[1] }))).rejects.toMatchObject(locked);
  });

  test('an aborted diff is interrupted', async () => {
    const job = diffBackups({ repo, identity, from: ids[0], to: ids[1], signal: AbortSignal.abort() });
    await expect(itemsOf(job)).rejects.toMatchObject({ code: 'INTERRUPTED' });
  });
});

test('a time at which only a series that is left out has a value is not held', async () => {
  const [repo, { entity }] = [newFolder(), ramp('root.a.d', [])];
  // A repository stores a block without the series that have no value in it.
  const columns = [...entity.columns, { name: 'w', type: 'DOUBLE' } as const];
  await backUp([batchOf({ ...entity, columns }, [[1, null, 2]])], { repo });
  expect(await itemsOf(listRepository({ repo, ignoreFields: 'w' }))).toMatchObject([{ backups: 1, holding: 0 }]);
});

test('a search goes on past a backup that it cannot read, and then fails', async () => {
  const repo = newFolder();
  await backUp([ramp('root.a.d', [1, 2, 3])], { repo });
  const [{ name, offset }] = (await opened(repo)).blocks;
  await backUp([ramp('root.a.d', [1, 2, 4])], { repo });
  flipByte(join(repo, name), offset);
  const [ids, items] = [await idsIn(repo), [] as unknown[]];
  const search = listRepository({ repo, where: 'time = 2' }).forEach((item) => void items.push(item));
  await expect(search).rejects.toMatchObject({ code: 'DAMAGED', message: expect.stringContaining(ids[0]) });
  expect(items).toMatchObject([{ code: 'DAMAGED_FILE' }, { type: 'job' }, { type: 'holding', id: ids[1] }]);
});

test('a filter finds its entities in a second index without reading the pieces that have none', async () => {
  const [pack, pieces] = [`${newRunId()}-1`, new Map<string, object[]>()];
  const store = async (text: string): Promise<PieceLink> => {
    pieces.set(
      digestOfBytes(text),
      text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );
    return [pack, 0, text.length, digestOfBytes(text)];
  };
  const linesOf = (device: number) => range(device % 100 === 0 ? 90 : device % 3).map((block) => [device, block]);
  const indexOf = async (devices: number[]) => {
    const [declarations, blocks] = [new TreeWriter(store), new TreeWriter(store)];
    await declarations.add({ catalog: {} }, '');
    for (const device of devices) {
      await declarations.add({ kind: 'device', name: `${device}` }, `${device}`);
      for (const line of linesOf(device)) await blocks.add(line, `${line}`);
      await blocks.add({ device }, `${device}`);
    }
    return { declarations: await declarations.finish(), blocks: await blocks.finish() };
  };
  const all = range(3000);
  const [first, second] = [await indexOf(all), await indexOf(all.filter((device) => device !== 7))];
  for (const wanted of [[2900], [0, 1, 2999], range(20, 97, 100)]) {
    const filter: NameFilter = ({ name }) => wanted.includes(Number(name));
    const loads: number[] = [];
    for (const index of [first, second]) {
      let count = 0;
      const found = await collect(
        findEntities(index, async ([, , , digest]) => (count++, pieces.get(digest)!), filter),
      );
      expect(found.map(({ blocks, end }) => [blocks, end])).toEqual(
        wanted.map((device) => [linesOf(device), { device }]),
      );
      loads.push(count);
    }
    expect(loads[1]).toBeLessThan(loads[0] / (wanted.length < 20 ? 8 : 3));
  }
});
