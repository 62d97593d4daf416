import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { collect } from '../../src/util/async.js';
import type { Entity } from '../../src/model/entity.js';
import {
  container,
  crlf,
  failure,
  type Files,
  load,
  open,
  request,
  seriesOf,
  signal,
  STRUCTURE_HEADER,
} from './support.js';

const structure = (...series: [path: string, type: string][]) =>
  crlf(STRUCTURE_HEADER, ...series.map(([path, type]) => `"${path}",,"root.a","${type}","PLAIN","SNAPPY",,,"true"`));

const escape = (text: string) => text.replace(/[,\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r');

/** A device with a text and a float, as each format of the Java tool holds it. */
async function folderIn(format: string, rows: [time: string, text: string | null, float: string][]): Promise<Files> {
  const quoted = rows.map(([, text]) => (text === null ? null : `"${text}"`));
  const notes = {
    'REQUEST.json': request(format),
    'TIMESERIES_STRUCTURE.STRUCTURE': structure(['root.a.d.t', 'TEXT'], ['root.a.d.f', 'FLOAT']),
  };
  if (format === 'CSV') {
    const lines = rows.map(([time, , float], at) => `${time},${escape(quoted[at] ?? '')},${float}`);
    return { ...notes, '1.csv': crlf('Time,root.a.d.t,root.a.d.f', ...lines) };
  }
  if (format === 'SQL') {
    const inserts = rows.map(([time, text, float], at) =>
      text === null
        ? ` insert into root.a.d(time,f)  aligned  values (${time},${float});`
        : ` insert into root.a.d(time,t,f)  aligned  values (${time},${quoted[at]},${float});`,
    );
    return { ...notes, '1.sql': crlf(...inserts) };
  }
  const columns = [rows.map(([time]) => time), quoted, rows.map(([, , float]) => float)];
  const blocks = [columns.map((column) => column.slice(0, 2)), columns.map((column) => column.slice(2))];
  const extension = { GZIP: 'gz', SNAPPY: 'snappy', LZ4: 'lz4' }[format];
  return { ...notes, [`1.${extension}.bin`]: await container(format as 'GZIP', ['root.a.d.t', 'root.a.d.f'], blocks) };
}

describe.each(['CSV', 'SQL', 'GZIP', 'SNAPPY', 'LZ4'])('a %s folder', (format) => {
  test('gives its values, types and alignment', async () => {
    const long = 'é'.repeat(40_000);
    const files = await folderIn(format, [
      ['-5', 'say "hi", \\n\r\n);', '0.1'],
      ['0', '', '-0.0'],
      ['1', null, 'NaN'],
      ['2', '\0🚜', 'NaN'],
      ['9007199254740993', long, '1.4E-45'],
    ]);
    const { series, entities, slices, origin } = await load(files, { format });
    expect(series).toEqual({
      'root.a.d.t TEXT': [
        [-5, 'say "hi", \\n\r\n);'],
        [0, ''],
        [2, '\0🚜'],
        [9007199254740993n, long],
      ],
      'root.a.d.f FLOAT': [
        [-5, Math.fround(0.1)],
        [0, -0],
        [1, NaN],
        [2, NaN],
        [9007199254740993n, 2 ** -149],
      ],
    });
    expect(entities).toMatchObject([{ aligned: true, extent: { first: -5n, last: 9007199254740993n, points: 9 } }]);
    expect(slices.map(({ ordered }) => ordered)).toEqual([true]);
    expect(origin.catalog).toEqual({ databases: [{ name: 'root.a' }] });
  });

  test('gives back any text', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'",\\n\r\n);1a 温'), maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(fc.array(text, { minLength: 3, maxLength: 20 }), async (texts) => {
        const series = await seriesOf(
          await folderIn(
            format,
            texts.map((each, at) => [String(at), each, '1.5']),
          ),
        );
        expect(series['root.a.d.t TEXT']).toEqual(texts.map((each, at) => [at, each]));
      }),
      { seed: 7, numRuns: 25 },
    );
  });

  test('refuses a value that is not of its type, and another -c', async () => {
    const files = await folderIn(format, [
      ['1', 'a', '1.5'],
      ['2', 'b', 'true'],
      ['3', 'c', '1.5'],
    ]);
    await expect(load(files)).rejects.toMatchObject(
      failure('DAMAGED', /^1\..*(line [23]|row 2): .*f is FLOAT.*"true"/),
    );
    const { bad, series } = await load(files, { tolerant: true });
    expect([bad.length, series['root.a.d.t TEXT']]).toEqual([
      1,
      [
        [1, 'a'],
        [3, 'c'],
      ],
    ]);
    const mended = { [bad[0].file]: `${String(bad[0].header)}${String(bad[0].text).replace('true', '2.5')}` };
    expect(await seriesOf(mended)).toEqual({ 'root.a.d.t TEXT': [[2, 'b']], 'root.a.d.f DOUBLE': [[2, 2.5]] });
    await expect(open(files, { format: 'JSON' })).rejects.toMatchObject(
      failure('USAGE', new RegExp(`are ${format}, not JSON`)),
    );
  });
});

describe('the structure file', () => {
  const files = {
    'TIMESERIES_STRUCTURE.STRUCTURE': crlf(
      STRUCTURE_HEADER,
      '"root.0131.a-b.s#1","speed","root.other","INT32","RLE","GZIP","{"k":"x "m""\\,"a\\,b":"c:d"}","{"o":""}",,,"true"',
      '"root.0131."a.b".idle","idle","root.0131","DOUBLE","GORILLA","LZ4",,,"false"',
    ),
    '1.csv': 'Time,root.0131.a-b.s#1\n1,5\n',
  };

  test('gives details and series without points, and quotes the paths of 0.13', async () => {
    const { entities, origin } = await load(files);
    const details = {
      encoding: 'RLE',
      compressor: 'GZIP',
      alias: 'speed',
      tags: { k: 'x "m"', 'a,b': 'c:d' },
      attributes: { o: '' },
    };
    expect(entities.map(({ name, columns }) => [name, columns])).toEqual([
      ['root.`0131`.`a-b`', [{ name: 's#1', type: 'INT32', details }]],
      ['root.`0131`.`a.b`', [{ name: 'idle', type: 'DOUBLE', details: { encoding: 'GORILLA', compressor: 'LZ4' } }]],
    ]);
    expect(entities).toMatchObject([{ aligned: true }, { aligned: false }]);
    expect(origin.catalog.databases).toEqual([{ name: 'root.`0131`' }]);
  });

  test('gives only types with -se false, and only its own part for one file', async () => {
    expect((await load(files, { structure: false })).entities.map(({ columns }) => columns)).toEqual([
      [{ name: 's#1', type: 'INT32' }],
    ]);
    expect(await seriesOf(files, { only: '1.csv' })).toEqual({ 'root.`0131`.`a-b`.s#1 INT32': [[1, 5]] });
  });
});

describe('without a structure file', () => {
  const files = {
    'REQUEST.json': request('CSV'),
    '1.csv': crlf('Time,root.a.d.n,root.a.d.x,root.a.d.t,root.a.d.e', '1,1,1,"007",', '2,9007199254740993,2.5,"1",'),
  };

  test('types come from whole columns, and are reported', async () => {
    const { series, notices } = await load(files);
    expect(series).toEqual({
      'root.a.d.n INT64': [
        [1, 1n],
        [2, 9007199254740993n],
      ],
      'root.a.d.x DOUBLE': [
        [1, 1],
        [2, 2.5],
      ],
      'root.a.d.t TEXT': [
        [1, '007'],
        [2, '1'],
      ],
    });
    expect(notices).toMatch(/root.a.d.n: inferred to be INT64[^]*root.a.d.e: left out/);
  });

  test("the target's types and alignment come first", async () => {
    const onTarget: Entity[] = [
      { kind: 'device', name: 'root.a.d', aligned: true, columns: [{ name: 'x', type: 'FLOAT' }] },
    ];
    const { series, entities } = await load(files, { onTarget });
    expect([series['root.a.d.x FLOAT'], entities[0]]).toMatchObject([
      [
        [1, 1],
        [2, 2.5],
      ],
      { aligned: true },
    ]);
  });
});

test('the charset comes from -cs, or else from the request', async () => {
  const csv = Buffer.from('Time,root.a.d.t\r\n1,"\xd6\xd0"\r\n', 'latin1');
  const right = { 'root.a.d.t TEXT': [[1, '中']] };
  expect(await seriesOf({ 'REQUEST.json': request('CSV', { charSet: 'gbk' }), '1.csv': csv })).toEqual(right);
  expect(await seriesOf({ '1.csv': csv }, { charset: 'GBK' })).toEqual(right);
  await expect(open({ '1.csv': csv })).rejects.toMatchObject(failure('DAMAGED', /1.csv: .*not valid utf8/, /-cs/));
});

describe('SQL whose text holds quotes and commas', () => {
  const insert = (columns: string, values: string) => ` insert into root.a.d(time,${columns})  values (${values});`;

  test('is refused with its line if it can be read in two ways', async () => {
    const files = { '1.sql': crlf(insert('a,b', '1,"x\ny","z"'), insert('a,b', '2,"x","y","z"')) };
    await expect(open(files)).rejects.toMatchObject(failure('DAMAGED', /1.sql: line 3: .*ambiguous/));
    expect((await load(files, { tolerant: true })).bad).toMatchObject([{ line: 3 }]);
  });

  test('is read if the types leave one way', async () => {
    const series = await seriesOf({
      '1.sql': crlf(insert('a,n,b', '1,"x",1,"y"'), insert('a,n,b', '2,"p","q","s",2,"r"')),
    });
    expect(series['root.a.d.a TEXT']).toEqual([
      [1, 'x'],
      [2, 'p","q","s'],
    ]);
  });
});

describe('a folder that was used twice', () => {
  const files = {
    'REQUEST.json': request('CSV'),
    'CATALOG_CSV.CATALOG': crlf('FILE_NAME,ENTITY_PATH', '1,root.a.d'),
    '1.csv': crlf('Time,root.a.d.s', '1,1'),
    '2.csv': crlf('Time,root.a.old.s', '1,1'),
    '1.sql': crlf(' insert into root.a.older(time,s)  values (1,1);'),
  };

  test('gives its last export, and names the rest', async () => {
    const { series, notices } = await load(files);
    expect(Object.keys(series)).toEqual(['root.a.d.s INT64']);
    expect(notices).toMatch(/1.sql: left out[^]*2.csv: left out/);
  });

  test('is refused if a listed file is missing', async () => {
    const catalog = crlf('FILE_NAME,ENTITY_PATH', '1,root.a.d', '3,root.a.e');
    await expect(open({ ...files, 'CATALOG_CSV.CATALOG': catalog })).rejects.toMatchObject(
      failure('DAMAGED', /missing: 3/),
    );
  });
});

test('a compressed file that is cut inside a block is refused', async () => {
  const whole = await container('GZIP', ['root.a.d.s'], [[['1'], ['2']]]);
  await expect(open({ '1.gz.bin': whole.subarray(0, -1) })).rejects.toMatchObject(
    failure('DAMAGED', /1.gz.bin: .*cut short/),
  );
});

test('a long file comes in several batches, in order, from where it is asked to', async () => {
  const rows = Array.from({ length: 200_000 }, (_, at) => `${at},${at}`);
  const source = await open({ 'REQUEST.json': request('CSV'), '1.csv': `Time,root.a.d.s\n${rows.join('\n')}\n` });
  const [slice] = await collect(source.slices());
  const batches = await collect(slice.read({ signal, starts: [{ time: 99n }] }));
  expect([slice.ordered, batches.length > 1, batches[0].readFrom?.lines[0]]).toEqual([true, true, 102]);
  expect(batches.flatMap(({ times }) => [...times]).every((time, at) => time === BigInt(at + 100))).toBe(true);
  expect(batches.at(-1)?.times.at(-1)).toBe(199_999n);
  expect(await collect(slice.read({ signal, starts: ['skip'] }))).toEqual([]);
});

describe('REQUEST.json', () => {
  const numbered = { 'CATALOG_CSV.CATALOG': crlf('1,root.a.d'), '1.csv': crlf('Time,root.a.d.v', '1,2') };

  test('is read although a character of GBK in it ends like a backslash', async () => {
    const notes = Buffer.from(request('SQL', { fileFolder: '\x81@' }).replace('@', '\\'), 'latin1');
    await expect(load({ ...numbered, 'REQUEST.json': notes })).rejects.toMatchObject(failure('USAGE', /CSV, not SQL/));
  });

  test('is refused if it was cut short', async () => {
    const files = { ...numbered, 'REQUEST.json': request('CSV').slice(0, -10) };
    await expect(load(files)).rejects.toMatchObject(failure('DAMAGED', /REQUEST.json is not JSON/));
  });
});
