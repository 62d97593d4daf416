import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { type Batch, columnOf, mapBatches, type Origin, toFile, type ToFileOptions } from '../../src/index.js';
import { RowGroups } from '../../src/plain-file/row-groups.js';
import { pause } from '../../src/util/retry.js';
import { askDuckDb, deviceBatch, ORDINARY } from '../formats/interchange/samples.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp, range } from '../support/memory.js';

const ENDINGS = ['csv', 'parquet', 'jsonl'];

async function write(ending: string, batches: Batch[], options: ToFileOptions = {}, origin: Partial<Origin> = {}) {
  const file = `${newFolder()}.${ending}`;
  const summary = await finish(fromBatches(batches, origin).pipe(toFile({ file, ...options })));
  const bytes = readFileSync(file);
  const ask = (...queries: string[]) =>
    askDuckDb({ [`out.${ending}`]: bytes }, ...queries.map((query) => query.replace('FILE', `'DIR/out.${ending}'`)));
  return { summary, text: bytes.toString(), ask };
}

function tableBatch(table: string, site: string, field: string): Batch {
  const columns = [
    { name: 'device', type: 'STRING', role: 'tag' },
    { name: field, type: 'INT32' },
  ] as const;
  return {
    entity: { kind: 'table', name: `db.${table}`, database: 'db', table, timeColumn: 'ts', columns },
    times: BigInt64Array.of(5n),
    columns: [columnOf('STRING', [site]), columnOf('INT32', [7])],
  };
}

const NAMES = 'select column_name from (describe from FILE)';

test.each(ENDINGS)('%s: devices share the columns of equal names, where one type holds them all', async (ending) => {
  const { summary, ask } = await write(ending, [
    deviceBatch(
      'root.a',
      [1n],
      [
        ['count', 'INT32', [-3]],
        ['level', 'FLOAT', [0.5]],
        ['state', 'INT64', [2n ** 63n - 1n]],
        ['device', 'TEXT', ['own']],
      ],
    ),
    deviceBatch(
      'root.b',
      [1n],
      [
        ['state', 'DOUBLE', [1.5]],
        ['level', 'DOUBLE', [0.1]],
        ['count', 'INT64', [2n ** 53n + 1n]],
        ['Time', 'BOOLEAN', [true]],
        ['dt', 'INT32', [4]],
      ],
    ),
  ]);
  const [names, rows] = await ask(NAMES, 'select columns(* exclude time)::varchar from FILE');
  expect(names.flat().filter((name) => name !== 'time')).toEqual(
    'device count level state_INT64 state_DOUBLE _device _Time dt'.split(' '),
  );
  expect(rows).toEqual([
    ['root.a', '-3', '0.5', '9223372036854775807', null, 'own', null, null],
    ['root.b', '9007199254740993', '0.1', null, '1.5', null, 'true', '4'],
  ]);
  expect(summary).toMatchObject({ devices: 2, points: 9, escapes: 2 });
  expect(summary.warnings).toEqual([expect.stringContaining('state is in state_INT64 and state_DOUBLE')]);
});

test.each(ENDINGS)('%s: one table keeps its columns, and several get one that names them', async (ending) => {
  const [pumps, fans] = [tableBatch('pumps', 'north', 'rpm'), tableBatch('fans', 'south', 'flow')];
  const [names] = await (await write(ending, [pumps])).ask(NAMES);
  expect(names.flat()).toEqual([...(ending === 'jsonl' ? ['table'] : []), 'ts', 'device', 'rpm']);
  const { ask } = await write(ending, [ramp('root.d', [2]), pumps, fans]);
  expect(await ask('select device, "table", _device, v, rpm::int, flow::int from FILE where time is not null')).toEqual(
    [
      [
        ['root.d', null, null, 0.5, null, null],
        [null, 'db.pumps', 'north', null, 7, null],
        [null, 'db.fans', 'south', null, null, 7],
      ],
    ],
  );
});

test.each(ENDINGS)('%s: rows stand in the order of the source, though the first lane is slowest', async (ending) => {
  const file = `${newFolder()}.${ending}`;
  const batches = range(6).map((index) => ramp(`root.d${index}`, range(50)));
  const slowFirst = mapBatches(async (batch) => {
    if (batch.entity.name === 'root.d0') await pause(2);
    return batch;
  });
  await finish(fromBatches(batches, { pageRows: 10 }).pipe(slowFirst, toFile({ file, parallel: 4 })));
  const [rows] = await askDuckDb({ [`f.${ending}`]: readFileSync(file) }, `select device, v from 'DIR/f.${ending}'`);
  expect(rows).toEqual(range(300).map((row) => [`root.d${Math.floor(row / 50)}`, (row % 50) / 4]));
});

test('a row group of Parquet holds only a few megabytes of one column of texts', () => {
  const [groups, text] = [new RowGroups(), columnOf('BLOB', [Buffer.alloc(1 << 20)])];
  const batch = { ...ramp('root.a.d', [1]), columns: [text] };
  expect(range(14).flatMap(() => groups.add(batch)?.times.length ?? [])).toEqual([6, 6]);
});

test('Parquet gathers small devices in few row groups, and keeps nanoseconds', async () => {
  const batches = range(300).map((index) => ramp(`root.d${index}`, range(1000)));
  batches.push(deviceBatch('root.last', [1_700_000_000_123_456_789n], [['v', 'DOUBLE', [1]]]));
  const { ask, text } = await write('parquet', batches, {}, { precision: 'ns' });
  expect(text).not.toContain('root.d0root.d0root.d0');
  const counts = 'select count(*), count(distinct device), count(distinct (device, v)) from FILE';
  expect(await ask(counts, 'select num_row_groups from parquet_file_metadata(FILE)')).toEqual([
    [[300_001n, 301n, 300_001n]],
    [[3n]],
  ]);
  expect((await write('csv', batches.slice(-1), { timeFormat: 'iso' }, { precision: 'ns' })).text).toContain(
    '2023-11-14T22:13:20.123456789Z,"root.last",1.0',
  );
});

test.each(ENDINGS)('%s: devices that share no series make a wide file', async (ending) => {
  const batches = range(3).map((device) =>
    deviceBatch(
      `root.d${device}`,
      [1n, 2n],
      range(50).map((series) => [`s${device}_${series}`, 'INT32', [series, null]]),
    ),
  );
  const { ask, text } = await write(ending, batches);
  expect(await ask('select device, s0_7::int, s2_49::int from FILE where coalesce(s0_7, s2_49) is not null')).toEqual([
    [
      ['root.d0', 7, null],
      ['root.d2', null, 49],
    ],
  ]);
  if (ending === 'jsonl') expect(text.trim().split('\n').at(-1)).not.toContain('s0_7');
});

test('without rows, the file has its columns', async () => {
  const empty = [ramp('root.d', [])];
  expect((await write('csv', empty)).text).toBe('time,device,v\r\n');
  expect((await write('csv', [])).text).toBe('time,device\r\n');
  expect((await write('jsonl', empty)).text).toBe('');
  const { ask } = await write('parquet', empty);
  expect(await ask(NAMES, 'from FILE')).toEqual([[['time'], ['device'], ['v']], []]);
});

test('CSV for a spreadsheet: local times, decimal commas, a byte order mark and no formula', async () => {
  const batch = deviceBatch(
    'root.d',
    [1_720_000_000_000n],
    [
      ['=1+1', 'TEXT', ['=A1.5']],
      ['温度', 'FLOAT', [-21.5]],
      ['seen', 'TIMESTAMP', [0n]],
      ['raw', 'BLOB', [Buffer.of(0, 255)]],
    ],
  );
  const options = { decimalComma: true, bom: true, timeFormat: 'dd.MM.yyyy HH:mm:ss', timeZone: 'Europe/Berlin' };
  const { text, summary } = await write('csv', [batch], options);
  expect(text).toBe(
    `\ufefftime;device;"'=1+1";温度;seen;raw\r\n` +
      `03.07.2024 11:46:40;"root.d";"'=A1.5";-21,5;01.01.1970 01:00:00;\\x00\\xFF\r\n`,
  );
  expect(summary).toMatchObject({ escapes: 2, warnings: [] });
});

test('a pattern with the delimiter in it is quoted, and one that drops digits says so', async () => {
  const { text, summary } = await write('csv', [ORDINARY], { timeFormat: 'MMM d, yyyy HH:mm:ss', timeZone: 'Z' });
  expect(text).toContain('\r\n"Nov 14, 2023 22:13:20","root.plant.`pump 1`",false,');
  expect(summary.warnings).toEqual([expect.stringContaining('only a part of 3 times')]);
});
