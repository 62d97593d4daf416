import type { Catalog } from '../../catalog/catalog.js';
import type { DataType } from '../../model/data-type.js';
import type { DifferingPoints } from '../../model/difference.js';
import { type Both, pairByName } from '../../util/both.js';

/** What a comparison of two backups finds. All of it is plain JSON, with times as decimal digits. */

export const CHANGE_KINDS = ['added', 'removed', 'changed'] as const;

/** `added` is in the second backup alone, and `removed` in the first alone. */
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** A value is absent where the backup has none. */
export interface PropertyChange extends Partial<Both<string>> {
  /** Such as `type`, `encoding`, `aligned` or `attribute site`. */
  readonly property: string;
}

export interface PointChanges {
  readonly added?: DifferingPoints;
  readonly removed?: DifferingPoints;
  /** Points at the same time, with another value or type. */
  readonly changed?: DifferingPoints;
  /** The first of the changed points, with its values shortened for people. */
  readonly example?: Both<string> & { readonly time: string };
}

/** Of a measurement of a device, or a column of a table. */
export interface SeriesChange extends PointChanges {
  readonly name: string;
  /** In the second backup, if that has the series. */
  readonly dataType: DataType;
  readonly change: ChangeKind;
  /** How it is declared otherwise. */
  readonly properties: readonly PropertyChange[];
}

/** A table's item has its columns and no points. Those follow it, in an item for each of its devices that differs. */
export interface EntityChange {
  readonly type: 'change';
  readonly kind: 'device' | 'table' | 'tableDevice';
  readonly name: string;
  /** Of a table's device. */
  readonly tags?: Readonly<Record<string, string | null>>;
  readonly change: ChangeKind;
  readonly properties: readonly PropertyChange[];
  /** Only those that differ. */
  readonly series: readonly SeriesChange[];
  /** Of a table's device: rows that have no value, and that only one backup has. */
  readonly emptyRows?: PointChanges;
}

export interface CatalogChange {
  readonly type: 'change';
  readonly kind: 'catalog';
  readonly part: keyof Catalog;
  readonly name: string;
  readonly change: ChangeKind;
  readonly properties: readonly PropertyChange[];
}

export type Change = EntityChange | CatalogChange;

/** Of something that one backup has, or both. */
export function changeKindOf({ from, to }: Both<unknown>): ChangeKind {
  if (from === undefined) return 'added';
  return to === undefined ? 'removed' : 'changed';
}

export type Properties = readonly (readonly [property: string, value: string | undefined])[];

export function propertyChanges(properties: Both<Properties>): PropertyChange[] {
  const changes: PropertyChange[] = [];
  for (const [property, pair] of pairByName(properties, ([name]) => name)) {
    const [from, to] = [pair.from?.[1], pair.to?.[1]];
    if (from !== to) changes.push({ property, ...(from !== undefined && { from }), ...(to !== undefined && { to }) });
  }
  return changes;
}
