import { ByteReader, ByteWriter } from '../../util/bytes.js';
import { sumOf } from '../../util/collections.js';
import { BackupError } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { BINARY_PROTOCOL } from './binary-protocol.js';
import { COMPACT_PROTOCOL } from './compact-protocol.js';
import { type MessageHead, type Protocol, STOP, type WireType } from './protocol.js';

/** Thrift's messages in either protocol, with 64-bit integers as bigints and binary fields as views. */

/** Bytes from this size up go to the socket as they are, not copied. */
const LARGE_BYTES = 16 * 1024;
const SMALL_BUFFER_BYTES = 512;

export const MESSAGE = { call: 1, reply: 2, exception: 3 } as const;

/** A value to send. */
export interface Field {
  readonly type: WireType;
  write(out: MessageWriter): void;
}

/** By field id. An undefined field is left out. */
export type Fields = Readonly<Record<number, Field | undefined>>;

/** A value received. A map arrives as a list of [key, value] lists. */
export type Received = boolean | number | bigint | Buffer | Received[] | Struct;

export interface Struct {
  readonly [id: number]: Received | undefined;
}

export interface Message extends MessageHead {
  readonly protocol: Protocol;
  readonly body: Struct;
}

class MessageWriter extends ByteWriter {
  private readonly pieces: Uint8Array[] = [];

  constructor(readonly spell: Protocol['write']) {
    super(SMALL_BUFFER_BYTES);
  }

  sized(value: string | Uint8Array | readonly Uint8Array[]): void {
    const parts = typeof value === 'string' || 'byteLength' in value ? [value] : value;
    this.spell.size(
      this,
      sumOf(parts, (part) => Buffer.byteLength(part)),
    );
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

function listOf<T>(itemType: WireType, items: readonly T[], field: (item: T) => Field): Field {
  return {
    type: 'list',
    write(out) {
      out.spell.items(out, { types: [itemType], count: items.length });
      for (const item of items) field(item).write(out);
    },
  };
}

/** Makers of fields. */
export const thrift = {
  bool: (value: boolean): Field => ({ type: value ? 'true' : 'false', write: () => undefined }),
  byte: (value: number): Field => ({ type: 'byte', write: (out) => out.byte(value) }),
  i16: (value: number): Field => ({ type: 'i16', write: (out) => out.spell.i16(out, value) }),
  i32: (value: number): Field => ({ type: 'i32', write: (out) => out.spell.i32(out, value) }),
  i64: (value: bigint): Field => ({ type: 'i64', write: (out) => out.spell.i64(out, value) }),
  /** A string or binary field. */
  bytes: (value: string | Uint8Array): Field => ({ type: 'binary', write: (out) => out.sized(value) }),
  /** A binary field of these parts end to end. Large ones are not copied. */
  joined: (parts: readonly Uint8Array[]): Field => ({ type: 'binary', write: (out) => out.sized(parts) }),
  struct: (fields: Fields): Field => ({
    type: 'struct',
    write(out) {
      let previousId = 0;
      for (const [id, field] of Object.entries(fields)) {
        if (!field) continue;
        out.spell.field(out, { type: field.type, id: Number(id) }, previousId);
        previousId = Number(id);
        field.write(out);
      }
      out.byte(STOP);
    },
  }),
  map: (entries: Readonly<Record<string, string>>): Field => ({
    type: 'map',
    write(out) {
      const pairs = Object.entries(entries);
      out.spell.items(out, { types: ['binary', 'binary'], count: pairs.length });
      for (const text of pairs.flat()) out.sized(text);
    },
  }),
  byteList: (items: readonly number[]): Field => listOf('byte', items, thrift.byte),
  i32List: (items: readonly number[]): Field => listOf('i32', items, thrift.i32),
  bytesList: (items: readonly (string | Uint8Array)[]): Field => listOf('binary', items, thrift.bytes),
  mapList: (items: readonly Readonly<Record<string, string>>[]): Field => listOf('map', items, thrift.map),
  listList: (lists: readonly Field[]): Field => listOf('list', lists, (list) => list),
};

/** A whole frame, in pieces. */
export function encodeMessage(
  kind: number,
  name: string,
  sequence: number,
  fields: Fields,
  protocol: Protocol = BINARY_PROTOCOL,
): Uint8Array[] {
  const out = new MessageWriter(protocol.write);
  out.spell.message(out, { kind, name, sequence });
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
      hint: 'Check that the port is the RPC port of a DataNode (dn_rpc_port, 6667 by default), and whether the server wants --tls.',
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

/** `frame` is without its length. Its first byte tells its protocol. */
export function decodeMessage(frame: Buffer): Message {
  const protocol = [BINARY_PROTOCOL, COMPACT_PROTOCOL].find(({ mark }) => mark === frame[0]);
  if (!protocol) throw new ProtocolError('it is not Thrift');
  const { read } = protocol;
  const input = wireReader(frame);
  let values = 0;

  function value(type: WireType, depth: number): Received {
    if (depth > LIMITS.nesting || ++values > MOST_VALUES) throw new ProtocolError('it holds too many values');
    if (type === 'true' || type === 'false') return type === 'true';
    if (type === 'bool') return input.byte() === 1;
    if (type === 'byte') return frame.readInt8(input.skip(1));
    if (type === 'binary') return input.take(read.size(input));
    if (type === 'struct') return struct(depth + 1);
    if (type !== 'map' && type !== 'set' && type !== 'list') return read[type](input);
    const { types, count } = read.items(input, type === 'map');
    const items: Received[] = [];
    for (let left = count; left > 0; left--) {
      items.push(type === 'map' ? types.map((each) => value(each, depth + 1)) : value(types[0], depth + 1));
    }
    return items;
  }

  function struct(depth: number): Struct {
    const fields: Record<number, Received> = {};
    for (let head = read.field(input, 0); head; head = read.field(input, head.id))
      fields[head.id] = value(head.type, depth);
    return fields;
  }

  return { protocol, ...read.message(input), body: struct(0) };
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
