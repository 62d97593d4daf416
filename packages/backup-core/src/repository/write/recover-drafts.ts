import { type Entity, entityKey } from '../../model/entity.js';
import type { JobContext } from '../../pipeline/job-context.js';
import { someOf } from '../../util/errors.js';
import type { BackupJob, BackupWriter } from '../folder/backup-job.js';
import { isAbandoned } from '../folder/earlier-runs.js';
import { isReservation, isServerFile, leftoversOf, refuseTakenNames, reserve } from '../folder/own-files.js';
import { deleteOwn } from '../folder/remove.js';
import { isJournalFile } from '../journal.js';
import { structureOf } from '../structure.js';
import { describes, type Draft } from './draft.js';
import { Drafts } from './drafts.js';
import type { Schemas } from './schemas.js';

/** Keeps what an earlier run wrote as far as it is sound and the source is still declared so, and deletes the rest. */
export async function recoverDrafts(
  { store, names, header, parent }: BackupWriter,
  { origin, reservation }: BackupJob,
  schemas: Schemas,
  { signal, warn }: JobContext,
): Promise<Drafts> {
  const drafts = new Drafts(store, names);
  const leftovers = await leftoversOf(store, names, header, reservation);
  const entities = new Map<string, Entity>();
  if (drafts.hasJournal) for await (const entity of origin.entities()) entities.set(entityKey(entity), entity);
  const outdated = new Map<string, string>();
  const kept = await drafts.recover({
    isCurrent(draft) {
      // A snapshot's rows complement the server's files, and the server names those anew.
      if (header.snapshot) return false;
      const entity = entities.get(entityKey(draft));
      if (entity && isDeclaredAs(draft, entity, schemas)) return true;
      if (!entity) drafts.retiredNumbers.add(draft.number);
      if (draft.kind !== 'roster') outdated.set(entityKey(draft), draft.name);
      return false;
    },
    canBorrow: async (file) => (await parent?.canBorrow(file, signal)) ?? false,
  });
  const { stems } = reservation;
  const needed =
    typeof stems === 'number' ? { ...reservation, stems: stems + drafts.retiredNumbers.size } : reservation;
  const others = names.filter((name) => !leftovers.has(name));
  refuseTakenNames(store, others, needed);
  // The store of a snapshot's files decides about those.
  const isSpent = (name: string): boolean =>
    !kept.has(name) && !isServerFile(name) && !isJournalFile(name) && !isReservation(name);
  await deleteOwn(store, [...leftovers].filter(isSpent));
  await reserve(store, names, needed);

  const lost = [...outdated].filter(([key]) => !drafts.finished.has(key) && !drafts.unfinished.has(key));
  const changed = lost.filter(([key]) => entities.has(key)).map(([, name]) => name);
  const dropped = lost.filter(([key]) => !entities.has(key)).map(([, name]) => name);
  if (changed.length > 0)
    warn('SCHEMA_CHANGED', `declared otherwise since the earlier run, and so read again: ${someOf(changed)}`);
  if (dropped.length > 0)
    warn('SCHEMA_CHANGED', `gone from the source since the earlier run, and so left out: ${someOf(dropped)}`);
  if (kept.size > 0 && isAbandoned(Date.parse(header.started)))
    warn('OLDER_PARTS', `this export began at ${header.started}, and what it had read by then is not read again`);
  return drafts;
}

function isDeclaredAs(draft: Draft, entity: Entity, schemas: Schemas): boolean {
  if (draft.schema !== undefined) return draft.schema === schemas.fingerprintOf(entity);
  // A draft need not have a fingerprint. Then nothing ties a roster to the table that it was read with.
  if (draft.kind === 'roster') return false;
  const structure = structureOf(entity);
  return describes(draft, entity) && JSON.stringify(structure) === JSON.stringify(draft.structure ?? structure);
}
