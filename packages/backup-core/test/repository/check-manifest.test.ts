import { expect, test } from '@jest/globals';
import { checkRecord } from '../../src/repository/check-manifest.js';
import type { EntityRecord } from '../../src/repository/manifest.js';
import { LIMITS } from '../../src/util/limits.js';

const file = { name: '1.csv', size: 2 ** 40, sha256: '' };
const block = {
  file: 0,
  offset: 0,
  length: 9,
  crc32: 0,
  rows: 1,
  points: 1,
  first: '-1',
  last: '1',
  digest: '',
  shape: '',
};
const columnsOf = (count: number) => Array.from({ length: count }, (_, index) => [`v${index}`, 'INT32']);
const withBlock = (changes: object) => ({ blocks: [block, { ...block, ...changes }] });

function check(changes: object) {
  const sound = {
    kind: 'device',
    name: 'root.a.d',
    grain: 'ms',
    columns: columnsOf(16),
    files: [file],
    blocks: [block],
  };
  return checkRecord({ ...sound, ...changes } as EntityRecord, 'the manifest');
}

test('a record may reach each limit, and may have fields that this release does not know', () => {
  const largest = { rows: LIMITS.blockRows, length: LIMITS.blockBytes, offset: file.size - LIMITS.blockBytes, more: 1 };
  expect(check({ ...withBlock(largest), more: 2 })).toMatchObject({ more: 2, blocks: [block, largest] });
});

test.each<[string, object]>([
  ['blocks[1].rows', withBlock({ rows: LIMITS.blockRows + 1 })],
  ['blocks[1].rows', withBlock({ rows: 0 })],
  ['blocks[1].length', withBlock({ length: LIMITS.blockBytes + 1 })],
  ['blocks[1].first', withBlock({ first: 1 })],
  ['blocks[1].file', withBlock({ file: -1 })],
  ['blocks[1]', withBlock({ file: 1 })],
  ['blocks[1]', withBlock({ offset: file.size - 8 })],
  ['blocks[1]', { ...withBlock({ rows: LIMITS.blockRows }), columns: columnsOf(17) }],
  ['blocks[1]', { ...withBlock({ rows: LIMITS.blockRows }), files: [{ ...file, columns: columnsOf(17) }] }],
  ['columns[0][1]', { columns: [['v', 'INT128']] }],
  ['database', { kind: 'table' }],
  ['extent.least', { extent: { first: '0', last: '0', points: 1 } }],
])('a fault at %s is refused, and its place is named', (place, changes) => {
  expect(() => check(changes)).toThrow(`for "root.a.d" (at ${place})`);
});
