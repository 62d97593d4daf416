import { type BlockReader, type BlockWriter, malformedBlock } from './streams.js';

/** Numbers that share one Rice parameter. */
const GROUP = 64;
/** In place of a parameter: the group is all zeros, and takes no bits. */
const ALL_ZERO = 32;
/** This many zero bits announce an outlier: its width less one in 5 bits, then its bits. */
const OUTLIER = 12;
/** What one 32-bit access can carry from any bit of its first byte. */
const AT_ONCE = 24;
const MOST_BYTES_A_NUMBER = 7;

// Bits fill each byte from its lowest. Positions count bits from the start of the section.

function putBits(view: DataView, bit: number, value: number, width: number): number {
  for (; width > 0; width -= 16, value >>>= 16) {
    const before = view.getUint8(bit >>> 3) & ((1 << (bit & 7)) - 1);
    view.setInt32(bit >>> 3, before | ((value & 0xffff) << (bit & 7)), true);
    bit += Math.min(width, 16);
  }
  return bit;
}

function getBits(view: DataView, bit: number, width: number): number {
  const low = view.getInt32(bit >>> 3, true) >> (bit & 7);
  if (width <= AT_ONCE) return low & ((1 << width) - 1);
  const high = view.getInt32((bit >>> 3) + 2, true) >> (bit & 7);
  return (low & 0xffff) | ((high & ((1 << (width - 16)) - 1)) << 16);
}

/** Each value less `least`, in `width` bits. */
export function writeFixed({ bits }: BlockWriter, values: Int32Array, least: number, width: number): void {
  bits.reserve(4 * values.length + 8);
  const { view } = bits;
  let bit = 8 * bits.length;
  for (let at = 0; at < values.length; at++) bit = putBits(view, bit, (values[at] - least) | 0, width);
  bits.length = (bit + 7) >>> 3;
}

export function readFixed(input: BlockReader, values: Int32Array, least: number, width: number): void {
  let bit = 8 * input.bitsAt;
  input.skipBitsTo(input.bitsAt + Math.ceil((values.length * width) / 8));
  const view = input.bits;
  for (let at = 0; at < values.length; at++, bit += width) values[at] = least + getBits(view, bit, width);
}

/** Rice codes of unsigned numbers. Within a few percent of the entropy of sensor noise, at one pass and no table. */
export function writeRice({ outline, bits }: BlockWriter, numbers: Int32Array): void {
  bits.reserve(MOST_BYTES_A_NUMBER * numbers.length + 8);
  const { view } = bits;
  let bit = 8 * bits.length;
  for (let start = 0; start < numbers.length; start += GROUP) {
    const end = Math.min(start + GROUP, numbers.length);
    const width = riceParameter(numbers, start, end);
    outline.byte(width);
    if (width !== ALL_ZERO) bit = writeRiceGroup(view, bit, numbers, start, end, width);
  }
  bits.length = (bit + 7) >>> 3;
}

/** The mean width, which an outlier sways far less than it does the mean value. */
function riceParameter(numbers: Int32Array, start: number, end: number): number {
  const count = end - start;
  let widths = 32 * count;
  for (let at = start; at < end; at++) widths = (widths - Math.clz32(numbers[at])) | 0;
  return widths === 0 ? ALL_ZERO : Math.min(31, ((widths + (count >> 3)) / count) | 0);
}

function writeRiceGroup(
  view: DataView,
  bit: number,
  numbers: Int32Array,
  start: number,
  end: number,
  width: number,
): number {
  const mask = ~(-1 << width);
  const quickBelow = Math.min(OUTLIER, AT_ONCE - width);
  let pending = view.getUint8(bit >>> 3) & ((1 << (bit & 7)) - 1);
  for (let at = start; at < end; at++) {
    const number = numbers[at];
    const high = number >> width;
    if (high >= 0 && high < quickBelow) {
      const filled = (bit & 7) + high;
      pending |= (((number & mask) << 1) | 1) << filled;
      view.setInt32(bit >>> 3, pending, true);
      pending >>= (filled + width + 1) & 24;
      bit = (bit + high + width + 1) | 0;
    } else {
      bit = writeLongCode(view, bit, number, width);
      pending = view.getUint8(bit >>> 3) & ((1 << (bit & 7)) - 1);
    }
  }
  return bit;
}

function writeLongCode(view: DataView, bit: number, number: number, width: number): number {
  const high = number >>> width;
  if (high < OUTLIER) return putBits(view, putBits(view, bit, 1 << high, high + 1), number & ~(-1 << width), width);
  const fullWidth = 32 - Math.clz32(number);
  return putBits(view, putBits(view, bit, (fullWidth - 1) << OUTLIER, OUTLIER + 5), number, fullWidth);
}

export function readRice(input: BlockReader, numbers: Int32Array): void {
  let bit = 8 * input.bitsAt;
  for (let start = 0; start < numbers.length; start += GROUP) {
    const end = Math.min(start + GROUP, numbers.length);
    const width = input.outline.byte();
    if (width > ALL_ZERO) throw malformedBlock('a bad bit width');
    if (width === ALL_ZERO) numbers.fill(0, start, end);
    else bit = readRiceGroup(input.bits, bit, numbers, start, end, width);
    input.skipBitsTo((bit + 7) >>> 3);
  }
}

function readRiceGroup(
  view: DataView,
  bit: number,
  numbers: Int32Array,
  start: number,
  end: number,
  width: number,
): number {
  const mask = ~(-1 << width);
  const quickBelow = Math.min(OUTLIER, AT_ONCE - width);
  for (let at = start; at < end; at++) {
    const word = (view.getInt32(bit >>> 3, true) >> (bit & 7)) | (1 << AT_ONCE);
    const high = 31 - Math.clz32(word & ((0 - word) | 0));
    if (high < OUTLIER) {
      const low = high < quickBelow ? (word >> (high + 1)) & mask : getBits(view, bit + high + 1, width);
      numbers[at] = (high << width) | low;
      bit = (bit + high + width + 1) | 0;
    } else {
      const fullWidth = ((word >> OUTLIER) & 31) + 1;
      numbers[at] = getBits(view, bit + OUTLIER + 5, fullWidth);
      bit = (bit + OUTLIER + 5 + fullWidth) | 0;
    }
  }
  return bit;
}
