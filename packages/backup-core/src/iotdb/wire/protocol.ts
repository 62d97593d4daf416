import type { ByteReader, ByteWriter } from '../../util/bytes.js';

/** A `true` or a `false` is a field's type and its value in one. */
export type WireType =
  'bool' | 'true' | 'false' | 'byte' | 'i16' | 'i32' | 'i64' | 'double' | 'binary' | 'struct' | 'map' | 'set' | 'list';

export interface MessageHead {
  readonly kind: number;
  readonly name: string;
  readonly sequence: number;
}

export interface FieldHead {
  readonly type: WireType;
  readonly id: number;
}

export interface ItemsHead {
  /** Of a list's items, or of a map's keys and values. */
  readonly types: readonly WireType[];
  readonly count: number;
}

/** Ends a structure, in either protocol. */
export const STOP = 0;

/** How one of Thrift's protocols spells numbers, and what stands before a message, a field or some items. */
export interface Protocol {
  /** Begins each message. */
  readonly mark: number;
  readonly write: ProtocolWriting;
  readonly read: ProtocolReading;
}

interface ProtocolWriting {
  message(out: ByteWriter, head: MessageHead): void;
  field(out: ByteWriter, head: FieldHead, previousId: number): void;
  items(out: ByteWriter, head: ItemsHead): void;
  size(out: ByteWriter, bytes: number): void;
  i16(out: ByteWriter, value: number): void;
  i32(out: ByteWriter, value: number): void;
  i64(out: ByteWriter, value: bigint): void;
}

interface ProtocolReading {
  message(input: ByteReader): MessageHead;
  /** Undefined at the end of a structure. */
  field(input: ByteReader, previousId: number): FieldHead | undefined;
  items(input: ByteReader, isMap: boolean): ItemsHead;
  size(input: ByteReader): number;
  i16(input: ByteReader): number;
  i32(input: ByteReader): number;
  i64(input: ByteReader): bigint;
  double(input: ByteReader): number;
}

/** Makes the reverse of a protocol's table of codes. Of two types with one code, it gives the earlier. */
export function typeFinder(codes: Readonly<Record<WireType, number>>): (input: ByteReader, code: number) => WireType {
  const types: (WireType | undefined)[] = [];
  for (const [type, code] of Object.entries(codes)) types[code] ??= type as WireType;
  return (input, code) => {
    const type = types[code];
    if (type === undefined) throw input.errorFor(`the unknown type ${code}`);
    return type;
  };
}
