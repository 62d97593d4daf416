import { describe, expect, test } from '@jest/globals';
import { gzipSync } from 'node:zlib';
import type { DataType } from '../../src/model/data-type.js';
import type { Entity } from '../../src/model/entity.js';
import { failure, load, open, type Options, seriesOf } from './support.js';

const device = 'root.a.d';
const read = (csv: string | Buffer, options: Options = {}) => seriesOf({ 'a.csv': csv }, { device, ...options });
const holding = (name: string, type: DataType): Entity[] => [
  { kind: 'device', name: device, aligned: false, columns: [{ name, type }] },
];

/** The type and values of one column. */
async function column(cells: string[], options: Options = {}, delimiter = ',') {
  const series = await read(
    ['time', ...cells.keys()].map((time, at) => `${time}${delimiter}${at ? cells[at - 1] : 'v'}\n`).join(''),
    options,
  );
  const [[key, points]] = Object.entries(series);
  return [key.split(' ')[1], ...points.map(([, value]) => value)];
}

async function times(cells: string[], options: Options = {}) {
  const series = await read(`time;v\n${cells.map((cell) => `${cell};1\n`).join('')}`, options);
  return series['root.a.d.v INT64'].map(([time]) => time);
}

describe('a file as people save it equals the clean one', () => {
  const clean = 'time,x,note\n1000,1234.5,"a, b"\n2000,-2,c\n';
  test.each([
    ['clean', clean],
    ['byte order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['CR and no last line end', clean.trim().replaceAll('\n', '\r')],
    ['semicolons and decimal commas', 'sep=;\nTIME;x;note\n1000;1.234,5;a, b\n2000;-2;c\n'],
    ['tabs', 'Timestamp (ms)\tx\tnote\n1000\t1,234.5\ta, b\n2000\t−2\tc\n'],
    ['titles', `Readings of "pump\nDate,2024-01-01\n\n${clean}`],
    ['empty rows and trailing delimiters', 'time,x,note,\n,,,\n1000,1234.5,"a, b",\n  \n2000,-2,c,\n\n'],
    ['everything quoted', '"time","x","note"\n"1000","1234.5","a, b"\n"2000","-2","c"\n'],
    ['spaces', 'time, x, note\n1000, 1234.5, "a, b"\n2000, -2, c\n'],
    [
      'another order, and a repeated row and header',
      'time,x,note\n2000,-2,c\ntime,x,note\n1000,1234.5,"a, b"\n2000,-2,c\n',
    ],
  ])('%s', async (_, csv) => {
    expect(await read(csv)).toEqual({
      'root.a.d.x DOUBLE': [
        [1000, 1234.5],
        [2000, -2],
      ],
      'root.a.d.note TEXT': [
        [1000, 'a, b'],
        [2000, 'c'],
      ],
    });
  });

  test('gzip, UTF-16, other marks and any name', async () => {
    const right = await read(clean);
    expect(await seriesOf({ 'a.CSV.gz': gzipSync(clean) }, { device })).toEqual(right);
    expect(await seriesOf({ 'a.txt': clean }, { device, only: 'a.txt' })).toEqual(right);
    expect(await read(Buffer.from(`\ufeff${clean}`, 'utf16le'), { charset: 'utf-16le' })).toEqual(right);
    expect(await column(["'it\\'s~'"], { delimiter: '~', quote: "'", escape: '\\' }, '~')).toEqual(['TEXT', "it's~"]);
    const cut = { 'a.csv.gz': gzipSync(clean).subarray(0, -5) };
    await expect(open(cut, { device })).rejects.toMatchObject(failure('DAMAGED', /a.csv.gz: the gzip data/));
  });
});

describe('types', () => {
  test.each([
    [
      ['1', '007'],
      ['TEXT', '1', '007'],
    ],
    [
      ['1', '9007199254740993'],
      ['INT64', 1n, 9007199254740993n],
    ],
    [
      ['1.0', '9007199254740993.0'],
      ['INT64', 1n, 9007199254740993n],
    ],
    [
      ['1.5', '9007199254740993'],
      ['TEXT', '1.5', '9007199254740993'],
    ],
    [['99999999999999999999'], ['TEXT', '99999999999999999999']],
    [
      ['1', 'N/A', '-inf', '1e3'],
      ['DOUBLE', 1, -Infinity, 1000],
    ],
    [
      ['a', 'NA', '""'],
      ['TEXT', 'a', 'NA', ''],
    ],
    [
      ['TRUE', 'false'],
      ['BOOLEAN', true, false],
    ],
    [
      ['"1"', '"2"'],
      ['TEXT', '1', '2'],
    ],
    [
      ['"1,200"', '"3,456,789"'],
      ['INT64', 1200n, 3456789n],
    ],
    [['2024/2/29'], ['DATE', 20240229]],
    [['0x1F'], ['TEXT', '0x1F']],
  ])('%j', async (cells, expected) => {
    expect(await column(cells)).toEqual(expected);
  });

  test('a word among numbers is reported with its line', async () => {
    const { notices } = await load({ 'a.csv': 'time,v\n1,1\n2,oops\n' }, { device });
    expect(notices).toMatch(/TEXT.*a.csv line 3 has "oops"/);
  });

  test('1,234 is read as the file shows, or refused', async () => {
    expect(await column(['1,234'], {}, ';')).toEqual(['DOUBLE', 1.234]);
    expect(await column(['1.234', '0,5'], {}, ';')).toEqual(['DOUBLE', 1234, 0.5]);
    await expect(column(['"1,234"'])).rejects.toMatchObject(
      failure('DAMAGED', /line 2: .*1234 or 1.234/, /decimal-comma/),
    );
    expect(await column(['"1,234"'], { dialect: 'decimal-comma' })).toEqual(['DOUBLE', 1.234]);
  });

  test("the target's schema beats guessing, in any letter case, and --types beats both", async () => {
    expect(await read('time,V\n1,1.50\n', { onTarget: holding('v', 'STRING') })).toEqual({
      'root.a.d.v STRING': [[1, '1.50']],
    });
    expect(await column(['007', '5.0'], { onTarget: holding('v', 'TEXT'), types: 'v=int32' })).toEqual(['INT32', 7, 5]);
    await expect(column(['1'], { types: 'w=INT32' })).rejects.toMatchObject(failure('USAGE', /--types names w/));
  });

  test.each([
    ['INT32', '2147483648'],
    ['INT64', '1.5'],
    ['DOUBLE', '9007199254740993'],
    ['FLOAT', '16777217'],
    ['FLOAT', '0.123456789012'],
    ['FLOAT', '1e39'],
    ['BOOLEAN', 'maybe'],
    ['DATE', '2023-02-29'],
  ] as const)('a %s series refuses %s', async (type, cell) => {
    await expect(column([cell], { onTarget: holding('v', type) })).rejects.toMatchObject(
      failure('DAMAGED', /a.csv: line 2: v is/),
    );
  });
});

describe('times', () => {
  const time = Date.UTC(2024, 2, 25, 13, 5);
  test.each([
    ['2024-03-25T21:05:00+0800', undefined],
    ['2024/3/25 13:05', undefined],
    ['25.03.2024 13:05:00,000', undefined],
    ['3/25/2024 1:05 PM', undefined],
    ['25 Mar 2024 13:05:00 GMT', undefined],
    ['March 25, 2024 13:05', undefined],
    ['2024年3月25日 13:05', undefined],
    [`${time / 1000}.0`, 's'],
    [`${time}000`, 'us'],
    ['45376.5451388889', 'excel'],
    ['240325-1305', 'yyMMdd-HHmm'],
  ])('%s', async (cell, timeFormat) => {
    expect(await times([cell], { timeFormat })).toEqual([time]);
  });

  test('the order of day and month comes from the file or the flag, never from a guess', async () => {
    await expect(times(['03/04/2024'])).rejects.toMatchObject(
      failure('DAMAGED', /line 2: "03\/04\/2024"/, /--time-format dmy/),
    );
    await expect(times(['03/04/2024', '13/04/2024', '04/14/2024'])).rejects.toMatchObject({ code: 'DAMAGED' });
    expect(await times(['03/04/2024', '13/04/2024'])).toEqual([Date.UTC(2024, 3, 3), Date.UTC(2024, 3, 13)]);
    expect(await times(['03/04/2024'], { timeFormat: 'mdy' })).toEqual([Date.UTC(2024, 2, 4)]);
  });

  test('a time that is not one instant of the target is refused', async () => {
    await expect(times(['2024-10-27 02:30'], { timeZone: 'Europe/Berlin' })).rejects.toMatchObject(
      failure('DAMAGED', /line 2: .*twice/, /-tz/),
    );
    await expect(times(['2024-01-01 00:00:00.0001'])).rejects.toMatchObject(failure('DAMAGED', /exactly in ms/));
    expect(await times(['2024-01-01 00:00:00.000000001'], { precision: 'ns' })).toEqual([1704067200000000001n]);
  });

  test('numbers that are plausible in no unit are pointed out', async () => {
    expect((await load({ 'a.csv': 'time,v\n45000,1\n' }, { device })).notices).toMatch(/year 1970; --time-format s/);
  });

  test('--time-column and --ignore-fields', async () => {
    await expect(read('when,v\n1,2\n')).rejects.toMatchObject(failure('DAMAGED', /"when", "v"/, /--time-column/));
    expect(await read('v,secret,when\n2,x,1\n', { timeColumn: 'when', ignoreFields: ['secret'] })).toEqual({
      'root.a.d.v INT64': [[1, 2n]],
    });
  });
});

describe('bad records', () => {
  const csv = 'time,v,t\n1,1,"two\nlines"\n2,oops,a\n3,3\nsoon,4,a\n5,5,"open\n6,6,b\n6,7,b\n';

  test('the first stops the import', async () => {
    await expect(read(csv)).rejects.toMatchObject(failure('DAMAGED', /^a.csv: line 5: the row has 2 cells/));
  });

  test('or all are set aside as they were, and widen no known type', async () => {
    const { series, bad } = await load({ 'a.csv': csv }, { device, tolerant: true, onTarget: holding('v', 'INT32') });
    expect(series['root.a.d.v INT32']).toEqual([
      [1, 1],
      [6, 6],
    ]);
    expect(bad.map(({ line, header, text }) => `${line} ${String(header)}${String(text)}`)).toEqual(
      ['4 2,oops,a', '5 3,3', '6 soon,4,a', '7 5,5,"open', '9 6,7,b'].map(
        (each) => `${each.replace(' ', ' time,v,t\n')}\n`,
      ),
    );
  });
});

describe('folders', () => {
  test('one device in several files has one type for each column', async () => {
    const { series, slices, notices } = await load(
      { '10.csv': 'time,v\n2,1.5\n', '9.csv': 'time,v\n1,1\n', 'README.md': 'x' },
      { device },
    );
    expect([series, slices.length, slices[0].ordered]).toEqual([
      {
        'root.a.d.v DOUBLE': [
          [1, 1],
          [2, 1.5],
        ],
      },
      1,
      true,
    ]);
    expect(notices).toMatch(/README.md: left out/);
  });

  test('a long file that is out of order is not called ordered', async () => {
    const rows = Array.from({ length: 200_000 }, (_, at) => `${200_000 - at},1\n`).join('');
    const { slices, series } = await load({ 'a.csv': `time,v\n${rows}` }, { device });
    expect([slices[0].ordered, series['root.a.d.v INT64'].length]).toEqual([false, 200_000]);
  });

  test.each([
    [{ 'notes.txt': 'x' }, 'USAGE', /nothing to import/],
    [{ 'a.csv': 'time,v\n1,1\n' }, 'USAGE', /where the column v belongs/],
    [{ 'monday/REQUEST.json': '{}', 'monday/1.csv': 'Time,root.a.d.s\n1,1\n' }, 'USAGE', /a backup in monday/],
    [{ 'CATALOG_CSV.CATALOG': 'x', '1.csv': 'Time,root.a.d.s\n1,1\n' }, 'DAMAGED', /lost its manifest/],
    [{ 'd1.gz.bin': 'not of the Java tool' }, 'DAMAGED', /d1.gz.bin.*lost its manifest/],
  ])('%j is refused', async (files, code, message) => {
    await expect(open(files)).rejects.toMatchObject(failure(code, message));
  });

  test('the identity follows names and sizes', async () => {
    const identity = async (name: string, value: string) =>
      (await open({ [name]: `time,v\n1,${value}\n` }, { device })).origin.identity;
    const all = [
      await identity('a.csv', '1'),
      await identity('a.csv', '1'),
      await identity('a.csv', '10'),
      await identity('b.csv', '1'),
    ];
    expect([all[0] === all[1], new Set(all).size]).toEqual([true, 3]);
  });
});
