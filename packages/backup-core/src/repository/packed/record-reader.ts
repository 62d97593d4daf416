import type { Store } from '../../stores/store.js';
import { inLanes } from '../../util/async.js';
import { type BackupError, hasCode } from '../../util/errors.js';
import type { RecordName } from './names.js';
import { readRecord, type RecordBody } from './records.js';

const READS_AT_ONCE = 16;

/** Reads many records. One that has been removed meanwhile is passed over, and one that is damaged is given as its fault. */
export async function forEachRecord(
  root: Store,
  records: readonly RecordName[],
  signal: AbortSignal,
  take: (record: RecordName, body: RecordBody | BackupError) => unknown,
): Promise<void> {
  await inLanes(records, READS_AT_ONCE, async (record) => {
    signal.throwIfAborted();
    const body = await readRecord(root, record).catch((error: unknown) => {
      if (hasCode(error, 'DAMAGED')) return error;
      throw error;
    });
    if (body) await take(record, body);
  });
}
