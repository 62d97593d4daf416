import net from 'node:net';
import { BackupError, messageOf, systemCodeOf } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { FrameReader } from './frames.js';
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

const CONNECT_TIMEOUT_MS = 10_000;
/** Shared by all sockets: each read is copied into its frame before the next is made. */
const READ_BUFFER = Buffer.allocUnsafe(1 << 20);

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export interface TlsSettings {
  /** PEM certificates to trust in place of Node's own. */
  readonly ca?: string | undefined;
}

export function addressOf({ host, port }: Endpoint): string {
  return `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** The connection broke or fell silent; another may work. */
export class LinkError extends BackupError {
  constructor(message: string, cause?: unknown) {
    super('CONNECTION', message, {
      hint: 'Check -h and -p, that the server is running, and whether it wants --tls.',
      cause,
    });
  }
}

export class SilenceError extends LinkError {}

interface Pending {
  resolve(reply: Message): void;
  reject(error: unknown): void;
}

/** One socket, carrying one call at a time. */
export class Connection {
  slowestAnswerMs: number = 0;
  private readonly frames: FrameReader = new FrameReader(LIMITS.frameBytes);
  private socket!: net.Socket;
  private pending: Pending | undefined;
  private failure: { readonly error: unknown } | undefined;
  private sequence: number = 0;

  private constructor(readonly endpoint: Endpoint) {}

  /** Aborting `signal` closes the connection at any time. */
  static async open(endpoint: Endpoint, tls: TlsSettings | undefined, signal: AbortSignal): Promise<Connection> {
    const connection = new Connection(endpoint);
    const connect: (options: net.NetConnectOpts) => net.Socket = tls ? (await import('node:tls')).connect : net.connect;
    signal.throwIfAborted();
    const options = {
      ...endpoint,
      ...(tls && { ca: tls.ca, servername: net.isIP(endpoint.host) ? undefined : endpoint.host }),
      onread: {
        buffer: READ_BUFFER,
        callback: (length: number) => connection.receive(READ_BUFFER.subarray(0, length)),
      },
    };
    await connection.attach(connect(options), tls ? 'secureConnect' : 'connect', signal);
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
      for (const piece of encodeMessage(MESSAGE.call, name, ++this.sequence, fields)) this.socket.write(piece);
      this.socket.uncork();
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

  private attach(socket: net.Socket, ready: string, signal: AbortSignal): Promise<unknown> {
    const address = addressOf(this.endpoint);
    const abort = (): void => this.close(signal.reason);
    signal.addEventListener('abort', abort);
    this.socket = socket.setNoDelay().setKeepAlive(true, 30_000).setTimeout(CONNECT_TIMEOUT_MS);
    socket.on('error', (error) => this.close(describeSocketError(address, error)));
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

function describeSocketError(address: string, error: unknown): BackupError {
  const code = systemCodeOf(error) ?? '';
  if (/CERT|SIGNATURE|ERR_SSL|ERR_TLS/.test(code)) {
    return new BackupError('CONNECTION', `TLS with ${address} failed: ${messageOf(error).split('\n')[0]}`, {
      hint: "Check that the server uses TLS, and give its certificate's issuer with --tls-ca.",
      cause: error,
    });
  }
  return new LinkError(`cannot reach ${address}: ${code || messageOf(error)}`, error);
}
