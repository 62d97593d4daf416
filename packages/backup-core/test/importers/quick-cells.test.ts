import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { DecimalScanner } from '../../src/formats/text/decimal-scanner.js';
import { CellRun } from '../../src/importers/rows/cell-run.js';
import type { Cell, RowLayout, Spelling } from '../../src/importers/rows/rows.js';
import { Evidence } from '../../src/importers/schema/inference.js';
import { ColumnFiller } from '../../src/importers/tasks/column-filler.js';
import { type ColumnRule, convertCell } from '../../src/importers/values/cell-conversion.js';
import { doubleKeepsDigits } from '../../src/importers/values/number-spellings.js';
import { RowOrder } from '../../src/importers/values/row-order.js';
import { RowTimes } from '../../src/importers/values/row-times.js';
import { TimeReader } from '../../src/importers/values/time-reader.js';
import { type Column, columnOf, valueAt } from '../../src/model/column.js';
import { DATA_TYPES } from '../../src/model/data-type.js';
import { PRECISIONS } from '../../src/model/precision.js';
import { timeZone } from '../../src/model/time-zone.js';

// The code that reads usual cells from bytes must agree with the code that reads any cell.

const seed = 16;
const digits = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...'01234567890059'), minLength, maxLength });
const decimal = fc.oneof(
  fc
    .tuple(fc.constantFrom('', '-'), digits(1, 16), digits(1, 17), fc.constantFrom('', '', 'e-7', 'E+3'))
    .map(([sign, whole, fraction, exponent]) => `${sign}${whole}.${fraction}${exponent}`),
  fc.tuple(digits(1, 4), digits(1, 4)).map(([whole, fraction]) => `${whole}.${fraction}`),
  fc.tuple(fc.constantFrom('', '-', '+'), digits(1, 20)).map((parts) => parts.join('')),
  fc.tuple(fc.integer(), fc.integer({ min: 1 })).map(([above, below]) => String(above / below)),
  fc.float({ noNaN: true }).map((float) => float.toPrecision(9)),
);
const long = fc.oneof(
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  fc.bigInt(-5n, 5n),
  fc.bigInt(0n, 4_000_000_000n).map((count) => count * 1_000_000n),
);
const instant = fc.record({ type: fc.constant('INSTANT' as const), nanos: long, local: fc.boolean() });
const word = fc.constantFrom(
  'TRUE',
  'false',
  'NA',
  'x',
  '1',
  '0',
  '2',
  '2024-02-29',
  '2024-03-31 02:30',
  '2024-01-02T03:04:05.5Z',
  '1e5',
  '.5',
  '5.',
);
const cell: fc.Arbitrary<Cell> = fc.oneof(
  decimal,
  decimal.map((text) => text.replace('.', ',')),
  word,
  fc.oneof(word, decimal).map((value) => ({ type: 'TEXT' as const, value })),
  long.map((value) => ({ type: 'INT64' as const, value })),
  fc.integer().map((value) => ({ type: 'INT32' as const, value })),
  fc.double().map((value) => ({ type: 'DOUBLE' as const, value })),
  fc.float().map((value) => ({ type: 'FLOAT' as const, value })),
  instant,
);
const spelling = fc.constantFrom<Spelling>('exact', 'by-hand', 'by-hand-comma');
const settings = fc.record({
  precision: fc.constantFrom(...PRECISIONS),
  zone: fc.constantFrom(timeZone('Europe/Lisbon'), timeZone('-03:30')),
  format: fc.constantFrom(undefined, undefined, 's', 'us', 'mdy'),
});

function outcome<T>(work: () => T): T | 'refused' {
  try {
    return work();
  } catch {
    return 'refused';
  }
}

function runWith(value: Cell): CellRun {
  const run = new CellRun();
  run.addCell(value);
  run.endRow(undefined, 1, 0);
  return run;
}

test('a scanned decimal is the nearest double, and keeps its digits', () => {
  const scanner = new DecimalScanner();
  let long = 0;
  for (const text of fc.sample(decimal, { seed, numRuns: 20_000 })) {
    if (!scanner.scan(Buffer.from(text), 0, text.length)) continue;
    if (text.replace(/\D/g, '').length > 15) long++;
    if (!Object.is(scanner.value, Number(text)) || !doubleKeepsDigits(scanner.value, text))
      expect(text).toBe(scanner.value);
  }
  expect(long).toBeGreaterThan(2000);
});

test('a column takes each cell as `convertCell` does', () => {
  const rule: fc.Arbitrary<ColumnRule> = fc.record({
    name: fc.constant('v'),
    type: fc.constantFrom(...DATA_TYPES, 'FLOAT', 'DOUBLE'),
    isStated: fc.boolean(),
    marks: fc.subarray(['.', ','] as ('.' | ',')[]),
    quotesTexts: fc.boolean(),
  });
  const property = fc.property(cell, rule, spelling, settings, (value, rule, spelling, settings) => {
    const times = new TimeReader(settings);
    const filler = new ColumnFiller(rule, 1);
    const quick = outcome(() =>
      filler.add(runWith(value), 0, 0, spelling, times) ? valueAt(filler.finish(1, false) as Column, 0) : null,
    );
    expect(quick).toEqual(outcome(() => valueAt(columnOf(rule.type, [convertCell(value, rule, spelling, times)]), 0)));
  });
  fc.assert(property, { seed, numRuns: 10_000 });
});

test('a number shows the same type with a space after it, which only the slow code passes over', () => {
  const file = { name: 'a', times: new TimeReader({ precision: 'ms', zone: timeZone('Z') }) };
  const shown = (text: string) => {
    const evidence = new Evidence();
    for (const value of ['9007199254740993', text]) evidence.add(runWith(value), 0, 0, 'by-hand', file);
    const alone = new Evidence();
    alone.add(runWith(text), 0, 0, 'by-hand', file);
    return [evidence.type([]), alone.type([',']), alone.type(['.']), alone.marks];
  };
  const property = fc.property(decimal, fc.constantFrom('.', ','), (number, mark) => {
    const text = number.replace('.', mark);
    expect(shown(text)).toEqual(shown(`${text} `));
  });
  fc.assert(property, { seed, numRuns: 5000 });
});

test('a number that follows others of its kind shows what it would by itself', () => {
  const file = { name: 'a', times: new TimeReader({ precision: 'ms', zone: timeZone('Z') }) };
  const evidenceOf = (texts: string[], spelling: Spelling) => {
    const evidence = new Evidence();
    for (const text of texts) evidence.add(runWith(text), 0, 0, spelling, file);
    return evidence;
  };
  const shown = (evidence: Evidence) => [evidence.type([',']), evidence.type(['.']), evidence.marks];
  const odd = fc.constantFrom('-', '-.', '1.2.3', '007', '-0', '0.5', '00.5', '1.234', '2.0', '9007199254740993');
  const texts = fc.array(fc.oneof(decimal, word, odd), { maxLength: 3 });
  const spelling = fc.constantFrom<Spelling>('exact', 'by-hand', 'by-hand-comma');
  const property = fc.property(fc.constantFrom('1', '1.5', '2.0'), texts, spelling, (first, rest, spelling) => {
    const merged = evidenceOf([first], spelling);
    for (const text of rest) merged.merge(evidenceOf([text], spelling));
    const together = evidenceOf([first, ...rest], spelling);
    if (merged.hasText) expect(together.hasText).toBe(true);
    else expect(shown(together)).toEqual(shown(merged));
  });
  fc.assert(property, { seed, numRuns: 5000 });
});

test('rows get the times that a `TimeReader` gives each by itself', () => {
  const layout: RowLayout = { names: ['time'], timeCell: 0, groups: [], spelling: 'exact' };
  const clock = fc
    .tuple(fc.nat(25), fc.nat(61), digits(0, 7))
    .map(([hour, minute, fraction]) => `${hour}:${String(minute).padStart(2, '0')}${fraction && `:07.${fraction}`}`);
  const dates = fc
    .tuple(
      fc.constantFrom('2024-03-31 ', '2024-03-30T', '2024年7月1日 ', '1969-12-31 ', '3/4/2024 '),
      fc.array(clock, { maxLength: 12 }),
      fc.constantFrom('', '', 'Z', ' PM', '-05:00', ' WEST'),
    )
    .map(([day, clocks, end]) => clocks.map((each) => day + each + end));
  const others = fc.array(
    fc.oneof(
      instant,
      long.map(String),
      decimal,
      long.map((value) => ({ type: 'INT64' as const, value })),
    ),
  );
  const property = fc.property(fc.oneof(dates, others), settings, (cells: Cell[], settings) => {
    const [quick, slow] = [new RowTimes(settings, {}), new TimeReader(settings)];
    const run = new CellRun();
    for (const value of cells) run.addRow({ line: 1, layout, cells: [value] });
    const read = (row: number) => {
      quick.read(run, layout, row, new RowOrder(), row);
      return [quick.time.value, quick.assumedUnit];
    };
    expect(cells.map((_, row) => outcome(() => read(row)))).toEqual(
      cells.map((value) => outcome(() => [slow.rowTime(value), slow.assumedUnit])),
    );
  });
  fc.assert(property, { seed, numRuns: 1500 });
});
