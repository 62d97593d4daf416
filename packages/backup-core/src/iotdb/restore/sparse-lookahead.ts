import { type Batch, countPoints } from '../../model/batch.js';
import { type Column, columnBytes, isNullColumn } from '../../model/column.js';
import type { Device } from '../../model/entity.js';
import { endsOf } from '../../model/row-key.js';
import { isSparse, SPARSE_CELLS } from '../../model/sparse-cells.js';
import { between, type TimeRange, type TimeSet } from '../../model/time-set.js';
import { sumOf } from '../../util/collections.js';
import type { DeviceReader } from '../tree/device-reader.js';

/** A smaller batch is likely its device's last. */
const LEAST_CELLS = 1 << 18;
const BATCHES_AHEAD = 16n;
const MOST_BYTES = 16 << 20;
/** What the objects of a sparse column take, however few points it has. */
const COLUMN_BYTES = 600;

/** All that the server had of a device in these times. */
interface Window extends TimeRange {
  readonly device: Device;
  readonly pages: readonly Batch[];
  readonly faultsBefore: number;
}

/**
 * Looks up what a server holds for a sparse device, several batches at a time: a query costs the server by its series,
 * and a sparse batch has only a few points of each. It serves a job that writes each time once, in order.
 */
export class SparseLookahead {
  private window: Window | undefined;

  /** `faults` counts those that could mean a restart, in which the server may lose points that it has shown. */
  constructor(
    private readonly reader: Pick<DeviceReader, 'group'>,
    private readonly faults: () => number,
  ) {}

  takes(batch: Batch): boolean {
    const cells = batch.times.length * batch.columns.length;
    return cells >= LEAST_CELLS && isSparse(countPoints(batch), cells);
  }

  /** As that of a `DeviceReader`, for one device. It may give rows at other times too. */
  async *group([device]: readonly Device[], times: TimeSet): AsyncGenerator<Batch> {
    const wanted = { first: times[0].first, last: times[times.length - 1].last };
    const window = this.windowWith(device, wanted) ?? (this.window = await this.fetch(device, wanted));
    if (window.last < wanted.last) yield* this.reader.group([device], times);
    else yield* window.pages.filter((page) => page.times[0] <= wanted.last && endsOf(page).last >= wanted.first);
  }

  private windowWith(device: Device, { first, last }: TimeRange): Window | undefined {
    const { window } = this;
    const isCurrent = window?.device === device && window.faultsBefore === this.faults();
    return isCurrent && window.first <= first && window.last >= last ? window : undefined;
  }

  /** It ends early where the server has much more than the source. */
  private async fetch(device: Device, wanted: TimeRange): Promise<Window> {
    const { first } = wanted;
    const last = first + (wanted.last - first) * BATCHES_AHEAD;
    const window = { device, pages: [] as Batch[], faultsBefore: this.faults(), first, last };
    let bytes = 0;
    for await (const page of this.reader.group([device], between(first, last))) {
      window.pages.push(page);
      bytes += page.times.byteLength + sumOf(page.columns, heldBytesOf);
      if (bytes > MOST_BYTES) return { ...window, last: endsOf(page).last };
    }
    return window;
  }
}

function heldBytesOf(column: Column): number {
  const cells = SPARSE_CELLS.get(column);
  if (cells) return COLUMN_BYTES + cells.places.byteLength + columnBytes(cells.filled);
  return isNullColumn(column) ? 0 : columnBytes(column);
}
