import { type ColumnSchema, entityKey } from '../../model/entity.js';
import { PRECISIONS } from '../../model/precision.js';
import { appendTo } from '../../util/collections.js';
import { type BlockRecord, type DataFile, describeEntity } from '../manifest.js';
import type { BackupEntry, BackupPart } from './backup-part.js';

/** Gathers what the shards of a backup each have of its tables, and joins that. */
export class TablePieces {
  private readonly pieces: Map<string, BackupEntry[]> = new Map();

  constructor(private readonly parts: readonly BackupPart[]) {}

  /** Passes on the entries that are whole, and keeps the others for `joined`. */
  async *keepFrom(entries: AsyncIterable<BackupEntry>): AsyncGenerator<BackupEntry> {
    for await (const entry of entries) {
      if (entry.entity.kind === 'device' || !entry.part.header.splitsTables || this.parts.length === 1) yield entry;
      else appendTo(this.pieces, entityKey(entry.entity), entry);
    }
  }

  /** Each table, followed by its roster. */
  *joined(): Generator<BackupEntry> {
    for (const [key, pieces] of this.pieces) {
      const rosterKey = entityKey({ kind: 'roster', name: pieces[0].entity.name });
      const roster = key === rosterKey ? undefined : this.pieces.get(rosterKey);
      this.pieces.delete(rosterKey);
      yield this.join(pieces);
      if (roster) yield this.join(roster);
    }
  }

  private join(pieces: readonly BackupEntry[]): BackupEntry {
    const { parts } = this;
    const entity = { ...pieces[0].entity, columns: columnsOfAll(pieces) };
    const described = describeEntity(entity);
    const [files, blocks] = [[] as DataFile[], [] as BlockRecord[]];
    for (const { part, record } of pieces.toSorted(
      (one, other) => parts.indexOf(one.part) - parts.indexOf(other.part),
    )) {
      for (const block of record.blocks) blocks.push({ ...block, file: files.length + block.file });
      for (const file of record.files) files.push({ columns: record.columns, ...file, part: parts.indexOf(part) });
    }
    const grain = PRECISIONS[Math.max(...pieces.map(({ record }) => PRECISIONS.indexOf(record.grain)))];
    return { part: parts[0], parts, entity, record: { ...described, grain, files, blocks } };
  }
}

/** A table may have gained or lost columns between its shards. One whose type changed stands there twice. */
function columnsOfAll(pieces: readonly BackupEntry[]): ColumnSchema[] {
  const widestFirst = pieces.map(({ entity }) => entity.columns).sort((one, other) => other.length - one.length);
  const columns = widestFirst
    .flat()
    .map((column) => [`${column.type} ${column.role ?? ''} ${column.name}`, column] as const);
  return [...new Map(columns).values()];
}

/** Some of an entry's blocks, apart for each shard that they are from. */
export function piecesOf({ record }: BackupEntry, blocks: readonly BlockRecord[]): BlockRecord[][] {
  const byPart = new Map<number | undefined, BlockRecord[]>();
  for (const block of blocks) appendTo(byPart, record.files[block.file].part, block);
  return [...byPart.values()];
}
