import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readFixed, readRice, writeFixed, writeRice } from '../../../src/formats/compressed/bit-packing.js';
import { readColumn, writeColumn } from '../../../src/formats/compressed/columns.js';
import { missesOf, MOST_SMOOTHING, undoMisses } from '../../../src/formats/compressed/prediction.js';
import { BlockReader, BlockWriter } from '../../../src/formats/compressed/streams.js';
import {
  bytesOf,
  type Column,
  columnOf,
  type FixedColumn,
  nullColumnsOf,
  rowsOf,
  type Value,
} from '../../../src/model/column.js';
import { DATA_TYPES, type DataType } from '../../../src/model/data-type.js';
import { hasCode } from '../../../src/util/errors.js';
import { anyColumn, anyInt64, plainColumn } from '../../support/arbitraries.js';
import { randomNumbers } from './signals.js';

const RUNS = { seed: 1, numRuns: 150 };
const output = new BlockWriter();

function sectionsOf(write: () => void): [outline: Buffer, bits: Buffer] {
  write();
  return [Buffer.from(output.outline.take()), Buffer.from(output.bits.take())];
}

function shapeOf(column: Column) {
  const rows = rowsOf(column);
  return { rows, isWide: rows % 2 === 0, nullOf: nullColumnsOf(rows) };
}

function roundTrip(column: Column): { decoded: Column; bitsARow: number } {
  const [outline, bits] = sectionsOf(() => writeColumn(output, column));
  const input = new BlockReader(outline, bits);
  const decoded = readColumn(input, column.type, shapeOf(column));
  expect(input.ended).toBe(true);
  expect(plainColumn(decoded).cells.join()).toBe(plainColumn(column).cells.join());
  return { decoded, bitsARow: (8 * (outline.length + bits.length)) / rowsOf(column) };
}

/** Whole numbers with a trend, a curve, noise, runs and spikes, in any mix. */
const anySignal = fc
  .record({
    seed: fc.nat(),
    rows: fc.integer({ min: 1, max: 400 }),
    step: fc.constantFrom(0, 0, 1, -7, 1000, 2 ** 31 - 1),
    curve: fc.constantFrom(0, 0, 3),
    noise: fc.nat(33).map((bits) => (bits % 3 === 0 ? 0 : 2 ** bits)),
    hold: fc.constantFrom(1, 1, 9, 50),
    spikes: fc.constantFrom(0, 0.02),
  })
  .map(({ seed, rows, step, curve, noise, hold, spikes }) => {
    const random = randomNumbers(seed);
    let value = 0;
    return Array.from({ length: rows }, (_, row) => {
      if (row % hold === 0) value = step * row + curve * row * row + Math.floor(random() * noise);
      return random() < spikes ? Math.floor(random() * 2 ** 40) : value;
    });
  });

const anySignalColumn = fc.oneof(
  anySignal.map((signal) =>
    columnOf(
      'INT32',
      signal.map((value) => value | 0),
    ),
  ),
  anySignal.map((signal) =>
    columnOf(
      'BOOLEAN',
      signal.map((value) => (value % 5 === 0 ? null : value % 2 === 0)),
    ),
  ),
  anySignal.map((signal) =>
    columnOf(
      'TEXT',
      signal.map((value) => (value % 7 === 1 ? '' : String(value % 1000))),
    ),
  ),
  fc
    .tuple(anySignal, anyInt64, fc.constantFrom(1n, 1000n, 10n ** 9n, 2n ** 32n, 2n ** 52n - 1n))
    .map(([signal, first, unit]) =>
      columnOf(
        'INT64',
        signal.map((value) => BigInt.asIntN(64, first + BigInt(value) * unit)),
      ),
    ),
  fc
    .tuple(
      anySignal,
      fc.constantFrom('FLOAT', 'DOUBLE'),
      fc.constantFrom(1, 100, 1e9, 1e22, 3),
      fc.constantFrom(0, 1e13),
      fc.boolean(),
    )
    .map(([signal, type, scale, base, narrow]) => {
      const values = signal.map((value) => (value % 31 === 30 ? -0 : (base + value) / scale));
      return columnOf(type, narrow ? values.map(Math.fround) : values);
    }),
);

describe('any input comes back from', () => {
  const anyWords = fc
    .nat(32)
    .chain((shift) =>
      fc.array(
        fc.oneof(
          { weight: 20, arbitrary: fc.noBias(fc.integer()).map((word) => (shift < 32 ? word >>> shift : 0)) },
          { weight: 1, arbitrary: fc.integer() },
        ),
        { minLength: 1, maxLength: 200, size: 'max' },
      ),
    )
    .map((words) => Int32Array.from(words));

  test('Rice codes', () => {
    const property = fc.property(anyWords, (words) => {
      const decoded = new Int32Array(words.length).fill(-1);
      readRice(new BlockReader(...sectionsOf(() => writeRice(output, words))), decoded);
      expect(decoded).toEqual(words);
    });
    fc.assert(property, RUNS);
  });

  test('fixed widths', () => {
    const property = fc.property(anyWords, fc.integer(), fc.integer({ min: 1, max: 32 }), (words, least, width) => {
      const values = words.map((word) => least + (word >>> (32 - width)));
      const decoded = new Int32Array(words.length);
      readFixed(new BlockReader(...sectionsOf(() => writeFixed(output, values, least, width))), decoded, least, width);
      expect(decoded).toEqual(values);
    });
    fc.assert(property, RUNS);
  });

  test('every predictor', () => {
    const property = fc.property(anyWords, fc.integer(), fc.nat(MOST_SMOOTHING), (words, step, smoothing) => {
      const misses = new Int32Array(words.length);
      missesOf(words, step, smoothing, misses);
      undoMisses(misses, words[0], step, smoothing);
      expect(misses).toEqual(words);
    });
    fc.assert(property, RUNS);
  });

  test.each(DATA_TYPES)('a %s column', (type) => {
    const columns = fc.integer({ min: 1, max: 150 }).chain((rows) => anyColumn(type, rows));
    fc.assert(
      fc.property(columns, (column) => void roundTrip(column)),
      { ...RUNS, numRuns: 30 },
    );
  });

  test('a column of signals', () => {
    fc.assert(
      fc.property(anySignalColumn, (column) => void roundTrip(column)),
      { ...RUNS, numRuns: 1500 },
    );
  });

  test.each(['FLOAT', 'DOUBLE'] as const)('%s bits, the payload of a NaN included', (type) => {
    const column = columnOf(
      type,
      Array.from({ length: 40 }, (_, row) => row / 4),
    ) as FixedColumn;
    const bytes = bytesOf(column.values);
    bytes.writeUInt32LE(0x7ff1_2345, 12);
    const { decoded } = roundTrip(column);
    expect(bytesOf((decoded as FixedColumn).values).equals(bytes)).toBe(true);
  });
});

test('a damaged column has its rows, or says that it is damaged', () => {
  const property = fc.property(anySignalColumn, fc.nat(), fc.nat(255), fc.boolean(), (column, at, byte, inBits) => {
    const sections = sectionsOf(() => writeColumn(output, column));
    const section = sections[Number(inBits && sections[1].length > 0)];
    section[at % section.length] = byte;
    try {
      return rowsOf(readColumn(new BlockReader(...sections), column.type, shapeOf(column))) === rowsOf(column);
    } catch (error) {
      return hasCode(error, 'DAMAGED');
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 1500 });
});

describe('the encoding fits the data', () => {
  const random = randomNumbers(7);
  const below = (limit: number) => Math.floor(random() * limit);
  const wave = (row: number) => 50 + 20 * Math.sin(row / 700) + random() + random();
  const cases: [string, number, DataType, (row: number) => Value][] = [
    ['steady nanoseconds', 0.05, 'INT64', (row) => 1_700_000_000_000_000_000n + BigInt(row) * 5_000_000_000n],
    ['times with a few gaps', 0.15, 'INT64', (row) => 1000 * row + 86_400_000 * Math.floor(row / 900)],
    ['nanoseconds with milliseconds of jitter', 5.5, 'INT64', (row) => BigInt(1000 * row + below(16)) * 1_000_000n],
    ['a parabola', 0.05, 'INT32', (row) => row * row],
    ['coin tosses', 1.05, 'BOOLEAN', () => random() < 0.5],
    ['a noisy wave in hundredths', 8.2, 'DOUBLE', (row) => Math.round(wave(row) * 100) / 100],
    ['the same with a few NaNs', 8.5, 'FLOAT', (row) => (row % 100 === 0 ? NaN : Math.round(wave(row) * 100) / 100)],
    ['the same widened from floats', 8.2, 'DOUBLE', (row) => Math.fround(Math.round(wave(row) * 100) / 100)],
    ['a meter past 32 bits', 5, 'DOUBLE', (row) => (9e12 + 50 * row + below(8)) / 1000],
    ['sixteen odd levels', 4.4, 'DOUBLE', () => Math.PI * (1 + below(16))],
    ['four words', 2.1, 'TEXT', () => ['on', 'off', 'starting', 'stopping'][below(4)]],
    ['one value in a hundred', 0.4, 'INT32', (row) => (row % 100 === 0 ? below(1000) : null)],
    ['noise', 64.1, 'INT64', () => BigInt.asIntN(64, (BigInt(below(2 ** 32)) << 32n) + BigInt(below(2 ** 32)))],
  ];

  test.each(cases)('%s: under %d bits a row', (_, most, type, valueAt) => {
    const column = columnOf(
      type,
      Array.from({ length: 4000 }, (_, row) => valueAt(row)),
    );
    expect(roundTrip(column).bitsARow).toBeLessThan(most);
  });
});
