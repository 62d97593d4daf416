import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { PieceChecksums, PieceReader } from '../../src/stores/piece-checksums.js';
import { fileOver } from '../formats/conformance.js';

const PIECE = 256 << 10;
const bytes = createHash('shake256', { outputLength: 3 * PIECE + 5 }).digest();
const place = fc
  .tuple(fc.integer({ min: 0, max: 3 }), fc.integer({ min: -5, max: 5 }))
  .map(([piece, off]) => Math.max(0, piece * PIECE + off));

test('any range comes back as it was written, unless it touches a damaged piece', async () => {
  const property = fc.asyncProperty(
    place,
    place,
    fc.array(fc.tuple(place, place), { minLength: 4 }),
    async (cut, flipped, ranges) => {
      const sums = new PieceChecksums();
      for (const part of [bytes.subarray(0, cut), bytes.subarray(cut)]) sums.add(part);
      const damaged = Buffer.from(bytes);
      damaged[Math.min(flipped, bytes.length - 1)] ^= 1;
      const bad = flipped - (flipped % PIECE);
      const file = new PieceReader().open(
        'file',
        fileOver(damaged),
        sums.toString(),
        (at) => new Error(`piece at ${at}`),
      );
      for (const [start, end] of ranges
        .map((ends) => ends.sort((left, right) => left - right))
        .filter(([start, end]) => start < end)) {
        if (start < bad + PIECE && end > bad) await expect(file.read(start, end)).rejects.toThrow(`piece at ${bad}`);
        else expect((await file.read(start, end)).equals(bytes.subarray(start, end))).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 60 });
});
