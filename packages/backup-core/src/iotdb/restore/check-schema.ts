import { areSameColumns, type ColumnSchema, type Device, type Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { someOf } from '../../util/errors.js';
import { shellWord } from '../../util/shell-word.js';
import type { CatalogRestore } from '../catalog/restore-catalog.js';
import type { SetTemplate } from '../catalog/restore-templates.js';
import type { Server } from '../server.js';
import { checkColumnNames, checkDevicePath, checkSeriesNames } from './check-names.js';
import { checkPaths } from './check-paths.js';
import { Obstacles } from '../../util/obstacles.js';
import { checkTypes, columnsBeyond, targetKey } from './survey.js';

/** Refuses, before anything is created, the names and paths that the server would refuse later. */
export async function checkSchema(
  server: Server,
  entities: AsyncIterable<Entity>,
  existing: ReadonlyMap<string, Entity>,
  catalog: CatalogRestore,
): Promise<void> {
  const obstacles = new Obstacles();
  const additions = new TemplateAdditions(obstacles);
  const created = new Map<string, readonly ColumnSchema[]>();
  const share = sharingLists();
  for await (const entity of entities) {
    const held = existing.get(targetKey(entity));
    if (entity.kind !== 'device') {
      checkColumnNames(entity, held, obstacles);
      continue;
    }
    const template = catalog.templateOf(entity.name);
    const series = columnsBeyond(entity, held ?? template);
    if (!held) checkDevicePath(entity, obstacles);
    if (!held && template) checkTypes(entity, { ...entity, columns: template.columns });
    // The server does not look at the names that a write adds to a template.
    if (template) additions.add(entity, series, template);
    else checkSeriesNames(entity, series, obstacles);
    const all = template && !held ? [...template.columns, ...series] : series;
    if (all.length > 0) created.set(entity.name, share(all));
  }
  // A path that the server refuses may not be fit to ask it about.
  obstacles.refuseAny();
  if (created.size > 0) await checkPaths(server, created, catalog.templatePaths(), obstacles);
  obstacles.refuseAny();
  additions.warnOf(server);
}

/** Gives one list for neighbours with the same names, so that a million series stay small. */
function sharingLists(): (columns: readonly ColumnSchema[]) => readonly ColumnSchema[] {
  let last: readonly ColumnSchema[] = [];
  return (columns) => (last = areSameColumns(last, columns) ? last : columns);
}

/** A series that is written under a template is added to it, and so to every device that uses it. */
class TemplateAdditions {
  /** By template and name: the first device to bring the series, and its type. */
  private readonly added: Map<string, Map<string, { readonly device: string; readonly type: string }>> = new Map();

  constructor(private readonly obstacles: Obstacles) {}

  add(device: Device, series: readonly ColumnSchema[], template: SetTemplate): void {
    for (const { name, type } of series) {
      const own = this.added.get(template.name) ?? new Map<string, { device: string; type: string }>();
      const first = own.get(name) ?? { device: device.name, type };
      this.added.set(template.name, own.set(name, first));
      if (first.type === type) continue;
      this.obstacles.add(
        `${seriesPath(device.name, name)} is ${type} and ${seriesPath(first.device, name)} is ${first.type}, but their device template ${template.name} has one type for both`,
        `Give loose files one type with --types, or leave it out with --ignore-fields ${shellWord(name)}.`,
      );
    }
  }

  warnOf({ warn }: Server): void {
    for (const [template, series] of this.added)
      warn(
        'TARGET_DIFFERS',
        `the device template ${template} lacks ${someOf([...series.keys()])}; the import adds that to it, and so to all its devices`,
      );
  }
}
