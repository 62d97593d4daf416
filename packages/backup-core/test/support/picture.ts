import { lastValueFrom, toArray } from 'rxjs';
import { entityLine } from '../../../backup-command/src/wording.js';
import { listBackup } from '../../src/index.js';

export const FULL = '█'.repeat(32);

/** By name, the picture that `list` prints of each device and table. */
export async function picturesOf(folder: string): Promise<Record<string, string>> {
  const items = await lastValueFrom(listBackup({ folder }).pipe(toArray()));
  return Object.fromEntries(
    items.flatMap((item) => (item.type === 'backup' ? [] : [[item.name, entityLine(item, 'ms').split('|')[1]]])),
  );
}
