import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { type DeviceEntry, IndexReader } from '../formats/tsfile/index-reader.js';
import { deviceKey, tableDeviceId, treeDeviceId } from '../formats/tsfile/layout.js';
import { TsFileEncoder } from '../formats/tsfile/tsfile-format.js';
import type { DeviceKey } from '../model/device-order.js';
import { type EntitiesByName, type Entity, tagIndexes } from '../model/entity.js';
import { complement, covers, type TimeSet } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import type { FileWriter } from '../stores/store.js';
import { canCopy, chunkGroupsOf } from './copy-chunks.js';
import { Deletions } from './deletions.js';
import { FileListing, type Holding, type ListedFile } from './file-listing.js';
import type { FileSummary } from './file-summary.js';
import { storedDevice } from './live-series.js';
import { MergedReader, type RowChoice } from './merged-reader.js';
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

/** Whether every time in a file is chosen, and every table, series and column that it names. `devices` is not asked. */
export function isInside({ entries }: FileSummary, choice: FileChoice): boolean {
  return entries.every(({ name, layout, extent }) => {
    const entity = choice.schema.get(name);
    if (!entity) return false;
    const names = namesOf(entity);
    return (
      layout.columns.every((column) => names.has(column.name)) && (!extent || covers(choice.timesOf(entity), extent))
    );
  });
}

/** Writes a new TsFile with the chosen points of this one that were not deleted. They keep their stored types. */
export async function writeChosen(
  bytes: RandomAccessFile,
  request: CutRequest,
  output: Pick<FileWriter, 'write'>,
): Promise<void> {
  const { choice, database, deletions = [], signal } = request;
  const listing = await FileListing.open('', bytes, new Deletions(deletions), database);
  const cutter = new FileCutter(listing.file, choice, output, signal);
  await output.write(cutter.encoder.header());
  for await (const { entity: stored, holding } of listing.entities()) {
    const kept = keptOf(stored, choice.schema.get(stored.name));
    request.onEntity(stored, kept);
    if (kept) await cutter.write(kept, holding);
  }
  for (const piece of cutter.encoder.footer()) await output.write(piece);
}

/** Copies the chunks of a device whose chosen series lose no point, and encodes any other again. */
class FileCutter {
  readonly encoder: TsFileEncoder = new TsFileEncoder();
  private readonly index: IndexReader;
  private readonly chunks: BufferedFile;
  private readonly reader: MergedReader;

  constructor(
    private readonly file: ListedFile,
    private readonly choice: FileChoice,
    private readonly output: Pick<FileWriter, 'write'>,
    private readonly signal: AbortSignal,
  ) {
    this.index = new IndexReader(new BufferedFile(file.bytes), file.version);
    this.chunks = new BufferedFile(file.bytes);
    this.reader = new MergedReader([file], () => false, signal);
  }

  async write(entity: Entity, holding: Holding): Promise<void> {
    if (entity.kind === 'device') {
      const entry = { key: treeDeviceId(entity.name), start: holding.start, end: holding.end };
      if (!(await this.copy(entity, entry))) await this.encode(entity, holding);
      return;
    }
    const chosen = this.choice.devices.get(entity.name);
    const hasAllTags = tagIndexes(entity).length === holding.table?.tags.length;
    const uncopied = new Set<string>();
    for await (const entry of this.index.devicesOf(await this.index.treeAt(holding))) {
      const key = deviceKey(entry.key);
      if (chosen?.has(key) === false) continue;
      if (!hasAllTags || !(await this.copy(entity, entry))) uncopied.add(key);
    }
    const isUncopied = (tags: DeviceKey): Promise<boolean> =>
      Promise.resolve(uncopied.has(deviceKey(tableDeviceId(entity.table, tags))));
    if (uncopied.size > 0) await this.encode(entity, holding, isUncopied);
  }

  /** Whether it could. */
  private async copy(entity: Entity, entry: DeviceEntry): Promise<boolean> {
    this.signal.throwIfAborted();
    const unwanted = complement(this.choice.timesOf(entity));
    const stored = await storedDevice(this.index, this.file.deletions, entry, entity.kind !== 'device', unwanted);
    const names = namesOf(entity);
    const device = { ...stored, live: stored.live.filter(({ column }) => column === undefined || names.has(column)) };
    if (!canCopy(device)) return false;
    for await (const group of chunkGroupsOf(this.chunks, device))
      await this.output.write(this.encoder.copiedGroup(entity, entry.key, group));
    return true;
  }

  private async encode(entity: Entity, holding: Holding, hasDevice?: RowChoice['hasDevice']): Promise<void> {
    for await (const batch of this.reader.read(entity, [holding], { times: this.choice.timesOf(entity), hasDevice }))
      await this.output.write(await this.encoder.block(batch));
  }
}

function namesOf({ columns }: Entity): Set<string> {
  return new Set(columns.map(({ name }) => name));
}

function keptOf(stored: Entity, chosen: Entity | undefined): Entity | undefined {
  if (!chosen) return undefined;
  const names = namesOf(chosen);
  const columns = stored.columns.filter(({ name }) => names.has(name));
  return stored.kind === 'device' && columns.length === 0 ? undefined : { ...stored, columns };
}
