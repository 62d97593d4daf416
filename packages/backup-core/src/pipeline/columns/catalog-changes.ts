import { nearestAncestor } from '../../catalog/catalog-paths.js';
import {
  type Catalog,
  definedName,
  type TableDefinition,
  type Template,
  templatesByPath,
  tidyCatalog,
} from '../../catalog/catalog.js';
import { commentOf, noteIn } from '../../catalog/tree-notes.js';
import type { DataType } from '../../model/data-type.js';
import type { Device } from '../../model/entity.js';
import { formatNode, isWithin, seriesPath } from '../../model/path.js';
import { declaredColumn, type TableColumn } from '../../model/table-column.js';
import { pathsIn } from '../../sql/tree-tokens.js';
import { someOf } from '../../util/errors.js';
import type { Warn } from '../../util/warnings.js';
import type { ColumnChanges } from './column-changes.js';
import { ColumnPlan, withoutEncoding } from './column-plan.js';

/** Is told what becomes of each device and table, and then makes the catalog agree with that. */
export class CatalogChanges {
  private readonly templateAt: ReadonlyMap<string, Template>;
  /** The paths that templates are set on, by whether the devices below are chosen. A path may be in both. */
  private readonly chosenPaths: Set<string> = new Set();
  private readonly otherPaths: Set<string> = new Set();
  private readonly unsetPaths: Set<string> = new Set();
  private readonly tablePlans: Map<string, ColumnPlan> = new Map();
  private readonly droppedSeries: Set<string> = new Set();
  /** For each view of the tree, the new types of the measurements that it may show. */
  private readonly viewTypes: Map<TableDefinition, Map<string, DataType>>;

  constructor(
    private readonly catalog: Catalog,
    private readonly changes: ColumnChanges,
  ) {
    this.templateAt = templatesByPath(catalog);
    this.viewTypes = new Map(
      catalog.tables?.filter(({ view }) => view).map((view) => [view, new Map<string, DataType>()]),
    );
  }

  /** `plan` is undefined for a device that is not chosen. */
  noteDevice(device: Device, plan: ColumnPlan | undefined): void {
    const path = this.templatePathOf(device);
    if (path !== undefined) (plan ? this.chosenPaths : this.otherPaths).add(path);
    if (!plan) return;
    if (this.catalog.logicalViews)
      for (const name of plan.dropped) this.droppedSeries.add(seriesPath(device.name, name));
    for (const [{ view }, types] of this.viewTypes) {
      if (view && isWithin(device.name, view.path))
        for (const [name, type] of plan.retyped) types.set(formatNode(name), type);
    }
  }

  noteTable(name: string, plan: ColumnPlan): void {
    this.tablePlans.set(name, plan);
  }

  /** Call once, when all are noted. */
  finish(warn: Warn): Catalog {
    const { catalog } = this;
    const broken =
      catalog.logicalViews?.filter(({ source }) => pathsIn(source).some((path) => this.droppedSeries.has(path))) ?? [];
    if (broken.length > 0)
      warn('LEFT_OUT', `views of dropped series are left out: ${someOf(broken.map(({ path }) => path))}`);
    return tidyCatalog({
      ...catalog,
      templates: catalog.templates?.flatMap((template) => this.changeTemplate(template, warn) ?? []),
      logicalViews: catalog.logicalViews?.filter((view) => !broken.includes(view)),
      tables: catalog.tables?.map((table) => this.changeTable(table)),
    });
  }

  /** Whether `finish` took the device's template away. */
  losesTemplate(device: Device): boolean {
    return this.unsetPaths.size > 0 && this.unsetPaths.has(this.templatePathOf(device) ?? '');
  }

  private templatePathOf({ name }: Device): string | undefined {
    return this.templateAt.size > 0 ? nearestAncestor(name, this.templateAt) : undefined;
  }

  /** A template changes with its devices if they all do. Otherwise it stays for the others. */
  private changeTemplate(template: Template, warn: Warn): Template | undefined {
    const { name, columns, setOn } = template;
    const chosen = setOn.filter((path) => this.chosenPaths.has(path));
    if (chosen.length === 0) return template;
    const plan = new ColumnPlan({ kind: 'device', name: `the device template ${name}`, columns }, this.changes);
    if (!plan.changesAny) return template;
    if (!setOn.some((path) => this.otherPaths.has(path)))
      return plan.columns.length > 0 ? { ...template, columns: plan.columns } : undefined;
    for (const path of chosen) this.unsetPaths.add(path);
    warn(
      'TARGET_DIFFERS',
      `only some devices of the template ${name} change their columns, so those under ${someOf(chosen)} get ordinary series`,
    );
    return { ...template, setOn: setOn.filter((path) => !this.unsetPaths.has(path)) };
  }

  private changeTable(table: TableDefinition): TableDefinition {
    const shown = this.viewTypes.get(table);
    if (shown) {
      const typeOf = ({ name, from, category }: TableColumn): DataType | undefined =>
        category === 'FIELD' ? shown.get(from ?? formatNode(name)) : undefined;
      return { ...table, columns: table.columns.map((column) => retyped(column, typeOf(column))) };
    }
    const plan = this.tablePlans.get(definedName(table));
    if (!plan) return table;
    const kept = table.columns.filter(({ name }) => !plan.dropped.has(name));
    const columns = kept.map((column) => retyped(column, plan.retyped.get(column.name)));
    return { ...table, columns: [...columns, ...plan.added.map(declaredColumn)] };
  }
}

function retyped(column: TableColumn, type: DataType | undefined): TableColumn {
  if (type === undefined) return column;
  const { comment, ...bare } = column;
  const note = noteIn(comment);
  return note ? { ...bare, type, ...commentOf(withoutEncoding(note)) } : { ...column, type };
}
