import { BitWriter, Input, malformed, Output } from '../bytes.js';
import type { Slots } from './slots.js';

// RLE: sections that mix runs of one value with groups of eight values packed in bits.

const GROUP = 8;

/** As the server's own writer has it. */
const MOST_GROUPS = 63;
const LONGEST_RUN = 0x7fff;

const section = new Output();

export function encodeRunLength(output: Output, slots: Slots): void {
  const { count } = slots;
  const width = widestOf(slots);
  section.clear().byte(width);
  let packedUpTo = 0;
  for (let start = 0, end: number; start < count; start = end) {
    end = endOfRun(slots, start);
    // Packed values come in whole groups, which the run first fills up.
    const from = start + (-(start - packedUpTo) & (GROUP - 1));
    if (end - from < GROUP) continue;
    writeGroups(slots, width, packedUpTo, from);
    writeRun(slots, width, from, end);
    packedUpTo = end;
  }
  writeGroups(slots, width, packedUpTo, count);
  output.varint(section.length);
  output.copy(section.written());
}

function widestOf({ words, isLong }: Slots): number {
  let [low, high] = [1, 0];
  for (let at = 0; at < words.length; at++) {
    if (isLong && at & 1) high |= words[at];
    else low |= words[at];
  }
  return high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
}

function endOfRun({ words, isLong }: Slots, start: number): number {
  const step = isLong ? 2 : 1;
  const last = Math.min(words.length, (start + LONGEST_RUN) * step);
  let at = (start + 1) * step;
  while (at < last && words[at] === words[at - step]) at++;
  return Math.floor(at / step);
}

function writeRun({ words, isLong }: Slots, width: number, start: number, end: number): void {
  section.varint((end - start) * 2);
  const length = Math.ceil(width / 8);
  for (let at = 0; at < length; at++) {
    const byte = isLong ? length - 1 - at : at;
    section.byte(words[isLong ? 2 * start + (byte >> 2) : start] >>> (8 * (byte & 3)));
  }
}

function writeGroups({ words, isLong }: Slots, width: number, start: number, end: number): void {
  for (let from = start; from < end; from += MOST_GROUPS * GROUP) {
    const count = Math.min(end - from, MOST_GROUPS * GROUP);
    const groups = Math.ceil(count / GROUP);
    section.byte(groups * 2 + 1);
    section.byte(count - (groups - 1) * GROUP);
    const bits = new BitWriter(section, groups * width);
    for (let at = from; at < from + groups * GROUP; at++) {
      const row = Math.min(at, end - 1);
      if (width > 32) bits.write(words[2 * row + 1], width - 32);
      bits.write(words[isLong ? 2 * row : row], Math.min(width, 32));
    }
    bits.end();
  }
}

export function decodeRunLength(input: Input, slots: Slots): void {
  for (let done = 0; done < slots.count;) {
    const runs = new Input(input.take(input.varint()));
    const width = slots.checkWidth(runs.byte());
    while (runs.left > 0) {
      const header = runs.varint();
      done = (header & 1 ? unpack : repeat)(runs, width, header >>> 1, slots, done);
    }
  }
}

function repeat(input: Input, width: number, count: number, slots: Slots, done: number): number {
  slots.expect(done, count);
  let low = 0;
  let high = 0;
  for (let shift = 0; shift < width; shift += 8) {
    // Long values are big-endian here, and short ones little-endian.
    high = (high << 8) | (low >>> 24);
    low = slots.isLong ? (low << 8) | input.byte() : low | (input.byte() << shift);
  }
  for (let at = done; at < done + count; at++) slots.set(at, low, high);
  return done + count;
}

function unpack(input: Input, width: number, groups: number, slots: Slots, done: number): number {
  const inLastGroup = input.byte();
  if (groups === 0 || inLastGroup > GROUP) throw malformed('a group of packed values has a wrong size');
  const count = (groups - 1) * GROUP + inLastGroup;
  slots.expect(done, count);
  const end = input.at + groups * width;
  const highWidth = Math.max(0, width - 32);
  for (let at = done; at < done + count; at++) {
    const high = input.bits(highWidth);
    slots.set(at, input.bits(width - highWidth), high);
  }
  input.align();
  input.skip(end - input.at);
  return done + count;
}
