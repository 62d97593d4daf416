import { randomBytes } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { condaProgram } from './conda.js';
import { LOOPBACK, onNewSite, succeeds } from './site.js';

export interface SeaweedFs {
  readonly host: string;
  readonly port: number;
  readonly endpoint: string;
  /** It also serves `BUCKET.domain`. Whoever uses that must resolve the name to `host`. */
  readonly domain: string;
  readonly region: string;
  readonly credentials: { readonly accessKeyId: string; readonly secretAccessKey: string };
  /** The same login as variables, for a process that finds its credentials in the SDK's usual way. */
  readonly env: Readonly<Record<string, string>>;
  /** The URL of the filer's folder of buckets. It takes no signature. */
  readonly bucketsUrl: string;
  stop(): Promise<void>;
}

/** A server with a bucket, which is empty at first. `stop` removes the bucket. */
export interface S3Server extends SeaweedFs {
  readonly bucket: string;
}

const REGION = 'us-east-1';
const DOMAIN = 's3.localhost';
const ACCESS_KEY = 'throwaway';
const SECRET_KEY = 'throwaway-secret';

/** Starts a throwaway SeaweedFS with its S3 gateway, on loopback. It holds writes until it is 15 s old. */
export async function startSeaweedFs(): Promise<SeaweedFs> {
  const weed = await condaProgram('weed', 'seaweedfs');
  return onNewSite('seaweedfs', async (site) => {
    const { folder } = site;
    const identity = {
      name: 'backup',
      credentials: [{ accessKey: ACCESS_KEY, secretKey: SECRET_KEY }],
      actions: ['Admin', 'Read', 'Write', 'List'],
    };
    await writeFile(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));

    const ports = { master: site.nextPort(), volume: site.nextPort(), filer: site.nextPort(), s3: site.nextPort() };
    const grpcPorts = Object.keys(ports).map((part) => ({ part, port: site.nextPort() }));
    const command = [
      ...[weed, 'server', `-dir=${folder}`, `-ip=${LOOPBACK}`, `-ip.bind=${LOOPBACK}`, '-master.telemetry=false'],
      ...['-master.peers=none', '-master.volumeSizeLimitMB=256', '-volume.max=1000', '-volume.minFreeSpace=100MiB'],
      ...['-s3', '-s3.config=s3.json', '-s3.port.iceberg=0', `-s3.domainName=${DOMAIN}`],
      ...['-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock'],
      ...Object.entries(ports).map(([part, port]) => `-${part}.port=${port}`),
      ...grpcPorts.map(({ part, port }) => `-${part}.port.grpc=${port}`),
    ];
    const endpoint = `http://${LOOPBACK}:${ports.s3}`;
    const isReady = (): Promise<boolean> => succeeds(`${endpoint}/healthz`, 'GET');
    await site.daemon({ name: 'seaweedfs', folder, command, isReady }).start();

    return {
      host: LOOPBACK,
      port: ports.s3,
      endpoint,
      domain: DOMAIN,
      region: REGION,
      credentials: { accessKeyId: ACCESS_KEY, secretAccessKey: SECRET_KEY },
      env: {
        AWS_ACCESS_KEY_ID: ACCESS_KEY,
        AWS_SECRET_ACCESS_KEY: SECRET_KEY,
        AWS_REGION: REGION,
        AWS_EC2_METADATA_DISABLED: 'true',
      },
      bucketsUrl: `http://${LOOPBACK}:${ports.filer}/buckets`,
      async stop() {
        // No flag moves these.
        for (const { part, port } of grpcPorts) await rm(`/tmp/seaweedfs-${part}-grpc-${port}.sock`, { force: true });
        await site.clear();
      },
    };
  });
}

export async function addBucket(server: Omit<SeaweedFs, 'stop'>): Promise<S3Server> {
  const bucket = `backups-${randomBytes(4).toString('hex')}`;
  const url = `${server.bucketsUrl}/${bucket}`;
  if (!(await succeeds(`${url}/`, 'POST'))) throw new Error(`SeaweedFS did not make the bucket ${bucket}`);
  return {
    ...server,
    bucket,
    async stop() {
      await succeeds(`${url}?recursive=true`, 'DELETE');
    },
  };
}
