import type { PackedPlace } from '../read/pack-reader.js';

export interface StoredObject extends PackedPlace {
  readonly crc32: number;
}

const DIGEST_BYTES = 16;
const [PACK_AT, OFFSET_AT, CRC_AT, LENGTH_AT] = [16, 20, 24, 28];
const LENGTH_BYTES = 6;
const ENTRY_BYTES = LENGTH_AT + LENGTH_BYTES;
const FIRST_ENTRIES = 1024;

/** By digest, where things are stored. It takes about 50 bytes for each, where a `Map` would take 200 of the heap. */
export class DigestTable {
  private readonly packs: string[] = [];
  private readonly packNumbers: Map<string, number> = new Map();
  private readonly key: Buffer = Buffer.alloc(DIGEST_BYTES);
  private entries: Buffer = Buffer.alloc(FIRST_ENTRIES * ENTRY_BYTES);
  /** An entry's number from 1, or 0 where there is none. At most half are taken. */
  private slots: Uint32Array = new Uint32Array(2 * FIRST_ENTRIES);
  private count: number = 0;

  get(digest: string): StoredObject | undefined {
    this.key.write(digest, 'hex');
    const number = this.slots[this.slotOf(this.key, 0)];
    if (number === 0) return undefined;
    const { entries } = this;
    const at = (number - 1) * ENTRY_BYTES;
    return {
      pack: this.packs[entries.readUInt32LE(at + PACK_AT)],
      offset: entries.readUInt32LE(at + OFFSET_AT),
      crc32: entries.readUInt32LE(at + CRC_AT),
      length: entries.readUIntLE(at + LENGTH_AT, LENGTH_BYTES),
    };
  }

  /** The first place that is given for a digest stays. */
  add(digest: string, { pack, offset, length, crc32 }: StoredObject): void {
    if (2 * this.count === this.slots.length) this.grow();
    const { entries } = this;
    const at = this.count * ENTRY_BYTES;
    entries.write(digest, at, DIGEST_BYTES, 'hex');
    const slot = this.slotOf(entries, at);
    if (this.slots[slot] !== 0) return;
    const packNumber = this.packNumbers.get(pack) ?? this.packs.push(pack) - 1;
    this.packNumbers.set(pack, packNumber);
    entries.writeUInt32LE(packNumber, at + PACK_AT);
    entries.writeUInt32LE(offset, at + OFFSET_AT);
    entries.writeUInt32LE(crc32, at + CRC_AT);
    entries.writeUIntLE(length, at + LENGTH_AT, LENGTH_BYTES);
    this.slots[slot] = ++this.count;
  }

  /** The slot that has the digest at `start` in `bytes`, or the free one where it belongs. */
  private slotOf(bytes: Buffer, start: number): number {
    const { slots, entries } = this;
    for (let slot = bytes.readUInt32LE(start) % slots.length; ; slot = (slot + 1) % slots.length) {
      const at = (slots[slot] - 1) * ENTRY_BYTES;
      if (at < 0 || bytes.compare(entries, at, at + DIGEST_BYTES, start, start + DIGEST_BYTES) === 0) return slot;
    }
  }

  private grow(): void {
    this.entries = Buffer.concat([this.entries], 2 * this.entries.length);
    this.slots = new Uint32Array(2 * this.slots.length);
    for (let number = 1; number <= this.count; number++)
      this.slots[this.slotOf(this.entries, (number - 1) * ENTRY_BYTES)] = number;
  }
}
