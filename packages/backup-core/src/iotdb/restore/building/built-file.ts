import { randomUUID } from 'node:crypto';
import { decodeTsFileBlock } from '../../../formats/tsfile/block-decoder.js';
import type { EncodedGroups } from '../../../formats/tsfile/block-encoder.js';
import { TsFileEncoder } from '../../../formats/tsfile/tsfile-format.js';
import { type Batch, countPoints } from '../../../model/batch.js';
import { bytesOf, hasValues } from '../../../model/column.js';
import type { Entity } from '../../../model/entity.js';
import { sumOf } from '../../../util/collections.js';
import type { PendingDevice } from '../../tree/implicit-creation.js';
import type { Upload } from '../files/load-tsfile.js';
import type { Load, Refuse } from '../load.js';
import type { TargetEntity } from '../target-schema.js';

/** Whose rows a block has, and what becomes of any that the server refuses. */
export interface BlockOwner {
  readonly target: TargetEntity;
  readonly refuse: Refuse;
}

interface Block extends BlockOwner {
  readonly entity: Entity;
  readonly rows: number;
  readonly bytes: Buffer;
}

/** A TsFile in memory, of one time partition and of the tree or one table. */
export class BuiltFile {
  readonly begunMs: number = performance.now();
  /** With those of its index. */
  bytes: number = 0;
  points: number = 0;
  private readonly encoder: TsFileEncoder = new TsFileEncoder();
  private readonly blocks: Block[] = [];
  private readonly created: Set<PendingDevice> = new Set();

  /** `database` is that of a table, or any path of the tree. */
  constructor(readonly database: string) {}

  get targets(): Set<TargetEntity> {
    return new Set(this.blocks.map(({ target }) => target));
  }

  /** Whether loading it gives the device all its series. */
  creates(device: PendingDevice): boolean {
    return this.created.has(device);
  }

  add(batch: Batch, encoded: EncodedGroups, owner: BlockOwner): void {
    const bytes = bytesOf(this.encoder.add(batch.entity, encoded));
    this.blocks.push({ ...owner, entity: batch.entity, rows: batch.times.length, bytes });
    this.bytes += bytes.length + sumOf(encoded.groups, (group) => group.bytes.length);
    this.points += countPoints(batch);
    const { pending, entity } = owner.target;
    if (!pending || batch.columns.length < entity.columns.length || !batch.columns.every(hasValues)) return;
    pending.isInFile = true;
    this.created.add(pending);
  }

  /** Call it once, when all blocks are added. */
  toUpload(): Upload {
    const { encoder, blocks } = this;
    const pieces = [encoder.header(), ...blocks.map(({ bytes }) => bytes), ...encoder.footer()].map(bytesOf);
    return { name: `${randomUUID()}.tsfile`, size: sumOf(pieces, ({ length }) => length), read: () => pieces };
  }

  /** Its rows once more, for a server that does not take the file. */
  async *toLoads(): AsyncGenerator<Load & BlockOwner> {
    for (const block of this.blocks)
      yield { target: block.target, refuse: block.refuse, batch: await decodeTsFileBlock({ ...block, offset: 0 }) };
  }
}
