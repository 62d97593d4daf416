import type { Batch } from '../../model/batch.js';
import { type Entity, entityKey } from '../../model/entity.js';
import type { RepeatedTimes } from '../../model/sort-rows.js';
import { sumOf } from '../../util/collections.js';
import type { BackupError } from '../../util/errors.js';
import { type CellRun, NULL_CELL } from '../rows/cell-run.js';
import { RowPlaces } from '../rows/row-places.js';
import { asFault, atPlace, type CellGroup, type RowLayout } from '../rows/rows.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import { RowOrder } from '../values/row-order.js';
import type { RowTimes } from '../values/row-times.js';

import type { ColumnFiller } from './column-filler.js';
import type { DevicePool, Memberships } from './device-pools.js';
import { type FileRun, HeldRows, type UnreadableRow } from './held-rows.js';

/** The cells of a row that go to one entity. */
interface Binding {
  readonly plan: EntityPlan | DevicePool;
  readonly cells: readonly number[];
  /** Where each of those goes among the entity's columns. */
  readonly places: readonly number[];
  /** A table's row counts without a value, too. */
  readonly keepsEmptyRows: boolean;
  held: HeldRows | undefined;
  fillers: readonly ColumnFiller[];
  /** Whether the current row of the file makes a new row of the entity. */
  addsRow: boolean;
}

interface Place {
  readonly bindings: readonly Binding[];
  /** For each binding to a pool, the number of the device. */
  readonly members: readonly number[];
  readonly order: RowOrder;
}

/** What an entity's row costs, besides its cells in the file. The columns that it does not name cost little, as nulls. */
export function rowWeight({ columns }: Entity): number {
  return 16 + 2 * columns.length;
}

/** Turns the rows of some files into values, and hands them back as sorted batches in which no row is repeated. */
export class RowBatcher {
  private weight: number = 0;
  private readonly held: Map<EntityPlan, HeldRows> = new Map();
  /** Those that point to held rows. */
  private bound: Binding[] = [];
  /** The devices of a pool share these, by the cells and places that they have. */
  private readonly poolBindings: Map<string, Binding> = new Map();
  private runs: FileRun[] = [];
  private refusals: UnreadableRow[] = [];
  /** The rows that each entity had in the last batches. */
  private lastRows: number = 0;

  private rowsSeen: number = 0;
  private file: { name: string; times: RowTimes; places: RowPlaces<Place>; firstRow: number } | undefined;
  /** The place of the row at which `add` stopped. Its time has been read. */
  private pending: Place | undefined;

  /** It holds rows up to the weight `limit`, and up to `hardLimit` to keep an entity's rows of one time together. */
  constructor(
    private readonly plans: ReadonlyMap<string, EntityPlan>,
    private readonly pools: Memberships,
    private readonly repeated: RepeatedTimes,
    private readonly limit: number,
    private readonly hardLimit: number,
  ) {}

  beginFile(name: string, times: RowTimes): void {
    const places = new RowPlaces((layout, keyedGroups) => this.placeOf([...layout.groups, ...keyedGroups]));
    this.file = { name, times, places, firstRow: this.rowsSeen };
  }

  /** Takes the rows of a run from `start` on. If it must be drained first, it stops and gives the row to go on with. */
  add(run: CellRun, start: number): number {
    const { name: file, times, places, firstRow } = this.file as NonNullable<RowBatcher['file']>;
    if (this.runs.at(-1)?.run !== run) this.runs.push({ file, run });
    const weight = run.size / run.rows;
    for (let row = start; row < run.rows; row++) {
      const layout = run.layouts[row];
      let fault: BackupError | undefined = run.faults.size > 0 ? run.faults.get(row)?.fault : undefined;
      try {
        let place = this.pending;
        this.pending = undefined;
        if (!place) this.rowsSeen++;
        if (layout && !fault) {
          if (!place) {
            place = places.of(run, layout, run.firstCellOf(row));
            times.read(run, layout, run.firstCellOf(row), place.order, this.rowsSeen - firstRow - 1);
            if (this.weight > this.limit && this.mayStopBefore(place, times)) {
              this.pending = place;
              return row;
            }
          }

          this.addRow(place, run, row, layout, times);
        }
      } catch (error) {
        fault = asFault(error);
      }
      this.weight += weight;
      if (fault) this.refusals.push({ file, run, row, fault });
    }
    return run.rows;
  }

  /** The rows that could not be read since the last call. */
  takeRefusals(): UnreadableRow[] {
    const { refusals } = this;
    this.refusals = [];
    return refusals;
  }

  /** A batch for each entity and file. The rows that contradict an earlier one are then among the refusals. */
  drain(): Batch[] {
    const refused = new Map<string, UnreadableRow>();
    const refuse = (refusal: UnreadableRow): unknown =>
      refused.set(`${this.runs.findIndex(({ run }) => run === refusal.run)} ${refusal.row}`, refusal);
    const held = [...this.held.values()];
    const batches = held.flatMap((rows) => rows.batches(this.runs, this.repeated, refuse));
    for (const refusal of refused.values()) this.refusals.push(refusal);
    for (const binding of this.bound) [binding.held, binding.fillers] = [undefined, []];
    this.lastRows = Math.ceil(sumOf(held, ({ rows }) => rows) / Math.max(held.length, 1));
    this.held.clear();
    [this.bound, this.runs, this.weight] = [[], [], 0];
    return batches;
  }

  private mayStopBefore({ bindings }: Place, { time }: RowTimes): boolean {
    return this.weight > this.hardLimit || !bindings.some(({ plan }) => this.held.get(plan)?.endsAt(time));
  }

  /** Takes all of a row, or none of it. */
  private addRow({ bindings, members }: Place, run: CellRun, row: number, layout: RowLayout, times: RowTimes): void {
    let at = 0;
    try {
      for (; at < bindings.length; at++) this.addCells(bindings[at], run, run.firstCellOf(row), layout, times);
    } catch (error) {
      for (const binding of bindings) this.takeBack(binding);
      const { plan } = bindings[at];
      if ('members' in plan) throw atPlace(plan.members[members[at]].name, asFault(error));
      throw plan.sharesRules ? atPlace(plan.entity.name, asFault(error)) : error;
    }
    for (let index = 0; index < bindings.length; index++) {
      const { addsRow, held, plan } = bindings[index];
      if (!addsRow) continue;
      held?.add(times.time, this.runs.length - 1, row, members[index]);
      this.weight += rowWeight(plan.entity);
    }
  }

  /** Removes the values of the current row of the file. */
  private takeBack({ held, fillers }: Binding): void {
    if (!held) return;
    held.begun = 0;
    for (const filler of fillers) {
      if (filler.mark === this.rowsSeen) filler.removeLast();
      filler.mark = -1;
      // In a pool, it may have given a value to each of several devices.
      while (filler.lastRow >= held.rows) filler.removeLast();
    }
  }

  private addCells(binding: Binding, run: CellRun, firstCell: number, { spelling }: RowLayout, times: RowTimes): void {
    const held = binding.held ?? this.hold(binding);
    const { cells, fillers } = binding;
    const { kinds } = run;
    const row = held.rowFor(times.time, fillers);
    let hasRow = binding.keepsEmptyRows;
    for (let index = 0; index < cells.length; index++) {
      const cell = firstCell + cells[index];
      if (kinds[cell] === NULL_CELL || !fillers[index].add(run, cell, row, spelling, times.reader)) continue;
      fillers[index].mark = this.rowsSeen;
      hasRow = true;
    }
    binding.addsRow = hasRow && row >= held.rows;
    if (binding.addsRow) held.begun++;
  }

  private hold(binding: Binding): HeldRows {
    const { plan } = binding;
    const held = this.held.get(plan) ?? new HeldRows(plan, this.lastRows + (this.lastRows >> 4) + 4);
    this.held.set(plan, held);
    this.bound.push(binding);
    binding.fillers = binding.places.map((place) => held.fillerOf(place));
    return (binding.held = held);
  }

  private placeOf(groups: readonly CellGroup[]): Place {
    const planOf = ({ entity }: CellGroup): EntityPlan => this.plans.get(entityKey(entity)) as EntityPlan;
    const planned = groups.filter(({ entity }) => this.plans.has(entityKey(entity)));
    return {
      bindings: planned.map((group) => this.bindingOf(group, planOf(group))),
      members: planned.map((group) => this.pools.get(planOf(group))?.number ?? 0),
      order: new RowOrder(),
    };
  }

  private bindingOf({ columns }: CellGroup, plan: EntityPlan): Binding {
    const kept = columns.filter(({ name }) => plan.places.has(name));
    const cells = kept.map(({ cell }) => cell);
    const places = kept.map(({ name }) => plan.places.get(name) as number);
    const pool = this.pools.get(plan)?.pool;
    const keepsEmptyRows = plan.entity.kind !== 'device';
    const own: Binding = {
      plan: pool ?? plan,
      cells,
      places,
      keepsEmptyRows,
      held: undefined,
      fillers: [],
      addsRow: false,
    };
    if (!pool) return own;
    const key = `${cells.join()} ${places.join()} ${pool.entity.name}`;
    const binding = this.poolBindings.get(key) ?? own;
    this.poolBindings.set(key, binding);
    return binding;
  }
}
