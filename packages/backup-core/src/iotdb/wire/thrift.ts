import { ByteReader, ByteWriter } from '../../util/bytes.js';
import { sumOf } from '../../util/collections.js';
import { BackupError } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';

/** Thrift's binary protocol, with 64-bit integers as bigints and binary fields as views. */

const STOP = 0;
const BOOL = 2;
const BYTE = 3;
const DOUBLE = 4;
const I16 = 6;
const I32 = 8;
const I64 = 10;
const BINARY = 11;
const STRUCT = 12;
const MAP = 13;
const SET = 14;
const LIST = 15;
const VERSION_1 = 0x8001;
/** Bytes from this size up go to the socket as they are, not copied. */
const LARGE_BYTES = 16 * 1024;
const SMALL_BUFFER_BYTES = 512;

export const MESSAGE = { call: 1, reply: 2, exception: 3 } as const;

/** A value to send. */
export interface Field {
  readonly type: number;
  write(out: MessageWriter): void;
}

/** By field id. An undefined field is left out. */
export type Fields = Readonly<Record<number, Field | undefined>>;

/** A value received. A map arrives as a list of [key, value] lists. */
export type Received = boolean | number | bigint | Buffer | Received[] | Struct;

export interface Struct {
  readonly [id: number]: Received | undefined;
}

export interface Message {
  readonly kind: number;
  readonly name: string;
  readonly sequence: number;
  readonly body: Struct;
}

class MessageWriter extends ByteWriter {
  private readonly pieces: Uint8Array[] = [];

  sized(value: string | Uint8Array | readonly Uint8Array[]): void {
    const parts = typeof value === 'string' || 'byteLength' in value ? [value] : value;
    this.int(sumOf(parts, (part) => Buffer.byteLength(part)));
    for (const part of parts) this.part(part);
  }

  private part(value: string | Uint8Array): void {
    const length = Buffer.byteLength(value);
    if (typeof value !== 'string' && length >= LARGE_BYTES) {
      this.endPiece(SMALL_BUFFER_BYTES);
      this.pieces.push(value);
      return;
    }
    // Growing would copy all that came before.
    if (this.length + length > this.bytes.length) this.endPiece(4 * LARGE_BYTES);
    if (typeof value === 'string') this.utf8(value);
    else this.copy(value);
  }

  finish(): Uint8Array[] {
    return [...this.pieces, this.written()];
  }

  private endPiece(nextCapacity: number): void {
    this.pieces.push(this.take());
    this.resize(nextCapacity);
  }
}

function listOf<T>(itemType: number, items: readonly T[], field: (item: T) => Field): Field {
  return {
    type: LIST,
    write(out) {
      out.byte(itemType);
      out.int(items.length);
      for (const item of items) field(item).write(out);
    },
  };
}

/** Makers of fields. */
export const thrift = {
  bool: (value: boolean): Field => ({ type: BOOL, write: (out) => out.byte(Number(value)) }),
  byte: (value: number): Field => ({ type: BYTE, write: (out) => out.byte(value) }),
  i16: (value: number): Field => ({ type: I16, write: (out) => out.short(value) }),
  i32: (value: number): Field => ({ type: I32, write: (out) => out.int(value) }),
  i64: (value: bigint): Field => ({ type: I64, write: (out) => out.long(value) }),
  /** A string or binary field. */
  bytes: (value: string | Uint8Array): Field => ({ type: BINARY, write: (out) => out.sized(value) }),
  /** A binary field of these parts end to end. Large ones are not copied. */
  joined: (parts: readonly Uint8Array[]): Field => ({ type: BINARY, write: (out) => out.sized(parts) }),
  struct: (fields: Fields): Field => ({
    type: STRUCT,
    write(out) {
      for (const [id, field] of Object.entries(fields)) {
        if (!field) continue;
        out.byte(field.type);
        out.short(Number(id));
        field.write(out);
      }
      out.byte(STOP);
    },
  }),
  map: (entries: Readonly<Record<string, string>>): Field => ({
    type: MAP,
    write(out) {
      const pairs = Object.entries(entries);
      out.byte(BINARY);
      out.byte(BINARY);
      out.int(pairs.length);
      for (const text of pairs.flat()) out.sized(text);
    },
  }),
  byteList: (items: readonly number[]): Field => listOf(BYTE, items, thrift.byte),
  i32List: (items: readonly number[]): Field => listOf(I32, items, thrift.i32),
  bytesList: (items: readonly (string | Uint8Array)[]): Field => listOf(BINARY, items, thrift.bytes),
  mapList: (items: readonly Readonly<Record<string, string>>[]): Field => listOf(MAP, items, thrift.map),
  listList: (lists: readonly Field[]): Field => listOf(LIST, lists, (list) => list),
};

/** A whole frame, in pieces. */
export function encodeMessage(kind: number, name: string, sequence: number, fields: Fields): Uint8Array[] {
  const out = new MessageWriter(SMALL_BUFFER_BYTES);
  out.int((VERSION_1 << 16) | kind);
  out.sized(name);
  out.int(sequence);
  thrift.struct(fields).write(out);
  const pieces = out.finish();
  const length = Buffer.alloc(4);
  length.writeUInt32BE(pieces.reduce((sum, piece) => sum + piece.length, 0));
  return [length, ...pieces];
}

/** The peer does not speak IoTDB's protocol, so asking again will not help. */
export class ProtocolError extends BackupError {
  constructor(what: string) {
    super('CONNECTION', `the reply is not one of IoTDB's: ${what}`, {
      hint: 'Check that -p is the RPC port (6667 by default), and whether the server wants --tls.',
    });
  }
}

function malformedField(fault: string): ProtocolError {
  return new ProtocolError(`a field has ${fault}`);
}

/** A reader of bytes that a server sent. */
export function wireReader(bytes: Buffer): ByteReader {
  return new ByteReader(bytes, malformedField);
}

/** Bounds the objects that one frame can make us hold. */
const MOST_VALUES = 1 << 22;

/** `frame` is without its length. */
export function decodeMessage(frame: Buffer): Message {
  const input = wireReader(frame);
  let values = 0;

  function value(type: number, depth: number): Received {
    if (depth > LIMITS.nesting || ++values > MOST_VALUES) throw new ProtocolError('it holds too many values');
    if (type === BOOL) return input.byte() !== 0;
    if (type === BYTE) return frame.readInt8(input.skip(1));
    if (type === I16) return input.short();
    if (type === I32) return input.int();
    if (type === I64) return input.long();
    if (type === DOUBLE) return input.double();
    if (type === BINARY) return input.take(input.int());
    if (type === STRUCT) return struct(depth + 1);
    if (type !== MAP && type !== SET && type !== LIST) throw new ProtocolError(`unknown field type ${type}`);
    const types = [...input.take(type === MAP ? 2 : 1)];
    const items: Received[] = [];
    for (let left = input.int() >>> 0; left > 0; left--) {
      items.push(type === MAP ? types.map((each) => value(each, depth + 1)) : value(types[0], depth + 1));
    }
    return items;
  }

  function struct(depth: number): Struct {
    const fields: Record<number, Received> = {};
    for (let type = input.byte(); type !== STOP; type = input.byte()) {
      const id = input.short();
      fields[id] = value(type, depth);
    }
    return fields;
  }

  const word = input.int();
  if (word >>> 16 !== VERSION_1) throw new ProtocolError('it is not binary Thrift');
  return { kind: word & 0xff, name: input.take(input.int()).toString(), sequence: input.int(), body: struct(0) };
}

/** A received string; empty if it was left out. */
export function thriftTextOf(value: Received | undefined): string {
  return Buffer.isBuffer(value) ? value.toString() : '';
}

export function itemsOf(value: Received | undefined): Received[] {
  return Array.isArray(value) ? value : [];
}

export function structOf(value: Received | undefined): Struct {
  if (typeof value !== 'object' || Array.isArray(value) || Buffer.isBuffer(value)) {
    throw new ProtocolError('a structure is missing');
  }
  return value;
}
