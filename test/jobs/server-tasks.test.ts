import { expect, test } from '@jest/globals';
import { openServerSource, type ServerTask } from '../../packages/backup-core/src/iotdb/server-source.js';
import { valueAt } from '../../packages/backup-core/src/model/column.js';
import type { TaskSource } from '../../packages/backup-core/src/pipeline/tasks.js';
import { Selection } from '../../packages/backup-core/src/selection/selection.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { erase, open, run } from '../support/iotdb.js';
import { source } from '../support/servers.js';

async function openSource(): Promise<TaskSource<ServerTask>> {
  const options = { include: ['root.db.**'], table: ['db.t'], where: 'time < 9' };
  return openServerSource(await open(source), new Selection(options, 'ms', 0), { parallel: 2 });
}

async function rowsOf(reader: TaskSource<ServerTask>, tasks: ServerTask[]): Promise<string[]> {
  const rows: string[] = [];
  for (const task of tasks) {
    for (const { entity, times, columns } of await collect(
      reader.read(task, { signal: new AbortController().signal }),
    )) {
      expect(task.entities).toContain(entity);
      times.forEach((time, row) =>
        rows.push([entity.kind, entity.name, time, ...columns.map((each) => valueAt(each, row))].join(' ')),
      );
    }
  }
  return rows;
}

test('the tasks of a server are plain data, and another source reads the same rows for them', async () => {
  const server = await open(source);
  await erase(server);
  await run(
    server,
    'create timeseries root.db.a.v(speed) int64 tags(unit=rpm)',
    'insert into root.db.a (time, v) values (1, 9007199254740993), (9, 0)',
    "insert into root.db.b (time, x, y) aligned values (2, true, 'text')",
    'table: create database db',
    'table: create table db.t (id string tag, note string attribute, v int32 field)',
    "table: insert into db.t (time, id, note, v) values (3, 'busy', 'n', 7), (9, 'idle', 'm', 0)",
  );
  const [planner, other] = [await openSource(), await openSource()];
  const tasks: ServerTask[] = [];
  for await (const task of planner.plan()) tasks.push(task);
  const cloned = structuredClone(tasks);
  expect(cloned).toEqual(tasks);

  const expected = [
    'device root.db.a 1 9007199254740993',
    'device root.db.b 2 true text',
    'table db.t 3 busy n 7',
    'roster db.t 0 idle m',
  ];
  expect(await rowsOf(planner, tasks)).toEqual(expected);
  planner.close?.();
  expect(await rowsOf(other, cloned)).toEqual(expected);
  other.close?.();
});
