import { type Batch, lowerBound, takeBatchRows } from '../../model/batch.js';
import { concatColumns, NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, nullColumn, wordsOf } from '../../model/column.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import { type ColumnSchema, type Table, tagSchemas } from '../../model/entity.js';
import { compareTimes, deviceAt, deviceStarts } from '../../model/row-key.js';
import type { DeviceRows } from '../../model/device-rows.js';
import { between, earlier, later } from '../../model/time-set.js';
import { quoteIdentifier, quoteText } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { byFieldGroups, fieldsOf, labelsOf, selectRows, showDevices } from './table-queries.js';
import { type Conditions, duringTimes, hasValue, liesBetween, tagNames } from './table-sql.js';

const DEVICES_PER_QUERY = 5000;
/** A device with this many rows is worth a query for just its own span of time. */
const LONG_DEVICE_ROWS = 5000;
/** Scanning a span of time gives way to naming each time after this many rows for each one sought, and some. */
const DENSITY = 4;
const SPARE_ROWS = 20_000;
const ROWS_PER_TIME_LIST = 250;

/** What a server holds for some rows, row for row. */
export interface StoredRows {
  readonly columns: Column[];
  /** 1 where it has the row. */
  readonly exists: Uint8Array;
}

/** Gathers the rows that were found, in any order, and then lines them up with those sought. */
class FoundRows {
  /** For each row sought, its place among those found. */
  private readonly places: Int32Array;
  private readonly pieces: Batch[] = [];
  private held: number = 0;

  constructor(sought: number) {
    this.places = new Int32Array(sought).fill(NO_ROW);
  }

  /** `match` calls back with each row of the batch that answers one of those sought. */
  add(batch: Batch, match: (found: (row: number, sought: number) => void) => void): void {
    const kept: number[] = [];
    match((row, sought) => {
      if (kept[kept.length - 1] !== row) kept.push(row);
      this.places[sought] = this.held + kept.length - 1;
    });
    if (kept.length === 0) return;
    this.pieces.push(kept.length === batch.times.length ? batch : takeBatchRows(batch, Int32Array.from(kept)));
    this.held += kept.length;
  }

  /** `schemas` are the last columns of the batches that were added. */
  lineUp(schemas: readonly ColumnSchema[]): StoredRows {
    const { places, pieces } = this;
    const isInLine = this.held === places.length && places.every((place, row) => place === row);
    const columns = schemas.map(({ type }, index) => {
      if (pieces.length === 0) return nullColumn(type, places.length);
      const at = pieces[0].columns.length - schemas.length + index;
      const joined = concatColumns(pieces.map((piece) => piece.columns[at]));
      return isInLine ? joined : takeRows(joined, places);
    });
    return { columns, exists: new Uint8Array(places.length).map((_, row) => Number(places[row] !== NO_ROW)) };
  }
}

/** The stored tags and attributes of each device of `rows`. Only devices that pass `filters` count. */
export function findDevices(server: Server, table: Table, rows: DeviceRows, filters: Conditions): Promise<StoredRows> {
  const labels: Table = { ...table, columns: labelsOf(table) };
  return server.run(async (session) => {
    const findings = new FoundRows(rows.keys.length);
    for (const keys of chunksOf(rows.keys, DEVICES_PER_QUERY)) {
      for await (const batch of showDevices(session, labels, [...filters, ...amongDevices(table, keys)])) {
        findings.add(batch, (found) => {
          for (let row = 0; row < batch.times.length; row++) {
            const device = rows.numbers.get(idOf(deviceAt(batch, row)));
            if (device !== undefined) found(row, device);
          }
        });
      }
    }
    return findings.lineUp(labels.columns);
  }, 'table');
}

/** The stored fields of each of `rows`. Only `devices` are looked into. */
export async function findFields(
  server: Server,
  table: Table,
  rows: DeviceRows,
  devices: readonly number[],
  filters: Conditions,
): Promise<StoredRows> {
  const tags = tagSchemas(table);
  const isLong = (device: number): boolean => rows.starts[device + 1] - rows.starts[device] >= LONG_DEVICE_ROWS;
  const short = devices.filter((device) => !isLong(device));
  const pools = [...chunksOf(devices.filter(isLong), 1), ...chunksOf(short, DEVICES_PER_QUERY)];
  const groups = await server.run(
    (session) =>
      byFieldGroups(fieldsOf(table), async (fields) => {
        const search = new RowSearch(session, { ...table, columns: [...tags, ...fields] }, rows, filters);
        for (const pool of pools) await search.lookInto(pool);
        return search.findings.lineUp(fields);
      }),
    'table',
  );
  const exists = groups[0].exists.map((_, row) => Number(groups.every((group) => group.exists[row])));
  return { columns: groups.flatMap((group) => group.columns), exists };
}

class RowSearch {
  readonly findings: FoundRows;
  private readonly words: Int32Array;

  constructor(
    private readonly session: Session,
    private readonly table: Table,
    private readonly rows: DeviceRows,
    private readonly filters: Conditions,
  ) {
    this.findings = new FoundRows(rows.batch.times.length);
    this.words = wordsOf(rows.batch.times);
  }

  async lookInto(devices: readonly number[]): Promise<void> {
    const { starts, batch } = this.rows;
    const first = devices.map((device) => batch.times[starts[device]]).reduce(earlier);
    const last = devices.map((device) => batch.times[starts[device + 1] - 1]).reduce(later);
    const sought = devices.reduce((sum, device) => sum + starts[device + 1] - starts[device], 0);
    const span = duringTimes(this.session, this.table, between(first, last));
    if (!(await this.scan(devices, span, DENSITY * sought + SPARE_ROWS))) await this.askByTime(devices);
  }

  private async askByTime(devices: readonly number[]): Promise<void> {
    const { table, words } = this;
    const { starts, batch } = this.rows;
    const sought = devices
      .flatMap((device) =>
        Array.from({ length: starts[device + 1] - starts[device] }, (_, at) => ({ device, row: starts[device] + at })),
      )
      .sort((left, right) => compareTimes(words, left.row, words, right.row));
    for (const some of chunksOf(sought, ROWS_PER_TIME_LIST)) {
      const times = [...new Set(some.map(({ row }) => batch.times[row]))];
      const span = duringTimes(this.session, table, between(times[0], times[times.length - 1]));
      // Given the bare column beside a span, the server skips time partitions that the list names.
      const list = `${quoteIdentifier(table.timeColumn)} + 0 in (${times.join()})`;
      await this.scan([...new Set(some.map(({ device }) => device))], [...span, list], Infinity);
    }
  }

  /** False if it gave up after `mostRows`. */
  private async scan(devices: readonly number[], times: Conditions, mostRows: number): Promise<boolean> {
    const keys = devices.map((device) => this.rows.keys[device]);
    const conditions = [...this.filters, ...amongDevices(this.table, keys), ...times];
    let seen = 0;
    for await (const batch of selectRows(this.session, this.table, conditions, 'any')) {
      this.findings.add(batch, (found) => {
        this.match(batch, found);
      });
      seen += batch.times.length;
      if (seen > mostRows) return false;
    }
    return true;
  }

  private match(batch: Batch, found: (row: number, sought: number) => void): void {
    const { starts, numbers } = this.rows;
    const [runs, theirs, ours] = [deviceStarts(batch), wordsOf(batch.times), this.words];
    for (let run = 1; run < runs.length; run++) {
      const device = numbers.get(idOf(deviceAt(batch, runs[run - 1])));
      if (device === undefined) continue;
      const [start, end] = [starts[device], starts[device + 1]];
      for (let row = runs[run - 1], at = start; row < runs[run]; row++) {
        // The next row sought is usually the one. Otherwise search for it.
        if (at === end || compareTimes(ours, at, theirs, row) !== 0)
          at = lowerBound(this.rows.batch.times, batch.times[row], start, end);
        while (at < end && compareTimes(ours, at, theirs, row) === 0) found(row, at++);
      }
    }
  }
}

/** Conditions that hold for these devices, and for few others. */
export function amongDevices(table: Table, keys: readonly DeviceKey[]): Conditions {
  const tags = tagNames(table);
  const bounds = tags.flatMap((tag, index) => {
    const values = [...new Set(keys.map((key) => key[index]))];
    if (values.length === 1) return [hasValue(tag, values[0])];
    const texts = values.filter((value) => value !== null).sort();
    // Past U+FFFF the server's order depends on how it plans the query.
    const hasNoBounds = texts.length < values.length || texts.some((text) => /[\u{10000}-\u{10ffff}]/u.test(text));
    return hasNoBounds ? [] : [liesBetween(tag, texts[0], texts[texts.length - 1])];
  });
  if (keys.length === 1) return bounds;
  // The server would multiply out a list for each tag. `concat` skips nulls.
  const joined = keys.map((key) => quoteText(key.map((tag) => `${tag ?? ''}/`).join('')));
  return [...bounds, `concat(${tags.map((tag) => `${tag},'/'`).join()}) in (${joined.join()})`];
}
