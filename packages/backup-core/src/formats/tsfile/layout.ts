import { DATA_TYPES, type DataType, TYPE_CODES } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import { formatNode, parsePath } from '../../model/path.js';
import { type Input, malformed, type Output, unsupported } from './bytes.js';

export const MAGIC: Buffer = Buffer.from('TsFile');
/** The magic and the version. */
export const HEAD_BYTES = MAGIC.length + 1;
/** The size of the footer, and the magic again. */
export const TAIL_BYTES = MAGIC.length + 4;

/** The byte that starts each part of a file's body. */
export const PART_MARKER = { chunkGroup: 0, chunk: 1, index: 2, operationRange: 4, onePageChunk: 5 } as const;

/** A series has its own times, or is the times or the values of an aligned device. Added to markers and flags. */
export const KIND = { alone: 0, values: 0x40, times: 0x80 } as const;
export const KIND_MASK = 0xc0;
/** Added to the kind of a series in the index, whose chunks then have statistics of their own. */
export const SEVERAL_CHUNKS = 1;

export const NODE = { innerDevice: 0, leafDevice: 1, innerSeries: 2, leafSeries: 3 } as const;

export const CATEGORY = { tag: 0, field: 1, attribute: 2, time: 3 } as const;

/** The times of an aligned device are a series with no name, of the type VECTOR. */
export type SeriesType = DataType | 'VECTOR';

const VECTOR_CODE = 6;
const OBJECT_CODE = 12;
const TYPES = new Map<number, SeriesType>(DATA_TYPES.map((type) => [TYPE_CODES[type], type]));
TYPES.set(VECTOR_CODE, 'VECTOR');

export function typeCode(type: SeriesType): number {
  return type === 'VECTOR' ? VECTOR_CODE : TYPE_CODES[type];
}

export function readType(input: Input): SeriesType {
  const code = input.byte();
  const type = TYPES.get(code);
  if (!type) throw unsupported(code === OBJECT_CODE ? 'the data type OBJECT' : `the unknown data type ${code}`);
  return type;
}

/** A table's name and then tags, without trailing nulls; or up to three nodes of a path as one, and then the rest. */
export type DeviceId = readonly [string, ...(string | null)[]];

export function treeDeviceId(path: string): DeviceId {
  const nodes = parsePath(path).map(formatNode);
  const joined = Math.max(1, Math.min(3, nodes.length - 1));
  return [nodes.slice(0, joined).join('.'), ...nodes.slice(joined)];
}

export function tableDeviceId(table: string, tags: readonly (string | null)[]): DeviceId {
  return [table, ...tags.slice(0, tags.findLastIndex((tag) => tag !== null) + 1)];
}

export function writeDeviceId(output: Output, id: DeviceId): void {
  output.varint(id.length);
  for (const segment of id) output.text(segment);
}

export function readDeviceId(input: Input): DeviceId {
  const count = input.varint();
  if (count === 0) throw malformed('a device has no name');
  const table = input.name();
  const rest = input.list(count - 1, () => input.text());
  return tableDeviceId(table, rest);
}

/** A string that sorts as the index must: segment by segment, null first. */
export function deviceKey(id: DeviceId): string {
  return id.map((segment) => (segment === null ? '\0' : `\x01${segment.replaceAll('\0', '\0\x01')}\0\0`)).join('');
}

/** A column's name as the server spells it in a file. */
export function storedName(entity: Entity, name: string): string {
  return entity.kind === 'device' ? formatNode(name) : name;
}

/** The nodes of a stored path. Writers other than the server may leave a backtick unpaired; it is then a letter. */
export function storedNodes(path: string): string[] {
  return Array.from(path.matchAll(/`(?:[^`]|``)+`(?=\.|$)|[^.]+/g), ([node]) => unquoteNode(node));
}

export function unquoteNode(node: string): string {
  const isQuoted = node.length > 2 && node.startsWith('`') && node.endsWith('`');
  return isQuoted ? node.slice(1, -1).replaceAll('``', '`') : node;
}
