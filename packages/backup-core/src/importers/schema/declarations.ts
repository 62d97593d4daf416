import { appendTo } from '../../util/collections.js';
import type { CreatedTable, DeclaredColumn, DeclaredEntity, DeclaredSchema, EntityName } from '../rows/rows.js';
import type { TableDefinition } from '../../catalog/catalog.js';
import { entityKey } from '../../model/entity.js';
import { damaged } from '../../util/errors.js';

export interface Declaration extends Pick<DeclaredEntity, 'entity' | 'aligned'> {
  readonly columns: Map<string, DeclaredColumn>;
}

export function typeClash(entity: EntityName, column: string, one: string, other: string): Error {
  return damaged(
    `${column} of ${entity.name} is ${one} in one place and ${other} in another`,
    'Import the files one at a time.',
  );
}

/** All that a folder's structure and schema files say. */
export class Declarations {
  /** By `entityKey`. */
  readonly entities: Map<string, Declaration> = new Map();
  readonly databases: Set<string> = new Set();
  readonly definitions: TableDefinition[] = [];
  /** By their keys. */
  readonly createdTables: Map<string, CreatedTable[]> = new Map();

  add(schema: DeclaredSchema): void {
    for (const table of schema.createdTables ?? []) appendTo(this.createdTables, table.key, table);
    for (const database of schema.databases) this.databases.add(database);
    for (const { entity, aligned, columns, definition } of schema.entities) {
      if (definition) this.definitions.push(definition);
      const known = this.entities.get(entityKey(entity));
      const declaration: Declaration = {
        entity,
        aligned: known?.aligned ?? aligned,
        columns: known?.columns ?? new Map<string, DeclaredColumn>(),
      };
      this.entities.set(entityKey(entity), declaration);
      for (const column of columns) {
        const { type } = declaration.columns.get(column.name) ?? {};
        if (type && column.type && type !== column.type) throw typeClash(entity, column.name, type, column.type);
        if (!type) declaration.columns.set(column.name, column);
      }
    }
  }

  column(entity: Pick<EntityName, 'kind' | 'name'>, name: string): DeclaredColumn | undefined {
    return this.entities.get(entityKey(entity))?.columns.get(name);
  }

  tables(): DeclaredEntity[] {
    return [...this.entities.values()]
      .filter(({ entity }) => entity.kind === 'table')
      .map(({ entity, columns }) => ({ entity, columns: [...columns.values()] }));
  }
}
