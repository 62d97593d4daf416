import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { copyData, importData } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { canEncode, ENCODINGS } from '../../packages/backup-core/src/formats/tsfile/encodings/values.js';
import { loginOf } from '../resilience/support.js';
import { contentsOf, erase, lines, open, run, write } from '../support/iotdb.js';
import { type Iotdb, source, startIotdb } from '../support/servers.js';
import { backUp, counting, csvOf, finish, rowsOf, T0, valuesOf } from './support.js';

/** It compacts whatever it can, every second, and is killed again and again. */
let own: Iotdb;
let from: Server;
let to: Server;

beforeAll(async () => {
  const properties = {
    compaction_schedule_interval_in_ms: 1000,
    min_cross_compaction_unseq_file_level: 0,
    pipe_enable_memory_checked: false,
  };
  own = await startIotdb({ heap: '1g', properties });
  [from, to] = [await open(source), await open(own)];
  await erase(from);
});

/** Has the server decode and encode again all that these series hold, by writing their first values a second time. */
async function compact(series: Record<string, 'FLOAT' | 'DOUBLE'>) {
  await run(to, 'flush');
  for (const [path, type] of Object.entries(series)) {
    const [first] = await valuesOf(to, path);
    await write(to, path.replace(/\.\w+$/, ''), { [path.split('.').at(-1)!]: type }, [[T0, first!]]);
  }
  await run(to, 'flush');
  const isLate = (name: unknown) => /unsequence.*\.tsfile$/.test(String(name));
  while (readdirSync(own.nodes[0].folder, { recursive: true }).some(isLate)) await sleep(200);
}

describe('after a flush and a compaction', () => {
  test('values that needed a max_point_number are as they were restored', async () => {
    await run(
      from,
      "create timeseries root.fine.d.five with datatype=DOUBLE, encoding=RLE, 'max_point_number'='5'",
      'create timeseries root.fine.d.two with datatype=DOUBLE, encoding=TS_2DIFF',
    );
    await write(
      from,
      'root.fine.d',
      { five: 'DOUBLE', two: 'DOUBLE' },
      rowsOf(3, (row) => [[1.23456, 2.5, 3.00001][row], [0.25, NaN, 1e30][row]]),
    );
    await run(from, 'flush');
    const { notes } = await finish(importData({ ...loginOf(own), folder: await backUp({ include: 'root.fine.**' }) }));
    await compact({ 'root.fine.d.five': 'DOUBLE', 'root.fine.d.two': 'DOUBLE' });
    expect(await valuesOf(to, 'root.fine.d.five')).toEqual([1.23456, 2.5, 3.00001]);
    expect(await valuesOf(to, 'root.fine.d.two')).toEqual([0.25, NaN, 1e30]);
    expect(notes).toEqual([expect.stringMatching(/with GORILLA, since RLE would change.*d\.five$/)]);
  });

  test('built files in each encoding and compressor are as they were restored', async () => {
    const extremes = {
      BOOLEAN: [true, false],
      INT32: [-(2 ** 31), 2 ** 31 - 1, 0],
      INT64: [-(2n ** 63n), 2n ** 63n - 1n, 2n ** 40n, 3n],
      FLOAT: [NaN, -0, 1.5, Infinity],
      DOUBLE: [NaN, -0, 0.1, 5e-324],
      TEXT: ['', 'é'.repeat(70), 'a'],
    };
    const declared = Object.keys(extremes).flatMap((type) =>
      ENCODINGS.filter((encoding) => canEncode(type, encoding)).flatMap((encoding) =>
        ['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'LZ4'].map((compressor) => ({
          name: `${type}_${encoding}_${compressor}`,
          type,
          encoding,
          compressor,
        })),
      ),
    );
    const types = Object.fromEntries(declared.map(({ name, type }) => [name, type]));
    // Runs, values that change with each row, and nulls.
    const rows = rowsOf(700, (row) =>
      declared.map(({ type }) =>
        row % 97 === 96 ? null : extremes[type][(row < 100 ? row >> 4 : row) % extremes[type].length],
      ),
    );
    const definitions = declared.map(
      ({ name, type, encoding, compressor }) => `${name} ${type} encoding=${encoding} compressor=${compressor}`,
    );
    await run(
      from,
      `create aligned timeseries root.each.lined(${definitions.join()})`,
      ...definitions.map((each) => `create timeseries root.each.plain.${each}`),
    );
    for (const name of ['plain', 'lined']) await write(from, `root.each.${name}`, types, rows, name === 'lined');

    const { login, sent } = await counting(loginOf(own));
    await finish(importData({ ...login, folder: await backUp({ database: 'root.each' }), writeAs: 'files' }));
    expect(sent).toEqual({ files: 1, tablets: 0 });
    const expected = await contentsOf(from, 'root.each');
    expect(await contentsOf(to, 'root.each')).toEqual(expected);
    for (const name of ['plain', 'lined'])
      await write(to, `root.each.${name}`, types, rows.slice(5, 6), name === 'lined');
    await compact({});
    expect(await contentsOf(to, 'root.each')).toEqual(expected);
  });

  test("the target's own float_precision and default encodings count", async () => {
    await run(from, 'create timeseries root.coarse.d.s with datatype=DOUBLE, encoding=RLE');
    await write(
      from,
      'root.coarse.d',
      { s: 'DOUBLE' },
      rowsOf(2, (row) => [row + 0.25]),
    );
    await run(
      from,
      'table: create database coarse',
      'table: create table coarse.t (v double field)',
      `table: insert into coarse.t (time, v) values (${T0}, 0.25)`,
    );
    const folder = await backUp({ include: 'root.coarse.**', database: 'coarse' });
    await run(to, "set configuration 'float_precision'='1' 'default_double_encoding'='RLE'");
    try {
      await finish(importData({ ...loginOf(own), folder, include: 'root.coarse.**' }));
      await compact({ 'root.coarse.d.s': 'DOUBLE' });
      expect(await valuesOf(to, 'root.coarse.d.s')).toEqual([0.25, 1.25]);
      await expect(finish(importData({ ...loginOf(own), folder, database: 'coarse' }))).rejects.toThrow(
        /coarse\.t column v .* is 0\.25, and the target's encoding RLE would change it/,
      );
      expect(await lines(to, 'table: select v from coarse.t')).toEqual([]);
    } finally {
      await run(to, "set configuration 'float_precision'='2' 'default_double_encoding'='GORILLA'");
    }
  });

  test('a series that keeps five places only until then is refused them', async () => {
    await run(to, "create timeseries root.held.d.s with datatype=DOUBLE, encoding=RLE, 'max_point_number'='5'");
    const folder = csvOf('root.held.d.s', 'DOUBLE', [1.23456]);
    await expect(finish(importData({ ...loginOf(own), folder }))).rejects.toMatchObject({ code: 'REFUSED' });
    expect(await valuesOf(to, 'root.held.d.s')).toEqual([]);
  });
});

describe('a server that is killed', () => {
  const ROWS = 20_000;
  let folder: string;
  const stored = async (name: string) => [
    ...(await lines(to, `select count(*) from root.${name}.d`)),
    ...(await lines(to, `table: select count(v) from ${name}.t`)),
  ];
  const into = (name: string) => ({ rename: [`root.last=root.${name}`, `last=${name}`] });
  const killAndStart = async () => {
    await own.nodes[0].kill();
    await own.nodes[0].start();
  };

  beforeAll(async () => {
    await write(
      from,
      'root.last.d',
      { s: 'INT32' },
      rowsOf(ROWS, (row) => [row]),
    );
    await run(
      from,
      'table: create database last',
      'table: create table last.t (id string tag, v int32 field)',
      "table: insert into last.t (time, id, v) values (1, 'a', 1), (2, 'b', 2)",
    );
    folder = await backUp({ include: 'root.last.**', database: 'last' });
  });

  test('right after an import, a copy and a replacement has all their rows, and none that were removed', async () => {
    await write(
      to,
      'root.replaced.d',
      { s: 'INT32' },
      rowsOf(5, () => [1], T0 - 5n),
    );
    await run(
      to,
      'flush',
      'table: create database replaced',
      'table: create table replaced.t (id string tag, v int32 field)',
      "table: insert into replaced.t (time, id, v) values (3, 'a', 3)",
    );
    const choice = { include: 'root.last.**', database: 'last', ...into('copied') };
    await finish(importData({ ...loginOf(own), folder, ...into('imported') }));
    await finish(copyData({ ...source, ...choice, toHost: own.host, toPort: own.port, toPassword: own.password }));
    await finish(importData({ ...loginOf(own), folder, ...into('replaced'), ifExists: 'replace', where: 'time > 0' }));
    await finish(importData({ ...loginOf(own), folder, ...into('built'), writeAs: 'files' }));
    await killAndStart();
    expect(await stored('built')).toEqual([String(ROWS), '2']);
    expect([await stored('imported'), await stored('copied'), await stored('replaced')]).toEqual([
      [String(ROWS), '2'],
      [String(ROWS), '2'],
      [String(ROWS), '2'],
    ]);
  });

  test('has them too if the user may not flush', async () => {
    const login = { ...loginOf(own), user: 'writer', password: 'Writer-pass-123' };
    await run(
      to,
      `create user writer '${login.password}'`,
      'grant write on root.** to user writer',
      'create database root.humble',
      'table: create database humble',
      'table: grant all on database humble to user writer',
    );
    const { notes } = await finish(importData({ ...login, folder, ...into('humble') }));
    await killAndStart();
    expect(await stored('humble')).toEqual([String(ROWS), '2']);
    expect(notes).toEqual([expect.stringContaining('writer may not flush')]);
  });

  test('during a slow import, whose writes keep its log in memory for seconds, is sent them all again', async () => {
    let restarting: Promise<void> | undefined;
    const job = importData({ ...loginOf(own), folder, ...into('slow'), maxRate: 3000, retryFor: 300 });
    await finish(job, (event) => {
      if (event.type === 'progress' && event.points > ROWS * 0.7) restarting ??= killAndStart();
    });
    await restarting;
    expect(restarting).toBeDefined();
    expect(await stored('slow')).toEqual([String(ROWS), '2']);
  });
});
