import { type Batch, batchBytes, concatBatches } from '../../model/batch.js';
import { valueAt } from '../../model/column.js';
import type { Device } from '../../model/entity.js';
import { joinByTime } from '../../model/join.js';
import { splitSeriesPath } from '../../model/path.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { between, earlier, intersect, later, timesAfter, type TimeSet } from '../../model/time-set.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf, collect, Gate, ReadAhead } from '../../util/async.js';
import { hasCode, withPlace } from '../../util/errors.js';
import { QuerySize } from '../query-size.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { isOutOfMemory, ServerError } from '../status.js';
import { treeTimeCondition, whereClause } from '../time-filter.js';
import { DensityWatch, SAMPLED_ROWS, sampleOf, TooSparse, widthBySample } from './density.js';
import { batchOf, groupQuery, namesOf, splitByDevice, wantedRows } from './device-queries.js';

/** The server refuses queries of some thousand series, and is no faster above this. */
const SERIES_A_QUERY = 250;
/** What the columns of a wide device may hold between them while they wait to be joined. */
const WIDE_BYTES = 40 << 20;
const WINDOW_BYTES = 16 << 20;
const BYTES_A_CELL = 8;

export interface DeviceExtent {
  readonly rows: number;
  readonly points: number;
  readonly first: bigint;
  readonly last: bigint;
}

/** Counts down as the server gives rows, whether or not they are kept. */
interface RowCountdown {
  rows: number;
  /** The times after the last row given. */
  remaining: TimeSet;
}

/** Reads devices in time order. After a fault it goes on from the last row that it gave. */
export class DeviceReader {
  /** Shrinks when the server lacks the memory. */
  private seriesAQuery: number = SERIES_A_QUERY;
  private readonly wideQueries: Gate;
  private readonly querySize: QuerySize = new QuerySize();

  constructor(
    private readonly server: Server,
    lanes: number,
  ) {
    this.wideQueries = new Gate(lanes);
  }

  /** Devices that `planGroups` put together, one after another. */
  async *group(devices: readonly Device[], times: TimeSet): AsyncGenerator<Batch> {
    for (let done = 0; done < devices.length && times.length > 0;) {
      const some = devices.slice(done, done + this.querySize.devices);
      let bytes = 0;
      for await (const batch of this.together(some, times)) {
        bytes += batchBytes(batch);
        yield batch;
      }
      this.querySize.note(some.length, bytes);
      done += some.length;
    }
  }

  private async *together(devices: readonly Device[], times: TimeSet): AsyncGenerator<Batch> {
    if (devices.length <= 1) {
      for (const device of devices) yield* this.device(device, times);
      return;
    }
    const unread = new Map(devices.map((device) => [device.name, device]));
    let current: Batch | undefined;
    // A query that broke after its first rows is not repeated, but taken up in parts.
    const goesOnInParts = (error: unknown): boolean =>
      isWorthSplitting(error) || (current !== undefined && hasCode(error, 'CONNECTION'));
    try {
      const sql = groupQuery(devices, this.where(times));
      for await (current of this.server.stream(
        (session) => splitByDevice(session.query(sql), unread, times),
        'tree',
        goesOnInParts,
      ))
        yield current;
      return;
    } catch (error) {
      if (!goesOnInParts(error)) throw withPlace(`${devices[0].name} and its neighbours`, error);
    }
    if (current) yield* this.device(current.entity as Device, timesAfter(times, current.times.at(-1)));
    for (const half of chunksOf([...unread.values()], Math.ceil(devices.length / 2))) yield* this.together(half, times);
  }

  async *device(device: Device, times: TimeSet): AsyncGenerator<Batch> {
    try {
      let sparseWidth = await this.sampledWidth(device, times);

      while (times.length > 0) {
        const width = Math.min(sparseWidth, this.seriesAQuery);
        try {
          for await (const batch of device.columns.length > width
            ? this.wide(device, times, width)
            : this.narrow(device, times)) {
            times = timesAfter(times, batch.times.at(-1));
            yield batch;
          }
          return;
        } catch (error) {
          if (error instanceof TooSparse) {
            sparseWidth = error.series;
            continue;
          }
          const tried = Math.min(width, device.columns.length);
          if (!isOutOfMemory(error) || tried === 1) throw error;
          this.seriesAQuery = Math.min(this.seriesAQuery, Math.ceil(tried / 2));
        }
      }
    } catch (error) {
      throw withPlace(device.name, error);
    }
  }

  /** As `device`, but a long one is fetched in time slices, `lanes` of them at once. */
  async *deviceInSlices(device: Device, times: TimeSet, lanes: number): AsyncGenerator<Batch> {
    const span =
      lanes > 1 && device.columns.length <= this.seriesAQuery ? await this.measure(device, times) : undefined;
    const count = span ? Math.ceil((span.rows * (device.columns.length + 1) * BYTES_A_CELL) / WINDOW_BYTES) : 1;
    const edge = (index: number): bigint => {
      if (index === 0) return MIN_TIME;
      return span && index < count
        ? span.first + ((span.last - span.first) * BigInt(index)) / BigInt(count)
        : MAX_TIME + 1n;
    };
    const started: ReadAhead<Batch>[] = [];
    try {
      for (let next = 0; next < count || started.length > 0; started.shift()) {
        for (; next < count && started.length < lanes; next++) {
          const slice = intersect(times, between(edge(next), edge(next + 1) - 1n));
          started.push(new ReadAhead(this.device(device, slice), count > 1 ? WINDOW_BYTES : 1, batchBytes));
        }
        yield* started[0];
      }
    } finally {
      await Promise.all(started.map((slice) => slice.stop()));
    }
  }

  /** An estimate, from the server's statistics. Undefined if there is none, or no point in these times. */
  async measure(device: Device, times: TimeSet): Promise<DeviceExtent | undefined> {
    let span: DeviceExtent | undefined;
    for (const columns of times.length > 0 ? chunksOf(device.columns, this.seriesAQuery) : []) {
      const calls = columns.flatMap(({ name }) =>
        ['count', 'min_time', 'max_time'].map((call) => `${call}(${quoteNode(name)})`),
      );
      const sql = `select ${calls.join(',')} from ${sqlPath(device.name)}${this.where(times)}`;
      const pages = await this.server.pagesIfAffordable(sql);
      if (!pages) return undefined;
      const cells = pages.slice(0, 1).flatMap((page) => page.columns.map((column) => valueAt(column, 0)));
      for (let at = 0; at + 2 < cells.length; at += 3) {
        const [count, first, last] = cells.slice(at, at + 3) as bigint[];
        if (!count) continue;
        const { rows, points, ...ends } = span ?? { rows: 0, points: 0, first, last };
        span = {
          rows: Math.max(rows, Number(count)),
          points: points + Number(count),
          first: earlier(ends.first, first),
          last: later(ends.last, last),
        };
      }
    }
    return span;
  }

  private async sampledWidth(device: Device, times: TimeSet): Promise<number> {
    // A server that has lacked the memory for a full query may lack it for the sample.
    if (device.aligned || device.columns.length <= SERIES_A_QUERY || this.seriesAQuery < SERIES_A_QUERY)
      return Infinity;
    try {
      return widthBySample(
        await collect(this.narrow(sampleOf(device), times, { rows: SAMPLED_ROWS, remaining: times })),
        times,
      );
    } catch (error) {
      if (isOutOfMemory(error)) return Infinity;
      throw error;
    }
  }

  private where(times: TimeSet): string {
    return whereClause(treeTimeCondition(times, this.server.properties.precision));
  }

  private narrow(device: Device, times: TimeSet, limit?: RowCountdown): AsyncGenerator<Batch> {
    const where = this.where.bind(this);
    const select = `select ${namesOf(device)} from ${sqlPath(device.name)}`;
    const read = async function* (session: Session): AsyncGenerator<Batch> {
      if (times.length === 0 || limit?.rows === 0) return;
      let places: Map<string, number> | undefined;
      const density = new DensityWatch();
      for await (const page of session.query(select + where(times) + (limit ? ` limit ${limit.rows}` : ''))) {
        places ??= new Map(page.names.map((path, index) => [splitSeriesPath(path)[1], index]));
        const batch = wantedRows(batchOf(device, page, places), times);
        if (batch) density.see(batch);
        times = timesAfter(times, page.times.at(-1));
        if (limit) [limit.rows, limit.remaining] = [limit.rows - page.times.length, times];
        if (batch) yield batch;
        if (times.length === 0) return;
      }
    };
    return this.server.stream(read, 'tree', (error) => device.columns.length > 1 && isOutOfMemory(error));
  }

  /** Short queries of some columns each, so that the server never holds more than a few. */
  private wide(device: Device, times: TimeSet, width: number): AsyncGenerator<Batch> {
    const parts = chunksOf(device.columns, width).map((columns) => ({ ...device, columns }));
    const limit = Math.ceil(WIDE_BYTES / BYTES_A_CELL / device.columns.length);
    return joinByTime(
      device,
      parts.map((part) => ({ entity: part, batches: this.portions(part, times, limit, WIDE_BYTES / parts.length) })),
    );
  }

  private async *portions(part: Device, times: TimeSet, rows: number, budget: number): AsyncGenerator<Batch> {
    while (times.length > 0) {
      const pages: Batch[] = [];
      times = await this.wideQueries.pass(async () => {
        const limit: RowCountdown = { rows, remaining: times };
        let bytes = 0;
        for await (const page of this.narrow(part, times, limit)) {
          pages.push(page);
          bytes += batchBytes(page);
          if (bytes > budget * 1.5) return limit.remaining;
        }
        return limit.rows > 0 ? [] : limit.remaining;
      });
      if (pages.length > 0) yield concatBatches(pages.splice(0));
    }
  }
}

/** Smaller groups may pass, and in the end a single device names what is at fault. */
function isWorthSplitting(error: unknown): boolean {
  return (
    error instanceof TooSparse || isOutOfMemory(error) || (error instanceof ServerError && error.code === 'REFUSED')
  );
}
