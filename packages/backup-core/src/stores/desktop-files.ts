import fs from 'node:fs';
import path from 'node:path';

/** On a disk without extended attributes, macOS keeps those of `x` in `._x`. */
const DESKTOP_FILE = /(?:^|\/)(?:\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)$/i;

/** What the Finder and Explorer leave in any folder that someone looks at. No store lists these. */
export function isDesktopFile(name: string): boolean {
  return DESKTOP_FILE.test(name);
}

/** Removes a local folder that holds nothing but such files. Throws if it holds anything else. */
export function removeEmptyFolder(folder: string): void {
  for (const name of desktopFilesIfAlone(folder)) fs.rmSync(path.join(folder, name), { force: true });
  fs.rmdirSync(folder);
}

function desktopFilesIfAlone(folder: string): string[] {
  // It stops at the first other name, since this is asked after each deletion from a folder of any size.
  const entries = fs.opendirSync(folder);
  try {
    const names: string[] = [];
    for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
      if (!isDesktopFile(entry.name)) return [];
      names.push(entry.name);
    }
    return names;
  } finally {
    entries.closeSync();
  }
}
