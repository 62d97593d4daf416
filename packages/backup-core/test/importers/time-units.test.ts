import { describe, expect, test } from '@jest/globals';
import { parquetWriteBuffer } from 'hyparquet-writer';
import avro from 'avsc';
import { deviceBatch } from '../support/device-batch.js';
import { tsFileOf } from '../formats/tsfile/support.js';
import { container, crlf, failure, type Files, load, open, type Options, request } from './support.js';
import { avroContainer } from './typed-files.js';

const MS = 1_700_000_000_000n;
const SECONDS = MS / 1000n;
const device = 'root.d';

function avroOf(time: bigint) {
  const schema = {
    type: 'record',
    name: 'r',
    fields: [
      { name: 'ts', type: 'long' },
      { name: 'v', type: 'int' },
    ],
  };
  return avroContainer(
    schema,
    'null',
    1,
    avro.Type.forSchema(schema as avro.Schema).toBuffer({ ts: Number(time), v: 1 }),
  );
}

function parquetOf(time: bigint) {
  const columnData = [
    { name: 'ts', data: [time], type: 'INT64' as const },
    { name: 'v', data: [1], type: 'INT32' as const },
  ];
  return Buffer.from(parquetWriteBuffer({ columnData }));
}

const javaCsv = (name: string, ...times: bigint[]) => crlf(`Time,root.${name}.v`, ...times.map((time) => `${time},1`));
const csvOf = (...times: (bigint | number)[]) => ({
  'a.csv': `time,v\n${times.map((time) => `${time},1\n`).join('')}`,
});
const timesOf = async (files: Files, options: Options = {}) =>
  (await load(files, options)).batches.flatMap(({ times }) => [...times]);

describe.each<[string, (time: bigint) => Files | Promise<Files>]>([
  ['CSV', csvOf],
  ['JSON', (time) => ({ 'a.json': `{"ts":${time},"v":1}` })],
  ['SQL', (time) => ({ 'a.sql': `insert into root.d(time,v) values (${time},1);` })],
  ['Avro', (time) => ({ 'a.avro': avroOf(time) })],
  ['Parquet', (time) => ({ 'a.parquet': parquetOf(time) })],
  ["the Java tool's CSV", (time) => ({ 'REQUEST.json': request('CSV'), '1.csv': javaCsv('d', time) })],
  ["the Java tool's SQL", (time) => ({ '1.sql': crlf(` insert into root.d(time,v)  values (${time},1);`) })],
  [
    "the Java tool's container",
    async (time) => ({ '1.gz.bin': await container('GZIP', ['root.d.v'], [[[`${time}`], ['1']]]) }),
  ],
  ['a TsFile', async (time) => ({ 'a.tsfile': await tsFileOf([deviceBatch({ INT32: [1] }, [time])]) })],
])('in %s', (_, filesOf) => {
  test.each([
    ['s', SECONDS],
    ['us', MS * 1000n],
  ])('times in %s stop the import until their unit is stated', async (unit, time) => {
    const files = await filesOf(time);
    const refusal = failure(
      'DAMAGED',
      new RegExp(`the time ${time} .* but in 2023 as ${unit}`),
      new RegExp(`--time-format ${unit}`),
    );
    await expect(open(files, { device })).rejects.toMatchObject(refusal);
    await expect(open(files, { device, tolerant: true })).rejects.toMatchObject(refusal);
    expect(await timesOf(files, { device, timeFormat: unit })).toEqual([MS]);
    expect(await timesOf(files, { device, timeFormat: 'ms' })).toEqual([time]);
  });

  test('milliseconds do not go into a server of nanoseconds as they are', async () => {
    await expect(open(await filesOf(MS), { device, precision: 'ns' })).rejects.toMatchObject(
      failure('DAMAGED', /in 1970 as ns/, /--time-format ms/),
    );
  });

  test('small and plausible times pass', async () => {
    for (const time of [3n, MS]) expect(await timesOf(await filesOf(time), { device })).toEqual([time]);
  });
});

test.each([
  ['yyyyMMdd', 20240514n, '2024-05-14T00:00Z'],
  ['yyyyMMddHH', 2024051408n, '2024-05-14T08:00Z'],
  ['yyyyMMddHHmm', 202405140800n, '2024-05-14T08:00Z'],
  ['yyyyMMddHHmmss', 20240514080001n, '2024-05-14T08:00:01Z'],
  ['yyyyMMddHHmmssSSS', 20240514080001002n, '2024-05-14T08:00:01.002Z'],
])('digits in the pattern %s stop the import, which names it', async (timeFormat, time, instant) => {
  await expect(open(csvOf(time), { device })).rejects.toMatchObject(
    failure('DAMAGED', /digits of a date/, new RegExp(`${timeFormat},`)),
  );
  expect(await timesOf(csvOf(time), { device, timeFormat })).toEqual([BigInt(Date.parse(instant))]);
});

test('a counter may pass through the digits of a date', async () => {
  expect(await timesOf(csvOf(20240531, 20240532), { device })).toHaveLength(2);
});

test("one time in another unit stops anyone's file, but not the export of a server that held it", async () => {
  await expect(open(csvOf(0, SECONDS, MS, MS + 1n), { device })).rejects.toMatchObject(
    failure('DAMAGED', /a.csv: the time 1700000000 /),
  );
  const folder = { 'REQUEST.json': request('CSV'), '1.csv': javaCsv('a', MS, MS + 1n), '2.csv': javaCsv('b', SECONDS) };
  expect(await timesOf(folder)).toEqual([MS, MS + 1n, SECONDS]);
});

test("a server's times may run on from zero into the range of seconds", async () => {
  const times = [1n, 604_800_001n, 604_800_002n];
  expect(await timesOf({ 'a.tsfile': await tsFileOf([deviceBatch({ INT32: [1, 2, 3] }, times)]) })).toEqual(times);
});

test("each of people's files is judged by itself", async () => {
  const files = { 'a.csv': csvOf(MS, MS + 1n)['a.csv'], 'b.csv': csvOf(SECONDS)['a.csv'] };
  await expect(open(files, { device })).rejects.toMatchObject(failure('DAMAGED', /^b.csv/));
});
