import { describe, expect, test } from '@jest/globals';
import { failure, load, open, seriesOf } from './support.js';
import { duckDbFile } from './duckdb-file.js';
import { avroFile, parquetFile } from './typed-files.js';

const device = 'root.a.d';

describe('JSON', () => {
  const records = [
    '{"time":1,"n":9007199254740993,"t":"007\\n\\u00e9","motor":{"rpm":1.5,"on":true},"list":[1, {"a":"b"}]}',
    '{"motor":{"rpm":"NaN"},"t":"","time":"1970-01-01T00:00:00.002Z","n":null}',
  ];

  test.each([
    ['lines', records.join('\n')],
    ['lines with a byte order mark and gaps', `\ufeff${records.join('\r\n\r\n')}\r\n`],
    ['an array', `[${records.join(',')}]`],
    ['an indented array', `[\n  ${records.join(',\n  ').replaceAll(',"', ',\n    "')}\n]\n`],
  ])('%s', async (_, json) => {
    expect(await seriesOf({ 'a.json': json }, { device })).toEqual({
      'root.a.d.n INT64': [[1, 9007199254740993n]],
      'root.a.d.t TEXT': [
        [1, '007\né'],
        [2, ''],
      ],
      'root.a.d.list TEXT': [[1, '[1,{"a":"b"}]']],
      'root.a.d.motor.rpm DOUBLE': [
        [1, 1.5],
        [2, NaN],
      ],
      'root.a.d.motor.on BOOLEAN': [[1, true]],
    });
  });

  test("MongoDB's wrappers, into a table, without the ignored fields", async () => {
    const json = `{"_id":{"$oid":"65a1"},"at":{"$date":{"$numberLong":"-5"}},"N":{"$numberLong":"-9223372036854775808"},
      "b":{"$binary":{"base64":"AP8=","subType":"00"}},"p":{"i":{"$numberInt":"1"}},"user":{"name":"x"}}`;
    expect(await seriesOf({ 'a.json': json }, { table: 'Db.T', ignoreFields: ['user'] })).toEqual({
      'db.t._id TEXT': [[-5, '65a1']],
      'db.t.n INT64': [[-5, -(2n ** 63n)]],
      'db.t.b BLOB': [[-5, Buffer.of(0, 255)]],
      'db.t.p.i INT32': [[-5, 1]],
    });
  });

  test('an array on one long line is cut at every place', async () => {
    const all = Array.from({ length: 12_000 }, (_, time) => `{"time":${time},"t":"é\\"${time}","ok":false}`);
    const series = await seriesOf({ 'a.json': `[${all.join(',')}]` }, { device });
    expect(series['root.a.d.t TEXT'].filter(([time, text]) => text === `é"${time}`)).toHaveLength(12_000);
  });

  test('a bad line costs that line alone', async () => {
    const json = '{"time":1,"v":1}\n{"time":2,"v":\n{"time":3,"v":3}\n{"date":4,"v":4}\n{"time":5,"v":5,"v":6}\n';
    await expect(open({ 'a.jsonl': json }, { device })).rejects.toMatchObject(
      failure('DAMAGED', /a.jsonl: line 2: the JSON/),
    );
    const { series, bad } = await load({ 'a.jsonl': json }, { device, tolerant: true });
    expect([series, bad.map(({ line }) => line)]).toEqual([
      {
        'root.a.d.v INT64': [
          [1, 1n],
          [3, 3n],
        ],
      },
      [2, 4, 5],
    ]);
  });

  test.each([
    ['[{"time":1,"v":1},', /never closed/],
    [`{"time":1,"v":${'['.repeat(100_000)}`, /nested/],
    ['{"time":1,"v":"\\ud800"}', /escape/],
    ['{"time":1,"v":{"$numberLong":"1.5"}}', /not a \$numberLong/],
  ])('refusal %#', async (json, message) => {
    await expect(open({ 'a.json': json }, { device })).rejects.toMatchObject(failure('DAMAGED', message));
  });
});

test.each(['null', 'deflate', 'snappy'] as const)('Avro under the codec %s', async (codec) => {
  const both = (value: unknown) => [
    [1, value],
    [2, value],
  ];
  expect(await seriesOf({ 'a.avro': await avroFile(codec) }, { device })).toEqual({
    'root.a.d.n INT64': [[1, 5n]],
    'root.a.d.day DATE': both(20240229),
    'root.a.d.price DOUBLE': both(-1.5),
    'root.a.d.list TEXT': both('["1","é"]'),
    'root.a.d.motor.f FLOAT': both(0.5),
  });
});

describe('Parquet', () => {
  test('a wide file that is mostly null, with a footer of many row groups, gives each of its values', async () => {
    const kinds = ['i', "'t' || i", "'word' || (i % 3)", 'i % 2 = 0'];
    const columns = Array.from({ length: 200 }, (_, n) => `case when i % 200 = ${n} then ${kinds[n % 4]} end as c${n}`);
    const query = `select i as time, ${columns.join()} from range(40000) r(i)`;
    const file = await duckDbFile(query, 'format parquet, row_group_size 2048');
    expect(file.readUInt32LE(file.length - 8)).toBeGreaterThan(3 << 16);
    const points = Object.values(await seriesOf({ 'a.parquet': file }, { device })).flat();
    const valueAt = (time: number) => [BigInt(time), `t${time}`, `word${time % 3}`, time % 2 === 0][time % 4];
    expect([points.length, points.filter(([time, value]) => value !== valueAt(Number(time)))]).toEqual([40_000, []]);
  });

  test.each(['uncompressed', 'snappy', 'gzip', 'zstd', 'lz4', 'brotli'])("DuckDB's, under %s", async (codec) => {
    const query = `select '1970-01-01 08:00:00.000000001'::timestamp_ns as taken, 9007199254740993::decimal(20,0) n,
      -0.07::decimal(9,2) price, '\\x00\\xFF'::blob b, '007' t, date '2024-02-29' as day, {f: 0.5::float} motor, [1, 2] list`;
    const file = await duckDbFile(query, `compression ${codec}`);
    expect(await seriesOf({ 'a.parquet': file }, { device, precision: 'ns', timeZone: '+08:00' })).toEqual({
      'root.a.d.n INT64': [[1, 9007199254740993n]],
      'root.a.d.price DOUBLE': [[1, -0.07]],
      'root.a.d.b BLOB': [[1, Buffer.of(0, 255)]],
      'root.a.d.t TEXT': [[1, '007']],
      'root.a.d.day DATE': [[1, 20240229]],
      'root.a.d.list TEXT': [[1, '[1,2]']],
      'root.a.d.motor.f FLOAT': [[1, 0.5]],
    });
  });

  test('a row group that fills many runs', async () => {
    const columns = Array.from({ length: 39 }, (_, at) => `nullif(i % 9, 0)::int c${at}`);
    const file = await duckDbFile(`select i as time, ${columns.join()} from range(7000) r(i)`, 'format parquet');
    const points = (await seriesOf({ 'a.parquet': file }, { device }))['root.a.d.c38 INT32'];
    expect([points.length, points.every(([time, value]) => value === Number(time) % 9)]).toEqual([6222, true]);
  });

  test("Hive's folder names are columns", async () => {
    const files = {
      'site=n%2F1/0.parquet': parquetFile('SNAPPY'),
      'site=s/0.parquet': parquetFile('SNAPPY'),
      _SUCCESS: '',
    };
    const series = await seriesOf(files, { table: 'db.t', types: 'site=TAG' });
    expect(series['db.t.site tag'].map(([, site]) => site)).toEqual(['n/1', 'n/1', 'n/1', 's', 's', 's']);
  });
});
