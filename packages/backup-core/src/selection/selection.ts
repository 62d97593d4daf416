import { type Batch, projectBatch, takeBatchRows, withoutEmptyRows } from '../model/batch.js';
import { rowsWhere } from '../model/column-rows.js';
import { columnOf, sameCell } from '../model/column.js';
import type { ColumnSchema, Device, Entity, Table } from '../model/entity.js';
import { parsePath } from '../model/path.js';
import { rowsOfDevices } from '../model/row-key.js';
import type { DeviceKey } from '../model/device-order.js';
import type { Precision } from '../model/precision.js';
import {
  ALL_TIME,
  contains,
  isAllTime,
  restoreTimes,
  type StoredTimes,
  storeTimes,
  type TimeSet,
} from '../model/time-set.js';
import { timeZone } from '../model/time-zone.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { IgnoredFields } from './ignored-fields.js';
import { refuseOrWarnOfUnmatched, Matches } from './matches.js';
import { isTreePath, PathPattern, type SeriesPattern, TablePattern } from './pattern.js';
import { deviceTestOf, holdsName, parseShard, type Shard } from './shard.js';
import { parseTimeCondition } from './time-condition.js';

/** Databases that the server keeps for itself. They are chosen only by name. */
export const SYSTEM_DATABASES: ReadonlySet<string> = new Set(['__system', '__audit', 'information_schema']);

/** A `where` for a job that only needs to know what is chosen. */
export const NO_TIME = 'time < 0 and time > 0';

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
  /** The shard has some devices of every table, and not some tables whole. */
  readonly splitsTables?: boolean;
  /** What `where` came to. The only part that depends on the clock. */
  readonly resolved?: { readonly nowMs: number; readonly times: StoredTimes };
}

/** No part of a record, since it changes nothing that is chosen. */
export interface Matching {
  readonly allowUnmatched?: boolean;
}

/** Which entities, columns and rows a job takes from its source. With nothing named, it takes everything. */
export class Selection {
  /** Nothing was named, so users and other things that belong to no database come too. */
  readonly isEverything: boolean;
  /** Whether declarations and the catalog travel, or only names, types and alignment. */
  readonly wantsStructure: boolean;
  readonly paths: readonly PathPattern[];
  /** Those of `paths` that choose the series which they match, besides the devices. */
  readonly seriesPaths: readonly SeriesPattern[];
  readonly tables: readonly TablePattern[];
  /** Empty when only the schema is wanted. */
  readonly times: TimeSet;
  readonly tags: readonly (readonly [key: string, value: string])[];
  readonly shard: Shard | undefined;
  readonly splitsTables: boolean;
  readonly allowsUnmatched: boolean;
  /** Empty if it chooses everything. */
  readonly record: SelectionRecord;
  private readonly excludedPaths: readonly PathPattern[];
  private readonly excludedTables: readonly TablePattern[];
  private readonly ignoredFields: IgnoredFields;
  private readonly matches: Matches = new Matches();

  constructor(
    options: SelectionRecord & Matching,
    private readonly precision: Precision,
    private readonly nowMs: number,
  ) {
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
    this.allowsUnmatched = options.allowUnmatched ?? false;
    this.wantsStructure = options.structure !== false && content !== 'data';
    this.paths = (isNamed ? paths : ['root.**']).map((text) => new PathPattern(text));
    this.seriesPaths = this.paths.flatMap((series) => {
      const devices = series.ofDevicesAbove();
      return devices ? [{ series, devices }] : [];
    });
    this.tables = (isNamed ? tables : ['*']).map((text) => new TablePattern(text));
    this.excludedPaths = exclude.filter(isTreePath).map((text) => new PathPattern(text));
    this.excludedTables = exclude.filter((text) => !isTreePath(text)).map((text) => new TablePattern(text));
    this.ignoredFields = new IgnoredFields(ignoreFields);
    this.tags = whereTag.map((text) => parsePair(text, '--where-tag'));
    this.shard = options.shard === undefined ? undefined : parseShard(options.shard);
    this.splitsTables = options.splitsTables === true && (this.shard?.count ?? 1) > 1 && this.tables.length > 0;
    const zone = options.timeZone === undefined ? undefined : timeZone(options.timeZone);
    const times =
      (options.resolved && restoreTimes(options.resolved.times)) ??
      (where ? parseTimeCondition(where, { precision, nowMs, zone: zone ?? timeZone() }) : ALL_TIME);
    this.times = content === 'schema' ? [] : times;
    const lists = Object.entries({ include, table, database, exclude, ignoreFields, whereTag });
    this.record = {
      ...Object.fromEntries(lists.filter(([, list]) => list.length > 0).map(([name, list]) => [name, list.toSorted()])),
      ...(content !== 'all' && { content }),
      ...(options.structure === false && { structure: false }),
      ...(this.shard && { shard: options.shard }),
      ...(this.splitsTables && { splitsTables: true }),
      ...(where && { where, timeZone: options.timeZone }),
      ...(where && { resolved: { nowMs, times: storeTimes(times) } }),
    };
  }

  /** Whether a series' alias or tags decide if it is chosen. */
  get looksAtLabels(): boolean {
    return this.ignoredFields.names.length + this.tags.length > 0;
  }

  /** The entity with only the chosen columns, or undefined if it is not chosen. */
  entity<T extends Entity>(entity: T): T | undefined {
    const columns = entity.kind === 'device' ? this.seriesOf(entity) : this.columnsOf(entity);
    if (!columns || !this.isInShard(entity)) return undefined;
    if (this.wantsStructure) return columns === entity.columns ? entity : { ...entity, columns };
    const bare = columns.map(({ name, type, role }) => ({ name, type, role }));
    return { ...entity, columns: bare, ...(entity.kind === 'device' && { template: undefined }) };
  }

  /** The chosen rows of a batch under `chosen`, which `entity` gave for it; undefined if there are none. */
  rows(whole: Batch, chosen: Entity): Batch | undefined {
    const isOwn = chosen.kind === 'device' ? undefined : this.deviceTest(whole.entity);
    const batch = isOwn ? rowsOfDevices(whole, isOwn) : whole;
    if (!batch) return undefined;
    const tests = chosen.kind === 'device' ? [] : this.tagTests(batch);
    if (chosen.kind !== 'roster' && !isAllTime(this.times)) tests.push((row) => contains(this.times, batch.times[row]));
    let kept = projectBatch(batch, chosen);
    if (tests.length > 0) {
      const rows = rowsWhere(batch.times.length, (row) => tests.every((test) => test(row)));
      if (rows.length === 0) return undefined;
      if (rows.length < batch.times.length) kept = takeBatchRows(kept, rows);
    }
    return chosen.kind === 'device' && chosen.columns.length < batch.columns.length ? withoutEmptyRows(kept) : kept;
  }

  /** Whether some of a table's rows, at any time, have the chosen tags. */
  hasTaggedRow(batch: Batch): boolean {
    const tests = this.tagTests(batch);
    return rowsWhere(batch.times.length, (row) => tests.every((test) => test(row))).length > 0;
  }

  /** Whether a device of this path is chosen, whatever its series. */
  hasDevice(path: string): boolean {
    const nodes = parsePath(path);
    return (
      this.matches.mark(this.paths, (pattern) => pattern.matches(nodes) && isVisible(pattern, nodes)) &&
      !this.matches.mark(this.excludedPaths, (pattern) => pattern.matches(nodes))
    );
  }

  /** Whether a device of this path is chosen, or may have a series that is. */
  mayHaveDevice(path: string): boolean {
    return this.hasDevice(path) || (this.seriesPaths.length > 0 && this.seriesPathsAt(parsePath(path)).length > 0);
  }

  /** Whether the path, such as a database's, and all below it was asked for, though parts may be excluded. */
  coversPath(path: string): boolean {
    const nodes = parsePath(path);
    return (
      this.matches.mark(this.paths, (pattern) => pattern.covers(nodes) && isVisible(pattern, nodes)) &&
      !this.matches.mark(this.excludedPaths, (pattern) => pattern.covers(nodes))
    );
  }

  hasTable(database: string, table: string): boolean {
    const matches = (pattern: TablePattern): boolean => pattern.matches(database, table);
    return (
      !SYSTEM_DATABASES.has(database) &&
      this.matches.mark(this.tables, matches) &&
      !this.matches.mark(this.excludedTables, matches)
    );
  }

  /** Whether a table database as a whole was asked for, though some of its tables may be excluded. */
  coversTableDatabase(database: string): boolean {
    const covers = (pattern: TablePattern): boolean => pattern.covers(database);
    return (
      !SYSTEM_DATABASES.has(database) &&
      this.matches.mark(this.tables, covers) &&
      !this.matches.mark(this.excludedTables, covers)
    );
  }

  /** Once everything has been offered: refuses an `-i`, `--table` or `--database` that chose nothing. */
  checkMatched(warn: Warn): void {
    if (this.isEverything) return;
    const paths = this.matches.unused(this.paths).map(({ text }) => ({
      message: `${text} matches no device`,
      hint: text.endsWith('.*')
        ? `A last * stands for devices alone. For all the series of a device, name the device, as in ${text.slice(0, -2)}.`
        : `Nor does it match a series. ${text.endsWith('.**') ? 'Check its spelling and letter case.' : 'End a path with .** for all below it, and quote it for the shell.'}`,
    }));
    const tables = this.matches.unused(this.tables).map(({ text }) => ({
      message: `${text} matches no table or table database`,
      hint: 'Check its spelling.',
    }));
    refuseOrWarnOfUnmatched([...paths, ...tables], this.allowsUnmatched, warn);
  }

  /** The `--exclude` patterns that have left nothing out so far. */
  idleExclusions(): string[] {
    return this.matches.unused([...this.excludedPaths, ...this.excludedTables]).map(({ text }) => text);
  }

  /** The `--ignore-fields` names that have left nothing out so far, or that miss a series by their letter case alone. */
  idleFields(): string[] {
    return this.ignoredFields.idle();
  }

  /** For a source that drops an ignored field as it reads, so that no entity shows it. */
  noteIgnored(name: string): void {
    this.ignoredFields.note(name);
  }

  /** A selection like this one, with nothing matched yet: asking it does not count as a match here. */
  copy(changes: SelectionRecord = {}): Selection {
    return this.other({ ...this.record, ...changes });
  }

  /** A selection like this one that takes the rows at other times. */
  withTimes(times: TimeSet): Selection {
    return this.copy({ content: undefined, resolved: { nowMs: this.nowMs, times: storeTimes(times) } });
  }

  /** Another selection from the same source. */
  other(options: SelectionRecord): Selection {
    return new Selection(options, this.precision, this.nowMs);
  }

  /** Whether the shard has the entity, or a piece of it. */
  isInShard({ kind, name }: Pick<Entity, 'kind' | 'name'>): boolean {
    return !this.shard || (this.splitsTables && kind !== 'device') || holdsName(this.shard, name);
  }

  /** Tells which devices of a table the shard has. Undefined if that is all of them. */
  deviceTest(table: Entity): ((device: DeviceKey) => boolean) | undefined {
    return this.shard && this.splitsTables ? deviceTestOf(this.shard, table) : undefined;
  }

  /** About how many of an entity's points the shard has. */
  shareOf({ kind }: Entity, points: number): number {
    return this.shard && this.splitsTables && kind !== 'device' ? Math.ceil(points / this.shard.count) : points;
  }

  private tagTests(batch: Batch): ((row: number) => boolean)[] {
    return this.tags.map(([key, value]) => {
      const index = batch.entity.columns.findIndex(({ name }) => name === key.toLowerCase());

      if (index === -1) return () => false;
      const wanted = columnOf('STRING', [value]);
      return (row) => sameCell(wanted, 0, batch.columns[index], row);
    });
  }

  /** The patterns that may match a series of this device. */
  private seriesPathsAt(nodes: readonly string[]): PathPattern[] {
    const near = this.seriesPaths.filter(({ devices }) => devices.matches(nodes) && isVisible(devices, nodes));
    return near.map(({ series }) => series);
  }

  /** The series that `-i` takes of a device: all of them, or those that it names. */
  private includedSeries({ name: path, columns }: Device): readonly ColumnSchema[] | undefined {
    const isWhole = this.hasDevice(path);
    if (this.seriesPaths.length === 0) return isWhole ? columns : undefined;
    const nodes = parsePath(path);
    const patterns = this.seriesPathsAt(nodes);
    const isNamed = ({ name }: ColumnSchema): boolean =>
      this.matches.mark(patterns, (pattern) => pattern.matches([...nodes, name]));
    const named = patterns.length > 0 ? columns.filter(isNamed) : [];
    if (isWhole) return columns;
    if (named.length === 0 || this.matches.mark(this.excludedPaths, (pattern) => pattern.matches(nodes)))
      return undefined;
    return named.length === columns.length ? columns : named;
  }

  private seriesOf(device: Device): readonly ColumnSchema[] | undefined {
    const included = this.includedSeries(device);
    if (!included || (this.excludedPaths.length === 0 && !this.looksAtLabels)) return included;
    const nodes = parsePath(device.name);
    const kept: ColumnSchema[] = [];
    for (const column of included) {
      const { name, details } = column;
      // Every filter sees every series, so that one does not keep another from matching.
      const isIgnored = this.ignoredFields.hasSeries(column);
      const isExcluded = this.matches.mark(this.excludedPaths, (pattern) => pattern.matches([...nodes, name]));
      const isTagged = this.tags.every(([key, value]) => details?.tags?.[key] === value);
      const shown = this.ignoredFields.withoutLabels(column);
      if (isTagged && !isIgnored && !isExcluded) kept.push(shown);
    }
    if (kept.length === 0) return undefined;
    const isWhole = device.columns.every((column, index) => column === kept[index]);
    return isWhole ? device.columns : kept;
  }

  private columnsOf(table: Table): readonly ColumnSchema[] | undefined {
    if (!this.hasTable(table.database, table.table)) return undefined;
    const hasLabel = (key: string): boolean =>
      table.columns.some(({ name, role }) => role && name === key.toLowerCase());
    const isTagged = this.tags.every(([key]) => hasLabel(key));
    const kept = table.columns.filter(({ name, role }) => {
      if (!this.ignoredFields.hasColumn(name)) return true;
      if (role !== 'tag' || !isTagged) return false;
      throw usage(
        `--ignore-fields names ${name}, a TAG of ${table.name}, without which its devices would overwrite each other`,
      );
    });
    if (!isTagged) return undefined;
    return kept.length === table.columns.length ? table.columns : kept;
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
