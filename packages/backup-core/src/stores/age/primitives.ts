import { createCipheriv, createDecipheriv, hkdfSync } from 'node:crypto';

export const TAG_BYTES = 16;
/** For a key that seals only one message. */
export const ZERO_NONCE = Buffer.alloc(12);

export function deriveKey(secret: Uint8Array, salt: Uint8Array | '', label: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, salt, label, 32));
}

/** The ciphertext and its tag, left apart so that the caller copies them once. */
export function seal(key: Buffer, nonce: Buffer, plain: Uint8Array): Buffer[] {
  const cipher = createCipheriv('chacha20-poly1305', key, nonce, { authTagLength: TAG_BYTES });
  const sealed = cipher.update(plain);
  cipher.final();
  return [sealed, cipher.getAuthTag()];
}

/** Undefined if the key is wrong or the bytes have changed. */
export function unseal(key: Buffer, nonce: Buffer, sealed: Buffer): Buffer | undefined {
  if (sealed.length < TAG_BYTES) return undefined;
  const decipher = createDecipheriv('chacha20-poly1305', key, nonce, { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const plain = decipher.update(sealed.subarray(0, -TAG_BYTES));
  try {
    decipher.final();
    return plain;
  } catch {
    return undefined;
  }
}

export function toBase64(bytes: Buffer): string {
  return bytes.toString('base64').replaceAll('=', '');
}

/** Undefined unless `text` is the one way to write `length` bytes. */
export function fromBase64(text: string | undefined, length: number): Buffer | undefined {
  const bytes = Buffer.from(text ?? '', 'base64');
  return bytes.length === length && toBase64(bytes) === text ? bytes : undefined;
}
