import { describe, expect, test } from '@jest/globals';
import { failure, load, open, seriesOf } from './support.js';

const insert = (time: number) => `insert into root.a.d(time,v) values(${time},${time}.5)`;
const lines = (...all: string[]) => ({ 'a.sql': `${all.join('\n')}\n` });
const points = (...times: number[]) => times.map((time) => [time, time + 0.5]);
const NOON = Date.UTC(2024, 4, 14, 12);

describe('every row is found', () => {
  const official = (time: number) => `INSERT INTO root.a.d(TIMESTAMP,v) VALUES (${time},${time}.5)`;

  test.each([
    ['without semicolons', [insert(1), insert(2)]],
    ["without semicolons, in the exporter's words", [official(1), official(2)]],
    ['with only the last semicolon', [official(1), `${official(2)};`]],
    ['on one line', [`${insert(1)} ${insert(2)}`]],
    [
      'after a CREATE',
      ['create database root.a', 'CREATE TIMESERIES root.a.d.v', ' WITH DATATYPE=DOUBLE', insert(1), insert(2)],
    ],
    [
      'among other statements',
      ['set ttl to root.a 5', insert(1), 'flush', 'show devices', insert(2), 'select *', 'from root'],
    ],
    ['with CR as the line end', [`-- rows\r${insert(1)}\r${insert(2)}`]],
    ['in a transaction', ['BEGIN', insert(1), 'GO', '# more', `${insert(2)}--last`, 'COMMIT']],
    ['after a byte order mark inside', [`${insert(1)};`, `\ufeff${insert(2)}`]],
    [
      'over several lines',
      ['insert', 'into root.a.d (time,', 'v)', 'values', '(1, /* ) */ 1.5)', ',', '(2,2.5--)', ')'],
    ],
    [
      'under other verbs',
      [
        'REPLACE INTO root.a.d(time,v) VALUES (1,1.5);',
        'INSERT OR IGNORE INTO root.a.d(time,v) VALUES (2,2.5)',
        'ON CONFLICT DO NOTHING;',
      ],
    ],
    [
      "beside a trigger's",
      [
        'CREATE TRIGGER t AFTER',
        'INSERT ON d BEGIN',
        'SELECT CASE WHEN 1 THEN 2 END;',
        `${insert(7)};`,
        `${insert(8)}; END;`,
        insert(1),
        insert(2),
      ],
    ],
    [
      "beside a procedure's",
      [
        'DELIMITER $$',
        'CREATE PROCEDURE p() BEGIN IF 1 THEN',
        `${insert(7)}; END IF;`,
        `${insert(8)}; END$$`,
        `${insert(1)}$$`,
        'DELIMITER ;',
        insert(2),
      ],
    ],
    [
      "beside a function's",
      [`CREATE FUNCTION f() RETURNS void AS $x$ it's;`, `${insert(7)}; $x$;`, insert(1), insert(2)],
    ],
  ])('%s', async (_, script) => {
    expect(await seriesOf(lines(...script))).toEqual({ 'root.a.d.v DOUBLE': points(1, 2) });
  });

  test("a script that begins like the exporter's keeps its declarations", async () => {
    const script = lines('INSERT INTO root.a.d(TIMESTAMP,v) VALUES (1,1);', 'CREATE TIMESERIES root.a.d.v FLOAT;');
    expect(await seriesOf(script)).toEqual({ 'root.a.d.v FLOAT': [[1, 1]] });
  });

  test('wherever the text is cut into runs', async () => {
    const unit = (at: number) =>
      `/* ${at} */ insert into root.a.${at % 3 ? 'd' : 'e'}(time,t) values (${2 * at},'é''\n'), (${2 * at + 1}, X'00')${at % 2 ? ';' : ''}\r\nflush\n`;
    const count = 7000;
    const script = Array.from({ length: count }, (_, at) => unit(at)).join('') + ';oops';
    const { series, bad } = await load({ 'a.sql': script }, { tolerant: true });
    expect(Object.values(series).flatMap((own) => own.filter(([, text]) => text === "é'\n"))).toHaveLength(count);
    expect(bad.map(({ line }) => line)).toEqual([3 * count + 1]);
  });
});

test.each([
  ['insert into root.a.e(time,v)\nselect time, v from root.a.d;', /from a query/],
  ['select v into root.a.e(v) from root.a.d;', /from a query/],
  ['CREATE TABLE db.e AS\nSELECT * FROM db.d;', /from a query/],
  ["LOAD DATA INFILE 'a.csv' INTO TABLE d;", /from another file/],
  ["flush\nload '/data/1.tsfile';", /from another file/],
  ["COPY d FROM 'a.csv';", /from another file/],
  ['\\i more.sql', /from another file/],
  ['CALL fill();', /only a server/],
  ['ROLLBACK;', /takes its rows back/],
  ['INSERT INTO db.d SET time = 1, v = 2;', /not an insert of plain values/],
  [`flush ${insert(2)};`, /runs on into an insert/],
  ['flush\ninsret into root.a.d(time,v) values(2,2);', /runs on into an insert/],
  [`set a = 'it's';\n${insert(2)};\nset b = 'it's';`, /runs on into an insert/],
  [`CREATE TRIGGER t AFTER INSERT ON d FOR EACH ROW\n${insert(2)};`, /runs on into an insert/],
  [`/*!50000 ${insert(2)} */;`, /not a statement/],
  [`${insert(1)}\nON DUPLICATE KEY UPDATE v = v + 1;`, /follows a row/],
  [`${insert(1)},`, /follows a row/],
  ['insert into root.a.d(time,v) values(2,', /closing bracket/],
  ['insert into root.a.d(time,v) values(2,DEFAULT);', /"DEFAULT" is not a plain value/],
  ['insert into root.a.d(time,v) values(2,CAST(1.7 AS int));', /not a plain value/],
  ['insert into db.d values(2,1);', /names no columns, and no CREATE TABLE/],
  ["SHOW DEVICES root.a.d WHERE DEVICE CONTAINS '(2,1)';", /carries a row/],
])('%j is a bad row, and costs no other', async (statement, cause) => {
  const script = lines(`${insert(1)};`, statement, `${insert(3)};`);
  await expect(open(script)).rejects.toMatchObject(failure('DAMAGED', /a.sql: line [23]: /));
  const { series, bad } = await load(script, { tolerant: true });
  expect([series, bad.map((row) => row.cause)]).toEqual([
    { 'root.a.d.v DOUBLE': points(1, 3) },
    [expect.stringMatching(cause)],
  ]);
});

describe('an insert without a list of columns', () => {
  const options = { database: 'db' };

  test.each([
    ['(v DOUBLE FIELD, at TIMESTAMP TIME)', '(1.5, 1)'],
    ['(v DOUBLE FIELD)', '(1, 1.5)'],
    ['(v DOUBLE)', '(1, 1.5)'],
    ['(v real NOT NULL, ts bigint, PRIMARY KEY (ts))', '(1.5, 1)'],
  ])('follows the table %s, in its file or another', async (columns, row) => {
    const [create, rows] = [`CREATE TABLE d ${columns};`, `INSERT INTO d VALUES ${row};`];
    const right = { 'db.d.v DOUBLE': points(1) };
    expect(await seriesOf(lines(create, rows), options)).toEqual(right);
    expect(await seriesOf({ 'a.sql': rows, 'b.sql': create }, options)).toEqual(right);
  });

  test("keeps IoTDB's tags in a script that has another database's words", async () => {
    const script = lines('CREATE TABLE d (id STRING TAG, v DOUBLE FIELD)', 'GO', "INSERT INTO d VALUES (1,'a',1.5)");
    expect(await seriesOf(script, options)).toEqual({ 'db.d.id tag': [[1, 'a']], 'db.d.v DOUBLE': points(1) });
  });

  test('follows the database in use', async () => {
    const script = lines(
      'USE a; CREATE TABLE d (x INT32 FIELD, y INT32 FIELD); INSERT INTO d VALUES (1,2,3);',
      'USE b; CREATE TABLE d (y INT32 FIELD, x INT32 FIELD); INSERT INTO d VALUES (1,2,3);',
    );
    expect(await seriesOf(script)).toMatchObject({ 'a.d.x INT32': [[1, 2]], 'b.d.x INT32': [[1, 3]] });
  });

  test('is refused where the order is open', async () => {
    const [create, rows] = ['CREATE TABLE d (time int, x int, y int);', 'INSERT INTO d VALUES (1,2,3);'];
    const refusal = failure('DAMAGED', /leave their order open/);
    await expect(open(lines(create, 'ALTER TABLE d', 'DROP x, ADD z int;', rows), options)).rejects.toMatchObject(
      refusal,
    );
    const files = { 'a.sql': create, 'b.sql': 'CREATE TABLE d (time int, y int, x int);', 'c.sql': rows };
    await expect(open(files, options)).rejects.toMatchObject(refusal);
  });
});

describe('dumps of other databases', () => {
  const right = {
    'plant.log.temp DOUBLE': [[NOON, 20]],
    'plant.log.note TEXT': [[NOON, "it's\r\nC:\\é"]],
    'plant.log.raw BLOB': [[NOON, Buffer.of(0, 0x41)]],
  };

  test('MySQL, whose TIMESTAMP columns are in UTC', async () => {
    const dump = String.raw`-- MySQL dump 10.13
/*!40103 SET TIME_ZONE='+00:00' */;
USE "plant";
DROP TABLE IF EXISTS "log";
CREATE TABLE "log" (
  "taken" timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "temp" float DEFAULT NULL COMMENT 'don\'t',
  "note" varchar(20),
  "raw" blob,
  KEY "by time" ("taken")
) ENGINE=InnoDB;
LOCK TABLES "log" WRITE;
INSERT INTO "log" VALUES ('2024-05-14 12:00:00',20,'it\'s\r\nC:\\é',_binary '\0A');
UNLOCK TABLES;`.replaceAll('"', '`');
    expect(await seriesOf({ 'a.sql': dump }, { timeZone: '+08:00' })).toEqual(right);
  });

  const postgres = String.raw`-- PostgreSQL database dump
\restrict abc
SET standard_conforming_strings = on;
\connect plant
CREATE TABLE public.log (
    taken timestamp with time zone NOT NULL,
    temp double precision,
    note character varying(20),
    raw bytea,
    "On" boolean
);
ALTER TABLE public.log OWNER TO me;
`;
  const copy = 'COPY public.log (taken, temp, note, raw, "On") FROM stdin;\n';
  const copied = ['2024-05-14 14:00:00+02', '20', String.raw`it's\r\nC:\\\303\251`, String.raw`\\x0041`, 't'].join(
    '\t',
  );

  test.each([
    `${copy}${copied}\n2024-05-15 00:00:00+00${'\t\\N'.repeat(4)}\n\\.\n`,
    String.raw`INSERT INTO public.log VALUES ('2024-05-14 12:00:00+00'::timestamptz, 20, E'it\'s\r\nC:\\\u00e9', '\x0041', true);`,
  ])('PostgreSQL %#', async (rows) => {
    const { series, notices } = await load({ 'a.sql': postgres + rows });
    expect(series).toEqual({ ...right, 'plant.log.on BOOLEAN': [[NOON, true]] });
    expect(notices).not.toMatch(/SET/);
  });

  test('a COPY that is cut short, or has options, is refused', async () => {
    await expect(open({ 'a.sql': `${postgres}${copy}${copied}\n` }, { tolerant: true })).rejects.toMatchObject(
      failure('DAMAGED', /do not end with/),
    );
    await expect(open({ 'a.sql': `${postgres}COPY log FROM stdin (FORMAT csv);\n1,2\n\\.\n` })).rejects.toMatchObject(
      failure('DAMAGED', /COPY with options/),
    );
  });

  test.each([
    String.raw`replace(replace('it''s\r\nC:\é','\r',char(13)),'\n',char(10))`,
    String.raw`unistr('it''s\u000d\u000aC:\\é')`,
  ])('SQLite, with %s', async (note) => {
    const dump = lines(
      'PRAGMA foreign_keys=OFF;',
      'BEGIN TRANSACTION;',
      'CREATE TABLE IF NOT EXISTS "log" (time TEXT, temp REAL, [note], raw BLOB);',
      `INSERT INTO log VALUES('2024-05-14 12:00:00',20,${note},X'0041');`,
      "INSERT INTO sqlite_sequence VALUES('log',1);",
      'COMMIT;',
    );
    expect(await seriesOf(dump, { database: 'plant' })).toEqual(right);
  });

  test('SQL Server', async () => {
    const dump = lines(
      'USE [plant]',
      'GO',
      'CREATE TABLE [dbo].[log]([taken at] [datetime] NOT NULL, [temp] [float] NULL, [note] [nvarchar](20), [raw] [varbinary](max))',
      'GO',
      'CREATE PROCEDURE p AS SET NOCOUNT ON;',
      'INSERT [dbo].[log] ([taken at], [temp]) VALUES (1, 2)',
      'GO',
      "INSERT [dbo].[log] ([taken at], [temp], [note], [raw]) VALUES (CAST(N'2024-05-14T12:00:00.000' AS DateTime), 20, N'it''s\r\nC:\\é', 0x0041)",
      'GO',
    );
    expect(await seriesOf(dump)).toEqual(right);
  });

  test('a backslash needs --dialect where only backticks hint at MySQL', async () => {
    const script = lines("insert into `db`.`t`(time,t) values(1,'a\\nb');");
    await expect(open(script, { tolerant: true })).rejects.toMatchObject(failure('USAGE', /line 1/, /--dialect mysql/));
    expect(await seriesOf(script, { dialect: 'mysql' })).toEqual({ 'db.t.t TEXT': [[1, 'a\nb']] });
    expect(await seriesOf(script, { dialect: 'standard' })).toEqual({ 'db.t.t TEXT': [[1, 'a\\nb']] });
  });
});

describe('the flags that describe columns', () => {
  const rows =
    "VALUES ('2024-05-14','12:00','p.rpm',5),('2024-05-14','12:00','p.on',true),('2024-05-14','12:01','p.rpm',-999);";
  const options = { timeColumn: 'Date,Time', seriesColumn: 'tag', valueColumn: 'reading', nullWords: ['-999'] };
  const right = { 'root.a.p.rpm INT64': [[NOON, 5n]], 'root.a.p.on BOOLEAN': [[NOON, true]] };

  test('work on inserts into a device, and into a table with --device', async () => {
    expect(await seriesOf(lines(`INSERT INTO root.a(Date,Time,tag,reading) ${rows}`), options)).toEqual(right);
    const script = lines('CREATE TABLE h (Date date, Time time, tag varchar(9), reading);', `INSERT INTO h ${rows}`);
    expect(await seriesOf(script, { ...options, device: 'root.a' })).toEqual(right);
  });

  test('a date beside a time of day needs none', async () => {
    const script = lines("INSERT INTO root.a.d(date,time,v) VALUES ('2024-05-14','12:00',1.5)");
    expect(await seriesOf(script)).toEqual({ 'root.a.d.v DOUBLE': [[NOON, 1.5]] });
  });

  test('long form is not poured into one series', async () => {
    const script = lines("INSERT INTO h(time,tag,value) VALUES (1,'rpm',5),(2,'temp',6),(3,'rpm',7),(4,'temp',8)");
    await expect(open(script, { device: 'root.a.d' })).rejects.toMatchObject({
      hint: expect.stringMatching(/--series-column/),
    });
  });
});
