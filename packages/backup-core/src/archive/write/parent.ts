import path from 'node:path';
import { Gate, inLanes } from '../../model/async.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { usage } from '../../model/errors.js';
import { fingerprint, type Origin } from '../../model/slice.js';
import type { Store } from '../../stores/store.js';
import { type BlockRecord, type DataFile, describeEntity, type EntityRecord, type ParentLink } from '../manifest.js';
import { Backup } from '../read/backup.js';
import { checkSize } from '../read/integrity.js';

/** By digest: a block that an earlier backup holds, and the file that it is in. */
export type Borrowable = ReadonlyMap<string, { readonly block: BlockRecord; readonly file: DataFile }>;

/** The backup that an incremental one builds on. */
export class Parent {
  private readonly records: AsyncGenerator<EntityRecord>;
  /** Entities come in the same order each time, so only the few that were passed over are held. */
  private readonly passed: Map<string, EntityRecord> = new Map();
  private readonly turn: Gate = new Gate(1);

  private constructor(
    readonly backup: Backup,
    private readonly keys: Set<string>,
    readonly link: ParentLink,
  ) {
    this.records = backup.records();
  }

  static async open(since: string, folder: Store, origin: Origin, isSnapshot: boolean): Promise<Parent> {
    const relative = relativePath(folder.location, since);
    const backup = await Backup.open(folder.at(relative));
    if (!backup) throw usage(`--since ${since} holds no backup`, 'A sharded backup needs the same --shard.');
    const { header } = backup;
    const hint = 'Leave out --since to take a full backup.';
    if (isSnapshot !== (header.snapshot ?? false))
      throw usage(`--since ${since} is ${isSnapshot ? 'not ' : ''}a snapshot, and a chain is of one kind`, hint);
    if (header.server?.identity !== origin.server?.identity || header.settings.precision !== origin.precision) {
      throw usage(`--since ${since} was taken from another source, ${header.server?.address ?? 'not a server'}`, hint);
    }
    if (fingerprint(header.selection) !== fingerprint(origin.selection)) {
      throw usage(
        `--since ${since} was taken with another selection: ${JSON.stringify({ ...header.selection, resolved: undefined })}`,
        hint,
      );
    }
    const chain = await backup.chain();
    const keys = new Set<string>();
    // Whatever is borrowed must be there. Reading it all would cost as much as a full backup, which is `verify`'s job.
    await inLanes(backup.records(), 8, async (record) => {
      keys.add(entityKey(record));
      for (const file of record.files) {
        const { store } = chain.get(file.backup ?? header.id) ?? backup;
        checkSize(store, file, await store.size(file.name));
      }
    });
    return new Parent(backup, keys, { id: header.id, sha256: backup.sha256, path: relative });
  }

  /** Call once for each entity, in the source's order. */
  async blocksOf(entity: Entity): Promise<Borrowable> {
    const record = await this.turn.pass(() => this.find(entityKey(entity)));
    const now = describeEntity(entity);
    // Some formats write these into each block.
    const isAlike =
      record?.kind === 'device'
        ? 'aligned' in now && now.aligned === record.aligned
        : 'timeColumn' in now && now.timeColumn === record?.timeColumn;
    if (!record || !isAlike) return new Map();
    const files = record.files.map(({ columns = record.columns, backup = this.link.id, ...file }): DataFile => {
      return { ...file, backup, ...(JSON.stringify(columns) !== JSON.stringify(now.columns) && { columns }) };
    });
    return new Map(record.blocks.map((block) => [block.digest, { block, file: files[block.file] }]));
  }

  async close(): Promise<void> {
    await this.turn.pass(() => this.records.return(undefined));
  }

  private async find(key: string): Promise<EntityRecord | undefined> {
    if (!this.keys.delete(key)) return undefined;
    while (!this.passed.has(key)) {
      const next = await this.records.next();
      if (next.done) return undefined;
      this.passed.set(entityKey(next.value), next.value);
    }
    const record = this.passed.get(key);
    this.passed.delete(key);
    return record;
  }
}

/** A chain is found by relative paths, so that it can be moved as a whole. */
function relativePath(from: string, to: string): string {
  const rootOf = (location: string): string => /^\w{2,}:\/\/[^/]*/.exec(location)?.[0] ?? path.parse(location).root;
  if (rootOf(from) !== rootOf(to))
    throw usage(`--since ${to} is not in the same store as ${from}`, 'Keep a chain of backups side by side.');
  const [start, end] = [from, to].map(
    (location) => `/${location.slice(rootOf(location).length).replaceAll(path.sep, '/')}`,
  );
  const relative = path.posix.relative(start, end);
  if (!relative.startsWith('../') || /^[./]+$/.test(relative))
    throw usage(`--since ${to} must lie beside ${from}, not in or around it`);
  return relative;
}
