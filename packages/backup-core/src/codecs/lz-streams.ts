// snappyjs and lz4js trust their input: on a bad stream they return wrong bytes, or loop. These walks vet it first.

/** The length that a raw Snappy stream unpacks to; undefined if it is malformed or declares another. */
export function measureSnappy(packed: Uint8Array): number | undefined {
  let at = 0;
  let declared = 0;
  do {
    if (at === 5 || at === packed.length) return undefined;
    declared += (packed[at] & 127) * 128 ** at;
  } while (packed[at++] > 127);
  let length = 0;
  while (at < packed.length) {
    const tag = packed[at++];
    const kind = tag & 3;
    const size = tag >>> 2;
    const operandBytes = kind === 0 ? Math.max(0, size - 59) : 1 << (kind - 1);
    if (at + operandBytes > packed.length) return undefined;
    let operand = 0;
    for (let index = operandBytes - 1; index >= 0; index--) operand = operand * 256 + packed[at + index];
    at += operandBytes;
    if (kind === 0) {
      const literals = (size < 60 ? size : operand) + 1;
      at += literals;
      length += literals;
    } else {
      const distance = kind === 1 ? operand + (tag >>> 5) * 256 : operand;
      if (distance === 0 || distance > length) return undefined;
      length += kind === 1 ? (size & 7) + 4 : size + 1;
    }
  }
  return at === packed.length && length === declared ? length : undefined;
}

export interface Lz4Measures {
  readonly plainLength: number;
  /** Where the closing run of literals starts, in the block and in the plain bytes. */
  readonly lastToken: number;
  readonly matchedUpTo: number;
}

/** Undefined if the LZ4 block is malformed. */
export function measureLz4(packed: Uint8Array): Lz4Measures | undefined {
  let at = 0;
  const extend = (count: number): number => {
    for (let more = count === 15; more; more = packed[at++] === 255) count += packed[at];
    return count;
  };
  // A count that runs off the end is NaN, which fails every comparison below.
  for (let length = 0; at < packed.length;) {
    const lastToken = at++;
    const literals = extend(packed[lastToken] >>> 4);
    at += literals;
    if (at === packed.length) return { plainLength: length + literals, lastToken, matchedUpTo: length };
    const distance = packed[at++] + packed[at++] * 256;
    if (!(distance > 0 && distance <= length + literals)) return undefined;
    length += literals + extend(packed[lastToken] & 15) + 4;
  }
  return undefined;
}
