import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { type Batch, columnOf, type Device } from '../../src/index.js';
import { backUp, expectHolds, failAtLast } from '../support/exports.js';
import { newFolder } from '../support/folders.js';
import { ramp } from '../support/memory.js';

const [first, last] = [ramp('root.a.first', [1]), ramp('root.a.last', [2])];

function device(value: number, changes: Partial<Device> = {}): Batch {
  const columns = changes.columns ?? [{ name: 'v', type: 'INT32' }];
  return {
    entity: { kind: 'device', name: 'root.a.changing', aligned: false, ...changes, columns },
    times: BigInt64Array.of(5n),
    columns: columns.map(({ type }) => columnOf(type, [value])),
  };
}

const CHANGES: [string, Partial<Device>][] = [
  ['retyped', { columns: [{ name: 'v', type: 'FLOAT' }] }],
  ['given another series', { columns: [{ name: 'w', type: 'INT32' }] }],
  ['aligned', { aligned: true }],
];

describe.each(['csv', 'tsfile'])('a resumed %s export', (format) => {
  test.each(CHANGES)('reads a finished device again that was %s', async (_, changes) => {
    const options = { folder: newFolder(), format, resume: true };
    await failAtLast([first, device(1), last], options);
    const now = [first, device(2, changes), last];
    await failAtLast(now, options);
    await backUp(now, options);
    await expectHolds(options.folder, now);
  });

  test('leaves out a finished device that is gone, and says so', async () => {
    const options = { folder: newFolder(), format, resume: true };
    await failAtLast([device(1), first, last], options);
    const summary = await backUp([first, last], options);
    expect(summary).toMatchObject({ devices: 2, warnings: [expect.stringMatching(/gone .*root\.a\.changing$/)] });
    await expectHolds(options.folder, [first, last]);
  });
});

test('a device that no longer uses its template is recorded so', async () => {
  const options = { folder: newFolder(), resume: true };
  await failAtLast([device(1, { template: 'dropped' }), last], options);
  const { warnings } = await backUp([device(2), last], options);
  expect(warnings).toEqual([expect.stringMatching(/read again: root\.a\.changing$/)]);
  expect(readFileSync(join(options.folder, 'TIMESERIES_STRUCTURE.STRUCTURE'), 'utf8')).not.toContain('dropped');
});

test('a device that goes and comes back does not share its number with another', async () => {
  const options = { folder: newFolder(), resume: true };
  await failAtLast([device(1), last], options);
  await failAtLast([first, last], options);
  await backUp([device(3), first, last], options);
  await expectHolds(options.folder, [device(3), first, last]);
});
