import { BackupError, damaged, messageOf } from '../../util/errors.js';
import { changed } from './header.js';

// The library is slow to load, so a job with public keys alone does not load it.

/** A small age file that only the passphrase opens. */
export async function encryptWithPassphrase(text: string, passphrase: string): Promise<Uint8Array> {
  const { Encrypter } = await import('age-encryption');
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  return encrypter.encrypt(text);
}

export async function decryptWithPassphrase(file: Buffer, passphrase: string, place: string): Promise<string> {
  const { Decrypter } = await import('age-encryption');
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    return await decrypter.decrypt(file, 'text');
  } catch (error) {
    // Its errors differ only in their messages.
    const message = messageOf(error);
    if (message.includes('work factor')) throw damaged(`${place} asks for a scrypt work factor above 20`);
    if (!message.includes('no identity matched')) throw changed(place);
    throw new BackupError('ACCESS', `the passphrase does not open ${place}`, {
      hint: 'Give the passphrase that the backup was made with. If this is the one, that file is damaged.',
    });
  }
}
