import { type Batch, lowerBound, projectBatch, sliceBatch } from '../../model/batch.js';
import { emptyRows } from '../../model/column-rows.js';
import { type Column, fixedColumn, nullColumn } from '../../model/column.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { type ColumnStream, joinByTime } from '../../model/join.js';
import type { TimeSet } from '../../model/time-set.js';
import { type Both, latestOf, mapBoth } from '../../util/both.js';
import type { PointChanges } from './changes.js';
import { pairColumns } from './declarations.js';
import { SeriesTally } from './series-tally.js';

/** Null in the joined rows that a side lacks. No real column has an empty name. */
const HAS_ROW: ColumnSchema = { name: '', type: 'BOOLEAN' };

export type Rows = AsyncIterable<Batch> | Iterable<Batch>;

export interface DevicePoints {
  /** By name, the series whose points differ. */
  readonly series: ReadonlyMap<string, PointChanges>;
  readonly emptyRows: PointChanges | undefined;
}

/** Compares the points of a device, or of each device of a table. */
export class PointComparison {
  /** Each side's series, and then `HAS_ROW`. */
  private readonly sides: Both<Entity>;
  private readonly joined: Entity;
  /** Where each series is among the joined columns. */
  private readonly places: (Both<number | undefined> & { readonly name: string })[];

  constructor(
    entities: Both<Entity | undefined>,
    private readonly times: TimeSet,
  ) {
    const entity = latestOf(entities);
    const series = mapBoth(entities, (own) => ({ ...entity, columns: own?.columns.filter(({ role }) => !role) ?? [] }));
    this.sides = mapBoth(series, (own) => ({ ...own, columns: [...own.columns, HAS_ROW] }));
    this.joined = { ...entity, columns: [...this.sides.from.columns, ...this.sides.to.columns] };
    const indexes = mapBoth(series, ({ columns }, side) => {
      const offset = side === 'from' ? 0 : this.sides.from.columns.length;
      return new Map(columns.map(({ name }, index) => [name, offset + index]));
    });
    this.places = [...pairColumns(series).keys()].map((name) => ({
      name,
      ...mapBoth(indexes, (own) => own.get(name)),
    }));
  }

  /** `breaks` gives the times before which rows were left unread, as far as rows have been pulled. */
  async compare(rows: Both<Rows>, breaks: () => readonly bigint[]): Promise<DevicePoints> {
    const tallies = this.places.map(() => new SeriesTally());
    const empty = new SeriesTally();
    const streams = [streamOf(rows.from, this.sides.from), streamOf(rows.to, this.sides.to)];
    let previous: bigint | undefined;
    for await (const batch of joinByTime(this.joined, streams)) {
      const cuts = [...breaks(), ...this.times.map(({ first }) => first)];
      for (const piece of piecesOf(batch, this.times, cuts)) {
        const [last, first] = [previous, piece.times[0]];
        if (last !== undefined && cuts.some((time) => last < time && time <= first))
          for (const tally of [...tallies, empty]) tally.skip();
        previous = piece.times[piece.times.length - 1];
        this.places.forEach((place, index) => tallies[index].add(piece.times, cellsAt(piece, place)));
        if (this.joined.kind === 'table') empty.add(piece.times, this.loneEmptyRows(piece));
      }
    }
    const series = new Map<string, PointChanges>();
    tallies.forEach((tally, index) => {
      const changes = tally.describe();
      if (changes) series.set(this.places[index].name, changes);
    });
    return { series, emptyRows: empty.describe() };
  }

  /** A table keeps a row that has no value. As cells: a value on both sides for each row, save for those rows. */
  private loneEmptyRows({ times, columns }: Batch): Both<Column> {
    const ends = { from: this.sides.from.columns.length - 1, to: columns.length - 1 };
    const hasRow = mapBoth(ends, (end) => columns[end]);
    const series = columns.filter((_, index) => index !== ends.from && index !== ends.to);
    const empty = emptyRows(series, times.length);
    return mapBoth(hasRow, (own) => {
      const nulls = new Uint8Array(times.length);
      if (own.nulls) for (let at = 0; at < empty.length; at++) nulls[empty[at]] = own.nulls[empty[at]];
      return fixedColumn('BOOLEAN', times.length, nulls);
    });
  }
}

function streamOf(rows: Rows, entity: Entity): ColumnStream {
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of rows) {
      const { times, columns } = projectBatch(batch, entity);
      yield { entity, times, columns: columns.with(-1, fixedColumn('BOOLEAN', times.length)) };
    }
  }
  return { entity, batches: batches() };
}

/** The rows at the chosen times, parted before each cut. */
function piecesOf(batch: Batch, chosen: TimeSet, cuts: readonly bigint[]): Batch[] {
  const { times } = batch;
  const cutRows = [...new Set(cuts.map((time) => lowerBound(times, time)))].sort((one, other) => one - other);
  return chosen.flatMap(({ first, last }) => {
    const [start, end] = [lowerBound(times, first), lowerBound(times, last + 1n)];
    if (start === end) return [];
    const starts = [start, ...cutRows.filter((row) => row > start && row < end)];
    return starts.map((row, at) => sliceBatch(batch, row, starts.at(at + 1) ?? end));
  });
}

function cellsAt({ times, columns }: Batch, place: Both<number | undefined>): Both<Column> {
  const { type } = columns[latestOf(place)];
  return mapBoth(place, (index) => (index === undefined ? nullColumn(type, times.length) : columns[index]));
}
