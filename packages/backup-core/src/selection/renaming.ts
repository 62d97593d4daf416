import type { Batch } from '../model/batch.js';
import { repeatCell } from '../model/column-rows.js';
import { columnOf } from '../model/column.js';
import { type ColumnSchema, type Entity, type Table, tableName } from '../model/entity.js';
import { usage } from '../util/errors.js';
import { formatPath, isWithin, parsePath, splitPath } from '../model/path.js';
import { isMapping, type Mapping, mappingsOf, sidesOf } from './mapping.js';
import { isTreePath, splitTableName } from './pattern.js';
import { parsePair } from './selection.js';

export interface RenameOptions {
  readonly rename?: readonly string[];
  readonly setTag?: readonly string[];
}

/** Where things land. The most specific rule applies, and only one, so that two names can be swapped. */
export class Renaming {
  /** Tag values that every table row is given. */
  readonly tags: ReadonlyMap<string, string>;
  /** The rules between tree and tables, which have a stage and a step of the history to themselves. */
  readonly mappings: readonly Mapping[];
  /** The rules for tree paths. */
  readonly paths: Map<string, string> = new Map();
  private readonly databases: Map<string, string> = new Map();
  private readonly tables: Map<string, readonly [string, string]> = new Map();
  private readonly unused: Map<string, string> = new Map();

  constructor({ rename = [], setTag = [] }: RenameOptions) {
    this.mappings = mappingsOf(rename);
    for (const rule of rename) if (!isMapping(rule)) this.add(rule);
    this.tags = new Map(
      setTag.map((text) => parsePair(text, '--set-tag')).map(([key, value]) => [key.toLowerCase(), value]),
    );
  }

  /** A tree path, or a pattern's text. Both are spelled as the server lists them. */
  path(path: string): string {
    let from = '';
    for (const each of this.paths.keys()) if (each.length > from.length && isWithin(path, each)) from = each;
    this.unused.delete(from);
    return (this.paths.get(from) ?? '') + path.slice(from.length);
  }

  /** A table database. A rule for one of its tables does not move it. */
  database(database: string): string {
    this.unused.delete(`database ${database}`);
    return this.databases.get(database) ?? database;
  }

  table(database: string, table: string): readonly [database: string, table: string] {
    const name = tableName(database, table);
    this.unused.delete(`table ${name}`);
    return this.tables.get(name) ?? [this.database(database), table];
  }

  entity(entity: Entity): Entity {
    if (entity.kind === 'device') return { ...entity, name: this.path(entity.name) };
    const [database, table] = this.table(entity.database, entity.table);
    const columns = [...entity.columns, ...this.addedTags(entity)];
    return { ...entity, name: tableName(database, table), database, table, columns };
  }

  /** An entity under each name that lands on its own. Its columns stay as they are. One that a mapping makes or takes has none. */
  sourcesOf(entity: Entity): Entity[] {
    if (this.isMapped(entity)) return [];
    if (entity.kind === 'device') {
      const moved = [...this.paths].filter(([, to]) => isWithin(entity.name, to));
      const paths = [entity.name, ...moved.map(([from, to]) => from + entity.name.slice(to.length))];
      const sources = paths.filter((path) => this.path(path) === entity.name);
      return sources.map((name) => (name === entity.name ? entity : { ...entity, name }));
    }
    const names = [
      ...[entity.database, ...this.databases.keys()].map((database) => [database, entity.table]),
      ...[...this.tables.keys()].map((name) => splitTableName(name).map(({ text }) => text)),
    ];
    const sources = names.filter(([database, table]) => tableName(...this.table(database, table)) === entity.name);
    return sources.map(([database, table]) => ({ ...entity, name: tableName(database, table), database, table }));
  }

  /** Whether a mapping makes or takes an entity of this name. */
  isMapped({ kind, name }: Entity): boolean {
    return this.mappings.some((mapping) =>
      kind === 'device' ? mapping.keyOf(parsePath(name)) : mapping.name === name,
    );
  }

  /** The batch under `renamed`, which `entity` gave for it. */
  batch(batch: Batch, renamed: Entity): Batch {
    const columns = renamed.columns.map(({ name, role }, index) => {
      const value = role === 'tag' ? this.tags.get(name) : undefined;
      return value === undefined ? batch.columns[index] : repeatCell(columnOf('STRING', [value]), batch.times.length);
    });
    return { ...batch, entity: renamed, columns };
  }

  /** The rules that nothing has matched so far. */
  unusedRules(): string[] {
    return [...this.unused.values()];
  }

  /** The tags that `--set-tag` gives a table that lacks them. */
  addedTags(table: Pick<Table, 'name' | 'columns'>): ColumnSchema[] {
    return [...this.tags.keys()].flatMap((name): ColumnSchema[] => {
      const existing = table.columns.find((column) => column.name === name);
      if (existing && existing.role !== 'tag')
        throw usage(`--set-tag names ${name}, which in ${table.name} is not a TAG`);
      return existing ? [] : [{ name, type: 'STRING', role: 'tag' }];
    });
  }

  private add(rule: string): void {
    const [from, to] = sidesOf(rule);
    const refusal = usage(
      `--rename ${rule} is not a rule`,
      'Write root.a=root.b.a, db=db2, db.table=db2.table2 or root.a.{tag}=db.table, without wildcards.',
    );
    if (!from) throw refusal;
    const [old, next] = [from, to].map((side) =>
      isTreePath(side) ? splitPath(side.trim().replace(/\.\*\*$/, '')) : splitTableName(side),
    );
    if ([...old, ...next].some(({ text, quoted }) => !quoted && /\*|^\{.*\}$/.test(text))) throw refusal;
    const [oldNames, newNames] = [old, next].map((nodes) => nodes.map((node) => node.text));
    let key: string;
    if (isTreePath(from)) {
      key = formatPath(['root', ...oldNames.slice(1)]);
      this.paths.set(key, formatPath(['root', ...newNames.slice(1)]));
    } else if (old.length !== next.length) {
      throw refusal;
    } else if (old.length === 1) {
      key = `database ${oldNames[0]}`;
      this.databases.set(oldNames[0], newNames[0]);
    } else {
      key = `table ${tableName(oldNames[0], oldNames[1])}`;
      this.tables.set(tableName(oldNames[0], oldNames[1]), [newNames[0], newNames[1]]);
    }
    if (this.unused.has(key)) throw usage(`--rename has two rules for ${from}`);
    this.unused.set(key, rule);
  }
}
