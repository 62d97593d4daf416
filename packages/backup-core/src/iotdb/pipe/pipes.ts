import { randomBytes } from 'node:crypto';
import type { PipeTls } from '../../pipeline/whole-files.js';
import { quoteText, sqlPath } from '../../sql/quoting.js';
import { BackupError, messageOf, refused } from '../../util/errors.js';
import { Server } from '../server.js';
import type { Dialect } from '../session.js';
import { isOutOfMemory, isStatus, ServerError } from '../status.js';
import { PIPE_STATUS } from './pipe-protocol.js';
import type { PipeScope } from './scope.js';
import { withoutPassword } from './tls.js';

const PREFIX = 'iotdb_backup';
const OUR_NAME = new RegExp(`^${PREFIX}_([\\da-f]{12})_[\\da-f]{8}$`);
/** An interrupted job waits for its pipes to go, so not for as long as for other faults. */
const MOST_PATIENCE_MS = 15_000;
/** A server gives a listener that is silent ten seconds, and each of its nodes may take as long. */
const ANSWER_MS = 120_000;
const ROUTE_HINT =
  'Let it through the firewall on a port chosen with --listen, and give --advertise the address as the server sees it.';
const TLS_HINT =
  '--trust-store must be a PKCS12 file on every node, which its password opens, and which holds --listen-cert or its issuer.';

/** A listener, as a pipe is told of it. */
export interface ListenerAddress {
  readonly id: string;
  readonly token: string;
  readonly address: string;
  readonly tls?: PipeTls | undefined;
  /** It may tell the server to skip many files. */
  readonly skipsFiles?: boolean;
}

export interface Pipe {
  readonly name: string;
  readonly dialect: Dialect;
}

/** Makes and drops this tool's pipes, on connections that outlast the job's interruption. */
export class Pipes {
  private readonly made: Set<Pipe> = new Set();

  private constructor(private readonly server: Server) {}

  static async open({ settings }: Server): Promise<Pipes> {
    const patienceMs = Math.min(settings.patienceMs, MOST_PATIENCE_MS);
    return new Pipes(await Server.connect({ ...settings, patienceMs }, new AbortController().signal));
  }

  async create(scope: PipeScope, destination: ListenerAddress): Promise<Pipe> {
    try {
      return await this.make(scope.dialect, { ...patternOf(scope), ...timesOf(scope) }, destination);
    } catch (error) {
      if (isUnreachable(error)) throw explainUnreachable(error, destination);
      if (!isOutOfMemory(error)) throw error;
      throw refused(
        'the server has not enough memory for a pipe',
        'Give its DataNodes more heap, drop pipes that it does not need, or export without --snapshot.',
      );
    }
  }

  /** Drops each pipe that `create` made or may have made. One that stays is named in a notice. */
  async dropAll(): Promise<void> {
    for (const pipe of this.made) {
      this.made.delete(pipe);
      await this.drop(pipe).catch((error: unknown) =>
        this.server.warn(
          'LEFTOVER_PIPE',
          `the pipe ${pipe.name} may be left on the server, until the next snapshot drops it: ${messageOf(error)}`,
        ),
      );
    }
  }

  /** Drops the pipes of killed jobs. Only the server can tell them from live ones: by whether their listener answers. */
  async dropLeftovers(): Promise<void> {
    for (const dialect of this.server.dialects) {
      for (const row of await this.server.list('show pipes', dialect)) {
        const name = String(row.ID);
        const id = OUR_NAME.exec(name)?.[1];
        const address = /sink\.node-urls=([^,}\s]+)/.exec(String(row.PipeSink))?.[1];
        if (id === undefined || address === undefined || (await this.answers({ id, token: id, address }))) continue;
        await this.drop({ name, dialect });
        this.server.warn('LEFTOVER_PIPE', `dropped the pipe ${name}, which a killed job had left on the server`);
      }
    }
  }

  close(): void {
    this.server.close();
  }

  private async answers(destination: ListenerAddress): Promise<boolean> {
    try {
      await this.make('tree', { 'source.path': `root.${PREFIX}_${destination.id}.**` }, destination);
      return true;
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      return !isUnreachable(error);
    } finally {
      await this.dropAll();
    }
  }

  private async make(
    dialect: Dialect,
    pattern: Attributes,
    { id, token, address, tls, skipsFiles = false }: ListenerAddress,
  ): Promise<Pipe> {
    const pipe = { name: `${PREFIX}_${id}_${randomBytes(4).toString('hex')}`, dialect };
    const source = { ...pattern, 'source.mode': 'snapshot', 'source.mods.enable': 'true' };
    const sink = {
      ...sinkOf(tls, skipsFiles),
      'sink.node-urls': address,
      'sink.format': 'tsfile',
      // The server would hold each node to 32 MB a second. The job has its own throttle.
      'sink.enable-send-tsfile-limit': 'false',
      'sink.username': PREFIX,
      'sink.password': token,
    };
    this.made.add(pipe);
    await this.execute(
      `create pipe if not exists ${pipe.name} with source (${spell(source)}) with sink (${spell(sink)})`,
      dialect,
      tls?.trustStorePassword,
    );
    return pipe;
  }

  private async drop(pipe: Pipe): Promise<void> {
    await this.execute(`drop pipe if exists ${pipe.name}`, pipe.dialect).catch(async (error: unknown) => {
      // It may have finished, and dropped itself, at the same moment.
      if (await existsAny(this.server, [pipe])) throw error;
    });
  }

  private execute(sql: string, dialect: Dialect, password?: string): Promise<void> {
    return this.server.run((session) => {
      session.connection.silenceMs = ANSWER_MS;
      // Within the attempt, since a job tells of each fault that it waits for.
      return session.execute(sql).catch((error: unknown) => {
        throw password === undefined ? error : withoutPassword(error, password);
      });
    }, dialect);
  }
}

export async function existsAny(server: Server, pipes: readonly Pipe[]): Promise<boolean> {
  for (const dialect of new Set(pipes.map((pipe) => pipe.dialect))) {
    const rows = await server.list('show pipes', dialect);
    if (rows.some((row) => pipes.some(({ name }) => name === row.ID))) return true;
  }
  return false;
}

type Attributes = Readonly<Record<string, string>>;

function spell(attributes: Attributes): string {
  return Object.entries(attributes)
    .map((pair) => pair.map(quoteText).join('='))
    .join(', ');
}

function sinkOf(tls: PipeTls | undefined, skipsFiles: boolean): Attributes {
  // The default sink takes each skipped file for a fault, and then waits up to a second before every request.
  // The others do not, but their pipe cannot be dropped while it waits for an answer.
  if (!tls) return { sink: skipsFiles ? 'iotdb-thrift-sync-sink' : 'iotdb-thrift-sink' };
  return {
    sink: 'iotdb-thrift-ssl-sink',
    'sink.ssl.trust-store-path': tls.trustStore,
    'sink.ssl.trust-store-pwd': tls.trustStorePassword,
  };
}

function patternOf({ dialect, databases: [database], isAll }: PipeScope): Attributes {
  if (dialect === 'tree') return { 'source.path': `${isAll ? 'root' : sqlPath(database)}.**` };
  return { 'source.database-name': isAll ? '.*' : database.replace(/[^\p{L}\p{N}_]/gu, '\\$&') };
}

/** With a loose range, the server sends each file that has some of these times as it stands, and rewrites none. */
function timesOf({ partitions: { from, to } = {} }: PipeScope): Attributes {
  return {
    ...(from && { 'source.history.start-time': String(from.time) }),
    ...(to && { 'source.history.end-time': String(to.time) }),
    ...((from ?? to) && { 'source.history.loose-range': 'time' }),
  };
}

function isUnreachable(error: unknown): error is ServerError {
  return isStatus(error, PIPE_STATUS.cannotCreate) && /target servers/i.test(error.message);
}

/** The server words a failure of TLS like one of the network, and adds Java's reason if it is recent enough. */
function explainUnreachable(cause: ServerError, { address, tls }: ListenerAddress): BackupError {
  const reason = /because: (.*)\)/s.exec(cause.failures[0].message)?.[1];
  if (tls && reason !== undefined && !/^java\.net\./.test(reason)) {
    const message = `the server cannot use TLS with this job's listener at ${address}: ${reason}`;
    return new BackupError('CONNECTION', message, { hint: TLS_HINT, cause });
  }
  const hint = tls && reason === undefined ? `${ROUTE_HINT} ${TLS_HINT}` : ROUTE_HINT;
  return new BackupError('CONNECTION', `the server cannot reach this job's listener at ${address}`, { hint, cause });
}
