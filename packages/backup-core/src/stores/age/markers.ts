/** In a backup that a passphrase protects: its identity, as an age file that the passphrase opens. */
export const WRAPPED_KEY_FILE = 'ENCRYPTION_KEY.age';

export const AGE_MAGIC = 'age-encryption.org/v1\n';

/** Whether a file that starts with these bytes (22 are enough) is an age file. */
export function isEncrypted(bytes: Uint8Array): boolean {
  return Buffer.from(AGE_MAGIC).equals(bytes.subarray(0, AGE_MAGIC.length));
}
