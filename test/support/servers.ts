import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as hdfs from '../../tools/src/servers/hdfs.js';
import * as iotdb from '../../tools/src/servers/iotdb.js';
import * as seaweedfs from '../../tools/src/servers/seaweedfs.js';
import * as kubernetes from '../../tools/src/servers/kubernetes.js';
import * as valkey from '../../tools/src/servers/valkey.js';
import { afterThisFile } from './clean-up.js';

export { ageCommands } from '../../tools/src/servers/age.js';
export { IOTDB_JVM_FLAGS, iotdbClasspath } from '../../tools/src/servers/iotdb.js';
export type { Iotdb, IotdbOptions, Login } from '../../tools/src/servers/iotdb.js';

function sharedServer(variable: string): iotdb.Login {
  const own = process.env[variable]?.split(',')[Number(process.env.JEST_WORKER_ID) - 1];
  const address = /^(.+):(\d+)$/.exec(own ?? '');
  if (address === null) throw new Error(`${variable} must be host:port`);
  return { host: address[1], port: Number(address[2]), ...iotdb.DEFAULT_ACCOUNT };
}

/** The two servers that this worker's test files share, one file at a time. Any test may erase them. */
export const source = sharedServer('IOTDB_TEST_SOURCE');
export const target = sharedServer('IOTDB_TEST_TARGET');

/** Ties a server to the current test file, at whose end it is stopped. */
function forThisFile<A extends unknown[], S extends { stop(): Promise<void> }>(start: (...args: A) => Promise<S>) {
  return async (...args: A): Promise<S> => {
    const server = await start(...args);
    afterThisFile(() => server.stop());
    return server;
  };
}

export const startIotdb = forThisFile(iotdb.startIotdb);
export const startHdfs = forThisFile(hdfs.startHdfs);
export const startKubernetesApi = forThisFile(kubernetes.startKubernetesApi);
export const startValkey = forThisFile(valkey.startValkey);

/** A new bucket, in the run's SeaweedFS or else in one of this file's own. */
export const startS3 = forThisFile(async () => {
  const shared = process.env.IOTDB_TEST_SEAWEEDFS;
  return seaweedfs.addBucket(shared ? JSON.parse(shared) : await forThisFile(seaweedfs.startSeaweedFs)());
});

/** A new empty folder, removed at the end of the test file. */
export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'iotdb-backup-test-'));
  afterThisFile(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
