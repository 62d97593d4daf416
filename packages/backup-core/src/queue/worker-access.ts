import path from 'node:path';
import { BackupError } from '../util/errors.js';
import type { Keys } from '../stores/age/keyring.js';
import { openStore } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { type Checked, only } from '../jobs/options/check.js';
import { CONNECTION, type ConnectionOptions } from '../jobs/options/options.js';
import { connect, handOver, keysOf, openFolder, secretOf } from '../jobs/resources.js';
import { targetOf } from '../jobs/transfers.js';
import { encryptionOf, type Order } from './messages.js';
import type { WorkerOptions } from './options.js';
import { endpointPrint, locationOf, nodesOf, pathInside } from './places.js';

/** What a worker lets one job use. */
export interface Grant {
  readonly server: ConnectionOptions;
  /** Where an import or a copy writes. */
  readonly target: ConnectionOptions;
  readonly folder: Store | undefined;
  readonly since: Store | undefined;
  readonly status: string | undefined;
  readonly errorOutput: string | undefined;
  readonly encryption: string;
  /** Whether a passphrase opens what it writes. */
  readonly wrapsKey: boolean;
  close(): void;
}

/** The servers, folders and keys that a worker was started for. Secrets are read once, so no job can fail naming one. */
export class Scope {
  private constructor(
    private readonly options: Checked<WorkerOptions>,
    private readonly servers: readonly ConnectionOptions[],
    private readonly keys: Keys,
  ) {}

  /** A worker that could do no job should say so now, not fail the first that it takes. */
  static async open(options: Checked<WorkerOptions>, signal: AbortSignal): Promise<Scope> {
    const given = [only(CONNECTION, options), ...((options.toHost ?? options.toPort) ? [targetOf(options)] : [])];
    const servers: ConnectionOptions[] = [];
    for (const { passwordFile, ...server } of given)
      servers.push({ ...server, password: await secretOf(server.password, passwordFile) });
    for (const server of servers) (await connect(server, signal)).close();
    if (options.folder !== undefined) (await openFolder(options, signal)).close?.();
    return new Scope(options, servers, await keysOf(options));
  }

  async grant({ kind, places, plan }: Order, signal: AbortSignal): Promise<Grant> {
    const { options, keys } = this;
    const { encryptTo = [], passphrase, identities = [] } = keys;
    const server = this.serverOf('-h', places.server, 0);
    const encryption = encryptionOf(encryptTo, passphrase !== undefined, identities.length > 0);
    if (kind === 'export' && encryption !== (plan.encryption ?? encryption))
      throw new BackupError('ACCESS', 'the worker does not encrypt as this job does', {
        hint: 'Start every worker with the --encrypt-to keys or the --passphrase-file that the backup is to have.',
      });
    if (places.s3Endpoint !== undefined && places.s3Endpoint !== endpointPrint(options.s3Endpoint))
      throw outside('that --s3-endpoint');
    const local = (flag: string, root: string | undefined, place: string | undefined): string | undefined =>
      place === undefined ? undefined : path.resolve(root ?? '', inside(flag, root, place));
    const granted = {
      server,
      target: kind === 'copy' ? this.serverOf('--to-host', places.target, 1) : server,
      status: local('--status', options.status, places.status) ?? options.status ?? options.statusHome,
      errorOutput: local('--error-output', options.errorOutput, places.errorOutput),
      encryption,
      wrapsKey: passphrase !== undefined || encryptTo.length === 0,
    };
    if (kind === 'copy') return { ...granted, folder: undefined, since: undefined, close: () => undefined };
    const folder = inside('-f', options.folder, places.folder ?? '');
    const since = places.since === undefined ? undefined : inside('--since', options.folder, places.since);
    const { folder: prefix, s3Endpoint } = options;
    return handOver(await openFolder({ folder: prefix, s3Endpoint }, signal), async (root) => ({
      ...granted,
      folder: await openStore(root.at(folder), keys),
      since: since === undefined ? undefined : root.at(since),
      close: () => root.close?.(),
    }));
  }

  /** The worker's own settings are used either way: a job only says which of its servers it means. */
  private serverOf(flag: string, nodes: readonly string[] | undefined, usual: number): ConnectionOptions {
    const found = nodes
      ? this.servers.find((server) => nodes.every((node) => nodesOf(server).includes(node)))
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
