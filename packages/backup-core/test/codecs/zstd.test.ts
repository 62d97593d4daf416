import { expect, test } from '@jest/globals';
import { loadZstd } from '../../src/codecs/zstd.js';
import { inflatePage } from '../../src/formats/tsfile/compression.js';

const unpack = await loadZstd();
const TSFILE_ZSTD = 8;

/** A frame with this header, whose one block holds a text as it is. */
function frame(header: number[], text: string) {
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, ...header, (text.length << 3) | 1, 0, 0, ...Buffer.from(text)]);
}

const sized = (size: number, text: string) => frame([0x20, size], text);

test('frames are joined, and skippable ones passed over', () => {
  const skippable = Buffer.of(0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9);
  expect(String(unpack(Buffer.concat([sized(2, 'ab'), skippable, frame([0, 0], 'cd')]), 4))).toBe('abcd');
});

test('a window of terabytes is not allocated', () => {
  expect(String(unpack(frame([0, 0xf8], 'ab'), 1000))).toBe('ab');
});

test.each([
  ['is shorter than it says', sized(3, 'ab'), /not of its size/],
  ['is longer than it says', sized(1, 'ab'), /not of its size/],
  ['claims more than is allowed', sized(200, 'ab'), /claims too much/],
  ['is cut short', sized(2, 'ab').subarray(0, -1), /cut short/],
])('a frame that %s is refused', (_, bytes, fault) => {
  expect(() => unpack(bytes, 100)).toThrow(fault);
});

test('a short page of a TsFile is refused, not padded with zeros', async () => {
  expect(String(await inflatePage(TSFILE_ZSTD, sized(2, 'ab'), 2))).toBe('ab');
  await expect(inflatePage(TSFILE_ZSTD, sized(2, 'ab'), 8)).rejects.toThrow('does not unpack to its 8 bytes');
});
