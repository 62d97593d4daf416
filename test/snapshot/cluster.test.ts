import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from '@jest/globals';
import { command, loginFlags, startCommand, succeed } from '../support/command.js';
import { contentsOf, erase, open, run } from '../support/iotdb.js';
import { source, startIotdb, target, tempFolder } from '../support/servers.js';
import { tablesOf, until, writeBulk, writeHistory } from './support.js';

function deletionBytesOf({ folder }: { folder: string }) {
  const data = join(folder, 'data', 'datanode', 'data');
  const names = readdirSync(data, { recursive: true, encoding: 'utf8' });
  const lists = names.filter((name) => /^(un)?sequence\/root\.plant\/.*\.mods2$/.test(name));
  return lists.reduce((sum, name) => sum + (statSync(join(data, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

test('a snapshot goes from one node into three, and back with a leader killed on the way', async () => {
  const starting = startIotdb({
    dataNodes: 3,
    replicas: 2,
    heap: '1g',
    properties: { pipe_enable_memory_checked: false, schema_replication_factor: 3 },
  });
  const [first, last] = [await open(source), await open(target)];
  const [there, back] = [tempFolder(), tempFolder()];
  await Promise.all([erase(first), erase(last)]);
  await writeHistory(first);
  await writeBulk(first, 'root.plant', 6);
  await succeed('export', ...loginFlags(source), '--all', '--snapshot', '-f', there);

  const cluster = await starting;
  const middle = await open(cluster);
  await succeed('import', ...loginFlags(cluster), '-f', there);
  // A query of the cluster may be answered by a replica that lags by seconds, so the single node says what is right.
  const caughtUp = async () => {
    const right = [await contentsOf(first), await tablesOf(first)];
    await until('the cluster shows the same', async () =>
      isDeepStrictEqual([await contentsOf(middle), await tablesOf(middle)], right),
    );
    return right;
  };
  await caughtUp();

  const renamed = [
    ...loginFlags(cluster),
    '-f',
    there,
    '--database',
    'root.plant',
    '--rename',
    'root.plant=root.built',
  ];
  expect((await succeed('import', ...renamed, '--write-as', 'files')).stderr).not.toContain('tablets');
  // Far times go as tablets, which reach the second replica a moment later.
  await until('both are the same', async () => (await command('verify', ...renamed)).code === 0);
  await run(middle, 'drop database root.built');

  const deletionsBefore = cluster.nodes.map(deletionBytesOf);
  for (const server of [first, middle])
    await run(
      server,
      'insert into root.plant.one(time, a) values (4, 44)',
      'delete from root.plant.three.a where time = 4',
    );
  const expected = await caughtUp();
  // A replica that has not yet got the deletion when its leader is killed shows the point again, to queries too.
  await until(
    'both replicas have the deletion',
    () => cluster.nodes.filter((node, at) => deletionBytesOf(node) > deletionsBefore[at]).length >= 2,
  );
  const job = startCommand([
    'export',
    ...loginFlags(cluster),
    '--all',
    '--snapshot',
    '-f',
    back,
    '--max-rate',
    '150kB',
  ]);
  await until('a file has begun', () => existsSync(join(back, 'server-files')) || job.child.exitCode !== null);
  const regions = await middle.list('show data regions');
  const leader = cluster.nodes.find(
    ({ port }) => port !== cluster.port && regions.some((row) => row.Role === 'Leader' && row.RpcPort === port),
  );
  await leader!.kill();
  expect(await job.ended).toMatchObject({ code: 0 });
  await succeed('import', ...loginFlags(target), '-f', back);
  expect([await contentsOf(last), await tablesOf(last)]).toEqual(expected);
}, 600_000);
