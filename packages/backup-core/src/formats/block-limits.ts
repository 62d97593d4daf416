import { type Batch, batchBytes } from '../model/batch.js';
import { type BackupError, damaged, refused } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import type { StoredBlock } from './format.js';

function isWithinLimits(rows: number, columns: number): boolean {
  return rows >= 1 && rows <= LIMITS.blockRows && rows * columns <= LIMITS.blockCells;
}

/** Before encoding: a block that no reader would take must not be written. */
export function checkBlockFits(batch: Batch): void {
  if (!isWithinLimits(batch.times.length, batch.columns.length)) throw tooLarge(batch);
  checkPlainBytes(batch, batchBytes(batch));
}

/** The same for the bytes that a batch has become, before they are compressed. */
export function checkPlainBytes(batch: Batch, bytes: number): void {
  if (bytes > LIMITS.blockBytes) throw tooLarge(batch);
}

function tooLarge(batch: Batch): BackupError {
  return refused(
    `${batch.entity.name}: ${batch.times.length} rows of ${batchBytes(batch)} bytes are past the limits of a block`,
    'Choose another format, or leave out the series with the largest values.',
  );
}

/** Before decoding, which allocates by these figures. */
export function checkBlockShape({ rows, entity }: StoredBlock): void {
  if (Number.isInteger(rows) && isWithinLimits(rows, entity.columns.length)) return;
  throw damaged(
    `a block of ${rows} rows and ${entity.columns.length} columns is past the limits`,
    'The backup is damaged; use another copy of it.',
  );
}
