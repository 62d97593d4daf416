import { type Entity, entityKey } from '../../model/entity.js';
import type { Origin } from '../../pipeline/source.js';
import { type History, selectionText, stepsOf, withoutShard } from '../../selection/history.js';
import { isInFolder, pathBetween, withoutLinks } from '../../stores/locations.js';
import type { Store } from '../../stores/store.js';
import { Gate } from '../../util/async.js';
import { damaged, hasCode, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import type { Warn } from '../../util/warnings.js';
import { type BlockRecord, type DataFile, describeEntity, type EntityRecord, type ParentLink } from '../manifest.js';
import { checkFile } from '../read/integrity.js';
import { FolderPart, peekHeader } from './folder-part.js';
import { MANIFEST } from './names.js';

const CHECKS_AT_ONCE = 8;
/** Past this many, damaged files are not named. */
const MOST_NAMED = 20;

/** By digest: a block that an earlier backup holds, and the file that it is in. */
export type Borrowable = ReadonlyMap<string, { readonly block: BlockRecord; readonly file: DataFile }>;

/** The backup that an incremental one builds on. */
export class Parent {
  private readonly records: AsyncGenerator<EntityRecord>;
  /** Entities come in the same order each time, so only the few that were passed over are held. */
  private readonly passed: Map<string, EntityRecord> = new Map();
  private readonly turn: Gate = new Gate(1);
  private readonly checks: Gate = new Gate(CHECKS_AT_ONCE);
  /** By backup and name, the files that may be asked about again: those of many entities, and the damaged. */
  private readonly verdicts: Map<string, Promise<boolean>> = new Map();
  private faults: number = 0;

  private constructor(
    readonly backup: FolderPart,
    private readonly keys: Set<string>,
    readonly link: ParentLink,
    private readonly warn: Warn,
  ) {
    this.records = backup.records();
  }

  /** `folder` is the new backup's, or its shard's within `whole`. */
  static async open(
    since: string,
    folder: Store,
    whole: Store,
    { origin, isSnapshot }: { readonly origin: Origin; readonly isSnapshot: boolean },
    warn: Warn,
  ): Promise<Parent> {
    const relative = relativePath(folder.location, since);
    const backup = await FolderPart.open(withoutLinks(folder).at(relative));
    if (!backup) throw usage(`--since ${since} holds no backup`, 'A sharded backup needs the same --shard.');
    const { header } = backup;
    const hint = 'Leave out --since to take a full backup.';
    if (isSnapshot !== (header.snapshot ?? false))
      throw usage(`--since ${since} is ${isSnapshot ? 'not ' : ''}a snapshot, and a chain is of one kind`, hint);
    if (header.server?.identity !== origin.server?.identity || header.settings.precision !== origin.precision) {
      throw usage(`--since ${since} was taken from another source, ${header.server?.address ?? 'not a server'}`, hint);
    }
    if (choiceOf(header.selection) !== choiceOf(origin.selection)) {
      throw usage(`--since ${since} was taken with another selection: ${selectionText(header.selection)}`, hint);
    }
    for (const { store } of (await backup.chain()).values()) {
      if (!isInFolder(whole.location, store.location)) continue;
      throw usage(
        `--since ${since} builds on the backup in ${whole.location}, or is that backup, so it cannot be replaced`,
        'Choose another folder.',
      );
    }
    const keys = new Set<string>();
    for await (const record of backup.records()) keys.add(entityKey(record));
    return new Parent(backup, keys, { id: header.id, sha256: backup.sha256, path: relative }, warn);
  }

  /** Call this or `blocksOf` once for each entity, in the source's order. */
  async skip(entity: Entity): Promise<void> {
    await this.turn.pass(() => this.find(entityKey(entity)));
  }

  /** The entity's blocks in files that are sound. */
  async blocksOf(entity: Entity, signal: AbortSignal): Promise<Borrowable> {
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
    const isSound: boolean[] = [];
    for (const file of files) isSound.push(await this.canBorrow(file, signal));
    const blocks = record.blocks.filter((block) => isSound[block.file]);
    return new Map(blocks.map((block) => [block.digest, { block, file: files[block.file] }]));
  }

  /** Reads the file, which is in the chain. Import and verify hash whole files, so one bad byte spoils all its blocks. */
  async canBorrow(file: DataFile, signal: AbortSignal): Promise<boolean> {
    const holder = await this.backup.holderOf(file);
    const { store, header } = holder;
    const key = `${header.id} ${file.name}`;
    const verdict = this.verdicts.get(key) ?? this.checks.pass(() => this.check(store, file, signal));
    this.verdicts.set(key, verdict);
    const isSound = await verdict;
    if (isSound && !holder.sharesFile(file)) this.verdicts.delete(key);
    return isSound;
  }

  /** Fails if the chain was deleted or replaced while the new backup was written. */
  async checkStillThere(): Promise<void> {
    for (const { store, header } of (await this.backup.chain()).values()) {
      if ((await peekHeader(store, MANIFEST))?.id === header.id) continue;
      throw damaged(
        `the backup in ${store.location}, which this one builds on, was deleted or replaced during the job`,
        'Start again with --overwrite.',
      );
    }
  }

  async close(): Promise<void> {
    await this.turn.pass(() => this.records.return(undefined));
  }

  private async check(store: Store, file: DataFile, signal: AbortSignal): Promise<boolean> {
    try {
      await checkFile(store, file, signal);
      return true;
    } catch (error) {
      if (!hasCode(error, 'DAMAGED') && !hasCode(error, 'STORAGE') && !hasCode(error, 'ACCESS')) throw error;
      if (++this.faults <= MOST_NAMED) this.warn('DAMAGED_FILE', `${error.message}, so what it held is stored again`);
      if (this.faults === MOST_NAMED + 1)
        this.warn('DAMAGED_FILE', 'more files of earlier backups are damaged: verify names them');
      return false;
    }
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

/** How tables were shared out does not matter: a block is borrowed only if it is the same. */
function choiceOf(history: History): string {
  return fingerprint([withoutShard(history), stepsOf(history).map(({ shard }) => shard)]);
}

/** A chain is found by relative paths, so that it can be moved as a whole. */
function relativePath(from: string, to: string): string {
  const relative = pathBetween(from, to);
  if (relative === undefined)
    throw usage(`--since ${to} is not in the same store as ${from}`, 'Keep a chain of backups side by side.');
  if (!relative.startsWith('../') || /^[./]+$/.test(relative))
    throw usage(`--since ${to} must lie beside ${from}, not in or around it`);
  return relative;
}
