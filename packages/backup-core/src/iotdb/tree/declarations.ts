import type { DataType } from '../../model/data-type.js';
import type { ColumnSchema, SeriesDetails } from '../../model/entity.js';
import { inNaturalOrder } from '../../util/natural-order.js';
import { RecentMap } from '../../util/recent-map.js';

/** Names that no other device has must not fill the memory. */
const MOST_COLUMNS = 50_000;
const MOST_LISTS = 1000;

/** The columns of one type, encoding and compressor. */
interface Kind {
  readonly type: DataType;
  readonly details: SeriesDetails;
  readonly columns: RecentMap<string, ColumnSchema>;
}

/** Makes equal declarations one object, so that a million series stay small. */
export class Declarations {
  private readonly kinds: Kind[] = [];
  /** By their length and first name. */
  private readonly lists: RecentMap<string, readonly ColumnSchema[]> = new RecentMap(MOST_LISTS);
  private last: { readonly given: readonly ColumnSchema[]; readonly sorted: readonly ColumnSchema[] } | undefined;

  column(name: string, type: DataType, encoding: string | undefined, compressor: string | undefined): ColumnSchema {
    let kind = this.kinds.find(
      (each) => each.type === type && each.details.encoding === encoding && each.details.compressor === compressor,
    );
    if (!kind)
      this.kinds.push((kind = { type, details: { encoding, compressor }, columns: new RecentMap(MOST_COLUMNS) }));
    let column = kind.columns.get(name);
    if (!column) kind.columns.set(name, (column = { name, type, details: kind.details }));
    return column;
  }

  /** In natural order. */
  list(given: readonly ColumnSchema[]): readonly ColumnSchema[] {
    if (this.last && areSame(this.last.given, given)) return this.last.sorted;
    let sorted: readonly ColumnSchema[] = inNaturalOrder(given, ({ name }) => name);
    const key = `${sorted.length} ${sorted[0].name}`;
    const known = this.lists.get(key);
    if (known && areSame(known, sorted)) sorted = known;
    else this.lists.set(key, sorted);
    this.last = { given, sorted };
    return sorted;
  }
}

function areSame(one: readonly ColumnSchema[], other: readonly ColumnSchema[]): boolean {
  return one.length === other.length && one.every((column, at) => column === other[at]);
}
