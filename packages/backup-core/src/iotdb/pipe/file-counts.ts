import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Device, Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { sqlPath } from '../../sql/quoting.js';
import { appendTo } from '../../util/collections.js';
import { rowsOfPage } from '../listed-rows.js';
import type { Server } from '../server.js';
import { ifRefused } from '../status.js';
import type { Regions } from './regions.js';
import { dialectOf } from './scope.js';

// An older server tells no bytes, and notices only every 100 s that a pipe has ended. But the profile of a query says how
// many files each region has.

const DEVICES_A_QUERY = 1000;

/** The closed files of one region. */
export interface FileCount {
  readonly files: number;
  /** A query that reads only one device in a region leaves out the files without it. */
  readonly isOfOneDevice: boolean;
}

/** By region. One that is missing has nothing of what is chosen. */
export type FileCounts = ReadonlyMap<number, FileCount>;

/** Whether `countFiles` can count all the regions that a server has now. */
export async function countsItsFiles(server: Server): Promise<boolean> {
  for (const dialect of server.dialects) {
    const rows = await server.list('show data regions', dialect).catch(ifRefused([]));
    const hasReplicas = new Set(rows.map((row) => row.RegionId)).size < rows.length;
    if (hasReplicas || rows.some((row) => dialectOf(String(row.Database)) === 'table')) return false;
  }
  return true;
}

/** Undefined unless the server tells it of every region that has some of the entities. */
export async function countFiles(
  server: Server,
  entities: readonly Entity[],
  regions: Regions,
): Promise<FileCounts | undefined> {
  // Replicas cut their files differently, and a profile does not say which of them it is of.
  if ([...regions.values()].some(({ database, replicas }) => replicas > 1 || dialectOf(database) === 'table'))
    return undefined;
  const databases = new Set([...regions.values()].map(({ database }) => database));
  const chosen = new Map<string, Device[]>();
  for (const entity of entities) {
    const database = databaseOf(entity, databases);
    if (database !== undefined && entity.kind === 'device' && entity.columns.length > 0)
      appendTo(chosen, database, entity);
  }
  const counts = new Map<number, FileCount>();
  for (const [database, devices] of chosen) {
    const step = Math.ceil(devices.length / DEVICES_A_QUERY);
    const sample = devices.filter((_, index) => index % step === 0);
    const found = readProfile(await profileOf(server, sample));
    const isWhollyCounted = (id: number): boolean => found?.get(id)?.isOfOneDevice === false;
    const own = [...regions.keys()].filter((id) => regions.get(id)?.database === database);
    if (!found || (step > 1 && !own.every(isWhollyCounted))) return undefined;
    for (const [id, count] of found) counts.set(id, count);
  }
  return counts;
}

/** Of a query that reads one series of each device. Empty if the server refuses it. */
async function profileOf(server: Server, devices: readonly Device[]): Promise<string> {
  const paths = devices.map(({ name, columns }) => sqlPath(seriesPath(name, columns[0].name)));
  const sql = `explain analyze select ${paths.map((path) => `count(${path.slice('root.'.length)})`).join()} from root`;
  const pages = (await server.pagesIfAffordable(sql).catch(ifRefused(undefined))) ?? [];
  return pages.flatMap((page) => rowsOfPage(page).map((row) => Object.values(row).join())).join('\n');
}

/** Undefined if it is not as expected, or leaves a part of the query out. */
export function readProfile(profile: string): FileCounts | undefined {
  const [head, ...fragments] = profile.split('FRAGMENT-INSTANCE');
  if (Number(/Fragment Instances Count: (\d+)/.exec(head)?.[1]) !== fragments.length) return undefined;
  const counts = new Map<number, FileCount>();
  for (const fragment of fragments) {
    const scans = fragment.match(/AggregationScanNode.*/g) ?? [];
    if (scans.length === 0) continue;
    const region = Number(/\[DataRegion: (\d+)\]/.exec(fragment)?.[1]);
    const [sequence, others] = Array.from(fragment.matchAll(/File\(closed\): (\d+)/g), (match) => Number(match[1]));
    if (Number.isNaN(region + sequence + others) || counts.has(region)) return undefined;
    // Many scans of one kind share a line, which ends in their number.
    const isOfOneDevice = scans.length === 1 && !scans[0].includes('Count: *');
    counts.set(region, { files: sequence + others, isOfOneDevice });
  }
  return counts.size > 0 ? counts : undefined;
}

/** What has arrived of the files that a flush had closed. */
export class FlushedFiles {
  private readonly regions: Map<number, { all: number; byDevice: Map<string, number> }> = new Map();

  /** `devices` are the chosen ones of which the file has rows. */
  add(region: number, devices: readonly string[]): void {
    const tally = this.regions.get(region) ?? { all: 0, byDevice: new Map<string, number>() };
    this.regions.set(region, tally);
    tally.all++;
    for (const name of devices) tally.byDevice.set(name, (tally.byDevice.get(name) ?? 0) + 1);
  }

  /** Compaction can only lessen their number, so as many as were counted after the flush are all. */
  areAll(counts: FileCounts): boolean {
    // The series by which a device was asked for may have been dropped.
    if ([...this.regions].some(([region, { byDevice }]) => byDevice.size > 0 && !counts.has(region))) return false;
    return [...counts].every(([region, { files, isOfOneDevice }]) => {
      const tally = this.regions.get(region);
      if (!tally) return files === 0;
      if (!isOfOneDevice) return tally.all === files;
      return tally.byDevice.size <= 1 && ([...tally.byDevice.values()].at(0) ?? 0) === files;
    });
  }
}
