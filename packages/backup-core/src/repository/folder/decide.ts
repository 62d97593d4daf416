import type { Store } from '../../stores/store.js';
import { type BackupError, someOf, usage } from '../../util/errors.js';
import type { WriteFlags } from './backup-job.js';
import { isBookkeeping } from './names.js';

const REPLACE_HINT = 'Choose another folder, or replace it with --overwrite.';

/** What a folder holds, whether as one backup or as shards. */
export interface FolderState {
  readonly location: string;
  readonly hasBackup: boolean;
  readonly hasUnfinished: boolean;
  /** The names of all its files. */
  readonly names: Iterable<string>;
  /** Whether nothing has worked on the unfinished backup since an earlier night. */
  isAbandoned(): Promise<boolean>;
}

/** Whether a job starts a backup, resumes the unfinished one, or keeps the finished one as its own result. */
export async function decide(
  state: FolderState,
  { resume, overwrite }: WriteFlags,
): Promise<'start' | 'resume' | 'keep'> {
  const { location, hasBackup, hasUnfinished } = state;
  if (!hasBackup && !hasUnfinished) {
    const used = [...state.names].filter((name) => !isBookkeeping(name));
    if (used.length === 0) return 'start';
    throw usage(
      `${location} is not empty, and holds no backup to replace: ${someOf(used, 3)}`,
      'Choose a new or empty folder.',
    );
  }
  if (!resume && !overwrite) {
    throw hasBackup
      ? usage(`${location} already holds a backup`, REPLACE_HINT)
      : usage(`${location} holds an unfinished backup`, 'Finish it with --resume, or start again with --overwrite.');
  }
  // Given both, a job must not pass off what an earlier night left as its own.
  if (hasUnfinished && resume && !(overwrite && (await state.isAbandoned()))) return 'resume';
  return overwrite ? 'start' : 'keep';
}

export function finishedByAnotherJob({ location }: Store): BackupError {
  return usage(`${location} holds the finished backup of another job`, REPLACE_HINT);
}
