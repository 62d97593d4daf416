/** Some points of one device. Times are in the server's precision, as decimal digits. */
export interface DifferingPoints {
  readonly points: number;
  /** Ascending, with both ends included. They hold all the points; if those are scattered, sound ones lie between. */
  readonly ranges: readonly { readonly first: string; readonly last: string }[];
}

/** How a server differs from a source in one device, one table, one device of a table, or one thing of the catalog. */
export interface Difference {
  readonly kind: 'device' | 'table' | 'catalog';
  /** As it is called on the server. */
  readonly name: string;
  /** Of a table's device. */
  readonly tags?: Readonly<Record<string, string | null>>;
  /** Points that the server lacks. */
  readonly missing?: DifferingPoints;
  /** Points for which the server has another value. */
  readonly changed?: DifferingPoints;
  /** Points that only the server has, and that cannot be taken for newer ones. */
  readonly extra?: DifferingPoints;
  /** One of the changed points, with its values shortened for people. */
  readonly example?: {
    readonly column: string;
    readonly time: string;
    readonly value: string;
    readonly serverValue: string;
  };
  /** What differs apart from points, in words. */
  readonly declarations?: readonly string[];
}
