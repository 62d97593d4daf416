import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { damaged, usage } from '../../util/errors.js';
import type { LinkOptions } from '../remote/link.js';
import { checkedName, standInFor } from '../remote/paths.js';
import { isDesktopFile } from '../desktop-files.js';
import { type ByteRange, type FileWriter, readAll, type Store, UNFINISHED } from '../store.js';
import { type BooleanAnswer, type Scheme, unlessMissing, WebHdfsClient } from './webhdfs-client.js';
import { notDone, refusalOf } from './webhdfs-errors.js';
import { listFolder } from './webhdfs-listing.js';
import { WebHdfsWriter } from './webhdfs-writer.js';

const DEFAULT_PORTS: Readonly<Record<Scheme, number>> = { webhdfs: 9870, swebhdfs: 9871 };
/** HDFS forbids a colon in a name. */
const NAMES = standInFor(':');

/** The folder `[s]webhdfs://[user@]host:port/path`. As with the `hdfs` command, the path is taken literally. */
export function webHdfsStore(location: string, options: LinkOptions = {}): Store {
  const match = /^(s?webhdfs):\/\/([^/?#]+)(\/.*)?$/is.exec(location);
  const server = match && URL.parse(`webhdfs://${match[2]}`);
  // The location is not quoted back, since it may hold a secret.
  if (!server || server.password !== '') {
    throw usage('the HDFS location is not webhdfs://[user@]host:port/path', 'A password does not go in the URL.');
  }
  const scheme = match[1].toLowerCase() as Scheme;
  const host = `${server.hostname}:${server.port || DEFAULT_PORTS[scheme]}`;
  const client = new WebHdfsClient(scheme, host, unescape(server.username) || undefined, options);
  return new WebHdfsStore(client, posix.resolve('/', match.at(3) ?? ''));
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
      if (offset < end) yield* client.read(path, offset, end, signal);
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
      if (
        (
          await client.call<BooleanAnswer>({
            op: 'RENAME',
            path: draft,
            query: { destination: untrimmable(destination) },
          })
        ).boolean
      )
        return true;
      const hadDraft = (await client.call<BooleanAnswer>({ op: 'DELETE', path: draft })).boolean;
      const found = await client.status(destination);
      if (found === undefined) throw notDone(`create ${client.urlOf(destination)}`);
      // If the draft is gone, an attempt whose answer was lost has renamed it, or the winner has cleared it away.
      return !hadDraft && (await readAll(this, name)).equals(bytes);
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
    await this.client.link.call((signal) => this.client.delete(path, signal));
    await this.removeEmptyFoldersAbove(path);
  }

  /** Each write has asked for all that WebHDFS offers by the time that it is answered. */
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
      else if (!isDesktopFile(name)) yield inner + name;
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
    if (!this.isMade) await this.client.link.call((signal) => this.client.makeFolder(this.path, signal));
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
      const folder = posix.dirname(destination);
      if (posix.dirname(path) !== folder) await client.makeFolder(folder, signal);
      if (await this.renameOver(path, destination, signal)) return;
      if ((await client.askStatus(path, signal)) === undefined) {
        // An attempt whose answer was lost has renamed it.
        if (isRepeat && (await client.askStatus(destination, signal))) return;
      } else {
        // HttpFS renames only to a name that is free.
        await client.delete(destination, signal);
        if (await this.renameOver(path, destination, signal)) return;
      }
      throw notDone(`rename ${client.urlOf(path)} to ${posix.basename(destination)}`);
    });
  }

  /** The NameNode answers a success with nothing, and HttpFS, which does not know the option, with a boolean. */
  private async renameOver(path: string, destination: string, signal: AbortSignal): Promise<boolean> {
    const query = { destination: untrimmable(destination), renameoptions: 'OVERWRITE' };
    const answer = await unlessMissing(this.client.ask<Partial<BooleanAnswer>>({ op: 'RENAME', path, query }, signal));
    return answer !== undefined && answer.boolean !== false;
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

/** HttpFS trims the blanks from a parameter, and a slash at the end of a path means nothing. */
function untrimmable(path: string): string {
  return /\s$/.test(path) ? `${path}/` : path;
}
