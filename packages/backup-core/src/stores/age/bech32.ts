const ALPHABET = 'qpzry9x8gf2tvdw0s3jn54khce6mua7l';
const GENERATOR = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];
const CHECK_DIGITS = 6;
const KEY_BYTES = 32;

/** A 32-byte key in Bech32 (BIP 173), in lower case. */
export function encodeKey(prefix: string, key: Uint8Array): string {
  const digits = regroup([...key], 8, 5);
  const check = remainder(prefix, [...digits, ...Array<number>(CHECK_DIGITS).fill(0)]) ^ 1;
  for (let place = CHECK_DIGITS - 1; place >= 0; place--) digits.push((check >> (5 * place)) & 31);
  return `${prefix}1${digits.map((digit) => ALPHABET[digit]).join('')}`;
}

/** Undefined unless `text` is exactly what `encodeKey` gives for some key, in either case. */
export function decodeKey(prefix: string, text: string): Buffer | undefined {
  const lower = text.toLowerCase();
  const digits = Array.from(lower.slice(prefix.length + 1, -CHECK_DIGITS), (letter) => ALPHABET.indexOf(letter));
  const key = Buffer.from(regroup(digits, 5, 8).slice(0, KEY_BYTES));
  return key.length === KEY_BYTES && encodeKey(prefix, key) === lower ? key : undefined;
}

/** The same bits in groups of another width, the last one padded with zeros. */
function regroup(values: readonly number[], from: number, to: number): number[] {
  const bits = values.map((value) => value.toString(2).padStart(from, '0')).join('');
  return Array.from({ length: Math.ceil(bits.length / to) }, (_, at) =>
    parseInt(bits.slice(at * to, (at + 1) * to).padEnd(to, '0'), 2),
  );
}

function remainder(prefix: string, digits: readonly number[]): number {
  const codes = [...Buffer.from(prefix)];
  let state = 1;
  for (const digit of [...codes.map((code) => code >> 5), 0, ...codes.map((code) => code & 31), ...digits]) {
    const overflow = state >> 25;
    state = ((state & 0x1ffffff) << 5) ^ digit;
    for (const [bit, term] of GENERATOR.entries()) if ((overflow >> bit) & 1) state ^= term;
  }
  return state;
}
