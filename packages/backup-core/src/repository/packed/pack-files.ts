import { createHash } from 'node:crypto';
import { ALL_BYTES, type ByteRanges, bytesIn, commonRanges } from '../../stores/byte-ranges.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import { type ByteRange, type FileWriter, type Store, withChanges } from '../../stores/store.js';
import { collect, drain } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { damaged, hasCode } from '../../util/errors.js';
import { packFile, PACKS, parsePackFile } from './names.js';
import {
  encodeFooter,
  type PackFooter,
  readPackFooter,
  REPOSITORY_DAMAGE_HINT,
  type StoredPack,
  storedRangesIn,
} from './pack-footer.js';

const ZEROS: Buffer = Buffer.alloc(64 << 10);

/** The files of `packs/` by pack, the oldest generation first. That one counts: a later one may be unfinished. */
export type PackListing = ReadonlyMap<string, readonly string[]>;

function packListingOf(names: readonly string[]): PackListing {
  const listing = new Map<string, string[]>();
  const parsed = names.flatMap((name) => {
    const found = parsePackFile(name);
    return found ? [{ ...found, name }] : [];
  });
  parsed.sort((one, other) => one.generation - other.generation);
  for (const { pack, name } of parsed) appendTo(listing, pack, packFile(name));
  return listing;
}

/** The packs and contents files of a repository, beneath any encryption. */
export class PackFiles {
  /** Shows each file as it was written: with no footer, and with zeros where it was trimmed. */
  readonly store: Store;
  /** Of the files that this object has written. */
  writtenBytes: number = 0;
  private readonly opened: Map<string, Promise<StoredPack>> = new Map();
  /** By file. A file never changes, so its footer holds for as long as a listing names it. */
  private readonly footers: Map<string, StoredPack> = new Map();
  private listing: Promise<PackListing> | undefined;

  constructor(private readonly root: Store) {
    this.store = withChanges(root, {
      create: (name) => this.create(name, name),
      put: (name, bytes) => this.put(name, bytes),
      size: async (name) => (await this.open(name)).size,
      read: (name, range) => this.read(name, range),
    });
  }

  /** Lists the packs anew, and forgets which file each is in. */
  list(): Promise<PackListing> {
    this.opened.clear();
    this.listing = collect(this.root.at(PACKS).list()).then(packListingOf);
    return this.listing;
  }

  open(name: string): Promise<StoredPack> {
    const pack = this.opened.get(name) ?? this.find(name);
    this.opened.set(name, pack);
    return pack;
  }

  /** Reads a file whole, and fails unless it is as it was written. Gives it as it then was. */
  async check(name: string, signal: AbortSignal): Promise<StoredPack> {
    const pack = await this.open(name);
    try {
      await drain(this.checkedBytes(pack, signal));
      return pack;
    } catch (error) {
      if (!(await this.wasTrimmedSince(pack, error))) throw error;
      return this.check(name, signal);
    }
  }

  /** Writes the next generation of a pack, with only these bytes, and gives its size. The caller deletes the old one. */
  async trim(pack: StoredPack, trimmed: NonNullable<PackFooter['trimmed']>, signal: AbortSignal): Promise<number> {
    const generation = Math.max(Date.now(), (parsePackFile(pack.file.slice(PACKS.length + 1))?.generation ?? 0) + 1);
    const file = `${pack.name}.${generation}`;
    // New checksums must not be put on damaged bytes.
    await drain(this.checkedBytes(pack, signal));
    const writer = await this.create(file, pack.name, { size: pack.size, trimmed });
    try {
      let position = 0;
      const wanted = placesInFile(pack, trimmed.stored);
      for await (const chunk of this.checkedBytes(pack, signal)) {
        for (const { start, end } of commonRanges(wanted, [{ start: position, end: position + chunk.length }]))
          await writer.write(chunk.subarray(start - position, end - position));
        position += chunk.length;
      }
      await writer.close();
    } catch (error) {
      await writer.abort();
      await this.root.delete(file).catch(() => undefined);
      throw error;
    }
    await this.root.sync();
    return (await readPackFooter(this.root, file, pack.name)).fileBytes;
  }

  private async *checkedBytes(pack: StoredPack, signal: AbortSignal): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    for await (const chunk of this.root.read(pack.file, { start: 0, end: bytesIn(storedRangesIn(pack)) })) {
      signal.throwIfAborted();
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== pack.sha256)
      throw damaged(`${this.root.location}/${pack.file} is damaged: its SHA-256 is wrong`, REPOSITORY_DAMAGE_HINT);
  }

  private async create(file: string, name: string, more: Partial<PackFooter> = {}): Promise<FileWriter> {
    const target = await this.root.create(file);
    const body = new HashingWriter(name, target);
    return {
      write: (bytes) => body.write(bytes),
      close: async () => {
        const footer = encodeFooter({ ...body.record, ...more });
        await target.write(footer);
        await target.close();
        this.writtenBytes += body.size + footer.length;
      },
      abort: () => target.abort(),
    };
  }

  private async put(name: string, bytes: Uint8Array): Promise<void> {
    const footer = encodeFooter({ name, size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') });
    await this.root.put(name, Buffer.concat([bytes, footer]));
    this.writtenBytes += bytes.length + footer.length;
  }

  /** A listing may be older than the file, or than its trimming. */
  private async find(name: string): Promise<StoredPack> {
    if (!name.startsWith(`${PACKS}/`)) return readPackFooter(this.root, name, name);
    const fileIn = (listing: PackListing | undefined): string =>
      listing?.get(name.slice(PACKS.length + 1))?.[0] ?? name;
    const used = this.listing;
    const file = fileIn(await used);
    try {
      const isListed = (await used)?.has(name.slice(PACKS.length + 1));
      const pack = (isListed ? this.footers.get(file) : undefined) ?? (await readPackFooter(this.root, file, name));
      this.footers.set(file, pack);
      return pack;
    } catch (error) {
      if (!hasCode(error, 'DAMAGED') || (await this.root.size(file)) !== undefined) throw error;
      const known = this.listing;
      if (fileIn(await known) !== file) return this.find(name);
      // Only a listing that began after the file had gone shows that nothing has taken its place.
      if (this.listing === known) this.listing = collect(this.root.at(PACKS).list()).then(packListingOf);
      if (fileIn(await this.listing) === file) throw error;
      return this.find(name);
    }
  }

  private async wasTrimmedSince(pack: StoredPack, error: unknown): Promise<boolean> {
    if (!hasCode(error, 'DAMAGED')) return false;
    this.opened.delete(pack.name);
    this.footers.delete(pack.file);
    return (await this.open(pack.name)).file !== pack.file;
  }

  private async *read(name: string, range: ByteRange = ALL_BYTES[0]): AsyncGenerator<Buffer> {
    for (let start = range.start; ;) {
      const pack = await this.open(name);
      try {
        for await (const chunk of this.readFrom(pack, { start, end: Math.min(range.end, pack.size) })) {
          start += chunk.length;
          yield chunk;
        }
        return;
      } catch (error) {
        if (!(await this.wasTrimmedSince(pack, error))) throw error;
      }
    }
  }

  private async *readFrom(pack: StoredPack, range: ByteRange): AsyncGenerator<Buffer> {
    const present = commonRanges(storedRangesIn(pack), [range]);
    let position = range.start;
    for (const part of present) {
      yield* zeros(part.start - position);
      yield* this.root.read(pack.file, placesInFile(pack, [part])[0]);
      position = part.end;
    }
    yield* zeros(range.end - position);
  }
}

/** Where some ranges of the pack as first written lie in its file. It must still have them. */
function placesInFile(pack: PackFooter, wanted: ByteRanges): ByteRange[] {
  const places: ByteRange[] = [];
  let [next, offset] = [0, 0];
  for (const { start, end } of storedRangesIn(pack)) {
    for (; next < wanted.length && wanted[next].end <= end; next++)
      places.push({ start: offset + wanted[next].start - start, end: offset + wanted[next].end - start });
    offset += end - start;
  }
  return places;
}

function* zeros(count: number): Generator<Buffer> {
  for (let left = count; left > 0; left -= ZEROS.length) yield ZEROS.subarray(0, left);
}
