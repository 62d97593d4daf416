import { PartBuffer } from '../part-buffer.js';
import { changed, newHeader, type Recipient } from './header.js';
import { seal, TAG_BYTES, unseal } from './primitives.js';

export const CHUNK_BYTES = 64 * 1024;
export const SEALED_CHUNK_BYTES = CHUNK_BYTES + TAG_BYTES;

/** Makes one age file, piece by piece. */
export class Encryptor {
  private readonly waiting: PartBuffer = new PartBuffer();
  private readonly output: Buffer[];
  private readonly key: Buffer;
  private index: number = 0;

  constructor(recipients: readonly Recipient[]) {
    const { bytes, payloadKey } = newHeader(recipients);
    this.output = [bytes];
    this.key = payloadKey;
  }

  /** The file's next bytes, if `plain` fills a chunk. A full chunk waits until it is known not to be the last. */
  update(plain: Uint8Array): Buffer | undefined {
    this.waiting.add(plain);
    if (this.waiting.length <= CHUNK_BYTES) return undefined;
    while (this.waiting.length > CHUNK_BYTES) this.sealChunk(this.waiting.take(CHUNK_BYTES), false);
    return Buffer.concat(this.output.splice(0));
  }

  final(): Buffer {
    this.sealChunk(this.waiting.take(), true);
    return Buffer.concat(this.output.splice(0));
  }

  private sealChunk(plain: Buffer, isLast: boolean): void {
    this.output.push(...seal(this.key, nonceOf(this.index++, isLast), plain));
  }
}

export function encrypt(recipients: readonly Recipient[], plain: Uint8Array): Buffer {
  const encryptor = new Encryptor(recipients);
  const start = encryptor.update(plain);
  return start === undefined ? encryptor.final() : Buffer.concat([start, encryptor.final()]);
}

/** Opens the chunks of one age file, from the one numbered `index` on. Nothing is given out before it is checked. */
export class Decryptor {
  private readonly waiting: PartBuffer = new PartBuffer();

  constructor(
    private readonly key: Buffer,
    private readonly place: string,
    private index: number = 0,
  ) {}

  /** The chunks that `sealed` completes and that at least one more byte follows. */
  *update(sealed: Buffer): Generator<Buffer> {
    this.waiting.add(sealed);
    while (this.waiting.length > SEALED_CHUNK_BYTES) yield this.openChunk(this.waiting.take(SEALED_CHUNK_BYTES), false);
  }

  /** What is left, with `rest`, which must be the file's last chunk. */
  final(rest?: Buffer): Buffer {
    if (rest) this.waiting.add(rest);
    return this.openChunk(this.waiting.take(), true);
  }

  private openChunk(sealed: Buffer, isLast: boolean): Buffer {
    const plain = unseal(this.key, nonceOf(this.index, isLast), sealed);
    if (plain === undefined || (plain.length === 0 && this.index > 0)) throw changed(this.place);
    this.index++;
    return plain;
  }
}

/** How many bytes so many sealed ones hold. */
export function plainLength(sealedLength: number, place: string): number {
  const chunks = Math.ceil(sealedLength / SEALED_CHUNK_BYTES);
  if (chunks <= 0 || sealedLength - (chunks - 1) * SEALED_CHUNK_BYTES < TAG_BYTES) throw changed(place);
  return sealedLength - chunks * TAG_BYTES;
}

function nonceOf(index: number, isLast: boolean): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUIntBE(index, 5, 6);
  nonce[11] = Number(isLast);
  return nonce;
}
