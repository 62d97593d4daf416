import { type Batch, countPoints, sliceBatch } from '../../model/batch.js';
import { coarsestPrecisionOf } from '../../model/convert-precision.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { lastKey, rangeOf, restoreKey, storeKey } from '../../model/row-key.js';
import type { Tally } from '../../pipeline/job-context.js';
import { BlockCutter } from '../blocks/cutter.js';
import { digestOf } from '../../model/digest.js';
import { shapeOf } from '../blocks/shape.js';
import type { Borrowable } from '../folder/parent.js';
import { type BlockRecord, type DataFile, describeEntity } from '../manifest.js';
import { structureOf } from '../structure.js';
import type { Draft } from './draft.js';
import type { EntityFiles, Placement } from './placement.js';

export interface EntityWriting {
  readonly place: Pick<Draft, 'number' | 'stem' | 'schema'>;
  readonly placement: Pick<Placement, 'begin' | 'partitionAt'>;
  readonly precision: Precision;
  readonly borrowable?: Borrowable | undefined;
  readonly tally: Tally;
  /** What a resumed job goes on from. */
  readonly earlier?: Draft | undefined;
}

/** Cuts one entity's rows into blocks, and places those that no earlier backup holds. */
export class EntityWriter {
  private readonly cutter: BlockCutter;
  private readonly files: DataFile[];
  private readonly blocks: BlockRecord[];
  private readonly output: EntityFiles;
  private coarsestPrecision: Precision;
  /** The last point from which another run could go on. */
  private safe: (() => Draft) | undefined;
  private journaledBlocks: number;

  constructor(
    readonly entity: Entity,
    private readonly writing: EntityWriting,
  ) {
    const { earlier, placement, place } = writing;
    this.files = [...(earlier?.files ?? [])];
    this.blocks = [...(earlier?.blocks ?? [])];
    this.journaledBlocks = this.blocks.length;
    this.coarsestPrecision = earlier?.grain ?? 'ms';
    this.output = placement.begin(entity, place.stem, this.files, earlier);
    this.cutter = new BlockCutter(entity, {
      after: earlier?.partial && restoreKey(earlier.partial.after),
      partitionAt: placement.partitionAt,
    });
  }

  async write(batch: Batch): Promise<void> {
    for (const block of this.cutter.push(batch)) {
      await this.writeBlock(block);
      this.markSafe(block);
    }
  }

  async finish(): Promise<Draft> {
    for (const block of this.cutter.end()) await this.writeBlock(block);
    const escapes = await this.output.close();
    // It holds a block, and with that a whole reply, for as long as the slice lasts.
    this.safe = undefined;
    return Object.assign(this.draft(), { escapes, structure: structureOf(this.entity) });
  }

  abort(): Promise<void> {
    return this.output.abort();
  }

  /** What is new since the last call, if anything. It counts once the placement is flushed and the store synced. */
  progress(): Draft | undefined {
    const draft = this.safe?.();
    this.safe = undefined;
    if (draft) this.journaledBlocks += draft.blocks.length;
    return draft;
  }

  private draft(): Draft {
    const { coarsestPrecision: grain, files, blocks } = this;
    // A literal that begins with a spread and adds several keys takes ten times as long, and this is done for each device.
    return Object.assign(describeEntity(this.entity), { grain, files, blocks, escapes: 0 }, this.writing.place);
  }

  private async writeBlock(batch: Batch): Promise<void> {
    const { borrowable, tally, precision } = this.writing;
    const digest = digestOf(batch);
    const points = countPoints(batch);
    const borrowed = borrowable?.get(digest);
    if (borrowed) {
      this.blocks.push({ ...borrowed.block, file: this.indexOf(borrowed.file) });
      tally.moved(points, 0);
    } else {
      const range = rangeOf(batch.times);
      const location = await this.output.add(batch, digest);
      const times = { first: String(range.first), last: String(range.last) };
      const shape = shapeOf(batch.times, range);
      this.blocks.push(Object.assign({}, location, { rows: batch.times.length, points, ...times, digest, shape }));
      tally.moved(points, location.length);
    }
    this.coarsestPrecision = coarsestPrecisionOf(batch, precision, this.coarsestPrecision);
  }

  private indexOf(borrowed: DataFile): number {
    const known = this.files.findIndex(({ name, backup }) => name === borrowed.name && backup === borrowed.backup);
    if (known !== -1) return known;
    this.files.push(borrowed);
    return this.files.length - 1;
  }

  private markSafe(batch: Batch): void {
    const point = this.output.resumePoint();
    if (!point) return;
    const { files, escapes, openFile } = point;
    const [count, grain] = [this.blocks.length, this.coarsestPrecision];
    this.safe = () => {
      const lastRow = digestOf(sliceBatch(batch, batch.times.length - 1));
      const partial = { after: storeKey(lastKey(batch)), lastRow, earlierBlocks: this.journaledBlocks, openFile };
      const blocks = this.blocks.slice(this.journaledBlocks, count);
      return { ...this.draft(), grain, escapes, files, blocks, partial };
    };
  }
}
