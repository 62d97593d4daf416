import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import type { ServerFile } from '../../packages/backup-core/src/model/server-file.js';
import { lines, run, write } from '../support/iotdb.js';

export async function until(what: string, isSo: () => boolean | Promise<boolean>) {
  for (const end = Date.now() + 120_000; !(await isSo()); await sleep(100))
    if (Date.now() > end) throw new Error(`gave up waiting until ${what}`);
}

export async function pipeNames(server: Server) {
  const rows = [...(await server.list('show pipes')), ...(await server.list('show pipes', 'table'))];
  return rows.map((row) => String(row.ID));
}

export function serverFilesIn(folder: string): ServerFile[] {
  const manifest = readFileSync(join(folder, 'backup.manifest'), 'utf8').trim().split('\n');
  return manifest.flatMap((line) => JSON.parse(line).serverFile ?? []);
}

/** Some 200 kB that will not compress, in each of `devices` devices. */
export async function writeBulk(server: Server, database: string, devices: number, from = 0) {
  const noise = (seed: string) => createHash('shake256', { outputLength: 2000 }).update(seed).digest();
  for (let device = 0; device < devices; device++) {
    const rows = Array.from({ length: 100 }, (_, row): [bigint, Buffer] => [
      BigInt(from + row),
      noise(`${device} ${from + row}`),
    ]);
    await write(server, `${database}.bulk${device}`, { b: 'BLOB' }, rows, device % 2 === 1);
  }
  await run(server, 'flush');
}

/** Files whose order of loading, and whose lists of deletions, decide what is read. */
export async function writeHistory(server: Server) {
  const week = 604_800_000;
  await run(server, 'create database root.plant', 'create timeseries root.plant.retyped.a int32');
  for (let round = 0; round < 3; round++) {
    for (const [index, name] of ['one', 'two', 'three'].entries()) {
      const times = [1, 2, 3, 4, week + 1, week + 2].slice(round);
      const rows = times.map((time): [bigint, number, number] => [BigInt(time), round, index]);
      await write(server, `root.plant.${name}`, { a: 'INT32', b: 'INT32' }, rows, index === 1);
    }
    if (round === 0) {
      await run(
        server,
        `insert into root.plant.retyped(time, a) values (${2 * week}, 1), (${2 * week + 1}, 2), (${2 * week + 2}, 3)`,
        'insert into root.plant.dropped(time, a) values (1, 1)',
        'insert into root.plant.remade(time, a, b) values (1, 1, 2)',
        'table: create database shop',
        'table: create table shop.kept(k string tag, note string attribute, v int32 field, w int32 field)',
        'table: create table shop.gone(k string tag, v int32 field)',
      );
    }
    const rows = [...'abcdef'].map(
      (tag) => `(${round + 1}, '${tag}', 'n${round}', ${round}, 7), (9, '${tag}', 'n${round}', ${round}, 8)`,
    );
    await run(
      server,
      `table: insert into shop.kept(time, k, note, v, w) values ${rows.join()}`,
      `table: insert into shop.gone(time, k, v) values ${[...'abcdef'].map((tag) => `(1, '${tag}', 1)`).join()}`,
      'flush',
    );
  }
  await run(
    server,
    'delete from root.plant.one.a where time = 3',
    'delete from root.plant.two.b where time <= 2',
    'insert into root.plant.one(time, a) values (3, 33)',
    `delete from root.plant.retyped.a where time = ${2 * week + 1}`,
    'alter timeseries root.plant.retyped.a set data type int64',
    'delete timeseries root.plant.dropped.a',
    'delete timeseries root.plant.remade.a',
    'create timeseries root.plant.remade.a text',
    'table: drop table shop.gone',
    'table: alter table shop.kept drop column w',
    "table: delete devices from shop.kept where k = 'b'",
    "table: delete from shop.kept where k = 'c'",
  );
  // The first two share a partition, and a server loads only the first from a file.
  const far = [10n ** 13n - 1n, 10n ** 13n + 1n, 253_402_300_800_000n];
  await write(server, 'root.plant.far', { a: 'INT32' }, [
    [5n, 0],
    ...far.map((time, at): [bigint, number] => [time, at]),
  ]);
}

export async function tablesOf(server: Server) {
  const queries = [
    'show tables from shop',
    'describe shop.kept',
    'select * from shop.kept',
    'show devices from shop.kept',
  ];
  return Promise.all(queries.map((sql) => lines(server, `table: ${sql}`)));
}
