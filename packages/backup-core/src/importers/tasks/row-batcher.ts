import { type Batch, takeBatchRows } from '../../model/batch.js';
import { type Column, columnOf, nullColumn, type Value } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { sortAndMerge } from '../../model/sort-rows.js';
import { appendTo } from '../../util/collections.js';
import { type BackupError, damaged } from '../../util/errors.js';
import { asFault, type BadRow, type CellGroup, type EntityName, excerpt, type Row, sizeOf } from '../rows/rows.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import { entityFinder } from '../schema/survey.js';
import { cellText, convertCell } from '../values/cell-conversion.js';
import type { TimeReader } from '../values/time-reader.js';

/** A row of a file that cannot be imported. */
export interface UnreadableRow {
  readonly file: string;
  readonly row: Row | BadRow;
  readonly fault: BackupError;
}

/** What one row of a file holds for one entity. */
interface HeldRow {
  readonly file: string;
  readonly row: Row;
  readonly time: bigint;
  /** Where each of the values stands among the entity's columns. A row may name few of them. */
  readonly places: Binding['places'];
  readonly values: readonly Value[];
}

interface Binding {
  readonly name: EntityName;
  readonly plan: EntityPlan | undefined;
  /** For each of a group's columns. */
  readonly places: readonly (number | undefined)[];
}

/** What holding a row that names so many cells costs, apart from its text. The others cost little, as nulls. */
export function rowWeight({ columns }: Entity, cells: number = columns.length): number {
  return Math.max(16 * (Math.min(cells, columns.length) + 8), 2 * columns.length);
}

/** Turns rows into values, and hands them back as sorted batches in which no row is repeated. */
export class RowBatcher {
  weight: number = 0;
  private readonly held: Map<Entity, HeldRow[]> = new Map();
  private readonly bindings: WeakMap<CellGroup, Binding> = new WeakMap();
  private readonly entityOf: ReturnType<typeof entityFinder> = entityFinder();

  constructor(private readonly plans: ReadonlyMap<string, EntityPlan>) {}

  /** Takes all of a row, or none of it and says why. */
  add(file: string, row: Row, time: bigint, times: TimeReader): BackupError | undefined {
    const found: [Entity, HeldRow][] = [];
    try {
      for (const group of row.layout.groups) {
        const { plan, places } = this.bind(group, this.entityOf(group, row));
        if (!plan) continue;
        const values = new Array<Value>(places.length).fill(null);
        let hasRow = plan.entity.kind !== 'device';
        for (let index = 0; index < places.length; index++) {
          const place = places[index];
          if (place === undefined) continue;
          values[index] = convertCell(
            row.cells[group.columns[index].cell],
            plan.rules[place],
            row.layout.spelling,
            times,
          );
          hasRow ||= values[index] !== null;
        }
        if (hasRow) found.push([plan.entity, { file, row, time, places, values }]);
      }
    } catch (error) {
      return asFault(error);
    }
    for (const [entity, held] of found) {
      appendTo(this.held, entity, held);
      this.weight += rowWeight(entity, held.values.length);
    }
    this.weight += sizeOf(row);
    return undefined;
  }

  /** A batch for each entity and file, and the rows that contradict an earlier one. */
  drain(): { batches: Batch[]; refusals: UnreadableRow[] } {
    const refusals = new Map<Row, UnreadableRow>();
    const batches = [...this.held].flatMap(([entity, rows]) => batchesOf(entity, rows, refusals));
    this.held.clear();
    this.weight = 0;
    return { batches, refusals: [...refusals.values()] };
  }

  private bind(group: CellGroup, name: EntityName): Binding {
    let binding = this.bindings.get(group);
    if (binding?.name !== name) {
      const plan = this.plans.get(entityKey(name));
      binding = { name, plan, places: group.columns.map((column) => plan?.places.get(column.name)) };
      this.bindings.set(group, binding);
    }
    return binding;
  }
}

function repeatedTime(entity: Entity, column: number, earlier: HeldRow, { file, row }: HeldRow): BackupError {
  const place = `${row.text === undefined ? 'row' : 'line'} ${earlier.row.line}${earlier.file === file ? '' : ` of ${earlier.file}`}`;
  return damaged(
    `${place} has the same time, ${excerpt(cellText(row.cells[row.layout.timeCell] ?? ''))}, and another value of ${entity.columns[column].name}`,
    'If a column tells the rows apart, import with --table db.t --types COLUMN=TAG; otherwise remove one of them.',
  );
}

/** Sorts rows, and joins those of one time and device unless one would overwrite a value of the other. */
function batchesOf(entity: Entity, rows: readonly HeldRow[], refusals: Map<Row, UnreadableRow>): Batch[] {
  const all: Batch = {
    entity,
    times: BigInt64Array.from(rows.map((held) => held.time)),
    columns: columnsOf(entity, rows),
    // Places in `rows` stand in for lines, so that each row can be found again once they are sorted.
    readFrom: { file: '', lines: Int32Array.from(rows.keys()) },
  };
  const sorted = sortAndMerge(all, (row, earlier, column) => {
    refusals.set(rows[row].row, { ...rows[row], fault: repeatedTime(entity, column, rows[earlier], rows[row]) });
  });
  const kept = Array.from(sorted.readFrom?.lines ?? [], (place) => rows[place]);
  const byFile = new Map<string, number[]>();
  kept.forEach(({ file }, row) => appendTo(byFile, file, row));
  return Array.from(byFile, ([file, own]) => ({
    ...(byFile.size === 1 ? sorted : takeBatchRows(sorted, Int32Array.from(own))),
    readFrom: { file, lines: Int32Array.from(own.map((row) => kept[row].row.line)) },
  }));
}

/** The columns without a value are one object for each type, so that rows which each name few columns stay cheap. */
function columnsOf({ columns }: Entity, rows: readonly HeldRow[]): Column[] {
  const cells = new Array<Value[] | undefined>(columns.length);
  rows.forEach(({ places, values }, row) => {
    for (let index = 0; index < values.length; index++) {
      if (values[index] === null) continue;
      const own = (cells[places[index] as number] ??= new Array<Value>(rows.length).fill(null));
      own[row] = values[index];
    }
  });
  const empty: Partial<Record<DataType, Column>> = {};
  return columns.map(({ type }, place) => {
    const own = cells[place];
    return own ? columnOf(type, own) : (empty[type] ??= nullColumn(type, rows.length));
  });
}
