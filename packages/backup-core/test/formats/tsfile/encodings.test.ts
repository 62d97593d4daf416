import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Input, Output } from '../../../src/formats/tsfile/bytes.js';
import { canEncode, decodeValues, encodeValues, ENCODINGS } from '../../../src/formats/tsfile/encodings/values.js';
import { filledRows, takeRows } from '../../../src/model/column-rows.js';
import { DATA_TYPES } from '../../../src/model/data-type.js';
import { anyColumn, plainColumn } from '../../support/arbitraries.js';

const WRITTEN = DATA_TYPES.flatMap((type) =>
  ENCODINGS.filter((encoding) => canEncode(type, encoding)).map((encoding) => [type, encoding] as const),
);

test.each(WRITTEN)('any %s values come back from %s, in runs of any length', (type, encoding) => {
  const runLengths = fc.array(fc.constantFrom(1, 1, 1, 2, 7, 8, 9, 17, 600), { minLength: 40, maxLength: 40 });
  const check = fc.property(anyColumn(type, 40), runLengths, (some, lengths) => {
    const rows = Int32Array.from([...filledRows(some)].flatMap((row) => Array<number>(lengths[row]).fill(row)));
    fc.pre(rows.length > 0);
    const column = takeRows(some, rows);
    const output = new Output();
    encodeValues(output, column, encoding);
    const decoded = decodeValues(new Input(output.written()), type, encoding, rows.length);
    expect(plainColumn(decoded).cells.join()).toBe(plainColumn(column).cells.join());
  });
  fc.assert(check, { seed: 15, numRuns: 25 });
});
