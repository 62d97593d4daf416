import { afterAll, beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { convertBackup, importData, type SummaryEvent } from '../../packages/backup-core/src/index.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { valueAt } from '../../packages/backup-core/src/model/column.js';
import { tsFileOf } from '../../packages/backup-core/test/formats/tsfile/support.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { startIotdb, target, tempFolder } from '../support/servers.js';

const WEEK = 604_800_000;
const SCHEMA = [
  'create database root.loose',
  'create timeseries root.loose.plain.n INT32',
  'create timeseries root.loose.plain.t TEXT',
  'create aligned timeseries root.loose.together(n INT32, t TEXT)',
  ...['one', 'two'].flatMap((database) => [
    `table: create database ${database}`,
    `table: create table ${database}.t (a string tag, b string tag, n int32 field, t text field)`,
  ]),
];
const SERIES = ['plain.n', 'plain.t', 'together.n', 'together.t'];
const TABLES = ['one.t', 'two.t'];

const anyTag = fc.constantFrom('null', "'x'", "'x y'");
const anyStep = fc.record({
  action: fc.constantFrom('write', 'write', 'write', 'write', 'write', 'write', 'delete', 'flush'),
  place: fc.constantFrom('root.loose.plain', 'root.loose.together', 'one.t', 'two.t'),
  week: fc.constantFrom(0, WEEK),
  start: fc.nat(30),
  length: fc.integer({ min: 1, max: 12 }),
  columns: fc.constantFrom(['n'], ['t'], ['n', 't']),
  tags: fc.tuple(anyTag, anyTag),
});

function statements(): string[] {
  return fc.sample(anyStep, { seed: 8, numRuns: 300, unbiased: true }).map((step, number) => {
    const { action, place, week, start, length, columns, tags } = step;
    const isTree = place.startsWith('root.');
    if (action === 'flush') return 'flush';
    if (action === 'delete') {
      const times = `time >= ${week + start} and time < ${week + start + length}`;
      if (isTree) return `delete from ${columns.map((name) => `${place}.${name}`).join()} where ${times}`;
      return `table: delete from ${place} where ${times}${tags[0] === 'null' ? '' : ` and a = ${tags[0]}`}`;
    }
    const cells = [...(isTree ? [] : tags), ...columns.map((name) => (name === 'n' ? number : `'v${number}'`))];
    const rows = Array.from({ length }, (_, at) => `(${week + start + at},${cells.join()})`).join();
    if (!isTree) return `table: insert into ${place}(time,a,b,${columns.join()}) values ${rows}`;
    return `insert into ${place}(time,${columns.join()}) ${place.endsWith('together') ? 'aligned ' : ''}values ${rows}`;
  });
}

const folder = tempFolder();
let server: Server;
let expected: string[][];
let points = 0;

/** One series at a time: asked for several of an aligned device in three overlapping files, 2.0.12 gives stale values. */
async function contents(of: Server): Promise<string[][]> {
  const all: string[][] = [];
  for (const series of SERIES) {
    const pages = await collect(of.stream((session) => session.query(`select ${series} from root.loose`)));
    all.push(
      pages.flatMap(({ times, columns }) => Array.from(times, (time, row) => `${time} ${valueAt(columns[0], row)}`)),
    );
  }
  for (const table of TABLES) all.push(await lines(of, `table: select time, a, b, n, t from ${table}`));
  return all;
}

async function load(options: Partial<Parameters<typeof importData>[0]> = {}) {
  return (await lastValueFrom(importData({ ...target, folder, status: tempFolder(), ...options }))) as SummaryEvent;
}

async function createSeriesAlone() {
  await erase(server);
  await run(server, ...SCHEMA);
}

beforeAll(async () => {
  // Its files must hold still while they are copied.
  const spaces = ['seq', 'unseq', 'cross'].map((space) => [`enable_${space}_space_compaction`, false]);
  const own = await startIotdb({ heap: '1g', properties: Object.fromEntries(spaces) });
  const source = await open(own);
  await run(source, ...SCHEMA, ...statements(), 'flush');
  expected = await contents(source);
  points = expected.slice(0, SERIES.length).flat().length;
  for (const table of TABLES) points += Number(await lines(source, `table: select count(n) + count(t) from ${table}`));
  cpSync(join(own.nodes[0].folder, 'data/datanode/data'), folder, { recursive: true });
  source.close();
  await own.stop();
  server = await open(target);
}, 300_000);

afterAll(() => erase(server));

test('the data folder has overwrites and deletions in both models', () => {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  for (const database of ['root.loose', 'one', 'two'])
    expect(names).toContainEqual(expect.stringMatching(`^unsequence/${database}/.*mods2$`));
  expect(Math.min(...expected.map((rows) => rows.length))).toBeGreaterThan(30);
});

test.each(['check', 'keep'] as const)('series that exist get the last writes under %s', async (ifExists) => {
  await createSeriesAlone();
  expect((await load({ ifExists })).points).toBe(points);
  expect(await contents(server)).toEqual(expected);
});

test.each(['check', 'keep'] as const)('so do files too large for one request, under %s', async (ifExists) => {
  await createSeriesAlone();
  const [large, rows] = [tempFolder(), 300_000];
  const columns = [{ name: 'n', type: 'INT32' } as const];
  const entity = { kind: 'device', name: 'root.loose.plain', aligned: false, columns } as const;
  const times = BigInt64Array.from({ length: rows }, (_, row) => BigInt(row));
  for (const [space, value] of Object.entries({ sequence: 1, unsequence: 2 })) {
    const file = await tsFileOf([
      { entity, times, columns: [{ type: 'INT32', values: new Int32Array(rows).fill(value) }] },
    ]);
    mkdirSync(join(large, space));
    writeFileSync(join(large, space, `${value}-${value}-0-0.tsfile`), file);
  }
  await load({ ifExists, folder: large });
  expect(await lines(server, 'select count(n), min_value(n) from root.loose.plain')).toEqual([`${rows}|2`]);
});

test('a dry run counts each point once, and a second import finds them all there', async () => {
  await erase(server);
  expect((await load({ dryRun: true })).points).toBe(points);
  await load();
  expect(await load()).toMatchObject({ points, existingPoints: points });
  expect(await contents(server)).toEqual(expected);
});

test('--database picks one of its databases', async () => {
  await createSeriesAlone();
  await load({ database: ['two'] });
  expect(await contents(server)).toEqual([[], [], [], [], [], expected[5]]);
  await load({ database: ['root.loose'] });
  expect(await contents(server)).toEqual(expected.with(4, []));
});

test('it converts into a backup', async () => {
  const backup = tempFolder();
  await lastValueFrom(convertBackup({ folder, to: backup, format: 'GZIP' }));
  await erase(server);
  await load({ folder: backup });
  expect(await contents(server)).toEqual(expected);
});
