import { BackupError, messageOf, systemCodeOf } from '../util/errors.js';

const HINTS: Readonly<Partial<Record<string, string>>> = {
  ENOSPC: 'The disk is full. Free some space, then run the same command with --resume.',
  EDQUOT: 'The disk quota is used up. Free some space, then run the same command with --resume.',
  EROFS:
    'The disk is mounted read-only, as also happens after it has failed. Mount it for writing, or write elsewhere.',
  ENOTDIR: 'A part of the path is a file. Check the path.',
  EBUSY: 'Another program has the file open. Close it, or have the virus scanner leave this folder alone.',
  EFBIG: 'The file passed a size limit of this disk or user. Lift it, then run the same command with --resume.',
};

export type Verb = 'read' | 'write';

export function failure(verb: Verb, file: string, error: unknown): unknown {
  const code = systemCodeOf(error);
  if (error instanceof BackupError || code === undefined) return error;
  if (verb === 'read' && code === 'ENOENT') return new BackupError('DAMAGED', `${file} is missing`, { cause: error });
  const reason = messageOf(error).replace(/^\w+: ([^,]*),.*$/s, '$1');
  const hint = HINTS[code] ?? 'Check the path and its permissions.';
  return new BackupError('STORAGE', `cannot ${verb} ${file}: ${reason}`, { hint, cause: error });
}
