import { crc32 } from 'node:zlib';
import { type ByteRanges, bytesIn } from '../../stores/byte-ranges.js';
import { readAll, type Store } from '../../stores/store.js';
import { damaged } from '../../util/errors.js';
import { faultFinder, objectSchema } from '../../util/json-schema.js';
import { LIMITS } from '../../util/limits.js';
import { parseObject } from '../lines.js';
import { COUNT_SCHEMA, RANGES_SCHEMA } from './uses.js';

/** Ends each pack and contents file, outside any encryption, so that it can be checked and trimmed without a key. */
export interface PackFooter {
  /** As it was first written, as is `size`. */
  readonly name: string;
  readonly size: number;
  /** Of the bytes before the footer. */
  readonly sha256: string;
  readonly trimmed?: {
    /** The ranges of the first file that are still there, end to end. */
    readonly stored: ByteRanges;
    /** What can be read from them, in the bytes before encryption. */
    readonly plain: ByteRanges;
  };
}

/** A file, and what its footer says. */
export interface StoredPack extends PackFooter {
  readonly file: string;
  readonly fileBytes: number;
}

/** The footer's checksum and length. */
const TAIL_BYTES = 8;
const USUAL_FOOTER_BYTES = 1024;

const faultOfFooter = faultFinder(
  objectSchema(
    { name: { type: 'string' }, size: COUNT_SCHEMA, sha256: { type: 'string' } },
    { trimmed: objectSchema({ stored: RANGES_SCHEMA, plain: RANGES_SCHEMA }) },
  ),
);

export function storedRangesIn({ size, trimmed }: PackFooter): ByteRanges {
  return trimmed?.stored ?? [{ start: 0, end: size }];
}

export function encodeFooter(footer: PackFooter): Buffer {
  const text = Buffer.from(JSON.stringify(footer));
  const tail = Buffer.alloc(TAIL_BYTES);
  tail.writeUInt32BE(crc32(text));
  tail.writeUInt32BE(text.length, 4);
  return Buffer.concat([text, tail]);
}

/** Fails unless the file is there, at its length, and was written as `name`. */
export async function readPackFooter(store: Store, file: string, name: string): Promise<StoredPack> {
  const place = `${store.location}/${file}`;
  const fileBytes = await store.size(file);
  if (fileBytes === undefined) throw damaged(`${place} is missing`, REPOSITORY_DAMAGE_HINT);
  const spoilt = damaged(`${place} is damaged or cut short`, REPOSITORY_DAMAGE_HINT);
  const readEnd = (bytes: number): Promise<Buffer> =>
    readAll(store, file, { start: Math.max(0, fileBytes - bytes), end: fileBytes });
  let end = await readEnd(USUAL_FOOTER_BYTES);
  if (end.length < TAIL_BYTES) throw spoilt;
  const length = end.readUInt32BE(end.length - 4) + TAIL_BYTES;
  if (length > Math.min(fileBytes, LIMITS.lineBytes)) throw spoilt;
  if (length > end.length) end = await readEnd(length);
  const text = end.subarray(-length, -TAIL_BYTES);
  if (crc32(text) !== end.readUInt32BE(end.length - TAIL_BYTES)) throw spoilt;
  const footer = parseObject(text, place) as PackFooter;
  const isSound = faultOfFooter(footer) === undefined && footer.name === name;
  if (!isSound || bytesIn(storedRangesIn(footer)) + length !== fileBytes) throw spoilt;
  return { ...footer, file, fileBytes };
}

export const REPOSITORY_DAMAGE_HINT =
  '"iotdb-backup verify --repo" names the backups that this affects, and --skip-damaged restores the rest of one.';
