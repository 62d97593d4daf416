import { access, constants, statfs } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';

/** What Linux calls tmpfs and ramfs. */
const MEMORY_FILE_SYSTEMS = [0x01021994, 0x858458f6];
/** What `tmpdir` gives without TMPDIR. */
const UNNAMED_FOLDER = '/tmp';

/**
 * Where large temporary files go: the usual folder, unless that takes its room from memory and one of `others` does
 * not. Undefined if only memory is left and TMPDIR did not ask for it.
 */
export async function temporaryFolder(
  usual: string = tmpdir(),
  others: readonly string[] = ['/var/tmp', homedir()],
): Promise<string | undefined> {
  const isNamed = usual !== UNNAMED_FOLDER;
  const kind = await kindOf(usual);
  // A TMPDIR that cannot be used should be heard of.
  if (kind === 'disk' || (kind === 'unusable' && isNamed)) return usual;
  for (const folder of others) if ((await kindOf(folder)) === 'disk') return folder;
  return isNamed || kind === 'unusable' ? usual : undefined;
}

async function kindOf(folder: string): Promise<'disk' | 'memory' | 'unusable'> {
  try {
    await access(folder, constants.W_OK);
    return MEMORY_FILE_SYSTEMS.includes((await statfs(folder)).type) ? 'memory' : 'disk';
  } catch {
    return 'unusable';
  }
}
