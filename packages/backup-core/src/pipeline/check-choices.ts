import type { Entity, Table } from '../model/entity.js';
import { splitPath } from '../model/path.js';
import { type History, stepsOf } from '../selection/history.js';
import { refuseOrWarnOfUnmatched, type Unmatched } from '../selection/matches.js';
import { isTreePath, splitTableName } from '../selection/pattern.js';
import { type Selection, SYSTEM_DATABASES } from '../selection/selection.js';
import { quoteNode } from '../sql/quoting.js';
import { drain } from '../util/async.js';
import type { Warn } from '../util/warnings.js';
import type { Origin, Source } from './source.js';

/** Looks at all of a source, beyond what one selection takes from it. */
export interface SourceContents {
  /** What was chosen before, if the source is a backup. */
  readonly history: History;
  entities(selection: Selection): AsyncIterable<Entity>;
  /** Puts the databases, tables and views to a selection, so that it knows what it matches. */
  offerCatalog(selection: Selection): Promise<unknown>;
  /** Whether one of these tables has a device with the selection's tags, whatever its times. */
  hasTaggedDevice(tables: readonly Table[], selection: Selection): Promise<boolean>;
}

/** Refuses filters that match nothing in any shard, or that leave nothing. A source that is one shard gains `otherShards`. */
export async function checkChoices(
  source: Source,
  selection: Selection,
  contents: SourceContents,
  warn: Warn,
): Promise<void> {
  const { origin } = source;
  if (selection.shard) origin.otherShards = () => otherShards(selection, contents);
  const idle = await idleInAllShards(selection, contents);
  const unmatched = [
    ...(await idleExclusions(idle.exclusions, selection, contents, warn)),
    ...idleFields(idle.fields, contents.history),
    ...(await idleTags(origin, selection, contents)),
  ];
  const { exclude, ignoreFields } = selection.record;
  const isNarrowed = !selection.isEverything && (exclude ?? ignoreFields) !== undefined;
  const isEmpty = isNarrowed && !(await hasEntities(origin));
  if (isEmpty && unmatched.length === 0 && !origin.catalog.tables && !origin.catalog.logicalViews)
    unmatched.push({ message: '--exclude or --ignore-fields leaves out all that was chosen', hint: 'Leave out less.' });
  refuseOrWarnOfUnmatched(unmatched, selection.allowsUnmatched, warn);
}

/** A shard may not have been shown the series of the others, in which its filters may match. */
async function idleInAllShards(
  selection: Selection,
  contents: SourceContents,
): Promise<{ exclusions: string[]; fields: string[] }> {
  const [exclusions, fields] = [selection.idleExclusions(), selection.idleFields()];
  if (!selection.shard || exclusions.length + fields.length === 0) return { exclusions, fields };
  const whole = selection.copy({ shard: undefined });
  await drain(contents.entities(whole));
  return {
    exclusions: exclusions.filter((pattern) => whole.idleExclusions().includes(pattern)),
    fields: fields.filter((name) => whole.idleFields().includes(name)),
  };
}

async function* otherShards(selection: Selection, contents: SourceContents): AsyncGenerator<Entity> {
  for await (const entity of contents.entities(selection.copy({ shard: undefined })))
    if (!selection.isInShard(entity)) yield entity;
}

/** Whether there is a device or a table in any shard. */
export async function hasEntities(origin: Origin): Promise<boolean> {
  for await (const entity of origin.entities()) if (entity.kind !== 'roster') return true;
  for await (const entity of origin.otherShards?.() ?? []) if (entity.kind !== 'roster') return true;
  return false;
}

/** One file of options often serves an export and its import, and what the export left out is not there to match. */
function wasApplied(history: History, filter: 'exclude' | 'ignoreFields', text: string): boolean {
  return stepsOf(history).some((step) => step[filter]?.includes(text));
}

function idleFields(idle: readonly string[], history: History): Unmatched[] {
  const names = idle.filter((name) => !wasApplied(history, 'ignoreFields', name));
  return names.map((name) => ({
    message: `--ignore-fields ${name} matches nothing`,
    hint: 'Check its spelling and letter case: it names a chosen measurement, column, series tag or attribute.',
  }));
}

async function idleExclusions(
  idle: readonly string[],
  selection: Selection,
  contents: SourceContents,
  warn: Warn,
): Promise<Unmatched[]> {
  const unmatched: Unmatched[] = [];
  for (const pattern of idle) {
    if (wasApplied(contents.history, 'exclude', pattern)) continue;
    if (await namesSomething(pattern, selection, contents)) {
      warn('NO_EFFECT', `--exclude ${pattern} has no effect: what it names is not chosen anyway`);
      continue;
    }
    unmatched.push({
      message: `--exclude ${pattern} matches nothing`,
      hint: 'Check its spelling, and end a path with .** for all below it.',
    });
  }
  return unmatched;
}

/** Whether an exclusion matches anything in the source, chosen or not. */
async function namesSomething(pattern: string, selection: Selection, contents: SourceContents): Promise<boolean> {
  const database = isTreePath(pattern) ? splitPath(pattern.trim())[1] : splitTableName(pattern)[0];
  if (SYSTEM_DATABASES.has(database.text)) return true;
  // The readers of loose files drop an ignored field before any entity shows it.
  if (isTreePath(pattern) && selection.record.ignoreFields?.includes(splitPath(pattern.trim()).slice(-1)[0].text))
    return true;
  const named = isTreePath(pattern) ? { include: devicePatternsOf(pattern) } : { table: [pattern] };
  const probe = selection.other({ ...named, exclude: [pattern] });
  await contents.offerCatalog(probe);
  const entities = contents.entities(probe)[Symbol.asyncIterator]();
  while (probe.idleExclusions().length > 0 && !(await entities.next()).done);
  await entities.return?.();
  return probe.idleExclusions().length === 0;
}

/** The devices that a pattern may name, or whose series it may name. */
function devicePatternsOf(pattern: string): string[] {
  const nodes = splitPath(pattern.trim()).slice(1, -1);
  const parent = nodes.map(({ text, quoted }) => (quoted ? quoteNode(text) : text));
  return nodes.length > 0 && !pattern.trim().endsWith('.**') ? [pattern, ['root', ...parent].join('.')] : [pattern];
}

async function idleTags(origin: Origin, selection: Selection, contents: SourceContents): Promise<Unmatched[]> {
  const { whereTag } = selection.record;
  if (!whereTag) return [];
  for (const entities of [() => origin.entities(), () => origin.otherShards?.() ?? []]) {
    const tables: Table[] = [];
    for await (const entity of entities()) {
      // A device is chosen only for its tagged series, but a table for having the columns.
      if (entity.kind === 'device') return [];
      tables.push(entity);
    }
    if (tables.length > 0 && (await contents.hasTaggedDevice(tables, selection))) return [];
  }
  return [
    {
      message: `--where-tag ${whereTag.join(' with --where-tag ')} matches nothing`,
      hint: 'Check the spelling of the key and the value: a chosen series, or a device of a chosen table, must have each.',
    },
  ];
}
