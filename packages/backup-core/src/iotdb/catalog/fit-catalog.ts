import { isDeepStrictEqual } from 'node:util';
import { nearestAncestor } from '../../catalog/catalog-paths.js';
import {
  type Catalog,
  definedName,
  type TableDefinition,
  type Template,
  templatesByPath,
  tidyCatalog,
} from '../../catalog/catalog.js';
import type { Device, Entity, Table } from '../../model/entity.js';
import { declaredColumns } from '../../model/table-column.js';

/** A catalog and the entities are read at different moments, and a restore needs them to agree. */

/** Whether the catalog may be older than the entities: it lacks a database, template, table or column of theirs. */
export function isBehind(catalog: Catalog, entities: readonly Entity[]): boolean {
  const databases = new Set(catalog.databases?.map(({ name }) => name));
  const templates = templatesByPath(catalog);
  const tables = new Map(catalog.tables?.map((table) => [definedName(table), table]));
  return entities.some((entity) => {
    if (entity.kind === 'roster') return false;
    if (entity.kind === 'device') {
      if (nearestAncestor(entity.name, databases) === undefined) return true;
      return (
        entity.template !== undefined &&
        !comesFrom(entity, templates.get(nearestAncestor(entity.name, templates) ?? ''))
      );
    }
    const definition = tables.get(entity.name);
    return !definition || !isDeepStrictEqual(definition, fitTable(definition, entity));
  });
}

/** The catalog with the tables and columns that the entities have, and with no template over a device that clashes. */
export function fitCatalog(catalog: Catalog, entities: readonly Entity[]): Catalog {
  const defined = new Map(catalog.tables?.map((table) => [definedName(table), table]));
  const templateAt = templatesByPath(catalog);
  const tableDatabases = new Map(catalog.tableDatabases?.map((database) => [database.name, database]));
  const tables = catalog.tables?.filter(({ view }) => view) ?? [];
  const clashing = new Set<string>();
  for (const entity of entities) {
    if (entity.kind === 'device') {
      const path = templateAt.size > 0 ? nearestAncestor(entity.name, templateAt) : undefined;
      if (path !== undefined && !comesFrom(entity, templateAt.get(path))) clashing.add(path);
    } else if (entity.kind === 'table') {
      tables.push(fitTable(defined.get(entity.name), entity));
      if (!tableDatabases.has(entity.database)) tableDatabases.set(entity.database, { name: entity.database });
    }
  }
  const templates = catalog.templates?.map((template) => ({
    ...template,
    setOn: template.setOn.filter((path) => !clashing.has(path)),
  }));
  return tidyCatalog({ ...catalog, templates, tables, tableDatabases: [...tableDatabases.values()] });
}

function comesFrom(device: Device, template: Template | undefined): boolean {
  if (!template || (template.aligned ?? device.aligned) !== device.aligned) return false;
  const types = new Map(template.columns.map(({ name, type }) => [name, type]));
  return device.columns.every(({ name, type }) => types.get(name) === type);
}

function fitTable(definition: TableDefinition | undefined, table: Table): TableDefinition {
  const base =
    definition && !definition.view ? definition : { database: table.database, name: table.table, columns: [] };
  const known = new Map(base.columns.map((column) => [column.name, column]));
  const [time, ...columns] = declaredColumns(table).map((column) => ({ ...known.get(column.name), ...column }));
  const timeAt = Math.max(
    0,
    base.columns.findIndex(({ category }) => category === 'TIME'),
  );
  return { ...base, columns: columns.toSpliced(timeAt, 0, time) };
}
