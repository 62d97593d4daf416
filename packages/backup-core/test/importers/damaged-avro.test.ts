import { expect, test } from '@jest/globals';
import { failure, seriesOf } from './support.js';
import { avroContainer } from './typed-files.js';

/** Records of a time and one value, each given as the value's bytes. */
function read(type: unknown, ...values: number[][]) {
  const fields = [
    { name: 'time', type: 'long' },
    { name: 'v', type },
  ];
  const block = Buffer.from(values.flatMap((value, at) => [2 * at, ...value]));
  return seriesOf(
    { 'a.avro': avroContainer({ type: 'record', name: 'r', fields }, 'null', values.length, block) },
    { device: 'root.a.d' },
  );
}

const ONES = (count: number) => Array<number>(count).fill(0xff);
const NULLS = { type: 'array', items: 'null' };
/** A list of 2^19 items that take no bytes. */
const MANY_NULLS = [0x80, 0x80, 0x40, 0];

test('the extremes of each integer are read', async () => {
  expect(await read('int', [...ONES(4), 0x0f])).toEqual({ 'root.a.d.v INT32': [[0, -(2 ** 31)]] });
  expect(await read('long', [...ONES(9), 1])).toEqual({ 'root.a.d.v INT64': [[0, -(2n ** 63n)]] });
});

test.each([
  ['an int of more than 32 bits', 'int', [[...ONES(4), 0x1f]], /number out of range/],
  ['a long of more than 64 bits', 'long', [[...ONES(9), 3]], /number out of range/],
  ['a boolean of 2', 'boolean', [[2]], /neither true nor false/],
  ['a text of negative length', 'string', [[1]], /length leads past/],
  [
    'a list of another size than it claims',
    { type: 'array', items: 'int' },
    [[1, 6, 2, 0]],
    /not as long as it claims/,
  ],
  ['lists that take no bytes, without end', NULLS, [MANY_NULLS, MANY_NULLS, MANY_NULLS], /more values than its block/],
])('%s is refused', async (_, type, values, fault) => {
  await expect(read(type, ...values)).rejects.toMatchObject(failure('DAMAGED', fault));
});
