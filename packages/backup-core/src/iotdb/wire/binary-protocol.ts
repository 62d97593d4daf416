import { type Protocol, STOP, typeFinder, type WireType } from './protocol.js';

const VERSION_1 = 0x8001;
const CODES: Readonly<Record<WireType, number>> = {
  bool: 2,
  true: 2,
  false: 2,
  byte: 3,
  double: 4,
  i16: 6,
  i32: 8,
  i64: 10,
  binary: 11,
  struct: 12,
  map: 13,
  set: 14,
  list: 15,
};
const typeOf = typeFinder(CODES);

/** What a server speaks unless it is told otherwise. */
export const BINARY_PROTOCOL: Protocol = {
  mark: VERSION_1 >> 8,
  write: {
    message(out, { kind, name, sequence }) {
      out.int((VERSION_1 << 16) | kind);
      out.int(Buffer.byteLength(name));
      out.utf8(name);
      out.int(sequence);
    },
    field(out, { type, id }) {
      out.byte(CODES[type]);
      out.short(id);
      if (type === 'true' || type === 'false') out.byte(Number(type === 'true'));
    },
    items(out, { types, count }) {
      for (const type of types) out.byte(CODES[type]);
      out.int(count);
    },
    size: (out, bytes) => out.int(bytes),
    i16: (out, value) => out.short(value),
    i32: (out, value) => out.int(value),
    i64: (out, value) => out.long(value),
  },
  read: {
    message(input) {
      const word = input.int();
      if (word >>> 16 !== VERSION_1) throw input.errorFor('an unknown version');
      return { kind: word & 0xff, name: input.take(input.int()).toString(), sequence: input.int() };
    },
    field(input) {
      const code = input.byte();
      return code === STOP ? undefined : { type: typeOf(input, code), id: input.short() };
    },
    items: (input, isMap) => ({
      types: [...input.take(isMap ? 2 : 1)].map((code) => typeOf(input, code)),
      count: input.int() >>> 0,
    }),
    size: (input) => input.int(),
    i16: (input) => input.short(),
    i32: (input) => input.int(),
    i64: (input) => input.long(),
    double: (input) => input.double(),
  },
};
