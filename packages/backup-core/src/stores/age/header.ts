import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { damaged, type BackupError } from '../../util/errors.js';
import { deriveKey, fromBase64, toBase64 } from './primitives.js';
import { AGE_MAGIC, isEncrypted } from './markers.js';

export const MOST_RECIPIENTS = 500;
/** Room for that many. */
export const MOST_HEADER_BYTES = 64 * 1024;

const FILE_KEY_BYTES = 16;
const NONCE_BYTES = 16;
const MAC_BYTES = 32;
const MAC_LINE_BYTES = '--- \n'.length + 43;

/** A file's key, wrapped for one reader. */
export interface Stanza {
  /** Its type, then what that type needs. */
  readonly words: readonly string[];
  /** In Base64. */
  readonly body: string;
}

export type Recipient = (fileKey: Buffer) => Stanza;

export interface AgeHeader {
  readonly stanzas: readonly Stanza[];
  /** Where the first chunk starts. */
  readonly length: number;
  /** The key of the chunks. Throws if the header has changed. */
  payloadKey(fileKey: Buffer): Buffer;
}

/** All that comes before a new file's first chunk, and the key of its chunks. */
export function newHeader(recipients: readonly Recipient[]): { bytes: Buffer; payloadKey: Buffer } {
  const fileKey = randomBytes(FILE_KEY_BYTES);
  const nonce = randomBytes(NONCE_BYTES);
  const stanzas = recipients.map((wrap) => wrap(fileKey)).map(({ words, body }) => `-> ${words.join(' ')}\n${body}\n`);
  const signed = `${AGE_MAGIC}${stanzas.join('')}---`;
  return {
    bytes: Buffer.concat([Buffer.from(`${signed} ${toBase64(macOf(fileKey, signed))}\n`), nonce]),
    payloadKey: deriveKey(fileKey, nonce, 'payload'),
  };
}

/** Reads the header at the start of a file. Undefined if it goes on past `start`. */
export function parseHeader(start: Buffer, place: string): AgeHeader | undefined {
  if (start.length >= AGE_MAGIC.length && !isEncrypted(start)) {
    throw damaged(
      `${place} is not an age file`,
      'A backup that is not encrypted is read, built on and replaced without keys.',
    );
  }
  const macLineAt = start.subarray(0, MOST_HEADER_BYTES).indexOf('\n---') + 1;
  const nonceAt = macLineAt + MAC_LINE_BYTES;
  const length = nonceAt + NONCE_BYTES;
  if (macLineAt === 0 || start.length < length) {
    if (start.length >= MOST_HEADER_BYTES) throw changed(place);
    return undefined;
  }

  const text = start.toString('latin1', 0, nonceAt);
  const mac = fromBase64(/^--- (.*)\n$/.exec(text.slice(macLineAt))?.[1], MAC_BYTES);
  const stanzas = parseStanzas(text.slice(AGE_MAGIC.length, macLineAt));
  if (mac === undefined || stanzas === undefined) throw changed(place);
  const nonce = Buffer.from(start.subarray(nonceAt, length));
  return {
    stanzas,
    length,
    payloadKey(fileKey) {
      if (!timingSafeEqual(mac, macOf(fileKey, text.slice(0, macLineAt + '---'.length)))) throw changed(place);
      return deriveKey(fileKey, nonce, 'payload');
    },
  };
}

export function changed(place: string): BackupError {
  return damaged(`${place} was changed or cut after it was encrypted`, 'Use another copy of the backup.');
}

function parseStanzas(text: string): Stanza[] | undefined {
  const matches = [...text.matchAll(/-> ([!-~]+(?: [!-~]+)*)\n((?:[A-Za-z0-9+/]{64}\n)*[A-Za-z0-9+/]{0,63})\n/gy)];
  const length = matches.reduce((sum, [stanza]) => sum + stanza.length, 0);
  if (length === 0 || length < text.length) return undefined;
  if (!matches.every(([, , body]) => isCanonicalBase64(body.replaceAll('\n', '')))) return undefined;
  return matches.map(([, words, body]) => ({ words: words.split(' '), body }));
}

function isCanonicalBase64(text: string): boolean {
  return toBase64(Buffer.from(text, 'base64')) === text;
}

function macOf(fileKey: Buffer, signed: string): Buffer {
  return createHmac('sha256', deriveKey(fileKey, '', 'header'))
    .update(signed)
    .digest();
}
