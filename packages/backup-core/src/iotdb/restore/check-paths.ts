import { lineage, nearestAncestor } from '../../catalog/catalog-paths.js';
import type { ColumnSchema } from '../../model/entity.js';
import { formatPath, normalPath, seriesPath, splitSeriesPath } from '../../model/path.js';
import { sqlPath } from '../../sql/quoting.js';
import { inLanes } from '../../util/async.js';
import { eachRow } from '../catalog/listing.js';
import { readDatabases } from '../catalog/read-tree.js';
import type { Server } from '../server.js';
import type { Obstacles } from '../../util/obstacles.js';
import { leaveOutHint } from './leave-out-hint.js';
import { describeDevices, patternsOf } from './survey.js';

const MOVE_HINT = '--rename moves a device and all that is below it.';

/** The series that a restore will create, by device. */
export type NewSeries = ReadonlyMap<string, readonly ColumnSchema[]>;

/** The paths that have something below them: for each path, the names of such children. */
class Branches extends Map<string, Set<string>> {
  /** Adds a path and its ancestors. */
  add(path: string): void {
    for (const each of lineage(path)) {
      if (!each.includes('.')) return;
      const [parent, node] = splitSeriesPath(each);
      const children = this.get(parent) ?? new Set();
      if (children.has(node)) return;
      this.set(parent, children.add(node));
    }
  }

  among(device: string, series: readonly ColumnSchema[]): ColumnSchema[] {
    const children = this.get(device);
    return children ? series.filter(({ name }) => children.has(name)) : [];
  }
}

/** A series is a leaf of the tree. Finds those that would have something below them, or whose name is an alias. */
export async function checkPaths(
  server: Server,
  created: NewSeries,
  templatePaths: Iterable<string>,
  obstacles: Obstacles,
): Promise<void> {
  const refuseLeaves = (branches: Branches, below: string): void => {
    for (const [device, series] of created)
      for (const { name } of branches.among(device, series)) {
        const path = seriesPath(device, name);
        obstacles.add(`${path} cannot be a series, since ${below} below it`, `${leaveOutHint(name)} ${MOVE_HINT}`);
      }
  };
  const own = branchesOf(created.keys());
  refuseLeaves(own, 'the source has other series');
  refuseLeaves(branchesOf(templatePaths), 'a device template is set on or');

  const [branches, held] = [new Branches(), new Set<string>()];
  await eachDeviceAround(server, created.keys(), (device) => {
    if (created.has(device) || own.has(device)) held.add(device);
    if (nearestAncestor(splitSeriesPath(device)[0], created)) branches.add(device);
  });
  refuseLeaves(branches, 'the target has series');

  for (const { name: device, columns } of await describeDevices(server, held, true)) {
    const added = new Set(created.get(device)?.map(({ name }) => name));
    for (const { name, details: { alias } = {} } of columns) {
      const path = seriesPath(device, name);
      if ([name, alias].some((each) => each !== undefined && own.get(device)?.has(each)))
        obstacles.add(`no series can lie below ${path}, which is a series on the target`, MOVE_HINT);
      if (alias !== undefined && added.has(alias))
        obstacles.add(
          `${seriesPath(device, alias)} cannot be created, since the target has that name as an alias of ${path}`,
          leaveOutHint(alias),
        );
    }
  }
}

function branchesOf(paths: Iterable<string>): Branches {
  const branches = new Branches();
  for (const path of paths) branches.add(path);
  return branches;
}

/** Visits at least those of the target's devices that are at, above or below these paths. */
async function eachDeviceAround(
  server: Server,
  paths: Iterable<string>,
  visit: (device: string) => void,
): Promise<void> {
  // A database that is still to be made holds nothing.
  const databases = new Set((await readDatabases(server)).map(({ name }) => name));
  const isHeld = (path: string): boolean => nearestAncestor(path, databases) !== undefined;
  const patterns = new Set<string>();
  for (const { prefix } of patternsOf(new Set([...paths].filter(isHeld)))) {
    const stem = formatPath(prefix);
    patterns.add(`${sqlPath(stem)}.**`);
    for (const path of lineage(stem)) if (isHeld(path)) patterns.add(sqlPath(path));
  }
  await inLanes(patterns, 2, async (pattern) => {
    for await (const row of eachRow(server, `show devices ${pattern}`)) visit(normalPath(String(row.Device)));
  });
}
