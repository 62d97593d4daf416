import { fromEpochDays } from '../../../formats/interchange/epoch-days.js';
import { bytesOf } from '../../../model/column.js';
import { ByteReader } from '../../../util/bytes.js';
import { CellRun } from '../../rows/cell-run.js';
import { checkDepth, type Tree } from '../../rows/nested-rows.js';
import { checkValueCount } from '../../rows/row-limits.js';
import type { Cell } from '../../rows/rows.js';
import { setStoredDecimal, setUuid } from '../../rows/typed-cells.js';

// The library's decoder turns decimals into doubles. The numbers here are those of Parquet's VariantEncoding.md.

const [PRIMITIVE, SHORT_TEXT, OBJECT] = [0, 1, 2];

/** The value of a VARIANT column, from its object of `metadata`, `value` and `typed_value`. */
export function variantOf(group: Tree): Tree {
  return new VariantReader(namesIn(readerOf(partOf(group, 'metadata')))).joined(group) ?? null;
}

function wrongVariant(fault: string): Error {
  return new Error(`a VARIANT has ${fault}`);
}

function partOf(group: Tree, name: string): Tree {
  if (group === null) return null;
  if (!(group instanceof Map)) throw wrongVariant('a value where its parts belong');
  return group.get(name) ?? null;
}

function readerOf(blob: Tree): ByteReader {
  const bytes = typeof blob === 'object' && blob && 'value' in blob ? blob.value : undefined;
  if (!(bytes instanceof Uint8Array)) throw wrongVariant('no bytes where it must');
  return new ByteReader(bytesOf(bytes), wrongVariant);
}

function numbersIn(input: ByteReader, count: number, bytesOfEach: number): number[] {
  const numbers = new ByteReader(input.take(count * bytesOfEach), wrongVariant);
  return Array.from({ length: count }, () => numbers.littleEndian(bytesOfEach));
}

/** The names of the fields of its objects. */
function namesIn(input: ByteReader): string[] {
  const header = input.byte();
  if ((header & 15) !== 1) throw wrongVariant('an unknown version');
  const width = (header >> 6) + 1;
  const count = input.littleEndian(width);
  checkValueCount(count);
  const offsets = numbersIn(input, count + 1, width);
  return offsets.slice(1).map((end, at) => input.take(end - offsets[at]).toString());
}

class VariantReader {
  /** Offsets could lead to the same bytes again and again, so those are counted too. */
  private values: number = 0;
  private bytesLeft: number = 0;

  constructor(private readonly names: readonly string[]) {}

  /** A writer may have moved all or a part of the value to typed columns. Undefined for a field that is absent. */
  joined(group: Tree): Tree | undefined {
    const [stored, typed] = [partOf(group, 'value'), partOf(group, 'typed_value')];
    const rest = stored === null ? undefined : this.stored(readerOf(stored));
    if (typed === null) return rest;
    if (rest !== undefined && !(rest instanceof Map && typed instanceof Map)) throw wrongVariant('two values');
    if (Array.isArray(typed)) return typed.map((item) => this.joined(item) ?? null);
    if (!(typed instanceof Map)) return typed;
    const object = rest instanceof Map ? rest : new Map<string, Tree>();
    for (const [name, field] of typed) {
      const value = this.joined(field);
      if (value !== undefined) object.set(name, value);
    }
    return object;
  }

  private stored(input: ByteReader): Tree {
    this.bytesLeft = input.left;
    return this.value(input, 0);
  }

  private value(input: ByteReader, depth: number): Tree {
    checkDepth(depth);
    checkValueCount(this.values++);
    const start = input.at;
    const first = input.byte();
    const [kind, header] = [first & 3, first >> 2];
    if (kind === PRIMITIVE || kind === SHORT_TEXT) {
      const cell: Cell = kind === PRIMITIVE ? primitive(input, header) : { type: 'TEXT', value: input.take(header) };
      this.bytesLeft -= input.at - start;
      if (this.bytesLeft < 0) throw wrongVariant('values that overlap');
      return cell;
    }
    const isLarge = (header & (kind === OBJECT ? 16 : 4)) !== 0;
    const count = input.littleEndian(isLarge ? 4 : 1);
    checkValueCount(count);
    const ids = kind === OBJECT ? numbersIn(input, count, ((header >> 2) & 3) + 1) : undefined;
    const offsets = numbersIn(input, count + 1, (header & 3) + 1);
    const items = new ByteReader(input.take(offsets[count]), wrongVariant);
    const values = offsets.slice(0, count).map((offset) => {
      items.at = offset;
      return this.value(items, depth + 1);
    });
    if (ids?.some((id) => id >= this.names.length)) throw wrongVariant('a field without a name');
    return ids ? new Map(ids.map((id, at) => [this.names[id], values[at]])) : values;
  }
}

function primitive(input: ByteReader, type: number): Cell {
  const long = (): bigint => input.take(8).readBigInt64LE();
  switch (type) {
    case 0:
      return null;
    case 1:
    case 2:
      return { type: 'BOOLEAN', value: type === 1 };
    case 3:
    case 4:
    case 5:
      return { type: 'INT64', value: BigInt(input.take(1 << (type - 3)).readIntLE(0, 1 << (type - 3))) };
    // The second is a time of day, in microseconds.
    case 6:
    case 17:
      return { type: 'INT64', value: long() };
    case 7:
      return { type: 'DOUBLE', value: input.take(8).readDoubleLE() };
    case 8:
    case 9:
    case 10: {
      const scale = input.byte();
      const bytes = Buffer.from(input.take(4 << (type - 8))).reverse();
      return cellSetBy((run) => setStoredDecimal(run, 0, bytes, 0, bytes.length, scale));
    }
    case 11:
      return { type: 'DATE', value: fromEpochDays(input.take(4).readInt32LE()) };
    case 12:
    case 13:
      return { type: 'INSTANT', nanos: 1000n * long(), local: type === 13 };
    case 14:
      return { type: 'FLOAT', value: input.take(4).readFloatLE() };
    case 15:
    case 16:
      return { type: type === 15 ? 'BLOB' : 'TEXT', value: input.take(input.littleEndian(4)) };
    case 18:
    case 19:
      return { type: 'INSTANT', nanos: long(), local: type === 19 };
    case 20:
      return cellSetBy((run) => setUuid(run, 0, input.take(16), 0, 16));
    default:
      throw wrongVariant(`a value of the unknown type ${type}`);
  }
}

function cellSetBy(set: (run: CellRun) => void): Cell {
  const run = new CellRun();
  run.reserve(1);
  set(run);
  return run.cellAt(0);
}
