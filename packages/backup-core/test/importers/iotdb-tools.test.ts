import { describe, expect, test } from '@jest/globals';
import type { Batch } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import { tsFileOf } from '../formats/tsfile/support.js';
import { crlf, failure, load, open, seriesOf } from './support.js';

describe('CSV', () => {
  const right = {
    'root.a.`d,1`.t TEXT': [
      [0, 'C:\\dir\\, "x"\n'],
      [1, ''],
    ],
    'root.a.e.b BLOB': [[0, Buffer.of(0, 255)]],
    'root.a.e.day DATE': [[0, 20240229]],
    'root.a.e.at TIMESTAMP': [[0, 1000n]],
  };

  test('by time', async () => {
    const csv = crlf(
      'Time,root.a.`d\\,1`.t,root.a.e.b,root.a.e.day,root.a.e.at',
      '1970-01-01T08:00:00.000+08:00,"C:\\\\dir\\\\\\, "x"\\n",0x00ff,2024-02-29,1970-01-01T00:00:01.000Z',
      '1970-01-01T08:00:00.001+08:00,"",,,',
    );
    expect(await seriesOf({ 'dump.csv': csv })).toEqual(right);
  });

  test('by device, where a device has only the series that it has values of', async () => {
    const csv = crlf(
      'Time,Device,t,b,day,at',
      '0,root.a.e,,0x00ff,2024-02-29,1970-01-01T00:00:01.000Z',
      '0,root.a.`d\\,1`,"C:\\\\dir\\\\\\, "x"\\n",,,',
      '1,root.a.`d\\,1`,"",,,',
    );
    expect(await seriesOf({ 'dump.csv': csv })).toEqual(right);
  });

  test('with types in the header, local times, and text that starts like a path', async () => {
    const csv = crlf('Time,root.a.d.f(FLOAT),root.a.d.t(STRING)', '1970-01-01 08:00:00.005,1,root.x\\,y');
    expect(await seriesOf({ 'dump.csv': csv }, { timeZone: '+08:00' })).toEqual({
      'root.a.d.f FLOAT': [[5, 1]],
      'root.a.d.t STRING': [[5, 'root.x,y']],
    });
  });

  test.each([
    ['"a\\\\b"', 'a\\b', 'a\\\\b'],
    ['"a""b"', 'a""b', 'a"b'],
  ])('%s needs --dialect', async (cell, official, standard) => {
    const files = { 'dump.csv': crlf('Time,root.a.d.t', '1,"plain"', `2,${cell}`) };
    await expect(open(files)).rejects.toMatchObject(failure('DAMAGED', /dump.csv: line 3/, /--dialect iotdb/));
    expect((await seriesOf(files, { dialect: 'iotdb' }))['root.a.d.t TEXT'][1]).toEqual([2, official]);
    expect((await seriesOf(files, { dialect: 'standard' }))['root.a.d.t TEXT'][1]).toEqual([2, standard]);
  });

  test('a later line can settle the dialect', async () => {
    const texts = async (last: string) =>
      (await seriesOf({ 'dump.csv': crlf('Time,root.a.d.t', '1,"a""b"', `2,${last}`) }))['root.a.d.t TEXT'].map(
        ([, text]) => text,
      );
    expect(await texts('"say "hi""')).toEqual(['a""b', 'say "hi"']);
    expect(await texts('"x,y"')).toEqual(['a"b', 'x,y']);
  });

  test('a bad value or an unusual time does not settle it', async () => {
    const files = { 'dump.csv': crlf('Time,root.a.d.t,root.a.d.n', '25.03.2024,"a\\,b",1', '26.03.2024,"c",oops') };
    await expect(open(files)).rejects.toMatchObject(failure('DAMAGED', /line 2/, /--dialect/));
  });

  test('a schema file gives types and aliases to the data beside it', async () => {
    const { entities } = await load({
      'schema.csv': crlf(
        'Timeseries,Alias,DataType,Encoding,Compression',
        'root.a.d.f,total,FLOAT,GORILLA,LZ4',
        'root.a.e.n,,INT32,RLE,LZ4',
      ),
      'dump.csv': crlf('Time,root.a.d.f', '1,1'),
    });
    expect(entities).toMatchObject([
      { name: 'root.a.d', columns: [{ type: 'FLOAT', details: { alias: 'total' } }] },
      { name: 'root.a.e', columns: [{ type: 'INT32' }] },
    ]);
  });
});

describe('tables', () => {
  const schema = `DROP TABLE IF EXISTS "r";\nCREATE TABLE "r" ("at" TIMESTAMP TIME,"id" STRING TAG,"m" STRING ATTRIBUTE COMMENT 'it''s',"n" INT32 FIELD) WITH (ttl=1000);\n`;
  const right = {
    'db.r.id tag': [
      [1, 'a'],
      [1, "it's"],
    ],
    'db.r.m attribute': [[1, 'x']],
    'db.r.n INT32': [
      [1, 2],
      [1, 1],
    ],
  };

  test('a schema script declares the table of a CSV file, and its DROP is not run', async () => {
    const csv = crlf('at,id,m,n', '1,"it\'s",,1', '1,"a","x",2');
    const { series, notices, origin } = await load({ 'schema.sql': schema, 'dump.csv': csv }, { database: 'db' });
    expect(series).toEqual(right);
    expect(notices).toMatch(/DROP TABLE were not run/);
    expect(origin.catalog.tables).toMatchObject([
      { name: 'r', ttl: '1000', columns: [{}, {}, { comment: "it's" }, {}] },
    ]);
    await expect(open({ 'schema.sql': schema })).rejects.toMatchObject(failure('USAGE', /database/, /--database/));
  });

  test('inserts whose text is not escaped', async () => {
    const sql = `insert into r(at,id,m,n) values(1970-01-01T00:00:00.001Z,'it's',null,1);\ninsert into r(at,id,m,n) values(1,'a','x',2);\n`;
    expect(await seriesOf({ 'schema.sql': schema, 'dump.sql': sql }, { database: 'db' })).toEqual(right);
  });

  test('rows that only an undeclared tag tells apart are refused before anything is written', async () => {
    const files = { 'dump.csv': crlf('time,id,n', '1,"a",1', '1,"b",2') };
    await expect(open(files, { table: 'db.r' })).rejects.toMatchObject(
      failure('DAMAGED', /line 3: line 2 has the same time/, /=TAG/),
    );
    expect((await seriesOf(files, { table: 'db.r', types: 'id=TAG' }))['db.r.n INT64']).toEqual([
      [1, 1n],
      [1, 2n],
    ]);
  });
});

describe('SQL', () => {
  test("the exporter's inserts", async () => {
    const sql = [`1,"say "hi"",NaN`, `2,"two\nlines, C:\\",null`, `3,"null",-0.0`].map(
      (values) => `INSERT INTO root.a.d(TIMESTAMP,t,\`f 1\`) VALUES (${values});\n`,
    );
    const series = await seriesOf({ 'dump.sql': sql.join('') }, { dialect: 'null-text' });
    expect(series).toEqual({
      'root.a.d.t TEXT': [
        [1, 'say "hi"'],
        [2, 'two\nlines, C:\\'],
        [3, 'null'],
      ],
      'root.a.d.f 1 DOUBLE': [
        [1, NaN],
        [3, -0],
      ],
    });
  });

  test('a script that someone wrote', async () => {
    const sql = `-- it's a start
      create timeseries root.a.d.n(total) with datatype=INT32, encoding=RLE tags(unit='kPa');
      delete from root.a.**; /* ; */
      insert into root.a.d(time, n, t, b) values
        (1, 5, 'it''s;', X'00FF'),
        (2, null, "a""b", null),
        (3, now(), 'x', null)`;
    const { series, notices, entities, bad } = await load({ 'a.sql': sql }, { tolerant: true });
    expect(series).toEqual({
      'root.a.d.n INT32': [[1, 5]],
      'root.a.d.t TEXT': [
        [1, "it's;"],
        [2, 'a"b'],
      ],
      'root.a.d.b BLOB': [[1, Buffer.of(0, 255)]],
    });
    expect(entities[0].columns[0].details).toEqual({ alias: 'total', encoding: 'RLE', tags: { unit: 'kPa' } });
    expect([notices, bad]).toMatchObject([expect.stringMatching(/DELETE were not run/), [{ line: 7 }]]);
  });

  test("several rows in an insert that looks like the exporter's are not taken for one text", async () => {
    const files = { 'a.sql': 'INSERT INTO root.a.d(TIMESTAMP,t) VALUES (1,"a"),(2,"b");\n' };
    await expect(open(files)).rejects.toMatchObject(failure('DAMAGED', /line 1/, /--dialect/));
    expect(await seriesOf(files, { dialect: 'standard' })).toEqual({
      'root.a.d.t TEXT': [
        [1, 'a'],
        [2, 'b'],
      ],
    });
  });
});

describe('TsFiles', () => {
  const file = (device: string, column: string, time: number, value: number) => {
    const entity = {
      kind: 'device',
      name: device,
      aligned: false,
      columns: [{ name: column, type: 'INT32' }],
    } as const;
    const batch: Batch = { entity, times: BigInt64Array.of(BigInt(time)), columns: [columnOf('INT32', [value])] };
    return tsFileOf([batch]);
  };

  test('deletions beside a file apply, and --time-format names its precision', async () => {
    const files = {
      'a.tsfile': await file('root.a.d', 's', 1, 1),
      'a.tsfile.mods': 'DELETION,root.a.d.s,99999,0,5\n',
      'b.tsfile': await file('root.a.e', 's', 2, 1),
    };
    expect(await seriesOf(files, { precision: 'us', timeFormat: 'ms' })).toEqual({ 'root.a.e.s INT32': [[2000, 1]] });
  });
});
