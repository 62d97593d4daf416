import net from 'node:net';
import { BackupError, messageOf, systemCodeOf } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { BINARY_PROTOCOL } from './binary-protocol.js';
import { FrameReader } from './frames.js';
import type { Protocol } from './protocol.js';
import {
  decodeMessage,
  encodeMessage,
  type Fields,
  MESSAGE,
  type Message,
  ProtocolError,
  type Received,
  thriftTextOf,
} from './thrift.js';
import type { TlsSettings } from './tls.js';

const CONNECT_TIMEOUT_MS = 10_000;
/** Shared by all sockets: each read is copied into its frame before the next is made. */
const READ_BUFFER = Buffer.allocUnsafe(1 << 20);

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export function addressOf({ host, port }: Endpoint): string {
  return `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** The connection broke or fell silent; another may work. */
export class LinkError extends BackupError {
  constructor(message: string, cause?: unknown) {
    super('CONNECTION', message, {
      hint: 'Check that the server is running, that -h and -p name its RPC port (dn_rpc_port, 6667 by default), and whether it wants --tls or --tls-cert.',
      cause,
    });
  }
}

export class SilenceError extends LinkError {}

/** How to reach a server, with TLS or without. */
interface Transport {
  readonly connect: (options: net.NetConnectOpts) => net.Socket;
  /** The socket's event after which it can be written to. */
  readonly ready: string;
  readonly explain?: (error: unknown) => BackupError | undefined;
}

interface Pending {
  resolve(reply: Message): void;
  reject(error: unknown): void;
}

/** One socket, carrying one call at a time. */
export class Connection {
  slowestAnswerMs: number = 0;
  /** How long a call had waited for its answer when the connection ended. */
  unansweredMs: number = 0;
  private readonly frames: FrameReader = new FrameReader(LIMITS.frameBytes);
  private socket!: net.Socket;
  private pending: Pending | undefined;
  private failure: { readonly error: unknown } | undefined;
  private sequence: number = 0;

  private constructor(
    readonly endpoint: Endpoint,
    private readonly protocol: Protocol,
  ) {}

  /** Aborting `signal` closes the connection at any time. */
  static async open(
    endpoint: Endpoint,
    tls: TlsSettings | undefined,
    signal: AbortSignal,
    protocol: Protocol = BINARY_PROTOCOL,
  ): Promise<Connection> {
    const connection = new Connection(endpoint, protocol);
    const transport = await transportOf(endpoint, tls);
    signal.throwIfAborted();
    const onread = {
      buffer: READ_BUFFER,
      callback: (length: number) => connection.receive(READ_BUFFER.subarray(0, length)),
    };
    await connection.attach(transport.connect({ ...endpoint, onread }), transport, signal);
    return connection;
  }

  get isOpen(): boolean {
    return !this.failure;
  }

  /** The address of this machine by which the server is reached. */
  get localAddress(): string | undefined {
    return this.socket.localAddress;
  }

  /** How long a call may go without a byte moving. */
  set silenceMs(ms: number) {
    this.socket.setTimeout(ms);
  }

  async call(name: string, fields: Fields): Promise<Received | undefined> {
    if (this.failure) throw this.failure.error;
    const askedMs = performance.now();
    const reply = await new Promise<Message>((resolve, reject) => {
      this.pending = { resolve, reject };
      this.socket.cork();
      for (const piece of encodeMessage(MESSAGE.call, name, ++this.sequence, fields, this.protocol))
        this.socket.write(piece);
      this.socket.uncork();
    }).catch((error: unknown) => {
      this.unansweredMs = performance.now() - askedMs;
      throw error;
    });
    this.slowestAnswerMs = Math.max(this.slowestAnswerMs, performance.now() - askedMs);
    if (reply.kind === MESSAGE.reply) return reply.body[0];
    throw new BackupError('REFUSED', `the server cannot run ${name}: ${thriftTextOf(reply.body[1])}`);
  }

  close(error: unknown = new LinkError(`the connection to ${addressOf(this.endpoint)} was closed`)): void {
    this.failure ??= { error };
    this.socket.destroy();
    this.pending?.reject(this.failure.error);
    this.pending = undefined;
  }

  private attach(socket: net.Socket, { ready, explain }: Transport, signal: AbortSignal): Promise<unknown> {
    const address = addressOf(this.endpoint);
    const abort = (): void => this.close(signal.reason);
    signal.addEventListener('abort', abort);
    this.socket = socket.setNoDelay().setKeepAlive(true, 30_000).setTimeout(CONNECT_TIMEOUT_MS);
    socket.on('error', (error) =>
      this.close(
        explain?.(error) ?? new LinkError(`cannot reach ${address}: ${systemCodeOf(error) ?? messageOf(error)}`, error),
      ),
    );
    socket.on('timeout', () => {
      if (this.pending) this.close(new SilenceError(`${address} does not answer`));
    });
    socket.on('close', () => {
      signal.removeEventListener('abort', abort);
      this.close(new LinkError(`${address} closed the connection`));
    });
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject };
      socket.once(ready, () => {
        this.pending = undefined;
        resolve(undefined);
      });
    });
  }

  private receive(chunk: Buffer): boolean {
    try {
      for (const frame of this.frames.push(chunk)) {
        const reply = decodeMessage(frame);
        if (!this.pending || reply.sequence !== this.sequence) throw new ProtocolError('it answers no question');
        this.pending.resolve(reply);
        this.pending = undefined;
      }
    } catch (error) {
      this.close(error);
    }
    return true;
  }
}

async function transportOf(endpoint: Endpoint, tls: TlsSettings | undefined): Promise<Transport> {
  if (!tls) return { connect: net.connect, ready: 'connect' };
  const [{ connect }, { explainTlsFault, socketOptionsOf }] = await Promise.all([
    import('node:tls'),
    import('./tls.js'),
  ]);
  return {
    connect: (options) => connect({ ...options, ...socketOptionsOf(endpoint.host, tls) }),
    ready: 'secureConnect',
    explain: (error) => explainTlsFault(addressOf(endpoint), tls, error),
  };
}
