import type { Codec, Pack } from '../../codecs/codecs.js';
import type { ByteReader, ByteWriter } from '../../util/bytes.js';
import { LIMITS } from '../../util/limits.js';

/** On fewer bytes, starting a codec costs more than it saves. */
const FEWEST_PACKED_BYTES = 256;
const PROBE_STRETCH = 1024;
const PROBE_SLOTS = 1 << 12;

const probed = new Int32Array(PROBE_SLOTS);

/** Stores the bytes under `pack`, if one is given and it shrinks them. */
export function writeSection(output: ByteWriter, plain: Uint8Array, pack: Pack | undefined): void {
  const packed = pack && plain.length >= FEWEST_PACKED_BYTES ? pack(plain) : plain;
  const stored = packed.length < plain.length ? packed : plain;
  output.varint(plain.length);
  output.varint(stored.length);
  output.copy(stored);
}

export async function readSection(input: ByteReader, codec: Codec): Promise<Buffer> {
  const plainLength = input.varint(LIMITS.blockBytes);
  const stored = input.take(input.varint(plainLength));
  return stored.length === plainLength ? stored : (await codec.loadUnpack())(stored, plainLength);
}

/**
 * Whether an eighth of the bytes seem to repeat, as those of periodic signals and of equal columns do. It looks only
 * where the low bits of a byte are 10110, which picks the same places in every copy.
 */
export function seemsRepetitive(bytes: Uint8Array): boolean {
  return bytes.length >= PROBE_STRETCH && repeatBalance(bytes) >= 0;
}

function repeatBalance(bytes: Uint8Array): number {
  probed.fill(0);
  let balance = 0;
  for (let at = 0; at < bytes.length - 4; at++) {
    if ((bytes[at] & 31) !== 0b10110) continue;
    const word = bytes[at + 1] | (bytes[at + 2] << 8) | (bytes[at + 3] << 16) | (bytes[at + 4] << 24);
    const slot = Math.imul(word, 0x9e3779b1) >>> 20;
    balance += probed[slot] === word ? 7 : -1;
    probed[slot] = word;
  }
  return balance;
}
