import { isStream } from '../stores/pipes.js';
import { isTarName } from '../stores/locations.js';
import type { Checked } from './options/check.js';
import type { ToFolderOptions } from './options/options.js';
import { isFolder } from './plain-target.js';

/** Whether a job's `folder` may stand for one tar, by its kind or name alone. */
export function mayBeTar(target: unknown): boolean {
  return isStream(target) || (typeof target === 'string' && isTarName(target));
}

/** Whether the backup is to be written as one tar. A folder that has the name of one stays a folder. */
export async function writesTar(options: Checked<ToFolderOptions>): Promise<boolean> {
  const { folder } = options;
  return mayBeTar(folder) && (typeof folder !== 'string' || !(await isFolder(folder, options)));
}
