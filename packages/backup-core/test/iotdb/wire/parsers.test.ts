import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { BINARY_PROTOCOL } from '../../../src/iotdb/wire/binary-protocol.js';
import { COMPACT_PROTOCOL } from '../../../src/iotdb/wire/compact-protocol.js';
import { FrameReader } from '../../../src/iotdb/wire/frames.js';
import {
  decodeMessage,
  encodeMessage,
  type Fields,
  MESSAGE,
  ProtocolError,
  thrift,
} from '../../../src/iotdb/wire/thrift.js';
import { decodeTsBlocks } from '../../../src/iotdb/wire/ts-block.js';
import { valueAt } from '../../../src/model/column.js';
import type { DataType } from '../../../src/model/data-type.js';

const RUNS = { seed: 5, numRuns: 3000 };

const hex = (text: string) => Buffer.from(text.replace(/\s/g, ''), 'hex');
const word = (value: number) => value.toString(16).padStart(8, '0');

/** The bytes with a few overwritten, often by an extreme, and perhaps cut short. */
function mutationsOf(bytes: Buffer): fc.Arbitrary<Buffer> {
  const edit = fc.tuple(
    fc.nat(bytes.length - 1),
    fc.oneof(fc.constantFrom(0, 1, 4, 12, 15, 127, 128, 255), fc.nat(255)),
  );
  return fc
    .tuple(fc.array(edit, { minLength: 1, maxLength: 4 }), fc.option(fc.nat(bytes.length), { freq: 2 }))
    .map(([edits, length]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of edits) copy[at] = value;
      return copy.subarray(0, length ?? copy.length);
    });
}

function unlessRefused<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}

const FIELDS = {
  0: thrift.struct({
    1: thrift.i64(-(2n ** 63n)),
    2: thrift.bool(true),
    3: thrift.listList([thrift.i32List([1, -2]), thrift.bytesList(['é'])]),
    4: thrift.mapList([{ key: 'value' }, {}]),
    5: thrift.i16(-3),
    21: thrift.bool(false),
    36: thrift.i64(2n ** 63n - 1n),
    [-1]: thrift.i32(-(2 ** 31)),
  }),
};
const FRAME = Buffer.concat(encodeMessage(MESSAGE.reply, 'call', 7, FIELDS));

describe.each([
  ['binary', BINARY_PROTOCOL],
  ['compact', COMPACT_PROTOCOL],
])('in the %s protocol', (_, protocol) => {
  const encode = (fields: Fields) =>
    Buffer.concat(encodeMessage(MESSAGE.reply, 'call', 300, fields, protocol)).subarray(4);
  const message = encode(FIELDS);

  test('a message is read as it was written', () => {
    const [key, value, text] = ['key', 'value', 'é'].map((each) => Buffer.from(each));
    const early = { 1: -(2n ** 63n), 2: true, 3: [[1, -2], [text]], 4: [[[key, value]], []], 5: -3 };
    expect(decodeMessage(message)).toEqual({
      protocol,
      kind: MESSAGE.reply,
      name: 'call',
      sequence: 300,
      body: { 0: { ...early, 21: false, 36: 2n ** 63n - 1n, [-1]: -(2 ** 31) } },
    });
  });

  test.each([0, 14, 15, 16, 128])('a list of %i items keeps them all', (length) => {
    const items = Array.from({ length }, (_, at) => at - 5);
    expect(decodeMessage(encode({ 1: thrift.i32List(items) })).body).toEqual({ 1: items });
  });

  test('a damaged message is read or refused, and one cut short is always refused', () => {
    fc.assert(
      fc.property(mutationsOf(message), (bytes) => void unlessRefused(() => decodeMessage(bytes))),
      RUNS,
    );
    for (let end = 0; end < message.length; end++)
      expect(() => decodeMessage(message.subarray(0, end))).toThrow(ProtocolError);
  });
});

test('compact doubles, sets and lists of truth values, which we never send, are read', () => {
  const { body } = decodeMessage(hex('8241 01 00  17 000000000000f83f  1a 15 03  19 21 0102  00'));
  expect(body).toEqual({ 1: 1.5, 2: [-2], 3: [true, false] });
});

test.each([
  ['nests without end', '0c0001'.repeat(100_000)],
  ['claims two billion items', '0f0001 08 7fffffff 00'],
  ['claims a negative number of items', '0f0001 08 ffffffff 00'],
  ['holds millions of empty structures', `0f0001 0c ${word(5_000_000)} ${'00'.repeat(5_000_001)}`],
])('a message that %s is refused', (_, body) => {
  expect(() => decodeMessage(hex(`80010002 00000000 00000001 ${body}`))).toThrow(ProtocolError);
});

test('frames are the same however the stream is cut', () => {
  const stream = Buffer.concat([FRAME, FRAME, FRAME]);
  fc.assert(
    fc.property(fc.array(fc.nat(stream.length)), (cuts) => {
      const edges = [0, ...cuts.sort((left, right) => left - right), stream.length];
      const reader = new FrameReader(1000);
      const frames = edges.slice(1).flatMap((end, index) => reader.push(stream.subarray(edges[index], end)));
      expect(frames.map((frame) => frame.toString('hex'))).toEqual(Array(3).fill(FRAME.toString('hex', 4)));
    }),
    { ...RUNS, numRuns: 300 },
  );
});

test('a damaged stream gives no frame past the limit', () => {
  fc.assert(
    fc.property(mutationsOf(Buffer.concat([FRAME, FRAME])), (bytes) =>
      (unlessRefused(() => new FrameReader(FRAME.length).push(bytes)) ?? []).every(
        ({ length }) => length > 0 && length <= FRAME.length,
      ),
    ),
    RUNS,
  );
  expect(() => new FrameReader(1000).push(hex(word(1001)))).toThrow(/claims 1001 bytes/);
});

const TYPES: DataType[] = ['BOOLEAN', 'INT32', 'DOUBLE', 'TEXT', 'TEXT'];
const BLOCK = hex(`
  ${word(5)} 0001040505 ${word(3)} 020001020304
  00 0000000000000001 0000000000000002 7fffffffffffffff
  01 40 80
  01 20 00000007 ffffffff
  00 3ff8000000000000 8000000000000000 7ff0000000000000
  01 80 ${word(0)} ${word(2)} c3a9
  03 00 ${word(1)} 64`);

test('a page is read as the server lays it out', () => {
  const { times, columns } = decodeTsBlocks([BLOCK], TYPES);
  expect([...times]).toEqual([1n, 2n, 2n ** 63n - 1n]);
  expect(columns.map((column) => [0, 1, 2].map((row) => valueAt(column, row)))).toEqual([
    [true, null, false],
    [7, -1, null],
    [1.5, -0, Infinity],
    [null, '', 'é'],
    ['d', 'd', 'd'],
  ]);
});

test('a damaged page is refused, or has a cell for each row in each column', () => {
  fc.assert(
    fc.property(mutationsOf(BLOCK), fc.boolean(), (bytes, isTyped) => {
      const block = unlessRefused(() => decodeTsBlocks([bytes], isTyped ? TYPES : []));
      return (block?.columns ?? []).every(
        (column) => ('offsets' in column ? column.offsets.length - 1 : column.values.length) === block?.times.length,
      );
    }),
    RUNS,
  );
  for (let end = 0; end < BLOCK.length; end++)
    expect(() => decodeTsBlocks([BLOCK.subarray(0, end)], TYPES)).toThrow(ProtocolError);
});

test('a small page of runs cannot inflate past the limit, though each run is within it', () => {
  const run = `03 00 ${word(130)} ${'61'.repeat(130)}`;
  const page = hex(
    `${word(16)} ${'05'.repeat(16)} ${word(1 << 20)} ${'04'.repeat(17)} 02 00 ${'00'.repeat(8)} ${run.repeat(16)}`,
  );
  expect(() => decodeTsBlocks([page], [])).toThrow(/runs are too long/);
});
