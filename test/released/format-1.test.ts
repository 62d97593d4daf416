import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { lastValueFrom } from 'rxjs';
import { convertBackup, exportData, importData, verifyBackup } from '../../packages/backup-core/src/index.js';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { bytesAt, isBytesColumn, valueAt, type Value } from '../../packages/backup-core/src/model/column.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { target, tempFolder } from '../support/servers.js';
import { startClusterIdProxy } from './cluster-id-proxy.js';
import { type Contents, LONG, MONDAY, type Row, T0, TUESDAY } from './format-1-contents.js';

const FIXTURES = fileURLToPath(new URL('format-1', import.meta.url));
const IDENTITY = { identity: [join(FIXTURES, 'identity.txt')] };
const PASSPHRASE = { passphraseFile: join(FIXTURES, 'passphrase.txt') };

const CATALOG = {
  'show databases': ['root.plant|1|1|0|86400000'],
  'show timeseries root.plant.`a.b`.`风 速`': [
    'root.plant.`a.b`.`风 速`|speed|root.plant|INT64|GORILLA|ZSTD|{"unit":"km/h, "about""}|{"made":"1999"}|||BASE',
  ],
  'show paths using schema template pump': ['root.plant.line.pump'],
  'show all ttl': ['root.**|INF', 'root.plant.line.**|31536000000000'],
  'show cqs': [
    'hourly|create cq hourly resample every 1h begin select max_value(s) into root.plant.out(s) from root.plant.absent group by(1h) end|ACTIVE',
  ],
  'list role of user keeper': ['crew'],
  'list privileges of role crew': ['crew|root.plant.**|READ_DATA|false', 'crew|root.plant.**|READ_SCHEMA|false'],
  'table: show tables details from yard': [
    'readings|31536000000000|USING|all types|BASE TABLE|true',
    'vacant|INF|USING||BASE TABLE|true',
  ],
  "table: show devices from yard.readings where site = 'idle'": ['idle|z|no rows'],
  'table: describe yard.readings details': [
    'time|TIMESTAMP|TIME|USING|',
    'site|STRING|TAG|USING|',
    'unit|STRING|TAG|USING|',
    'note|STRING|ATTRIBUTE|USING|',
    'b|BOOLEAN|FIELD|USING|',
    "i|INT32|FIELD|USING|it's",
    'l|INT64|FIELD|USING|',
    'f|FLOAT|FIELD|USING|',
    'd|DOUBLE|FIELD|USING|',
    't|TEXT|FIELD|USING|',
    's|STRING|FIELD|USING|',
    'o|BLOB|FIELD|USING|',
    'day|DATE|FIELD|USING|',
    'at|TIMESTAMP|FIELD|USING|',
  ].sort(),
};

let server: Server;
/** Jobs may write into a backup's folder, so they get a copy. */
let copy: string;

beforeAll(async () => {
  server = await open(target);
  copy = tempFolder();
  cpSync(FIXTURES, copy, { recursive: true });
});
afterAll(() => erase(server));

function spell(value: Value) {
  if (typeof value === 'string' || value instanceof Uint8Array) return `x${Buffer.from(value).toString('hex')}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

const spellRows = (rows: Row[]) => rows.map((row) => row.map(spell).join()).sort();

async function select(sql: string, dialect: 'tree' | 'table') {
  const rows: Value[][] = [];
  await server.run(async (session) => {
    for await (const { times, columns } of session.query(sql)) {
      for (const [row, time] of times.entries()) {
        const values = columns.map((column) =>
          isBytesColumn(column) && !column.nulls?.[row] ? bytesAt(column, row) : valueAt(column, row),
        );
        rows.push(dialect === 'tree' ? [time, ...values] : values);
      }
    }
  }, dialect);
  return spellRows(rows as Row[]);
}

async function expectOnServer({ devices, tables }: Contents) {
  const listed = await server.list('show devices');
  expect(listed.map((row) => `${row.Device} ${row.IsAligned}`).sort()).toEqual(
    Object.entries(devices)
      .map(([name, { aligned }]) => `${name} ${aligned}`)
      .sort(),
  );
  for (const [name, { columns, rows }] of Object.entries(devices)) {
    const series = await server.list(`show timeseries ${name}.*`);
    const lastNode = (path: Value) =>
      String(path)
        .slice(name.length + 1)
        .replaceAll('`', '');
    expect(Object.fromEntries(series.map((row) => [lastNode(row.Timeseries), row.DataType]))).toEqual(columns);
    const names = Object.keys(columns).map((column) => `\`${column}\``);
    expect(await select(`select ${names.join()} from ${name}`, 'tree')).toEqual(spellRows(rows));
  }
  for (const [name, rows] of Object.entries(tables))
    expect(await select(`select * from ${name}`, 'table')).toEqual(spellRows(rows));
}

async function expectRestores(name: string, contents: Contents, keys = {}) {
  const folder = join(copy, name);
  await lastValueFrom(verifyBackup({ folder, ...keys }));
  await erase(server);
  await lastValueFrom(importData({ ...target, folder, status: tempFolder(), ...keys }));
  await expectOnServer(contents);
}

async function expectUnfinished(name: string) {
  const folder = join(copy, name);
  const refusal = { code: 'DAMAGED', message: expect.stringMatching(/unfinished|did not finish/) };
  await expect(lastValueFrom(verifyBackup({ folder }))).rejects.toMatchObject(refusal);
  await expect(lastValueFrom(importData({ ...target, folder, status: tempFolder() }))).rejects.toMatchObject(refusal);
}

/** The target, passing for the cluster that the fixtures were taken from. */
async function originalCluster() {
  const [header] = readFileSync(join(FIXTURES, 'long/backup.manifest'), 'utf8').split('\n');
  const [ownId] = await lines(server, 'show clusterid');
  return { ...target, ...(await startClusterIdProxy(target, ownId, JSON.parse(header).server.identity)) };
}

test.each<[string, Contents, object]>([
  ['gzip', MONDAY, {}],
  ['snappy', MONDAY, {}],
  ['lz4', MONDAY, {}],
  ['csv', MONDAY, {}],
  ['csv-dialect', MONDAY, {}],
  ['sql', MONDAY, {}],
  ['json', MONDAY, {}],
  ['avro', MONDAY, {}],
  ['parquet', MONDAY, {}],
  ['parquet-daily', MONDAY, {}],
  ['tsfile', MONDAY, {}],
  ['tsfile-groups', MONDAY, {}],
  ['shards', MONDAY, {}],
  ['queue', MONDAY, {}],
  ['encrypted-passphrase', MONDAY, PASSPHRASE],
  ['half-replaced', TUESDAY, {}],
  ['chain/tuesday', TUESDAY, {}],
  ['snapshots/monday', MONDAY, {}],
  ['snapshots/tuesday', TUESDAY, {}],
])('%s verifies, and restores its values and its catalog', async (name, contents, keys) => {
  await expectRestores(name, contents, keys);
  for (const [listing, expected] of Object.entries(CATALOG))
    expect([listing, await lines(server, listing)]).toEqual([listing, expected]);
});

test('a chain of snapshots converts into an ordinary backup', async () => {
  await lastValueFrom(
    convertBackup({ folder: join(copy, 'snapshots/tuesday'), to: join(copy, 'converted'), format: 'gzip' }),
  );
  await expectRestores('converted', TUESDAY);
});

test('a backup encrypted to a public key, with a device in several files, restores', async () => {
  await expectRestores('encrypted-parts', LONG, IDENTITY);
});

test('an unfinished convert is no backup until --resume finishes it', async () => {
  await expectUnfinished('unfinished-convert');
  const to = join(copy, 'unfinished-convert');
  await lastValueFrom(convertBackup({ folder: join(copy, 'long'), to, format: 'lz4', resume: true }));
  await expectRestores('unfinished-convert', LONG);
});

test('an unfinished export is no backup until --resume finishes it', async () => {
  await expectUnfinished('unfinished-export');
  await expectRestores('long', LONG);
  // The first run had these rows already, so they can only come from what it wrote.
  await run(server, `insert into root.long.first(time, v) values (${T0}, -1)`);
  await run(server, `insert into root.long.second(time, v) values (${T0}, -1)`);
  const job = { include: ['root.long.**'], format: 'gzip', folder: join(copy, 'unfinished-export') };
  await lastValueFrom(exportData({ ...(await originalCluster()), ...job, resume: true }));
  await expectRestores('unfinished-export', LONG);
});

test('a new incremental builds on a chain', async () => {
  await expectRestores('chain/monday', MONDAY);
  await run(server, `insert into root.plant.added(time, v) values (${T0}, 0.5)`);
  const job = { all: true, format: 'gzip', folder: join(copy, 'chain/wednesday'), since: join(copy, 'chain/tuesday') };
  await lastValueFrom(exportData({ ...(await originalCluster()), ...job }));
  expect(readFileSync(join(job.folder, 'backup.manifest'), 'utf8')).toMatch(/"backup":"/);
  const added = { aligned: false, columns: { v: 'DOUBLE' as const }, rows: [[T0, 0.5] as Row] };
  await expectRestores('chain/wednesday', { ...MONDAY, devices: { ...MONDAY.devices, 'root.plant.added': added } });
});
