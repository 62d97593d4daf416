import type { DataType } from '../../model/data-type.js';
import type { Device } from '../../model/entity.js';

const MOST_DEVICES = 100;
const MOST_SERIES = 500;
/** A result has a column for every name in the group, so devices with little in common make it mostly nulls. */
const MOST_NAMES = 64;
/** Enough groups that no lane idles long while the last ones finish. */
const GROUPS_A_LANE = 4;
/** `align by device` has columns of its own by these names. */
const RESERVED = /^(?:device|time)$/i;

/** Puts neighbouring devices that one query can read into groups: a query costs milliseconds to plan. */
export function planGroups(devices: readonly Device[], lanes?: number): Device[][] {
  const mostDevices = Math.min(MOST_DEVICES, lanes ? Math.ceil(devices.length / (lanes * GROUPS_A_LANE)) : Infinity);
  const groups: Device[][] = [];
  let open: { group: Device[]; types: Map<string, DataType>; series: number } | undefined;
  for (const device of devices) {
    const { columns } = device;
    if (columns.some(({ name }) => RESERVED.test(name))) {
      groups.push([device]);
      open = undefined;
      continue;
    }
    const types = open?.types;
    const added = columns.filter(({ name }) => !types?.has(name)).length;
    const fits =
      open &&
      open.group.length < mostDevices &&
      open.series + columns.length <= MOST_SERIES &&
      (added === 0 || open.types.size + added <= MOST_NAMES) &&
      columns.every(({ name, type }) => (types?.get(name) ?? type) === type);
    if (!open || !fits) {
      open = { group: [], types: new Map(), series: 0 };
      groups.push(open.group);
    }
    open.group.push(device);
    open.series += columns.length;
    for (const { name, type } of columns) open.types.set(name, type);
  }
  return groups;
}
