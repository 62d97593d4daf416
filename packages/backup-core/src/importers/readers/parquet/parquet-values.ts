import type { SchemaElement, SchemaTree } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { checkDepth, type Tree } from '../../rows/nested-rows.js';
import { type Cell, textCell } from '../../rows/rows.js';
import { dateCell, decimalCell, utf8Cell, uuidCell } from '../../rows/typed-rows.js';

const NANOS = { MILLIS: 1_000_000n, MICROS: 1_000n, NANOS: 1n } as const;

/** Takes what the library gives for a column that has lost its annotations, and is not null. */
export type ReadValue = (value: unknown) => Tree;

function isCollection({ element }: SchemaTree): boolean {
  const kind = element.logical_type?.type ?? element.converted_type;
  return element.repetition_type === 'REPEATED' || (element.type === undefined && kind !== undefined);
}

/**
 * Makes a column's reader, and strips the annotations that it takes over: the library would turn times into `Date`s
 * and decimals into doubles. Inside lists and maps, it is left to do that.
 */
export function takeOver(node: SchemaTree, depth: number = 0): ReadValue {
  checkDepth(depth);
  if (isCollection(node)) return (value) => untyped(value, depth);
  const { element } = node;
  if (element.type !== undefined) {
    const read = leafReader({ ...element });
    element.converted_type = element.logical_type = undefined;
    return read;
  }
  const fields = node.children.map((child) => [child.element.name, takeOver(child, depth + 1)] as const);
  return (value) =>
    new Map(fields.map(([name, read]) => [name, orNull(read, (value as Record<string, unknown>)[name])]));
}

export function orNull(read: ReadValue, value: unknown): Tree {
  return value === null || value === undefined ? null : read(value);
}

function leafReader({
  type,
  converted_type: converted,
  logical_type: logical,
  scale,
}: SchemaElement): (value: unknown) => Cell {
  const kind = logical?.type ?? converted;
  if (logical?.type === 'TIMESTAMP') {
    return (value) => ({
      type: 'INSTANT',
      nanos: (value as bigint) * NANOS[logical.unit],
      local: !logical.isAdjustedToUTC,
    });
  }
  if (kind === 'TIMESTAMP_MILLIS' || kind === 'TIMESTAMP_MICROS') {
    return (value) => ({
      type: 'INSTANT',
      nanos: (value as bigint) * NANOS[kind === 'TIMESTAMP_MILLIS' ? 'MILLIS' : 'MICROS'],
    });
  }
  if (kind === 'DECIMAL') {
    const places = (logical?.type === 'DECIMAL' ? logical.scale : scale) ?? 0;
    return (value) => decimalCell(value instanceof Uint8Array ? value : BigInt(value as bigint | number), places);
  }
  if (kind === 'DATE') return (value) => dateCell(value as number);
  if (kind === 'UUID') return (value) => uuidCell(value as Uint8Array);
  if (kind === 'FLOAT16') return (value) => ({ type: 'FLOAT', value: parseFloat16(value as Uint8Array) as number });
  const isUnsigned =
    logical?.type === 'INTEGER' ? !logical.isSigned && logical.bitWidth >= 32 : /^UINT_(?:32|64)/.test(kind ?? '');
  switch (type) {
    case 'INT96':
      return (value) => ({ type: 'INSTANT', nanos: value as bigint });
    case 'INT32':
      return (value) =>
        isUnsigned ? { type: 'INT64', value: BigInt((value as number) >>> 0) } : { type, value: value as number };
    case 'INT64':
      return (value) => (isUnsigned ? String(BigInt.asUintN(64, value as bigint)) : { type, value: value as bigint });
    case 'BOOLEAN':
    case 'FLOAT':
    case 'DOUBLE':
      return (value) => ({ type, value: value as number });
    default:
      if (/^(?:STRING|UTF8|ENUM|JSON)$/.test(kind ?? '')) return (value) => utf8Cell(value as Uint8Array);
      return (value) => ({ type: 'BLOB', value: value as Uint8Array });
  }
}

function untyped(value: unknown, depth: number): Tree {
  checkDepth(depth);
  if (value === null || value === undefined) return null;
  if (typeof value === 'string') return textCell(value);
  if (typeof value !== 'object') return `${value as number}`;
  if (value instanceof Date) return textCell(value.toISOString());
  if (value instanceof Uint8Array) return { type: 'BLOB', value };
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, (item) => untyped(item, depth + 1));
  return new Map(Object.entries(value).map(([key, item]) => [key, untyped(item, depth + 1)]));
}
