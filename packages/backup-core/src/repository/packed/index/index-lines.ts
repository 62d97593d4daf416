import { basename } from 'node:path';
import type { Catalog } from '../../../catalog/catalog.js';
import { perObject } from '../../../util/remember.js';
import {
  type BlockRecord,
  type ColumnRecord,
  type DataFile,
  type describeEntity,
  type EntityRecord,
  type Header,
  sharedColumns,
  type Trailer,
} from '../../manifest.js';
import type { StructureRecord } from '../../structure.js';
import { packFile } from '../names.js';
import type { TreeLink } from './piece-tree.js';

/** The index of a backup is three trees, so that declarations are not stored again when only rows change. */
export interface IndexRoot {
  readonly header: Header;
  readonly trailer: Trailer;
  readonly characters: number;
  /** A `CatalogLine`, and then a `DeclarationLine` for each entity. */
  readonly declarations: TreeLink;
  /** For each entity in the same order, its `BlockLine`s and then an `EndLine`. */
  readonly blocks: TreeLink;
  /** A `ServerFile` in each line. */
  readonly serverFiles: TreeLink;
}

export interface CatalogLine {
  readonly catalog?: Catalog | undefined;
}

export type DeclarationLine = ReturnType<typeof describeEntity> & { readonly structure?: StructureRecord | undefined };

export type EndLine = Pick<EntityRecord, 'grain' | 'extent'>;

export type BlockLine = readonly [
  pack: string,
  offset: number,
  length: number,
  crc32: number,
  rows: number,
  points: number,
  first: string,
  last: string,
  digest: string,
  shape: string,
  /** A bit for each of the entity's columns that the block has, in base64. Empty if it has them all. */
  columns: string,
];

export function blockLineOf({ files, columns }: EntityRecord, block: BlockRecord): BlockLine {
  const { offset, length, crc32, rows, points, first, last, digest, shape } = block;
  const { name, columns: stored = columns } = files[block.file];
  return [basename(name), offset, length, crc32, rows, points, first, last, digest, shape, bitsOf(columns, stored)];
}

function bitsOf(all: readonly ColumnRecord[], stored: readonly ColumnRecord[]): string {
  if (stored.length === all.length) return '';
  const names = new Set(stored.map(([name]) => name));
  const bits = Buffer.alloc(Math.ceil(all.length / 8));
  all.forEach(([name], index) => (bits[index >>> 3] |= Number(names.has(name)) << (index & 7)));
  return bits.toString('base64');
}

/**
 * A block holds the columns that have a value, by name. Its digest covers just those, so it serves any entity that
 * comes to the same digest, whatever other series that has.
 */
export const inStoredOrder = perObject((columns: readonly ColumnRecord[]): readonly ColumnRecord[] =>
  columns.toSorted(([one], [other]) => (one < other ? -1 : 1)),
);

/** The `files` of an entity's record: one for each pack and set of columns. */
export class PackedFiles {
  private readonly places: Map<string, number> = new Map();

  constructor(readonly files: DataFile[] = []) {}

  /** `key` tells one set of columns from another. */
  placeOf(pack: string, key: string, columns: () => readonly ColumnRecord[]): number {
    let place = this.places.get(`${pack} ${key}`);
    if (place === undefined) {
      // Packs are checked by their footers, and blocks by their own checksums.
      place =
        this.files.push({ name: packFile(pack), size: Number.MAX_SAFE_INTEGER, sha256: '', columns: columns() }) - 1;
      this.places.set(`${pack} ${key}`, place);
    }
    return place;
  }
}

export function recordOfLines(
  declared: ReturnType<typeof describeEntity>,
  lines: readonly BlockLine[],
  end: EndLine,
): EntityRecord {
  const files = new PackedFiles();
  const all = sharedColumns(declared.columns);
  const blocks = lines.map(([pack, offset, length, crc32, rows, points, first, last, digest, shape, columns]) => {
    const file = files.placeOf(pack, columns, () => columnsOf(all, columns));
    return { file, offset, length, crc32, rows, points, first, last, digest, shape };
  });
  return Object.assign({}, declared, end, { columns: all, files: files.files, blocks });
}

function columnsOf(all: readonly ColumnRecord[], text: string): readonly ColumnRecord[] {
  if (text === '') return inStoredOrder(all);
  const bits = Buffer.from(text, 'base64');
  return inStoredOrder(all.filter((_, index) => (bits[index >>> 3] >>> (index & 7)) & 1));
}
