import avro from 'avsc';
import type { Precision } from '../../../model/precision.js';
import { sumOf } from '../../../util/collections.js';
import { LIMITS } from '../../../util/limits.js';
import { FIRST_INSTANT_CELL, instantKind, INT64_CELL } from '../../rows/cell-run.js';
import { checkColumnCount, checkValueCount } from '../../rows/row-limits.js';
import type { TypedField } from '../../rows/typed-rows.js';

const UNITS: Readonly<Partial<Record<string, Precision>>> = { millis: 'ms', micros: 'us', nanos: 'ns' };

const CLOCK_PLACES: ReadonlyMap<string, number> = new Map([
  ['time-millis', 3],
  ['time-micros', 6],
]);

/** Avro's types, with the logical ones that are read in a way of their own. */
export type TypeName =
  | 'null'
  | 'boolean'
  | 'int'
  | 'date'
  | 'long'
  | 'float'
  | 'double'
  | 'string'
  | 'enum'
  | 'bytes'
  | 'decimal'
  | 'uuid'
  | 'record'
  | 'union'
  | 'array'
  | 'map';

interface Annotation {
  readonly logicalType?: string;
  readonly scale?: unknown;
}

/** One class for all types, so that the loop over a record's values meets objects of one shape. */
export class AvroType {
  /** The types of a record's fields, the branches of a union, or the one type of the items of a list or a map. */
  parts: readonly AvroType[] = [];
  /** Of a record's fields. */
  fieldNames: readonly string[] = [];
  symbols: readonly Buffer[] = [];
  /** Of a type of fixed size. */
  size: number | undefined = undefined;
  /** Of a decimal. */
  scale: number = 0;
  /** The kind of cell that a long makes. */
  longKind: number = INT64_CELL;
  /** Of a time of day: the places of a second that it counts. */
  clockPlaces: number | undefined = undefined;
  /** The cells that it takes in a row, once `fieldsOf` has found that all rows have the same. */
  width: number = 1;

  constructor(readonly name: TypeName) {}
}

/** avsc checks the schema and resolves its names. It would decode each value to an object, and believe any count. */
export function parseSchema(json: string): AvroType {
  const annotations = new Map<avro.Type, Annotation>();
  const annotate = (part: avro.Schema, options: avro.ForSchemaOptions): avro.Type | undefined => {
    const { logicalType, ...plain } = (typeof part === 'object' ? part : {}) as Annotation;
    if (logicalType === undefined) return undefined;
    const type = avro.Type.forSchema(plain as avro.Schema, options);
    annotations.set(type, part as Annotation);
    return type;
  };
  const known = new Map<avro.Type, AvroType>();
  const convert = (type: avro.Type): AvroType => {
    let own = known.get(type);
    if (own) return own;
    known.set(type, (own = typeWithoutParts(type, annotations.get(type) ?? {})));
    own.parts = partsOf(type).map(convert);
    return own;
  };
  // Defaults are of no use to a reader with the writer's schema, and writers get them wrong.
  const parsed = JSON.parse(json, (key, value: unknown) => (key === 'default' ? undefined : value)) as avro.Schema;
  return convert(avro.Type.forSchema(parsed, { wrapUnions: true, typeHook: annotate }));
}

function partsOf(type: avro.Type): avro.Type[] {
  if (type instanceof avro.types.RecordType) return type.fields.map((field) => field.type);
  if (type instanceof avro.types.WrappedUnionType) return type.types;
  if (type instanceof avro.types.ArrayType) return [type.itemsType];
  return type instanceof avro.types.MapType ? [type.valuesType as avro.Type] : [];
}

function typeWithoutParts(type: avro.Type, { logicalType = '', scale = 0 }: Annotation): AvroType {
  const own = new AvroType(nameOf(type, logicalType));
  if (type instanceof avro.types.RecordType) own.fieldNames = type.fields.map(({ name }) => name);
  if (type instanceof avro.types.EnumType) own.symbols = type.symbols.map((symbol) => Buffer.from(symbol));
  if (type instanceof avro.types.FixedType) own.size = type.size;
  if (own.name === 'decimal') own.scale = Number(scale);
  if (!Number.isSafeInteger(own.scale)) throw new Error('the scale of a decimal is not a whole number');
  own.clockPlaces = CLOCK_PLACES.get(logicalType);
  const unit = UNITS[/timestamp-(millis|micros|nanos)$/.exec(logicalType)?.[1] ?? ''];
  if (unit && own.name === 'long') own.longKind = instantKind(unit, logicalType.startsWith('local'));
  return own;
}

function nameOf(type: avro.Type, logicalType: string): TypeName {
  if (type instanceof avro.types.RecordType) return 'record';
  if (type instanceof avro.types.WrappedUnionType) return 'union';
  const { typeName } = type;
  if (typeName === 'int' && logicalType === 'date') return 'date';
  if (typeName !== 'bytes' && typeName !== 'fixed') return typeName as TypeName;
  if (logicalType === 'decimal') return 'decimal';
  return logicalType === 'uuid' ? 'uuid' : 'bytes';
}

/**
 * One for each cell of a row. Undefined if rows may differ in their fields: if, outside lists, the schema has a map, a
 * record within itself, or a union of a record with more than null.
 */
export function fieldsOf(root: AvroType): TypedField[] | undefined {
  const fields: TypedField[] = [];
  let values = 0;
  const add = (type: AvroType, nodes: readonly string[]): boolean => {
    checkValueCount(values++);
    const choices = type.name === 'union' ? type.parts.filter(({ name }) => name !== 'null') : [type];
    const record = choices.find(({ name }) => name === 'record');
    if (nodes.length > LIMITS.nesting || choices.some(({ name }) => name === 'map')) return false;
    if (!record) {
      const isInstant = choices.some(({ longKind }) => longKind >= FIRST_INSTANT_CELL);
      const clockPlaces = choices.length === 1 ? choices[0].clockPlaces : undefined;
      checkColumnCount(fields.push({ nodes, isInstant, clockPlaces }));
      return true;
    }
    if (choices.length > 1 || !record.parts.every((part, at) => add(part, [...nodes, record.fieldNames[at]]))) {
      return false;
    }
    type.width = record.width = sumOf(record.parts, ({ width }) => width);
    return true;
  };
  return root.name === 'record' && add(root, []) && fields.length > 0 ? fields : undefined;
}
