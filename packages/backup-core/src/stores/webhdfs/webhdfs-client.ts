import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { BackupError } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { Link, unreachable, type LinkOptions } from '../remote/link.js';
import {
  explainWebHdfsError,
  isMissing,
  notDone,
  notWebHdfs,
  otherProtocol,
  parseAnswer,
  WebHdfsFailure,
  refusalOf,
  unanswered,
} from './webhdfs-errors.js';

const PRIVATE_FOLDER = '700';

/** Each operation's method, and the field that its answer must have. */
const OPERATIONS = {
  OPEN: ['GET'],
  GETFILESTATUS: ['GET', 'FileStatus'],
  LISTSTATUS: ['GET', 'FileStatuses'],
  LISTSTATUS_BATCH: ['GET', 'DirectoryListing'],
  CREATE: ['PUT'],
  MKDIRS: ['PUT', 'boolean'],
  RENAME: ['PUT'],
  APPEND: ['POST'],
  DELETE: ['DELETE', 'boolean'],
} as const;

/** With TLS, or without. */
export type Scheme = 'swebhdfs' | 'webhdfs';

export interface Operation {
  readonly op: keyof typeof OPERATIONS;
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent to the DataNode that the NameNode redirects to. */
  readonly body?: Uint8Array;
}

/** The answer to an operation on names. */
export interface BooleanAnswer {
  readonly boolean: boolean;
}

export interface FileStatus {
  readonly pathSuffix: string;
  readonly type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  readonly length: number;
}

/** WebHDFS's REST protocol. The methods that take a signal make one attempt; the rest retry. */
export class WebHdfsClient {
  readonly link: Link;
  private readonly agent: http.Agent;

  constructor(
    private readonly scheme: Scheme,
    private readonly host: string,
    private readonly user: string | undefined,
    options: LinkOptions,
  ) {
    this.link = new Link(options);
    this.agent = scheme === 'swebhdfs' ? new https.Agent({ keepAlive: true }) : new http.Agent({ keepAlive: true });
  }

  urlOf(path: string): string {
    return `${this.scheme}://${this.host}${path}`;
  }

  call<T>(operation: Operation): Promise<T> {
    return this.link.call((signal) => this.ask<T>(operation, signal));
  }

  /** Undefined if there is nothing at `path`. */
  status(path: string): Promise<FileStatus | undefined> {
    return this.link.call((signal) => this.askStatus(path, signal));
  }

  async askStatus(path: string, signal: AbortSignal): Promise<FileStatus | undefined> {
    const answer = await unlessMissing(this.ask<{ FileStatus: FileStatus }>({ op: 'GETFILESTATUS', path }, signal));
    return answer?.FileStatus;
  }

  async ask<T>(operation: Operation, signal: AbortSignal): Promise<T> {
    const place = this.urlOf(operation.path);
    const text = await textOf(bodyOf(await this.answerTo(operation, signal), place), place);
    const field = OPERATIONS[operation.op].at(1);
    const answer = parseAnswer(text || '{}');
    if (answer === undefined || (field !== undefined && !(field in answer))) throw notWebHdfs(place, 'something else');
    return answer as T;
  }

  /** Some servers say with a 200 that they have not made the folder. */
  async makeFolder(path: string, signal: AbortSignal): Promise<void> {
    const answer = await this.ask<BooleanAnswer>({ op: 'MKDIRS', path, query: { permission: PRIVATE_FOLDER } }, signal);
    if (!answer.boolean) throw notDone(`make the folder ${this.urlOf(path)}`);
  }

  /** Succeeds if there is no such file, for which the answer is the same as for a failure. */
  async delete(path: string, signal: AbortSignal): Promise<void> {
    const answer = await this.ask<BooleanAnswer>({ op: 'DELETE', path }, signal);
    if (!answer.boolean && (await this.askStatus(path, signal))) throw notDone(`delete ${this.urlOf(path)}`);
  }

  /** The bytes from `offset` up to `end`, or to the file's end. */
  async *read(path: string, offset: number, end: number, signal: AbortSignal): AsyncGenerator<Buffer> {
    const place = this.urlOf(path);
    const query = { offset, length: end < Infinity ? end - offset : undefined };
    let response: IncomingMessage;
    try {
      response = await this.answerTo({ op: 'OPEN', path, query }, signal);
    } catch (error) {
      // An offset past the end is refused with no exception of its own.
      const isPastEnd = refusalOf(error) && offset >= ((await this.askStatus(path, signal))?.length ?? Infinity);
      if (isPastEnd && offset > 0) return;
      throw error;
    }
    let reached = offset;
    for await (const chunk of bodyOf(response, place)) {
      reached += chunk.length;
      yield chunk;
    }
    // HttpFS names no length, and ends its answer in good order even if its own read has failed.
    if (reached >= end || Number(response.headers['content-length']) > 0) return;
    const length = (await this.askStatus(path, signal))?.length ?? 0;
    if (reached < length) throw unreachable(place, `its answer ends at byte ${reached} of ${length}`);
  }

  close(): void {
    this.agent.destroy();
    this.link.close();
  }

  private async answerTo({ op, path, query, body }: Operation, signal: AbortSignal): Promise<IncomingMessage> {
    const place = this.urlOf(path);
    const [method] = OPERATIONS[op];
    const parameters = Object.entries<string | number | boolean | undefined>({ op, 'user.name': this.user, ...query })
      .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encodeURIComponent(value)}`))
      .join('&');
    const protocol = this.scheme === 'swebhdfs' ? 'https:' : 'http:';
    const url = `${protocol}//${this.host}/webhdfs/v1${path.split('/').map(encodeURIComponent).join('/')}?${parameters}`;
    try {
      let response = await this.send(method, url, signal);
      const { location } = response.headers;
      if (response.statusCode === 307 && location !== undefined) {
        await textOf(response, place);
        const next = new URL(location, url);
        if (next.protocol !== protocol) throw otherProtocol(place, next);
        response = await this.send(method, next.href, signal, body);
      } else if (body !== undefined && isSuccess(response)) {
        response.destroy();
        throw notWebHdfs(place, 'a write without asking for its data');
      }
      if (!isSuccess(response))
        throw explainWebHdfsError(place, new WebHdfsFailure(response.statusCode ?? 0, await textOf(response, place)));
      return response;
    } catch (error) {
      throw error instanceof BackupError ? error : unanswered(place, error);
    }
  }

  private send(method: string, url: string, signal: AbortSignal, body?: Uint8Array): Promise<IncomingMessage> {
    const { stallMs } = this.link;
    const headers = body && { 'content-type': 'application/octet-stream' };
    return new Promise((resolve, reject) => {
      const { request } = this.scheme === 'swebhdfs' ? https : http;
      const outgoing = request(url, { method, headers, agent: this.agent, signal, timeout: stallMs }, resolve);
      outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer for ${stallMs / 1000} s`)));
      outgoing.on('error', reject).end(body);
    });
  }
}

export async function unlessMissing<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

async function* bodyOf(response: IncomingMessage, place: string): AsyncGenerator<Buffer> {
  try {
    yield* response as AsyncIterable<Buffer>;
  } catch (error) {
    throw unreachable(place, error);
  }
}

function isSuccess({ statusCode }: IncomingMessage): boolean {
  return statusCode === 200 || statusCode === 201;
}

async function textOf(body: AsyncIterable<Buffer>, place: string): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > LIMITS.frameBytes) throw notWebHdfs(place, `more than ${LIMITS.frameBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
