import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

type Fill = (folder: string) => Promise<void>;

const filling = new Map<string, Promise<string>>();

/** A folder in the user's cache, filled once. It appears whole or not at all, also when two runs race for it. */
export function cachedFolder(name: string, fill: Fill): Promise<string> {
  const folder = filling.get(name) ?? filledFolder(name, fill);
  filling.set(name, folder);
  return folder;
}

async function filledFolder(name: string, fill: Fill): Promise<string> {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), name);
  const isDone = (): boolean => existsSync(join(folder, 'done'));
  if (isDone()) return folder;

  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    await fill(draft);
    await writeFile(join(draft, 'done'), '');
    if (!isDone()) {
      await rm(folder, { recursive: true, force: true });
      await rename(draft, folder);
    }
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return folder;
}
