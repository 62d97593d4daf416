import { expect, test } from '@jest/globals';
import { FlushedFiles, readProfile } from '../../src/iotdb/pipe/file-counts.js';

const SCAN = '[PlanNodeId 7]: SeriesAggregationScanNode(SeriesAggregationScanOperator)';

const fragment = (region: number, ...scans: string[]) =>
  [
    `FRAGMENT-INSTANCE[Id: q.${region}][IP: 127.0.0.1][DataRegion: ${region}][State: FINISHED]`,
    'Seq File(unclosed): 1, Seq File(closed): 3',
    'UnSeq File(unclosed): 1, UnSeq File(closed): 2',
    ...scans,
  ].join('\n');
const profile = (count: number, ...fragments: string[]) =>
  [`Fragment Instances Count: ${count}`, ...fragments].join('\n');

test('a profile gives the closed files of each region that it scans', () => {
  const fragments = [fragment(1, SCAN), fragment(2, SCAN, SCAN), fragment(3, `${SCAN} Count: * 15`), fragment(4)];
  expect([...readProfile(profile(4, ...fragments))!]).toEqual([
    [1, { files: 5, isOfOneDevice: true }],
    [2, { files: 5, isOfOneDevice: false }],
    [3, { files: 5, isOfOneDevice: false }],
  ]);
});

test.each([
  ['is empty', ''],
  ['lacks a part', profile(2, fragment(1, SCAN))],
  ['has a region twice', profile(2, fragment(1, SCAN), fragment(1, SCAN))],
  ['words its files otherwise', profile(1, fragment(1, SCAN).replace('UnSeq File(closed)', 'Others'))],
  ['words its scans otherwise', profile(1, fragment(1, 'Reader'))],
])('a profile that %s gives no counts', (_, text) => {
  expect(readProfile(text)).toBeUndefined();
});

test.each<[string, boolean, [number, ...string[]][], boolean]>([
  ['both files', false, [[1, 'a', 'b'], [1]], true],
  ['one file of two', false, [[1, 'a', 'b']], false],
  ['both files of the one device, and another', true, [[1, 'a'], [1], [1, 'a']], true],
  ['one file of the one device, and another', true, [[1, 'a'], [1]], false],
  [
    'files of two devices, where one was counted',
    true,
    [
      [1, 'a'],
      [1, 'a', 'b'],
    ],
    false,
  ],
  [
    'rows from a region that was not counted',
    false,
    [
      [1, 'a'],
      [1, 'b'],
      [2, 'c'],
    ],
    false,
  ],
])('%s', (_, isOfOneDevice, files, areAll) => {
  const arrived = new FlushedFiles();
  for (const [region, ...devices] of files) arrived.add(region, devices);
  expect(arrived.areAll(new Map([[1, { files: 2, isOfOneDevice }]]))).toBe(areAll);
});
