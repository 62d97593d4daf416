import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Reconciled, reconcile } from '../../src/iotdb/restore/conflicts.js';
import { cellsOf } from '../../src/model/column-rows.js';
import { type Column, columnOf } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { sparseColumn } from '../../src/model/spread-column.js';
import { plainColumn } from '../support/arbitraries.js';
import { range } from '../support/memory.js';

const ROWS = 64;
const entity: Entity = {
  kind: 'device',
  name: 'root.a.d',
  aligned: false,
  columns: [
    { name: 'n', type: 'INT32' },
    { name: 't', type: 'TEXT' },
  ],
};

/** Values in a few rows, so that two sides often meet. */
const anyCells = fc.dictionary(fc.constantFrom('0', '1', '30', '31', '63'), fc.nat(1));
const anyColumns = fc.tuple(anyCells, anyCells).map((all) =>
  entity.columns.map(({ type }, at) =>
    columnOf(
      type,
      range(ROWS).map((row) => all[at][row] ?? null),
    ),
  ),
);

function described({ toWrite, refusal, ...counts }: Reconciled) {
  const rows = [toWrite, refusal?.rows].map((batch) => batch && [batch.times, batch.columns.map(plainColumn)]);
  return { ...counts, rows, cause: refusal?.cause };
}

test.each(['check', 'overwrite', 'keep', 'fail'] as const)(
  '%s treats sparse columns as it does the usual ones',
  (rule) => {
    const times = BigInt64Array.from(range(ROWS), BigInt);
    const outcome = (own: Column[], held: Column[]) =>
      described(reconcile({ entity, times, columns: own }, { columns: held }, rule, 'ms'));
    const asSparse = (columns: Column[]) => columns.map((column) => sparseColumn(cellsOf(column)));
    fc.assert(
      fc.property(anyColumns, anyColumns, (own, held) => {
        const expected = outcome(own, held);
        expect(outcome(asSparse(own), held)).toEqual(expected);
        expect(outcome(asSparse(own), asSparse(held))).toEqual(expected);
      }),
      { seed: 3 },
    );
  },
);
