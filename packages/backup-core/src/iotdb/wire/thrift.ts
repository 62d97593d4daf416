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

export const MESSAGE = { call: 1, reply: 2, exception: 3 } as const;

/** A value to send. */
export interface Field {
  readonly type: number;
  write(out: Output): void;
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

class Output {
  private readonly pieces: Uint8Array[] = [];
  private buffer: Buffer = Buffer.allocUnsafe(512);
  private start: number = 0;
  private at: number = 0;

  integer(value: number, bytes: number): void {
    this.reserve(bytes);
    this.at = this.buffer.writeIntBE(value, this.at, bytes);
  }

  long(value: bigint): void {
    this.reserve(8);
    this.at = this.buffer.writeBigInt64BE(value, this.at);
  }

  sized(value: string | Uint8Array): void {
    const length = Buffer.byteLength(value);
    this.integer(length, 4);
    if (typeof value !== 'string' && length >= LARGE_BYTES) {
      this.seal();
      this.pieces.push(value);
      return;
    }
    this.reserve(length);
    if (typeof value === 'string') this.buffer.write(value, this.at);
    else this.buffer.set(value, this.at);
    this.at += length;
  }

  finish(): Uint8Array[] {
    this.seal();
    return this.pieces;
  }

  private seal(): void {
    if (this.at > this.start) this.pieces.push(this.buffer.subarray(this.start, this.at));
    this.start = this.at;
  }

  private reserve(bytes: number): void {
    if (this.at + bytes <= this.buffer.length) return;
    this.seal();
    this.buffer = Buffer.allocUnsafe(Math.max(bytes, 4 * LARGE_BYTES));
    this.start = this.at = 0;
  }
}

function listOf<T>(itemType: number, items: readonly T[], field: (item: T) => Field): Field {
  return {
    type: LIST,
    write(out) {
      out.integer(itemType, 1);
      out.integer(items.length, 4);
      for (const item of items) field(item).write(out);
    },
  };
}

/** Makers of fields. */
export const thrift = {
  bool: (value: boolean): Field => ({ type: BOOL, write: (out) => out.integer(Number(value), 1) }),
  byte: (value: number): Field => ({ type: BYTE, write: (out) => out.integer(value, 1) }),
  i16: (value: number): Field => ({ type: I16, write: (out) => out.integer(value, 2) }),
  i32: (value: number): Field => ({ type: I32, write: (out) => out.integer(value, 4) }),
  i64: (value: bigint): Field => ({ type: I64, write: (out) => out.long(value) }),
  /** A string or binary field. */
  bytes: (value: string | Uint8Array): Field => ({ type: BINARY, write: (out) => out.sized(value) }),
  struct: (fields: Fields): Field => ({
    type: STRUCT,
    write(out) {
      for (const [id, field] of Object.entries(fields)) {
        if (!field) continue;
        out.integer(field.type, 1);
        out.integer(Number(id), 2);
        field.write(out);
      }
      out.integer(STOP, 1);
    },
  }),
  map: (entries: Readonly<Record<string, string>>): Field => ({
    type: MAP,
    write(out) {
      const pairs = Object.entries(entries);
      out.integer(BINARY, 1);
      out.integer(BINARY, 1);
      out.integer(pairs.length, 4);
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
  const out = new Output();
  out.integer((VERSION_1 << 16) | kind, 4);
  out.sized(name);
  out.integer(sequence, 4);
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

/** Reads big-endian fields, never past the end. */
export class Input {
  at: number = 0;

  constructor(readonly buffer: Buffer) {}

  /** Passes over some bytes, and gives their position. */
  skip(bytes: number): number {
    if (bytes < 0 || bytes > this.buffer.length - this.at) throw new ProtocolError('a field runs past its end');
    return (this.at += bytes) - bytes;
  }

  integer(bytes: number): number {
    return this.buffer.readIntBE(this.skip(bytes), bytes);
  }

  long(): bigint {
    return this.buffer.readBigInt64BE(this.skip(8));
  }

  take(bytes: number): Buffer {
    return this.buffer.subarray(this.skip(bytes), this.at);
  }

  sized(): Buffer {
    return this.take(this.integer(4));
  }
}

/** Bounds the objects that one frame can make us hold. */
const MOST_VALUES = 1 << 22;

/** `frame` is without its length. */
export function decodeMessage(frame: Buffer): Message {
  const input = new Input(frame);
  let values = 0;

  function value(type: number, depth: number): Received {
    if (depth > LIMITS.nesting || ++values > MOST_VALUES) throw new ProtocolError('it holds too many values');
    if (type === BOOL) return input.integer(1) !== 0;
    if (type === BYTE) return input.integer(1);
    if (type === I16) return input.integer(2);
    if (type === I32) return input.integer(4);
    if (type === I64) return input.long();
    if (type === DOUBLE) return frame.readDoubleBE(input.skip(8));
    if (type === BINARY) return input.sized();
    if (type === STRUCT) return struct(depth + 1);
    if (type !== MAP && type !== SET && type !== LIST) throw new ProtocolError(`unknown field type ${type}`);
    const types = [...input.take(type === MAP ? 2 : 1)];
    const items: Received[] = [];
    for (let left = input.integer(4) >>> 0; left > 0; left--) {
      items.push(type === MAP ? types.map((each) => value(each, depth + 1)) : value(types[0], depth + 1));
    }
    return items;
  }

  function struct(depth: number): Struct {
    const fields: Record<number, Received> = {};
    for (let type = input.integer(1); type !== STOP; type = input.integer(1)) {
      const id = input.integer(2);
      fields[id] = value(type, depth);
    }
    return fields;
  }

  const word = input.integer(4);
  if (word >>> 16 !== VERSION_1) throw new ProtocolError('it is not binary Thrift');
  return { kind: word & 0xff, name: input.sized().toString(), sequence: input.integer(4), body: struct(0) };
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
