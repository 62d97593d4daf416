import { randomBytes, scrypt } from 'node:crypto';
import { BackupError, damaged } from '../../util/errors.js';
import { changed, parseHeader } from './header.js';
import { Decryptor, encrypt } from './payload.js';
import { fromBase64, seal, toBase64, unseal, ZERO_NONCE } from './primitives.js';

/** scrypt's cost as a power of two, in KiB of memory. It is the `age` command's own. */
const WORK_FACTOR = 18;
const MOST_WORK_FACTOR = 20;
const SALT_BYTES = 16;

/** A small age file that only the passphrase opens. */
export async function lock(plain: Buffer, passphrase: string): Promise<Buffer> {
  const salt = randomBytes(SALT_BYTES);
  const key = await stretch(passphrase, salt, WORK_FACTOR);
  const words = ['scrypt', toBase64(salt), String(WORK_FACTOR)];
  return encrypt([(fileKey) => ({ words, body: toBase64(Buffer.concat(seal(key, ZERO_NONCE, fileKey))) })], plain);
}

export async function unlock(file: Buffer, passphrase: string, place: string): Promise<Buffer> {
  const header = parseHeader(file, place);
  if (header?.stanzas.length !== 1) throw changed(place);
  const [{ words, body }] = header.stanzas;
  const match = /^scrypt (\S+) ([1-9]\d*)$/.exec(words.join(' '));
  const [salt, wrapped, workFactor] = [fromBase64(match?.[1], SALT_BYTES), fromBase64(body, 32), Number(match?.[2])];
  if (!salt || !wrapped) throw changed(place);
  if (workFactor > MOST_WORK_FACTOR) throw damaged(`${place} asks for a scrypt work factor above ${MOST_WORK_FACTOR}`);

  const fileKey = unseal(await stretch(passphrase, salt, workFactor), ZERO_NONCE, wrapped);
  if (fileKey === undefined) {
    throw new BackupError('ACCESS', `the passphrase does not open ${place}`, {
      hint: 'Give the passphrase that the backup was made with. If this is the one, that file is damaged.',
    });
  }
  return new Decryptor(header.payloadKey(fileKey), place).final(file.subarray(header.length));
}

function stretch(passphrase: string, salt: Buffer, workFactor: number): Promise<Buffer> {
  const labelled = Buffer.concat([Buffer.from('age-encryption.org/v1/scrypt'), salt]);
  const cost = { N: 2 ** workFactor, r: 8, p: 1, maxmem: 2 ** (MOST_WORK_FACTOR + 11) };
  return new Promise((resolve, reject) => {
    scrypt(passphrase, labelled, 32, cost, (error, key) => (error ? reject(error) : resolve(key)));
  });
}
