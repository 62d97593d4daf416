import { describe, expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import type { DataType } from '../../src/model/data-type.js';
import type { Entity } from '../../src/model/entity.js';
import { tsFileOf } from '../formats/tsfile/support.js';
import { deviceBatch } from '../support/device-batch.js';
import { crlf, failure, type Files, load, open, request, seriesOf, STRUCTURE_HEADER } from './support.js';

const device = 'root.a.d';
const onTarget = (type: DataType): Entity[] => [
  { kind: 'device', name: device, aligned: false, columns: [{ name: 'v', type }] },
];

describe('a folder of the Java tool', () => {
  const series = (name: string) => `"root.a.${name}.v",,"root.a","INT32","RLE","GZIP",,,"true"`;
  const whole: Record<string, string> = {
    'REQUEST.json': request('CSV', { needTimeseriesStructure: true }),
    'TIMESERIES_STRUCTURE.STRUCTURE': crlf(STRUCTURE_HEADER, series('d'), series('e')),
    'CATALOG_CSV.CATALOG': crlf('FILE_NAME,ENTITY_PATH', '1,root.a.d', '2,root.a.e'),
    '1.csv': crlf('Time,root.a.d.v', '1,1234'),
    '2.csv': crlf('Time,root.a.e.v', '1,5'),
  };

  test('imports when it is whole', async () => {
    expect(await seriesOf(whole)).toEqual({ 'root.a.d.v INT32': [[1, 1234]], 'root.a.e.v INT32': [[1, 5]] });
  });

  test.each([
    ['1.csv', 4],
    ['1.csv', 1],
    ['1.csv', 10],
    ['TIMESERIES_STRUCTURE.STRUCTURE', 8],
    ['CATALOG_CSV.CATALOG', 11],
    ['CATALOG_CSV.CATALOG', 12],
  ])('is refused when %s has lost %d bytes', async (name, lost) => {
    const files = { ...whole, [name]: whole[name].slice(0, -lost) };
    await expect(open(files, { tolerant: true })).rejects.toMatchObject(failure('DAMAGED', /cut short/));
  });

  test('is refused when its SQL ends inside a text that looks like the end of a statement', async () => {
    const files = { 'REQUEST.json': request('SQL'), '1.sql': ' insert into root.a.d(time,t)  values (1,"f("x");' };
    await expect(open(files)).rejects.toMatchObject(failure('DAMAGED', /1.sql was cut short/));
  });
});

describe('one file of our backup', () => {
  function backup(name: string, ...without: string[]): Files {
    const folder = new URL(`../../../../test/released/format-1/${name}/`, import.meta.url);
    const names = readdirSync(folder).filter((file) => file.includes('.') && !without.includes(file));
    return Object.fromEntries(names.map((file) => [file, readFileSync(new URL(encodeURIComponent(file), folder))]));
  }
  const T0 = 1_700_000_000_000;
  const BYTES = [
    [-5, Buffer.of()],
    [0, Buffer.of(0, 255)],
    [T0 + 1, Buffer.from('text')],
  ];

  test.each([[[]], [['backup.manifest']]])('takes its types from the backup, without %j', async (without) => {
    const files = backup('json', ...without);
    const { series, entities } = await load(files, { only: '3.jsonl' });
    expect(series['root.plant.lined.o BLOB']).toEqual(BYTES);
    expect(series['root.plant.lined.f FLOAT'][0]).toEqual([-5, Math.fround(0.1)]);
    expect(entities).toHaveLength(1);
    expect(Object.keys(await seriesOf(files, { only: '5.jsonl' }))).toEqual(
      expect.arrayContaining(['yard.readings.site tag', 'yard.readings.note attribute', 'yard.readings.o BLOB']),
    );
  });

  test('takes its dialect and its unit of time from the manifest', async () => {
    const inDialect = await seriesOf(backup('csv-dialect'), { only: 'root.plant.lined.csv' });
    expect(inDialect['root.plant.lined.t TEXT']).toContainEqual([T0, '007']);
    const inMicroseconds = await seriesOf(backup('csv'), { only: '2.csv', precision: 'us' });
    expect(inMicroseconds['root.plant.line.pump.state INT32']).toEqual([[T0 * 1000, 1]]);
  });

  test('does not give a number that was cut', async () => {
    const cut = crlf('Time,root.a.d.v', '1,1234') + '2,12';
    for (const beside of [backup('csv'), { BACKUP_IN_PROGRESS: '{}' }]) {
      await expect(open({ ...beside, '2.csv': cut }, { only: '2.csv' })).rejects.toMatchObject(
        failure('DAMAGED', /line 3: the last line was cut/),
      );
    }
  });

  test('alone asks whether base64 is a BLOB', async () => {
    const row = (text: string) => ({
      'a.jsonl': `{"device":"root.a.d","time":"1970-01-01T00:00:00.001Z","v":"${text}"}\n`,
    });
    await expect(open(row('AP8='))).rejects.toMatchObject(failure('DAMAGED', /all base64/, /--types v=BLOB/));
    expect(await seriesOf(row('AP8='), { types: 'v=BLOB' })).toEqual({ 'root.a.d.v BLOB': [[1, Buffer.of(0, 255)]] });
    expect(await seriesOf(row('AP8='), { types: 'v=TEXT' })).toEqual({ 'root.a.d.v TEXT': [[1, 'AP8=']] });
    expect(await seriesOf(row('open'))).toEqual({ 'root.a.d.v TEXT': [[1, 'open']] });
    const doubt = 'could also be the base64 of a BLOB';
    expect((await load(row('AP8A'))).notices).toContain(doubt);
    for (const files of [
      row('no base64'),
      { 'a.csv': 'Time,root.a.d.v\n1,AP8A\n' },
      { 'a.csv': 'Time,root.a.d.v\n1,"AP8A"\n' },
    ])
      expect((await load(files)).notices).not.toContain(doubt);
    expect(await seriesOf({ 'a.json': '{"time":1,"v":"AP8="}' }, { device })).toEqual({
      'root.a.d.v TEXT': [[1, 'AP8=']],
    });
  });
});

describe('a FLOAT series on the target', () => {
  const read = (value: string, types?: string) =>
    seriesOf({ 'a.csv': `time,v\n1,${value}\n` }, { device, onTarget: onTarget('FLOAT'), types });

  test.each(['0.1', '12345.678', '30.257812', '0.100000001', '0.100000001490116', '1.4E-45', '9.6714065E24'])(
    'takes %s, whose digits it keeps',
    async (value) => {
      expect(await read(value)).toEqual({ 'root.a.d.v FLOAT': [[1, Math.fround(Number(value))]] });
    },
  );

  test.each(['1.23456789', '98765.4321', '52.5200066', '9999999.5'])(
    'takes %s only if the type is named',
    async (value) => {
      await expect(read(value)).rejects.toMatchObject(failure('DAMAGED', /would round/, /--types v=FLOAT/));
      expect(await read(value, 'v=FLOAT')).toEqual({ 'root.a.d.v FLOAT': [[1, Math.fround(Number(value))]] });
    },
  );
});

test.each([
  ['a time', '{"time":"2024-01-01 08:00:00","v":1}'],
  ['a TIMESTAMP value', '{"time":1,"v":"2024-01-01 08:00:00"}'],
])("%s that is read in this machine's zone says which that is", async (_, text) => {
  const options = { device, onTarget: onTarget('TIMESTAMP') };
  const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  expect((await load({ 'a.json': text }, { ...options, timeZone: undefined })).notices).toContain(
    `this machine's zone, ${zone};`,
  );
  expect((await load({ 'a.json': text }, options)).notices).not.toContain('zone');
});

describe('"null" in the official SQL', () => {
  const script = (...rows: string[]) => ({
    'a.sql': rows.map((row) => `INSERT INTO root.a.d(TIMESTAMP,t,n) VALUES (${row});\n`).join(''),
  });
  const textsOf = async (files: Files, dialect?: string) => (await seriesOf(files, { dialect }))['root.a.d.t TEXT'];

  test('stops the import where it may be no value, until the dialect says', async () => {
    const files = script('1,"null",null', '2,"null",5');
    await expect(open(files)).rejects.toMatchObject(
      failure('DAMAGED', /line 2: t is "null"/, /--dialect null-missing/),
    );
    expect(await textsOf(files, 'null-missing')).toEqual([[1, 'null']]);
    expect(await textsOf(files, 'null-text')).toEqual([
      [1, 'null'],
      [2, 'null'],
    ]);
  });

  test('stops it in a table too', async () => {
    const files = { 'a.sql': "insert into t(time,id,n) values(1,'null',5);\n" };
    await expect(open(files, { database: 'db' })).rejects.toMatchObject(failure('DAMAGED', /id is "null"/));
  });

  test('is text where its row has nothing else, or its column also has a bare null', async () => {
    expect(await textsOf(script('1,"null",null'))).toEqual([[1, 'null']]);
    expect(await textsOf(script('1,"null",5', '2,null,6'))).toEqual([[1, 'null']]);
  });
});

test('a list of deletions that has lost its TsFile by a new name is refused', async () => {
  const [tsFile, list] = [await tsFileOf([deviceBatch({ INT32: [1, 2] })]), 'DELETION,root.d.int32,9999,0,0'];
  await expect(open({ 'a.tsfile': tsFile, '1-1-0-0.tsfile.mods': list })).rejects.toMatchObject(
    failure('DAMAGED', /1-1-0-0.tsfile.mods belongs to no TsFile/),
  );
  expect(await seriesOf({ 'a.tsfile': tsFile, 'a.tsfile.mods': list })).toEqual({ 'root.d.int32 INT32': [[1, 2]] });
  expect(
    (await seriesOf({ '1-2-0-0.tsfile': tsFile, '1-1-0-0.tsfile.mods': list }))['root.d.int32 INT32'],
  ).toHaveLength(2);
});
