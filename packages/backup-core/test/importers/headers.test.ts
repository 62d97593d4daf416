import { describe, expect, test } from '@jest/globals';
import { failure, load, type Options, seriesOf } from './support.js';

const device = 'root.a.d';
const read = (csv: string, options: Options = {}) => seriesOf({ 'a.csv': csv }, { device, ...options });
const [T1, T2] = [Date.UTC(2023, 10, 21, 6, 5), Date.UTC(2023, 10, 21, 6, 15)];
const RIGHT = {
  'root.a.d.level DOUBLE': [
    [T1, 0.5],
    [T2, 7.25],
  ],
};
const rows = (first: string, second: string) => `${first},0.5\n${second},7.25\n`;
const ISO = rows('2023-11-21 06:05', '2023-11-21 06:15');

describe('the same two points', () => {
  test.each<[string, string, Options?]>([
    ['under any name', `Gemessen,level\n${ISO}`],
    ['under no name', `,level\n${ISO}`],
    [
      'under any name and a title with a date',
      `Site,North\nStart,2023-11-21\n\nGemessen;level\n${ISO.replaceAll(',', ';').replaceAll('.', ',')}`,
    ],
    ['under a title as wide as the table', `Site,North\nGemessen,level\n${ISO}`],
    ['under units', `time,level\n,m\n${ISO}`],
    ['under units that name the time', `Gemessen,level\ntimestamp,[m]\n${ISO}`],
    ['under units and no name for the time', `Gemessen,level\nlocal,m³/h\n${ISO}`],
    ['under the spelling of the time', `time,level\nyyyy-mm-dd hh:mm,metres\n${ISO}`],
    [
      'from a logger',
      `"TOA5","A","B","7"\n"TIMESTAMP","level"\n"TS","odd unit"\n"","Smp"\n"2023-11-21 06:05:00",0.5\n"2023-11-21 06:15:00","7.25"\n`,
    ],
    [
      'with row names',
      `"when","level"\n"a","2023-11-21 06:05",0.5\n"b","2023-11-21 06:15",7.25\n`,
      { ignoreFields: ['column1'] },
    ],
    ['without a header', ISO, { header: 'at,level' }],
    ['without a header or dates', rows(`${T1}`, `${T2}`), { header: 'time,level' }],
    ['under other names', `time,x\n${ISO}`, { header: 'time,level' }],
    ['by date and time', `Date,Time,level\n${rows('21.11.2023,06:05', '21.11.2023,6:15:00')}`],
    ['by date and a time with dots', `Date,Time,level\n${rows('21/11/2023,06.05.00', '21/11/2023,06.15.00')}`],
    ['by time and date', `Uhrzeit,Datum,level\n${rows('6:05 AM,11/21/2023', '6:15 AM,11/21/2023')}`],
    ['by digits and time', `date,time,level\n${rows('20231121,06:05', '20231121,06:15')}`],
    ['by two named columns', `d,t,level\n${rows('20231121,0605', '20231121,0615')}`, { timeColumn: 'd,t' }],
    [
      'by two columns and a pattern',
      `d,t,level\n${rows('231121,06h05', '231121,06h15')}`,
      { timeColumn: 'd,t', timeFormat: "yyMMdd HH'h'mm" },
    ],
    ['by five columns', `Year,Month,Day,Hour,Minute,level\n${rows('2023,11,21,6,5', '2023,11,21,6,15')}`],
    ['by date, hour and minute', `date,hour,minute,level\n${rows('2023-11-21,6,5', '2023-11-21,6,15')}`],
    ['with an offset in the name', `"Date Time, GMT+05:30",level\n${rows('2023-11-21 11:35', '2023-11-21 11:45')}`],
    ['with UTC in the name', `time_utc,level\n${ISO}`, { timeZone: 'Asia/Tokyo' }],
    [
      'from one of two pairs',
      'time,x,time,level\n1999-01-01 00:00,1,2023-11-21 06:05,0.5\n1999-01-02 00:00,1,2023-11-21 06:15,7.25\n',
      { header: 't1,x,t2,level', timeColumn: 't2', ignoreFields: ['t1', 'x'] },
    ],
    ['with a type in the name', `Begin (date),level\n${ISO}`, { timeColumn: 'Begin (date)' }],
    ['with short years', `time,level\n${rows('21.11.23 06:05', '21-Nov-23 06:15')}`, { timeFormat: 'dmy' }],
    [
      'with dots and the month first',
      `time,level\n${rows('11.21.23 06:05', '11.21.2023 06:15')}`,
      { timeFormat: 'mdy' },
    ],
    ['with AM in a column', `Date,Time,AM/PM,level\n${rows('11/21/2023,6:05,AM', '11/21/2023,6:15,AM')}`],
    ['with an offset among the units', `time,level\nUTC+1,m\n${rows('2023-11-21 07:05', '2023-11-21 07:15')}`],
    [
      'with a comma in a listed name',
      `Date,"Time, GMT+01:00",level\n${rows('2023-11-21,07:05', '2023-11-21,07:15')}`,
      { timeColumn: 'Date,Time, GMT+01:00' },
    ],
    [
      'without a header, after a text',
      rows(`p,${T1}`, `p,${T2}`),
      { header: 'name,time,level', ignoreFields: ['name'] },
    ],
    ['with short years that show their order', `time,level\n${rows('11/21/23 06:05', '11/21/23 06:15')}`],
    ['with the year first', `time,level\n${rows('23/11/21 06:05', '23/11/21 06:15')}`, { timeFormat: 'ymd' }],
    ['with a plain abbreviation', `time,level\n${rows('2023-11-21 07:05 CET', 'Tue Nov 21 15:15:00 JST 2023')}`],
    [
      'with one that the zone settles',
      `time,level\n${rows('2023-11-21 00:05 CST', '2023-11-21 00:15 CST')}`,
      { timeZone: 'America/Chicago' },
    ],
    [
      'with marks of several bytes',
      `time；level\n«2023-11-21 06:05«；0.5\n2023-11-21 06:15；7.25\n`,
      { delimiter: '；', quote: '«' },
    ],
  ])('%s', async (_, csv, options = {}) => {
    expect(await read(csv, options)).toEqual(RIGHT);
  });
});

test.each<[string, string, RegExp, RegExp, Options?]>([
  ['no header', ISO, /no header line: line 1 has .*"2023-11-21 06:05"/, /--header/],
  ['no header and no dates', '1700000000000;1,5\n1700000001000;2,5\n', /no header line/, /--header/],
  ['no header, and the word time in a row', `${ISO}time,x\n${ISO}`, /no header line/, /--header/],
  ['no time', 'Ort;Stand\nB1;3,5;\nB2;4,5;\n', /among "Ort", "Stand"$/, /--time-column/],
  ['two columns of dates', 'from,to,v\n2023-11-21 06:05,2023-11-21 06:15,1\n', /any of "from", "to"/, /--time-column/],
  ['a duration called time', 'when,time,v\n2023-11-21 06:05,30,1\n', /any of "time", "when"/, /--time-column/],
  [
    'paired times',
    'time,a,time.1,b\n2023-11-21 06:05,1,2023-11-21 06:07,2\n',
    /time column of its own/,
    /--time-column/,
  ],
  ['paired numbers', 'a time,a,b time,b\n1700000000000,1,1700000000007,2\n', /time column of its own/, /--time-column/],
  [
    'paired times, of which one is named',
    't1,a,t2,b\n2023-11-21 06:05,1,2023-11-21 06:07,2\n',
    /time column of its own/,
    /--ignore-fields/,
    { timeColumn: 't1' },
  ],
  ['seconds in the name', 'time (s),v\n1,1\n', /is in s, and numbers/, /--time-format s/],
  ['no date', 'Time,v\n06:05,1\n', /there is no date/, /--time-column/],
  ['a date and a time as digits', 'date,time,v\n20231121,60500,1\n', /any of "time", "date"/, /--time-column/],
  ['a short year with dots', 'time,v\n21.04.08 06:05,1\n', /several orders/, /dmy, mdy or ymd/],
  ['a short year as digits', 'time,v\n231121060500,1\n', /digits of a date/, /yyMMddHHmmss/],
  ['a first row without a time', `when,level\n,1\n${ISO}`, /line 2: the row has no time/, /--error-output/],
  [
    'a first row that is too wide',
    `when,level\n2023-11-21 06:00,1,9,9\n${ISO}${ISO}`,
    /line 2: the row has 4 cells/,
    /Mend/,
  ],
  [
    'a bad first row and no header',
    `x,5\n${ISO}`,
    /line 1: "x" is not a time/,
    /--error-output/,
    { header: 'time,level' },
  ],
  [
    'a column gained further down',
    `when,a\n${ISO}when,a,b\n${'2023-11-22 06:05,1,2\n'.repeat(30)}`,
    /line 4: the row has 3 cells/,
    /Mend/,
  ],
  [
    'a time that a spreadsheet could not show',
    `time,level\n${ISO}######,1\n`,
    /line 4: "######" is not a time/,
    /--error-output/,
  ],
  ['a first row of errors', `time,level\nerror,ERR\n${ISO}`, /line 2: "error" is not a time/, /--error-output/],
  ['a count and a date', 'epoch,v,boot\n1700000000000,1,2023-01-01 10:00\n', /any of "boot", "epoch"/, /--time-column/],
  ['a clock as digits', 'date,hhmm,v\n2023-11-21,0605,1\n', /any of "date", "hhmm"/, /--time-column/],
  [
    'pairs that stand apart',
    'No,Time,a,,Time2,b\n1,2023-11-21 06:05,1,,2023-11-21 06:07,2\n',
    /time column of its own/,
    /--time-column/,
  ],
  ['a row count', `time,level\n2,\n${ISO}`, /line 2: the time "2" is a number/, /--error-output/],
  [
    'a row of words that are no units',
    `time,note\nsoon,a\n2023-11-21 06:05,b\n`,
    /line 2: "soon" is not a time/,
    /--time-format/,
  ],
  ['a cell too many, which is no row name', 'time,v\n1000,1,5\n2000,2,5\n', /line 2: the row has 3 cells/, /Mend/],
  ['a short year at either end', 'time,v\n21/11/23 06:05,1\n', /several orders/, /dmy, mdy or ymd/],
  ['an abbreviation of several zones', 'time,v\n2023-11-21 06:05 CST,1\n', /CST is the name of several zones/, /-tz/],
  ['a zone in the name', `time (CET),level\n${ISO}`, /names the zone CET/, /-tz/, { timeZone: undefined }],
  ['a minute past 24:00', 'time,v\n2023-11-21 24:01,1\n', /is not a time/, /--time-format/],
  [
    'an escaped comma and a bare text',
    'Time,root.a.d.x(TEXT),root.a.d.y(TEXT)\n1,"a\\,b",c\n',
    /nothing in the file says/,
    /--dialect/,
  ],
  ['an escaped quote', 'time,v\n1,"a \\"b\\""\n', /text follows a closing quote/, /--escape/],
])('a file with %s is refused', async (_, csv, message, hint, options = {}) => {
  await expect(read(csv, options)).rejects.toMatchObject(failure('DAMAGED', message, hint));
});

test.each(['yyyy-mm-dd', 'yyyy-mm-dd HH:MM', 'dd/MM/yyyy HH:MM', 'yyyy-MM-dd HH:mm:SS'])(
  'the pattern %s is refused',
  async (timeFormat) => {
    await expect(read(`time,level\n${ISO}`, { timeFormat })).rejects.toMatchObject(
      failure('USAGE', /minutes|seconds/, /MM|ss/),
    );
  },
);

test('what was passed over is named', async () => {
  const { notices } = await load({ 'a.csv': `Tank 4\ntime,level\n,m\n${ISO}` }, { device });
  expect(notices).toMatch(/header is on line 2[^]*line 3, ",m", was passed over as units/);
});

test('single letters under a title are names, and under names they are units', async () => {
  expect(Object.keys(await read('Plant,North,Line\ntime,V,A\n1,2,3\n'))).toEqual([
    'root.a.d.V INT64',
    'root.a.d.A INT64',
  ]);
  expect(Object.keys(await read('timestamp,u,n\ntime,V,1\n1,2,3\n'))).toEqual(['root.a.d.u INT64', 'root.a.d.n INT64']);
});

test.each([
  ['date,sunrise,v\n2023-11-21,07:31,1\n', '2023-11-21T00:00:00.000Z'],
  ['date,v,updated\n2023-11-21,1,2024-01-01 10:00\n', '2023-11-21T00:00:00.000Z'],
  ['Date,Time,v,checked\n2023-11-21,06:05,1,2024-01-01 10:00\n', '2023-11-21T06:05:00.000Z'],
  ['time,v,alarm_time,code\n2023-11-21 06:05,1,2024-01-01 10:00,7\n', '2023-11-21T06:05:00.000Z'],
  ['Date,Time,Millitm,v\n2023-11-21,06:05:09,42,1\n', '2023-11-21T06:05:09.042Z'],
  ['year,month,day,hour,min,sec,v\n2023,11,21,6,5,9,1\n', '2023-11-21T06:05:09.000Z'],
  ['time,v\n21.04.08 06:05,1\n21.04.08 18:05,1\n21.04.09 06:05,1\n', '2021-04-08T06:05:00.000Z'],
  ['time,v\n21.04.08 06:05,1\n21.04.08 18:05,1\n22.04.08 06:05,1\n', '2008-04-21T06:05:00.000Z'],
])('%j begins at %s', async (csv, time) => {
  expect((await read(csv))['root.a.d.v INT64'][0]).toEqual([Date.parse(time), 1n]);
});

test('24:00 ends the day', async () => {
  expect(await read('Date,Time,v\n2023-12-31,23:00,1\n2023-12-31,24:00,2\n')).toEqual({
    'root.a.d.v INT64': [
      [Date.UTC(2023, 11, 31, 23), 1n],
      [Date.UTC(2024, 0, 1), 2n],
    ],
  });
});

describe('the hour that occurs twice', () => {
  const timeZone = 'America/New_York';
  const file = (clocks: string[]) => `time,v\n${clocks.map((clock, at) => `2023-11-05 ${clock},${at}\n`).join('')}`;
  const hoursOf = (points: [number | bigint, unknown][]) =>
    points.map(([time, value]) => `${(Number(time) - Date.UTC(2023, 10, 5)) / 3_600_000}=${String(value)}`).join(' ');

  test.each([
    [['00:30', '01:00', '01:30', '01:00', '01:30', '02:00'], '4.5=0 5=1 5.5=2 6=3 6.5=4 7=5'],
    [['00:00', '01:00', '01:00', '02:00'], '4=0 5=1 6=2 7=3'],
    [['02:00', '01:30', '01:00', '01:30', '01:00', '00:30'], '4.5=5 5=4 5.5=3 6=2 6.5=1 7=0'],
  ])('is settled by the order %j', async (clocks, hours) => {
    expect(hoursOf((await read(file(clocks), { timeZone }))['root.a.d.v INT64'])).toBe(hours);
  });

  test.each([
    [['00:30', '01:00', '01:30', '02:00']],
    [['01:30', '01:00', '02:00']],
    [['00:30', '01:20', '01:10', '01:30', '01:00']],
  ])('is not settled by %j', async (clocks) => {
    await expect(read(file(clocks), { timeZone })).rejects.toMatchObject(failure('DAMAGED', /occurs twice/, /-tz/));
    const { bad } = await load({ 'a.csv': file(clocks) }, { device, timeZone, tolerant: true });
    expect(bad).toHaveLength(clocks.filter((clock) => clock.startsWith('01')).length);
  });

  test('is settled for each series of long form', async () => {
    const lines = ['00:00', '01:00', '01:00'].flatMap((clock, at) =>
      ['a', 'b'].map((tag) => `2023-11-05 ${clock},${tag},${at}\n`),
    );
    const series = await read(`time,tag,value\n${lines.join('')}`, { timeZone, seriesColumn: 'tag' });
    expect(Object.values(series).map(hoursOf)).toEqual(['4=0 5=1 6=2', '4=0 5=1 6=2']);
  });
});

describe('values', () => {
  const values = async (csv: string, options?: Options) =>
    Object.entries(await read(csv, options)).map(([key, points]) => [
      key.slice(device.length + 1),
      ...points.map(([, value]) => value),
    ]);

  test('a bare NULL is no value where texts are quoted, and a text where they are not', async () => {
    expect(await values('time,v\n1,NULL\n2,"on"\n3,"NULL"\n')).toEqual([['v TEXT', 'on', 'NULL']]);
    expect(await values('"time","v","w"\n"1","2.5",NULL\n"2",NULL,"on"\n')).toEqual([
      ['v DOUBLE', 2.5],
      ['w TEXT', 'on'],
    ]);
    expect(await values('time,v\n1,NA\n2,"a, b"\n3,"a ""b"""\n')).toEqual([['v TEXT', 'NA', 'a, b', 'a "b"']]);
  });

  test('null words leave the type and the rest of the row alone', async () => {
    const csv = 'time,v,w\n1,Offline,1\n2,-9999.0,2\n3,1.5,"offline"\n-9999,2,3\n';
    expect(await values(csv, { nullWords: ['offline', '-9999'] })).toEqual([
      ['v DOUBLE', 2, 1.5],
      ['w INT64', 3n, 1n, 2n],
    ]);
  });

  test.each([
    ['81234567890123.4561', 'TEXT'],
    ['0.333333333333333333333', 'TEXT'],
    ['0.30000000000000004', 'DOUBLE'],
    ['0.10000000000000001', 'DOUBLE'],
    ['1.000000000000000056e-01', 'DOUBLE'],
    ['0.100000000000000000000', 'DOUBLE'],
    ['5.684341886080802e-14', 'DOUBLE'],
  ])('%s is %s', async (cell, type) => {
    expect(await values(`time,v\n1,${cell}\n`)).toEqual([[`v ${type}`, type === 'TEXT' ? cell : Number(cell)]]);
    expect(await values(`time,v\n1,${cell}\n`, { types: 'v=DOUBLE' })).toEqual([['v DOUBLE', Number(cell)]]);
  });

  test('a repeated time goes by the rule', async () => {
    const csv = 'time,v,w\n1,1,5\n1,2,\n2,3,6\n';
    expect(await values(csv, { repeatedTimes: 'last' })).toEqual([
      ['v INT64', 2n, 3n],
      ['w INT64', 5n, 6n],
    ]);
    expect(await values(csv, { repeatedTimes: 'first' })).toEqual([
      ['v INT64', 1n, 3n],
      ['w INT64', 5n, 6n],
    ]);
    await expect(values(csv)).rejects.toMatchObject(
      failure('DAMAGED', /line 3: line 2 has the same time/, /--if-exists/),
    );
  });
});
