import { posix } from 'node:path';
import { BackupError, damaged, hasCode } from '../../util/errors.js';
import { type ByteRange, type Encryption, type FileWriter, readAll, type Store } from '../store.js';
import { type AgeHeader, changed, MOST_HEADER_BYTES, parseHeader } from './header.js';
import { Keyring, type Keys } from './keyring.js';
import { WRAPPED_KEY_FILE } from './markers.js';
import { CHUNK_BYTES, Decryptor, encrypt, Encryptor, plainLength, SEALED_CHUNK_BYTES } from './payload.js';

/** Holds the header of a file with up to nine recipients. */
const USUAL_HEADER_BYTES = 1024;
const REMEMBERED_FILES = 256;
const WITNESSES = 8;

/** Where a file's chunks start, and their key. */
interface Payload {
  readonly offset: number;
  readonly key: Buffer;
}

/** Keeps each file of `store` as an age v1 file of the same name. Sizes and ranges are those of the plain bytes. */
export function ageStore(store: Store, keys: Keys): Store {
  return new AgeStore(store, new Keyring(store, keys), '.');
}

class AgeStore implements Store {
  readonly location: string;
  readonly encryption: Encryption;
  /** Spares the ranged reads of one file a request each for its header. */
  private readonly payloads: Map<string, Payload> = new Map();

  constructor(
    private readonly unencrypted: Store,
    private readonly keyring: Keyring,
    private readonly folder: string,
    readers: Keys = keyring.readers,
  ) {
    this.location = unencrypted.location;
    // What is set aside from a shared folder opens with the job's own keys, and not with those that they unwrap there.
    const shared = (store: Store, keys: Keys): Store => new AgeStore(store, new Keyring(store, keys), '.', readers);
    this.encryption = {
      beneath: unencrypted,
      readingBack: () => new AgeStore(unencrypted, keyring.readingBack(), folder),
      forReaders: (store) => ageStore(store, readers),
      hasIdentity: keyring.hasIdentity,
      shared: async (keyFolder, isWriting) =>
        (await import('./shared-keys.js')).openSharedKeys(keyFolder, shared, keyring.given, isWriting),
      keepsKeyInFolder: keyring.keepsKeyInFolder,
    };
  }

  /** Without the wrapped key, also on its way in, as when shards start together. */
  async *list(): AsyncGenerator<string> {
    for await (const name of this.unencrypted.list())
      if (!posix.basename(name).startsWith(WRAPPED_KEY_FILE)) yield name;
  }

  folders(): Promise<string[]> {
    return this.unencrypted.folders();
  }

  async size(name: string): Promise<number | undefined> {
    const size = await this.unencrypted.size(name);
    return size === undefined ? undefined : plainLength(size - (await this.headerOf(name)).length, this.placeOf(name));
  }

  read(name: string, range?: ByteRange): AsyncIterable<Buffer> {
    return range === undefined ? this.readWhole(name) : this.readRange(name, range);
  }

  async create(name: string): Promise<FileWriter> {
    const encryptor = new Encryptor(await this.keyring.recipientsAt(this.folder));
    const writer = await this.unencrypted.create(name);
    return {
      async write(bytes) {
        const sealed = encryptor.update(bytes);
        if (sealed) await writer.write(sealed);
      },
      async close() {
        await writer.write(encryptor.final());
        await writer.close();
      },
      abort: () => writer.abort(),
    };
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    return this.unencrypted.put(name, encrypt(await this.keyring.recipientsAt(this.folder), bytes));
  }

  async putIfAbsent(name: string, bytes: Uint8Array): Promise<boolean> {
    return this.unencrypted.putIfAbsent(name, encrypt(await this.keyring.recipientsAt(this.folder), bytes));
  }

  move(from: string, to: string): Promise<void> {
    return this.unencrypted.move(from, to);
  }

  delete(name: string): Promise<void> {
    return this.unencrypted.delete(name);
  }

  sync(): Promise<void> {
    return this.unencrypted.sync();
  }

  at(relativePath: string): Store {
    const folder = posix.join(this.folder, relativePath).replace(/\/$/, '');
    return new AgeStore(this.unencrypted.at(relativePath), this.keyring, folder);
  }

  close(): void {
    this.unencrypted.close?.();
  }

  private placeOf(name: string): string {
    return `${this.location}/${name}`;
  }

  private async *readWhole(name: string): AsyncGenerator<Buffer> {
    const place = this.placeOf(name);
    let start: Buffer = Buffer.alloc(0);
    let decryptor: Decryptor | undefined;
    for await (let sealed of this.unencrypted.read(name)) {
      if (decryptor === undefined) {
        start = start.length === 0 ? sealed : Buffer.concat([start, sealed]);
        const header = parseHeader(start, place);
        if (header === undefined) continue;
        decryptor = new Decryptor(await this.payloadKeyOf(name, header), place);
        sealed = start.subarray(header.length);
      }
      yield* decryptor.update(sealed);
    }
    if (decryptor === undefined) throw changed(place);
    const last = decryptor.final();
    if (last.length > 0) yield last;
  }

  private async *readRange(name: string, range: ByteRange): AsyncGenerator<Buffer> {
    if (range.start >= range.end) return;
    const remembered = this.payloads.get(name);
    if (remembered) {
      let hasOpened = false;
      try {
        for await (const plain of this.readChunks(name, remembered, range)) {
          hasOpened = true;
          yield plain;
        }
        return;
      } catch (error) {
        // A file that has been replaced since has another key.
        if (hasOpened || !hasCode(error, 'DAMAGED')) throw error;
      }
    }
    const header = await this.headerOf(name);
    const payload = { offset: header.length, key: await this.payloadKeyOf(name, header) };
    if (this.payloads.size >= REMEMBERED_FILES) this.payloads.clear();
    this.payloads.set(name, payload);
    yield* this.readChunks(name, payload, range);
  }

  private async *readChunks(name: string, payload: Payload, { start, end }: ByteRange): AsyncGenerator<Buffer> {
    const first = Math.floor(start / CHUNK_BYTES);
    const decryptor = new Decryptor(payload.key, this.placeOf(name), first);
    // One more byte tells whether the last chunk wanted is the file's last, which its nonce depends on.
    const sealedRange = {
      start: payload.offset + first * SEALED_CHUNK_BYTES,
      end: payload.offset + Math.ceil(end / CHUNK_BYTES) * SEALED_CHUNK_BYTES + 1,
    };
    let position = first * CHUNK_BYTES;
    function* wanted(plain: Buffer): Generator<Buffer> {
      const part = plain.subarray(Math.max(0, start - position), Math.min(plain.length, end - position));
      position += plain.length;
      if (part.length > 0) yield part;
    }
    let received = 0;
    for await (const sealed of this.unencrypted.read(name, sealedRange)) {
      received += sealed.length;
      for (const plain of decryptor.update(sealed)) yield* wanted(plain);
    }
    if (received === 0 && first > 0) await this.checkEnding(name, payload);
    else if (position < end) yield* wanted(decryptor.final());
  }

  /** A range past the end is empty only if the file was not cut short of it. */
  private async checkEnding(name: string, { offset, key }: Payload): Promise<void> {
    const end = (await this.unencrypted.size(name)) ?? 0;
    const last = Math.max(0, Math.ceil((end - offset) / SEALED_CHUNK_BYTES) - 1);
    const sealed = await readAll(this.unencrypted, name, { start: offset + last * SEALED_CHUNK_BYTES, end });
    new Decryptor(key, this.placeOf(name), last).final(sealed);
  }

  private async headerOf(name: string): Promise<AgeHeader> {
    for (const end of [USUAL_HEADER_BYTES, MOST_HEADER_BYTES]) {
      const header = parseHeader(await readAll(this.unencrypted, name, { start: 0, end }), this.placeOf(name));
      if (header) return header;
    }
    throw changed(this.placeOf(name));
  }

  private async payloadKeyOf(name: string, header: AgeHeader): Promise<Buffer> {
    const fileKey = await this.keyring.fileKeyAt(this.folder, header.stanzas);
    if (fileKey) return header.payloadKey(fileKey);
    const place = this.placeOf(name);
    if (await this.opensOthersBeside(name)) {
      throw damaged(
        `${place} was changed, or encrypted to another key than the files beside it`,
        'Use another copy of the backup.',
      );
    }
    throw new BackupError('ACCESS', `${place} is encrypted, and ${this.keyring.complaint}`, {
      hint: 'Give the identity or the passphrase that the backup was made for.',
    });
  }

  /** In one file alone, a changed header looks just like a wrong key. */
  private async opensOthersBeside(name: string): Promise<boolean> {
    let asked = 0;
    for await (const other of this.list()) {
      if (other === name || posix.dirname(other) !== posix.dirname(name)) continue;
      const header = await this.headerOf(other).catch(() => undefined);
      if (header && (await this.keyring.fileKeyAt(this.folder, header.stanzas))) return true;
      if (++asked === WITNESSES) break;
    }
    return false;
  }
}
