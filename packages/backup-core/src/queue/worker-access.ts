import path from 'node:path';
import { targetOf, targetOptionsOf } from '../jobs/copy.js';
import { listenOptionsOf } from '../jobs/listening.js';
import { type Checked, only } from '../jobs/options/check.js';
import { CONNECTION, LISTENING, S3 } from '../jobs/options/groups.js';
import type { ConnectionOptions, WorkerOptions } from '../jobs/options/options.js';
import { connect, handOver, keysOf, openFolder, secretOf } from '../jobs/resources.js';
import { type AnyJobOptions, writesBackup } from '../jobs/shardable.js';
import type { Keys } from '../stores/age/keyring.js';
import { openStore } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { BackupError } from '../util/errors.js';
import { encryptionOf, type Order } from './messages.js';
import { endpointPrint, locationOf, pathInside, serverNodesOf } from './places.js';

/** What a worker lets one job use. */
export interface JobAccess {
  /** The job's servers and folders, as this worker reaches them. */
  readonly options: AnyJobOptions;
  readonly folder: Store | undefined;
  readonly since: Store | undefined;
  readonly status: string | undefined;
  readonly errorOutput: string | undefined;
  readonly encryption: string;

  close(): void;
}

/** The servers, folders and keys that a worker was started for. Secrets are read once, so no job can fail naming one. */
export class WorkerAccess {
  private constructor(
    private readonly options: Checked<WorkerOptions>,
    private readonly servers: readonly ConnectionOptions[],
    private readonly keys: Keys,
  ) {}

  /** A worker that could do no job should say so now, not fail the first that it takes. */
  static async open(options: Checked<WorkerOptions>, signal: AbortSignal): Promise<WorkerAccess> {
    const given = [only(CONNECTION, options), ...((options.toHost ?? options.toPort) ? [targetOf(options)] : [])];
    const servers: ConnectionOptions[] = [];
    for (const { passwordFile, ...server } of given)
      servers.push({ ...server, password: await secretOf(server.password, passwordFile) });
    for (const server of servers) (await connect(server, signal)).close();
    if (options.folder !== undefined) (await openFolder(options, signal)).close?.();
    await listenOptionsOf({ ...options, snapshot: true });
    return new WorkerAccess(options, servers, await keysOf(options));
  }

  async grant({ kind, places, plan, options: { snapshot } }: Order, signal: AbortSignal): Promise<JobAccess> {
    const { options, keys } = this;
    const { encryptTo = [], passphrase, identities = [] } = keys;
    const server = this.serverOf('-h', places.server, 0);
    const encryption = encryptionOf(encryptTo, passphrase !== undefined, identities.length > 0);
    if (writesBackup(kind) && encryption !== (plan.encryption ?? encryption))
      throw new BackupError('ACCESS', 'the worker does not encrypt as this job does', {
        hint: 'Start every worker with the --encrypt-to keys or the --passphrase-file that the backup is to have.',
      });
    if (places.s3Endpoint !== undefined && places.s3Endpoint !== endpointPrint(options.s3Endpoint))
      throw outside('that --s3-endpoint');
    const local = (flag: string, root: string | undefined, place: string | undefined): string | undefined =>
      place === undefined ? undefined : path.resolve(root ?? '', inside(flag, root, place));
    const target = kind === 'copy' ? targetOptionsOf(this.serverOf('--to-host', places.target, 1)) : {};
    const listening = snapshot ? only(LISTENING, options) : {};
    const granted = {
      options: { ...server, ...target, ...listening },
      status: local('--status', options.status, places.status) ?? options.status ?? options.statusHome,
      errorOutput: local('--error-output', options.errorOutput, places.errorOutput),
      encryption,
    };
    if (kind === 'copy') return { ...granted, folder: undefined, since: undefined, close: () => undefined };
    const folder = inside('-f', options.folder, places.folder ?? '');
    const since = places.since === undefined ? undefined : inside('--since', options.folder, places.since);
    return handOver(await openFolder({ ...only(S3, options), folder: options.folder }, signal), async (root) => {
      const stores = {
        folder: await openStore(root.at(folder), keys),
        since: since === undefined ? undefined : await openStore(root.at(since), keys),
      };
      return {
        ...granted,
        ...stores,
        options: {
          ...granted.options,
          ...stores,
          ...(kind === 'backup' && { repo: stores.folder, cacheDir: options.cacheDir }),
        },
        close: () => root.close?.(),
      };
    });
  }

  /** The worker's own settings are used either way: a job only says which of its servers it means. */
  private serverOf(flag: string, nodes: readonly string[] | undefined, usual: number): ConnectionOptions {
    const found = nodes
      ? this.servers.find((server) => nodes.every((node) => serverNodesOf(server).includes(node)))
      : this.servers.at(usual);
    if (found) return found;
    throw outside(nodes ? `${flag} ${nodes.join()}` : `any ${flag}`);
  }
}

function inside(flag: string, root: string | Store | undefined, place: string): string {
  const relative = root === undefined || place === '' ? undefined : pathInside(root, place);
  if (relative === undefined) throw outside(`${flag} ${place && locationOf(place)}`);
  return relative;
}

function outside(what: string): BackupError {
  return new BackupError('ACCESS', `the worker was not started for ${what}`, {
    hint: 'A job must name the servers as its workers do, and keep inside their folders.',
  });
}
