import type { Store } from '../../../stores/store.js';
import { damaged, unlessCode, usage } from '../../../util/errors.js';
import { Backup } from '../../read/backup.js';
import { Lease } from '../leases.js';
import { newRunId, NO_JOB } from '../names.js';
import { PackedRepository } from '../packed-repository.js';
import { readRecord, type RecordBody } from '../records.js';
import { backupWithId, listBackups, type StoredBackup } from '../stored-backups.js';
import { UsedBytes } from '../uses.js';
import { packReader } from './pack-reader.js';
import { PackedPart } from './packed-part.js';

/** A backup of a repository whose packs no prune frees until `release`. */
export interface HeldBackup {
  readonly backup: Backup;
  release(): Promise<void>;
}

/** Opens the backups of one repository, which then share what was read. */
export class BackupOpener {
  private constructor(
    private readonly repository: PackedRepository,
    private readonly packs: Store,
  ) {}

  /** Fails without a key that opens the repository. */
  static async of(repository: PackedRepository): Promise<BackupOpener> {
    if (!(await repository.canRead())) throw repository.locked();
    return new BackupOpener(repository, packReader(await repository.packs()));
  }

  /** For a short look. A prune may remove the backup meanwhile. */
  async open(stored: StoredBackup): Promise<Backup> {
    return this.backupOf(stored, await bodiesOf(this.repository, stored));
  }

  async hold(stored: StoredBackup): Promise<HeldBackup> {
    const release = await holdStored(this.repository, stored);
    try {
      // A prune that removes the records after this second look sees the lease.
      return { backup: await this.open(stored), release };
    } catch (error) {
      await release();
      throw error;
    }
  }

  private async backupOf({ id, parts }: StoredBackup, bodies: readonly RecordBody[]): Promise<Backup> {
    const opened: PackedPart[] = [];
    for (const [index, record] of parts.entries())
      opened.push(await PackedPart.open(this.packs, record, bodies[index]));
    return new Backup(this.packs, opened, [], id);
  }
}

async function bodiesOf(
  { root }: PackedRepository,
  { id, parts, shards, isWhole }: StoredBackup,
): Promise<RecordBody[]> {
  if (!isWhole)
    throw damaged(
      `backup ${id} has only ${parts.length} of its ${shards} shards`,
      'Run the others, or choose another backup.',
    );
  const bodies: RecordBody[] = [];
  for (const record of parts) {
    const body = await readRecord(root, record);
    if (!body) throw usage(`backup ${id} has just been pruned`, 'Choose another.');
    bodies.push(body);
  }
  return bodies;
}

/** Keeps a backup from being pruned until the function that it gives is called. Needs no key. */
export async function holdStored(repository: PackedRepository, stored: StoredBackup): Promise<() => Promise<void>> {
  const used = new UsedBytes();
  for (const { uses } of await bodiesOf(repository, stored)) used.addAll(uses);
  const name = { run: newRunId(), kind: 'read', job: NO_JOB } as const;
  // Whoever may only read the store can still restore from it.
  const lease = await Lease.take(repository.root, name, used.toUses(), stored.id).catch(
    unlessCode('STORAGE', 'ACCESS'),
  );
  return async () => lease?.release();
}

export async function holdBackup(store: Store, id: string): Promise<HeldBackup> {
  const repository = await PackedRepository.open(store);
  const stored = backupWithId(await listBackups(repository.root), id, repository.location);
  return (await BackupOpener.of(repository)).hold(stored);
}
