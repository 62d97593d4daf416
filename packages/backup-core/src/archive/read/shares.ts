import { damaged, someOf } from '../../model/errors.js';
import { fingerprint } from '../../model/slice.js';
import type { Store } from '../../stores/store.js';
import { parseShareFolder, shareFolder } from '../names.js';
import { Backup } from './backup.js';

/** The backup in a folder, as one part or as all its shares; none if the folder is not ours. */
export async function openParts(folder: Store): Promise<Backup[]> {
  const whole = await Backup.open(folder);
  if (whole) return [whole];
  const shares = (await folder.folders()).flatMap((name) => parseShareFolder(name) ?? []);
  if (shares.length === 0) return [];
  const [{ count }] = shares;
  if (shares.some((share) => share.count !== count))
    throw damaged(`${folder.location} holds shares of exports with different --shard counts`, 'Delete the older ones.');
  const parts: Backup[] = [];
  const missing: string[] = [];
  for (let index = 1; index <= count; index++) {
    const part = await Backup.open(folder.at(shareFolder({ index, count })));
    if (part?.header.selection.shard === `${index}/${count}`) parts.push(part);
    else missing.push(`${index}/${count}`);
  }
  if (missing.length > 0)
    throw damaged(
      `${folder.location} is not whole: it lacks the share ${someOf(missing)}`,
      'Export that share with --shard.',
    );
  const sourceOf = ({ header }: Backup): string =>
    fingerprint([header.server?.identity, header.settings.precision, { ...header.selection, shard: undefined }]);
  if (parts.some((part) => sourceOf(part) !== sourceOf(parts[0])))
    throw damaged(
      `${folder.location} holds shares of different exports`,
      'Export each with the same source and selection.',
    );
  return parts;
}
