import { beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { countTablePoints } from '../../packages/backup-core/src/iotdb/tables/count-points.js';
import { rangeConditions } from '../../packages/backup-core/src/iotdb/tables/device-ranges.js';
import { listTables, rosterOf } from '../../packages/backup-core/src/iotdb/tables/list-tables.js';
import { outlineTable } from '../../packages/backup-core/src/iotdb/tables/outline-table.js';
import { readTable, type TableRequest } from '../../packages/backup-core/src/iotdb/tables/read-table.js';
import { isTableEmpty, storedRows } from '../../packages/backup-core/src/iotdb/tables/stored-rows.js';
import { selectRows, showDevices } from '../../packages/backup-core/src/iotdb/tables/table-queries.js';
import { takesTableName } from '../../packages/backup-core/src/iotdb/tables/tablets.js';
import { MARKER_TIME } from '../../packages/backup-core/src/iotdb/tables/write-roster.js';
import { prepareTable, writeTableRows } from '../../packages/backup-core/src/iotdb/tables/write-table.js';
import type { Batch } from '../../packages/backup-core/src/model/batch.js';
import { columnOf, type Value, valueAt } from '../../packages/backup-core/src/model/column.js';
import type { DataType } from '../../packages/backup-core/src/model/data-type.js';
import { compareDevices } from '../../packages/backup-core/src/model/device-order.js';
import { type ColumnSchema, type Table, tableName } from '../../packages/backup-core/src/model/entity.js';
import { ALL_TIME, between } from '../../packages/backup-core/src/model/time-set.js';
import { allDone, chunksOf, collect } from '../../packages/backup-core/src/util/async.js';
import { afterThisFile } from '../support/clean-up.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import type { Login } from '../support/servers.js';

/** A time, then a value for each column. */
type Row = [bigint, ...Value[]];

const DATABASE = 'table_rows';
const WEEK = 604_800_000n;
const TAGS = [
  null,
  '',
  'null',
  '*',
  '**',
  'a*',
  'a',
  'ab',
  "it's",
  'a/',
  '/',
  'a.b',
  '`',
  '\0',
  '温',
  '😀',
  '𠀀',
  '（',
  '\uffee',
];

const tag = (name: string): ColumnSchema => ({ name, type: 'STRING', role: 'tag' });
const attribute = (name: string): ColumnSchema => ({ name, type: 'STRING', role: 'attribute' });
const field = (name: string, type: DataType = 'INT32'): ColumnSchema => ({ name, type });
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);
const sample = <T>(arbitrary: fc.Arbitrary<T>, numRuns: number) => fc.sample(arbitrary, { seed: 6, numRuns });

function tableOf(table: string, columns: ColumnSchema[], database = DATABASE): Table {
  return { kind: 'table', name: tableName(database, table), database, table, timeColumn: 'time', columns };
}

function batchOf(entity: Table, rows: Row[]): Batch {
  const columns = entity.columns.map(({ type }, index) =>
    columnOf(
      type,
      rows.map((row) => row[index + 1]),
    ),
  );
  return { entity, times: BigInt64Array.from(rows, ([time]) => time), columns };
}

function rowsOf(batches: Batch[]): Row[] {
  return batches.flatMap(({ times, columns }) =>
    Array.from(times, (time, row): Row => [time, ...columns.map((column) => valueAt(column, row))]),
  );
}

/** For a table whose first two columns are its tags. */
const keyOf = (row: Row) => row.slice(1, 3) as (string | null)[];
const inOrder = (rows: Row[]) =>
  rows.toSorted((left, right) => compareDevices(keyOf(left), keyOf(right)) || Number(left[0] - right[0]));

function connect({ host, port, user, password }: Login): Promise<Server> {
  return Server.connect(
    { endpoints: [{ host, port }], user, password, patienceMs: 15_000 },
    new AbortController().signal,
  );
}

/** What must hold on every version that has tables. */
export function tableCases(start: () => Login | Promise<Login>): void {
  let login: Login;
  let server: Server;

  const sql = (text: string) => server.execute(text, 'table');
  const write = (table: Table, rows: Row[]) => writeTableRows(server, batchOf(table, rows));
  const read = async (table: Table, request: Partial<TableRequest> = {}, from = server) =>
    rowsOf(await collect(readTable(from, table, { times: ALL_TIME, tags: [], ...request })));
  /** For each device: its last time and its labels, and then its first time, its points and its filled FIELDs. */
  const outline = async (table: Table, request: Partial<TableRequest> = {}) =>
    (await collect(outlineTable(server, table, { times: ALL_TIME, tags: [], ...request }))).map(
      ({ lastRow, extent, filled }) => [...rowsOf([lastRow])[0], extent.first, extent.points, filled.join()],
    );
  const roster = (table: Table) => rosterOf(table) as Table;
  const dropDatabases = () => allDone(['', '_new'].map((end) => sql(`drop database if exists ${DATABASE}${end}`)));

  async function made(name: string, columns: ColumnSchema[], rows: Row[] = []): Promise<Table> {
    const table = tableOf(name, columns);
    await prepareTable(server, table, undefined);
    if (rows.length > 0) await write(table, rows);
    return table;
  }

  async function stored(table: Table, rows: Row[]) {
    const batch = batchOf(table, rows);
    const { columns, exists } = await storedRows(server, batch);
    return { rows: rowsOf([{ ...batch, columns }]), exists: [...exists] };
  }

  const awkward = tableOf('awkward', [tag('select'), tag('a "b"'), attribute('note'), field('v'), field('t', 'TEXT')]);
  const keys = TAGS.flatMap((first) =>
    (first && first !== 'a' ? [null, '', '*', 'a*'] : TAGS).map((second) => [first, second]),
  );
  // Each device has rows in three time partitions, and one of them has no values.
  const awkwardRows = inOrder(
    keys.flatMap((key, index): Row[] => {
      const labels = [...key, TAGS[index % 7]];
      return [
        [-WEEK, ...labels, index, ''],
        [BigInt(index), ...labels, null, null],
        [3n * WEEK, ...labels, null, `t${index}`],
      ];
    }),
  );

  beforeAll(async () => {
    login = await start();
    server = await connect(login);
    afterThisFile(async () => {
      await dropDatabases();
      server.close();
    });
    await dropDatabases();
    await prepareTable(server, awkward, undefined);
    const [shuffled] = sample(fc.shuffledSubarray(awkwardRows, { minLength: awkwardRows.length }), 1);
    for (const [index, rows] of chunksOf(shuffled, 100).entries()) {
      await write(awkward, rows);
      if (index === 1) await sql('flush');
    }
  });

  test('rows written in any order come back by device and time, whatever the tags', async () => {
    expect(await read(awkward)).toEqual(awkwardRows);
    expect(await countTablePoints(server, awkward, ALL_TIME)).toBe(3 * keys.length);
    expect(await countTablePoints(server, awkward, between(0n, 9n * WEEK))).toBe(keys.length);
    expect(await read(awkward, { times: [] })).toEqual([]);
  });

  test('reading goes on after any row', async () => {
    for (const at of [0, 100, 290, awkwardRows.length - 2, awkwardRows.length - 1]) {
      const after = { time: awkwardRows[at][0], tags: keyOf(awkwardRows[at]) };
      expect(await read(awkward, { after })).toEqual(awkwardRows.slice(at + 1));
    }
  });

  test('reading ends with any device', async () => {
    for (const [at, end] of sample(fc.tuple(fc.nat(awkwardRows.length - 1), fc.nat(60)), 12)) {
      const after = { time: awkwardRows[at][0], tags: keyOf(awkwardRows[at]) };
      const through = keyOf(awkwardRows[Math.min(at + end, awkwardRows.length - 1)]);
      const upToEnd = awkwardRows.filter((row) => compareDevices(keyOf(row), through) <= 0);
      expect(await read(awkward, { through })).toEqual(upToEnd);
      expect(await read(awkward, { after, through })).toEqual(upToEnd.slice(at + 1));
    }
  });

  test('an outline tells of each device what its rows would', async () => {
    const firsts = awkwardRows.filter(([time]) => time < 0n);
    const labels = (row: Row) => row.slice(1, 4);
    expect(await outline(awkward)).toEqual(firsts.map((row) => [3n * WEEK, ...labels(row), -WEEK, 3, 'v,t']));
    expect(await outline(awkward, { times: between(WEEK, 9n * WEEK), tags: [['note', '*']] })).toEqual(
      firsts.filter((row) => row[3] === '*').map((row) => [3n * WEEK, ...labels(row), 3n * WEEK, 1, 't']),
    );
    const empty = awkwardRows.filter(([time, first]) => time >= 0n && time <= 59n && first !== null);
    expect(await outline(awkward, { times: between(0n, 59n), isWanted: ([first]) => first !== null })).toEqual(
      empty.map((row) => [row[0], ...labels(row), row[0], 0, '']),
    );
    expect(await outline(awkward, { times: [] })).toEqual([]);
  });

  test('the conditions of a range choose exactly its devices', async () => {
    const end = fc.option(fc.constantFrom(...keys), { nil: undefined });
    const devices = roster(awkward);
    for (const [one, other] of sample(fc.tuple(end, end), 25)) {
      const [after, through] = one && other && compareDevices(one, other) > 0 ? [other, one] : [one, other];
      const [shown, selected]: Batch[][] = [[], []];
      await server.run(async (session) => {
        for (const conditions of rangeConditions(awkward, { after, through })) {
          shown.push(...(await collect(showDevices(session, devices, conditions))));
          selected.push(...(await collect(selectRows(session, devices, [...conditions, 'time < 0'], 'any'))));
        }
      }, 'table');
      const expected = keys
        .filter((key) => (!after || compareDevices(key, after) > 0) && (!through || compareDevices(key, through) <= 0))
        .sort(compareDevices);
      for (const batches of [shown, selected])
        expect(rowsOf(batches).map(keyOf).sort(compareDevices)).toEqual(expected);
    }
  });

  test('a filter on a tag or attribute is plain text', async () => {
    const filters = [
      ['select', '*', 1],
      ['a "b"', 'a*', 2],
      ['SELECT', "it's", 1],
      ['select', '', 1],
      ['note', '*', 3],
    ] as const;
    const after = { time: 0n, tags: ['*', 'a*'] };
    for (const [column, value, index] of filters) {
      const matching = awkwardRows.filter((row) => row[index] === value);
      expect(await read(awkward, { tags: [[column, value]] })).toEqual(matching);
      const later = matching.filter((row) => (compareDevices(keyOf(row), after.tags) || Number(row[0])) > 0);
      expect(await read(awkward, { tags: [[column, value]], after })).toEqual(later);
    }
  });

  test('rows are kept whichever columns are chosen', async () => {
    const chosen = { ...awkward, columns: [awkward.columns[0], awkward.columns[1], awkward.columns[3]] };
    expect(await read(chosen)).toEqual(awkwardRows.map(([time, one, other, , value]) => [time, one, other, value]));
  });

  test('a roster has the devices without a row in the times', async () => {
    const devices = (rows: Row[]) => rows.map(([, ...values]) => [0n, ...values.slice(0, 3)]);
    const all = awkwardRows.filter(([time]) => time < 0n);
    expect(await read(roster(awkward))).toEqual([]);
    expect(await read(roster(awkward), { times: [] })).toEqual(devices(all));
    expect(await read(roster(awkward), { times: between(0n, 59n) })).toEqual(
      devices(all.filter((row) => Number(row[4]) > 59)),
    );
    const after = { time: 0n, tags: keyOf(all[50]) };
    expect(await read(roster(awkward), { times: [], after })).toEqual(devices(all.slice(51)));
  });

  test('stored rows line up with the rows asked for', async () => {
    const held = sample(fc.constantFrom(...awkwardRows), 300);
    const blank = ([time, one, other]: Row): Row => [time, one, other, 'x', 0, 'x'];
    const absent: Row[] = [
      [77n * WEEK, ...awkwardRows[9].slice(1, 4), null, null],
      [1n, 'no', 'device', null, null, null],
    ];
    const { rows, exists } = await stored(awkward, [...held, ...absent].map(blank));
    expect(rows.slice(0, -1)).toEqual([...held, absent[0]]);
    expect(rows.at(-1)).toEqual([1n, null, null, null, null, null]);
    expect(exists).toEqual([...held.map(() => 1), 0, 0]);
    for (const row of held.slice(0, 8))
      expect(await stored(awkward, [blank(row)])).toEqual({ rows: [row], exists: [1] });
    const devices = await stored(roster(awkward), [
      [0n, 'no', 'device', 'x'],
      [0n, null, '', 'x'],
    ]);
    expect(devices).toEqual({
      rows: [
        [0n, null, null, null],
        [0n, null, '', ''],
      ],
      exists: [0, 1],
    });
  });

  test('one long device survives broken connections, and is searched without reading it all', async () => {
    const rows = upTo(300_000).map((index): Row => [BigInt(index) * 10_000n, index]);
    const table = await made('long', [field('v')], rows);
    const proxy = await startFaultProxy(login);
    const faulty = await connect({ ...login, host: proxy.host, port: proxy.port });
    proxy.inject({ kind: 'cut', afterBytes: 500_000, times: 2 });
    const got = await read(table, {}, faulty);
    expect(proxy.strikes).toBe(2);
    expect(got.map(String).join(';')).toBe(rows.map(String).join(';'));

    const before = proxy.bytes.down;
    const sought = batchOf(table, [rows[299_999], [5n, 0], rows[0], rows[70_000]]);
    const { columns, exists } = await storedRows(faulty, sought);
    faulty.close();
    expect([...exists]).toEqual([1, 0, 1, 1]);
    expect(rowsOf([{ ...sought, columns }])).toEqual([rows[299_999], [5n, null], rows[0], rows[70_000]]);
    expect(proxy.bytes.down - before).toBeLessThan(300_000 * 8);
    expect(rosterOf(table)).toBeUndefined();
  });

  test('a table of more devices than one query takes is read whole and in order', async () => {
    const table = await made('many', [tag('site'), tag('id'), attribute('note'), field('v')]);
    const devices = upTo(21_000).map((index): Row => [
      0n,
      index % 50 ? `s${index % 7}` : null,
      `d${index}`,
      `n${index % 3}`,
    ]);
    await write(roster(table), devices);
    const rows = devices
      .filter((_, index) => index % 21 === 0)
      .map(([, ...labels], index): Row => [5n, ...labels, index]);
    await write(table, rows);
    expect(await read(table)).toEqual(inOrder(rows));
    expect(await countTablePoints(server, table, ALL_TIME)).toBe(rows.length);
    expect(await outline(table)).toEqual(inOrder(rows).map((row) => [...row.slice(0, 4), 5n, 1, 'v']));
    const idle = inOrder(devices.filter((_, index) => index % 21 !== 0));
    expect((await read(roster(table))).map(String)).toEqual(idle.map(String));
  });

  test('a table too wide for one query is read, counted and searched', async () => {
    const width = 4000;
    const fields = upTo(width).map((index) => field(`s${index}`, index === 9 ? 'TEXT' : 'INT32'));
    const rows = upTo(80).map((row): Row => [
      BigInt(row % 40),
      `d${Math.floor(row / 40)}`,
      ...upTo(width).map((index) =>
        row === 3 || (row + index) % 5 === 0 ? null : index === 9 ? `t${row}` : row * index,
      ),
    ]);
    const table = await made('wide', [tag('id'), ...fields], rows);
    const refusal = server.run((session) => collect(selectRows(session, table, [], 'any')).catch(String), 'table');
    expect(await refusal).toMatch(/enough memory/);
    expect((await read(table)).map(String)).toEqual(rows.map(String));
    expect(await countTablePoints(server, table, ALL_TIME)).toBe(79 * width * 0.8);
    expect((await outline(table)).map((device) => device.slice(0, 4))).toEqual([
      [39n, 'd0', 0n, 39 * width * 0.8],
      [39n, 'd1', 0n, 40 * width * 0.8],
    ]);
    expect((await stored(table, [rows[50], rows[3]])).rows).toEqual([rows[50], rows[3]]);
  });

  test('a tag that was added later is null for the older devices', async () => {
    const old = await made(
      'grown',
      [tag('a'), field('v')],
      [
        [1n, 'x', 1],
        [2n, 'x', 2],
      ],
    );
    const grown = tableOf('grown', [tag('b'), field('v'), tag('a')]);
    await prepareTable(server, grown, old);
    await write(grown, [
      [1n, 'new', 3, 'x'],
      [3n, 'new', 4, 'x'],
    ]);
    await write(old, [[4n, 'x', 5]]);
    const [listed] = await listTables(
      server,
      (_, name) => name === 'grown',
      () => true,
    );
    expect(listed.columns).toEqual([tag('a'), field('v'), tag('b')]);
    expect(await read(listed, { after: { time: 1n, tags: ['x'] } })).toEqual([
      [2n, 'x', 2, null],
      [4n, 'x', 5, null],
    ]);
    expect(
      await stored(old, [
        [1n, 'x', 0],
        [3n, 'x', 0],
      ]),
    ).toEqual({
      rows: [
        [1n, 'x', 1],
        [3n, 'x', null],
      ],
      exists: [1, 0],
    });
    expect((await read(old)).map((row) => row.at(-1))).toEqual([1, 2, 5]);
    expect(await outline(old)).toEqual([[4n, 'x', 1n, 3, 'v']]);
  });

  test('the last value given wins, and a null erases nothing', async () => {
    const table = await made(
      'twice',
      [tag('id'), attribute('p'), attribute('q'), field('v')],
      [[1n, 'a', 'p', 'q', 1]],
    );
    await write(table, [
      [9n, 'b', 'early', null, 1],
      [1n, 'a', null, 'q2', null],
      [2n, 'b', 'late', null, 2],
      [9n, 'b', null, null, 3],
    ]);
    expect(await read(table)).toEqual([
      [1n, 'a', 'p', 'q2', 1],
      [2n, 'b', 'late', null, 2],
      [9n, 'b', 'late', null, 3],
    ]);
  });

  test('a refused row is an error, even among rows that are stored', async () => {
    const table = await made('brief', [tag('id'), field('v')]);
    await sql(`alter table ${DATABASE}.brief set properties ttl=3600000`);
    const now = BigInt(Date.now());
    const rows = upTo(8).map((index): Row => [index === 5 ? 1n : now, `d${index}`, index]);
    await expect(write(table, rows)).rejects.toThrow(/607/);
    await expect(write(table, [[now, Uint8Array.of(0xff), 1]])).rejects.toThrow(/not UTF-8/);
  });

  test.each([
    ['numbers', [field('v')], ''],
    ['texts', [field('v', 'TEXT')], ''],
    ['expiring', [field('v', 'TEXT')], 'ttl=3600000'],
    ['fieldless', [], ''],
  ])('a roster makes devices and no rows: %s', async (name, fields, properties) => {
    const table = await made(name, [tag('a'), tag('b'), attribute('note'), ...fields]);
    if (properties) await sql(`alter table ${DATABASE}.${name} set properties ${properties}`);
    expect(await isTableEmpty(server, table)).toBe(true);
    const devices = inOrder(TAGS.map((value, index): Row => [0n, value, TAGS[index % 3], TAGS[index % 5]]));
    await write(roster(table), devices);
    expect(await isTableEmpty(server, table)).toBe(false);
    const rows: Row[] = [[BigInt(Date.now()), ...devices[0].slice(1), ...fields.map(() => null)]];
    await write(table, rows);
    await write(roster(table), devices);
    expect(await read(table)).toEqual(rows);
    expect(await read(roster(table))).toEqual(devices.slice(1));
    expect(
      await listTables(
        server,
        (_, each) => each === name,
        () => true,
      ),
    ).toEqual([table]);
  });

  test('a roster clears the rows of a killed run, and keeps a value at the same time', async () => {
    const rows: Row[] = [
      [MARKER_TIME, 'a', 'kept'],
      [MARKER_TIME + 1n, 'b', null],
    ];
    const table = await made('killed', [tag('id'), field('v', 'TEXT')], rows);
    await write(roster(table), [
      [0n, 'a'],
      [0n, 'b'],
    ]);
    expect(await read(table)).toEqual([rows[0]]);
    expect(await read(roster(table))).toEqual([[0n, 'b']]);
  });

  test('a table without tags has one device', async () => {
    const table = await made('lone', [attribute('note'), field('v')]);
    expect(await read(roster(table))).toEqual([]);
    await write(roster(table), [[0n, 'n']]);
    expect(await read(roster(table))).toEqual([[0n, 'n']]);
    await write(table, [
      [2n, null, 2],
      [1n, null, 1],
    ]);
    expect(await read(roster(table))).toEqual([]);
    expect(await read(table, { after: { time: 1n, tags: [] } })).toEqual([[2n, 'n', 2]]);
    expect(await outline(table)).toEqual([[2n, 'n', 1n, 2, 'v']]);
    expect(await outline({ ...table, columns: [field('v')] })).toEqual([[2n, 1n, 2, 'v']]);
    await sql(`delete from ${DATABASE}.lone`);
    expect(await outline(table)).toEqual([]);
    expect(await read(roster(table))).toEqual([[0n, 'n']]);
  });

  test.each(['order 表.1', 'a"b', '`a`', 'a.b', '温度', '1', 'a ', 'z*', 'root', 'time'])(
    'the table %j gets its rows, or is refused',
    async (name) => {
      const table = tableOf(name, [tag('id'), field('v')]);
      const isTaken = await takesTableName(server, table);
      if (isTaken) await prepareTable(server, table, undefined);
      const listed = await listTables(
        server,
        (_, each) => each === name,
        (each) => each === DATABASE,
      );
      if (!isTaken && !server.supports('anyTableName')) {
        expect(listed).toEqual([]);
        return;
      }
      expect(listed).toEqual([table]);
      await write(table, [[1n, 'a', 1]]);
      expect(await read(table)).toEqual([[1n, 'a', 1]]);
    },
  );

  test('a table whose name matches others as a wildcard is refused', async () => {
    await made('aw*', [tag('id'), field('v')]);
    await expect(
      listTables(
        server,
        (_, name) => name === 'aw*',
        () => true,
      ),
    ).rejects.toThrow(/those of table_rows.awkward/);
  });

  test('several jobs can prepare one table at once', async () => {
    const database = `${DATABASE}_new`;
    const variants = upTo(4).map((index) =>
      tableOf('t', [field('z'), tag('id'), field('both'), field(`own${index}`)], database),
    );
    await allDone(variants.map((table) => prepareTable(server, table, undefined)));
    await allDone(variants.map((table) => prepareTable(server, { ...table, columns: [field('later')] }, table)));
    const [listed, ...others] = await listTables(
      server,
      () => true,
      (each) => each === database,
    );
    expect(others).toEqual([]);
    const names = listed.columns.map(({ name }) => name);
    expect([...names.slice(0, 3), ...names.slice(3).sort()].join()).toBe('z,id,both,later,own0,own1,own2,own3');
  });
}
