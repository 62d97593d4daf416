import { type Batch, projectBatch } from '../../model/batch.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import type { Entity } from '../../model/entity.js';
import { mergeDevices } from '../../model/merge-devices.js';
import { deviceAt, deviceStarts } from '../../model/row-key.js';
import type { Selection } from '../../selection/selection.js';
import { appendTo } from '../../util/collections.js';
import type { BlockRecord } from '../manifest.js';
import { decodeBlock, readBlocks } from '../read/block-reader.js';
import type { ChosenEntry } from '../read/chosen-entries.js';
import { piecesOf } from '../read/table-pieces.js';

/** Where a device's rows in a block that is read meet a block that is not. */
interface Edge {
  readonly unread: BlockRecord;
  readonly time: bigint;
}

/** Some blocks of a table. A block's record names no devices, so this notes which of them may go on in the others. */
export class TableBlocks {
  private readonly edges: Map<string, Edge[]> = new Map();

  /** Rows are given under `joint`. `selection` chooses them by their tags. */
  constructor(
    private readonly entry: ChosenEntry,
    private readonly blocks: readonly BlockRecord[],
    private readonly joint: Entity,
    private readonly selection: Selection,
    private readonly signal: AbortSignal,
  ) {}

  rows(): AsyncIterable<Batch> {
    return mergeDevices(piecesOf(this.entry, this.blocks).map((blocks, _, { length }) => this.rowsIn(blocks, length)));
  }

  private async *rowsIn(blocks: readonly BlockRecord[], readers: number): AsyncGenerator<Batch> {
    const { entry, joint } = this;
    const read = new Set(blocks);
    const places = new Map(entry.record.blocks.map((block, place) => [block, place]));
    const unreadAt = (place: number): BlockRecord | undefined => {
      const block = entry.record.blocks[place] as BlockRecord | undefined;
      return block && !read.has(block) ? block : undefined;
    };
    for await (const raw of readBlocks([{ entry, blocks }], { readers })) {
      this.signal.throwIfAborted();
      const whole = await decodeBlock(raw);
      const [keyed, last] = [projectBatch(whole, joint), whole.times.length - 1];
      const place = places.get(raw.block) as number;
      const [before, after] = [unreadAt(place - 1), unreadAt(place + 1)];
      if (before) this.note(deviceAt(keyed, 0), { unread: before, time: whole.times[0] });
      if (after) this.note(deviceAt(keyed, last), { unread: after, time: whole.times[last] + 1n });
      const chosen = this.selection.rows(whole, joint);
      if (chosen) yield chosen;
    }
  }

  breaksOf(device: DeviceKey): bigint[] {
    return this.edges.get(idOf(device))?.map(({ time }) => time) ?? [];
  }

  /** Of a device whose rows have been given: whether it has more in the other blocks. Reads only its neighbours. */
  async goesOn(device: DeviceKey): Promise<boolean> {
    const blocks = this.edges.get(idOf(device))?.map(({ unread }) => unread) ?? [];
    for (const block of blocks) {
      for await (const raw of readBlocks([{ entry: this.entry, blocks: [block] }])) {
        const batch = this.selection.rows(await decodeBlock(raw), this.joint);
        if (!batch) continue;
        const starts = deviceStarts(batch).subarray(0, -1);
        if (starts.some((row) => compareDevices(deviceAt(batch, row), device) === 0)) return true;
      }
    }
    return false;
  }

  /** The rows may be read more than once. */
  private note(device: DeviceKey, edge: Edge): void {
    if (!this.breaksOf(device).includes(edge.time)) appendTo(this.edges, idOf(device), edge);
  }
}
