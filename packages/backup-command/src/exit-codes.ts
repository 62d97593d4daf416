import { BackupError, type ErrorCode } from '@tool/backup-core';

const BUG = 1;

export const EXIT_CODES: Readonly<Record<ErrorCode, number>> = {
  USAGE: 2,
  CONNECTION: 3,
  ACCESS: 3,
  DAMAGED: 4,
  REFUSED: 5,
  STORAGE: 6,
  DIFFERENT: 7,
  OVERDUE: 8,
  INTERRUPTED: 130,
};

export function exitCodeOf(error: unknown): number {
  return error instanceof BackupError ? EXIT_CODES[error.code] : BUG;
}
