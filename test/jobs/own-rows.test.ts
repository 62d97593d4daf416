import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import {
  changeColumns,
  type ColumnChanges,
  compareWithServer,
  fromFolder,
  fromRows,
  fromServer,
  memoryStore,
  readRows,
  summaryOf,
  toFolder,
  toServer,
} from '@tool/backup-core';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { until } from '../snapshot/support.js';

const [from, to] = [await open(source), await open(target)];

beforeAll(async () => {
  await erase(from);
  await run(
    from,
    'create database root.plant',
    'create schema template pump aligned (rpm INT32 encoding=RLE, tonnes DOUBLE, debug TEXT)',
    'set schema template pump to root.plant.north',
    'set schema template pump to root.plant.south',
    "insert into root.plant.north.p(time, rpm, tonnes, debug) aligned values (1, 7, 1.5, 'x'), (2, null, null, 'y')",
    'insert into root.plant.south.p(time, rpm, tonnes) aligned values (1, 8, 2.5)',
    'create timeseries root.plant.gauge.rpm with datatype=INT32, encoding=TS_2DIFF tags(unit=hz)',
    'insert into root.plant.gauge(time, rpm) values (1, 9)',
    'table: create database lab',
    "table: create table lab.t (site string tag, debug string attribute, rpm int32 field comment 'speed', tonnes double field)",
    "table: insert into lab.t (time, site, debug, rpm, tonnes) values (1, 'a', 'x', 5, 0.5), (1, 'idle', 'y', 6, 1)",
    "table: delete from lab.t where site = 'idle'",
  );
});
beforeEach(() => erase(to));

const CHANGES: ColumnChanges = {
  drop: ['debug'],
  retype: { rpm: { type: 'DOUBLE', value: (rpm) => Number(rpm) / 64 } },
  add: {
    kg: { type: 'INT64', from: ['tonnes'], value: (tonnes) => Number(tonnes) * 1000 },
    label: { type: 'STRING', role: 'attribute', from: ['site'], value: (site) => String(site).toUpperCase() },
  },
};

test('changed columns are restored with their templates, tables and idle devices, also out of a snapshot', async () => {
  const folder = memoryStore();
  await summaryOf(fromServer(source).pipe(toFolder({ folder, snapshot: true })));
  const changed = fromFolder({ folder }).pipe(changeColumns(CHANGES));
  for (const existingPoints of [0, 10]) {
    const summary = await finish(changed.pipe(toServer(target)));
    expect([summary.points, summary.existingPoints ?? 0, summary.warnings]).toEqual([10, existingPoints, []]);
  }
  expect(await lines(to, 'select rpm, kg from root.plant.** align by device')).toEqual([
    'root.plant.gauge|0.140625|',
    'root.plant.north.p|0.109375|1500',
    'root.plant.south.p|0.125|2500',
  ]);
  const template = await lines(to, 'show nodes in schema template pump');
  expect(template.map((line) => line.split('|', 2).join(' '))).toEqual(['kg INT64', 'rpm DOUBLE', 'tonnes DOUBLE']);
  expect((await lines(to, 'show timeseries root.plant.gauge.*'))[0]).toContain('{"unit":"hz"}');
  expect(await lines(to, 'table: show devices from lab.t')).toEqual(['a|A', 'idle|IDLE']);
  expect((await lines(to, 'table: desc lab.t details')).join('\n')).toMatch(/^kg\|INT64[^]*rpm\|DOUBLE.*speed/);
  const live = fromServer(source).pipe(changeColumns(CHANGES));
  expect(await finish(live.pipe(compareWithServer(target)))).toMatchObject({ verified: true, warnings: [] });
  await expect(summaryOf(live.pipe(toFolder({ folder: memoryStore(), snapshot: true })))).rejects.toThrow('snapshot');
});

test('a template stays for the devices that do not change', async () => {
  const changing = changeColumns({ retype: { rpm: 'INT64' }, only: ({ name }) => name.includes('north') });
  const changed = fromServer({ ...source, include: 'root.plant.**' }).pipe(changing);
  expect((await finish(changed.pipe(toServer(target)))).warnings).toEqual([expect.stringContaining('ordinary series')]);
  expect(await lines(to, 'show paths set schema template pump')).toEqual(['root.plant.south']);
  expect((await lines(to, 'show timeseries root.plant.*.p.rpm')).map((line) => line.split('|')[3])).toEqual([
    'INT64',
    'INT32',
  ]);
  expect(await summaryOf(changed.pipe(compareWithServer(target)))).toMatchObject({ verified: true });
});

test('a replacement and a comparison leave a dropped column alone, also by way of a backup', async () => {
  await summaryOf(fromServer(source).pipe(toServer(target)));
  await run(to, "insert into root.plant.north.p(time, rpm, debug) aligned values (3, 1, 'z')");
  await run(to, "table: insert into lab.t (time, site, rpm, tonnes) values (3, 'a', 1, null), (4, 'a', null, 9)");
  const folder = memoryStore();
  await summaryOf(fromServer(source).pipe(changeColumns({ drop: ['debug', 'tonnes'] }), toFolder({ folder })));
  const backup = fromFolder({ folder, where: 'time < 10' });
  expect(await summaryOf(backup.pipe(toServer({ ...target, ifExists: 'replace' })))).toMatchObject({
    removedPoints: 2,
  });
  expect(await lines(to, 'select rpm, tonnes, debug from root.plant.north.p')).toEqual(['7|1.5|x', '||y', '||z']);
  expect(await lines(to, 'table: select rpm, tonnes, debug from lab.t')).toEqual(['5|0.5|x', '|9|x']);
  expect(await summaryOf(backup.pipe(compareWithServer(source)))).toMatchObject({ verified: true });
});

test("a program's rows are written, compared and replaced", async () => {
  const own = (times: number[], where?: string) => {
    const rows = times.map((time) => ({ time, values: { n: 2n ** 62n + BigInt(time) } }));
    const tagged = rows.map(({ time, values }) => ({ time, values: { ...values, site: 'a', owner: 'me' } }));
    return fromRows(
      [
        { device: 'root.own.oven', columns: { n: 'INT64' }, rows },
        { table: 'own.t', tags: ['site'], attributes: ['owner'], columns: { n: 'INT64' }, rows: tagged },
      ],
      { where },
    );
  };
  expect(await finish(own([3, 1, 2]).pipe(toServer(target)))).toMatchObject({ points: 6, warnings: [] });
  expect(await summaryOf(own([1, 2, 3]).pipe(compareWithServer(target)))).toMatchObject({ verified: true });
  await summaryOf(own([1], 'time < 3').pipe(toServer({ ...target, ifExists: 'replace' })));
  const [one, three] = ['4611686018427387905', '4611686018427387907'];
  expect(await lines(to, 'select n from root.own.oven')).toEqual([one, three]);
  expect(await lines(to, 'table: select site, owner, n from own.t')).toEqual([`a|me|${one}`, `a|me|${three}`]);
});

test("a server's rows are read in a loop, without those of a roster, and leaving it closes the connections", async () => {
  const rows = [];
  for await (const { time, values } of readRows(fromServer({ ...source, table: 'lab.t' }))) rows.push([time, values]);
  expect(rows).toEqual([[1n, { site: 'a', debug: 'x', rpm: 5, tonnes: 0.5 }]]);
  const proxy = await startFaultProxy(source);
  for await (const { entity } of readRows(fromServer({ ...source, port: proxy.port }))) {
    expect([entity.kind, proxy.openConnections > 0]).toEqual(['device', true]);
    break;
  }
  await until('the connections are closed', () => proxy.openConnections === 0);
});
