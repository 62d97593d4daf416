import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { plainWriter } from '../../src/formats/text/cell-writer.js';
import { bytesBuilder, fixedBuilder } from '../../src/formats/text/column-builder.js';
import { parseHex } from '../../src/formats/text/hex.js';
import { utf8Test } from '../../src/formats/text/utf8.js';
import { type BytesColumn, columnOf, type FixedColumn, type Value, valueAt } from '../../src/model/column.js';
import type { FixedType } from '../../src/model/data-type.js';
import { ByteWriter } from '../../src/util/bytes.js';
import { anyInt64, plainColumn } from '../support/arbitraries.js';

const RUNS = { seed: 1, numRuns: 3000 };

function write(type: FixedType, value: Value): string {
  const out = new ByteWriter(1);
  plainWriter(columnOf(type, [value]) as FixedColumn)(out, 0);
  return out.written().toString();
}

/** With digits on both sides of the cell, which a parser must not read. */
function parse(type: FixedType, text: string): Value | undefined {
  const builder = fixedBuilder(type, 1);
  const bytes = Buffer.from(`1${text}1`);
  return builder.parse(bytes, 1, bytes.length - 1, 0) ? valueAt(builder.finish(false), 0) : undefined;
}

const significant = (text: string) => text.replace(/e.*|[-.]/g, '').replace(/^0+|0+$/g, '').length;
const anyDecimal = fc
  .tuple(fc.bigInt(-(10n ** 17n), 10n ** 17n), fc.nat(17), fc.integer({ min: 0, max: 12 }))
  .map(([digits, dropped, places]) => Number(`${digits / 10n ** BigInt(dropped)}e-${places}`));
const anyFloatBits = fc.integer().map((bits) => new Float32Array(Int32Array.of(bits).buffer)[0]);

describe('numbers as text', () => {
  test('INT64 is spelled as bigint spells it, and read back', () => {
    const nearEdge = fc
      .tuple(fc.constantFrom(2n, 10n), fc.bigInt(0n, 63n), fc.bigInt(-2n, 2n), fc.constantFrom(1n, -1n))
      .map(([base, power, step, sign]) => BigInt.asIntN(64, sign * base ** power + step));
    const property = fc.property(fc.oneof(anyInt64, nearEdge), (value) => {
      return write('INT64', value) === String(value) && parse('INT64', String(value)) === value;
    });
    fc.assert(property, RUNS);
  });

  test('a DOUBLE has the digits that JavaScript gives it, and a point or an exponent', () => {
    const property = fc.property(fc.oneof(anyDecimal, fc.double({ noNaN: true })), (value) => {
      const text = write('DOUBLE', value);
      const expected = Object.is(value, -0) ? '-0' : String(value);
      fc.pre(Number.isFinite(value));
      return text === (/[.e]/.test(expected) ? expected : `${expected}.0`) && Object.is(parse('DOUBLE', text), value);
    });
    fc.assert(property, RUNS);
  });

  test('a FLOAT reads back from as few digits as will do', () => {
    const property = fc.property(fc.oneof(anyDecimal.map(Math.fround), anyFloatBits), (value) => {
      fc.pre(Number.isFinite(value));
      const text = write('FLOAT', value);
      const shorter = significant(text) > 1 && Math.fround(Number(value.toPrecision(significant(text) - 1))) === value;
      return !shorter && Object.is(parse('FLOAT', text), value) && Object.is(Math.fround(Number(text)), value);
    });
    fc.assert(property, RUNS);
  });

  test.each([
    [0.1, '0.1'],
    [3, '3.0'],
    [-0, '-0.0'],
    [2 ** -149, '1e-45'],
    [2 ** 90, '1.2379401e+27'],
    [3.4028234663852886e38, '3.4028235e+38'],
    [NaN, 'NaN'],
    [-Infinity, '-1e999'],
  ])('the FLOAT %p is %s', (value, text) => {
    expect(write('FLOAT', value)).toBe(text);
    expect(parse('FLOAT', text)).toBe(Math.fround(value));
  });

  test.each([
    ['1.00000005960464477539062500001', 1 + 2 ** -23],
    ['1.000000059604644775390625', 1],
    ['-1.00000017881393432617187499999', -(1 + 2 ** -23)],
    ['16777217', 16777216],
    ['7.038531e-26', 7.038530691851209e-26],
    ['340282356779733661637539395458142568447', 3.4028234663852886e38],
    ['340282356779733661637539395458142568448', undefined],
  ])('%s is rounded to a FLOAT once', (text, value) => expect(parse('FLOAT', text)).toBe(value));

  const NO_NUMBERS = ['', '-', '+', '.', '-.', '1 ', ' 1', '1x', '--1', '0x10', '1e', 'e5', '1.2.3', '1,5', 'null'];
  test.each<[FixedType, string[]]>([
    ['INT32', [...NO_NUMBERS, '1.0', '2147483648', '-2147483649']],
    ['INT64', [...NO_NUMBERS, '9223372036854775808', '-9223372036854775809', '18446744073709551617', '9'.repeat(400)]],
    ['FLOAT', [...NO_NUMBERS, '1e39', '1e-46']],
    ['DOUBLE', [...NO_NUMBERS, '1e309', '1e-400', 'Infinit', '1'.repeat(100_000)]],
    ['BOOLEAN', ['', '1', 'tru', 'truee', 'fals']],
    ['DATE', ['', '20240101', '2023-02-29', '1900-02-29', '2024-13-01', '0000-01-01', '2024-1-011', '2024-02-x1']],
  ])('what is no %s is refused', (type, texts) => {
    expect(texts.filter((text) => parse(type, text) !== undefined)).toEqual([]);
  });
});

test('the rows that a column builder is not given are null, with a slot of zero or nothing', () => {
  const [longs, blobs] = [fixedBuilder('INT64', 4), bytesBuilder('BLOB', 4, parseHex)];
  for (const builder of [longs, blobs]) for (const row of [0, 2]) builder.parse(Buffer.from(`1${row}`), 0, 2, row);
  expect(plainColumn(longs.finish(false)).cells).toEqual(['10', 'null 0', '12', 'null 0']);
  expect(plainColumn(blobs.finish(false)).cells).toEqual(['10', 'null ', '12', 'null ']);
});

test('a character split over two cells makes neither of them UTF-8', () => {
  const isUtf8 = utf8Test(columnOf('TEXT', ['é', Buffer.of(0xc3), Buffer.of(0xa9), '']) as BytesColumn);
  expect([0, 1, 2, 3].map(isUtf8)).toEqual([true, false, false, true]);
});
