import { describe, expect, test } from '@jest/globals';
import { avroFormat } from '../../src/formats/avro/avro-format.js';
import { csvFormat } from '../../src/formats/csv/csv-format.js';
import { describeFile } from '../../src/formats/file-description.js';
import type { Format } from '../../src/formats/format.js';
import { jsonFormat } from '../../src/formats/json/json-format.js';
import { parquetFormat } from '../../src/formats/parquet/parquet-format.js';
import type { Batch } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { duckDbFile } from './duckdb-file.js';
import { failure, type Files, load, ourFile, seriesOf } from './support.js';

const table = 'db.t';

function batchOf(name: string, value: bigint, series: readonly string[] = ['n']): Batch {
  return {
    entity: { kind: 'device', name, aligned: false, columns: series.map((each) => ({ name: each, type: 'INT64' })) },
    times: BigInt64Array.of(5n),
    columns: series.map(() => columnOf('INT64', [value])),
  };
}

async function twoDevices(format: Format, folder: string = ''): Promise<Files> {
  return {
    [`${folder}1${format.extension}`]: await ourFile(format, batchOf('root.a.x', 1n)),
    [`${folder}2${format.extension}`]: await ourFile(format, batchOf('root.a.Y', 2n)),
  };
}

async function oneDevice(format: Format, series?: string[]): Promise<Files> {
  return { [`1${format.extension}`]: await ourFile(format, batchOf('root.a.x', 1n, series)) };
}

const BOTH_TAGGED = {
  'db.t.device tag': [
    [5, 'root.a.Y'],
    [5, 'root.a.x'],
  ],
  'db.t.n INT64': [
    [5, 2n],
    [5, 1n],
  ],
};

describe.each([
  ['Parquet', parquetFormat],
  ['Avro', avroFormat],
  ['JSON', jsonFormat],
])('our %s files of devices, into a table', (_, format) => {
  test('name their devices in a TAG', async () => {
    expect(await seriesOf(await twoDevices(format), { table })).toEqual(BOTH_TAGGED);
    expect(await seriesOf(await twoDevices(format, 'dt=1970-01-01/'), { table })).toEqual(BOTH_TAGGED);
  });

  test('leave the last word to the user and to the target', async () => {
    const files = await oneDevice(format);
    const columns = [{ name: 'device', type: 'TEXT' }] as const;
    const target: Entity = { kind: 'table', name: table, database: 'db', table: 't', timeColumn: 'time', columns };
    const asField = { 'db.t.device TEXT': [[5, 'root.a.x']], 'db.t.n INT64': [[5, 1n]] };
    expect(await seriesOf(files, { table, types: 'device=FIELD' })).toEqual(asField);
    expect(await seriesOf(files, { table, onTarget: [target] })).toEqual(asField);
    expect(await seriesOf(files, { table, ignoreFields: ['device'] })).toEqual({ 'db.t.n INT64': [[5, 1n]] });
  });

  test('keep a series called device apart', async () => {
    expect(await seriesOf(await oneDevice(format, ['Device']), { table })).toEqual({
      'db.t.device tag': [[5, 'root.a.x']],
      'db.t._device INT64': [[5, 1n]],
    });
  });

  test('are refused if two series would be one column', async () => {
    await expect(load(await oneDevice(format, ['n', 'N']), { table })).rejects.toMatchObject(
      failure('DAMAGED', /two columns are named/),
    );
  });
});

test('our CSV files of devices are refused for a table', async () => {
  await expect(load(await twoDevices(csvFormat), { table })).rejects.toMatchObject(failure('USAGE', /own device/));
});

test('a Hive folder around our files is mentioned, unless it is one of our own days', async () => {
  expect((await load(await twoDevices(parquetFormat, 'site=north/'))).notices).toMatch(
    /folders' names were not imported/,
  );
  expect((await load(await twoDevices(parquetFormat, 'dt=1970-01-01/'))).notices).toBe('');
});

test('rows in long form keep their devices too', async () => {
  const files = { 'a.csv': 'time,device,point,value\n5,root.a.x,n,1\n5,root.a.Y,n,2\n' };
  expect(await seriesOf(files, { table, seriesColumn: 'point', valueColumn: 'value' })).toEqual(BOTH_TAGGED);
});

describe('a Parquet file that another program made of ours, with the description of the first', () => {
  const description = describeFile(batchOf('root.a.x', 1n).entity, { precision: 'ms' });
  const joined = async (columns: string): Promise<Files> => ({
    'all.parquet': await duckDbFile(
      `select ${columns} from (values ('root.a.x', 5, 1::bigint), ('root.a.Y', 5, 2)) t(device, time, n)`,
      `kv_metadata {'iotdb.backup': '${description}'}`,
    ),
  });

  test.each(['device, time, n', 'n, time, device'])('keeps the devices of %s apart', async (columns) => {
    expect(await seriesOf(await joined(columns))).toEqual({
      'root.a.x.n INT64': [[5, 1n]],
      'root.a.Y.n INT64': [[5, 2n]],
    });
    expect(await seriesOf(await joined(columns), { table })).toEqual(BOTH_TAGGED);
  });
});
