import type { Entity } from '../../model/entity.js';
import type { StoredKey } from '../../model/row-key.js';
import { WORK } from '../folder/names.js';
import { type DataFile, describeEntity, type EntityRecord } from '../manifest.js';
import type { StructureRecord } from '../structure.js';

/** An entity's record with what the journal needs besides. */
export type Draft = EntityRecord & {
  readonly number: number;
  readonly stem: string;
  /** A fingerprint of how the entity was declared when these rows were read. */
  readonly schema?: string | undefined;
  readonly escapes: number;
  /** Of a finished entity. */
  readonly structure?: StructureRecord;
  /** Of an unfinished one. Its `blocks` follow the first `earlierBlocks` of its last draft. */
  readonly partial?: {
    readonly after: StoredKey;
    /** The digest of that row. */
    readonly lastRow?: string | undefined;
    readonly earlierBlocks: number;
    readonly openFile?: number | undefined;
  };
};

/** Those that are the entity's alone, and so go if it is read again. */
export function ownFilesOf({ files }: Draft): DataFile[] {
  return files.filter((file) => file.backup === undefined && !isPack(file));
}

/** Blocks of many entities wait in it until the job ends. */
export function isPack({ name }: DataFile): boolean {
  return name.startsWith(`${WORK}/`);
}

/** Whether the draft has the entity's name, kind and columns. */
export function describes(draft: Draft, entity: Entity): boolean {
  const described = describeEntity(entity);
  return JSON.stringify(described) === JSON.stringify(draft, Object.keys(described));
}
