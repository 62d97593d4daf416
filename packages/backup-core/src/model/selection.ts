import { createHash } from 'node:crypto';
import { type Batch, projectBatch, takeBatchRows, withoutEmptyRows } from './batch.js';
import { rowsWhere } from './column-rows.js';
import { columnOf, sameCell } from './column.js';
import type { ColumnSchema, Device, Entity, Table } from './entity.js';
import { usage } from './errors.js';
import { parsePath } from './path.js';
import { isTreePath, PathPattern, TablePattern } from './pattern.js';
import type { Precision } from './precision.js';
import { parseTimeCondition } from './time-condition.js';
import { ALL_TIME, contains, isAllTime, type TimeSet } from './time-set.js';
import { timeZone } from './time-zone.js';

/** Databases that the server keeps for itself. They are chosen only by name. */
export const SYSTEM_DATABASES: ReadonlySet<string> = new Set(['__system', '__audit', 'information_schema']);

export interface SelectionOptions {
  readonly all?: boolean;
  readonly include?: readonly string[];
  readonly table?: readonly string[];
  readonly database?: readonly string[];
  readonly exclude?: readonly string[];
  readonly where?: string;
  readonly timeZone?: string;
  readonly ignoreFields?: readonly string[];
  readonly whereTag?: readonly string[];
  readonly content?: 'all' | 'schema' | 'data';
  readonly structure?: boolean;
  readonly shard?: string;
}

/** The options that decide what is chosen, as a manifest records them. */
export interface SelectionRecord extends SelectionOptions {
  /** What `where` came to. The only part that depends on the clock. */
  readonly resolved?: { readonly nowMs: number; readonly times: readonly (readonly [string, string])[] };
}

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

/** Which entities, columns and rows a job takes from its source. With nothing named, it takes everything. */
export class Selection {
  /** Nothing was named, so users and other things that belong to no database come too. */
  readonly isEverything: boolean;
  /** Whether declarations and the catalog travel, or only names, types and alignment. */
  readonly wantsStructure: boolean;
  readonly paths: readonly PathPattern[];
  readonly tables: readonly TablePattern[];
  /** Empty when only the schema is wanted. */
  readonly times: TimeSet;
  readonly tags: readonly (readonly [key: string, value: string])[];
  readonly shard: Shard | undefined;
  /** Empty if it chooses everything. */
  readonly record: SelectionRecord;
  private readonly excludedPaths: readonly PathPattern[];
  private readonly excludedTables: readonly TablePattern[];
  private readonly ignoredFields: readonly string[];
  /** The patterns and field names that have matched something. */
  private readonly used: Set<PathPattern | TablePattern | string> = new Set();

  constructor(options: SelectionRecord, precision: Precision, nowMs: number) {
    const { include = [], table = [], database = [], exclude = [], ignoreFields = [], whereTag = [] } = options;
    const content = options.content ?? 'all';
    const where = options.where?.trim() ?? '';
    const paths = [...include, ...database.filter(isTreePath).map((name) => `${name}.**`)];
    const tables = [...table, ...database.filter((name) => !isTreePath(name))];
    const isNamed = paths.length + tables.length > 0;
    if (options.all && isNamed)
      throw usage('--all cannot go with -i, --table or --database', 'Use --exclude to leave things out.');
    if (content === 'schema' && options.structure === false)
      throw usage('--content schema with -se false leaves nothing');
    this.isEverything = !isNamed;
    this.wantsStructure = options.structure !== false && content !== 'data';
    this.paths = (isNamed ? paths : ['root.**']).map((text) => new PathPattern(text));
    this.tables = (isNamed ? tables : ['*']).map((text) => new TablePattern(text));
    this.excludedPaths = exclude.filter(isTreePath).map((text) => new PathPattern(text));
    this.excludedTables = exclude.filter((text) => !isTreePath(text)).map((text) => new TablePattern(text));
    this.ignoredFields = ignoreFields;
    this.tags = whereTag.map((text) => parsePair(text, '--where-tag'));
    this.shard = options.shard === undefined ? undefined : parseShard(options.shard);
    const zone = options.timeZone === undefined ? undefined : timeZone(options.timeZone);
    const times =
      options.resolved?.times.map(([first, last]) => ({ first: BigInt(first), last: BigInt(last) })) ??
      (where ? parseTimeCondition(where, { precision, nowMs, zone: zone ?? timeZone() }) : ALL_TIME);
    this.times = content === 'schema' ? [] : times;
    const lists = Object.entries({ include, table, database, exclude, ignoreFields, whereTag });
    this.record = {
      ...Object.fromEntries(lists.filter(([, list]) => list.length > 0).map(([name, list]) => [name, list.toSorted()])),
      ...(content !== 'all' && { content }),
      ...(options.structure === false && { structure: false }),
      ...(this.shard && { shard: options.shard }),
      ...(where && { where, timeZone: options.timeZone }),
      ...(where && { resolved: { nowMs, times: times.map(({ first, last }) => [String(first), String(last)]) } }),
    };
  }

  /** Whether a series' alias or tags decide if it is chosen. */
  get looksAtLabels(): boolean {
    return this.ignoredFields.length + this.tags.length > 0;
  }

  /** The entity with only the chosen columns, or undefined if it is not chosen. */
  entity<T extends Entity>(entity: T): T | undefined {
    const columns = entity.kind === 'device' ? this.seriesOf(entity) : this.columnsOf(entity);
    if (!columns || !this.isInShard(entity.name)) return undefined;
    if (this.wantsStructure) return columns.length === entity.columns.length ? entity : { ...entity, columns };
    const bare = columns.map(({ name, type, role }) => ({ name, type, role }));
    return { ...entity, columns: bare, ...(entity.kind === 'device' && { template: undefined }) };
  }

  /** The chosen rows of a batch under `chosen`, which `entity` gave for it; undefined if there are none. */
  rows(batch: Batch, chosen: Entity): Batch | undefined {
    const tests: ((row: number) => boolean)[] = [];
    if (chosen.kind !== 'roster' && !isAllTime(this.times)) tests.push((row) => contains(this.times, batch.times[row]));
    for (const [key, value] of chosen.kind === 'device' ? [] : this.tags) {
      const column = batch.columns[batch.entity.columns.findIndex(({ name }) => name === key.toLowerCase())];
      const wanted = columnOf('STRING', [value]);
      tests.push((row) => sameCell(wanted, 0, column, row));
    }
    let kept = projectBatch(batch, chosen);
    if (tests.length > 0) {
      const rows = rowsWhere(batch.times.length, (row) => tests.every((test) => test(row)));
      if (rows.length === 0) return undefined;
      if (rows.length < batch.times.length) kept = takeBatchRows(kept, rows);
    }
    return chosen.kind === 'device' && chosen.columns.length < batch.columns.length ? withoutEmptyRows(kept) : kept;
  }

  /** Whether a device of this path is chosen, whatever its series. */
  hasDevice(path: string): boolean {
    const nodes = parsePath(path);
    return (
      this.mark(this.paths, (pattern) => pattern.matches(nodes) && isVisible(pattern, nodes)) &&
      !this.mark(this.excludedPaths, (pattern) => pattern.matches(nodes))
    );
  }

  /** Whether the path, such as a database's, and all below it was asked for, though parts may be excluded. */
  coversPath(path: string): boolean {
    const nodes = parsePath(path);
    return (
      this.mark(this.paths, (pattern) => pattern.covers(nodes) && isVisible(pattern, nodes)) &&
      !this.mark(this.excludedPaths, (pattern) => pattern.covers(nodes))
    );
  }

  hasTable(database: string, table: string): boolean {
    const matches = (pattern: TablePattern): boolean => pattern.matches(database, table);
    return (
      !SYSTEM_DATABASES.has(database) && this.mark(this.tables, matches) && !this.mark(this.excludedTables, matches)
    );
  }

  /** Whether a table database as a whole was asked for, though some of its tables may be excluded. */
  coversTableDatabase(database: string): boolean {
    const covers = (pattern: TablePattern): boolean => pattern.covers(database);
    return !SYSTEM_DATABASES.has(database) && this.mark(this.tables, covers) && !this.mark(this.excludedTables, covers);
  }

  /** Once everything has been offered: refuses a pattern that chose nothing, and returns notices of filters that did nothing. */
  checkMatched(): string[] {
    const unmatched = this.isEverything
      ? undefined
      : [...this.paths, ...this.tables].find((pattern) => !this.used.has(pattern));
    if (unmatched instanceof TablePattern)
      throw usage(`${unmatched.text} matches no table or table database`, 'Check its spelling.');
    if (unmatched) {
      throw usage(
        `${unmatched.text} matches no device`,
        '-i takes devices, not series. End a path with .** for all below it, and quote it for the shell.',
      );
    }
    const idle = [...this.excludedPaths, ...this.excludedTables].filter((pattern) => !this.used.has(pattern));
    return [
      ...idle.map((pattern) => `--exclude ${pattern.text} matches nothing`),
      ...this.ignoredFields
        .filter((name) => !this.used.has(name))
        .map((name) => `--ignore-fields ${name} matches nothing`),
    ];
  }

  private seriesOf(device: Device): readonly ColumnSchema[] | undefined {
    if (!this.hasDevice(device.name)) return undefined;
    if (this.excludedPaths.length + this.ignoredFields.length + this.tags.length === 0) return device.columns;
    const nodes = parsePath(device.name);
    const kept = device.columns.filter(
      ({ name, details }) =>
        !this.mark(this.ignoredFields, (field) => field === name || field === details?.alias) &&
        !this.mark(this.excludedPaths, (pattern) => pattern.matches([...nodes, name])) &&
        this.tags.every(([key, value]) => details?.tags?.[key] === value),
    );
    return kept.length > 0 ? kept : undefined;
  }

  private columnsOf(table: Table): readonly ColumnSchema[] | undefined {
    if (!this.hasTable(table.database, table.table)) return undefined;
    const hasLabel = (key: string): boolean =>
      table.columns.some(({ name, role }) => role && name === key.toLowerCase());
    if (!this.tags.every(([key]) => hasLabel(key))) return undefined;
    return table.columns.filter(({ name, role }) => {
      if (!this.mark(this.ignoredFields, (field) => field.toLowerCase() === name)) return true;
      if (role !== 'tag') return false;
      throw usage(
        `--ignore-fields names ${name}, a TAG of ${table.name}, without which its devices would overwrite each other`,
      );
    });
  }

  private isInShard(name: string): boolean {
    if (!this.shard) return true;
    return createHash('sha256').update(name).digest().readUInt32BE() % this.shard.count === this.shard.index - 1;
  }

  private mark<T extends PathPattern | TablePattern | string>(
    candidates: readonly T[],
    test: (candidate: T) => boolean,
  ): boolean {
    const matching = candidates.filter(test);
    for (const candidate of matching) this.used.add(candidate);
    return matching.length > 0;
  }
}

function isVisible(pattern: PathPattern, nodes: readonly string[]): boolean {
  return !SYSTEM_DATABASES.has(nodes[1]) || !nodes[1].startsWith('__') || pattern.prefix.length > 1;
}

export function parsePair(text: string, flag: string): [key: string, value: string] {
  const equals = text.indexOf('=');
  if (equals < 1) throw usage(`${flag} ${text} is not of the form name=value`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

export function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.map(Number) ?? [];
  if (index < 1 || index > count)
    throw usage(`--shard ${text} is not a share`, 'Write 2/8 for the second of eight; the first is 1.');
  return { index, count };
}
