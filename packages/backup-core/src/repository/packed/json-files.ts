import { gunzipSync, gzipSync } from 'node:zlib';
import { readAll, type Store } from '../../stores/store.js';
import { damaged, hasCode } from '../../util/errors.js';
import type { FindFault } from '../../util/json-schema.js';
import { LIMITS } from '../../util/limits.js';
import { parseObject } from '../lines.js';

/** A repository's small files are JSON in gzip, whose checksum shows damage. */

export function packJson(value: object): Buffer {
  return gzipSync(JSON.stringify(value));
}

export function inflate(bytes: Buffer, place: string): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.blockBytes });
  } catch {
    throw damaged(`${place} is damaged or cut short`);
  }
}

export function unpackJson(bytes: Buffer, place: string, findFault: FindFault): unknown {
  const value = parseObject(inflate(bytes, place), place);
  if (findFault(value) !== undefined) throw damaged(`${place} is malformed`);
  return value;
}

/** Undefined if the file is gone, as any may be between a listing and its reading. */
export async function readJsonIfThere<T>(store: Store, name: string, findFault: FindFault): Promise<T | undefined> {
  try {
    return unpackJson(await readAll(store, name), `${store.location}/${name}`, findFault) as T;
  } catch (error) {
    if (hasCode(error, 'DAMAGED') && (await store.size(name)) === undefined) return undefined;
    throw error;
  }
}
