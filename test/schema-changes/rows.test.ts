import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  columnOf,
  copyData,
  exportData,
  fromFolder,
  fromServer,
  importData,
  mapBatches,
  toFolder,
  valueAt,
  verifyBackup,
} from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { listTables } from '../../packages/backup-core/src/iotdb/tables/list-tables.js';
import { writeTableRows } from '../../packages/backup-core/src/iotdb/tables/write-table.js';
import { into } from '../../packages/backup-core/test/support/memory.js';
import { finish, loginOf, newFolder } from '../resilience/support.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { type Login, source, target } from '../support/servers.js';
import { actingBefore, intercepting } from './support.js';

let from: Server;
let to: Server;
const READING = /select .*(order by|align by| from root)/s;
const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const before = (request: RegExp, ...statements: string[]) =>
  actingBefore(source, request, () => run(from, ...statements));

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  await run(from, 'table: create database db', 'create database root.db');
});

/** Two devices with a row each, and one that has none. */
async function makeTable(table: string, fields = 'v int32 field, w int32 field') {
  await run(
    from,
    `table: create table ${table} (id string tag, note string attribute, ${fields})`,
    `table: insert into ${table} (time, id, note, v, w) values (1,'a','x',10,1), (1,'b','y',20,2), (1,'idle','z',0,0)`,
    `table: delete from ${table} where id = 'idle'`,
  );
}

async function roundTrip(login: Login, choice: object, format = 'parquet') {
  const folder = newFolder();
  const summary = await finish(exportData({ ...login, ...choice, folder, format }));
  await finish(verifyBackup({ folder }));
  await finish(importData({ ...loginOf(target), folder }));
  return summary;
}

function copy(login: Login, choice: object) {
  return finish(
    copyData({ ...login, ...choice, toHost: target.host, toPort: target.port, toPassword: target.password }),
  );
}

const rowsOn = (server: Server, table: string, columns = 'id, note, v, w') =>
  lines(server, `table: select ${columns} from ${table}`);

describe('a type that changes after the listing', () => {
  test.each([
    ['export', roundTrip],
    ['copy', copy],
  ])('of a FIELD is undone by %s, and named', async (name, job) => {
    const table = `db.retyped_${name}`;
    await makeTable(table);
    const login = await before(READING, `table: alter table ${table} alter column v set data type float`);
    const { notes } = await job(login, { table: [table] });
    expect(notes).toEqual([expect.stringContaining(`${table}.v (INT32, now FLOAT)`)]);
    expect(await rowsOn(to, table)).toEqual(['a|x|10|1', 'b|y|20|2']);
  });

  test.each([
    ['a fraction', "insert into T (time, id, v) values (2, 'a', 1.5)"],
    ['a number that may be rounded', "insert into T (time, id, v) values (2, 'a', 16777216)"],
  ])('stops a copy at %s', async (name, insert) => {
    const table = `db.stopped${name.length}`;
    await makeTable(table);
    const retype = `table: alter table ${table} alter column v set data type float`;
    await expect(
      copy(await before(READING, retype, `table: ${insert.replace('T', table)}`), { table: [table] }),
    ).rejects.toMatchObject({
      code: 'REFUSED',
      message: expect.stringContaining(`${table}.v changed from INT32 to FLOAT`),
    });
    expect(await rowsOn(to, table)).toEqual([]);
  });

  test.each(['new', 'replacing'])(
    'is followed by a %s export whose values no longer fit the old type',
    async (name) => {
      const [table, device, folder] = [`db.followed_${name}`, `root.db.followed_${name}`, newFolder()];
      await makeTable(table);
      await write(from, device, { v: 'INT32' }, [[1n, 10]]);
      const options = { table: [table], include: [device], folder, format: 'parquet', overwrite: name === 'replacing' };
      if (options.overwrite) await finish(exportData({ ...loginOf(source), ...options }));
      const login = await before(
        READING,
        `table: alter table ${table} alter column v set data type float`,
        `table: insert into ${table} (time, id, v) values (2, 'a', 1.5)`,
        `delete timeseries ${device}.v`,
        `insert into ${device}(time, v) values (2, 'text')`,
      );
      await finish(exportData({ ...login, ...options }));
      await finish(importData({ ...loginOf(target), folder }));
      expect(await rowsOn(to, table)).toEqual(['a|x|1.5|', 'a|x|10|1', 'b|y|20|2']);
      expect(await lines(to, `select v from ${device}`)).toEqual(['text']);
    },
  );

  test('of series is undone in a group, a lone device and a wide one', async () => {
    const wide = Object.fromEntries(range(300).map((index) => [`s${index}`, 'INT32' as const]));
    for (const device of range(30))
      await write(from, `root.db.retyped.d${device}`, { s0: 'INT32', s1: 'FLOAT', s2: 'TEXT' }, [
        [1n, device, 0.1, 'é'],
      ]);
    await write(from, 'root.db.retyped.wide', wide, [[1n, ...range(300)]], true);
    const points = 'select s0, s1, s2, s299 from root.db.retyped.*';
    const expected = await from.list(points);
    const changes = [
      'd1.s0 set data type float',
      'd2.s1 set data type double',
      'd2.s2 set data type string',
      'wide.s299 set data type int64',
    ];
    const login = await before(READING, ...changes.map((change) => `alter timeseries root.db.retyped.${change}`));
    const { notes } = await roundTrip(login, { include: ['root.db.retyped.**'] });
    expect(notes).toEqual([expect.stringMatching(/d1\.s0 .*d2\.s1 .*d2\.s2 .*wide\.s299 /)]);
    expect(await to.list(points)).toEqual(expected);
  });

  test.each([
    ['a device', { include: ['root.db.long'] }, 'alter timeseries root.db.long.v set data type float'],
    ['a table', { table: ['db.long'] }, 'table: alter table db.long alter column v set data type float'],
  ])('is undone in the middle of %s, when a broken query is taken up', async (_, choice, retype) => {
    const count = 'table' in choice ? 300 * 1000 : 600_000;
    if ('table' in choice) {
      await run(from, 'table: create table db.long (id string tag, v int32 field)');
      const [entity] = await listTables(
        from,
        (_, table) => table === 'long',
        () => true,
      );
      const columns = [
        columnOf(
          'STRING',
          range(count).map(() => 'a'),
        ),
        columnOf('INT32', range(count)),
      ];
      await writeTableRows(from, { entity, times: BigInt64Array.from(range(count), BigInt), columns });
    } else {
      await write(
        from,
        'root.db.long',
        { v: 'INT32' },
        range(count).map((row) => [BigInt(row), row]),
      );
    }
    const proxy = await startFaultProxy(source);
    let acted: Promise<void> | undefined;
    const stage = mapBatches((batch) => (acted ??= run(from, retype).then(proxy.cutAll)).then(() => batch));
    const folder = newFolder();
    await finish(fromServer({ ...loginOf(proxy), ...choice }).pipe(stage, toFolder({ folder, format: 'parquet' })));
    const batches: Parameters<typeof into>[0] = [];
    await finish(fromFolder({ folder }).pipe(into(batches)));
    const right = batches.map(
      ({ times, columns }) => times.filter((time, row) => valueAt(columns.at(-1)!, row) === Number(time)).length,
    );
    expect(right.reduce((sum, rows) => sum + rows)).toBe(count);
  });
});

describe('a TAG that is added', () => {
  const wideFields = ['v', 'w', ...range(20).map((index) => `f${index}`)].map((name) => `${name} int32 field`).join();
  test.each([
    ['before the rows are read', READING, roundTrip],
    ['before the devices without rows are read', /select first\(/, roundTrip],
    ['during a copy', READING, copy],
  ])('%s leaves the new devices out, and says so', async (name, moment, job) => {
    const table = `db.tagged${name.length}`;
    await makeTable(table, wideFields);
    const login = await before(
      moment,
      `table: alter table ${table} add column site string tag`,
      `table: insert into ${table} (time, id, site, note, v) values (5,'a','new','n',99), (5,'idle','new','n',98), (5,'c','new','n',97)`,
    );
    const { notes } = await job(login, { table: [table], parallel: 1 });
    expect(notes).toEqual([expect.stringContaining(`left out: ${table}.site (with the devices`)]);
    expect(await rowsOn(to, table)).toEqual(['a|x|10|1', 'b|y|20|2']);
    expect(await lines(to, `table: show devices from ${table}`)).toEqual(['a|x', 'b|y', 'idle|z']);
  });

  test('to a table that had none does so too', async () => {
    await run(
      from,
      'table: create table db.bare (v int32 field)',
      'table: insert into db.bare (time, v) values (1, 1)',
    );
    const change = [
      'table: alter table db.bare add column id string tag',
      "table: insert into db.bare (time, id, v) values (2, 'new', 2)",
    ];
    await roundTrip(await before(READING, ...change), { table: ['db.bare'] });
    expect(await rowsOn(to, 'db.bare', 'v')).toEqual(['1']);
  });
});

describe('what is dropped is taken as far as it was read, and what is added is named', () => {
  test('columns and tables', async () => {
    for (const name of ['columns', 'gone', 'remade']) await makeTable(`db.x_${name}`);
    const login = await before(
      /show devices from/,
      'table: alter table db.x_columns drop column w',
      'table: alter table db.x_columns drop column note',
      'table: alter table db.x_columns add column more int32 field',
      'table: drop table db.x_gone',
      'table: drop table db.x_remade',
      'table: create table db.x_remade (other string tag, id string field, v int32 field)',
      "table: insert into db.x_remade (time, other, id, v) values (7, 'o', 'a', 7)",
      'table: create table db.x_new (v int32 field)',
    );
    const { notes } = await roundTrip(login, { table: ['db.x_*'] }, 'csv');
    expect(notes[0]).toMatch(/left out: db\.x_columns\.more, db\.x_new, /);
    for (const name of ['x_columns.w', 'x_columns.note', 'x_gone', 'x_remade'])
      expect(notes[1]).toContain(`db.${name}`);
    expect(await rowsOn(to, 'db.x_columns')).toEqual(['a||10|', 'b||20|']);
    expect([await rowsOn(to, 'db.x_gone'), await rowsOn(to, 'db.x_remade')]).toEqual([[], []]);
  });

  test.each([
    ['its rows', /show devices from|select `/],
    ['its definitions', /information_schema\.tables where/],
  ])('a database, before %s are read', async (name, moment) => {
    const database = `brief${name.length}`;
    await run(from, `table: create database ${database}`);
    await makeTable(`${database}.t`);
    await makeTable(`db.${database}`);
    await write(from, `root.${database}.d`, { v: 'INT32' }, [[1n, 1]]);
    const login = await before(moment, `table: drop database ${database}`, `drop database root.${database}`);
    await roundTrip(login, { table: [`*.${database}`], database: [database, `root.${database}`] });
    expect(await rowsOn(to, `db.${database}`)).toEqual(['a|x|10|1', 'b|y|20|2']);
  });

  test('among many devices, though the number of series stays the same', async () => {
    for (const device of range(120))
      await write(from, `root.db.many.d${device}`, { a: 'INT32', b: 'INT32' }, [[1n, 1, 2]]);
    const login = await before(
      READING,
      'delete timeseries root.db.many.d7.b',
      'create timeseries root.db.many.d9.c int32',
    );
    const { notes, warnings } = await finish(
      exportData({ ...login, include: ['root.db.many.**'], folder: newFolder() }),
    );
    expect(notes).toEqual([
      expect.stringMatching(/left out: root\.db\.many\.d9\.c$/),
      expect.stringMatching(/^dropped .*d7\.b$/),
    ]);
    expect(warnings).toBe(2);
  });
});

describe('a table that is dropped and created again with the same columns', () => {
  const [DEVICES, ROWS] = [300, 300_000];

  /** The rows of each generation have its number as their value, and times of their own. */
  async function make(table: string, generation: number, devices = DEVICES) {
    await run(
      from,
      `table: drop table if exists db.${table}`,
      `table: create table db.${table} (id string tag, v int32 field)`,
    );
    const [entity] = await listTables(
      from,
      (_, name) => name === table,
      () => true,
    );
    const columns = [
      columnOf(
        'STRING',
        range(ROWS).map((row) => `d${row % devices}`),
      ),
      columnOf('INT32', range(ROWS).fill(generation)),
    ];
    await writeTableRows(from, {
      entity,
      times: BigInt64Array.from(range(ROWS), (row) => BigInt(generation * ROWS + row)),
      columns,
    });
  }

  /** A way to the server on which `act` runs in the middle of the first query for rows, which may then be broken. */
  function inTheMiddle(act: () => Promise<unknown>, breaks: boolean) {
    let fetches = 0;
    return intercepting(source, async (request) => {
      if (!/fetchResultsV2.*select "time"/s.test(request) || ++fetches !== 3) return;
      await act();
      if (breaks) throw new Error('the connection is cut');
    });
  }

  const generations = (table: string) => lines(to, `table: select v, count(*) from db.${table} group by v`);

  test('is taken as far as it was read if its last query ends, and is named', async () => {
    await make('ended', 1, 1);
    const { notes } = await roundTrip(await inTheMiddle(() => make('ended', 2, 1), false), { table: ['db.ended'] });
    expect(notes).toEqual([expect.stringMatching(/^dropped .*: db\.ended$/)]);
    expect(await generations('ended')).toEqual([expect.stringMatching(/^1\|/)]);
  });

  test('is read again from its start by an export that needs another query, and stops a copy', async () => {
    await make('again', 1);
    const { notes } = await roundTrip(await inTheMiddle(() => make('again', 2), true), { table: ['db.again'] });
    expect(notes).toContain('db.again was emptied, or dropped and created again, while it was being read');
    expect(await generations('again')).toEqual([`2|${ROWS}`]);

    await run(to, 'table: drop table db.again');
    const copying = copy(await inTheMiddle(() => make('again', 3), true), { table: ['db.again'] });
    await expect(copying).rejects.toThrow('dropped and created again');
    expect((await generations('again')).filter((line) => !line.startsWith('2|'))).toEqual([]);
  });

  test('is not suspected when only the oldest rows of a table are deleted', async () => {
    await make('trimmed', 1);
    const trim = () => run(from, `table: delete from db.trimmed where time < ${ROWS + DEVICES}`);
    const { notes } = await roundTrip(await inTheMiddle(trim, true), { table: ['db.trimmed'] });
    expect(notes.filter((note) => note.includes('db.trimmed'))).toEqual([]);
    expect(await lines(to, `table: select count(*) from db.trimmed where time >= ${ROWS + DEVICES}`)).toEqual([
      `${ROWS - DEVICES}`,
    ]);
  });
});

test.each([
  ['the catalog', /information_schema\.tables where/],
  ['the entities', /information_schema\.tables(?! where)/],
])('a backup imports though %s saw a later table than the other', async (name, late) => {
  const table = `db.torn${name.length}`;
  await makeTable(table);
  let earlyWasAsked!: () => void;
  const asked = new Promise<void>((resolve) => (earlyWasAsked = resolve));
  let acted: Promise<void> | undefined;
  const change = async () => {
    await asked;
    // Long enough for the other listing to be answered first.
    await run(
      from,
      'flush',
      `table: alter table ${table} drop column w`,
      `table: alter table ${table} add column w string attribute`,
      `table: alter table ${table} alter column v set data type int64`,
    );
  };
  const login = await intercepting(source, async (request) => {
    if (request.includes('information_schema.columns')) earlyWasAsked();
    if (late.test(request)) await (acted ??= change());
  });
  await roundTrip(login, { table: [table] });
  expect(await rowsOn(to, table, 'id, v')).toEqual(['a|10', 'b|20']);
});

describe('a device is not left out', () => {
  const include = ['root.db.listed.**'];
  /** The server gives the devices that begin with `a`, in place of all. */
  const shortening = (statement: string, times: number) =>
    intercepting(source, (request) =>
      request.includes(`${statement} root.\`db\`.\`listed\`.**`) && times-- > 0
        ? request.replace('`db`.`listed`.**', 'db.listed.a.*'.padEnd(16))
        : undefined,
    );
  const take = async (login: Login) => finish(exportData({ ...login, include, folder: newFolder() }));

  beforeAll(async () => {
    for (const device of ['a', 'b']) await write(from, `root.db.listed.${device}`, { v: 'INT32' }, [[1n, 1]]);
  });

  test('because the listing of devices lacks it', async () => {
    expect(await take(await shortening('show devices', Infinity))).toMatchObject({ devices: 2, points: 2, notes: [] });
  });

  test('nor called dropped because the listing at the end of the job is short', async () => {
    let listings = 0;
    const login = await intercepting(source, (request) =>
      request.includes('show timeseries root.`db`.`listed`.**') && ++listings === 2
        ? request.replace('`db`.`listed`.**', 'db.listed.a.*'.padEnd(16))
        : undefined,
    );
    expect(await take(login)).toMatchObject({ devices: 2, notes: [] });
    expect(listings).toBe(3);
  });

  test('because the listing of series is short', async () => {
    expect(await take(await shortening('show timeseries', 1))).toMatchObject({ devices: 2, points: 2, notes: [] });
    await expect(take(await shortening('show timeseries', Infinity))).rejects.toThrow(
      'counts 2 series in root.db.listed.**, and lists only 1',
    );
  });
});
