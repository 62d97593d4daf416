import { ALL_TIME, intersect, restoreTimes, storeTimes, type TimeSet } from '../model/time-set.js';
import { mapsToTable } from './mapping.js';
import type { RenameOptions } from './renaming.js';
import { type SelectionRecord } from './selection.js';
import { parseShard, type Shard } from './shard.js';

/** What was chosen from the first source, and done to it since: the last step, and those before it. Plain JSON. */
export interface History extends SelectionRecord, RenameOptions {
  /** What a stage did to columns, each as `name=TYPE`. */
  readonly retyped?: readonly string[];
  readonly added?: readonly string[];
  readonly before?: History;
}

export function withStep(history: History, step: History): History {
  if (Object.keys(step).length === 0) return history;
  return Object.keys(history).length === 0 ? step : { ...step, before: history };
}

/** The steps of a history, the earliest first. */
export function stepsOf(history: History): History[] {
  return history.before ? [...stepsOf(history.before), history] : [history];
}

export function shardOf(history: History | undefined): Shard | undefined {
  return history && (history.shard === undefined ? shardOf(history.before) : parseShard(history.shard));
}

export function nowOf(history: History | undefined): number | undefined {
  return history && (history.resolved?.nowMs ?? nowOf(history.before));
}

/** What `-w` came to at each step. */
export function timesOf(history: History | undefined): unknown[] {
  return history ? [history.resolved?.times, ...timesOf(history.before)] : [];
}

/** Whether the step that made the last shards split the tables among them, or a later one made tables of their devices. */
export function splitsTables(history: History): boolean {
  const steps = stepsOf(history);
  const at = steps.findLastIndex(({ shard }) => shard !== undefined);
  return at !== -1 && (steps[at].splitsTables ?? steps.slice(at).some(({ rename }) => rename?.some(mapsToTable)));
}

/** Whether some step left out the devices that other shards have of its tables. */
export function hasPiecesOfTables(history: History): boolean {
  return stepsOf(history).some((step) => step.splitsTables);
}

/** The history that all the shards of one job have in common. */
export function withoutShard(history: History): History {
  const own: History = Object.fromEntries(
    Object.entries(history).filter(([key]) => key !== 'shard' && key !== 'splitsTables'),
  );
  return history.before ? { ...own, before: withoutShard(history.before) } : own;
}

/** Whether declarations and the catalog have come through every step. */
export function hasStructure(history: History): boolean {
  return stepsOf(history).every(({ structure, content }) => structure !== false && content !== 'data');
}

/** For people, such as `root.plant.**, where time > 5; then renamed root.plant=root.old`. */
export function selectionText(history: History): string {
  return stepsOf(history).map(stepText).filter(Boolean).join('; then ') || 'everything';
}

function stepText(step: History): string {
  const parts: [words: string, values: readonly string[] | string | undefined][] = [
    ['', step.include],
    ['table ', step.table],
    ['database ', step.database],
    ['without ', step.exclude],
    ['without the field ', step.ignoreFields],
    ['with the tag ', step.whereTag],
    ['where ', step.where],
    ['in the zone ', step.timeZone],
    ['only the ', step.content],
    ['without ', step.structure === false ? 'structure' : undefined],
    ['shard ', step.shard],
    ['renamed ', step.rename],
    ['given the tag ', step.setTag],
  ];
  return parts.flatMap(([words, values = []]) => [values].flat().map((value) => words + value)).join(', ');
}

export function timesOfStep({ content, resolved }: History): TimeSet {
  if (content === 'schema') return [];
  return resolved ? restoreTimes(resolved.times) : ALL_TIME;
}

/** What two shards of one job both cover, though `now()` was another time in each. */
export function commonHistory(one: History, other: History): History {
  const { resolved, before } = one;
  const times = storeTimes(intersect(timesOfStep(one), timesOfStep(other)));
  return {
    ...one,
    ...(resolved && { resolved: { ...resolved, times } }),
    ...(before && other.before && { before: commonHistory(before, other.before) }),
  };
}
