import avro from 'avsc';
import { LIMITS } from '../../../util/limits.js';
import { checkDepth, type Tree } from '../../rows/nested-rows.js';
import { checkValueCount } from '../../rows/row-limits.js';
import type { Cell } from '../../rows/rows.js';
import { dateCell, decimalCell, utf8Cell, uuidCell } from '../../rows/typed-rows.js';

const NANOS: Readonly<Partial<Record<string, bigint>>> = { millis: 1_000_000n, micros: 1_000n, nanos: 1n };

const LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (left: bigint, right: bigint) => Math.sign(Number(left - right)),
});
const COUNT = avro.Type.forSchema('long');

interface Annotation {
  readonly logicalType?: string;
  readonly scale?: number;
}

/**
 * Reads the values of one schema. avsc resolves the schema and decodes each plain value; lists and maps are walked
 * here, because it would believe any count.
 */
export class AvroValues {
  private readonly annotations: Map<avro.Type, Annotation> = new Map();
  private readonly type: avro.Type;
  private bytes: Buffer = Buffer.alloc(0);
  private at: number = 0;
  /** Of the current record. */
  private items: number = 0;
  /** Of the current block. Items that take no bytes could otherwise be claimed without end. */
  private listItemsLeft: number = 0;

  constructor(schema: string) {
    const annotate = (part: avro.Schema, options: avro.ForSchemaOptions): avro.Type | undefined => {
      const { logicalType, ...plain } = (typeof part === 'object' ? part : {}) as Annotation;
      if (logicalType === undefined) return undefined;
      const type = avro.Type.forSchema(plain as avro.Schema, options);
      this.annotations.set(type, part as Annotation);
      return type;
    };
    // Defaults are of no use to a reader with the writer's schema, and writers get them wrong.
    const parsed = JSON.parse(schema, (key, value: unknown) => (key === 'default' ? undefined : value)) as avro.Schema;
    this.type = avro.Type.forSchema(parsed, { wrapUnions: true, typeHook: annotate });
  }

  /** The records of one block. */
  *records(bytes: Buffer, count: number): Generator<Map<string, Tree>> {
    [this.bytes, this.at] = [bytes, 0];
    this.listItemsLeft = bytes.length + LIMITS.recordValues;
    if (count < 0 || count > bytes.length) throw new Error(`a block claims ${count} records`);
    for (let index = 0; index < count; index++) {
      this.items = 0;
      const record = this.value(this.type, 0);
      if (!(record instanceof Map)) throw new Error('its values are not records');
      yield record;
    }
    if (this.at !== bytes.length) throw new Error('a block has bytes left over');
  }

  private decode(type: avro.Type): unknown {
    const decoded = type.decode(this.bytes, this.at);
    if (decoded.offset < this.at) throw new Error('a block is cut short');
    this.at = decoded.offset;
    return decoded.value;
  }

  /** avsc would drop the bits of a number that do not fit in its type. */
  private integer(type: avro.Type, bits: 32 | 64): unknown {
    const longest = Math.ceil(bits / 7);
    let last = this.at;
    while (this.bytes[last] > 127 && last - this.at < longest - 1) last++;
    if (last - this.at === longest - 1 && this.bytes[last] >= 1 << (bits % 7)) throw new Error('a number is too long');
    return this.decode(type);
  }

  private count(): number {
    return this.integer(COUNT, 64) as number;
  }

  private sized(): Buffer {
    const length = this.count();
    if (length < 0 || length > this.bytes.length - this.at) throw new Error('a length leads past the end of its block');
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  private value(type: avro.Type, depth: number): Tree {
    checkDepth(depth);
    checkValueCount(this.items++);
    if (type instanceof avro.types.RecordType) {
      return new Map(type.fields.map((field) => [field.name, this.value(field.type, depth + 1)]));
    }
    if (type instanceof avro.types.WrappedUnionType) {
      const branch = type.types[this.count()] as avro.Type | undefined;
      if (!branch) throw new Error('a value is of no type of its union');
      // A union and its branch are one value.
      this.items--;
      return this.value(branch, depth);
    }
    if (type instanceof avro.types.ArrayType) return this.list(() => this.value(type.itemsType, depth + 1));
    if (type instanceof avro.types.MapType) {
      const values = type.valuesType as avro.Type;
      const entries = this.list(() => [this.sized().toString(), this.value(values, depth + 1)] as const);
      return new Map(entries);
    }
    return this.plain(type);
  }

  private list<T>(item: () => T): T[] {
    const items: T[] = [];
    for (let count = this.count(); count !== 0; count = this.count()) {
      // A negative count is followed by a size in bytes.
      const size = count < 0 ? this.count() : undefined;
      const start = this.at;
      this.listItemsLeft -= Math.abs(count);
      if (this.listItemsLeft < 0) throw new Error('a list claims more values than its block can hold');
      for (let left = Math.abs(count); left > 0; left--) items.push(item());
      if (size !== undefined && size !== this.at - start) throw new Error('a list is not as long as it claims');
    }
    return items;
  }

  private plain(type: avro.Type): Cell {
    const { logicalType = '', scale = 0 } = this.annotations.get(type) ?? {};
    switch (type.typeName) {
      case 'null':
        return null;
      case 'boolean':
        if (this.bytes[this.at] > 1) throw new Error('a boolean is neither true nor false');
        return { type: 'BOOLEAN', value: this.decode(type) as boolean };
      case 'int': {
        const value = this.integer(type, 32) as number;
        return logicalType === 'date' ? dateCell(value) : { type: 'INT32', value };
      }
      case 'long': {
        const value = this.integer(LONG, 64) as bigint;
        const unit = NANOS[/timestamp-(millis|micros|nanos)$/.exec(logicalType)?.[1] ?? ''];
        return unit
          ? { type: 'INSTANT', nanos: value * unit, local: logicalType.startsWith('local') }
          : { type: 'INT64', value };
      }
      case 'float':
      case 'double':
        return { type: type.typeName === 'float' ? 'FLOAT' : 'DOUBLE', value: this.decode(type) as number };
      case 'string':
        return utf8Cell(this.sized());
      case 'enum':
        return { type: 'TEXT', value: this.integer(type, 32) as string };
      default: {
        const value = type.typeName === 'bytes' ? this.sized() : (this.decode(type) as Buffer);
        if (logicalType === 'decimal') return decimalCell(value, scale);
        return logicalType === 'uuid' ? uuidCell(value) : { type: 'BLOB', value };
      }
    }
  }
}
