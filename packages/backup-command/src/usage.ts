import { BackupError } from '@tool/backup-core';

export function usage(message: string, hint: string = 'See --help.'): BackupError {
  return new BackupError('USAGE', message, { hint });
}
