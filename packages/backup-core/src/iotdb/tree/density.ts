import { type Batch, concatBatches, countPoints } from '../../model/batch.js';
import { hasValues } from '../../model/column.js';
import type { Device, Entity } from '../../model/entity.js';
import { CELLS_A_POINT, isSparse } from '../../model/sparse-cells.js';
import type { TimeSet } from '../../model/time-set.js';

/** A query of fewer series saves too little to pay for its planning. */
const FEWEST_SERIES = 4;
const SAMPLED_SERIES = 48;
export const SAMPLED_ROWS = 256;

/** The server takes as long over so many empty cells as over planning some dozen queries. */
const LEAST_CELLS = 200_000;
/** And over so many as over planning one. */
const CELLS_A_QUERY = 8000;

/** A query turned out to give mostly nulls. */
export class TooSparse extends Error {
  /** `series` are about as many as would share their times. */
  constructor(readonly series: number) {
    super('the rows are mostly empty');
  }
}

/** Watches the rows of a query. The server pays for each cell of them, so series with times of their own are best read apart. */
export class DensityWatch {
  private entity: Entity | undefined;
  private cells: number = 0;
  private points: number = 0;

  /** Throws `TooSparse` once a device has shown itself to be so. The batch is then to be read again. */
  see(batch: Batch): void {
    const { entity, times, columns } = batch;
    if (entity.kind !== 'device' || entity.aligned || columns.length < CELLS_A_POINT) return;
    if (entity !== this.entity) [this.entity, this.cells, this.points] = [entity, 0, 0];
    this.cells += times.length * columns.length;
    this.points += countPoints(batch);
    if (this.cells < LEAST_CELLS || !isSparse(this.points, this.cells)) return;
    throw new TooSparse(seriesSharingTimes(this.points, this.cells / columns.length));
  }
}

function seriesSharingTimes(points: number, rows: number): number {
  return Math.max(FEWEST_SERIES, Math.ceil(points / rows));
}

/** Some series from all over a wide device. Asked for hundreds of sparse ones, a server takes a second over the first row. */
export function sampleOf(device: Device): Device {
  const step = Math.ceil(device.columns.length / SAMPLED_SERIES);
  return { ...device, columns: device.columns.filter((_, index) => index % step === 0) };
}

/** How many series a query should have, by the first rows of a sample. Series that have no value there tell nothing. */
export function widthBySample(batches: readonly Batch[], times: TimeSet): number {
  if (batches.length === 0) return Infinity;
  const batch = concatBatches(batches);
  const [points, rows] = [countPoints(batch), batch.times.length];
  const series = batch.columns.filter(hasValues).length;
  if (!isSparse(points, rows * series)) return Infinity;
  const [first, last] = [batch.times[0], batch.times[rows - 1]];
  const sampledPart = rows < SAMPLED_ROWS ? 1 : Number(last - first) / Number(times[times.length - 1].last - first);
  // The cells of a query grow with the square of its series. Within a short time they are few, and planning costs more.
  const balanced = Math.floor(Math.sqrt((CELLS_A_QUERY * series * sampledPart) / points));
  return Math.max(seriesSharingTimes(points, rows), balanced);
}
