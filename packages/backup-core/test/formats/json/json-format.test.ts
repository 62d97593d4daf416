import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { jsonFormat } from '../../../src/formats/json/json-format.js';
import { formatIsoTime } from '../../../src/model/iso-time.js';
import { MAX_TIME, PRECISIONS } from '../../../src/model/precision.js';
import { anyBatch, anyInt64 } from '../../support/arbitraries.js';
import { describeFormat, encodeFile } from '../conformance.js';
import { askDuckDb, deviceBatch, ODD, ORDINARY, ORDINARY_ROWS } from '../interchange/samples.js';

const MS = { precision: 'ms' } as const;

const linesOf = (bytes: Buffer) => bytes.toString().split('\n').slice(0, -1);

describeFormat('JSON', jsonFormat);
describeFormat('JSON (ns)', jsonFormat, { precision: 'ns' });

test('each line is an object with a key for the owner, the time and each column', async () => {
  const property = fc.asyncProperty(anyBatch, async (batch) => {
    const { bytes } = await encodeFile(jsonFormat, [batch], MS);
    const keyCounts = linesOf(bytes).map((line) => Object.keys(JSON.parse(line)).length);
    expect(keyCounts).toEqual(Array.from(batch.times, () => batch.columns.length + 2));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each(PRECISIONS)('times in %s are ISO 8601, or numbers outside the years 0 to 9999', async (precision) => {
  const edges = [-62_167_219_200_000n, 253_402_300_800_000n]
    .flatMap((ms) => [ms, ms * 1000n])
    .flatMap((time) => [time - 1n, time]);
  const times = [...edges, ...fc.sample(anyInt64, { seed: 1, numRuns: 2000 })];
  const { bytes, blocks } = await encodeFile(jsonFormat, [deviceBatch('root.a.b', times, [])], { precision });
  const spelled = (time: bigint) => JSON.stringify(formatIsoTime(time, precision)) ?? time;
  expect(linesOf(bytes)).toEqual(times.map((time) => `{"device":"root.a.b","time":${spelled(time)}}`));
  expect([...(await jsonFormat.decode(blocks[0], { precision })).times]).toEqual(times);
});

test('a time that the precision cannot hold is refused', async () => {
  const { blocks } = await encodeFile(jsonFormat, [deviceBatch('root.a.b', [MAX_TIME], [])], { precision: 'ns' });
  const bytes = Buffer.from(blocks[0].bytes.toString().replace('807Z', '808Z'));
  expect(() => jsonFormat.decode({ ...blocks[0], bytes }, { precision: 'ns' })).toThrow(/no TIMESTAMP/);
});

test('escapes are as documented, and counted', async () => {
  const { bytes, escapes } = await encodeFile(jsonFormat, [ODD], MS);
  expect(linesOf(bytes)).toEqual([
    '{"device":"root.a.b","time":"1970-01-01T00:00:00.001Z","_Time":"non-utf8:61FF","_device":20230229,"1 é":"NaN"}',
    '{"device":"root.a.b","time":"1970-01-01T00:00:00.002Z","_Time":"non-utf8:6E6F6E2D757466383A3030","_device":0,"1 é":"-Infinity"}',
  ]);
  expect(escapes).toBe(8);
});

test('DuckDB reads equal values', async () => {
  const { bytes, escapes } = await encodeFile(jsonFormat, [ORDINARY], MS);
  const [rows] = await askDuckDb(
    { '1.jsonl': bytes },
    `SELECT device, epoch_ms(time), flag, small::INT, large, single::FLOAT, precise, note, label, hex(from_base64(raw)),
       strftime(day, '%Y-%m-%d'), epoch_ms(seen) FROM 'DIR/1.jsonl'`,
  );
  expect(rows).toEqual(ORDINARY_ROWS);
  expect(escapes).toBe(0);
});
