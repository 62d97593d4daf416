import { basename } from 'node:path';
import { hasFile, inTheClear, isSecret, sharedEncryptionOf } from '../../stores/encryption.js';
import type { SharedEncryption, Store } from '../../stores/store.js';
import { BackupError, usage } from '../../util/errors.js';
import { topOf } from '../folder/names.js';
import { ENCRYPTED_MARKER, FOLDERS, KEYS, PLAIN_MARKER, runOf } from './names.js';
import { PackFiles } from './pack-files.js';
import { listRecords, readRecord } from './records.js';

const MARKER_TEXT =
  'This is a repository of iotdb-backup. Its backups share files, so remove one only with "iotdb-backup prune".\n';
const KEY_HINT = 'Give its key with --identity or --passphrase-file.';

/** Many backups in one store, as write-once files. Opening it needs no key. */
export class PackedRepository {
  /** Beneath any encryption. */
  readonly root: Store;
  readonly files: PackFiles;
  private encryption: Promise<SharedEncryption> | undefined;

  private constructor(
    private readonly keyed: Store,
    readonly isEncrypted: boolean,
  ) {
    this.root = inTheClear(keyed);
    this.files = new PackFiles(this.root);
  }

  /** `store` has the job's keys, if it has any. Undefined if there is no repository. */
  static async find(store: Store): Promise<PackedRepository | undefined> {
    const root = inTheClear(store);
    if (await hasFile(root, ENCRYPTED_MARKER)) return new PackedRepository(store, true);
    if (await hasFile(root, PLAIN_MARKER)) return new PackedRepository(store, false);
    // The marker is one more file that can be lost.
    const record = (await listRecords(root)).at(-1);
    const body = record && (await readRecord(root, record));
    return body && new PackedRepository(store, body.isEncrypted);
  }

  static async open(store: Store): Promise<PackedRepository> {
    const repository = await PackedRepository.find(store);
    if (repository) return repository;
    throw usage(
      `${store.location} is not a repository`,
      'Check --repo. "iotdb-backup backup" makes one, and -f takes the folder of an export.',
    );
  }

  /** Makes every check of a writer, and writes nothing. The repository need not exist yet. */
  static async plan(store: Store): Promise<PackedRepository> {
    const found = await PackedRepository.find(store);
    if (!found) await refuseForeignFiles(inTheClear(store));
    const repository = found ?? new PackedRepository(store, isSecret(store));
    if (repository.isEncrypted && !isSecret(store))
      throw new BackupError('ACCESS', `${store.location} is encrypted, and no key was given`, {
        hint: 'Give --encrypt-to or --passphrase-file.',
      });
    if (!repository.isEncrypted && isSecret(store))
      throw usage(
        `${store.location} is not encrypted, and cannot take an encrypted backup`,
        'Give --repo a new place, or leave out the keys.',
      );
    return repository;
  }

  get location(): string {
    return this.root.location;
  }

  /** Call before the first write. */
  async create(): Promise<void> {
    const marker = this.isEncrypted ? ENCRYPTED_MARKER : PLAIN_MARKER;
    if (!(await hasFile(this.root, marker))) await this.root.put(marker, Buffer.from(MARKER_TEXT));
    await this.root.sync();
    await this.keys(true);
  }

  /** Undefined if the repository is not encrypted, or the job has no key. */
  keys(isWriting: boolean = false): Promise<SharedEncryption | undefined> {
    if (this.isEncrypted) this.encryption ??= sharedEncryptionOf(this.keyed, this.root.at(KEYS), isWriting);
    return Promise.resolve(this.encryption);
  }

  async canRead(): Promise<boolean> {
    return !this.isEncrypted || ((await this.keys())?.canRead ?? false);
  }

  /** The packs and contents files, through the job's keys. */
  async packs(): Promise<Store> {
    const keys = await this.keys();
    if (this.isEncrypted && !keys) throw this.locked();
    return keys?.over(this.files.store) ?? this.files.store;
  }

  locked(): BackupError {
    return new BackupError('ACCESS', `${this.location} is encrypted, and this job needs names and values from it`, {
      hint: KEY_HINT,
    });
  }
}

async function refuseForeignFiles(root: Store): Promise<void> {
  for await (const name of root.list()) {
    const isOwn =
      FOLDERS.includes(topOf(name)) && name.includes('/')
        ? runOf(basename(name)) !== undefined || topOf(name) === KEYS
        : name.startsWith('REPOSITORY.');
    if (isOwn || name.startsWith('.')) continue;
    throw usage(
      `${root.location} is not a repository, and holds ${name}`,
      'Give --repo a new or empty folder. --from brings the backup of an export into it.',
    );
  }
}
