import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

const root = mkdtempSync(join(tmpdir(), 'iotdb-backup-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** The path of a folder that is not there yet, and has no neighbours. */
export const newFolder = () => join(mkdtempSync(join(root, 'case-')), 'backup');

export function filesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true }) as string[];
  return names.filter((name) => statSync(join(folder, name)).isFile()).sort();
}
