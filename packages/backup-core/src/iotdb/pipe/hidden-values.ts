import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import type { ServerFile, SnapshotExtent } from '../../model/server-file.js';
import type { Origin } from '../../pipeline/source.js';
import { isTreePath } from '../../selection/pattern.js';
import { someOf } from '../../util/errors.js';
import type { Warn } from '../../util/warnings.js';

const ADVICE = 'Anyone who can read the backup can recover them; convert makes a backup without them';

/** Notes in the extents, and tells the user, what a snapshot's files hold that no query of the server shows. */
export function markHiddenValues(
  { catalog, precision }: Origin,
  { files, extents }: { readonly files: readonly ServerFile[]; readonly extents: Map<string, SnapshotExtent> },
  nowMs: number,
  warn: Warn,
): void {
  const withDeletions = new Set(files.filter(({ deletions }) => deletions?.size).map(({ database }) => database));
  const ttls = new EntityTtls(catalog);
  const expired: string[] = [];
  for (const [name, extent] of extents) {
    const expiredBefore = oldestKept(ttls.of({ kind: isTreePath(name) ? 'device' : 'table', name }), nowMs, precision);
    if (extent.first >= expiredBefore) continue;
    extents.set(name, { ...extent, expiredBefore });
    expired.push(name);
  }
  if (withDeletions.size > 0)
    warn('HIDDEN_VALUES', `the files of ${someOf([...withDeletions].sort())} still hold deleted values. ${ADVICE}`);
  if (expired.length > 0)
    warn('HIDDEN_VALUES', `the files of ${someOf(expired.sort())} still hold values past their TTL. ${ADVICE}`);
}
