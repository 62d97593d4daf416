import type { ByteReader } from '../../util/bytes.js';
import { type Field, thrift } from '../wire/thrift.js';

/** The bodies of `pipeTransfer`, by which one server sends its files to another. */

export const PIPE_CALL = 'pipeTransfer';
export const PIPE_ARGUMENT = -1;
export const PIPE_REQUEST = { piece: 4, seal: 5, pieceOfSeveral: 8, sealOfSeveral: 9, handshake: 51 } as const;
export const PIPE_STATUS = { cannotCreate: 1107, offsetReset: 1803, handshakeRefused: 1806, busy: 1808 } as const;
const PIPE_VERSION = 1;

export interface SealedFile {
  readonly name: string;
  readonly size: number;
}

function int(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

export function long(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value));
  return bytes;
}

function sized(text: string): Buffer[] {
  return [int(Buffer.byteLength(text)), Buffer.from(text)];
}

function pairs(entries: Readonly<Record<string, string>>): Buffer[] {
  return [int(Object.keys(entries).length), ...Object.entries(entries).flat().flatMap(sized)];
}

function request(type: number, parts: readonly Uint8Array[]): Field {
  return thrift.struct({ 1: thrift.byte(PIPE_VERSION), 2: thrift.i16(type), 3: thrift.joined(parts) });
}

export function handshakeRequest(settings: Readonly<Record<string, string>>): Field {
  return request(PIPE_REQUEST.handshake, pairs(settings));
}

export function pieceRequest(name: string, offset: number, chunks: readonly Uint8Array[]): Field {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  return request(PIPE_REQUEST.pieceOfSeveral, [...sized(name), long(offset), int(length), ...chunks]);
}

/** A list of deletions comes before its TsFile. */
export function sealRequest(files: readonly SealedFile[], settings: Readonly<Record<string, string>>): Field {
  return request(PIPE_REQUEST.sealOfSeveral, [
    int(files.length),
    ...files.flatMap(({ name }) => sized(name)),
    int(files.length),
    ...files.map(({ size }) => long(size)),
    ...pairs(settings),
  ]);
}

/** A null text has the length -1, and reads as empty. */
function readText(input: ByteReader): string {
  return input.take(Math.max(0, input.int())).toString();
}

function readList<T>(input: ByteReader, readItem: () => T): T[] {
  const items: T[] = [];
  for (let left = input.int(); left > 0; left--) items.push(readItem());
  return items;
}

export function readHandshake(input: ByteReader): Map<string, string> {
  return new Map(readList(input, () => [readText(input), readText(input)] as const));
}

export function readPiece(input: ByteReader): { name: string; offset: number; bytes: Buffer } {
  return { name: readText(input), offset: Number(input.long()), bytes: input.take(input.int()) };
}

export function readSeal(type: number, input: ByteReader): SealedFile[] {
  if (type === PIPE_REQUEST.seal) return [{ name: readText(input), size: Number(input.long()) }];
  const names = readList(input, () => readText(input));
  const sizes = readList(input, () => Number(input.long()));
  return names.map((name, index) => ({ name, size: sizes[index] }));
}
