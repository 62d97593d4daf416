import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isoPattern } from '../../src/formats/text/time-pattern.js';
import { TimeWriter } from '../../src/formats/text/time-writer.js';
import { wordsOf } from '../../src/model/column.js';
import { formatIsoTime } from '../../src/model/iso-time.js';
import { PRECISIONS } from '../../src/model/precision.js';
import { ByteWriter } from '../../src/util/bytes.js';

function spell(writer: TimeWriter, time: bigint | string) {
  const out = new ByteWriter(1);
  const ticks = typeof time === 'string' ? BigInt(Date.parse(time)) : time;
  const written = writer.write(out, wordsOf(BigInt64Array.of(ticks)), 0);
  return { written, text: out.written().toString() };
}

test.each(PRECISIONS)('ISO times in %s are those of formatIsoTime', (precision) => {
  const writer = new TimeWriter(isoPattern(precision), 'Z', precision);
  const times = fc.oneof(...[40n, 48n, 58n, 63n].map((bits) => fc.bigInt(-(2n ** bits), 2n ** bits - 1n)));
  fc.assert(
    fc.property(times, (time) => {
      const text = formatIsoTime(time, precision);
      expect(spell(writer, time)).toEqual(text ? { written: 'whole', text } : { written: 'outside', text: '' });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('the offset changes at the very instant that the clocks do', () => {
  const writer = new TimeWriter(isoPattern('ms'), 'Europe/Berlin', 'ms');
  const times = ['2024-10-27T00:59:59.999Z', '2024-10-27T01:00:00Z', '2024-03-31T00:59:59Z', '2024-03-31T01:00:00Z'];
  expect(times.map((time) => spell(writer, time).text)).toEqual([
    '2024-10-27T02:59:59.999+02:00',
    '2024-10-27T02:00:00.000+01:00',
    '2024-03-31T01:59:59.000+01:00',
    '2024-03-31T03:00:00.000+02:00',
  ]);
});

test.each([
  ['dd.MM.yyyy HH:mm:ss,SSSSSS', '+05:30', '05.03.2024 18:35:09,120000', 'whole'],
  ['M/d/yy h:mm:ss.SS a', '-08:00', '3/5/24 5:05:09.12 AM', 'whole'],
  ['EEE, d MMM yyyy H:mm:ss Z', 'America/St_Johns', 'Tue, 5 Mar 2024 9:35:09 -0330', 'shortened'],
  ["yyyy年MM月dd日 EEEE 'at' hh:mm a", '-01:00', '2024年03月05日 Tuesday at 12:05 PM', 'shortened'],
  ['yyyy-MM-dd', 'Pacific/Auckland', '2024-03-06', 'shortened'],
])('the pattern %s in %s', (pattern, zone, text, written) => {
  const writer = new TimeWriter(pattern, zone, 'ms');
  spell(writer, '2024-03-05T11:00:00Z');
  expect(spell(writer, '2024-03-05T13:05:09.120Z')).toEqual({ written, text });
});
