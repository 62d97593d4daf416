import type { Batch } from '../../model/batch.js';
import { valueAt } from '../../model/column.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { type Both, latestOf, mapBoth } from '../../util/both.js';
import {
  type ChangeKind,
  changeKindOf,
  type EntityChange,
  type Properties,
  propertyChanges,
  type SeriesChange,
} from './changes.js';
import type { Comparison } from './comparison.js';
import { entityProperties, pairColumns, seriesChanges, tagNamesOf } from './declarations.js';
import { differingBlocks } from './differing-blocks.js';
import type { Pair } from './pair-entries.js';
import { PointComparison } from './point-changes.js';
import { TableSide } from './table-side.js';

/** If anything in a table differs: the table, and then each of its devices that does. */
export async function* diffTable(pair: Pair, comparison: Comparison): AsyncGenerator<EntityChange> {
  const entities = mapBoth(pair, (own) => own?.chosen);
  const table: EntityChange = {
    type: 'change',
    kind: 'table',
    name: latestOf(entities).name,
    change: changeKindOf(pair),
    properties: entityProperties(entities, comparison.withStructure),
    series: seriesChanges(entities, comparison.withStructure),
  };
  let isNamed = table.change !== 'changed' || table.properties.length + table.series.length > 0;
  if (isNamed) yield table;
  for await (const device of diffTableDevices(pair, comparison)) {
    if (!isNamed) yield table;
    isNamed = true;
    yield device;
  }
}

/** Devices and their attributes have no time, so blocks that differ are read whatever times are chosen. */
async function* diffTableDevices(pair: Pair, comparison: Comparison): AsyncGenerator<EntityChange> {
  const entities = mapBoth(pair, (own) => own?.chosen);
  const rosters = mapBoth(pair, (own) => own?.roster);
  const [times] = await comparison.timesOf([pair]);
  const { isOfBlocks, snapshots } = comparison;
  // A snapshot's roster has all devices, and alone can tell whether one whose rows differ is new.
  const skipsRosters = isOfBlocks || (snapshots.from && snapshots.to && times.length === 0);
  const [blocks, rosterBlocks] = [
    isOfBlocks ? differingBlocks(pair) : mapBoth(pair, (own) => own?.record.blocks ?? []),
    skipsRosters ? differingBlocks(rosters) : mapBoth(rosters, (own) => own?.record.blocks ?? []),
  ];
  const tags = [...new Set([entities.to, entities.from].flatMap((entity) => (entity ? tagNamesOf(entity) : [])))];
  const sides: { from: TableSide | undefined; to: TableSide | undefined } = { from: undefined, to: undefined };
  try {
    for (const side of ['from', 'to'] as const) {
      const stored = pair[side];
      const reading = { side, blocks: blocks[side], rosterBlocks: rosterBlocks[side], tags, times };
      sides[side] = stored && (await TableSide.open({ ...reading, stored }, comparison));
    }
    const table: TableSides = { entities, tags, sides, points: new PointComparison(entities, times) };
    for (let device = nextDevice(sides); device; device = nextDevice(sides)) {
      const change = await diffDevice(device, table);
      if (change) yield change;
    }
  } finally {
    await Promise.all([sides.from?.close(), sides.to?.close()]);
  }
}

interface TableSides {
  readonly entities: Both<Entity | undefined>;
  readonly tags: readonly string[];
  readonly sides: Both<TableSide | undefined>;
  readonly points: PointComparison;
}

function nextDevice({ from, to }: TableSides['sides']): DeviceKey | undefined {
  return [...(from?.next ?? []), ...(to?.next ?? [])].sort(compareDevices).at(0);
}

async function diffDevice(device: DeviceKey, table: TableSides): Promise<EntityChange | undefined> {
  const { entities, tags, sides } = table;
  const points = await table.points.compare(
    mapBoth(sides, (side) => side?.take(device) ?? []),
    () => [...(sides.from?.breaksOf(device) ?? []), ...(sides.to?.breaksOf(device) ?? [])],
  );
  const described = mapBoth(sides, (side) => side?.described);
  const { from, to } = described;
  const properties = from && to ? propertyChanges(mapBoth({ from, to }, attributesOf)) : [];
  let change: ChangeKind = changeKindOf(described);
  if (change !== 'changed' && (await (from ? sides.from : sides.to)?.goesOn(device))) change = 'changed';
  if (change === 'changed' && properties.length + points.series.size === 0 && !points.emptyRows) return undefined;
  const columns = pairColumns(entities);
  const series = [...points.series].map(([name, own]): SeriesChange => {
    const column = columns.get(name) as Both<ColumnSchema | undefined>;
    const dataType = latestOf(column).type;
    return { name, dataType, change: change === 'changed' ? changeKindOf(column) : change, properties: [], ...own };
  });
  return {
    type: 'change',
    kind: 'tableDevice',
    name: latestOf(entities).name,
    tags: Object.fromEntries(tags.map((name, at) => [name, device[at]])),
    change,
    properties,
    series,
    ...(points.emptyRows && { emptyRows: points.emptyRows }),
  };
}

/** Attributes belong to the device, and a restore leaves those of its last row. */
function attributesOf({ entity, times, columns }: Batch): Properties {
  return entity.columns.flatMap(({ name, role }, index): Properties => {
    const value = role === 'attribute' ? valueAt(columns[index], times.length - 1) : null;
    return value === null ? [] : [[`attribute ${name}`, String(value)]];
  });
}
