import type { Entity } from '../../../model/entity.js';
import type { ServerFile } from '../../../model/server-file.js';
import type { Origin } from '../../../pipeline/source.js';
import { hasStructure } from '../../../selection/history.js';
import { sumOf } from '../../../util/collections.js';
import { describeEntity, type EntityRecord, type Header, pointsOfRecord, type Totals } from '../../manifest.js';
import { structureOf } from '../../structure.js';
import type { PieceLink } from '../records.js';
import { blockLineOf, type CatalogLine, type DeclarationLine, type EndLine, type IndexRoot } from './index-lines.js';
import { TreeWriter } from './piece-tree.js';

/** Writes the index of one backup, an entity at a time and in the source's order. */
export class BackupIndexWriter {
  readonly totals: Totals = { devices: 0, tables: 0, points: 0, bytes: 0 };
  private readonly declarations: TreeWriter;
  private readonly blocks: TreeWriter;

  private constructor(
    private readonly store: (text: string) => Promise<PieceLink>,
    private readonly withStructure: boolean,
  ) {
    this.declarations = new TreeWriter(store);
    this.blocks = new TreeWriter(store);
  }

  static async open(store: (text: string) => Promise<PieceLink>, origin: Origin): Promise<BackupIndexWriter> {
    const index = new BackupIndexWriter(store, hasStructure(origin.selection));
    await index.declarations.add(
      { catalog: index.withStructure ? origin.catalog : undefined } satisfies CatalogLine,
      '',
    );
    return index;
  }

  async add(entity: Entity, record: EntityRecord): Promise<void> {
    const { name, grain, extent } = record;
    const structure = this.withStructure ? structureOf(entity) : undefined;
    await this.declarations.add({ ...describeEntity(entity), structure } satisfies DeclarationLine, name);
    for (const block of record.blocks) await this.blocks.add(blockLineOf(record, block), `${name} ${block.first}`);
    await this.blocks.add({ grain, extent } satisfies EndLine, name);
    if (record.kind !== 'roster') this.totals[record.kind === 'device' ? 'devices' : 'tables']++;
    this.totals.points += pointsOfRecord(record);
    this.totals.bytes += sumOf(record.blocks, ({ length }) => length);
  }

  async finish(header: Header, finishedMs: number, files: readonly ServerFile[]): Promise<PieceLink> {
    const serverFiles = new TreeWriter(this.store);
    for (const file of files.toSorted((one, other) => (one.sentAs < other.sentAs ? -1 : 1)))
      await serverFiles.add({ ...file, backup: undefined }, file.sentAs);
    this.totals.bytes += sumOf(files, ({ size }) => size);
    const root: IndexRoot = {
      header,
      trailer: { finished: new Date(finishedMs).toISOString(), totals: this.totals, files: [] },
      characters: this.declarations.characters + this.blocks.characters,
      declarations: await this.declarations.finish(),
      blocks: await this.blocks.finish(),
      serverFiles: await serverFiles.finish(),
    };
    return this.store(`${JSON.stringify(root)}\n`);
  }
}
