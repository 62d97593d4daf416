import { readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { copyData, type CopyOptions, importData, type ImportOptions } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { range } from '../../packages/backup-core/test/support/memory.js';
import { outcomeOf, queueWithWorker, TO_TARGET } from '../checks/support.js';
import { seeded } from '../resilience/support.js';
import { loginFlags, succeed } from '../support/command.js';
import { erase, lines, open, run, write } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';
import { backUp, T0 } from './support.js';

const [from, to] = [await open(source), await open(target)];
const at = (offset: number) => T0 + BigInt(offset);
const during = (first: number, last: number) => `time >= ${at(first)} and time <= ${at(last)}`;
const replace = (options: ImportOptions) =>
  outcomeOf(importData({ ...target, ifExists: 'replace', where: during(0, 99), ...options }));
const copy = (options: CopyOptions) =>
  outcomeOf(copyData({ ...source, ...TO_TARGET, ifExists: 'replace', where: during(0, 99), ...options }));

/** Gives each series of a device the value at these offsets from T0. */
const fill = (server: Server, device: string, series: string[], offsets: number[], value = 1, aligned = false) =>
  write(
    server,
    `root.r.${device}`,
    Object.fromEntries(series.map((name) => [name, 'INT32'])),
    offsets.map((offset) => [at(offset), ...series.map(() => value)]),
    aligned,
  );

/** The offsets from T0 at which the target has a point of a series. */
async function offsetsOf(series: string) {
  const offsets: number[] = [];
  await to.run(async (session) => {
    for await (const { times } of session.query(`select ${series} from root.r`))
      offsets.push(...Array.from(times, (time) => Number(time - T0)));
  });
  return offsets;
}

const rowsIn = async (table: string, columns: string) =>
  lines(to, `table: select cast(time as int64) - ${T0} as t, ${columns} from r.${table}`);
const insert = (table: string, ...rows: [number, string][]) =>
  `table: insert into r.${table} values ${rows.map(([offset, rest]) => `(${at(offset)}, ${rest})`).join()}`;
const onBoth = (...statements: string[]) => Promise.all([run(from, ...statements), run(to, ...statements)]);
const notesOf = ({ warnings }: Awaited<ReturnType<typeof replace>>) =>
  warnings.filter(({ code }) => code === 'NOT_REMOVED').map(({ message }) => message);

beforeAll(async () => {
  await Promise.all([erase(from), erase(to)]);
  await onBoth('create database root.r', 'table: create database r');
});

describe('on random data', () => {
  const random = seeded('replace');
  const SERIES = [
    ['a', 'b', 'c'],
    ['a', 'b', 'c'],
    ['x.y', 'x y', 'x+y', 'x(', '*', "q'`"],
    ['x.y', 'z'],
  ];
  const TAGS = [
    ['*', 'x'],
    ['k', 'x'],
    [null, 'x'],
    ['k', null],
    [null, null],
    ['', "it's"],
    ['null', "') or ('a"],
  ];
  const FIELDS = ['v', 'w'];
  const WINDOW = `${during(10, 59)} or ${during(80, 199)}`;
  const isReplaced = (offset: number) => (offset >= 10 && offset <= 59) || (offset >= 80 && offset <= 199);
  const literal = (value: string | number | null) =>
    typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value);

  /** Each device has its own density, from none to nearly full, in short runs or scattered. */
  function randomRows(width: number): [number, ...(number | null)[]][] {
    const [density, run] = [[0, 0.05, 0.5, 0.9][Math.floor(random() * 4)], random() < 0.5 ? 1 : 25];
    const runs = range(220).map(() => random() < density);
    const cell = () => (run === 1 && random() < 0.3 ? null : Math.floor(random() * 2));
    return range(220).flatMap((offset) =>
      runs[Math.floor(offset / run)] ? [[offset, ...range(width).map(cell)]] : [],
    );
  }

  async function load(server: Server, name: string) {
    for (const [index, series] of [...SERIES, ...SERIES].entries()) {
      const rows = [[230, ...series.map(() => 1)], ...randomRows(series.length)].sort((a, b) => a[0]! - b[0]!);
      const columns = Object.fromEntries(series.map((each) => [each, 'INT32' as const]));
      const timed = rows.map(([offset, ...cells]): [bigint, ...(number | null)[]] => [at(offset!), ...cells]);
      await write(server, `root.r.${name}.d${index}`, columns, timed, index >= SERIES.length);
      if (index === 5) await run(server, 'flush root.r');
    }
    await run(server, `table: create table r.${name} (a string tag, b string tag, v int32 field, w int32 field)`);
    const rows = TAGS.flatMap((tags) =>
      randomRows(2).map(([offset, ...cells]): [number, string] => [offset, [...tags, ...cells].map(literal).join()]),
    );
    await run(server, insert(name, ...rows));
  }

  /** Each point, and each row of the table, under a key that begins with its offset. */
  async function contents(server: Server, name: string) {
    const found = new Map<string, unknown>();
    await server.run(async (session) => {
      for await (const { names, columns, times } of session.query(`select * from root.r.${name}.*`)) {
        for (const [index, column] of columns.entries())
          for (const [row, time] of times.entries())
            if (!column.nulls?.[row])
              found.set(`${time - T0} ${names[index]}`, (column as { values: Int32Array }).values[row]);
      }
    });
    for (const row of await server.list(`select * from r.${name}`, 'table')) {
      const key = `${(row.time as bigint) - T0} ${JSON.stringify([row.a, row.b])}`;
      const filled = FIELDS.filter((field) => row[field] !== null);
      for (const field of filled) found.set(`${key} ${field}`, row[field]);
      if (filled.length === 0) found.set(`${key} empty`, 0);
    }
    return found;
  }

  const ways: Record<string, (choice: ImportOptions) => Promise<(more: ImportOptions) => ReturnType<typeof replace>>> =
    {
      rows: async ({ include, table }) => {
        const folder = await backUp({ include, table });
        return (more) => replace({ folder, ...more });
      },
      snapshot: async ({ include, table }) => {
        const folder = await backUp({ include, table, snapshot: true, format: undefined });
        return (more) => replace({ folder, ...more });
      },
      queued: async (choice) => {
        const queue = await queueWithWorker();
        return (more) => copy({ ...choice, queue, shards: 2, ...more });
      },
    };

  test.each(Object.keys(ways))(
    '%s: the target has the points of the source within -w, and its own outside',
    async (name) => {
      await load(from, name);
      await load(to, name);
      const [wanted, before] = [await contents(from, name), await contents(to, name)];
      const isInside = ([key]: [string, unknown]) => isReplaced(parseInt(key, 10));
      const job = await ways[name]({ include: `root.r.${name}.**`, table: `r.${name}` });

      const dry = await job({ where: WINDOW, dryRun: true });
      expect(await contents(to, name)).toEqual(before);
      const { message, summary } = await job({ where: WINDOW, verify: true });
      expect(message).toBeUndefined();
      expect(await contents(to, name)).toEqual(
        new Map([...[...wanted].filter(isInside), ...[...before].filter((entry) => !isInside(entry))]),
      );
      const hasRow = (key: string) => FIELDS.some((field) => wanted.has(key.replace(/empty$/, field)));
      const gone = [...before].filter(isInside).filter(([key]) => !wanted.has(key) && !hasRow(key));
      expect(gone.length).toBeGreaterThan(100);
      expect([dry.summary?.removedPoints, summary?.removedPoints]).toEqual([gone.length, gone.length]);
    },
  );
});

test('series that the backup lacks lose their points, and what was not chosen keeps them', async () => {
  await onBoth('create schema template pump aligned (a INT32)', 'set schema template pump to root.r.pick.line');
  await fill(from, 'pick.d', ['a', 'ignored', 'excluded'], [1]);
  await fill(from, 'pick.idle', ['a'], [500]);
  await fill(from, 'pick.line.p', ['a'], [1], 1, true);
  await fill(from, 'pick.d.child', ['a'], [1]);
  await fill(to, 'pick.d', ['a', 'ignored', 'excluded', 'gained'], [-1, 2, 100]);
  for (const device of ['idle', 'line.p', 'd.child', 'new']) await fill(to, `pick.${device}`, ['a'], [2]);
  const folder = await backUp({ include: 'root.r.pick.**', ignoreFields: 'ignored' });
  const flags = ['import', ...loginFlags(target), '-f', folder, '--if-exists', 'replace', '-w', during(0, 99)];
  flags.push('--exclude', 'root.r.pick.d.excluded', '--exclude', 'root.r.pick.d.child');

  expect((await succeed(...flags, '--dry-run')).stdout).toMatch(/2 points; 4 points to remove\. Nothing was written/);
  const { stdout, stderr } = await succeed(...flags, '--verify');
  expect(stdout).toContain('; 4 points removed;');
  expect(stderr).toContain('lacks altogether keep their points: root.r.pick.new');
  const series = ['d.a', 'd.gained', 'd.ignored', 'd.excluded', 'idle.a', 'line.p.a', 'd.child.a', 'new.a'];
  expect(await Promise.all(series.map((name) => offsetsOf(`pick.${name}`)))).toEqual([
    [-1, 1, 100],
    [-1, 100],
    [-1, 2, 100],
    [-1, 2, 100],
    [],
    [1],
    [2],
    [2],
  ]);
});

test('a series is left alone if it was left out under another name, an alias or a tag', async () => {
  await run(from, 'create timeseries root.r.old.d.a INT32 tags(k=1)', 'create timeseries root.r.old.d.b(second) INT32');
  await fill(from, 'old.d', ['a', 'b'], [1]);
  await run(to, 'create timeseries root.r.moved.d.b INT32 tags(k=1)');
  const choices = [{ ignoreFields: 'second' }, { whereTag: 'k=1' }, { exclude: 'root.r.old.d.b' }];
  for (const choice of choices) {
    await fill(to, 'moved.d', ['a', 'b'], [2]);
    const { summary } = await copy({
      include: ['root.r.old.**', 'root.r.moved.**'],
      allowUnmatched: true,
      rename: 'root.r.old=root.r.moved',
      ...choice,
    });
    expect([summary?.removedPoints, await offsetsOf('moved.d.a'), await offsetsOf('moved.d.b')]).toEqual([1, [1], [2]]);
  }
});

test('only times that the backup speaks for lose points', async () => {
  const now = Number(BigInt(Date.now()) - T0);
  await fill(from, 'times.d', ['a'], [10]);
  await fill(to, 'times.d', ['a'], [4, 5, 20, 21, now + 5000]);
  const include = 'root.r.times.**';
  const [part, whole] = [await backUp({ include, where: during(5, 20) }), await backUp({ include })];

  expect((await replace({ folder: part, where: undefined })).message).toBe("`ifExists: 'replace'` needs `where`");
  expect((await replace({ folder: part, where: during(21, 30) })).message).toMatch(/covers none of the times/);
  expect(notesOf(await replace({ folder: part }))).toEqual([expect.stringContaining('a narrower `where`')]);
  expect(await offsetsOf('times.d.a')).toEqual([4, 10, 21, now + 5000]);
  await replace({ folder: whole, where: `time > ${at(4)}`, verify: true });
  expect(await offsetsOf('times.d.a')).toEqual([4, 10]);
});

test("a target keeps the points that the source's TTL hides", async () => {
  const now = Number(BigInt(Date.now()) - T0);
  await fill(from, 'aged.d', ['a'], [1, now]);
  await fill(to, 'aged.d', ['a'], [1, now - 1]);
  await run(from, 'set ttl to root.r.aged.** 86400000');
  const choice = { include: 'root.r.aged.**', where: during(0, now), ttl: 'skip' } as const;
  expect((await copy({ ...choice, structure: false })).message).toMatch(/must know the TTL/);
  expect(notesOf(await copy(choice))).toEqual([expect.stringMatching(/TTL stay in: root.r.aged.d/)]);
  expect(await offsetsOf('aged.d.a')).toEqual([1, now]);
});

describe('in a table', () => {
  const COLUMNS = '(site string tag, id string tag, kind string attribute, v int32 field, note int32 field)';

  test('devices that a tag or an attribute did not choose keep their rows', async () => {
    await onBoth(`table: create table r.sites ${COLUMNS}`);
    await run(from, insert('sites', [1, "'*', 'a', 'x', 1, 1"], [1, "'n', 'b', 'y', 1, 1"]));
    await run(
      to,
      insert('sites', [2, "'*', 'a', 'z', 2, 2"], [2, "'*', 'new', 'z', 2, 2"], [2, "'n', 'b', 'x', 2, 2"]),
    );
    await copy({ table: 'r.sites', whereTag: 'kind=x' });
    expect(await rowsIn('sites', 'site, id')).toEqual(['1|*|a', '2|*|new', '2|n|b']);
    await copy({ table: 'r.sites', whereTag: 'site=*' });
    expect(await rowsIn('sites', 'site, id')).toEqual(['1|*|a', '2|n|b']);

    const folder = await backUp({ table: 'r.sites', whereTag: 'site=*' });
    await replace({ folder, whereTag: 'site=n', allowUnmatched: true });
    expect(await rowsIn('sites', 'site, id')).toEqual(['1|*|a', '2|n|b']);
  });

  test('the rows of other sites stay in a central table, with or without --set-tag', async () => {
    await run(from, 'table: create table r.local (id string tag, v int32 field)', insert('local', [1, "'a', 1"]));
    await run(to, 'table: create table r.central (id string tag, site string tag, v int32 field)');
    await run(to, insert('central', [2, "'a', 'n', 2"], [2, "'a', 's', 2"], [2, "'b', 's', 2"], [2, "'a', null, 2"]));
    const choice = { table: 'r.local', rename: 'r.local=r.central' };
    await copy({ ...choice, setTag: 'site=s' });
    expect(await rowsIn('central', 'id, site')).toEqual(['1|a|s', '2|a|', '2|a|n']);
    await copy(choice);
    expect(await rowsIn('central', 'id, site')).toEqual(['1|a|', '1|a|s', '2|a|n']);
  });

  test('many devices lose their points together, and other sites and times keep theirs', async () => {
    await onBoth(`table: create table r.fleet ${COLUMNS}`);
    const rowsAt = (offsets: number[], site = '*') =>
      offsets.flatMap((offset) =>
        range(250).map((id): [number, string] => [offset, `'${site}', 'd${id}', 'x', 1, null`]),
      );
    await run(from, insert('fleet', ...rowsAt([2, 6])));
    await run(to, insert('fleet', ...rowsAt([1, 4, 7, 9]), ...rowsAt([1], 'n')));
    const { summary } = await copy({
      table: 'r.fleet',
      whereTag: 'site=*',
      where: `${during(0, 3)} or ${during(5, 8)}`,
    });
    expect(summary?.removedPoints).toBe(500);
    const counts = `table: select cast(time as int64) - ${T0} as t, site, count(v) as n from r.fleet group by 1, 2`;
    expect(await lines(to, counts)).toEqual(['1|n|250', '2|*|250', '4|*|250', '6|*|250', '9|*|250']);
  });

  test('nothing is deleted where the server would ignore that, or could no longer read a table', async () => {
    const create = (name: string, time: number) => [
      `table: create table odd."${name}" (v int32 field)`,
      `table: insert into odd."${name}" values (${at(time)}, 1)`,
    ];
    await run(from, 'table: create database odd', ...create('a.b', 1), ...create('plain', 1));
    await run(to, 'table: create database odd', ...create('a.b', 2), ...create('plain', 2));
    expect((await copy({ table: 'odd."a.b"' })).message).toMatch(/^1 point cannot be removed.*a dot in its name/);
    await run(to, ...create('a-b', 2), 'table: flush odd');
    expect((await copy({ table: 'odd.plain' })).message).toMatch(/could no longer read odd."a-b"/);
    expect(await lines(to, 'table: select v from odd."a-b"')).toEqual(['1']);
  });

  test('a row with a value in an ignored field is never deleted, and the job says so', async () => {
    await onBoth(`table: create table r.notes ${COLUMNS}`);
    await run(from, insert('notes', [1, "'n', 'a', 'x', 1, 1"]));
    const scattered = range(40, 1, 10).map((offset): [number, string] => [
      offset,
      `'n', 'a', 'x', ${offset === 30 ? 'null, 7' : '2, null'}`,
    ]);
    await run(to, insert('notes', [1, "'n', 'a', 'x', 2, 7"], [2, "'n', 'a', 'x', 2, 7"], ...scattered));
    const { code, message } = await copy({ table: 'r.notes', ignoreFields: 'note' });
    expect([code, message]).toEqual([
      'REFUSED',
      expect.stringMatching(/^1 point cannot be removed \(39 points went.*r.notes \["n","a"\]/),
    ]);
    expect(await rowsIn('notes', 'v, note')).toEqual(['1|1|7', '2|2|7', '30||7']);
  });
});

test('loose files speak only for their own series and devices, and a bad row stops all removal', async () => {
  await fill(to, 'loose.d', ['a', 'b'], [1, 2, 3]);
  await run(
    to,
    'table: create table r.loose (id string tag, v int32 field)',
    insert('loose', [2, "'a', 2"], [2, "'b', 2"]),
  );
  const folder = tempFolder();
  writeFileSync(join(folder, 'r.loose.csv'), `time,id(STRING TAG),v(INT32)\n${at(1)},a,1\n`);
  const tree = (second: string) =>
    writeFileSync(join(folder, 'd.csv'), `Time,root.r.loose.d.a\n${at(3)},5\n${at(1)},${second}\n`);

  tree('not a number');
  expect((await replace({ folder })).code).toBe('DAMAGED');
  const tolerant = await replace({ folder, errorOutput: tempFolder() });
  expect([tolerant.code, notesOf(tolerant)]).toEqual(['REFUSED', [expect.stringContaining('rows were set aside')]]);
  expect(await offsetsOf('loose.d.a')).toEqual([1, 2, 3]);
  tree('5');
  expect((await replace({ folder, verify: true })).summary).toMatchObject({ removedPoints: 2, verified: true });
  expect([await offsetsOf('loose.d.a'), await offsetsOf('loose.d.b')]).toEqual([
    [1, 3],
    [1, 2, 3],
  ]);
  expect(await rowsIn('loose', 'id')).toEqual(['1|a', '2|b']);
});

test('nothing changes if the backup is damaged, a privilege is missing, or the source is the target', async () => {
  await onBoth('table: create table r.guarded (id string tag, v int32 field)');
  await fill(from, 'guarded.d', ['a'], [1]);
  await fill(to, 'guarded.d', ['a', 'b'], [2]);
  const choice = { include: 'root.r.guarded.**', table: 'r.guarded' };
  const folder = await backUp(choice);
  const login = { user: 'mender', password: 'Mender-pass-123' };
  await run(
    to,
    `create user mender '${login.password}'`,
    'grant read on root.** to user mender',
    'grant write on root.r.guarded.d.a to user mender',
    'table: grant select, insert on r.guarded to user mender',
  );
  expect((await replace({ folder, ...login })).message).toBe('mender lacks WRITE_DATA on root.r.guarded.d.b');
  await run(to, 'grant write on root.r.guarded.** to user mender');
  expect((await replace({ folder, ...login })).message).toBe('mender lacks DELETE on table r.guarded');

  expect((await copy({ ...choice, ...target, toHost: 'localhost' })).message).toMatch(/are one cluster/);
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('1.'))!,
  );
  truncateSync(file, statSync(file).size - 1);
  expect((await replace({ folder })).code).toBe('DAMAGED');
  expect(await offsetsOf('guarded.d.a')).toEqual([2]);
});
