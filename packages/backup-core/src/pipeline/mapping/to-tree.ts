import { type Batch, lowerBound, sliceBatch, withoutEmptyRows } from '../../model/batch.js';
import { hasValues, nullColumnsOf } from '../../model/column.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import type { Device } from '../../model/entity.js';
import type { RowKey, Start } from '../../model/row-key.js';
import type { Mapping } from '../../selection/mapping.js';
import { sumOf } from '../../util/collections.js';
import type { Warn } from '../../util/warnings.js';
import { tableAccessOf } from '../shortcut.js';
import type { Read, ReadRequest, Slice } from '../source.js';
import { type Place, readPlaces } from './read-devices.js';
import { keyOfRows, rowsByDevice } from './scan-table.js';
import type { MappedDevice } from './tree-devices.js';

/** A slice takes devices until it has so many points or series. */
const SLICE_POINTS = 2_000_000;
const SLICE_SERIES = 5000;
/** A larger table has larger slices, since a snapshot goes through its list of devices for each. */
const MOST_SLICES = 64;

type Rows = Pick<Slice, 'entities' | 'ordered' | 'read'>;

/** Gives the rows of a table as those of its devices. */
export class MappedTree {
  private readonly numbers: ReadonlyMap<string, number>;
  /** Whether stretches of the table are read side by side. Otherwise one slice has all its devices. */
  private readonly isCut: boolean;

  /** `places` has the table without its roster. `devices` stand in the order of its rows, those without any last. */
  constructor(
    private readonly mapping: Mapping,
    private readonly places: readonly Place[],
    readonly devices: readonly MappedDevice[],
    private readonly warn: Warn,
  ) {
    this.numbers = new Map(devices.map(({ key }, number) => [idOf(key), number]));
    this.isCut = places.every(({ slice }) => slice.ordered && tableAccessOf(slice)) && ascend(devices);
  }

  *slices(): Generator<Rows> {
    const ordered = this.places.every(({ slice }) => slice.ordered);
    const shareOf = (measure: (entity: Device) => number): number =>
      sumOf(this.devices, ({ entity }) => measure(entity)) / MOST_SLICES;
    const [points, series] = [Math.max(SLICE_POINTS, shareOf(pointsOf)), Math.max(SLICE_SERIES, shareOf(seriesOf))];
    for (let first = 0, end; first < this.devices.length; first = end) {
      end = this.isCut ? this.endOfStretch(first, points, series) : this.devices.length;
      const [start, entities] = [first, this.devices.slice(first, end).map(({ entity }) => entity)];
      const read: Read = (request) => {
        const starts = entities.map((_, index) => request.starts?.[index]);
        return ordered ? this.readStretch(start, starts, request) : this.readAll(request);
      };
      yield { entities, ordered, read };
    }
  }

  private endOfStretch(first: number, mostPoints: number, mostSeries: number): number {
    let [end, points, series] = [first, 0, 0];
    while (end < this.devices.length && points < mostPoints && series < mostSeries) {
      const { entity } = this.devices[end++];
      points += pointsOf(entity);
      series += seriesOf(entity);
    }
    return end;
  }

  private async *readAll(request: ReadRequest): AsyncGenerator<Batch> {
    for (const place of this.places)
      for await (const [number, rows] of this.readNumbered(place, request))
        if (request.starts?.[number] !== 'skip') yield* this.rowsOf(number, rows);
  }

  /** `starts` are those of the devices from `first` on. */
  private async *readStretch(first: number, starts: readonly Start[], request: ReadRequest): AsyncGenerator<Batch> {
    const isWanted = (start: Start, index: number): boolean =>
      start !== 'skip' && this.devices[first + index].lastRow !== undefined;
    const [from, to] = [first + starts.findIndex(isWanted), first + starts.findLastIndex(isWanted)];
    if (from < first) return;
    const place = { ...this.places[0], start: this.rowBefore(from, starts[from - first] as RowKey | undefined) };
    // The row before is another device's, so it may lie at any time.
    const times = place.start ? undefined : request.times;
    const ranged = { ...request, onlyNextTime: false, times, through: this.endAt(to) };
    for await (const [number, rows] of this.readNumbered(place, ranged)) {
      if (number > to) return;
      const start = number < from ? 'skip' : starts[number - first];
      if (start === 'skip') continue;
      const row = start ? lowerBound(rows.times, start.time + 1n) : 0;
      if (row < rows.times.length) yield* this.rowsOf(number, sliceBatch(rows, row));
    }
  }

  /** A reading of the last device is left open, so that it meets any that are new. */
  private endAt(number: number): DeviceKey | undefined {
    return this.isCut && this.devices.at(number + 1)?.lastRow ? this.devices[number].lastRow?.tags : undefined;
  }

  /** The row of the table after which a device's wanted rows begin. */
  private rowBefore(number: number, start: RowKey | undefined): RowKey | undefined {
    const last = this.devices[number].lastRow as RowKey;
    if (start) return start.time < last.time ? { ...last, time: start.time } : last;
    return number > 0 ? this.devices[number - 1].lastRow : undefined;
  }

  private async *readNumbered(place: Place, request: ReadRequest): AsyncGenerator<readonly [number, Batch]> {
    for await (const batch of readPlaces([place], request)) {
      for (const rows of rowsByDevice(batch, place.slice.ordered)) {
        const number = this.numbers.get(idOf(keyOfRows(this.mapping, rows)));
        // A device that had no row has no place in the order of the rows.
        if (number !== undefined && this.devices[number].lastRow) yield [number, rows];
        else this.warnOfNew('devices');
      }
    }
  }

  private *rowsOf(number: number, { entity: table, times, columns, readFrom }: Batch): Generator<Batch> {
    const { entity } = this.devices[number];
    const fields = new Map(
      table.columns.flatMap(({ name, role }, at) => (role ? [] : [[name.toLowerCase(), columns[at]]])),
    );
    const nullOf = nullColumnsOf(times.length);
    const own = entity.columns.map(({ name, type }) => fields.get(name.toLowerCase()) ?? nullOf(type));
    const filled = (each: Iterable<(typeof own)[number]>): number => sumOf(each, (column) => Number(hasValues(column)));
    if (own.length < fields.size && filled(own) < filled(fields.values())) this.warnOfNew('series');
    const batch = withoutEmptyRows({ entity, times, columns: own, readFrom });
    if (batch?.times.length !== times.length)
      this.warn(
        'TARGET_DIFFERS',
        `rows without any value are left out, since the tree holds only points: ${this.mapping.name}`,
      );
    if (batch) yield batch;
  }

  private warnOfNew(what: string): void {
    this.warn(
      'SCHEMA_CHANGED',
      `${what} of ${this.mapping.name} that got their first value during the job are left out`,
    );
  }
}

function pointsOf({ extent }: Device): number {
  return extent?.points ?? 0;
}

function seriesOf({ columns }: Device): number {
  return columns.length;
}

/** A table that was written with `--set-tag` may have its devices in another order. */
function ascend(devices: readonly MappedDevice[]): boolean {
  const keys = devices.flatMap(({ lastRow }) => (lastRow?.tags ? [lastRow.tags] : []));
  return keys.every((key, index) => index === 0 || compareDevices(keys[index - 1], key) < 0);
}
