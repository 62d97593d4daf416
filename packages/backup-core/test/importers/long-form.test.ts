import { describe, expect, test } from '@jest/globals';
import { failure, load, type Options, seriesOf } from './support.js';

const device = 'root.a.d';
const read = (csv: string, options: Options = {}) =>
  seriesOf({ 'a.csv': csv }, { device, seriesColumn: 'tag', ...options });

test('each series has a type of its own, and dotted names are paths', async () => {
  const csv =
    'time,tag,value,quality\n1,rpm,900,good\n1,fan.on,true,good\n2,PM2.5,7.5,good\n2,rpm,910,bad\n3,mode,eco,good\n';
  const { series, notices } = await load({ 'a.csv': csv }, { device, seriesColumn: 'tag', types: 'rpm=INT32' });
  expect(series).toEqual({
    'root.a.d.rpm INT32': [
      [1, 900],
      [2, 910],
    ],
    'root.a.d.fan.on BOOLEAN': [[1, true]],
    'root.a.d.PM2.5 DOUBLE': [[2, 7.5]],
    'root.a.d.mode TEXT': [[3, 'eco']],
  });
  expect(notices).toMatch(/"quality": left out/);
});

test.each<[string, string, Options, string[]]>([
  ['whole paths', 'time,tag,v\n1,root.x.y.s,1\n1,root.z.t,2\n', { device: undefined }, ['root.x.y.s', 'root.z.t']],
  [
    'a device column',
    'time,Device,tag,v\n1,root.x,s,1\n1,root.z,s,2\n',
    { device: undefined },
    ['root.x.s', 'root.z.s'],
  ],
  [
    'two naming columns',
    'time,site,tag,v\n1,n,s,1\n1,w,s,2\n',
    { seriesColumn: 'site,tag' },
    ['root.a.d.n.s', 'root.a.d.w.s'],
  ],
  ['two values', 'time,tag,lo,hi\n1,s,1,2\n', {}, ['root.a.d.s.lo', 'root.a.d.s.hi']],
  ['one value of several', 'time,tag,lo,hi\n1,s,0,1\n1,t,0,2\n', { valueColumn: 'hi' }, ['root.a.d.s', 'root.a.d.t']],
  ['a table', 'time,tag,v\n1,S,1\n1,t.u,2\n', { device: undefined, table: 'db.t' }, ['db.t.s', 'db.t.t.u']],
])('%s', async (_, csv, options, names) => {
  expect(await read(csv, options)).toEqual({ [`${names[0]} INT64`]: [[1, 1n]], [`${names[1]} INT64`]: [[1, 2n]] });
});

test('a table keeps its TAG columns', async () => {
  const options = { device: undefined, table: 'db.t', types: 'site=TAG' };
  expect(await read('time,site,tag,value\n1,n,s,1\n1,w,s,2\n1,n,t,3\n', options)).toEqual({
    'db.t.site tag': [
      [1, 'n'],
      [1, 'w'],
    ],
    'db.t.s INT64': [
      [1, 1n],
      [1, 2n],
    ],
    'db.t.t INT64': [[1, 3n]],
  });
});

test.each<[string, string, Options, RegExp, RegExp]>([
  [
    'no flag',
    'tag,time,value\na,1,1\nb,2,2\n',
    { seriesColumn: undefined },
    /look like long form/,
    /--series-column tag/,
  ],
  [
    'no flag and no place',
    'tag,time,value\na,1,1\nb,2,2\n',
    { seriesColumn: undefined, device: undefined },
    /long form/,
    /--series-column/,
  ],
  [
    'no flag and numbers for names',
    'time,sensor_id,val\n1,7,1\n2,8,2\n',
    { seriesColumn: undefined },
    /long form/,
    /--series-column sensor_id/,
  ],
  [
    'no flag and any name',
    'Messstelle;time;Wert\na;1;1\nb;2;2\n',
    { seriesColumn: undefined },
    /long form/,
    /--series-column Messstelle/,
  ],
  [
    'a column that may tell series apart',
    'time,site,tag,value\n1,n,s,1\n2,w,s,2\n',
    {},
    /what to do with "site"/,
    /--series-column/,
  ],
  [
    'no flag and several values',
    'sensor,time,t,rh\na,1,1,1\nb,2,2,2\n',
    { seriesColumn: undefined },
    /long form/,
    /--series-column sensor/,
  ],
  [
    'no flag and a column of kinds',
    'time,type,value\n1,t,1\n2,p,2\n',
    { seriesColumn: undefined },
    /long form/,
    /--series-column type/,
  ],
  ['a wrong name', 'time,id,value\n1,a,1\n', {}, /no column tag among "time", "id", "value"/, /--series-column/],
  [
    'a row without a name',
    'time,tag,value\n1,a,1\n2,,1\n',
    {},
    /line 3: the row does not name its series/,
    /--error-output/,
  ],
  [
    'two values at one time',
    'time,tag,value\n1,a,1\n1,b,1\n1,a,2\n',
    {},
    /line 4: .* another value of a/,
    /--if-exists/,
  ],
  [
    'names that a table cannot tell apart',
    'time,tag,value\n1,a,1\n2,A,1\n',
    { device: undefined, table: 'db.t' },
    /one column/,
    /--device/,
  ],
])('%s is refused', async (_, csv, options, message, hint) => {
  await expect(read(csv, options)).rejects.toMatchObject(failure('DAMAGED', message, hint));
});

test('files of one series each are not poured into one either', async () => {
  const files = { 'a.csv': 'tag,time,value\na,1,1\n', 'b.csv': 'tag,time,value\nb,2,1\n' };
  await expect(seriesOf(files, { device })).rejects.toMatchObject(failure('DAMAGED', /long form/));
});

test.each<[string, Options]>([
  ['tag,time,value\na,1,1\na,2,2\n', {}],
  ['time,value,mode\n1,1,on\n2,2,off\n', {}],
  ['time,status,value\n1,on,1\n2,off,2\n', {}],
  ['tag,time,value\na,1,1\nb,2,2\n', { types: 'tag=TEXT' }],
])('%j with %j is read as it stands', async (csv, options) => {
  expect((await read(csv, { seriesColumn: undefined, ...options }))['root.a.d.value INT64']).toEqual([
    [1, 1n],
    [2, 2n],
  ]);
});

test('a long file in the order of time is handed on in order, a row for each time', async () => {
  const lines = Array.from({ length: 240_000 }, (_, at) => `${Math.floor(at / 7)},s${at % 7},${at}\n`);
  const { slices, batches, series } = await load(
    { 'a.csv': `time,tag,value\n${lines.join('')}` },
    { device, seriesColumn: 'tag' },
  );
  expect([slices[0].ordered, batches.length > 1]).toEqual([true, true]);
  expect(batches.flatMap(({ times }) => [...times]).every((time, at) => time === BigInt(at))).toBe(true);
  expect(series['root.a.d.s3 INT64'].every(([time, value], at) => time === at && value === BigInt(7 * at + 3))).toBe(
    true,
  );
  expect(Object.values(series).flat()).toHaveLength(lines.length);
});

describe("InfluxDB's annotated CSV", () => {
  const RANGE = '1970-01-01T00:00:00Z,1970-01-02T00:00:00Z';
  const table = (type: string, tags: string[], ...rows: string[]) =>
    [
      `#group,false,false,true,true,false,false,true,true${',true'.repeat(tags.length)}`,
      `#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,${type},string,string${',string'.repeat(tags.length)}`,
      `#default,_result,,,,,,,${','.repeat(tags.length)}`,
      `,result,table,_start,_stop,_time,_value,_field,_measurement,${tags.join(',')}`,
      ...rows.map((row) => `,,0,${RANGE},1970-01-01T00:00:0${row}`),
      '\r\n',
    ].join('\r\n');
  const csv =
    table(
      'double',
      ['room', 'house'],
      '1Z,20,temp,air,hall,h1',
      '2.5Z,21.5,temp,air,hall,h1',
      '1Z,18,temp,air,loft,h1',
    ) + table('string', ['house'], '3Z,007,code,door,h1');

  test('needs no flag', async () => {
    expect(await seriesOf({ 'a.csv': csv })).toEqual({
      'root.air.h1.hall.temp DOUBLE': [
        [1000, 20],
        [2500, 21.5],
      ],
      'root.air.h1.loft.temp DOUBLE': [[1000, 18]],
      'root.door.h1.code TEXT': [[3000, '007']],
    });
    expect(Object.keys(await seriesOf({ 'a.csv': csv }, { device }))).toContain('root.a.d.door.h1.code TEXT');
  });

  test('goes to a table for each measurement', async () => {
    expect(await seriesOf({ 'a.csv': csv }, { database: 'db' })).toMatchObject({
      'db.air.room tag': [
        [1000, 'hall'],
        [2500, 'hall'],
        [1000, 'loft'],
      ],
      'db.air.temp DOUBLE': [
        [1000, 20],
        [2500, 21.5],
        [1000, 18],
      ],
      'db.door.code TEXT': [[3000, '007']],
    });
  });

  test('as `influx write` takes it, with its defaults', async () => {
    const written =
      '#datatype measurement,tag,long,ignored,dateTime:number\n#default ,south\nm,site,n,x,at\npump,,4,y,5\n';
    expect(await seriesOf({ 'a.csv': written })).toEqual({ 'root.pump.south.n INT64': [[5, 4n]] });
  });

  test('series of different tags are not merged', async () => {
    const mixed = table('long', ['room'], '1Z,1,n,m,a') + table('long', ['house'], '2Z,1,n,m,a');
    await expect(seriesOf({ 'a.csv': mixed })).rejects.toMatchObject(
      failure('USAGE', /root.m.a would hold/, /--database/),
    );
  });
});
