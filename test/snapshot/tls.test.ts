import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { backupData, copyData, exportData, type ExportOptions, importData, verifyBackup } from '@tool/backup-core';
import { Redis } from 'ioredis';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { PipeListener } from '../../packages/backup-core/src/iotdb/pipe/listener.js';
import { handshakeRequest } from '../../packages/backup-core/src/iotdb/pipe/pipe-protocol.js';
import { Pipes } from '../../packages/backup-core/src/iotdb/pipe/pipes.js';
import { secureContextOf } from '../../packages/backup-core/src/iotdb/pipe/tls.js';
import { Connection } from '../../packages/backup-core/src/iotdb/wire/connection.js';
import { structOf } from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { connect } from '../../packages/backup-core/src/jobs/resources.js';
import { condaProgram } from '../../tools/src/servers/conda.js';
import { finish, loginOf, newFolder } from '../resilience/support.js';
import { startWorker } from '../scale/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { command, loginFlags, startCommand } from '../support/command.js';
import { contentsOf, erase, lines, open, run } from '../support/iotdb.js';
import { source, startIotdb, startValkey, target, tempFolder } from '../support/servers.js';
import { pipeNames, writeBulk } from './support.js';

const PASSWORD = `hunter2 '"\\, x`;
/** As `keytool` leaves it when it is given a person's name and no address. */
const SERVER_NAME = 'Plant Server';
const openssl = await condaProgram('openssl', 'openssl');
const keys = tempFolder();
const tool = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: keys, stdio: 'pipe' });

function newCertificate(name: string, address?: string) {
  const [listenCert, listenKey] = [join(keys, `${name}.pem`), join(keys, `${name}.key`)];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', listenKey];
  const subject = ['-subj', `/CN=${name}`, ...(address ? ['-addext', `subjectAltName=IP:${address}`] : [])];
  tool(openssl, 'req', '-x509', ...key, ...subject, '-out', listenCert);
  return { listenCert, listenKey };
}

const trusted = newCertificate('trusted', '127.0.0.1');
const trustStore = join(keys, 'trust.p12');
tool(
  'keytool',
  '-importcert',
  '-noprompt',
  '-file',
  trusted.listenCert,
  '-keystore',
  trustStore,
  '-storepass',
  PASSWORD,
);
const unknown = newCertificate('unknown', '127.0.0.1');
const flagsOf = ({ listenCert, listenKey }: typeof trusted) => [
  '--listen-cert',
  listenCert,
  '--listen-key',
  listenKey,
  '--trust-store',
  trustStore,
];

const { listenCert: tlsCa, listenKey: serverKey } = newCertificate(SERVER_NAME);
tool(
  openssl,
  'pkcs12',
  '-export',
  '-in',
  tlsCa,
  '-inkey',
  serverKey,
  '-out',
  'server.p12',
  '-passout',
  'pass:throwaway',
);
const client = newCertificate('client');
const clientStore = join(keys, 'clients.p12');
tool(
  'keytool',
  '-importcert',
  '-noprompt',
  '-file',
  client.listenCert,
  '-keystore',
  clientStore,
  '-storepass',
  'throwaway',
);

/** One server has every setting that could lock a job out, since each start takes long. */
const guarded = await startIotdb({
  heap: '2g',
  properties: {
    enable_thrift_ssl: true,
    key_store_path: join(keys, 'server.p12'),
    key_store_pwd: 'throwaway',
    thrift_ssl_client_auth: true,
    trust_store_path: clientStore,
    trust_store_pwd: 'throwaway',
    dn_rpc_thrift_compression_enable: true,
    pipe_sink_rpc_thrift_compression_enabled: true,
  },
});
const login = {
  ...loginOf(guarded),
  tlsCa,
  tlsName: SERVER_NAME,
  tlsCert: client.listenCert,
  tlsKey: client.listenKey,
};
const tlsFlags = (prefix: string) =>
  Object.entries({ ca: tlsCa, name: SERVER_NAME, cert: login.tlsCert, key: login.tlsKey }).flatMap(([flag, value]) => [
    `${prefix}-${flag}`,
    value,
  ]);
const { signal } = new AbortController();
const server = await connect(login, signal);

beforeAll(async () => {
  await writeBulk(server, 'root.plant', 2);
  await run(
    server,
    'table: create database shop',
    'table: create table shop.t(k string tag, v int32 field)',
    "table: insert into shop.t(time, k, v) values (1, 'a', 7)",
  );
});
afterAll(() => server.close());

test('a snapshot of a server with TLS has every value, and nothing of it shows the password', async () => {
  const home = tempFolder();
  const folder = join(home, 'backup');
  const job = [
    'export',
    ...loginFlags(login),
    ...tlsFlags('--tls'),
    '--snapshot',
    '--all',
    '-f',
    folder,
    ...flagsOf(trusted),
  ];
  const env = { IOTDB_TRUST_STORE_PASSWORD: PASSWORD };
  const { code, stdout, stderr } = await startCommand([...job, '--log-file', join(home, 'log')], { env }).ended;
  expect([code, code === 0 || stderr]).toEqual([0, true]);
  expect(readdirSync(join(folder, 'server-files')).length).toBeGreaterThan(1);
  expect(await finish(verifyBackup({ ...login, folder }))).toMatchObject({ points: 201, notes: [] });
  const secrets = { ...trusted, trustStore, trustStorePassword: PASSWORD };
  const places = { repo: join(home, 'repository'), cacheDir: join(home, 'cache') };
  expect((await finish(backupData({ ...login, ...secrets, ...places, snapshot: true, all: true }))).points).toBe(201);

  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  expect([stdout, stderr, ...written].filter((text) => /hunter2|PRIVATE KEY/.test(text))).toEqual([]);
  expect(await pipeNames(server)).toEqual([]);
});

const none = { listenCert: undefined, listenKey: undefined, trustStore: undefined };

test.each<[string, ExportOptions, RegExp]>([
  ['none of the options', none, /needs `listenCert`, `listenKey` and `trustStore`/],
  ['no trust store', { trustStore: undefined }, /go together/],
  ['no password', { trustStorePassword: undefined }, /Give `trustStorePasswordFile`\.$/],
  ["another certificate's key", { listenKey: serverKey }, /`listenKey` cannot be used/],
  ['a certificate for another address', newCertificate('other', '10.1.2.3'), /10\.1\.2\.3, but .* to 127\.0\.0\.1/],
  ['a certificate that is not trusted', unknown, /cannot use TLS.*PKIX/],
  ['a wrong password', { trustStorePassword: 'hunter2-wrong' }, /cannot use TLS.*password was incorrect/],
  ['a trust store that the server lacks', { trustStore: join(keys, 'absent') }, /cannot use TLS.*not found/],
])('with %s, a snapshot is refused', async (_, change, reason) => {
  const job = { ...login, ...trusted, trustStore, trustStorePassword: PASSWORD, snapshot: true, all: true };
  const error = await finish(exportData({ ...job, folder: newFolder(), ...change })).catch((error) => error);
  expect(`${error.message} ${error.hint}`).toMatch(reason);
  expect(inspect(error, { depth: null })).not.toContain('hunter2');
  expect(await pipeNames(server)).toEqual([]);
});

test('a job without the trust store tells a live pipe from a leftover, and can send nothing', async () => {
  const [cert, key] = [trusted.listenCert, trusted.listenKey].map((file) => readFileSync(file, 'utf8'));
  const tls = { cert, key, trustStore, trustStorePassword: PASSWORD };
  const released = new AbortController();
  const hold = () => new Promise<undefined>((_, reject) => released.signal.addEventListener('abort', reject));
  const stalled = { piece: hold, seal: hold, abandon: async () => undefined };
  const listener = await PipeListener.open({ host: '127.0.0.1', port: 0 }, () => stalled, secureContextOf(tls));
  const { id, token, port } = listener;
  const [own, other] = [await Pipes.open(server), await Pipes.open(server)];
  const scope = { dialect: 'tree', databases: ['root.plant'], isAll: false } as const;
  const { name } = await own.create(scope, { id, token, address: `127.0.0.1:${port}`, tls });
  expect(JSON.stringify(await server.list('show pipes'))).not.toContain('hunter2');

  const plain = await Connection.open({ host: '127.0.0.1', port }, undefined, signal);
  const answer = await plain.call('pipeTransfer', { [-1]: handshakeRequest({ password: token }) });
  expect(structOf(structOf(answer)[1])[1]).toBe(1806);

  await other.dropLeftovers();
  expect(await pipeNames(server)).toContain(name);
  const closing = listener.close();
  released.abort();
  await closing;
  await other.dropLeftovers();
  expect(await pipeNames(server)).toEqual([]);
  for (const each of [own, other, plain]) each.close();
});

test('a worker shows its own certificate, also to a server whose port has no TLS', async () => {
  const from = await open(source);
  await erase(from);
  await run(from, 'insert into root.plant.d(time, v) values (1, 1)');
  const [{ url }, home, passwordFile] = [await startValkey(), tempFolder(), join(keys, 'password')];
  writeFileSync(passwordFile, `${PASSWORD}\n`);
  startWorker(url, ['-f', home, ...flagsOf(unknown), '--trust-store-password-file', passwordFile]);
  const job = { queue: url, shards: 1, snapshot: true, all: true, folder: join(home, 'backup') };
  await expect(finish(exportData({ ...job, ...trusted }))).rejects.toThrow('does not go with `queue`');

  await expect(finish(exportData(job))).rejects.toThrow(/cannot use TLS.*PKIX/);
  await erase(from);
});

describe('a server of the compact protocol that demands a client certificate', () => {
  const stateOf = async (at: typeof server, tree = 'root.plant', tables = 'shop') => [
    JSON.stringify(await contentsOf(at, tree)).replaceAll(tree, 'root.plant'),
    await lines(at, `table: select * from ${tables}.t`),
  ];
  const folder = newFolder();
  beforeAll(() => finish(exportData({ ...login, folder, include: 'root.plant.**', database: 'shop' })));

  test.each(['tablets', 'files'] as const)('gives its rows, and takes them as %s', async (writeAs) => {
    const rename = [`root.plant=root.${writeAs}`, `shop=${writeAs}_shop`];
    expect(await finish(importData({ ...login, folder, rename, writeAs }))).toMatchObject({ points: 201, notes: [] });
    expect(await stateOf(server, `root.${writeAs}`, `${writeAs}_shop`)).toEqual(await stateOf(server));
  });

  test('is the target of a copy through a queue, which holds no key', async () => {
    const from = await open(source);
    await erase(from);
    await finish(importData({ ...loginOf(source), folder }));
    const { url } = await startValkey();
    const to = ['--to-host', login.host, '--to-port', String(login.port)];
    const flags = [...loginFlags(source), ...to, '--to-password', login.password, ...tlsFlags('--to-tls')];
    const worker = startCommand(['worker', '--queue', url, ...flags]);
    afterThisFile(() => worker.child.kill('SIGKILL'));
    const watcher = await new Redis(url, { lazyConnect: true }).monitor();
    const queued: string[] = [];
    watcher.on('monitor', (_, words: string[]) => queued.push(...words));
    const choice = [
      '-i',
      'root.plant.**',
      '--database',
      'shop',
      '--rename',
      'root.plant=root.copy',
      '--rename',
      'shop=copied',
    ];
    const { code, stderr } = await command('copy', '--queue', url, '--shards', '1', ...flags, ...choice, '--verify');
    watcher.disconnect();
    expect([code, code === 0 || stderr]).toEqual([0, true]);
    expect(await stateOf(server, 'root.copy', 'copied')).toEqual(await stateOf(from));
    expect(queued.join()).toContain('root.plant=root.copy');
    expect(queued.join()).not.toMatch(/PRIVATE KEY|client\.key/);
    await erase(from);
  });

  test('is the source of a copy to a server without TLS', async () => {
    const to = await open(target);
    await erase(to);
    const copy = { toHost: target.host, toPort: target.port, toPassword: target.password };
    await finish(copyData({ ...login, ...copy, include: 'root.plant.**', database: 'shop' }));
    expect(await stateOf(to)).toEqual(await stateOf(server));
    await erase(to);
  });

  test.each<[string, ExportOptions, string, RegExp]>([
    ['no certificate', { tlsCert: undefined, tlsKey: undefined }, 'ACCESS', /demands a client certificate.*`tlsCert`/],
    [
      'an unknown certificate',
      { tlsCert: unknown.listenCert, tlsKey: unknown.listenKey },
      'ACCESS',
      /refuses the client certificate.*`tlsCert`/,
    ],
    ['no key', { tlsKey: undefined }, 'USAGE', /go together.*`tlsKey`/],
    ["another certificate's key", { tlsKey: unknown.listenKey }, 'USAGE', /client\.pem and its key cannot be used/],
    ['no name', { tlsName: undefined }, 'CONNECTION', /for Plant Server, not for 127.0.0.1.*`tlsName` "Plant Server"/],
    ['a wrong name', { tlsName: 'db2' }, 'CONNECTION', /for Plant Server, not for db2/],
    ['the name but not the issuer', { tlsCa: undefined }, 'CONNECTION', /self-signed.*`tlsCa`/],
  ])('with %s, a job is refused, and does not wait', async (_, change, code, reason) => {
    const job = exportData({ ...login, ...change, retryFor: 86_400, all: true, folder: newFolder() });
    const error = await finish(job).catch((error) => error);
    expect([error.code, `${error.message} ${error.hint}`]).toEqual([code, expect.stringMatching(reason)]);
    expect(inspect(error, { depth: null })).not.toContain('PRIVATE KEY');
  });
});
