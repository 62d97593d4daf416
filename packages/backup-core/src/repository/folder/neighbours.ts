import { hasFile } from '../../stores/encryption.js';
import { depthOf, isUrl, withoutLinks } from '../../stores/locations.js';
import type { Store } from '../../stores/store.js';
import { inLanes } from '../../util/async.js';
import { BackupError } from '../../util/errors.js';
import { MANIFEST, MARKER, shardOfFolder } from './names.js';

const LOOKS_AT_ONCE = 8;

/** The backup in a folder near another, or one shard of it. */
export interface Neighbour {
  readonly part: Store;
  readonly isSibling: boolean;
}

/** How far a search goes. */
export interface Reach {
  readonly stepsUp: number;
  readonly stepsDown: number;
  /** For each step up. Siblings do not count. */
  readonly folders: number;
}

interface Place {
  readonly folder: Store;
  readonly up: number;
  readonly down: number;
}

/** The backups near a folder, the nearest first: all its siblings, and the others within reach. */
export async function* neighboursOf(named: Store, reach: Reach): AsyncGenerator<Neighbour> {
  const home = withoutLinks(named);
  const starts = startsAround(home, reach.stepsUp);
  const mostStepsDown = isAtRootOfDisk(home) ? 1 : reach.stepsDown;
  if (named.location !== home.location) starts.push({ folder: named.at('..'), up: 1, down: 0 });
  const seen = new Set([home.location, named.location, ...starts.map(({ folder }) => folder.location)]);
  let waiting = starts;
  const foldersLeft = Array.from({ length: starts.length + 1 }, () => reach.folders);
  for (let distance = 1; waiting.length > 0; distance++) {
    const due = waiting.filter(({ up, down }) => up + down === distance);
    waiting = waiting.filter(({ up, down }) => up + down > distance);
    const found: Neighbour[] = [];
    await inLanes(due, LOOKS_AT_ONCE, async ({ folder, up, down }) => {
      const names = (await folder.folders().catch(passOver)) ?? [];
      const parts = down === 0 ? [] : await partsIn(folder, names);
      for (const part of parts) found.push({ part, isSibling: up === 1 && down === 1 });
      if (parts.length > 0 || down === mostStepsDown) return;
      // Children are newer than their parents, and so mostly come later by name.
      for (const name of names.sort().reverse()) {
        const inner = folder.at(name);
        const isSibling = up === 1 && down === 0;
        if (seen.has(inner.location) || (!isSibling && --foldersLeft[up] < 0)) continue;
        seen.add(inner.location);
        waiting.push({ folder: inner, up, down: down + 1 });
      }
    });
    yield* found;
  }
}

/** The root of a machine's disk holds the whole system, so it is searched only for siblings. */
function isAtRootOfDisk({ location }: Store): boolean {
  return !isUrl(location) && depthOf(location) === 1;
}

function startsAround(home: Store, mostSteps: number): Place[] {
  const depth = depthOf(home.location);
  const stepsToTop = isUrl(home.location) || isAtRootOfDisk(home) ? depth : depth - 1;
  const starts: Place[] = [];
  for (let up = 1; up <= Math.min(stepsToTop, mostSteps); up++)
    starts.push({ folder: home.at('../'.repeat(up).slice(0, -1)), up, down: 0 });
  return starts;
}

/** The folder itself if a backup is there, finished or not, and the shards among its `subfolders`. */
export async function partsIn(folder: Store, subfolders: readonly string[]): Promise<Store[]> {
  const shards = subfolders.filter(shardOfFolder).map((name) => folder.at(name));
  for (const name of [MANIFEST, MARKER]) if (await hasFile(folder, name).catch(passOver)) return [folder, ...shards];
  return shards;
}

/** Other people's folders may be closed to this user. */
export function isClosedToUs(error: unknown): error is BackupError {
  return error instanceof BackupError && !['CONNECTION', 'INTERRUPTED'].includes(error.code);
}

function passOver(error: unknown): undefined {
  if (!isClosedToUs(error)) throw error;
}
