import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { importData } from '../../packages/backup-core/src/index.js';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { failure, folderOf } from '../../packages/backup-core/test/importers/support.js';
import { finish } from '../../packages/backup-core/test/support/memory.js';
import { target, tempFolder } from '../support/servers.js';

type Options = Parameters<typeof importData>[0];

let server: Server;

beforeAll(async () => {
  const { user, password } = target;
  server = await Server.connect(
    { user, password, endpoints: [target], patienceMs: 60_000 },
    new AbortController().signal,
  );
  await server.execute('create database root.names.db');
  await server.execute('create timeseries root.names.db.held.pump(motor) INT64');
  await server.execute('create device template names_pump aligned (temp FLOAT, starts INT32)');
  await server.execute('set device template names_pump to root.names.db.pumps');
});

afterAll(async () => {
  await server.execute('drop database root.names.db');
  await server.execute('drop device template names_pump');
  server.close();
});

function load(csv: string, options: Options) {
  return finish(importData({ ...target, folder: folderOf({ 'a.csv': csv }), status: tempFolder(), ...options }));
}

const one = (name: string) => `when,${name}\n1,2\n`;
const two = (first: string, second: string) => `when,root.names.db.${first},root.names.db.${second}\n1,2,abc\n`;
const under = (path: string) => ({ device: `root.names.db${path}` });

test.each<[string, Options, RegExp, RegExp]>([
  [one('TimeStamp'), under('.d'), /keeps the name TimeStamp/, /`ignoreFields` "TimeStamp"/],
  [one('"a\tb"'), under('.d'), /line break or a tab/, /`ignoreFields`/],
  [one('v'), under('.time.d'), /root.names.db.time cannot be created/, /`rename`/],
  [two('d.pump', 'd.pump.speed'), {}, /d.pump cannot be a series.* source/, /`ignoreFields` "pump"/],
  [one('held'), under(''), /held cannot be a series.* target has series/, /`ignoreFields`/],
  [one('pumps'), under(''), /pumps cannot be a series.* template/, /`ignoreFields`/],
  [one('v'), under('.held.pump.inner'), /below root.names.db.held.pump, which is a series/, /`rename`/],
  [one('motor'), under('.held'), /alias of root.names.db.held.pump/, /`ignoreFields`/],
  [two('pumps.a.new', 'pumps.b.new'), {}, /names_pump has one type for both/, /`types`/],
  [one('v'), { device: 'root.names' }, /above a database/, /`rename`/],
  [one('v'), { device: 'root.names.other.d' }, /lies in no database/, /Create the database root.names.other/],
  [one('v'), { device: 'root.`a b`.d' }, /database root.`a b` cannot be created/, /`rename`/],
  [one('v'), { table: `${'n'.repeat(65)}.t` }, /longer than 64/, /`rename`/],
  [one('time'), { table: 'names.t' }, /its time column has that name/, /`ignoreFields` "time"/],
])('%j with %j is refused before anything is created', async (csv, options, message, hint) => {
  for (const dryRun of [true, false])
    await expect(load(csv, { ...options, timeColumn: 'when', dryRun })).rejects.toMatchObject(
      failure('REFUSED', message, hint),
    );
  expect(await server.list('show timeseries root.names.**')).toHaveLength(1);
});

test('a template that no device uses gives its types and alignment, and a series that it lacks is named', async () => {
  const { warnings } = await load('time,temp,starts,extra\n1,21.5,3,4\n', { ...under('.pumps.d'), verify: true });
  const series = await server.list('show timeseries root.names.db.pumps.d.*');
  expect(series.map((row) => row.DataType).sort()).toEqual(['FLOAT', 'INT32', 'INT64']);
  expect(await server.list('show devices root.names.db.pumps.d')).toMatchObject([{ IsAligned: 'true' }]);
  expect(warnings.join()).toContain('names_pump lacks extra');
});
