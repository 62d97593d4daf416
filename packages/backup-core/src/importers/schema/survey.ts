import { wordsOf } from '../../model/column.js';
import { entityKey } from '../../model/entity.js';
import { formatIsoTime } from '../../model/iso-time.js';
import type { BackupError } from '../../util/errors.js';
import { shareEventLoop } from '../../util/event-loop.js';
import { type CellRun, NULL_CELL } from '../rows/cell-run.js';
import { checkEntityWidth } from '../rows/row-limits.js';
import { RowPlaces } from '../rows/row-places.js';
import {
  asFault,
  atPlace,
  type CellGroup,
  type DeclaredColumn,
  type EntityName,
  type InputFile,
  type PlacedColumn,
  type RowLayout,
  type RowReader,
  type TypeLookup,
} from '../rows/rows.js';
import { RowOrder } from '../values/row-order.js';
import { type FileTimes, RowTimes } from '../values/row-times.js';
import type { TimeSettings } from '../values/time-reader.js';
import { TimeUnits } from '../values/time-units.js';
import { TimeSpan } from '../values/time-words.js';
import { Evidence, type FileReading } from './inference.js';
import { dayOrderIn } from './survey-day-order.js';

/** A file that is read row by row. */
export interface RowFile {
  readonly file: InputFile;
  readonly reader: RowReader;
  readonly notify: (remark: string) => void;
}

export interface SurveyedColumn extends DeclaredColumn, Pick<PlacedColumn, 'isLikelyTag'> {
  /** What its file calls it. */
  readonly field: string;
  readonly evidence: Evidence;
  /** Whether it serves many devices, and so says nothing of one that has no value in it. */
  readonly isShared: boolean;
  points: number;
}

/** What one file holds of one entity. */
export interface SurveyedEntity {
  readonly entity: EntityName;
  readonly columns: Map<string, SurveyedColumn>;
  aligned?: boolean;
  /** Whether people spelled the names of its columns. */
  isHandWritten: boolean;
  /** Of its rows. */
  readonly times: TimeSpan;
  /** How many of them have the time of the latest row before them, and so merge with it. */
  repeats: number;
  /** The cells that those rows have for it, empty ones too. */
  cells: number;
  /** The numbers of its first and last row in the file. */
  firstRow: number;
  lastRow: number;
}

export interface Survey extends RowFile {
  /** By `entityKey`. */
  readonly entities: ReadonlyMap<string, SurveyedEntity>;
  readonly fileTimes: FileTimes;
  /** Of the times whose unit nothing states. */
  readonly units: TimeUnits;
  /** Whether a time depends on the zone. */
  readonly usedZone: boolean;
  /** Roughly the memory that all its rows take as cells. */
  readonly size: number;
  /** Whether some rows can be read only once the types are known. */
  readonly hasAmbiguousRows: boolean;
  /** The first bad record, in a survey that tolerates them. */
  readonly fault: BackupError | undefined;
}

export interface SurveySettings {
  readonly times: TimeSettings;
  readonly tolerant: boolean;
  readonly typeOf: TypeLookup;
  /** Whether `typeOf` knows all that will be known. */
  readonly isFinal: boolean;
  readonly signal: AbortSignal;
}

/** Reads a whole file to learn its entities, their columns and their times. Some times need a second look. */
export async function surveyFile(source: RowFile, settings: SurveySettings): Promise<Survey> {
  let known: FileTimes = {};
  for (;;) {
    const surveyor = new FileSurveyor(source, settings, known);
    const isWhole = await surveyor.run();
    const more = isWhole ? surveyor.times.learnt : { dayOrder: await dayOrderIn(source.reader, settings.typeOf) };
    if (!more) return surveyor.result();
    known = more;
  }
}

/** The cells of a row that go to one entity, and what is learnt from them. */
interface Binding {
  readonly entity: SurveyedEntity;
  readonly cells: readonly number[];
  readonly columns: readonly SurveyedColumn[];
  /** For each column, unless its type is declared. */
  readonly evidence: readonly (Evidence | undefined)[];
}

interface Place {
  readonly bindings: readonly Binding[];
  readonly order: RowOrder;
}

class FileSurveyor {
  readonly times: RowTimes;
  private readonly file: FileReading;
  private readonly entities: Map<string, SurveyedEntity> = new Map();
  private readonly places: RowPlaces<Place> = new RowPlaces((layout, keyedGroups) => this.placeOf(layout, keyedGroups));
  private readonly units: TimeUnits = new TimeUnits();
  /** The times of the current run whose unit nothing states. */
  private assumed: BigInt64Array = new BigInt64Array(0);
  private assumedUnit: boolean = false;
  private rows: number = 0;
  private size: number = 0;
  private hasAmbiguousRows: boolean = false;
  private fault: BackupError | undefined;

  constructor(
    private readonly source: RowFile,
    private readonly settings: SurveySettings,
    private readonly known: FileTimes,
  ) {
    this.times = new RowTimes(settings.times, known);
    this.file = { name: source.file.name, times: this.times.reader };
  }

  /** False if it stopped at a date whose order of day and month the rest of the file may show. */
  async run(): Promise<boolean> {
    for await (const run of this.source.reader.runs(this.settings.typeOf)) {
      await shareEventLoop();
      this.settings.signal.throwIfAborted();
      if (run.announces) this.placeOf(run.announces, []);
      if (!this.addRun(run)) return false;
    }
    return true;
  }

  result(): Survey {
    const { source, entities, known: fileTimes, size, hasAmbiguousRows, fault, units, settings } = this;
    for (const { times, isHandWritten } of entities.values()) {
      const last = isHandWritten && this.assumedUnit ? times.range?.last : undefined;
      if (last === undefined) continue;
      const year = formatIsoTime(last, settings.times.precision)?.slice(0, 4) ?? 'past 9999';
      if (year >= '1973' && year < '2200') continue;
      source.notify(
        `the times were read as ${settings.times.precision} since 1970, which gives the year ${year}; --time-format s, ms, us, ns or excel names another unit`,
      );
    }
    return {
      ...source,
      entities,
      fileTimes,
      units,
      usedZone: this.times.reader.usedZone,
      size,
      hasAmbiguousRows,
      fault,
    };
  }

  private addRun(run: CellRun): boolean {
    const { times } = this;
    const stopsForOrder = !('dayOrder' in this.known);
    if (this.assumed.length < run.rows) this.assumed = new BigInt64Array(2 * run.rows);
    const assumedWords = wordsOf(this.assumed);
    let assumedCount = 0;
    for (let row = 0; row < run.rows; row++) {
      const fault = this.addRow(run, row);
      if (stopsForOrder && times.reader.lackedOrder) return false;
      if (fault) {
        this.fault ??= atPlace(run.placeOf(row), fault);
        if (!this.settings.tolerant) throw this.fault;
      } else if (times.assumedUnit) {
        assumedWords[2 * assumedCount] = times.time.words[0];
        assumedWords[2 * assumedCount++ + 1] = times.time.words[1];
      }
    }
    this.assumedUnit ||= assumedCount > 0;
    this.units.addAll(this.assumed.subarray(0, assumedCount), this.file.name);
    this.size += run.size;
    return true;
  }

  private addRow(run: CellRun, row: number): BackupError | undefined {
    const layout = run.layouts[row];
    const fault = run.faults.size > 0 ? run.faults.get(row)?.fault : undefined;
    const number = this.rows++;
    if (!layout || (fault && this.settings.isFinal)) return fault;
    try {
      if (fault) {
        this.placeOf(layout, []);
        this.hasAmbiguousRows = true;
        this.times.assumedUnit = false;
        return undefined;
      }
      const firstCell = run.firstCellOf(row);
      const { bindings, order } = this.places.of(run, layout, firstCell);
      this.times.read(run, layout, firstCell, order, number);
      for (const binding of bindings) this.addCells(binding, run, row, layout);
      return undefined;
    } catch (error) {
      return asFault(error);
    }
  }

  private addCells({ entity, cells, columns, evidence }: Binding, run: CellRun, row: number, layout: RowLayout): void {
    const firstCell = run.firstCellOf(row);
    const { kinds } = run;
    let hasRow = entity.entity.kind !== 'device';
    for (let index = 0; index < cells.length; index++) {
      const cell = firstCell + cells[index];
      if (kinds[cell] === NULL_CELL) continue;
      hasRow = true;
      columns[index].points++;
      const own = evidence[index];
      if (own && own.knownKind !== kinds[cell]) own.add(run, cell, row, layout.spelling, this.file);
    }
    if (!hasRow) return;
    if (entity.times.count === 0) entity.firstRow = this.rows;
    entity.lastRow = this.rows;
    entity.cells += cells.length;
    if (entity.times.add(this.times.time)) entity.repeats++;
  }

  private placeOf(layout: RowLayout, keyedGroups: readonly CellGroup[]): Place {
    // An array that has been pushed to keeps spare room, which counts where there is a place for each series.
    const bindings = [...layout.groups, ...keyedGroups].map((group, at) =>
      this.bind(group, layout, at >= layout.groups.length),
    );
    return { bindings, order: new RowOrder() };
  }

  private bind(group: CellGroup, { names, spelling }: RowLayout, isShared: boolean): Binding {
    const name = group.entity;
    const key = entityKey(name);
    const entity: SurveyedEntity = this.entities.get(key) ?? {
      entity: name,
      columns: new Map(),
      aligned: undefined,
      isHandWritten: false,
      times: new TimeSpan(),
      repeats: 0,
      cells: 0,
      firstRow: 0,
      lastRow: 0,
    };
    this.entities.set(key, entity);
    entity.aligned ??= group.aligned;
    entity.isHandWritten ||= spelling !== 'exact';
    const columns = group.columns.map(
      ({ cell, name: own, type, role, field = names[cell], mayNameSeries, isLikelyTag }): SurveyedColumn => {
        const column = entity.columns.get(own) ?? {
          name: own,
          type,
          role,
          field,
          evidence: new Evidence(mayNameSeries),
          isShared,
          isLikelyTag,
          points: 0,
        };
        entity.columns.set(own, column);
        return column;
      },
    );
    checkEntityWidth(name.name, entity.columns.size);
    // In a final survey, `typeOf` also gives the types that were inferred, and must be again.
    const isDeclared = (column: SurveyedColumn): boolean =>
      !this.settings.isFinal && !!(column.type ?? this.settings.typeOf(name, column.name));
    const evidence = columns.map((column) =>
      spelling === 'exact' && isDeclared(column) ? undefined : column.evidence,
    );
    return { entity, cells: group.columns.map(({ cell }) => cell), columns, evidence };
  }
}
