import { concatPoints, type Points, pointsBytes, withoutNulls } from '../../formats/tsfile/points.js';
import { type Batch, countPoints } from '../../model/batch.js';
import { type Column, hasValues } from '../../model/column.js';
import { isSparse } from '../../model/sparse-cells.js';
import { chunksOf, Gate } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import type { Load, Loader, Refuse } from './load.js';
import type { TargetEntity } from './target-schema.js';

const HELD_BYTES = 16 << 20;
/** What the objects of a piece take, however few points it has. */
const PIECE_BYTES = 400;
const SERIES_A_REQUEST = 200;

interface HeldDevice {
  readonly refuse: Refuse;
  /** By the index of a column. */
  readonly series: Map<number, Points[]>;
}

/** A tablet has a cell for each row and series. This gathers the points of sparse devices, and sends each series apart. */
export class SparseLoader implements Loader {
  private held: Map<TargetEntity, HeldDevice> = new Map();
  private heldBytes: number = 0;
  /** Once some rows of a device are held, all its later ones must follow them. */
  private readonly sparse: WeakSet<TargetEntity> = new WeakSet();
  /** The points of a series must go on in their order. */
  private readonly sending: Gate = new Gate(1);

  constructor(private readonly next: Loader) {}

  async store(loads: readonly Load[], refuse: Refuse): Promise<void> {
    const dense: Load[] = [];
    for (const load of loads) {
      if (this.takes(load)) this.hold(load, refuse);
      else dense.push(load);
    }
    await this.next.store(dense, refuse);
    if (this.heldBytes >= HELD_BYTES) await this.sendHeld();
  }

  async sendAll(): Promise<void> {
    await this.sendHeld();
    await this.next.sendAll?.();
  }

  private takes({ batch, target, isUncontested }: Load): boolean {
    const { entity } = target;
    if (!isUncontested || entity.kind !== 'device' || entity.aligned) return false;
    if (this.sparse.has(target)) return true;
    if (!isSparse(countPoints(batch), batch.times.length * batch.columns.length)) return false;
    this.sparse.add(target);
    return true;
  }

  private hold({ batch: { times, columns }, target }: Load, refuse: Refuse): void {
    const device = this.held.get(target) ?? { refuse, series: new Map<number, Points[]>() };
    this.held.set(target, device);
    columns.forEach((column, index) => {
      if (!hasValues(column)) return;
      const points = withoutNulls({ times, column });
      appendTo(device.series, index, points);
      this.heldBytes += PIECE_BYTES + pointsBytes(points);
    });
  }

  private sendHeld(): Promise<void> {
    const { held } = this;
    [this.held, this.heldBytes] = [new Map<TargetEntity, HeldDevice>(), 0];
    return this.sending.pass(async () => {
      for (const [target, { refuse, series }] of held) {
        for (const some of chunksOf([...series], SERIES_A_REQUEST)) {
          const loads = some.map(([index, pieces]) => ({
            batch: batchOf(target, index, pieces),
            target,
            isUncontested: true,
          }));
          await this.next.store(loads, refuse);
        }
      }
    });
  }
}

function batchOf({ entity }: TargetEntity, index: number, pieces: readonly Points[]): Batch {
  const { times, column } = concatPoints(pieces);
  return { entity: { ...entity, columns: [entity.columns[index]] }, times, columns: [column as Column] };
}
