import { bech32 } from '@scure/base';

const KEY_BYTES = 32;

/** A key in Bech32 (BIP 173), in lower case. */
export function encodeKey(prefix: string, key: Uint8Array): string {
  return bech32.encodeFromBytes(prefix, key);
}

/** Undefined unless `text` is a 32-byte key under that prefix, in either case. The library's errors would quote it. */
export function decodeKey(prefix: string, text: string): Buffer | undefined {
  const decoded = bech32.decodeUnsafe(text.toLowerCase());
  const key = decoded && decoded.prefix === prefix && bech32.fromWordsUnsafe(decoded.words);
  return key && key.length === KEY_BYTES ? Buffer.from(key) : undefined;
}
