const STRETCH_BYTES = 512;
const STRETCHES = 3;
const SLOT_BITS = 11;

const seen = new Int32Array(1 << SLOT_BITS);

/** Whether, in a few samples, half the places repeat four earlier bytes. If not, LZ4 would take long and save little. */
export function mayShrink(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const step = Math.max(STRETCH_BYTES, Math.ceil(bytes.length / STRETCHES));
  let balance = 0;
  seen.fill(-1);
  for (let start = 0; start < bytes.length; start += step) {
    const end = Math.min(start + STRETCH_BYTES, bytes.length - 3);
    for (let at = start; at < end; at++) {
      const word = view.getInt32(at, true);
      const slot = Math.imul(word, 0x9e3779b1) >>> (32 - SLOT_BITS);
      balance += seen[slot] === word ? 1 : -1;
      seen[slot] = word;
    }
  }
  return balance >= 0;
}
