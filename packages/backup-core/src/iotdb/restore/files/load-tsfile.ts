import { refused } from '../../../util/errors.js';
import { retrying } from '../../../util/retry.js';
import {
  handshakeRequest,
  pieceRequest,
  PIPE_ARGUMENT,
  PIPE_CALL,
  PIPE_STATUS,
  sealRequest,
} from '../../pipe/pipe-protocol.js';
import { dialectOf } from '../../pipe/scope.js';
import type { Server } from '../../server.js';
import type { Session } from '../../session.js';
import { checkStatus, isStatus, ServerError, STATUS } from '../../status.js';
import { type Field, structOf } from '../../wire/thrift.js';

/** Larger pieces cost the server more CPU, and smaller ones wait too often for a distant server's answer. */
const PIECE_BYTES = 1 << 20;
/** A load that was given up on could still end after the next one, and so undo it. */
const LOAD_SILENCE_MS = 3_600_000;
/** Other pipes may free the memory soon. On a small heap it never comes. */
const MEMORY_PATIENCE_MS = 20_000;

export interface Upload {
  /** A list of deletions has the name of its TsFile, and an ending. */
  readonly name: string;
  readonly size: number;
  read(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** Sends a TsFile, after its deletions if it has any, and waits until the server has taken it in. */
export async function loadTsFile(server: Server, database: string, uploads: readonly Upload[]): Promise<void> {
  const { signal, settings } = server;
  const isBusy = (error: unknown): boolean => isStatus(error, PIPE_STATUS.busy);
  const load = (): Promise<void> =>
    retrying({ patienceMs: settings.patienceMs, signal, isPassing: isBusy }, () =>
      offerTsFile(server, database, uploads),
    );
  const patienceMs = Math.min(settings.patienceMs, MEMORY_PATIENCE_MS);
  await retrying({ patienceMs, signal, isPassing: lacksMemory }, load).catch((error: unknown) => {
    if (!lacksMemory(error)) throw error;
    throw refused(
      'the server has too little free memory for pipes, and takes no file',
      'Give its DataNodes more heap, or stop other pipes. Then run the import again with --resume.',
    );
  });
}

/** As `loadTsFile`, for a caller that has another way: it does not wait for a server that is busy or lacks the memory. */
export function offerTsFile(server: Server, database: string, uploads: readonly Upload[]): Promise<void> {
  return server.run((session) => send(server, session, database, uploads));
}

/** False if the server has too little memory for pipes, as on a 1 GB heap, or does not let this user load files. */
export async function takesFiles(server: Server): Promise<boolean> {
  try {
    await server.run((session) => shakeHands(server, session));
    return true;
  } catch (error) {
    if (lacksMemory(error) || isStatus(error, PIPE_STATUS.handshakeRefused, STATUS.noPermission)) return false;
    throw error;
  }
}

function lacksMemory(error: unknown): boolean {
  return error instanceof ServerError && /memory is not enough/i.test(error.message);
}

async function call({ connection }: Session, request: Field): Promise<void> {
  checkStatus(structOf(await connection.call(PIPE_CALL, { [PIPE_ARGUMENT]: request }))[1]);
}

function shakeHands({ settings, properties }: Server, session: Session): Promise<void> {
  return call(
    session,
    handshakeRequest({
      clusterID: 'iotdb-backup',
      timestampPrecision: properties.precision,
      username: settings.user,
      password: settings.password,
      loadTsFileStrategy: 'sync',
      // Asked to convert, a server reports success and loads the file at some later time, out of order.
      convertOnTypeMismatch: 'false',
      markAsPipeRequest: 'false',
    }),
  );
}

async function send(server: Server, session: Session, database: string, uploads: readonly Upload[]): Promise<void> {
  await shakeHands(server, session);
  const pieceBytes = Math.min(PIECE_BYTES, Math.floor(server.properties.frameBytes / 4));
  for (const upload of uploads) {
    let [chunks, offset, end] = [[] as Buffer[], 0, 0];
    for await (const chunk of upload.read()) {
      for (let at = 0; at < chunk.length; at += pieceBytes) {
        const part = chunk.subarray(at, at + pieceBytes);
        chunks.push(part);
        end += part.length;
        if (end - offset < pieceBytes) continue;
        await call(session, pieceRequest(upload.name, offset, chunks));
        [chunks, offset] = [[], end];
      }
    }
    if (chunks.length > 0) await call(session, pieceRequest(upload.name, offset, chunks));
  }
  session.connection.silenceMs = LOAD_SILENCE_MS;
  const { name } = uploads[uploads.length - 1];
  await call(
    session,
    sealRequest(uploads, dialectOf(database) === 'table' ? { [`DATABASE_NAME_${name}`]: database } : {}),
  );
}
