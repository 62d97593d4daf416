import { lastValueFrom, toArray } from 'rxjs';
import { entityLines } from '../../../backup-command/src/list-wording.js';
import { listBackup } from '../../src/index.js';

export const FULL = '█'.repeat(32);

/** By name, the picture that `list` prints of each device and table. */
export async function picturesOf(folder: string): Promise<Record<string, string>> {
  const items = await lastValueFrom(listBackup({ folder }).pipe(toArray()));
  return Object.fromEntries(
    items.flatMap((item) =>
      item.type === 'backup' ? [] : [[item.name, entityLines(item, 'ms', Infinity).join().split('|')[1]]],
    ),
  );
}
