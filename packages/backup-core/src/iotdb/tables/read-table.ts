import { type Batch, batchBytes, projectBatch, sliceBatch, takeBatchRows } from '../../model/batch.js';
import { rowsWhere } from '../../model/column-rows.js';
import { isBytesType } from '../../model/data-type.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import type { Table } from '../../model/entity.js';
import { gathered } from '../../model/gather.js';
import { deviceAt, deviceStarts, lastKey, rowsOfDevices, type RowKey } from '../../model/row-key.js';
import { groupByDevice, timesAscend } from '../../model/device-rows.js';
import { timesAfter, type TimeSet } from '../../model/time-set.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { refused } from '../../util/errors.js';
import { QuerySize } from '../query-size.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { ChangingTable } from './changing-table.js';
import { type QueryRange, queryRanges, rangeConditions } from './device-ranges.js';
import { amongDevices, findFields } from './find-rows.js';
import { readRoster } from './read-roster.js';
import { FIELDS_AT_ONCE, fieldsOf, isTooWide, labelsOf, selectRows } from './table-queries.js';
import { type Conditions, duringTimes, hasValue, type TagFilter, tagNames } from './table-sql.js';

/** How much of a table too wide for one query is put together at a time. */
const WINDOW_BYTES = 16 << 20;
const WINDOW_ROWS = 16_384;
/** Nothing tells how long texts are before some have been read. */
const FIRST_TEXT_WINDOW_ROWS = 64;

export interface TableRequest {
  readonly times: TimeSet;
  readonly tags: TagFilter;
  readonly after?: RowKey | undefined;
  /** The last device whose rows are wanted. */
  readonly through?: DeviceKey | undefined;
  /** Is told when the table, or a column of it, turns out to be gone. Reading goes on without it. */
  readonly onDropped?: ((column?: string) => void) | undefined;
  /** Only these devices are asked for, and given. */
  readonly devices?: readonly DeviceKey[] | undefined;
  /** The same for more devices than can be named at once. */
  readonly isWanted?: ((device: DeviceKey) => boolean) | undefined;
}

/** A row's place in a table. */
interface Place {
  readonly device: DeviceKey;
  readonly time: bigint;
}

/** A table's rows by device and then time; or, of a roster, the devices that have no row within `times`. */
export async function* readTable(server: Server, table: Table, request: TableRequest): AsyncIterable<Batch> {
  const { times, devices, isWanted = devices && isOneOf(table, devices) } = request;
  if (table.kind === 'table' && times.length === 0) return;
  const chosen = request.tags.map(([column, value]) => filterOn(table, column, value));
  const among = devices ? amongDevices(table, devices) : [];
  const changing = new ChangingTable(server, table, request.onDropped);
  let { after } = request;
  const batches = changing.follow((present, conditions) => {
    const filters = [...chosen, ...conditions];
    const start = after && placeOf(present, after);
    const through = request.through && keyIn(present, request.through);
    const confirm = (): Promise<void> => changing.confirmUnchanged(present);
    if (table.kind === 'roster')
      return readRoster(server, present, times, [...filters, ...among], start?.device, confirm);
    return new RowReader(server, present, times, filters, start, confirm).read(among, isWanted, through);
  });
  for await (const batch of batches) {
    after = lastKey(batch);
    if (table.kind === 'table') changing.noteGiven(after);
    const listed = projectBatch(batch, table);
    const wanted = isWanted && table.kind === 'roster' ? rowsOfDevices(listed, isWanted) : listed;
    if (wanted) yield wanted;
  }
}

/** That a tag or an attribute has this value. */
export function filterOn(table: Table, column: string, value: string | null): string {
  const name = quoteIdentifier(column.toLowerCase());
  if (value === null || tagNames(table).includes(name)) return hasValue(name, value);
  // The second test keeps the server from its cache of devices, where a null attribute fails the query.
  return `${name} = ${quoteText(value)} and ${name} = ${name}`;
}

function placeOf(table: Table, { time, tags = [] }: RowKey): Place {
  return { device: keyIn(table, tags), time };
}

/** A tag that was added since the key was taken is null for its device. */
export function keyIn(table: Table, key: DeviceKey): DeviceKey {
  return tagNames(table).map((_, index) => key[index] ?? null);
}

/** By the table's tags. A key may have more, as when it is that of a wider table. */
function isOneOf(table: Table, devices: readonly DeviceKey[]): (device: DeviceKey) => boolean {
  const tags = tagNames(table).length;
  const ids = new Set(devices.map((device) => idOf(device.slice(0, tags))));
  return (device) => ids.has(idOf(device.slice(0, tags)));
}

/** The server fails a query that both gives every tag its value and has a list of devices, so it is one or the other. */
function conditionsOf(table: Table, range: QueryRange): Conditions[] {
  const { after } = range;
  const named = range.devices?.filter((device) => !after || compareDevices(device, after) > 0);
  if (!named) return rangeConditions(table, range);
  return named.length > 0 ? [amongDevices(table, named)] : [];
}

class RowReader {
  /** The server has no memory for a query of all the fields. */
  private isWide: boolean;

  constructor(
    private readonly server: Server,
    private readonly table: Table,
    private readonly times: TimeSet,
    private readonly filters: Conditions,
    /** The last row that was given out. */
    private last: Place | undefined,
    private readonly confirmUnchanged: () => Promise<void>,
  ) {
    // An older server never frees what it had set aside for a query that it then refuses.
    this.isWide = !server.supports('freesRefusedQueries') && fieldsOf(table).length > FIELDS_AT_ONCE;
  }

  /** `among` narrows the listing of devices, from which `isWanted` chooses. */
  async *read(
    among: Conditions,
    isWanted: TableRequest['isWanted'],
    through: DeviceKey | undefined,
  ): AsyncGenerator<Batch> {
    const { server, table, filters } = this;
    const [after, size] = [this.last?.device, new QuerySize()];
    // The rest of the device that reading stopped in.
    if (after) yield* this.rowsOf({ count: 1, devices: [after] });
    for await (const range of queryRanges(server, table, [...filters, ...among], { after, through, size, isWanted })) {
      let bytes = 0;
      for await (const batch of this.rowsOf(range)) {
        bytes += batchBytes(batch);
        yield batch;
      }
      size.note(range.count, bytes);
    }
  }

  private async *rowsOf(range: QueryRange): AsyncGenerator<Batch> {
    const { server, table } = this;
    yield* server.stream((session) => this.restUnlessWide(session, range), 'table');
    if (!this.isWide) return;
    const bare: Table = { ...table, columns: labelsOf(table) };
    const rows = server.stream((session) => this.rest(session, bare, range), 'table');
    for await (const window of withFields(server, table, rows)) {
      await this.confirmUnchanged();
      yield window;
    }
  }

  private async *restUnlessWide(session: Session, range: QueryRange): AsyncGenerator<Batch> {
    try {
      if (!this.isWide) yield* this.rest(session, this.table, range);
    } catch (error) {
      if (!isTooWide(error, fieldsOf(this.table).length)) throw error;
      this.isWide = true;
    }
  }

  /** The rows of a range that come after the last one given out. */
  private async *rest(session: Session, entity: Table, range: QueryRange): AsyncGenerator<Batch> {
    // A query for named devices may give a few others too.
    const isNamed = range.devices && isOneOf(entity, range.devices);
    for (const conditions of this.queriesFor(range)) {
      let confirmed: Promise<void> | undefined;
      for await (const page of selectRows(session, entity, [...this.filters, ...conditions], 'ordered')) {
        await (confirmed ??= this.confirmUnchanged());
        const batch = isNamed ? rowsOfDevices(page, isNamed) : page;
        if (!batch) continue;
        this.checkOrder(batch);
        this.last = placeOf(entity, lastKey(batch));
        yield batch;
      }
    }
  }

  private queriesFor(range: QueryRange): Conditions[] {
    const { table, times, last } = this;
    const whole = (devices: QueryRange): Conditions[] =>
      conditionsOf(table, devices).map((conditions) => [...conditions, ...duringTimes(this.server, table, times)]);
    const isBefore = range.after && last && compareDevices(last.device, range.after) <= 0;
    if (!last || isBefore) return whole(range);
    const later = whole({ ...range, after: last.device });
    const remaining = timesAfter(times, last.time);
    if (remaining.length === 0) return later;
    const device = tagNames(table).map((tag, index) => hasValue(tag, last.device[index]));
    return [[...device, ...duringTimes(this.server, table, remaining)], ...later];
  }

  /** Going on after a row is only right if the server keeps to the order. */
  private checkOrder(batch: Batch): void {
    const starts = deviceStarts(batch);
    let isOrdered = timesAscend(batch.times, starts);
    let before = this.last;
    for (let run = 1; run < starts.length && isOrdered; run++) {
      const device = deviceAt(batch, starts[run - 1]);
      const order = before ? compareDevices(before.device, device) : -1;
      isOrdered = order < 0 || (order === 0 && before !== undefined && before.time < batch.times[starts[run - 1]]);
      before = { device, time: batch.times[starts[run] - 1] };
    }
    if (isOrdered) return;
    throw refused(`${this.table.name}: the server gave rows out of order`, 'Run the job again from the start.');
  }
}

/** Completes rows that were read without their fields, a window at a time. */
async function* withFields(server: Server, table: Table, bare: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  const fields = fieldsOf(table);
  const hasText = fields.some(({ type }) => isBytesType(type));
  let windowRows = hasText ? FIRST_TEXT_WINDOW_ROWS : Math.ceil(WINDOW_BYTES / (8 * fields.length));
  for await (const batch of gathered(bare, { rows: WINDOW_ROWS, bytes: 1 << 20 })) {
    for (let start = 0, end; start < batch.times.length; start = end) {
      end = Math.min(start + windowRows, batch.times.length);
      const window = sliceBatch(batch, start, end);
      const rows = groupByDevice(window);
      const { columns, exists } = await findFields(server, table, rows, [...rows.keys.keys()], []);
      const entity = { ...table, columns: [...window.entity.columns, ...fields] };
      const whole = projectBatch({ entity, times: window.times, columns: [...window.columns, ...columns] }, table);
      windowRows = Math.ceil((WINDOW_BYTES * exists.length) / batchBytes(whole));
      // A row may have been deleted since its time was read.
      const kept = rowsWhere(exists.length, (row) => exists[row] === 1);
      if (kept.length > 0) yield kept.length === exists.length ? whole : takeBatchRows(whole, kept);
    }
  }
}
