import type { ServerFile } from '../../repository/manifest.js';
import { oldestKept } from '../compare/ttl.js';
import { definedName } from '../../catalog/catalog.js';
import { FOREVER, TtlRules } from '../../catalog/catalog-paths.js';
import type { Extent } from '../../model/entity.js';
import { someOf } from '../../util/errors.js';
import type { Origin } from '../../pipeline/source.js';

const ADVICE = 'Anyone who can read the backup can recover them; an export without --snapshot leaves them out';

/** Says what a snapshot's files hold that no query of the server shows. */
export function hiddenValueNotices(
  { catalog, precision }: Origin,
  files: readonly ServerFile[],
  extents: ReadonlyMap<string, Extent>,
  nowMs: number,
): string[] {
  const withDeletions = new Set(files.filter(({ deletions }) => deletions?.size).map(({ database }) => database));
  const rules = TtlRules.of(catalog.ttlRules);
  const ofTables = new Map(catalog.tables?.map((table) => [definedName(table), table.ttl ?? FOREVER]));
  const expired: string[] = [];
  for (const [name, { first }] of extents) {
    const ttl = ofTables.get(name) ?? rules.inForce(name);
    if (first < oldestKept(ttl, nowMs, precision)) expired.push(name);
  }
  const notices: string[] = [];
  if (withDeletions.size > 0)
    notices.push(`the files of ${someOf([...withDeletions].sort())} still hold deleted values. ${ADVICE}`);
  if (expired.length > 0)
    notices.push(`the files of ${someOf(expired.sort())} still hold values past their TTL. ${ADVICE}`);
  return notices;
}
