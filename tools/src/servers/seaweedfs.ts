import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { condaProgram } from './conda.js';
import { LOOPBACK, onNewSite, succeeds } from './site.js';

export interface S3Server {
  readonly host: string;
  readonly port: number;
  readonly endpoint: string;
  readonly region: string;
  readonly credentials: { readonly accessKeyId: string; readonly secretAccessKey: string };
  /** The same login as variables, for a process that finds its credentials in the SDK's usual way. */
  readonly env: Readonly<Record<string, string>>;
  /** Exists, and is empty at first. */
  readonly bucket: string;
  stop(): Promise<void>;
}

const REGION = 'us-east-1';
const BUCKET = 'backups';
const ACCESS_KEY = 'throwaway';
const SECRET_KEY = 'throwaway-secret';

/** Starts a throwaway SeaweedFS with its S3 gateway, on loopback. It holds one of its first writes for up to 20 s. */
export async function startS3(): Promise<S3Server> {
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
      ...['-master.volumeSizeLimitMB=256', '-volume.max=100', '-volume.minFreeSpace=100MiB'],
      ...['-s3', '-s3.config=s3.json', '-s3.port.iceberg=0'],
      ...['-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock'],
      ...Object.entries(ports).map(([part, port]) => `-${part}.port=${port}`),
      ...grpcPorts.map(({ part, port }) => `-${part}.port.grpc=${port}`),
    ];
    const endpoint = `http://${LOOPBACK}:${ports.s3}`;
    const isReady = async (): Promise<boolean> =>
      (await succeeds(`${endpoint}/healthz`, 'GET')) &&
      // A bucket is a folder of the filer's, which takes no signature.
      (await succeeds(`http://${LOOPBACK}:${ports.filer}/buckets/${BUCKET}/`, 'POST'));
    await site.daemon({ name: 'seaweedfs', folder, command, isReady }).start();

    return {
      host: LOOPBACK,
      port: ports.s3,
      endpoint,
      region: REGION,
      credentials: { accessKeyId: ACCESS_KEY, secretAccessKey: SECRET_KEY },
      env: {
        AWS_ACCESS_KEY_ID: ACCESS_KEY,
        AWS_SECRET_ACCESS_KEY: SECRET_KEY,
        AWS_REGION: REGION,
        AWS_EC2_METADATA_DISABLED: 'true',
      },
      bucket: BUCKET,
      async stop() {
        // No flag moves these.
        for (const { part, port } of grpcPorts) await rm(`/tmp/seaweedfs-${part}-grpc-${port}.sock`, { force: true });
        await site.clear();
      },
    };
  });
}
