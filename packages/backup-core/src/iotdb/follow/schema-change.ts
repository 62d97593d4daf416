import { isDeepStrictEqual } from 'node:util';
import { type Catalog, CATALOG_KEYS } from '../../catalog/catalog.js';
import type { ColumnSchema, Device, Entity } from '../../model/entity.js';
import { isOutdated, outdatedColumns, stayingColumns } from '../../model/outdated-columns.js';
import { type Both, mapBoth, pairByName } from '../../util/both.js';
import { filterCatalog, heldName, type HeldNames, namesOf } from '../catalog/held-names.js';
import { columnsBeyond } from '../restore/survey.js';

/** What a source declares, under the names that it has on the target. */
export interface Schema {
  readonly catalog: Catalog;
  /** Devices and tables, by `entityKey`. */
  readonly entities: ReadonlyMap<string, Entity>;
}

/** A declaration that must go before the target can have the later one. */
export interface Outdated {
  readonly entity: Entity;
  readonly columns: readonly ColumnSchema[];
  readonly isWhole: boolean;
  /** Whether the later schema declares some of it anew. */
  readonly comesAgain: boolean;
}

type Item<Part extends keyof Catalog> = NonNullable<Catalog[Part]>[number];

/** How a source's schema has changed from one round of a copy to the next. */
export class SchemaChange {
  readonly outdated: Outdated[] = [];
  /** Those that are new, or have a column that is new or declared anew. */
  readonly grown: Entity[] = [];
  readonly relabelled: Both<Device>[] = [];
  /** How many devices, tables and items of the catalog differ. */
  readonly count: number = 0;

  constructor(readonly schemas: Both<Schema>) {
    const { from, to } = schemas;
    for (const key of new Set([...from.entities.keys(), ...to.entities.keys()]))
      if (this.compare({ from: from.entities.get(key), to: to.entities.get(key) })) this.count++;
    for (const part of Object.keys(CATALOG_KEYS) as (keyof Catalog)[]) {
      const isCounted = (name: string): boolean => part !== 'tables' || this.isAlikeAsEntity(name);
      for (const [name, pair] of this.pairs(part))
        if (!isDeepStrictEqual(pair.from, pair.to) && isCounted(name)) this.count++;
    }
  }

  /** The items of the later catalog that the earlier one lacks. */
  get added(): Catalog {
    const earlier = new Set(namesOf(this.schemas.from.catalog));
    return filterCatalog(this.schemas.to.catalog, (name) => !earlier.has(name));
  }

  /** The items of a part that have changed or gone, less those that the target had before the copy came to them. */
  altered<Part extends keyof Catalog>(part: Part, held: HeldNames): { from: Item<Part>; to?: Item<Part> }[] {
    return [...this.pairs(part)].flatMap(([name, { from, to }]) =>
      from && !isDeepStrictEqual(from, to) && !held.has(heldName(part, name)) ? [{ from, to }] : [],
    );
  }

  /** A device of the later schema with just the series that it has kept from the earlier one. */
  withoutNewSeries(entity: Entity): Entity {
    if (entity.kind !== 'device') return entity;
    const { from, to } = mapBoth(this.schemas, ({ entities }) => entities.get(entity.name));
    const staying = new Set(from && stayingColumns(from, to).map(({ name }) => name));
    return { ...entity, columns: entity.columns.filter(({ name }) => staying.has(name)) };
  }

  private pairs<Part extends keyof Catalog>(part: Part): Map<string, Both<Item<Part> | undefined>> {
    const lists = mapBoth(this.schemas, ({ catalog }) => (catalog[part] ?? []) as readonly Item<Part>[]);
    return pairByName(lists, CATALOG_KEYS[part] as (item: Item<Part>) => string);
  }

  private isAlikeAsEntity(table: string): boolean {
    const { from, to } = mapBoth(this.schemas, ({ entities }) => entities.get(`table ${table}`)?.columns);
    return isDeepStrictEqual(from, to);
  }

  /** Returns whether they differ. */
  private compare({ from, to }: Both<Entity | undefined>): boolean {
    const [isWhole, columns] = from ? [isOutdated(from, to), outdatedColumns(from, to)] : [false, []];
    const comesAgain = to !== undefined && (isWhole || columnsBeyond({ columns }, to).length < columns.length);
    if (from && (isWhole || columns.length > 0)) this.outdated.push({ entity: from, columns, isWhole, comesAgain });
    if (!to) return true;
    if (!from || isWhole) {
      this.grown.push(to);
      return true;
    }
    if (isDeepStrictEqual(from.columns, to.columns)) return false;
    const staying = { ...from, columns: stayingColumns(from, to) };
    if (columnsBeyond(to, staying).length > 0) this.grown.push(to);
    if (staying.kind === 'device') this.relabelled.push({ from: staying, to: to as Device });
    return true;
  }
}
