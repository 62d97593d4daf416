import type { Writable } from 'node:stream';
import type { JobContext } from '../pipeline/job-context.js';
import type { Origin } from '../pipeline/source.js';
import { refuseIfThere, storedOutput, streamOutput } from '../plain-file/outputs.js';
import { TarFolder } from '../repository/folder/tar-folder.js';
import { shardOf } from '../selection/history.js';
import { isOtherThanFile, isStream } from '../stores/pipes.js';
import { placeOf } from '../stores/locations.js';
import { storeAt } from '../stores/open-store.js';
import type { Store } from '../stores/store.js';
import { unlessCode, usage } from '../util/errors.js';
import { type Checked, only } from './options/check.js';
import { S3 } from './options/groups.js';
import type { ToFolderOptions } from './options/options.js';
import { handOver, openFolder } from './resources.js';

/** Small enough that each lane's file waits in memory, and that a reader of the stream is never kept waiting long. */
const PART_BYTES = 4 << 20;

type Options = Checked<ToFolderOptions>;

/** Where a backup is written: a folder, or what stands for one. */
export interface BackupOutput {
  readonly store: Store;
  /** In place of the usual size of a large device's parts. */
  readonly partBytes?: number;
  /** The backup that `--overwrite` replaces, if that is not in `store`. */
  readonly replaced?: Store | undefined;
  /** Runs once the backup in `store` is whole. */
  readonly finish?: () => Promise<void>;
  readonly close: () => unknown;
}

/** One tar, in a file or on a stream. A file gets its name only once it is whole. */
export async function openTarOutput(options: Options, origin: Origin, context: JobContext): Promise<BackupOutput> {
  refuseUnfit(options, origin);
  const { folder: target } = options;
  if (isStream(target)) return toStream(target, options, context);
  const file = await storeAt(target as string, { ...only(S3, options), ...context });
  return handOver(file, () => toStoredFile(file, options, context));
}

function refuseUnfit({ resume, since }: Options, { selection }: Origin): void {
  const hint = 'A tar is one whole backup, written in one go. Write a folder: a name that ends in / is always one.';
  if (resume) throw usage('--resume does not apply to a tar', hint);
  if (since !== undefined) throw usage('--since does not apply to a tar', hint);
  if (shardOf(selection)) throw usage('a shard cannot be written as a tar', hint);
}

function toStream(stream: Writable, options: Options, context: JobContext): Promise<BackupOutput> {
  if (options.overwrite) throw usage('--overwrite does not apply to a stream', 'Leave it out.');
  if (typeof stream.write !== 'function') throw usage('the stream for the backup cannot be written to');
  const tar = new TarFolder('-', () => Promise.resolve(streamOutput(stream, context.signal)));
  return outputOf(tar, options, context);
}

async function toStoredFile(file: Store, options: Options, context: JobContext): Promise<BackupOutput> {
  const { overwrite = false } = options;
  if (isOtherThanFile(file.location))
    throw usage(`${file.location} is no ordinary file`, 'Give another name, or write the tar to a stream.');
  const { folder, name } = placeOf(file);
  if (!overwrite) await refuseIfThere(folder, name);
  const tar = new TarFolder(file.location, () => storedOutput(folder, name, overwrite));
  const output = await outputOf(tar, options, context);
  // A damaged tar is no backup to keep.
  const replaced = overwrite ? await openFolder(options, context.signal).catch(unlessCode('DAMAGED')) : undefined;
  const close = async (): Promise<void> => {
    await tar.close();
    replaced?.close?.();
    file.close?.();
  };
  return { ...output, replaced, close };
}

async function outputOf(tar: TarFolder, options: Options, { signal }: JobContext): Promise<BackupOutput> {
  return {
    store: await openFolder({ ...options, folder: tar.store }, signal),
    partBytes: PART_BYTES,
    finish: () => tar.finish(),
    close: () => tar.close(),
  };
}
