import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import type { ByteReader } from '../../util/bytes.js';
import { messageOf, refused, systemCodeOf, usage } from '../../util/errors.js';
import { STATUS } from '../status.js';
import { addressOf, type Endpoint } from '../wire/connection.js';
import { FrameReader } from '../wire/frames.js';
import {
  decodeMessage,
  encodeMessage,
  type Fields,
  MESSAGE,
  type Message,
  ProtocolError,
  structOf,
  thrift,
  wireReader,
} from '../wire/thrift.js';
import {
  long,
  PIPE_ARGUMENT,
  PIPE_CALL,
  PIPE_REQUEST,
  PIPE_STATUS,
  readHandshake,
  readPiece,
  readSeal,
  type SealedFile,
} from './pipe-protocol.js';

/** Until it has shown the token, a peer gets one small message and a little time, and only so many peers wait. */
const STRANGER = { frameBytes: 16 << 10, ms: 10_000, most: 256 };
/** A server's pieces are 5 MB unless it is told otherwise. */
const SENDER_FRAME_BYTES = 64 << 20;
/** The first byte of a TLS handshake. That of a small frame's length is 0. */
const TLS_HELLO = 0x16;

/** Takes the files of one connection, one call at a time. */
export interface Transfer {
  /** Gives the offset at which the sender should go on, if that is not simply after this piece. */
  piece(name: string, offset: number, bytes: Buffer): Promise<number | undefined>;
  seal(files: readonly SealedFile[]): Promise<void>;
  /** The connection has ended. */
  abandon(): Promise<void>;
}

/** Stands in for the server that a pipe sends to. */
export class PipeListener {
  /** No secret. A handshake with it succeeds and allows nothing, which shows others that this job lives. */
  readonly id: string = randomBytes(6).toString('hex');
  readonly token: string = randomBytes(24).toString('hex');
  private readonly server: net.Server = net.createServer({ noDelay: true }, (socket) => this.accept(socket));
  private readonly peers: Map<net.Socket, Promise<void>> = new Map();
  private readonly strangers: Set<net.Socket> = new Set();
  private failure: { readonly error: unknown } | undefined;
  private working: number = 0;
  private lastWorkMs: number = performance.now();

  private constructor(
    private readonly openTransfer: () => Transfer,
    private readonly secureContext: SecureContext | undefined,
  ) {}

  /** With `secureContext`, it takes files only over TLS. Other jobs, which lack the trust store, ask for `id` without. */
  static async open(at: Endpoint, openTransfer: () => Transfer, secureContext?: SecureContext): Promise<PipeListener> {
    const listener = new PipeListener(openTransfer, secureContext);
    try {
      await once(listener.server.listen(at), 'listening');
    } catch (error) {
      throw usage(
        `cannot listen on ${addressOf(at)}: ${systemCodeOf(error) ?? messageOf(error)}`,
        'Give --listen an address of this machine and a free port.',
      );
    }
    listener.server.on('error', (error) => (listener.failure ??= { error }));
    return listener;
  }

  get port(): number {
    return (this.server.address() as net.AddressInfo).port;
  }

  /** How long the senders have left it with nothing to do. */
  get idleMs(): number {
    return this.working > 0 ? 0 : performance.now() - this.lastWorkMs;
  }

  /** Throws what went wrong with a sender's file, if anything did. */
  check(): void {
    if (this.failure) throw this.failure.error;
  }

  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.peers.keys()) socket.destroy();
    await Promise.all(this.peers.values());
  }

  private accept(socket: net.Socket): void {
    const [oldest] = this.strangers;
    if (this.strangers.size >= STRANGER.most && this.strangers.delete(oldest)) oldest.destroy();
    this.strangers.add(socket);
    const timer = setTimeout(() => this.strangers.has(socket) && socket.destroy(), STRANGER.ms);
    const serving = this.serve(socket).finally(() => {
      clearTimeout(timer);
      this.strangers.delete(socket);
      this.peers.delete(socket);
    });
    this.peers.set(socket, serving);
  }

  private async serve(socket: net.Socket): Promise<void> {
    const frames = new FrameReader(STRANGER.frameBytes);
    let transfer: Transfer | undefined;
    try {
      const stream = await this.secured(socket);
      const maySend = this.secureContext === undefined || stream instanceof TLSSocket;
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        if (transfer) this.lastWorkMs = performance.now();
        for (const frame of frames.push(chunk)) {
          const message = decodeMessage(frame);
          const { type, body } = requestOf(message);
          const password = type === PIPE_REQUEST.handshake ? (readHandshake(body).get('password') ?? '') : undefined;
          if (password !== undefined && maySend && this.isToken(password)) {
            this.strangers.delete(socket);
            frames.limit = SENDER_FRAME_BYTES;
            transfer ??= this.openTransfer();
            await send(stream, message, answer(STATUS.success));
          } else if (transfer) {
            await send(stream, message, await this.work(transfer, type, body));
          } else {
            await send(stream, message, answer(password === this.id ? STATUS.success : PIPE_STATUS.handshakeRefused));
            return;
          }
        }
      }
    } catch (error) {
      // A sender whose connection broke sends the file again.
      if (transfer && error instanceof ProtocolError) this.failure ??= { error };
    } finally {
      await transfer?.abandon().catch((error: unknown) => (this.failure ??= { error }));
    }
  }

  /** The socket, with TLS on it if its peer starts that. */
  private async secured(socket: net.Socket): Promise<net.Socket> {
    const { secureContext } = this;
    if (!secureContext || (await peekByte(socket)) !== TLS_HELLO) return socket;
    return new TLSSocket(socket, { isServer: true, secureContext });
  }

  private isToken(password: string): boolean {
    const [given, token] = [Buffer.from(password), Buffer.from(this.token)];
    return given.length === token.length && timingSafeEqual(given, token);
  }

  private async work(transfer: Transfer, type: number, body: ByteReader): Promise<Fields> {
    this.working++;
    try {
      if (type === PIPE_REQUEST.piece || type === PIPE_REQUEST.pieceOfSeveral) {
        const { name, offset, bytes } = readPiece(body);
        const reset = await transfer.piece(name, offset, bytes);
        return {
          ...answer(reset === undefined ? STATUS.success : PIPE_STATUS.offsetReset),
          2: thrift.bytes(long(reset ?? offset + bytes.length)),
        };
      }
      if (type !== PIPE_REQUEST.seal && type !== PIPE_REQUEST.sealOfSeveral)
        throw refused(`the server's pipe sent a request of type ${type}, not a file`, 'Export without --snapshot.');
      await transfer.seal(readSeal(type, body));
      return answer(STATUS.success);
    } catch (error) {
      this.failure ??= { error };
      throw error;
    } finally {
      this.working--;
      this.lastWorkMs = performance.now();
    }
  }
}

/** Leaves the byte to be read again. Undefined if the connection ends first. */
async function peekByte(socket: net.Socket): Promise<number | undefined> {
  await new Promise((resolve) => socket.once('readable', resolve).once('close', resolve).on('error', resolve));
  const chunk = socket.read() as Buffer | null;
  if (chunk) socket.unshift(chunk);
  return chunk?.[0];
}

function requestOf({ name, body }: Message): { type: number; body: ByteReader } {
  const { 2: type, 3: bytes } = structOf(body[PIPE_ARGUMENT]);
  if (name !== PIPE_CALL || !Buffer.isBuffer(bytes)) throw new ProtocolError('it is not a request of a pipe');
  return { type: Number(type), body: wireReader(bytes) };
}

function answer(code: number): Fields {
  return { 1: thrift.struct({ 1: thrift.i32(code) }) };
}

/**
 * Answers in the protocol of the request, for which a server's pipes have a setting of their own.
 * Waits until it is sent, so that a peer which does not read cannot make answers pile up.
 */
function send(socket: net.Socket, { name, sequence, protocol }: Message, reply: Fields): Promise<unknown> {
  const frame = Buffer.concat(encodeMessage(MESSAGE.reply, name, sequence, { 0: thrift.struct(reply) }, protocol));
  return new Promise((resolve) => socket.write(frame, resolve));
}
