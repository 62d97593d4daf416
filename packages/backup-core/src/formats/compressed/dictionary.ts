import { readIntegers } from './integers.js';
import { scratch } from './scratch.js';
import { type BlockReader, malformedBlock } from './streams.js';

/** Values that collide more than this get no dictionary, which keeps the time linear. */
const MOST_PROBES = 48;
/** Rows after which nearly all values being distinct is reason to give up. */
const PATIENCE = 1024;

export interface Dictionary {
  /** For each distinct value, the first row that has it. */
  readonly rows: Int32Array;
  /** For each row, an index into `rows`. */
  readonly codes: Int32Array;
}

/** Undefined unless at most half of the values are distinct. */
export function dictionaryOf(bytes: Uint8Array, offsets: Uint32Array): Dictionary | undefined {
  const codes = scratch(offsets.length - 1);
  const rows = scratch(codes.length >> 1);
  const slots = scratch(2 << (31 - Math.clz32(codes.length | 1))).fill(-1);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const entries = assignCodes(view, offsets, codes, rows, slots);
  return entries === 0 ? undefined : { rows: rows.subarray(0, entries), codes };
}

export function readCodes(input: BlockReader, count: number, entries: number): Int32Array {
  const codes = readIntegers(input, scratch(count));
  for (let at = 0; at < count; at++)
    if (codes[at] >>> 0 >= entries) throw malformedBlock('a code outside its dictionary');
  return codes;
}

/** Returns how many values are distinct, or 0 on giving up. */
function assignCodes(
  view: DataView,
  offsets: Uint32Array,
  codes: Int32Array,
  rows: Int32Array,
  slots: Int32Array,
): number {
  const mask = slots.length - 1;
  let entries = 0;
  for (let row = 0; row < codes.length; row++) {
    if (row > 0 && sameBytes(view, offsets, row - 1, row)) {
      codes[row] = codes[row - 1];
      continue;
    }
    let slot = hashOf(view, offsets[row], offsets[row + 1]) & mask;
    for (let probes = 1; slots[slot] >= 0 && !sameBytes(view, offsets, rows[slots[slot]], row); probes++) {
      if (probes > MOST_PROBES) return 0;
      slot = (slot + probes) & mask;
    }
    if (slots[slot] < 0) {
      if (entries === rows.length || (entries > PATIENCE && entries > row - (row >> 4))) return 0;
      rows[entries] = row;
      slots[slot] = entries++;
    }
    codes[row] = slots[slot];
  }
  return entries;
}

function sameBytes(view: DataView, offsets: Uint32Array, leftRow: number, rightRow: number): boolean {
  const left = offsets[leftRow];
  const right = offsets[rightRow];
  const length = offsets[leftRow + 1] - left;
  if (length !== offsets[rightRow + 1] - right) return false;
  if (length < 4) {
    for (let at = 0; at < length; at++) if (view.getUint8(left + at) !== view.getUint8(right + at)) return false;
    return true;
  }
  const last = length - 4;
  for (let at = 0; at < last; at += 4)
    if (view.getInt32(left + at, true) !== view.getInt32(right + at, true)) return false;
  return view.getInt32(left + last, true) === view.getInt32(right + last, true);
}

/** Of the length and, in a long value, the bytes at both ends. */
function hashOf(view: DataView, start: number, end: number): number {
  let hash = end - start;
  for (let at = start; at < end; at++) {
    if (at === start + 128) at = Math.max(at, end - 128);
    hash = Math.imul(hash ^ view.getUint8(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
