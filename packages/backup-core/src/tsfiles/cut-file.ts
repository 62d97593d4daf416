import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { FileIndex, type Series } from '../formats/tsfile/index-reader.js';
import { deviceKey, tableDeviceId, unquoteNode } from '../formats/tsfile/layout.js';
import { TsFileEncoder } from '../formats/tsfile/tsfile-format.js';
import type { DeviceKey } from '../model/device-order.js';
import { type Entity, tableName } from '../model/entity.js';
import { formatPath } from '../model/path.js';
import { covers, type TimeSet } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import type { FileWriter } from '../stores/store.js';
import { Deletions } from './deletions.js';
import { FileListing, schemaOf } from './file-listing.js';
import type { EntitiesByName } from './footer.js';
import { nodesOf } from './live-series.js';
import { MergedReader } from './merged-reader.js';
import type { TsFileOptions } from './tsfile-reader.js';

/** What is wanted of a TsFile. */
export interface FileChoice {
  /** The chosen devices and tables, with their chosen columns. */
  readonly schema: EntitiesByName;
  /** By the name of a table of which only some devices are chosen: the `deviceKey` of each. */
  readonly devices: ReadonlyMap<string, ReadonlySet<string>>;
  timesOf(entity: Entity): TimeSet;
}

export interface CutRequest extends TsFileOptions {
  readonly choice: FileChoice;
  readonly signal: AbortSignal;
  /** Is told of each entity as the file has it, and of what is kept of that. */
  onEntity(stored: Entity, kept: Entity | undefined): void;
}

/** Whether every point of a file is chosen, and so is everything that the file names. Reads only its index. */
export async function isInside(bytes: RandomAccessFile, database: string, choice: FileChoice): Promise<boolean> {
  const index = await FileIndex.open(new BufferedFile(bytes));
  const namesOf = (entity: Entity): Set<string> => new Set(entity.columns.map(({ name }) => name));
  for (const table of index.schemas.keys()) {
    const [stored, chosen] = [schemaOf(index, table), choice.schema.get(tableName(database, table))];
    const names = chosen && namesOf(chosen);
    if (stored && !(names && stored.columns.every(({ name }) => names.has(name)))) return false;
  }
  for (const [treeName, tree] of index.trees) {
    const isTable = schemaOf(index, treeName) !== undefined;
    for await (const entry of index.devicesOf(tree)) {
      const entity = choice.schema.get(isTable ? tableName(database, treeName) : formatPath(nodesOf(entry.key)));
      if (!entity || choice.devices.get(entity.name)?.has(deviceKey(entry.key)) === false) return false;
      const [names, times] = [namesOf(entity), choice.timesOf(entity)];
      const isChosen = ({ name, type, statistics }: Series): boolean =>
        (type === 'VECTOR' || names.has(isTable ? name : unquoteNode(name))) &&
        (statistics.count === 0 || covers(times, statistics));
      if (!(await index.seriesOf(entry)).every(isChosen)) return false;
    }
  }
  return true;
}

/** Writes a new TsFile with the chosen points of this one that were not deleted. They keep their stored types. */
export async function writeChosen(
  bytes: RandomAccessFile,
  request: CutRequest,
  output: Pick<FileWriter, 'write'>,
): Promise<void> {
  const { choice, database, deletions = [], signal } = request;
  const listing = await FileListing.open('', bytes, new Deletions(deletions), database);
  const reader = new MergedReader([listing.file], () => false, signal);
  const encoder = new TsFileEncoder();
  await output.write(encoder.header());
  for await (const { entity: stored, holding } of listing.entities()) {
    const kept = keptOf(stored, choice.schema.get(stored.name));
    request.onEntity(stored, kept);
    if (!kept) continue;
    const rows = { times: choice.timesOf(kept), hasDevice: deviceTest(kept, choice) };
    for await (const batch of reader.read(kept, [holding], rows)) await output.write(await encoder.block(batch));
  }
  for (const piece of encoder.footer()) await output.write(piece);
}

function keptOf(stored: Entity, chosen: Entity | undefined): Entity | undefined {
  if (!chosen) return undefined;
  const names = new Set(chosen.columns.map(({ name }) => name));
  const columns = stored.columns.filter(({ name }) => names.has(name));
  return stored.kind === 'device' && columns.length === 0 ? undefined : { ...stored, columns };
}

function deviceTest(entity: Entity, choice: FileChoice): ((tags: DeviceKey) => Promise<boolean>) | undefined {
  const chosen = choice.devices.get(entity.name);
  if (!chosen || entity.kind === 'device') return undefined;
  return (tags) => Promise.resolve(chosen.has(deviceKey(tableDeviceId(entity.table, tags))));
}
