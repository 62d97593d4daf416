import {
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  randomBytes,
  type KeyObject,
} from 'node:crypto';
import { usage } from '../../util/errors.js';
import { decodeKey, encodeKey } from './bech32.js';
import type { Recipient, Stanza } from './header.js';
import { deriveKey, fromBase64, seal, toBase64, unseal, ZERO_NONCE } from './primitives.js';

const PUBLIC_PREFIX = 'age';
const SECRET_PREFIX = 'age-secret-key-';
const STANZA_TYPE = 'X25519';
/** What comes before the 32 bytes of an X25519 key in PKCS #8. */
const PKCS8_START = Buffer.from('302e020100300506032b656e04220420', 'hex');
const BASE_POINT = pointOf(Buffer.alloc(32).fill(9, 0, 1));

/** A secret key. */
export interface Identity {
  /** As `age1…`. */
  readonly publicKey: string;
  readonly recipient: Recipient;
  /** The file's key, if one of the stanzas was made for this identity. */
  unwrap(stanzas: readonly Stanza[]): Buffer | undefined;
}

// No message here quotes a key: a secret one is easily given in a public one's place.

export function parseRecipient(text: string, position: number): Recipient {
  const publicKey = decodeKey(PUBLIC_PREFIX, text.trim());
  if (publicKey === undefined || sharedSecret(newSecretKey(), pointOf(publicKey)) === undefined) {
    throw usage(`recipient ${position} is not an age public key`, 'Give the age1… line that age-keygen -y prints.');
  }
  return recipientOf(publicKey);
}

/** The keys of an identity file: one a line, among empty lines and comments. */
export function parseIdentities(file: string, place: string): Identity[] {
  const hint = 'Give a file as age-keygen writes it, with an AGE-SECRET-KEY-1… line.';
  const identities = file.split('\n').flatMap((rawLine, index) => {
    const line = rawLine.trim();
    if (line === '' || line.startsWith('#')) return [];
    const secret = decodeKey(SECRET_PREFIX, line);
    if (secret === undefined) throw usage(`line ${index + 1} of ${place} is not an age secret key`, hint);
    return identityOf(secret);
  });
  if (identities.length === 0) throw usage(`${place} holds no key`, hint);
  return identities;
}

export function newIdentityFile(): string {
  return `${encodeKey(SECRET_PREFIX, randomBytes(32)).toUpperCase()}\n`;
}

function recipientOf(publicKey: Buffer): Recipient {
  const point = pointOf(publicKey);
  return (fileKey) => {
    const privateKey = newSecretKey();
    const ephemeralKey = diffieHellman({ privateKey, publicKey: BASE_POINT });
    const key = wrappingKey(diffieHellman({ privateKey, publicKey: point }), ephemeralKey, publicKey);
    return {
      words: [STANZA_TYPE, toBase64(ephemeralKey)],
      body: toBase64(Buffer.concat(seal(key, ZERO_NONCE, fileKey))),
    };
  };
}

function identityOf(secret: Buffer): Identity {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_START, secret]), format: 'der', type: 'pkcs8' });
  const publicKey = diffieHellman({ privateKey, publicKey: BASE_POINT });
  return {
    publicKey: encodeKey(PUBLIC_PREFIX, publicKey),
    recipient: recipientOf(publicKey),
    unwrap(stanzas) {
      for (const { words, body } of stanzas) {
        const [ephemeralKey, wrapped] = [fromBase64(words.at(1), 32), fromBase64(body, 32)];
        if (words[0] !== STANZA_TYPE || words.length !== 2 || !ephemeralKey || !wrapped) continue;
        const shared = sharedSecret(privateKey, pointOf(ephemeralKey));
        const fileKey = shared && unseal(wrappingKey(shared, ephemeralKey, publicKey), ZERO_NONCE, wrapped);
        if (fileKey) return fileKey;
      }
      return undefined;
    },
  };
}

function newSecretKey(): KeyObject {
  return generateKeyPairSync('x25519').privateKey;
}

/** As a JSON Web Key, which Node reads ten times as fast as DER. */
function pointOf(bytes: Buffer): KeyObject {
  return createPublicKey({ key: { kty: 'OKP', crv: 'X25519', x: bytes.toString('base64url') }, format: 'jwk' });
}

/** Undefined for a point of low order, whose secret anyone could work out. */
function sharedSecret(privateKey: KeyObject, publicKey: KeyObject): Buffer | undefined {
  try {
    return diffieHellman({ privateKey, publicKey });
  } catch {
    return undefined;
  }
}

function wrappingKey(shared: Buffer, ephemeralKey: Buffer, publicKey: Buffer): Buffer {
  return deriveKey(shared, Buffer.concat([ephemeralKey, publicKey]), 'age-encryption.org/v1/X25519');
}
