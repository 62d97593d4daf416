import type { ColumnSchema, Device, Entity, Table } from '../../model/entity.js';
import { faultOfNode, formatPath, parsePath, seriesPath } from '../../model/path.js';
import { perObject } from '../../util/remember.js';
import type { Obstacles } from '../../util/obstacles.js';
import { leaveOutHint } from './leave-out-hint.js';

const badlyNamed = perObject((columns: readonly ColumnSchema[]) =>
  columns.filter(({ name }) => faultOfNode(name) !== undefined),
);

/** For a device that the target lacks. */
export function checkDevicePath({ name }: Device, obstacles: Obstacles): void {
  const nodes = parsePath(name);
  const at = nodes.findIndex((node) => faultOfNode(node) !== undefined);
  if (at === -1) return;
  const path = formatPath(nodes.slice(0, at + 1));
  obstacles.add(`${shown(path)} cannot be created, since ${faultOfNode(nodes[at])}`, 'Move that path with --rename.');
}

/** For series that are to be declared. */
export function checkSeriesNames(device: Device, series: readonly ColumnSchema[], obstacles: Obstacles): void {
  for (const { name } of badlyNamed(series))
    obstacles.add(
      `${shown(seriesPath(device.name, name))} cannot be created, since ${faultOfNode(name)}`,
      leaveOutHint(name),
    );
}

/** The server makes the names of columns lower case. `held` is the table that it has. */
export function checkColumnNames(table: Table, held: Entity | undefined, obstacles: Obstacles): void {
  const { timeColumn } = held && held.kind !== 'device' ? held : table;
  const taken = new Map([[timeColumn.toLowerCase(), 'its time column']]);
  for (const { name } of table.columns) {
    const other = taken.get(name.toLowerCase());
    if (other === undefined) taken.set(name.toLowerCase(), `its column ${name}`);
    else obstacles.add(`${table.name} cannot have a column ${name}, since ${other} has that name`, leaveOutHint(name));
  }
}

function shown(path: string): string {
  return path.replaceAll('\n', '\\n').replaceAll('\t', '\\t');
}
