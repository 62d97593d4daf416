import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { failure, load, open, seriesOf } from './support.js';

const device = 'root.a.d';
const jsonLines = (records: readonly object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const asciiOnly = (json: string) =>
  json.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).replaceAll('/', '\\/');

test('texts and lists are those that JSON.parse reads', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('"', '\\', '/', '\n', '\0', 'u'), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  const values = fc.sample(fc.tuple(text, fc.array(fc.jsonValue({ maxDepth: 3 }))), { seed: 3, numRuns: 300 });
  const json = jsonLines(values.map(([t, list], time) => ({ time, t, list })));
  for (const written of [json, asciiOnly(json)]) {
    expect(await seriesOf({ 'a.jsonl': written }, { device })).toEqual({
      'root.a.d.t TEXT': values.map(([t], time) => [time, t]),
      'root.a.d.list TEXT': values.map(([, list], time) => [time, JSON.stringify(list)]),
    });
  }
});

test('keys that come and go, in any order, keep their values', async () => {
  const keys = [...'abcdefghij'];
  const chosen = fc.sample(fc.shuffledSubarray(keys), { seed: 4, numRuns: 2000 });
  const valueOf = (key: string, time: number) => 100 * time + keys.indexOf(key);
  const records = chosen.map((own, time) => ({
    m: Object.fromEntries(own.map((key) => [key, valueOf(key, time)])),
    ...(time !== 1500 && { time }),
    ...(time === 1700 && { late: true }),
  }));
  const { series, bad } = await load({ 'a.jsonl': jsonLines(records) }, { device, tolerant: true });
  const pointsOf = (key: string) =>
    chosen.flatMap((own, time) => (own.includes(key) && time !== 1500 ? [[time, BigInt(valueOf(key, time))]] : []));
  expect(series).toEqual({
    ...Object.fromEntries(keys.map((key) => [`root.a.d.m.${key} INT64`, pointsOf(key)])),
    'root.a.d.late BOOLEAN': [[1700, true]],
  });
  expect(bad).toMatchObject([{ line: 1501, cause: expect.stringMatching(/no column time/) }]);
});

test("mongoexport's dates, and wrappers inside a list", async () => {
  const dates = ['2024-05-14T12:00:00Z', '2024-05-14T12:00:01Z', '2024-05-14T12:00:01.5Z', '2024-05-14T14:00:02+02:00'];
  const list = [{ $numberLong: '5' }, { a: { $oid: '65a1' } }, { $type: '00', $binary: 'AP8=' }, { $oid: 'x', b: 1 }];
  const json = jsonLines(dates.map(($date) => ({ at: { $date }, list })));
  expect(await seriesOf({ 'a.json': json }, { device })).toEqual({
    'root.a.d.list TEXT': dates.map((date) => [Date.parse(date), '[5,{"a":"65a1"},"0x00ff",{"$oid":"x","b":1}]']),
  });
});

test.each([
  ['"v":01', /should have a value/],
  ['"v":1.', /should have a value/],
  ['"v":1,"\\u0076":2', /"v" twice/],
  ['"v":"\\x"', /wrong escape/],
  ['"v":{"$numberInt":"2147483648"}', /not a \$numberInt/],
  ['"v":{"$oid":{"a":1}}', /not a \$oid/],
  ['"v":{"$date":"25.03.2024"}', /not a \$date/],
])('%s is refused', async (field, cause) => {
  await expect(open({ 'a.json': `{"time":1,${field}}` }, { device })).rejects.toMatchObject(failure('DAMAGED', cause));
});

test('long form, with a date beside a time of day and a word for no value', async () => {
  const json = jsonLines([
    { Date: '2024-05-14', Time: '12:00', tag: 'p.rpm', data: { reading: 5 } },
    { tag: 'p.on', data: { reading: true }, Date: '2024-05-14', Time: '12:00' },
    { Date: '2024-05-14', Time: '12:01', tag: 'p.rpm', data: { reading: 'Bad' } },
  ]);
  const options = { timeColumn: 'Date,Time', seriesColumn: 'tag', valueColumn: 'data.reading', nullWords: ['Bad'] };
  const noon = Date.UTC(2024, 4, 14, 12);
  expect(await seriesOf({ 'a.jsonl': json }, { ...options, device: 'root.a' })).toEqual({
    'root.a.p.rpm INT64': [[noon, 5n]],
    'root.a.p.on BOOLEAN': [[noon, true]],
  });
});
