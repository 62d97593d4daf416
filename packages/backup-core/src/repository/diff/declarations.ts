import { isDeepStrictEqual } from 'node:util';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { type Both, latestOf, mapBoth, pairByName } from '../../util/both.js';
import {
  changeKindOf,
  type PointChanges,
  type Properties,
  type PropertyChange,
  propertyChanges,
  type SeriesChange,
} from './changes.js';

/** How a device or table is declared otherwise, its series aside. */
export function entityProperties({ from, to }: Both<Entity | undefined>, withStructure: boolean): PropertyChange[] {
  if (!from || !to) return [];
  const [fromTags, toTags] = [tagNamesOf(from), tagNamesOf(to)];
  const isCommon = (name: string): boolean => fromTags.includes(name) && toTags.includes(name);
  const describe = (entity: Entity): Properties =>
    entity.kind === 'device'
      ? [
          ['aligned', String(entity.aligned)],
          ['template', withStructure ? entity.template : undefined],
        ]
      : [
          ['time column', entity.timeColumn],
          ['order of tags', tagNamesOf(entity).filter(isCommon).join(', ')],
        ];
  return propertyChanges(mapBoth({ from, to }, describe));
}

export function tagNamesOf({ columns }: Entity): string[] {
  return columns.filter(({ role }) => role === 'tag').map(({ name }) => name);
}

export function pairColumns(entities: Both<Entity | undefined>): Map<string, Both<ColumnSchema | undefined>> {
  const lists = mapBoth(entities, (entity) => entity?.columns ?? []);
  return pairByName(lists, ({ name }) => name);
}

/** The series that were added, removed or declared otherwise, or that have changed points. */
export function seriesChanges(
  entities: Both<Entity | undefined>,
  withStructure: boolean,
  points?: ReadonlyMap<string, PointChanges>,
): SeriesChange[] {
  const changes: SeriesChange[] = [];
  for (const [name, pair] of pairColumns(entities)) {
    const { from, to } = pair;
    const properties = from && to ? columnProperties({ from, to }, withStructure) : [];
    if (from && to && properties.length === 0 && !points?.has(name)) continue;
    changes.push({ name, dataType: latestOf(pair).type, change: changeKindOf(pair), properties, ...points?.get(name) });
  }
  return changes;
}

function columnProperties(columns: Both<ColumnSchema>, withStructure: boolean): PropertyChange[] {
  if (isDeepStrictEqual(columns.from, columns.to)) return [];
  return propertyChanges(
    mapBoth(columns, (column): Properties => [
      ['type', column.type],
      ['category', column.role ?? 'field'],
      ...(withStructure ? detailsOf(column) : []),
    ]),
  );
}

function detailsOf({ details = {} }: ColumnSchema): Properties {
  const labelled = (kind: string, labels: Readonly<Record<string, string>> = {}): Properties =>
    Object.entries(labels).map(([key, value]) => [`${kind} ${key}`, value]);
  return [
    ['encoding', details.encoding],
    ['compressor', details.compressor],
    ['alias', details.alias],
    ...labelled('tag', details.tags),
    ...labelled('attribute', details.attributes),
    ...labelled('property', details.deadband),
  ];
}
