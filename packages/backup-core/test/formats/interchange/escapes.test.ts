import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fromEpochDays, toEpochDays } from '../../../src/formats/interchange/epoch-days.js';
import { fieldNames } from '../../../src/formats/interchange/field-names.js';
import { isCalendarDate } from '../../../src/formats/text/dates.js';
import { deviceBatch } from './samples.js';

test('a date is its days since 1970', () => {
  expect([1970_01_01, 2024_02_29, 1_01_01, 99_12_31, 9999_12_31].map(toEpochDays)).toEqual([
    0, 19_782, -719_162, -683_004, 2_932_896,
  ]);
});

test('any number comes back, and only a real date looks like one', () => {
  const anyNumber = fc.oneof(fc.integer(), fc.integer({ min: -800_000, max: 3_000_000 }), fc.nat(100_000_000));
  const property = fc.property(anyNumber, (date) => {
    const days = toEpochDays(date);
    return (
      days === (days | 0) &&
      fromEpochDays(days) === date &&
      isCalendarDate(date) === (days >= -719_162 && days <= 2_932_896)
    );
  });
  fc.assert(property, { seed: 1, numRuns: 30_000, examples: [[0], [-719_162], [-719_163], [2_932_896], [2_932_897]] });
});

test('a name that clashes gains an underscore, and so does the name that it would take', () => {
  const names = ['time', '_time', 'DEVICE', 'times', '_a'];
  const { entity } = deviceBatch(
    'root.a.b',
    [],
    names.map((name) => [name, 'INT32', []]),
  );
  expect(fieldNames(entity, ['device'])).toEqual(['_time', '__time', '_DEVICE', 'times', '_a']);
});
