import type { HeldFile } from '../../../model/server-file.js';
import { localStore } from '../../../stores/local-store.js';
import { readAll, type Store } from '../../../stores/store.js';
import { collect } from '../../../util/async.js';
import { hasCode, unlessCode } from '../../../util/errors.js';
import { fingerprint } from '../../../util/fingerprint.js';
import { faultFinder, listSchema, objectSchema } from '../../../util/json-schema.js';
import type { Warn } from '../../../util/warnings.js';
import { packJson, unpackJson } from '../json-files.js';
import { contentsFile, parsePackFile } from '../names.js';
import type { PackFiles, PackListing } from '../pack-files.js';
import type { PackedRepository } from '../packed-repository.js';
import { COUNT_SCHEMA } from '../uses.js';

export type ContentsEntry = readonly [digest: string, offset: number, length: number, crc32: number];

/** What a later backup must know of a pack in order to use it. No restore needs it. */
export interface PackContents {
  /** A fingerprint of the keys that open the pack. Empty if it is not encrypted. */
  readonly readers: string;
  readonly hasTwin: boolean;
  readonly entries: ContentsEntry[];
  /** The server's files that had arrived when it was written, whichever pack they are in. */
  readonly serverFiles: HeldFile[];
}

const faultOfContents = faultFinder(
  objectSchema({
    readers: { type: 'string' },
    hasTwin: { type: 'boolean' },
    entries: listSchema({
      type: 'array',
      minItems: 4,
      items: [{ type: 'string' }, COUNT_SCHEMA, COUNT_SCHEMA, COUNT_SCHEMA],
    }),
    serverFiles: listSchema({ type: 'object' }),
  }),
);

/** The contents files of a repository. A job with only a public key cannot read them, so a local cache has copies. */
export class ContentsFiles {
  private hasWarned: boolean = false;

  private constructor(
    private readonly packs: Store,
    private readonly canRead: boolean,
    readonly readers: string,
    private readonly cache: Store | undefined,
    private readonly warn: Warn,
  ) {}

  static async open(repository: PackedRepository, cacheHome: string | undefined, warn: Warn): Promise<ContentsFiles> {
    const keys = await repository.keys();
    const canRead = await repository.canRead();
    const home = keys && cacheHome !== undefined ? localStore(cacheHome) : undefined;
    if (!canRead && !home) warn('REPEATED', 'with a public key and no cache folder, every block is stored again');
    const cache = home?.at(fingerprint(repository.location));
    return new ContentsFiles(await repository.packs(), canRead, keys?.readers ?? '', cache, warn);
  }

  /** Undefined if they are lost, or the pack is for other keys. That costs only space. */
  async read(pack: string): Promise<PackContents | undefined> {
    const load = (store: Store, name: string): Promise<PackContents | undefined> =>
      readAll(store, name)
        .then((bytes) => unpackJson(bytes, name, faultOfContents) as PackContents)
        .catch(unlessCode('DAMAGED', 'ACCESS', 'STORAGE'));
    let contents = this.cache && (await load(this.cache, pack));
    if (!contents && this.canRead) contents = await load(this.packs, contentsFile(pack));
    if (!contents || contents.readers === this.readers) return contents;
    this.warn(
      'REPEATED',
      'earlier backups are for other keys, so all is stored again, and the old keys do not open this one',
    );
    return undefined;
  }

  /** Call once the pack is synced. */
  async write(pack: string, contents: PackContents): Promise<void> {
    const bytes = packJson(contents);
    await this.packs.put(contentsFile(pack), bytes);
    await this.inCache((cache) => cache.put(pack, bytes));
  }

  /** Lists the packs, and drops from the cache those that are gone. */
  async listPacks(files: PackFiles): Promise<PackListing> {
    // The cache first, since another job may be adding to both.
    const cached = (await this.inCache((cache) => collect(cache.list()))) ?? [];
    const listing = await files.list();
    for (const name of cached)
      if (parsePackFile(name) && !listing.has(name)) await this.inCache((cache) => cache.delete(name));
    return listing;
  }

  private async inCache<T>(use: (cache: Store) => Promise<T>): Promise<T | undefined> {
    try {
      return this.cache && (await use(this.cache));
    } catch (error) {
      if (!hasCode(error, 'STORAGE')) throw error;
      if (!this.hasWarned && !this.canRead)
        this.warn(
          'UNPROTECTED',
          `the cache does not work, so the next backup stores these blocks again: ${error.message}`,
        );
      this.hasWarned = true;
      return undefined;
    }
  }
}
