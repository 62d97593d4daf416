import type { Ttl } from '../../catalog/catalog.js';
import { EntityTtls, longerOf, oldestKept } from '../../catalog/entity-ttls.js';
import { idOf } from '../../model/device-order.js';
import type { DifferingPoints } from '../../model/difference.js';
import { type Entity, entityKey, tagIndexes } from '../../model/entity.js';
import { isOutdated, outdatedColumns } from '../../model/outdated-columns.js';
import { MAX_TIME, type Precision } from '../../model/precision.js';
import { ALL_TIME, between, intersect, joinNearest, type TimeSet } from '../../model/time-set.js';
import type { JobContext } from '../../pipeline/job-context.js';
import type { EntityChange, PointChanges } from '../../repository/diff/changes.js';
import { ComparedRows } from '../../repository/diff/compared-rows.js';
import { changesBetween } from '../../repository/diff/diff-backups.js';
import { type Both, latestOf, mapBoth } from '../../util/both.js';
import { ignoreWarnings } from '../../util/warnings.js';
import { selectionFromBackup } from '../sources.js';
import type { SourceState } from './source-state.js';

const MOST_RANGES = 16;
/** Allows for a server's clock that is ahead of this machine's. */
export const TTL_MARGIN_MS = 60_000;

/** Rows that hold some changes, and perhaps more. */
export interface ChangedRows {
  times: TimeSet;
  points: number;
  /** Of a table, by `idOf` their later tags. Undefined for all. */
  devices: Set<string> | undefined;
}

type RowsByEntity = Map<string, ChangedRows>;

/** Where one backup of a source differs from the next. Entities go by `entityKey`, under the source's names. */
export class RoundChanges {
  /** In the earlier backup: where it has points that the later one lacks, or holds in a series that is declared anew. */
  readonly gone: RowsByEntity = new Map();
  /** In the later one: where it has other values. */
  readonly changed: RowsByEntity = new Map();
  /** In the later one: where it has new points, and where a deletion may have taken others along. */
  readonly written: RowsByEntity = new Map();
  /** The tables that have other devices or attributes. */
  readonly tablesWithOtherDevices: Set<string> = new Set();
  readonly compared: Both<ComparedRows> = { from: new ComparedRows(), to: new ComparedRows() };
  hasOtherSchema: boolean = false;
  private readonly lifetimes: Both<EntityTtls>;

  /** `keepsExpired` is for a target that does not have the source's TTL. */
  private constructor(
    readonly states: Both<SourceState>,
    private readonly keepsExpired: boolean,
  ) {
    this.lifetimes = mapBoth(states, ({ source }) => new EntityTtls(source.origin.catalog));
  }

  static async find(states: Both<SourceState>, keepsExpired: boolean, { signal }: JobContext): Promise<RoundChanges> {
    const changes = new RoundChanges(states, keepsExpired);
    const backups = mapBoth(states, ({ backup }) => backup);
    const context = { signal, warn: ignoreWarnings };
    for await (const change of changesBetween(
      backups,
      selectionFromBackup(backups.to, {}),
      context,
      changes.compared,
    )) {
      if (change.kind === 'catalog') changes.hasOtherSchema = true;
      else changes.add(change);
    }
    return changes;
  }

  get isEmpty(): boolean {
    const { gone, changed, written, tablesWithOtherDevices } = this;
    return !this.hasOtherSchema && gone.size + changed.size + written.size + tablesWithOtherDevices.size === 0;
  }

  /** The times that a TTL was not about to hide when the later backup was taken. */
  unexpiredUnder(ttl: Ttl, precision: Precision): TimeSet {
    const { finishedMs = Date.now() } = this.states.to.source.origin;
    return between(oldestKept(ttl, finishedMs + TTL_MARGIN_MS, precision), MAX_TIME);
  }

  private add(change: EntityChange): void {
    const key = entityKey({ kind: change.kind === 'device' ? 'device' : 'table', name: change.name });
    const entities = mapBoth(this.states, (state) => state.entities.get(key));
    const { from, to } = entities;
    const isRedeclared = change.change !== 'changed' || change.properties.length > 0;
    if (change.kind === 'tableDevice') {
      if (isRedeclared) this.tablesWithOtherDevices.add(key);
    } else if (isRedeclared || change.series.some((each) => each.change !== 'changed' || each.properties.length > 0)) {
      this.hasOtherSchema = true;
      if (change.kind === 'table') this.tablesWithOtherDevices.add(key);
      if (from) this.addOutdated(from, to);
    }
    const entity = latestOf(entities);
    const { tags } = change;
    const device = tags && idOf(tagIndexes(entity).map((index) => tags[entity.columns[index].name]));
    for (const points of [...change.series, change.emptyRows ?? {}]) this.addPoints(entity, points, device);
  }

  /** What is dropped and declared again loses all its points on the target, though they are the same in both backups. */
  private addOutdated(from: Entity, to: Entity | undefined): void {
    const outdated = new Set(outdatedColumns(from, to).map(({ name }) => name));
    const comesAgain = to?.columns.some(({ name, role }) => !role && outdated.has(name));
    if (!isOutdated(from, to) && !comesAgain) return;
    note(this.gone, from, this.unexpired(from), 0, undefined);
    if (to) note(this.written, to, ALL_TIME, 0, undefined);
  }

  private addPoints(entity: Entity, { added, changed, removed }: PointChanges, device: string | undefined): void {
    const timesOf = (points: DifferingPoints): TimeSet => intersect(rangesOf(points), this.compared.to.timesOf(entity));
    if (added) note(this.written, entity, timesOf(added), added.points, device);
    if (changed) note(this.changed, entity, timesOf(changed), changed.points, device);
    if (!removed) return;
    const times = intersect(timesOf(removed), this.unexpired(entity));
    note(this.gone, entity, times, removed.points, device);
    note(this.written, entity, times, 0, device);
  }

  /** A point that has only expired needs no deletion. What a shorter TTL hides is deleted, unless the target keeps such. */
  private unexpired(entity: Entity): TimeSet {
    const { from, to } = mapBoth(this.lifetimes, (lifetimes) => lifetimes.of(entity));
    const ttl = this.keepsExpired && longerOf(from, to) === from ? to : from;
    return this.unexpiredUnder(ttl, this.states.to.source.origin.precision);
  }
}

function rangesOf({ ranges }: DifferingPoints): TimeSet {
  return ranges.map(({ first, last }) => ({ first: BigInt(first), last: BigInt(last) }));
}

function note(all: RowsByEntity, entity: Entity, times: TimeSet, points: number, device: string | undefined): void {
  if (times.length === 0) return;
  const rows = all.get(entityKey(entity)) ?? { times: [], points: 0, devices: new Set<string>() };
  all.set(entityKey(entity), rows);
  rows.times = joinNearest([...rows.times, ...times], MOST_RANGES);
  rows.points += points;
  if (device === undefined) rows.devices = undefined;
  else rows.devices?.add(device);
}
