import { describe, expect, test } from '@jest/globals';
import type { Entity } from '../../src/model/entity.js';
import { collect } from '../../src/util/async.js';
import { batchOf, pointsOf, tsFileOf } from '../formats/tsfile/support.js';
import { crlf, failure, type Files, open, signal, STRUCTURE_HEADER } from './support.js';

const device = (name: string, column: string = 'v'): Entity => ({
  kind: 'device',
  name,
  aligned: false,
  columns: [{ name: column, type: 'INT32' }],
});

const textFiles = async (column: string): Promise<Files> => ({
  'a.csv': crlf(`Time,root.a.d.${column}(INT32),root.a.e.v(INT32)`, '2,20,', '1,10,11'),
  'b.csv': crlf(`Time,root.a.d.${column}(INT32)`, '3,30'),
  'c.sql': 'insert into root.a.f(time,v) values (4,40);\n',
  'schema.csv': crlf(
    STRUCTURE_HEADER,
    ...['f', 'empty'].map((name) => `root.a.${name}.v,,root.a,INT32,PLAIN,SNAPPY,,,false`),
  ),
});

const tsFiles = async (column: string): Promise<Files> => ({
  'sequence/1-1-0-0.tsfile': await tsFileOf([
    batchOf(device('root.a.d', column), [
      [1, 10],
      [2, 99],
    ]),
    batchOf(device('root.a.e'), [[1, 11]]),
    batchOf(device('root.a.f'), [[4, 40]]),
  ]),
  'unsequence/2-2-0-0.tsfile': await tsFileOf([
    batchOf(device('root.a.d', column), [
      [2, 20],
      [3, 30],
    ]),
  ]),
});

describe.each([
  ['text files', textFiles, ['rows', 'schema']],
  ['TsFiles', tsFiles, ['tsfiles']],
])('the tasks of %s', (_, filesWith, kinds) => {
  const clonedTasks = async () => structuredClone(await collect((await open(await filesWith('v'))).plan()));

  test('can be cloned, and read by a second source', async () => {
    const [tasks, second] = [await clonedTasks(), await open(await filesWith('v'))];
    expect([...new Set(tasks.map(({ kind }) => kind))]).toEqual(kinds);
    const points: string[] = [];
    for (const task of tasks) {
      const batches = await collect(second.read(task, { signal }));
      for (const { entity } of batches) expect(task.entities).toContain(entity);
      points.push(...pointsOf(batches));
    }
    expect(points.sort()).toEqual([
      '["root.a.d"] 1 v = INT32 10',
      '["root.a.d"] 2 v = INT32 20',
      '["root.a.d"] 3 v = INT32 30',
      '["root.a.e"] 1 v = INT32 11',
      '["root.a.f"] 4 v = INT32 40',
    ]);
  });

  test('are refused by a source whose files have other columns', async () => {
    const [[task], second] = [await clonedTasks(), await open(await filesWith('w'))];
    await expect(collect(second.read(task, { signal }))).rejects.toMatchObject(
      failure('DAMAGED', /root.a.d have changed/),
    );
  });
});
