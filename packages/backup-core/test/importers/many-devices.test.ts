import { MANY_DEVICES } from '../../src/importers/schema/entity-plans.js';
import { failure, load } from './support.js';

const options = { device: 'root.a', seriesColumn: 'tag' };
const devices = Array.from({ length: MANY_DEVICES }, (_, at) => at);

/** Every device has a number and a text at each time, and a few have one more series. */
function turns(times: readonly number[]): string {
  const rowsOf = (time: number, at: number): string =>
    `${time},d${at}.n,${at + time}\n${time},d${at}.t,x${at}\n${at < 3 ? `${time},d${at}.b,true\n` : ''}`;
  return `time,tag,value\n${times.flatMap((time) => devices.map((at) => rowsOf(time, at))).join('')}`;
}

test('thousands of devices that take turns each get their own values, from several files', async () => {
  const { series } = await load({ 'a.csv': turns([2, 1]), 'b.csv': turns([3]) }, options);
  const expected = devices.flatMap((at) => [
    [`root.a.d${at}.n INT64`, [1, 2, 3].map((time) => [time, BigInt(at + time)])],
    [`root.a.d${at}.t TEXT`, [1, 2, 3].map((time) => [time, `x${at}`])],
    ...(at < 3 ? [[`root.a.d${at}.b BOOLEAN`, [1, 2, 3].map((time) => [time, true])]] : []),
  ]);
  expect(series).toEqual(Object.fromEntries(expected));
});

test('two values of one of them at one time are refused with both lines', async () => {
  await expect(load({ 'a.csv': `${turns([1])}1,d0.n,7\n` }, options)).rejects.toMatchObject(
    failure('DAMAGED', /line 4005: line 2 has the same time, .*another value of n/),
  );
});

test('a bad row of a header with thousands of devices leaves no value in any of them', async () => {
  const header = `Time,${devices.map((at) => `root.a.d${at}.n(INT32)`).join()}\n`;
  const row = (time: number, cellOf: (at: number) => string | number): string =>
    `${time},${devices.map(cellOf).join()}\n`;
  const text =
    header + row(1, (at) => (at % 2 ? '' : at)) + row(2, (at) => (at === 900 ? 'x' : 5)) + row(3, (at) => at + 1);
  const { series, bad } = await load({ 'a.csv': text }, { tolerant: true });
  expect(bad).toMatchObject([{ line: 3, cause: expect.stringContaining('root.a.d900') }]);
  const expected = devices.map((at) => [`root.a.d${at}.n INT32`, [...(at % 2 ? [] : [[1, at]]), [3, at + 1]]]);
  expect(series).toEqual(Object.fromEntries(expected));
});
