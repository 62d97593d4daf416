import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { damaged, usage } from '../../model/errors.js';
import { UNFINISHED } from '../local-store.js';
import type { LinkOptions } from '../remote/link.js';
import { checkedName, standInFor } from '../remote/paths.js';
import type { ByteRange, FileWriter, Store } from '../store.js';
import { WebHdfsClient } from './webhdfs-client.js';
import { isMissing, refusalOf } from './webhdfs-errors.js';
import { listFolder } from './webhdfs-listing.js';
import { WebHdfsWriter } from './webhdfs-writer.js';

const DEFAULT_PORT = 9870;
const PRIVATE_FOLDER = '700';
/** HDFS forbids a colon in a name. */
const NAMES = standInFor(':');

/** The folder `webhdfs://[user@]host:port/path`. As with the `hdfs` command, the path is taken literally. */
export function webHdfsStore(location: string, options: LinkOptions = {}): Store {
  const match = /^webhdfs:\/\/([^/?#]+)(\/.*)?$/is.exec(location);
  const server = match && URL.parse(`webhdfs://${match[1]}`);
  // The location is not quoted back, since it may hold a secret.
  if (!server || server.password !== '') {
    throw usage('the HDFS location is not webhdfs://[user@]host:port/path', 'A password does not go in the URL.');
  }
  const host = `${server.hostname}:${server.port || DEFAULT_PORT}`;
  const client = new WebHdfsClient(host, unescape(server.username) || undefined, options);
  return new WebHdfsStore(client, posix.resolve('/', match.at(2) ?? ''));
}

class WebHdfsStore implements Store {
  readonly location: string;
  private isMade: boolean = false;

  constructor(
    private readonly client: WebHdfsClient,
    private readonly path: string,
  ) {
    this.location = client.urlOf(path);
  }

  list(): AsyncIterable<string> {
    return this.walk('');
  }

  async folders(): Promise<string[]> {
    const names: string[] = [];
    for await (const { name, isFolder } of this.entries('')) if (isFolder) names.push(name);
    return names;
  }

  async size(name: string): Promise<number | undefined> {
    const status = await this.client.status(this.pathOf(name));
    return status?.type === 'FILE' ? status.length : undefined;
  }

  async *read(name: string, { start, end }: ByteRange = { start: 0, end: Infinity }): AsyncGenerator<Buffer> {
    const { client } = this;
    const path = this.pathOf(name);
    yield* client.link.download(start, async function* (offset, signal) {
      if (offset >= end) return;
      try {
        yield* client.stream(
          { op: 'OPEN', path, query: { offset, length: end < Infinity ? end - offset : undefined } },
          signal,
        );
      } catch (error) {
        // An offset past the end is refused with no exception of its own.
        const isPastEnd = refusalOf(error) && offset >= ((await client.askStatus(path, signal))?.length ?? Infinity);
        if (!isPastEnd || offset === 0) throw error;
      }
    });
  }

  async create(name: string): Promise<FileWriter> {
    const path = this.pathOf(name);
    await this.makeOwnFolder();
    return new WebHdfsWriter(this.client, path);
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    await this.withDraft(name, bytes, (draft, path) => this.replace(draft, path));
  }

  putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean> {
    const { client } = this;
    return this.withDraft(name, bytes, async (draft, destination) => {
      const renamed = await client.call<{ boolean: boolean }>({ op: 'RENAME', path: draft, query: { destination } });
      // If the draft is gone, an attempt whose answer was lost has renamed it.
      if (renamed.boolean || (await client.status(draft)) === undefined) return true;
      await client.call({ op: 'DELETE', path: draft });
      return false;
    });
  }

  async move(from: string, to: string): Promise<void> {
    const [source, destination] = [this.pathOf(from), this.pathOf(to)];
    if ((await this.size(from)) === undefined) throw damaged(`${this.client.urlOf(source)} is missing`);
    if (from === to) return;
    await this.replace(source, destination);
    await this.removeEmptyFoldersAbove(source);
  }

  async delete(name: string): Promise<void> {
    const path = this.pathOf(name);
    await this.client.call({ op: 'DELETE', path });
    await this.removeEmptyFoldersAbove(path);
  }

  /** A write is answered once every replica has it; WebHDFS offers nothing stronger. */
  sync(): Promise<void> {
    return Promise.resolve();
  }

  at(relativePath: string): Store {
    return new WebHdfsStore(this.client, posix.resolve(this.path, NAMES.stored(relativePath)));
  }

  close(): void {
    this.client.close();
  }

  private pathOf(name: string): string {
    return posix.join(this.path, NAMES.stored(checkedName(name, this.location)));
  }

  private async *walk(inner: string): AsyncGenerator<string> {
    for await (const { name, isFolder } of this.entries(inner)) {
      if (isFolder) yield* this.walk(`${inner}${name}/`);
      else yield inner + name;
    }
  }

  private async *entries(inner: string): AsyncGenerator<{ name: string; isFolder: boolean }> {
    const path = posix.resolve(this.path, NAMES.stored(inner));
    for await (const { pathSuffix, type } of listFolder(this.client, path)) {
      if (pathSuffix === '') throw usage(`${this.client.urlOf(path)} is a file`, 'Give the path of a folder.');
      yield { name: NAMES.given(pathSuffix), isFolder: type === 'DIRECTORY' };
    }
  }

  /** Left to the first file, the folder would be open to all. */
  private async makeOwnFolder(): Promise<void> {
    if (!this.isMade) await this.client.call({ op: 'MKDIRS', path: this.path, query: { permission: PRIVATE_FOLDER } });
    this.isMade = true;
  }

  /** Writes `bytes` under a passing name, from which `install` renames them. */
  private async withDraft<T>(
    name: string,
    bytes: Uint8Array,
    install: (draft: string, path: string) => Promise<T>,
  ): Promise<T> {
    const draft = `${name}.${randomUUID()}${UNFINISHED}`;
    const path = this.pathOf(name);
    const writer = await this.create(draft);
    try {
      await writer.write(bytes);
      await writer.close();
      return await install(this.pathOf(draft), path);
    } catch (error) {
      await this.delete(draft).catch(() => undefined);
      throw error;
    }
  }

  private replace(path: string, destination: string): Promise<void> {
    const { client } = this;
    return client.link.call(async (signal, isRepeat) => {
      if (posix.dirname(path) !== posix.dirname(destination)) {
        await client.ask(
          { op: 'MKDIRS', path: posix.dirname(destination), query: { permission: PRIVATE_FOLDER } },
          signal,
        );
      }
      try {
        await client.ask({ op: 'RENAME', path, query: { destination, renameoptions: 'OVERWRITE' } }, signal);
      } catch (error) {
        const wasRenamedBefore = isRepeat && isMissing(error) && (await client.askStatus(path, signal)) === undefined;
        if (!wasRenamedBefore) throw error;
      }
    });
  }

  /** Other stores have no empty folders, so this one keeps none inside itself. */
  private async removeEmptyFoldersAbove(path: string): Promise<void> {
    try {
      for (let folder = posix.dirname(path); folder !== this.path; folder = posix.dirname(folder)) {
        await this.client.call({ op: 'DELETE', path: folder, query: { recursive: false } });
      }
    } catch (error) {
      if (refusalOf(error)?.exception !== 'PathIsNotEmptyDirectoryException') throw error;
    }
  }
}
