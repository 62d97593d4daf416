import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { convertBackup, importData } from '../../packages/backup-core/src/index.js';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import {
  container,
  crlf,
  folderOf,
  request,
  STRUCTURE_HEADER,
} from '../../packages/backup-core/test/importers/support.js';
import { target, tempFolder } from '../support/servers.js';

let server: Server;

beforeAll(async () => {
  const { user, password } = target;
  server = await Server.connect(
    { user, password, endpoints: [target], patienceMs: 60_000 },
    new AbortController().signal,
  );
});

afterAll(async () => {
  await server.execute('drop database root.files');
  await server.execute('drop database if exists files', 'table');
  server.close();
});

function load(folder: string, options: Parameters<typeof importData>[0] = {}): Promise<void> {
  return importData({ ...target, folder, status: tempFolder(), ...options }).forEach(() => undefined);
}

async function values(sql: string, columns: string[], dialect: 'tree' | 'table' = 'tree') {
  return (await server.list(sql, dialect)).map((row) => columns.map((column) => row[column]));
}

test('a folder of the Java tool is restored with its structure, directly or by way of a backup of ours', async () => {
  const legacy = async (device: string) =>
    folderOf({
      'REQUEST.json': request('LZ4'),
      'TIMESERIES_STRUCTURE.STRUCTURE': crlf(
        STRUCTURE_HEADER,
        `"${device}.t",,"root.files","TEXT","PLAIN","SNAPPY",,,"true"`,
        `"${device}.f","speed","root.files","FLOAT","RLE","SNAPPY","{"unit":"a\\,b"}",,"true"`,
      ),
      '1.lz4.bin': await container(
        'LZ4',
        [`${device}.t`, `${device}.f`],
        [
          [
            ['0', '1'],
            ['"say "hi""', null],
            ['1.2345678', '-0.0'],
          ],
        ],
      ),
    });
  await load(await legacy('root.files.01'), { format: 'LZ4' });
  const converted = tempFolder();
  await convertBackup({ folder: await legacy('root.files.02'), to: converted, format: 'GZIP' }).forEach(
    () => undefined,
  );
  await load(converted);

  for (const device of ['root.files.`01`', 'root.files.`02`']) {
    expect(await values(`select t, f from ${device}`, [`${device}.t`, `${device}.f`])).toEqual([
      ['say "hi"', Math.fround(1.2345678)],
      [null, -0],
    ]);
    expect(await values(`show timeseries ${device}.f`, ['Alias', 'Tags'])).toEqual([['speed', '{"unit":"a,b"}']]);
    expect(await values(`show devices ${device}`, ['IsAligned'])).toEqual([['true']]);
  }
});

test('an official schema script never drops a table, and types the CSV that follows it', async () => {
  const folder = folderOf({
    'schema.sql': 'DROP TABLE IF EXISTS "r";\nCREATE TABLE "r" ("id" STRING TAG,"n" INT32 FIELD) COMMENT \'pumps\';\n',
    'r.csv': crlf('time,id,n', '1,"b",2', '1,"a\\,"x"",1'),
  });
  await load(join(folder, 'schema.sql'), { database: ['files'] });
  await load(join(folder, 'r.csv'), { table: ['files.r'] });
  await load(join(folder, 'schema.sql'), { database: ['files'] });
  expect(await values('select id, n from files.r order by n', ['id', 'n'], 'table')).toEqual([
    ['a,"x"', 1],
    ['b', 2],
  ]);
  expect(await values('show tables details from files', ['Comment'], 'table')).toEqual([['pumps']]);
});

test("a spreadsheet's file takes the target's types, and its bad rows can be mended and imported", async () => {
  await server.execute('create aligned timeseries root.files.sheet(code TEXT, level FLOAT)');
  const folder = folderOf({
    'a.csv': '\ufeffLevels\r\nTime;Code;Level\r\n25.03.2024 08:00;007;1,5\r\n25.03.2024 09:00;8;high',
  });
  const [options, errorOutput] = [{ device: 'root.files.sheet', timeZone: '+08:00' }, tempFolder()];
  await expect(load(folder, { ...options, errorOutput })).rejects.toMatchObject({ code: 'REFUSED' });

  const saved = join(errorOutput, 'a.csv');
  writeFileSync(saved, readFileSync(saved, 'utf8').replace('high', '2,25'));
  await load(errorOutput, options);
  const columns = ['root.files.sheet.code', 'root.files.sheet.level'];
  expect(await values('select * from root.files.sheet where time >= 2024-03-25T00:00:00+00:00', columns)).toEqual([
    ['007', 1.5],
    ['8', 2.25],
  ]);
});
