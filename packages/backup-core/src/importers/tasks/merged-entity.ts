import { addExtents, areSameColumns, type ColumnSchema, type Entity, type Extent } from '../../model/entity.js';
import type { Holding, Listed } from '../../tsfiles/file-listing.js';
import { typeClash } from '../schema/declarations.js';

/** An entity as all the TsFiles of a folder hold it. */
export class MergedEntity {
  readonly holdings: Holding[] = [];
  /** Undefined if the files' indexes cannot tell, because points may have been overwritten or deleted. */
  extent: Extent | undefined;
  private described: Entity;

  constructor({ entity, holding }: Listed) {
    this.described = entity;
    this.extent = entity.extent;
    this.holdings.push(holding);
  }

  get entity(): Entity {
    return { ...this.described, extent: this.extent };
  }

  /** Adds what another file holds. */
  add({ entity, holding }: Listed): void {
    // A table that was dropped and made anew may have other columns now.
    if (holding.table?.hasRows === false) return;
    if (this.holdings[0].table?.hasRows === false) {
      [this.described, this.extent, this.holdings[0]] = [entity, entity.extent, holding];
      return;
    }
    this.holdings.push(holding);
    this.addColumns(entity.columns);
    const [known, own] = [this.extent, entity.extent];
    const isApart = known && own && (own.first > known.last || own.last < known.first);
    this.extent = isApart ? addExtents(known, own) : undefined;
  }

  /** A column that it has already takes the details of the one given. */
  addColumns(more: readonly ColumnSchema[]): void {
    const { described } = this;
    const hasSameDetails = ({ details }: ColumnSchema, at: number): boolean =>
      details === described.columns[at].details;
    if (areSameColumns(more, described.columns) && more.every(hasSameDetails)) return;
    const columns = new Map(described.columns.map((column) => [column.name, column]));
    for (const column of more) {
      const [one, other] = [kindOf(columns.get(column.name) ?? column), kindOf(column)];
      if (one !== other) throw typeClash(described, column.name, one, other);
      columns.set(column.name, column);
    }
    this.described = { ...described, columns: [...columns.values()] };
  }
}

function kindOf({ type, role }: ColumnSchema): string {
  return role === 'tag' ? 'a TAG' : type;
}
