import { Evidence } from './inference.js';
import { deviceNamed } from '../rows/layout.js';
import { cellText } from '../values/cell-conversion.js';
import {
  asFault,
  type CellGroup,
  type DeclaredColumn,
  type EntityName,
  type InputFile,
  type Row,
  type RowReader,
  sizeOf,
  type TypeLookup,
} from '../rows/rows.js';
import { checkEntityWidth } from '../rows/row-limits.js';
import { type DayOrder, dayOrderShownBy, TimeReader, type TimeSettings } from '../values/time-reader.js';
import { TimeUnits } from '../values/time-units.js';
import { entityKey } from '../../model/entity.js';
import { BackupError } from '../../util/errors.js';
import { formatIsoTime } from '../../model/iso-time.js';

/** A file that is read row by row. */
export interface RowFile {
  readonly file: InputFile;
  readonly reader: RowReader;
  readonly notify: (remark: string) => void;
}

export interface SurveyedColumn extends DeclaredColumn {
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
  rows: number;
  /** The cells that those rows have for it, empty ones too. */
  cells: number;
  span?: { first: bigint; last: bigint };
  /** Whether each row is later than the one before. */
  ascends: boolean;
}

export interface Survey extends RowFile {
  /** By `entityKey`. */
  readonly entities: ReadonlyMap<string, SurveyedEntity>;
  readonly dayOrder: DayOrder | undefined;
  /** Of the times whose unit nothing states. */
  readonly units: TimeUnits;
  /** Whether a time depends on the zone. */
  readonly usedZone: boolean;
  /** The sum of `sizeOf` over its rows. */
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

export function atLine(row: { line: number; text?: string }, fault: BackupError, file?: string): BackupError {
  const place = `${file === undefined ? '' : `${file}: `}${row.text === undefined ? 'row' : 'line'} ${row.line}`;
  return new BackupError(fault.code, `${place}: ${fault.message}`, { hint: fault.hint, cause: fault });
}

/** Names the entity of a group's cells in one row, remembering the last device that a cell named. */
export function entityFinder(): (group: CellGroup, row: Row) => EntityName {
  let last: [text: string, entity: EntityName] | undefined;
  return ({ entity }, { cells }) => {
    if (typeof entity !== 'number') return entity;
    const text = cellText(cells[entity] ?? '').trim();
    if (last?.[0] !== text) last = [text, deviceNamed(text)];
    return last[1];
  };
}

/** Reads a whole file to learn its entities, their columns and their times. */
export async function surveyFile(source: RowFile, settings: SurveySettings): Promise<Survey> {
  const first = new FileSurveyor(source, settings, undefined);
  await first.run(true);
  if (!first.times.lackedOrder) return first.result();
  const second = new FileSurveyor(source, settings, await dayOrderIn(source.reader, settings.typeOf));
  await second.run(false);
  return second.result();
}

/** The order of day and month, if every date that shows one shows the same. */
async function dayOrderIn(reader: RowReader, typeOf: TypeLookup): Promise<DayOrder | undefined> {
  const orders = new Set<DayOrder | undefined>();
  for await (const { rows } of reader.runs(typeOf)) {
    for (const row of rows)
      for (const cell of 'cells' in row ? row.cells : []) orders.add(dayOrderShownBy(cellText(cell ?? '')));
  }
  orders.delete(undefined);
  return orders.size === 1 ? [...orders][0] : undefined;
}

interface Binding {
  readonly entity: SurveyedEntity;
  /** For each of a group's columns. */
  readonly columns: readonly SurveyedColumn[];
  readonly needsEvidence: readonly boolean[];
}

class FileSurveyor {
  readonly times: TimeReader;
  private readonly entities: Map<string, SurveyedEntity> = new Map();
  private readonly bindings: WeakMap<CellGroup, [EntityName, Binding]> = new WeakMap();
  private readonly entityOf: ReturnType<typeof entityFinder> = entityFinder();
  private readonly units: TimeUnits = new TimeUnits();
  private assumedUnit: boolean = false;
  private size: number = 0;
  private hasAmbiguousRows: boolean = false;
  private fault: BackupError | undefined;

  constructor(
    private readonly source: RowFile,
    private readonly settings: SurveySettings,
    private readonly dayOrder: DayOrder | undefined,
  ) {
    this.times = new TimeReader(settings.times, dayOrder);
  }

  async run(stopsForOrder: boolean): Promise<void> {
    for await (const { announces, rows } of this.source.reader.runs(this.settings.typeOf)) {
      this.settings.signal.throwIfAborted();
      for (const group of announces?.groups ?? []) {
        if (announces && typeof group.entity !== 'number') this.bind(group, group.entity, announces);
      }
      for (const row of rows) {
        const fault = 'fault' in row ? row.fault : this.add(row);
        if (stopsForOrder && this.times.lackedOrder) return;
        if (!fault) continue;
        this.fault ??= atLine(row, fault);
        if (!this.settings.tolerant) throw this.fault;
      }
    }
  }

  result(): Survey {
    const { source, entities, dayOrder, size, hasAmbiguousRows, fault, times, units, settings } = this;
    for (const { span, isHandWritten } of entities.values()) {
      if (!span || !isHandWritten || !this.assumedUnit) continue;
      const year = formatIsoTime(span.last, settings.times.precision)?.slice(0, 4) ?? 'past 9999';
      if (year >= '1973' && year < '2200') continue;
      source.notify(
        `the times were read as ${settings.times.precision} since 1970, which gives the year ${year}; --time-format s, ms, us, ns or excel names another unit`,
      );
    }
    return { ...source, entities, dayOrder, units, usedZone: times.usedZone, size, hasAmbiguousRows, fault };
  }

  private add(row: Row): BackupError | undefined {
    if (row.ambiguity && this.settings.isFinal) return row.ambiguity;
    try {
      const { layout } = row;
      const time = row.ambiguity ? undefined : this.times.rowTime(row.cells[layout.timeCell]);
      if (time !== undefined && this.times.assumedUnit) {
        this.assumedUnit = true;
        this.units.add(time, this.source.file.name);
      }
      for (const group of layout.groups) {
        const binding = this.bind(group, this.entityOf(group, row), layout);
        if (time !== undefined) this.addCells(binding, group, row, time);
      }
      this.hasAmbiguousRows ||= time === undefined;
      this.size += sizeOf(row);
      return undefined;
    } catch (error) {
      return asFault(error);
    }
  }

  private addCells({ entity, columns, needsEvidence }: Binding, group: CellGroup, row: Row, time: bigint): void {
    let hasRow = entity.entity.kind !== 'device';
    for (let index = 0; index < columns.length; index++) {
      const cell = row.cells[group.columns[index].cell];
      if (cell === null) continue;
      hasRow = true;
      columns[index].points++;
      if (needsEvidence[index])
        columns[index].evidence.add(cell, row.layout.spelling, this.times, this.source.file.name, row.line);
    }
    if (!hasRow) return;
    entity.cells += columns.length;
    const span = (entity.span ??= { first: time, last: time });
    if (entity.rows++ > 0 && time <= span.last) entity.ascends = false;
    if (time > span.last) span.last = time;
    if (time < span.first) span.first = time;
  }

  private bind(group: CellGroup, name: EntityName, { names, spelling }: Row['layout']): Binding {
    const known = this.bindings.get(group);
    if (known?.[0] === name) return known[1];
    const key = entityKey(name);
    const entity: SurveyedEntity = this.entities.get(key) ?? {
      entity: name,
      columns: new Map(),
      isHandWritten: false,
      rows: 0,
      cells: 0,
      ascends: true,
    };
    this.entities.set(key, entity);
    entity.aligned ??= group.aligned;
    entity.isHandWritten ||= spelling !== 'exact';
    const columns = group.columns.map(({ cell, ...declared }): SurveyedColumn => {
      const column = entity.columns.get(declared.name) ?? {
        ...declared,
        field: names[cell],
        evidence: new Evidence(),
        isShared: typeof group.entity === 'number',
        points: 0,
      };
      entity.columns.set(declared.name, column);
      return column;
    });
    checkEntityWidth(name.name, entity.columns.size);
    // In a final survey, `typeOf` also gives the types that were inferred, and must be again.
    const isDeclared = (column: SurveyedColumn): boolean =>
      !this.settings.isFinal && !!(column.type ?? this.settings.typeOf(name, column.name));
    const needsEvidence = columns.map((column) => spelling !== 'exact' || !isDeclared(column));
    const binding = { entity, columns, needsEvidence };
    this.bindings.set(group, [name, binding]);
    return binding;
  }
}
