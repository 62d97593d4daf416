import { fromEpochDays } from '../../../formats/interchange/epoch-days.js';
import { copyUnescaped } from '../../../formats/interchange/escapes.js';
import { ZigzagReader } from '../../../formats/interchange/zigzag-reader.js';
import { type ByteWriter, TextCopier } from '../../../util/bytes.js';
import { LIMITS } from '../../../util/limits.js';
import {
  BLOB_CELL,
  BOOLEAN_CELL,
  CellRun,
  DATE_CELL,
  DOUBLE_CELL,
  FLOAT_CELL,
  INT32_CELL,
  NULL_CELL,
  TEXT_CELL,
} from '../../rows/cell-run.js';
import { checkDepth, jsonOf, type Tree } from '../../rows/nested-rows.js';
import { checkValueCount } from '../../rows/row-limits.js';
import { textCell } from '../../rows/rows.js';
import { setStoredDecimal, setUuid } from '../../rows/typed-cells.js';
import type { AvroType } from './avro-types.js';

function wrongBlock(fault: string): Error {
  return new Error(`a block has ${fault}`);
}

/** Reads the values of one block after another, into cells or the slow way, as trees. Its errors are plain. */
export class AvroValues {
  private input: ZigzagReader = new ZigzagReader(Buffer.alloc(0), wrongBlock);
  /** From the current block to the text that was last added to. */
  private copier: TextCopier | undefined;
  /** The values of the current record that were read as trees. */
  private items: number = 0;
  /** Of the current block. Items that take no bytes could otherwise be claimed without end. */
  private listItemsLeft: number = 0;
  /** Takes each plain value of a tree on its way to be an object. */
  private readonly scratch: CellRun = new CellRun();

  /** `isOurs` is for a file out of one of our backups. */
  constructor(private readonly isOurs: boolean) {
    this.scratch.reserve(1);
  }

  beginBlock(bytes: Buffer, records: number): void {
    if (records < 0 || records > bytes.length) throw new Error(`a block claims ${records} records`);
    this.input = new ZigzagReader(bytes, wrongBlock);
    this.copier = undefined;
    this.listItemsLeft = bytes.length + LIMITS.recordValues;
  }

  endBlock(): void {
    if (this.input.left > 0) throw wrongBlock('bytes left over');
  }

  /** Sets the cells from `firstCell` on, which are null, to the next record. Its type must have passed `fieldsOf`. */
  readRow(type: AvroType, run: CellRun, firstCell: number): void {
    this.items = 0;
    this.readFields(type, run, firstCell, 1);
  }

  *records(type: AvroType, count: number): Generator<Map<string, Tree>> {
    for (let index = 0; index < count; index++) {
      this.items = 0;
      const record = this.tree(type, 0);
      if (!(record instanceof Map)) throw new Error('its values are not records');
      yield record;
    }
  }

  private readFields({ parts }: AvroType, run: CellRun, firstCell: number, depth: number): void {
    for (let at = 0, cell = firstCell; at < parts.length; cell += parts[at++].width) {
      const type = this.chosen(parts[at]);
      if (this.readPlain(type, run, cell)) continue;
      if (type.name === 'record') this.readFields(type, run, cell, depth + 1);
      else run.setCell(cell, textCell(jsonOf(this.tree(type, depth))));
    }
  }

  /** The type of the next value, which for a union is one of its branches. */
  private chosen(type: AvroType): AvroType {
    if (type.name !== 'union') return type;
    const { input } = this;
    const first = input.bytes[input.at];
    // A number from 0 to 63 is one even byte.
    const branch = first < 128 && (first & 1) === 0 ? input.byte() >> 1 : input.zigzagInt();
    if (branch < 0 || branch >= type.parts.length) throw new Error('a value is of no type of its union');
    return type.parts[branch];
  }

  /** False, having read nothing, for a type that has parts. */
  private readPlain(type: AvroType, run: CellRun, cell: number): boolean {
    const { input } = this;
    switch (type.name) {
      case 'double':
        return setCell(run, cell, DOUBLE_CELL, input.word(), input.word());
      case 'long':
        return setCell(run, cell, type.longKind, input.zigzagLong(), input.high);
      case 'null':
        return true;
      case 'float':
        run.kinds[cell] = FLOAT_CELL;
        run.doubles[cell] = input.view.getFloat32(input.skip(4), true);
        return true;
      case 'int':
        return setCell(run, cell, INT32_CELL, input.zigzagInt(), input.high);
      case 'boolean':
        return setCell(run, cell, BOOLEAN_CELL, input.flag(), 0);
      case 'date':
        return setCell(run, cell, DATE_CELL, fromEpochDays(input.zigzagInt()), 0);
      case 'record':
      case 'array':
      case 'map':
        return false;
      default:
        return type.name === 'enum' ? this.readSymbol(type, run, cell) : this.readBytes(type, run, cell);
    }
  }

  private readSymbol({ symbols }: AvroType, run: CellRun, cell: number): true {
    const symbol = symbols[this.input.zigzagInt()] as Buffer | undefined;
    if (!symbol) throw new Error('a value is none of the symbols of its type');
    run.text.copy(symbol);
    return setCell(run, cell, TEXT_CELL, run.text.length - symbol.length, run.text.length);
  }

  private readBytes({ name, size, scale }: AvroType, run: CellRun, cell: number): true {
    const { input } = this;
    const start = this.skipBytes(size ?? input.zigzagInt());
    const { bytes, at: end } = input;
    if (name === 'decimal') setStoredDecimal(run, cell, bytes, start, end, scale);
    else if (name === 'uuid') setUuid(run, cell, bytes, start, end);
    else {
      const { text } = run;
      const first = text.length;
      if (name === 'string' && this.isOurs) copyUnescaped(text, bytes, start, end);
      else this.copyText(text, start, end - start);
      setCell(run, cell, name === 'bytes' ? BLOB_CELL : TEXT_CELL, first, text.length);
    }
    return true;
  }

  private copyText(text: ByteWriter, start: number, length: number): void {
    const to = text.reserve(length);
    if (this.copier?.to !== to) this.copier = new TextCopier(this.input.bytes, to);
    this.copier.copy(start, text.length, length);
    text.length += length;
  }

  /** Gives where they start. */
  private skipBytes(length: number): number {
    if (length < 0 || length > this.input.left) throw new Error('a length leads past the end of its block');
    return this.input.skip(length);
  }

  private tree(declared: AvroType, depth: number): Tree {
    checkDepth(depth);
    checkValueCount(this.items++);
    const { scratch, input } = this;
    const type = this.chosen(declared);
    scratch.kinds[0] = NULL_CELL;
    scratch.text.clear();
    if (this.readPlain(type, scratch, 0)) {
      const cell = scratch.cellAt(0);
      // The next value takes the same memory.
      const hasBytes = typeof cell === 'object' && cell && 'value' in cell && cell.value instanceof Uint8Array;
      return hasBytes ? { ...cell, value: Buffer.from(cell.value) } : cell;
    }
    const { name, parts, fieldNames } = type;
    if (name === 'record') return new Map(parts.map((part, at) => [fieldNames[at], this.tree(part, depth + 1)]));
    if (name === 'array') return this.list(() => this.tree(parts[0], depth + 1));
    const key = (): string => input.bytes.toString('utf8', this.skipBytes(input.zigzagInt()), input.at);
    return new Map(this.list(() => [key(), this.tree(parts[0], depth + 1)] as const));
  }

  private list<T>(item: () => T): T[] {
    const { input } = this;
    const items: T[] = [];
    for (let count = input.zigzagInt(); count !== 0; count = input.zigzagInt()) {
      // A negative count is followed by a size in bytes.
      const size = count < 0 ? input.zigzagInt() : undefined;
      const start = input.at;
      this.listItemsLeft -= Math.abs(count);
      if (this.listItemsLeft < 0) throw new Error('a list claims more values than its block can hold');
      for (let left = Math.abs(count); left > 0; left--) items.push(item());
      if (size !== undefined && size !== input.at - start) throw new Error('a list is not as long as it claims');
    }
    return items;
  }
}

function setCell({ kinds, words }: CellRun, cell: number, kind: number, firstWord: number, secondWord: number): true {
  kinds[cell] = kind;
  words[2 * cell] = firstWord;
  words[2 * cell + 1] = secondWord;
  return true;
}
