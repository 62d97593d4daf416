import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportData } from '../../packages/backup-core/src/index.js';
import { meddlingProxy } from '../resilience/meddling-proxy.js';
import { summaryOf } from '../scale/support.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';

const from = await open(source);
const DEVICES = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((at) => `big${at}`);

beforeAll(async () => {
  await erase(from);
  await run(from, 'table: create database yard', 'table: create table yard.t (id string tag, v text field)');
  const text = 'x'.repeat(1 << 20);
  for (const id of DEVICES) {
    const times = [1, 2, 3, 4, 5, 6];
    await run(
      from,
      `insert into root.yard.${id}(time, v) values ${times.map((time) => `(${time}, '${text}')`).join()}`,
      `table: insert into yard.t (time, id, v) values ${times.map((time) => `(${time}, '${id}', '${text}')`).join()}`,
      'flush',
    );
  }
});
afterAll(() => erase(from));

/** The devices that each query for rows names. */
async function namedByQueries(database: string, start: string) {
  const named: string[][] = [];
  const login = await meddlingProxy(source, (name, call) => {
    const request = call.toString('latin1');
    if (name === 'executeStatementV2' && request.includes(start))
      named.push(DEVICES.filter((id) => request.includes(id)));
    return undefined;
  });
  const summary = await summaryOf(exportData({ ...login, database, folder: tempFolder(), format: 'lz4', parallel: 1 }));
  expect(summary.points).toBe(6 * DEVICES.length);
  return named;
}

// Several large queries over more than one region can fill the server's memory for results, and then hang for good.
test('a query of the tree asks for no more devices than make 16 MB', async () => {
  const sizes = (await namedByQueries('root.yard', 'select `v`')).map(({ length }) => length);
  expect(sizes).toEqual([1, 2, 2, 1, 2, 1]);
});

test('a table is cut into ranges of no more devices than make 16 MB', async () => {
  const bounds = new Set((await namedByQueries('yard', 'select "time","id"')).flat());
  expect([...bounds]).toEqual(['big1', 'big3', 'big5', 'big7']);
});
