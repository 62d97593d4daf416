import { expect, test } from '@jest/globals';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUICK_JVM_FLAGS } from '../../tools/src/servers/jvm.js';
import { iotdbClasspath, startIotdb, tempFolder, type Login } from '../support/servers.js';

const HARNESS = new URL('../../tools/dist/servers/iotdb.js', import.meta.url).href;

async function officialCli({ host, port, user, password }: Login, sql: string) {
  const java = [...QUICK_JVM_FLAGS, '-cp', await iotdbClasspath(), 'org.apache.iotdb.cli.Cli'];
  const args = ['-h', host, '-p', String(port), '-u', user, '-pw', password, '-e', sql];
  return spawnSync('java', [...java, ...args], { encoding: 'utf8', cwd: tempFolder() }).stdout;
}

async function isListening(port: number) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}

test('a cluster takes its settings, and a killed node comes back with what it held', async () => {
  const properties = { timestamp_precision: 'us' };
  const cluster = await startIotdb({ dataNodes: 2, replicas: 2, heap: '1g', properties });
  const shown = await officialCli(cluster, 'create timeseries root.a.d.kept double; show variables');
  expect(shown).toMatch(/DataReplicationFactor\| +2\|/);
  expect(shown).toMatch(/TimestampPrecision\| +us\|/);

  const node = cluster.nodes[1];
  await node.kill();
  expect(await isListening(node.port)).toBe(false);
  await node.restart();
  expect(await officialCli(node, 'show timeseries root.a.**')).toContain('root.a.d.kept');

  await cluster.stop();
  expect([await isListening(cluster.port), existsSync(node.folder)]).toEqual([false, false]);
});

test('neither a server nor its folder outlives a starter that is killed', async () => {
  const script = `const { startIotdb } = await import('${HARNESS}');
    const { port, nodes } = await startIotdb({ version: '2.0.1-beta', heap: '1g' });
    console.log(JSON.stringify({ port, folder: nodes[0].folder }));
    process.stdin.resume();`;
  const starter = spawn(process.execPath, ['--input-type=module', '-e', script], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const { port, folder } = JSON.parse(String(await once(starter.stdout, 'data')));
  expect([await isListening(port), existsSync(folder)]).toEqual([true, true]);

  starter.kill('SIGKILL');
  while ((await isListening(port)) || existsSync(folder)) await sleep(100);
});

test('a machine without Java is told how to get it', () => {
  const script = `const { startIotdb } = await import('${HARNESS}');
    await startIotdb().catch((error) => console.log(error.message));`;
  const { stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env: { PATH: tempFolder() },
  });
  expect(String(stdout)).toMatch(/^Java 17 is needed; install it with: .+\n$/);
});
