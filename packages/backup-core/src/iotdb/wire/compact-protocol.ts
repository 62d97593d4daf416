import type { ByteReader, ByteWriter } from '../../util/bytes.js';
import { type Protocol, STOP, typeFinder, type WireType } from './protocol.js';

const MARK = 0x82;
const VERSION = 1;
/** A message's kind shares a byte with the version, which has this many bits. */
const VERSION_BITS = 5;
/** A type takes half a byte. The other half holds a step from the previous id, or a count, if that fits. */
const HALF = 15;
const CODES: Readonly<Record<WireType, number>> = {
  true: 1,
  false: 2,
  bool: 1,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  set: 10,
  map: 11,
  struct: 12,
};
const typeOf = typeFinder(CODES);

/** What a server speaks with `dn_rpc_thrift_compression_enable=true`. */
export const COMPACT_PROTOCOL: Protocol = {
  mark: MARK,
  write: {
    message(out, { kind, name, sequence }) {
      out.byte(MARK);
      out.byte((kind << VERSION_BITS) | VERSION);
      out.varint(sequence);
      out.varint(Buffer.byteLength(name));
      out.utf8(name);
    },
    field(out, { type, id }, previousId) {
      const step = id - previousId;
      const fits = step > 0 && step <= HALF;
      out.byte((fits ? step << 4 : 0) | CODES[type]);
      if (!fits) out.signedVarint(id);
    },
    items(out, { types, count }) {
      if (types.length === 1) {
        out.byte((Math.min(count, HALF) << 4) | CODES[types[0]]);
        if (count >= HALF) out.varint(count);
      } else {
        out.varint(count);
        if (count > 0) out.byte((CODES[types[0]] << 4) | CODES[types[1]]);
      }
    },
    size: (out, bytes) => out.varint(bytes),
    i16: (out, value) => out.signedVarint(value),
    i32: (out, value) => out.signedVarint(value),
    i64: writeLong,
  },
  read: {
    message(input) {
      input.skip(1);
      const byte = input.byte();
      if (byte % (1 << VERSION_BITS) !== VERSION) throw input.errorFor('an unknown version');
      const sequence = input.varint();
      return { kind: byte >> VERSION_BITS, sequence, name: input.take(input.varint()).toString() };
    },
    field(input, previousId) {
      const byte = input.byte();
      if (byte === STOP) return undefined;
      return { type: typeOf(input, byte & HALF), id: byte > HALF ? previousId + (byte >> 4) : input.signedVarint() };
    },
    items(input, isMap) {
      if (isMap) {
        const count = input.varint();
        if (count === 0) return { types: [], count };
        const byte = input.byte();
        return { types: [itemTypeOf(input, byte >> 4), itemTypeOf(input, byte & HALF)], count };
      }
      const byte = input.byte();
      return { types: [itemTypeOf(input, byte & HALF)], count: byte >> 4 === HALF ? input.varint() : byte >> 4 };
    },
    size: (input) => input.varint(),
    i16: (input) => input.signedVarint(),
    i32: (input) => input.signedVarint(),
    i64: readLong,
    double: (input) => input.view.getFloat64(input.skip(8), true),
  },
};

/** An item has no head of its own to hold a truth value, so that takes a byte. */
function itemTypeOf(input: ByteReader, code: number): WireType {
  const type = typeOf(input, code);
  return type === 'true' || type === 'false' ? 'bool' : type;
}

/** As `signedVarint`, for all 64 bits. */
function writeLong(out: ByteWriter, value: bigint): void {
  let folded = (value << 1n) ^ (value >> 63n);
  for (; folded > 127n; folded >>= 7n) out.byte(Number(folded & 127n) | 128);
  out.byte(Number(folded));
}

function readLong(input: ByteReader): bigint {
  for (let folded = 0n, shift = 0n; shift < 64n; shift += 7n) {
    const byte = input.byte();
    folded |= BigInt(byte & 127) << shift;
    if (byte < 128) return BigInt.asIntN(64, (folded >> 1n) ^ -(folded & 1n));
  }
  throw input.errorFor('a number out of range');
}
