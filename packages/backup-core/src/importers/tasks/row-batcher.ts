import { isUtf8 } from 'node:buffer';
import type { Batch } from '../../model/batch.js';
import { bytesOf, columnOf, type Value } from '../../model/column.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { type Entity, entityKey, tagIndexes } from '../../model/entity.js';
import { appendTo } from '../../util/collections.js';
import { type BackupError, damaged } from '../../util/errors.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import { cellText, convertCell } from '../values/cell-conversion.js';
import { asFault, type BadRow, type CellGroup, type EntityName, excerpt, type Row, sizeOf } from '../rows/rows.js';
import type { TimeReader } from '../values/time-reader.js';
import { entityFinder } from '../schema/survey.js';

const NO_TAGS: DeviceKey = [];

/** A row of a file that cannot be imported. */
export interface UnreadableRow {
  readonly file: string;
  readonly row: Row | BadRow;
  readonly fault: BackupError;
}

/** What one row of a file holds for one entity. */
interface Held {
  readonly file: string;
  readonly row: Row;
  readonly time: bigint;
  readonly values: Value[];
  device: DeviceKey;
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
  private readonly held: Map<Entity, Held[]> = new Map();
  private readonly bindings: WeakMap<CellGroup, Binding> = new WeakMap();
  private readonly entityOf: ReturnType<typeof entityFinder> = entityFinder();

  constructor(private readonly plans: ReadonlyMap<string, EntityPlan>) {}

  /** Takes all of a row, or none of it and says why. */
  add(file: string, row: Row, time: bigint, times: TimeReader): BackupError | undefined {
    const found: [Entity, Held][] = [];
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
        if (hasRow) found.push([plan.entity, { file, row, time, values, device: NO_TAGS }]);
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
    const batches = [...this.held].flatMap(([entity, rows]) => batchesOf(entity, distinct(entity, rows, refusals)));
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

function comparable(value: Value): Exclude<Value, Uint8Array> {
  return value instanceof Uint8Array ? bytesOf(value).toString('latin1') : value;
}

/** Bytes that are not UTF-8 would all read alike, so those become a text that no UTF-8 gives. */
function tagOf(value: Value): string | null {
  if (!(value instanceof Uint8Array)) return value === null ? null : String(value);
  return isUtf8(value) ? bytesOf(value).toString() : `\ud800${bytesOf(value).toString('latin1')}`;
}

function order(left: Held, right: Held): number {
  const byDevice = left.device === right.device ? 0 : compareDevices(left.device, right.device);
  if (byDevice !== 0) return byDevice;
  return left.time < right.time ? -1 : left.time > right.time ? 1 : 0;
}

/** Sorts rows, and joins those of one time and device unless one would overwrite a value of the other. */
function distinct(entity: Entity, rows: Held[], refusals: Map<Row, UnreadableRow>): Held[] {
  const tags = tagIndexes(entity);
  if (tags.length > 0) for (const held of rows) held.device = tags.map((tag) => tagOf(held.values[tag]));
  const kept: Held[] = [];
  for (const held of rows.sort(order)) {
    const earlier = kept.at(-1);
    if (!earlier || order(earlier, held) !== 0) {
      kept.push(held);
      continue;
    }
    const clash = held.values.findIndex(
      (value, at) =>
        value !== null && earlier.values[at] !== null && !Object.is(comparable(value), comparable(earlier.values[at])),
    );
    if (clash >= 0) refusals.set(held.row, { ...held, fault: repeatedTime(entity, clash, earlier, held) });
    else held.values.forEach((value, at) => (earlier.values[at] ??= value));
  }
  return kept;
}

function repeatedTime(entity: Entity, column: number, earlier: Held, { file, row }: Held): BackupError {
  const place = `${row.text === undefined ? 'row' : 'line'} ${earlier.row.line}${earlier.file === file ? '' : ` of ${earlier.file}`}`;
  return damaged(
    `${place} has the same time, ${excerpt(cellText(row.cells[row.layout.timeCell] ?? ''))}, and another value of ${entity.columns[column].name}`,
    'If a column tells the rows apart, import with --table db.t --types COLUMN=TAG; otherwise remove one of them.',
  );
}

function batchesOf(entity: Entity, all: readonly Held[]): Batch[] {
  const byFile = new Map<string, Held[]>();
  for (const held of all) appendTo(byFile, held.file, held);
  return Array.from(byFile, ([file, rows]) => ({
    entity,
    times: BigInt64Array.from(rows.map((held) => held.time)),
    columns: entity.columns.map(({ type }, at) =>
      columnOf(
        type,
        rows.map((held) => held.values[at]),
      ),
    ),
    readFrom: { file, lines: Int32Array.from(rows.map((held) => held.row.line)) },
  }));
}
