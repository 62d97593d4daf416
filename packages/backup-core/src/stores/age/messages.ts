import { changed, parseHeader } from './header.js';
import { Decryptor, encrypt } from './payload.js';
import { type Identity, newIdentityFile, parseIdentities, parseRecipient } from './x25519.js';

/** Age files that are held in memory, for what passes between processes. */

/** A key that lasts as long as the object. */
export function newIdentity(): Identity {
  return parseIdentities(newIdentityFile(), 'a new identity')[0];
}

export function encryptMessage(publicKey: string, plain: Uint8Array): Buffer {
  return encrypt([parseRecipient(publicKey, 1)], plain);
}

/** DAMAGED if it was changed, or is for another key. */
export function decryptMessage(identity: Identity, message: Buffer, place: string): Buffer {
  const header = parseHeader(message, place);
  const fileKey = header && identity.unwrap(header.stanzas);
  if (!header || !fileKey) throw changed(place);
  const decryptor = new Decryptor(header.payloadKey(fileKey), place);
  return Buffer.concat([...decryptor.update(message.subarray(header.length)), decryptor.final()]);
}
