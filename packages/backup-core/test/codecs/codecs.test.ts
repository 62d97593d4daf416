import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { gzipCodec, lz4Codec, snappyCodec } from '../../src/codecs/codecs.js';
import { measureLz4 } from '../../src/codecs/lz-streams.js';
import { hasCode } from '../../src/util/errors.js';
import { LIMITS } from '../../src/util/limits.js';

const DAMAGED = expect.objectContaining({ code: 'DAMAGED' });

const anyPlain = fc
  .array(fc.tuple(fc.uint8Array({ maxLength: 300, size: 'medium' }), fc.constantFrom(1, 1, 2, 40)), { maxLength: 5 })
  .map((parts) => Buffer.concat(parts.flatMap(([bytes, times]) => Array<Uint8Array>(times).fill(bytes))));

describe.each([
  ['gzip', gzipCodec],
  ['Snappy', snappyCodec],
  ['LZ4', lz4Codec],
])('%s', (_, codec) => {
  test('gives back any bytes, and only at their own length', async () => {
    const [pack, unpack] = [await codec.loadPack(), await codec.loadUnpack()];
    const property = fc.property(anyPlain, (plain) => {
      expect(unpack(pack(plain), plain.length).equals(plain)).toBe(true);
      expect(() => unpack(pack(plain), plain.length + 1)).toThrow(DAMAGED);
      expect(() => unpack(pack(plain).subarray(0, -1), plain.length)).toThrow(DAMAGED);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('refuses what inflates past its declared size, or the limit', async () => {
    const packed = (await codec.loadPack())(Buffer.alloc(300_000));
    const unpack = await codec.loadUnpack();
    expect(packed.length).toBeLessThan(20_000);
    expect(unpack(packed, 300_000).equals(Buffer.alloc(300_000))).toBe(true);
    expect(() => unpack(packed, 100)).toThrow(DAMAGED);
    expect(() => unpack(packed, LIMITS.blockBytes + 1)).toThrow(/over the limit/);
  });

  test('turns damage into the declared number of bytes, or an error that says so', async () => {
    const [pack, unpack] = [await codec.loadPack(), await codec.loadUnpack()];
    const property = fc.property(
      anyPlain,
      fc.nat(),
      fc.uint8Array({ minLength: 1, maxLength: 5 }),
      (plain, at, noise) => {
        const packed = Buffer.from(pack(plain));
        Buffer.from(noise).copy(packed, at % packed.length);
        try {
          return unpack(packed, plain.length).length === plain.length;
        } catch (error) {
          return hasCode(error, 'DAMAGED');
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

test('gzip data is an ordinary member', async () => {
  expect(gunzipSync((await gzipCodec.loadPack())(Buffer.from('pump'))).toString()).toBe('pump');
});

test('a Snappy literal of negative length, on which snappyjs loops, is refused', async () => {
  const unpack = await snappyCodec.loadUnpack();
  expect(() => unpack(Buffer.of(8, 0xfc, 0xfa, 0xff, 0xff, 0xff, 0), 8)).toThrow(DAMAGED);
});

test('no LZ4 match starts in the last 12 bytes, which strict readers refuse', async () => {
  const pack = await lz4Codec.loadPack();
  const distinct = Buffer.from('abcdefghijklmnopqrstuvwxyz');
  const matches = (fromEnd: number) => {
    const plain = Buffer.concat([distinct, distinct.subarray(0, fromEnd)]);
    return measureLz4(pack(plain))!.matchedUpTo > 0;
  };
  expect([10, 11, 12, 13].map(matches)).toEqual([false, false, true, true]);
});
