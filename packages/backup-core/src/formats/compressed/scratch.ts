// Allocating a typed array costs as much as encoding a short column, so working arrays are cut from one that is reused.
let words = new Int32Array(1 << 16);
let used = 0;

/** A working array of any contents, valid until `releaseScratch`. Nothing may be awaited in between. */
export function scratch(length: number): Int32Array {
  if (used + length > words.length) {
    words = new Int32Array(2 * (used + length));
    used = 0;
  }
  return words.subarray(used, (used += length));
}

export function releaseScratch(): void {
  used = 0;
}
