import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Format, FormatSettings, StoredBlock } from '../../src/formats/format.js';
import type { Batch } from '../../src/model/batch.js';
import { NO_ROW, takeRows } from '../../src/model/column-rows.js';
import { isBytesColumn, rowsOf } from '../../src/model/column.js';
import { hasCode } from '../../src/util/errors.js';
import { anyBatchOf, anyEntity, plainBatch } from '../support/arbitraries.js';

const SEED = 20_240_229;

export interface EncodedFile {
  readonly bytes: Buffer;
  readonly blocks: StoredBlock[];
  readonly escapes: number;
}

/** Makes a whole file of some batches, a block each. */
export async function encodeFile(format: Format, batches: Batch[], settings: FormatSettings): Promise<EncodedFile> {
  const encoder = format.createEncoder(settings);
  const pieces = [encoder.header(batches[0].entity)];
  for (const batch of batches) pieces.push(await encoder.block(batch));
  const bytes = Buffer.concat([...pieces, ...(encoder.footer?.() ?? [])]);
  const file = fileOver(bytes);
  let end = pieces[0].length;
  const blocks = batches.map(({ entity, times }, index) => {
    const offset = end;
    end += pieces[index + 1].length;
    return { bytes: bytes.subarray(offset, end), entity, rows: times.length, offset, file };
  });
  return { bytes, blocks, escapes: encoder.escapes };
}

export function fileOver(bytes: Buffer): StoredBlock['file'] {
  return { size: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) };
}

const anyMutation = fc.oneof(
  fc.record({ kind: fc.constant('cut'), at: fc.nat(), byte: fc.constant(0) }),
  fc.record({ kind: fc.constant('flip'), at: fc.nat(), byte: fc.nat(7).map((bit) => 1 << bit) }),
  fc.record({ kind: fc.constantFrom('set', 'insert'), at: fc.nat(), byte: fc.nat(255) }),
  fc.record({ kind: fc.constant('flood'), at: fc.nat(), byte: fc.constantFrom(0, 0x7f, 0xff) }),
);

function mutate(bytes: Buffer, { kind, at: anywhere, byte }: { kind: string; at: number; byte: number }): Buffer {
  const at = anywhere % bytes.length;
  if (kind === 'cut') return bytes.subarray(0, at);
  if (kind === 'insert') return Buffer.concat([bytes.subarray(0, at), Buffer.of(byte), bytes.subarray(at)]);
  const end = Math.min(bytes.length, at + (kind === 'flood' ? 4 : 1));
  return Buffer.from(bytes).fill(kind === 'flip' ? bytes[at] ^ byte : byte, at, end);
}

function isWellFormed({ times, columns }: Batch, { entity, rows }: StoredBlock): boolean {
  return (
    times.length === rows &&
    columns.length === entity.columns.length &&
    columns.every((column, index) => {
      if (column.type !== entity.columns[index].type || rowsOf(column) !== rows) return false;
      if (column.nulls && (column.nulls.length !== rows || column.nulls.some((flag) => flag > 1))) return false;
      if (!isBytesColumn(column)) return column.type !== 'BOOLEAN' || column.values.every((flag) => flag <= 1);
      return column.offsets.every((offset, row) => offset <= (column.offsets[row + 1] ?? column.bytes.length));
    })
  );
}

/** A device's rows under 140 times as many series, each of which has a value in few of them. */
function thinlySpread(batch: Batch): Batch {
  const { entity, times, columns } = batch;
  if (entity.kind !== 'device' || columns.length === 0) return batch;
  const copies = Array.from({ length: 140 }, (_, copy) => ({ copy, from: copy % columns.length }));
  const rowsOfCopy = (copy: number) =>
    Int32Array.from(times.keys(), (row) => ((row * 5 + copy) % 61 === 0 ? row : NO_ROW));
  return {
    entity: {
      ...entity,
      columns: copies.map(({ copy, from }) => ({
        ...entity.columns[from],
        name: `${entity.columns[from].name}_${copy}`,
      })),
    },
    times,
    columns: copies.map(({ copy, from }) => takeRows(columns[from], rowsOfCopy(copy))),
  };
}

/** What every format must do. `entities` narrows the input, for a format that cannot hold them all. */
export function describeFormat(
  name: string,
  format: Format,
  settings: FormatSettings = { precision: 'ms' },
  entities = anyEntity,
): void {
  const anyFile = fc.oneof(
    { weight: 4, arbitrary: entities.chain((entity) => fc.array(anyBatchOf(entity), { minLength: 1, maxLength: 3 })) },
    { weight: 1, arbitrary: entities.chain((entity) => anyBatchOf(entity)).map((batch) => [thinlySpread(batch)]) },
  );

  describe(`the ${name} format`, () => {
    test('gives every block back exactly, in any order', async () => {
      const property = fc.asyncProperty(anyFile, async (batches) => {
        const expected = batches.map(plainBatch);
        const { blocks } = await encodeFile(format, batches, settings);
        const decoded: Batch[] = [];
        for (const block of blocks.toReversed()) decoded.unshift(await format.decode(block, settings));
        expect(decoded.map(plainBatch)).toEqual(expected);
        expect(batches.map(plainBatch)).toEqual(expected);
      });
      await fc.assert(property, { seed: SEED, numRuns: 100, endOnFailure: true });
    }, 60_000);

    test('makes equal bytes of equal rows, also when a new encoder carries on', async () => {
      const property = fc.asyncProperty(anyFile, async (batches) => {
        const { bytes, blocks } = await encodeFile(format, batches, settings);
        expect((await encodeFile(format, batches, settings)).bytes.equals(bytes)).toBe(true);
        const resumed = format.createEncoder(settings);
        if (resumed.footer) return;
        resumed.header(batches[0].entity);
        expect(blocks[blocks.length - 1].bytes.equals(await resumed.block(batches[batches.length - 1]))).toBe(true);
      });
      await fc.assert(property, { seed: SEED, numRuns: 15, endOnFailure: true });
    }, 60_000);

    test('reads a damaged block as a well-formed batch, or says that it is damaged', async () => {
      const mutations = fc.array(anyMutation, { minLength: 20, maxLength: 20 });
      let refusals = 0;
      const property = fc.asyncProperty(anyFile, mutations, async ([batch], mutations) => {
        const { bytes: whole, blocks } = await encodeFile(format, [batch], settings);
        const [block] = blocks;
        for (const mutation of mutations) {
          const bytes = mutate(block.bytes, mutation);
          const after = whole.subarray(block.offset + block.bytes.length);
          const file = fileOver(Buffer.concat([whole.subarray(0, block.offset), bytes, after]));
          let decoded: Batch;
          try {
            decoded = await format.decode({ ...block, bytes, file }, settings);
          } catch (error) {
            if (!hasCode(error, 'DAMAGED')) throw error;
            refusals++;
            continue;
          }
          expect(isWellFormed(decoded, block)).toBe(true);
        }
      });
      await fc.assert(property, { seed: SEED, numRuns: 40, endOnFailure: true });
      expect(refusals).toBeGreaterThan(0);
    }, 60_000);
  });
}
