import { databaseOf } from '../catalog/catalog-paths.js';
import { BufferedFile } from '../formats/tsfile/buffered-file.js';
import { FileIndex, IndexReader } from '../formats/tsfile/index-reader.js';
import { deviceKey, treeDeviceId } from '../formats/tsfile/layout.js';
import type { Batch } from '../model/batch.js';
import type { DeviceKey } from '../model/device-order.js';
import type { Entity, Table } from '../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../model/precision.js';
import { rangeOf, runsByDevice } from '../model/row-key.js';
import { compareWriteOrder, type ServerFile } from '../model/server-file.js';
import { overlaps, type TimeSet } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';
import { allDone, chunksOf } from '../util/async.js';
import { appendTo, sumOf } from '../util/collections.js';
import { withPlace } from '../util/errors.js';
import type { Deletions } from './deletions.js';
import type { Holding, ListedFile } from './file-listing.js';
import { MergedReader } from './merged-reader.js';
import { serverLayout } from './table-devices.js';

const FILES_AT_ONCE = 16;
/** An open index holds the roots of its file. Past this many of their entries, it is read again for each use. */
const KEPT_ROOT_ENTRIES = 200_000;
/** Enough for most footers, and for several nodes of an index. */
const INDEX_READ_BYTES = 32 << 10;

/** A TsFile that a server wrote. */
export interface SetMember {
  /** For messages. */
  readonly name: string;
  readonly record: Pick<ServerFile, 'database' | 'isSequence' | 'version' | 'first' | 'last'>;
  readonly bytes: RandomAccessFile;
  /** How many devices it has at most, as far as that is known. */
  readonly devices: number;
  readDeletions(): Promise<Deletions>;
}

/** Some entities, and how to read each from the files. */
export interface LocatedEntities {
  readonly reader: MergedReader;
  /** By the entity's name, the oldest first. */
  readonly holdings: ReadonlyMap<string, readonly Holding[]>;
}

/** The files of a server whose schema is known. Entities are looked up as they are needed, and no file is ever listed. */
export class ServerFileSet {
  /** By database, the oldest first. */
  private readonly members: Map<string, SetMember[]> = new Map();
  private readonly kept: Map<SetMember, FileRoots> = new Map();
  private keptEntries: number = 0;

  constructor(members: readonly SetMember[]) {
    for (const member of members.toSorted((one, other) => compareWriteOrder(one.record, other.record)))
      appendTo(this.members, member.record.database, member);
  }

  async locate(entities: readonly Entity[], times: TimeSet, signal: AbortSignal): Promise<LocatedEntities> {
    const byDatabase = new Map<string, Entity[]>();
    for (const entity of entities) {
      const database = entity.kind === 'roster' ? undefined : databaseOf(entity, this.members);
      if (database !== undefined) appendTo(byDatabase, database, entity);
    }
    const holdings = new Map<string, Holding[]>();
    const files = new Set<ListedFile>();
    for (const [database, own] of byDatabase) {
      const wanted = new WantedEntities(own);
      const members = (this.members.get(database) ?? []).filter(({ record }) => mayHoldTimes(record, times));
      for (const some of chunksOf(members, FILES_AT_ONCE)) {
        signal.throwIfAborted();
        for (const [name, holding] of (await allDone(some.map((member) => this.find(member, wanted)))).flat()) {
          appendTo(holdings, name, holding);
          files.add(holding.file);
        }
      }
    }
    return { holdings, reader: new MergedReader([...files], () => true, signal) };
  }

  /** The rows that each file has for these rows' devices, from the first of their times to the last. */
  async *readEach(rows: Batch, signal: AbortSignal): AsyncGenerator<Batch> {
    const { entity } = rows;
    const times = [rangeOf(rows.times)];
    const devices = runsByDevice(rows);
    const hasDevice = (tags: DeviceKey): Promise<boolean> => Promise.resolve(devices.has(JSON.stringify(tags)));
    const { reader, holdings } = await this.locate([entity], times, signal);
    for (const holding of holdings.get(entity.name) ?? []) yield* reader.read(entity, [holding], { times, hasDevice });
  }

  private async find(member: SetMember, wanted: WantedEntities): Promise<[name: string, Holding][]> {
    const { name, bytes, devices } = member;
    try {
      const buffered = new BufferedFile(bytes, undefined, INDEX_READ_BYTES);
      const roots = this.kept.get(member) ?? this.keep(member, await FileIndex.open(buffered));
      const places = await wanted.placesIn(roots, new IndexReader(buffered, roots.version));
      if (places.length === 0) return [];
      const file: ListedFile = {
        name,
        bytes,
        devices,
        version: roots.version,
        deletions: await member.readDeletions(),
      };
      return places.map(([entity, place]) => [entity, { ...place, file }]);
    } catch (error) {
      throw withPlace(name, error);
    }
  }

  private keep(member: SetMember, { version, trees, treePlaces, schemas }: FileIndex): FileRoots {
    const roots = { version, trees, treePlaces, schemas };
    const entries =
      sumOf(trees.values(), (tree) => tree.entries.length) + sumOf(schemas.values(), ({ columns }) => columns.length);
    if (this.keptEntries + entries > KEPT_ROOT_ENTRIES) return roots;
    this.keptEntries += entries;
    this.kept.set(member, roots);
    return roots;
  }
}

export function mayHoldTimes({ first, last }: SetMember['record'], times: TimeSet): boolean {
  return overlaps(times, { first: BigInt(first ?? MIN_TIME), last: BigInt(last ?? MAX_TIME) });
}

type FileRoots = Pick<FileIndex, 'version' | 'trees' | 'treePlaces' | 'schemas'>;

/** The entities of one database, under the keys by which an index has them. */
class WantedEntities {
  private readonly tables: Table[];
  /** By the name of a tree, and then by ascending key: a device's name. Version 3 has one tree, of whole paths. */
  private readonly devices: Map<string, Map<string, string>> = new Map();

  constructor(entities: readonly Entity[]) {
    this.tables = entities.filter((entity) => entity.kind !== 'device');
    const keyed = entities
      .filter(({ kind }) => kind === 'device')
      .flatMap(({ name }) => {
        const id = treeDeviceId(name);
        return [
          { tree: id[0], key: deviceKey(id), name },
          { tree: '', key: deviceKey([name]), name },
        ];
      });
    for (const { tree, key, name } of keyed.sort((one, other) => (one.key < other.key ? -1 : 1)))
      this.devices.set(tree, (this.devices.get(tree) ?? new Map<string, string>()).set(key, name));
  }

  async placesIn(roots: FileRoots, index: IndexReader): Promise<[name: string, Omit<Holding, 'file'>][]> {
    const places: [string, Omit<Holding, 'file'>][] = [];
    for (const { name, table } of this.tables) {
      const [place, schema] = [roots.treePlaces.get(table), roots.schemas.get(table)];
      const tags = schema?.columns.filter(({ role }) => role).map((column) => column.name);
      if (place && tags) places.push([name, { ...place, table: serverLayout(tags) }]);
    }
    for (const [treeName, names] of this.devices) {
      const tree = roots.trees.get(treeName);
      if (!tree) continue;
      for await (const [key, { start, end }] of index.findDevices(tree, [...names.keys()]))
        places.push([names.get(key) as string, { start, end }]);
    }
    return places;
  }
}
