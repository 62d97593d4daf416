import type { JobContext } from '../../pipeline/job-context.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import type { Store } from '../../stores/store.js';
import { BackupError, usage } from '../../util/errors.js';
import type { Warn } from '../../util/warnings.js';
import type { Checked } from '../options/check.js';
import type { RepositoryOptions } from '../options/options.js';
import { openFolder } from '../resources.js';

type Options = Checked<RepositoryOptions & { encryptTo?: readonly string[] }>;

export function noRepository(): BackupError {
  return usage('no repository was given', 'Give --repo a folder, or the URL of one.');
}

/** The store that `repo` names, with the job's keys. */
export function openRepositoryStore(options: Options, signal: AbortSignal | undefined, warn?: Warn): Promise<Store> {
  if (!options.repo) throw noRepository();
  return openFolder({ ...options, folder: options.repo }, signal, warn);
}

export async function usingRepository<T>(
  options: Options,
  { signal, warn }: JobContext,
  use: (repository: PackedRepository) => Promise<T>,
  explain: (error: unknown) => unknown = withoutResume,
): Promise<T> {
  const store = await openRepositoryStore(options, signal, warn);
  try {
    const module = await import('../../repository/packed/packed-repository.js');
    return await use(await module.PackedRepository.open(store));
  } catch (error) {
    throw explain(error);
  } finally {
    store.close?.();
  }
}

export const NO_KEYS = { identity: undefined, passphrase: undefined, passphraseFile: undefined, encryptTo: undefined };

/** The hints of sources and stores speak of export's flag, which the jobs of a repository do without. */
export function withoutResume(error: unknown): unknown {
  if (!(error instanceof BackupError) || !error.hint?.includes('--resume')) return error;
  const hint = error.hint
    .replace(/(?: again)? with --resume/, ' again')
    .replace('same command again finishes it', 'same command carries on');
  return new BackupError(error.code, error.message, { hint, cause: error });
}
