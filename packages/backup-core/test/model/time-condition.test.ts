import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { BackupError } from '../../src/util/errors.js';
import { MAX_TIME, MIN_TIME, type Precision } from '../../src/model/precision.js';
import { parseTimeCondition } from '../../src/selection/time-condition.js';
import { contains } from '../../src/model/time-set.js';
import { timeZone } from '../../src/model/time-zone.js';

const NOW = 1_700_000_000_000;
const parse = (text: string, precision: Precision = 'ms', zone = '+08:00') =>
  parseTimeCondition(text, { precision, zone: timeZone(zone), nowMs: NOW });
const ranges = (...given: Parameters<typeof parse>) => parse(...given).map(({ first, last }) => [first, last]);

test.each([
  ['time > 1651036025230', [[1651036025231n, MAX_TIME]]],
  ['TIME <= -5', [[MIN_TIME, -5n]]],
  ['5 < time AND timestamp < 9', [[6n, 8n]]],
  ['time = 9007199254740993', [[9007199254740993n, 9007199254740993n]]],
  ['time between 1 and 3 or time between 4 and 6', [[1n, 6n]]],
  [
    'time < 1 or time > 5 and time < 8',
    [
      [MIN_TIME, 0n],
      [6n, 7n],
    ],
  ],
  [
    '(time < 1 || time > 5) && time <> 7 and time < 9',
    [
      [MIN_TIME, 0n],
      [6n, 6n],
      [8n, 8n],
    ],
  ],
  ['time > 5 and time < 5', []],
  ['time > 99999999999999999999', []],
  ['time >= now() - 1d', [[BigInt(NOW - 86_400_000), MAX_TIME]]],
  ['time = now()-1h30m+5ms', [[BigInt(NOW - 5_399_995), BigInt(NOW - 5_399_995)]]],
  ['time < 1970-01-02', [[MIN_TIME, 57_599_999n]]],
  ["time >= '1970/01/01 08:00:01'", [[1000n, MAX_TIME]]],
  ['time >= 1970-01-01T00:00:00.0015Z', [[2n, MAX_TIME]]],
  ['time = 1970-01-01T00:00:00.0015Z', []],
])('%s', (text, expected) => expect(ranges(text)).toEqual(expected));

test('dates and durations count in the precision of the server', () => {
  expect(ranges('time = 2023-11-14T22:13:20.000000001Z + 1us', 'ns')[0][0]).toBe(1_700_000_000_000_001_001n);
  expect(ranges('time = now()', 'us')[0][0]).toBe(1_700_000_000_000_000n);
});

test('a named zone follows its clock changes, and a time that occurs twice is refused', () => {
  expect(ranges('time = 2024-07-01T12:00', 'ms', 'Europe/Berlin')[0][0]).toBe(BigInt(Date.parse('2024-07-01T10:00Z')));
  expect(() => parse('time > 2024-10-27T02:30', 'ms', 'Europe/Berlin')).toThrow(/occurs twice/);
  expect(() => parse('time > 2024-03-31T02:30', 'ms', 'Europe/Berlin')).toThrow(/does not occur/);
});

test.each([
  's1 > 5',
  'time > 1; drop database root.a',
  'time > 1.5',
  'time > 2023-02-30',
  'time >',
  'time > now() - 1month',
  'time > now() - 1M',
  'time > now() - 999999y',
  'time > 9000000000000000000 - 1mo',
  'not time > 1',
  `${'('.repeat(100)}time > 1${')'.repeat(100)}`,
])('refuses %s', (text) => expect(() => parse(text)).toThrow(expect.objectContaining({ code: 'USAGE' })));

test('a condition selects the times for which it holds', () => {
  const operators = {
    '<': (a, b) => a < b,
    '<=': (a, b) => a <= b,
    '>': (a, b) => a > b,
    '>=': (a, b) => a >= b,
    '=': (a, b) => a === b,
    '!=': (a, b) => a !== b,
  };
  const { condition } = fc.letrec((tie) => ({
    condition: fc.oneof(
      { maxDepth: 4 },
      fc
        .tuple(fc.constantFrom(...Object.keys(operators)), fc.integer({ min: -9, max: 9 }))
        .map(([name, bound]) => [`time ${name} ${bound}`, (time) => operators[name](time, bound)]),
      fc
        .tuple(tie('condition'), fc.boolean(), tie('condition'))
        .map(([[left, p], both, [right, q]]) => [
          `(${left} ${both ? 'and' : 'or'} ${right})`,
          (time) => (both ? p(time) && q(time) : p(time) || q(time)),
        ]),
    ),
  }));
  fc.assert(
    fc.property(
      condition,
      fc.integer({ min: -11, max: 11 }),
      ([text, holds], time) => contains(parse(text), BigInt(time)) === holds(time),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('any jumble is parsed or refused', () => {
  const word = fc.constantFrom(
    'time',
    '>',
    '<=',
    '(',
    ')',
    'and',
    'or',
    'now()',
    '-',
    '1d',
    '5',
    '2024-01-01',
    "'",
    'between',
    '9999-99-99T99:99',
    'é',
  );
  const isHandled = (words: string[]) => {
    try {
      return Array.isArray(parse(words.join(' ')));
    } catch (error) {
      return error instanceof BackupError;
    }
  };
  fc.assert(fc.property(fc.array(word), isHandled), { seed: 2, numRuns: 2000 });
});

test.each([
  ['2024-03-31T08:00:00.000000001 - 1mo', '+08:00', '2024-02-29T08:00:00.000000001+08:00'],
  ['2024-02-29 + 1Y', 'Z', '2025-02-28T00:00Z'],
  ['2024-01-30 + 1y1mo2d', 'Z', '2025-03-02T00:00Z'],
  ['1970-01-15 - 13mo', 'Z', '1968-12-15T00:00Z'],
  // In UTC that instant is still in February.
  ['2023-03-01T02:00 + 1mo', 'Asia/Shanghai', '2023-04-01T02:00+08:00'],
  ['2024-04-15T12:00 - 1mo', 'Europe/Berlin', '2024-03-15T12:00+01:00'],
  ['2024-03-31T03:30 - 1mo', 'Europe/Berlin', '2024-02-29T03:30+01:00'],
  ['2024-03-31T01:30 - 1mo', 'Europe/Berlin', '2024-02-29T01:30+01:00'],
  // These land on a time that the clocks skip, and on one that they show twice.
  ['2024-01-31T02:30 + 2mo', 'Europe/Berlin', '2024-03-31T03:30+02:00'],
  ['2024-09-27T02:30 + 1mo', 'Europe/Berlin', '2024-10-27T02:30+02:00'],
])('%s in %s is %s', (sum, zone, date) => {
  expect(ranges(`time >= ${sum}`, 'ns', zone)).toEqual(ranges(`time >= ${date}`, 'ns'));
});
