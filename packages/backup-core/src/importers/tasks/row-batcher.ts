import { type Batch, takeBatchRows } from '../../model/batch.js';
import { type Column, columnOf, type Value } from '../../model/column.js';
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
  readonly values: Value[];
}

interface Binding {
  readonly name: EntityName;
  readonly plan: EntityPlan | undefined;
  /** For each of a group's columns. */
  readonly places: readonly (number | undefined)[];
}

/** What holding one row of an entity costs, apart from its text. */
export function rowWeight(entity: Entity): number {
  return 16 * (entity.columns.length + 8);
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
        const values = new Array<Value>(plan.entity.columns.length).fill(null);
        let hasRow = plan.entity.kind !== 'device';
        for (let index = 0; index < places.length; index++) {
          const place = places[index];
          if (place === undefined) continue;
          values[place] = convertCell(
            row.cells[group.columns[index].cell],
            plan.rules[place],
            row.layout.spelling,
            times,
          );
          hasRow ||= values[place] !== null;
        }
        if (hasRow) found.push([plan.entity, { file, row, time, values }]);
      }
    } catch (error) {
      return asFault(error);
    }
    for (const [entity, held] of found) {
      appendTo(this.held, entity, held);
      this.weight += rowWeight(entity);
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

function columnsOf({ columns }: Entity, rows: readonly HeldRow[]): Column[] {
  return columns.map(({ type }, at) =>
    columnOf(
      type,
      rows.map((held) => held.values[at]),
    ),
  );
}
