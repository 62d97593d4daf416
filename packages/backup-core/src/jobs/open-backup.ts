import type { Source } from '../pipeline/source.js';
import { BackupFolder } from '../repository/folder/backup-folder.js';
import type { FolderPart } from '../repository/folder/folder-part.js';
import { ENCRYPTED_MARKER, PLAIN_MARKER } from '../repository/packed/names.js';
import type { HeldBackup } from '../repository/packed/read/open-backup.js';
import type { Backup } from '../repository/read/backup.js';
import { hasFile } from '../stores/encryption.js';
import type { Store } from '../stores/store.js';
import { type BackupError, damaged, usage } from '../util/errors.js';

/** The backup in a plain folder or, given an id, that one of a repository. Undefined if the folder is not ours. */
export async function backupIn(store: Store, id: string | undefined): Promise<HeldBackup | undefined> {
  if (id !== undefined) return (await import('../repository/packed/read/open-backup.js')).holdBackup(store, id);
  const backup = await backupInFolder(store);
  return backup && { backup, release: () => Promise.resolve() };
}

export async function backupInFolder(store: Store): Promise<Backup<FolderPart> | undefined> {
  const backup = await new BackupFolder(store).open();
  if (!backup && ((await hasFile(store, PLAIN_MARKER)) || (await hasFile(store, ENCRYPTED_MARKER))))
    throw usage(
      `${store.location} is a repository`,
      'Give it with --repo. -f and --from take the folder of an export.',
    );
  return backup;
}

export function noBackup(store: Store): BackupError {
  return damaged(
    `${store.location} holds no backup: its manifest is missing`,
    "Check the path. The Java tool's folders have none; convert makes backups of them.",
  );
}

/** Makes a source of a backup that then owns it and its store. If that fails, the caller still has the store. */
export async function sourceOfHeld(held: HeldBackup, store: Store, open: () => Promise<Source>): Promise<Source> {
  try {
    return { ...(await open()), close: () => held.release().finally(() => store.close?.()) };
  } catch (error) {
    await held.release();
    throw error;
  }
}
