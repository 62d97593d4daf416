import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { Batch } from '../../packages/backup-core/src/model/batch.js';
import type { Int64Column } from '../../packages/backup-core/src/model/column.js';
import type { Entity } from '../../packages/backup-core/src/model/entity.js';
import { seriesPath } from '../../packages/backup-core/src/model/path.js';
import { quoteIdentifier, quoteNode, quoteText, sqlPath } from '../../packages/backup-core/src/sql/quoting.js';
import { collect } from '../../packages/backup-core/src/util/async.js';
import { pointsOf, readTsFile, tsFileOf } from '../../packages/backup-core/test/formats/tsfile/support.js';
import { type Iotdb, iotdbClasspath, startIotdb, tempFolder } from '../support/servers.js';
import { java } from './tsfile/java.js';
import { tableSample, treeSample } from './tsfile/samples.js';

let target: Iotdb;
let server: Server;

beforeAll(async () => {
  // A server of this file's own: it must see our files, and we read its.
  target = await startIotdb({ properties: { enable_seq_space_compaction: 'false' } });
  server = await Server.connect(
    { user: target.user, password: target.password, endpoints: [target], patienceMs: 60_000 },
    new AbortController().signal,
  );
});

afterAll(() => server.close());

async function save(batches: Batch[]): Promise<string> {
  const file = join(tempFolder(), '0-0.tsfile');
  writeFileSync(file, await tsFileOf(batches));
  return file;
}

async function storedRows(entity: Entity): Promise<Batch[]> {
  const query = (sql: string, dialect: 'tree' | 'table') =>
    collect(server.stream((session) => session.query(sql), dialect));
  if (entity.kind !== 'device') {
    const names = [entity.timeColumn, ...entity.columns.map(({ name }) => name)].map(quoteIdentifier);
    const pages = await query(`select ${names.join()} from ${entity.name}`, 'table');
    return pages.map(({ columns: [time, ...columns] }) => ({ entity, times: (time as Int64Column).values, columns }));
  }
  const pages = await query(
    `select ${entity.columns.map(({ name }) => quoteNode(name)).join()} from ${sqlPath(entity.name)}`,
    'tree',
  );
  return pages.map(({ names, times, columns }) => {
    const held = names.map((path, at) => ({
      name: entity.columns.find(({ name }) => seriesPath(entity.name, name) === path)!.name,
      type: columns[at].type,
    }));
    return { entity: { ...entity, columns: held }, times, columns };
  });
}

async function expectStored(batches: Batch[]): Promise<void> {
  const stored: Batch[] = [];
  for (const entity of new Map(batches.map(({ entity }) => [entity.name, entity])).values())
    stored.push(...(await storedRows(entity)));
  expect(pointsOf(stored)).toEqual(pointsOf(batches));
}

async function importData(file: string, ...more: string[]): Promise<void> {
  const login = ['-h', target.host, '-p', String(target.port), '-u', target.user, '-pw', target.password];
  const args = ['-ft', 'tsfile', ...login, '-s', file, '-os', 'none', '-of', 'none', ...more];
  await java(await iotdbClasspath(), 'org.apache.iotdb.tool.data.ImportData', ...args);
}

describe.each([
  {
    way: 'load',
    loadTree: (file: string) => server.execute(`load ${quoteText(file)}`),
    loadTables: (file: string, database: string) =>
      server.execute(`load ${quoteText(file)} with ('database' = '${database}')`, 'table'),
  },
  {
    way: 'import',
    loadTree: importData,
    loadTables: (file: string, database: string) => importData(file, '-sql_dialect', 'table', '-db', database),
  },
])("the server's own $way", ({ way, loadTree, loadTables }) => {
  const database = `tsfile_${way}`;

  test('takes our devices exactly, with true statistics and the usual encodings', async () => {
    const batches = treeSample(database);
    try {
      await loadTree(await save(batches));
      await expectStored(batches);
      const devices = await server.list(`show devices root.${database}.types_*`);
      expect(Object.fromEntries(devices.map((row) => [row.Device, row.IsAligned]))).toEqual({
        [`root.${database}.types_true`]: 'true',
        [`root.${database}.types_false`]: 'false',
      });
      const figures = 'min_value(s_int64), max_value(s_int64), sum(s_int32), last_value(s_double), count(s_blob)';
      const [row] = await server.list(`select ${figures} from root.${database}.types_false where time < -100000000`);
      expect(Object.values(row)).toEqual([-(2n ** 63n), 2n ** 63n - 1n, 5, 1.5, 4n]);
      const series = await server.list(`show timeseries root.${database}.long_false.s_float`);
      expect(series).toMatchObject([{ Encoding: 'GORILLA', Compression: 'LZ4' }]);
    } finally {
      await server.execute(`delete database root.${database}`);
    }
  });

  test('takes our tables exactly', async () => {
    const batches = tableSample(database);
    await server.execute(`create database ${database}`, 'table');
    try {
      await loadTables(await save(batches), database);
      await expectStored(batches);
    } finally {
      await server.execute(`drop database ${database}`, 'table');
    }
  });
});

test("the server's own files read as it reads them, with what it deleted left out", async () => {
  const run = async (dialect: 'tree' | 'table', ...statements: string[]) => {
    for (const sql of statements) await server.execute(sql, dialect);
  };
  const times = [1, 2, 3, 4, 5, 6];
  const values = times.map((time) => `(${time}, ${time}.5, 'v${time}', true)`).join();
  await run(
    'tree',
    ...['a', 'b', '`c.1`', 'b.inner'].map(
      (name, at) => `insert into root.own.${name}(time, x, \`y 1\`, z) ${at % 2 ? 'aligned' : ''} values ${values}`,
    ),
  );
  const devices = ["'n', '1', 'old'", "'n', null, 'new'", "'s', '1', 'new'", "'s', '2', 'old'", "null, '2', 'new'"];
  await run(
    'table',
    'create database own_tables',
    'create table own_tables.t (site string tag, id string tag, model string attribute, x int32 field, y text field, z float field)',
    `insert into own_tables.t(time, site, id, model, x, y, z) values ${devices.flatMap((each) => times.map((time) => `(${time}, ${each}, ${time}, null, 1)`)).join()}`,
  );
  await run(
    'tree',
    'flush',
    'delete from root.own.*.x where time >= 2 and time <= 3',
    'delete from root.own.b.** where time = 5',
    'delete from root.own.`c.1`.`y 1` where time > 3',
    'delete timeseries root.own.a.z',
  );
  const conditions = [
    'time = 1',
    "site = 'n' and time = 2",
    "site = 's' and id = '1'",
    'id is null and time > 5',
    'site is not null and time = 3',
    "model = 'old' and time = 4",
  ];
  await run(
    'table',
    ...conditions.map((each) => `delete from own_tables.t where ${each}`),
    'alter table own_tables.t drop column z',
  );

  const { folder } = target.nodes[0];
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.tsfile'));
  for (const database of ['root.own', 'own_tables']) {
    const [entities, batches]: [Entity[], Batch[]] = [[], []];
    for (const name of files.filter((each) => each.includes(`${sep}sequence${sep}${database}${sep}`))) {
      const file = join(folder, name);
      const contents = await readTsFile(readFileSync(file), { database, deletions: [readFileSync(`${file}.mods2`)] });
      entities.push(...contents.entities);
      batches.push(...contents.batches);
    }
    expect(new Set(entities.map(({ name }) => name)).size).toBe(database === 'root.own' ? 4 : 1);
    expect(pointsOf(batches).length).toBeGreaterThan(15);
    await expectStored(batches);
  }
});
