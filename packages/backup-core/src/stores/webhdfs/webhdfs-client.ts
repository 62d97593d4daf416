import { Agent, request, type IncomingMessage } from 'node:http';
import { BackupError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { Link, unreachable, type LinkOptions } from '../remote/link.js';
import { explained, isMissing, notWebHdfs, parseObject, Refusal } from './webhdfs-errors.js';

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

export interface Operation {
  readonly op: keyof typeof OPERATIONS;
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent to the DataNode that the NameNode redirects to. */
  readonly body?: Uint8Array;
}

export interface FileStatus {
  readonly pathSuffix: string;
  readonly type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  readonly length: number;
}

/** WebHDFS's REST protocol. `ask` and `stream` make one attempt; the rest retry. */
export class WebHdfsClient {
  readonly link: Link;
  private readonly agent: Agent = new Agent({ keepAlive: true });

  constructor(
    private readonly host: string,
    private readonly user: string | undefined,
    options: LinkOptions,
  ) {
    this.link = new Link(options);
  }

  urlOf(path: string): string {
    return `webhdfs://${this.host}${path}`;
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
    const text = await textOf(this.stream(operation, signal), place);
    const field = OPERATIONS[operation.op].at(1);
    const answer = parseObject(text || '{}');
    if (answer === undefined || (field !== undefined && !(field in answer))) throw notWebHdfs(place, 'something else');
    return answer as T;
  }

  async *stream({ op, path, query, body }: Operation, signal: AbortSignal): AsyncGenerator<Buffer> {
    const place = this.urlOf(path);
    const [method] = OPERATIONS[op];
    const parameters = Object.entries<string | number | boolean | undefined>({ op, 'user.name': this.user, ...query })
      .flatMap(([key, value]) => (value === undefined ? [] : `${key}=${encodeURIComponent(value)}`))
      .join('&');
    const url = `http://${this.host}/webhdfs/v1${path.split('/').map(encodeURIComponent).join('/')}?${parameters}`;
    try {
      let response = await this.send(method, url, signal);
      const { location } = response.headers;
      if (response.statusCode === 307 && location !== undefined) {
        await textOf(response, place);
        response = await this.send(method, new URL(location, url).href, signal, body);
      } else if (body !== undefined && isSuccess(response)) {
        response.destroy();
        throw notWebHdfs(place, 'a write without asking for its data');
      }
      if (!isSuccess(response))
        throw explained(place, new Refusal(response.statusCode ?? 0, await textOf(response, place)));
      yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      throw error instanceof BackupError ? error : unreachable(place, error);
    }
  }

  close(): void {
    this.agent.destroy();
    this.link.close();
  }

  private send(method: string, url: string, signal: AbortSignal, body?: Uint8Array): Promise<IncomingMessage> {
    const { stallMs } = this.link;
    const headers = body && { 'content-type': 'application/octet-stream' };
    return new Promise((resolve, reject) => {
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
