import type { JobContext } from '../../../pipeline/job-context.js';
import { ALL_BYTES, type ByteRanges, bytesIn, commonRanges } from '../../../stores/byte-ranges.js';
import { storedRangesOf } from '../../../stores/encryption.js';
import type { Store } from '../../../stores/store.js';
import { allDone, inLanes } from '../../../util/async.js';
import { sumOf } from '../../../util/collections.js';
import { BackupError, hasCode, unlessCode } from '../../../util/errors.js';
import type { Warn } from '../../../util/warnings.js';
import type { Lease } from '../leases.js';
import { CONTENTS, contentsFile, packFile, parsePackFile } from '../names.js';
import { type PackFooter, type StoredPack, storedRangesIn } from '../pack-footer.js';
import type { PackedRepository } from '../packed-repository.js';
import { listParsed } from '../records.js';
import { Needs } from './needs.js';
import { takePruneLease } from './prune-lease.js';

/** A pack is written again only if that frees this much of it. */
const LEAST_FREED_PART = 0.2;
const LEAST_FREED_BYTES = 1024;
const AT_ONCE = 8;
const TRIMS_AT_ONCE = 2;

interface Change {
  /** What goes as it is. */
  readonly files: readonly string[];
  /** The pack that goes too, once the rest of it is written again. */
  readonly trim?: { readonly pack: StoredPack; readonly trimmed: NonNullable<PackFooter['trimmed']> } | undefined;
}

export interface Freeing extends JobContext {
  /** Only in a dry run: the runs whose records and leases would be gone. */
  readonly wouldRemove?: ReadonlySet<string> | undefined;
}

/** Deletes the packs that nothing needs, and trims those of which much is unused. Gives the bytes freed. */
export async function freeSpace(repository: PackedRepository, freeing: Freeing): Promise<number> {
  const { root } = repository;
  const { signal, wouldRemove } = freeing;
  // Listed first, so that each of them has a run whose lease or record is then seen, if it has either.
  const before = await listPackFiles(repository);
  const needs = new Needs(root, wouldRemove ?? new Set());
  await needs.look(signal);
  const planned = await planChanges(repository, before, needs, signal);
  if (wouldRemove) return estimate(root, planned.values());
  if (planned.size === 0) return 0;

  const lease = await takePruneLease(
    root,
    Object.fromEntries([...planned.keys()].map((pack) => [pack, needs.of(pack) ?? []])),
    freeing,
  );
  try {
    // A backup that takes its lease after this second look sees ours, and keeps off what it names.
    await needs.look(signal);
    const now = [...(await listPackFiles(repository))].filter(([pack]) => planned.has(pack));
    const changes = [...(await planChanges(repository, new Map(now), needs, signal)).values()];
    const remove = (file: string): Promise<number> => removeUnderLease(root, file, lease, signal);
    let freed = 0;
    // These come first, since they make the room that trimming needs.
    await inLanes(changes, AT_ONCE, async ({ files }) => {
      for (const file of files) {
        const bytes = await remove(file);
        freed += bytes;
      }
    });
    // A generation that comes back after a power cut must not come before a new one.
    await root.sync();
    await inLanes(
      changes.flatMap(({ trim }) => trim ?? []),
      TRIMS_AT_ONCE,
      async ({ pack, trimmed }) => {
        const written = await repository.files.trim(pack, trimmed, signal).catch(warnOfTrim(freeing.warn));
        const bytes = written === undefined ? 0 : (await remove(pack.file)) - written;
        freed += bytes;
      },
    );
    await root.sync();
    return freed;
  } finally {
    await lease.release();
  }
}

interface PackAndContents {
  readonly generations: readonly string[];
  readonly hasContents: boolean;
}

async function listPackFiles({ root, files }: PackedRepository): Promise<Map<string, PackAndContents>> {
  const contents = new Set((await listParsed(root, CONTENTS, parsePackFile)).map(({ pack }) => pack));
  const listing = await files.list();
  const packs = new Set([...listing.keys(), ...contents]);
  return new Map(
    [...packs].map((pack) => [pack, { generations: listing.get(pack) ?? [], hasContents: contents.has(pack) }]),
  );
}

async function planChanges(
  repository: PackedRepository,
  packs: ReadonlyMap<string, PackAndContents>,
  needs: Needs,
  signal: AbortSignal,
): Promise<Map<string, Change>> {
  const changes = new Map<string, Change>();
  await inLanes(packs, AT_ONCE, async ([pack, { generations, hasContents }]) => {
    signal.throwIfAborted();
    const needed = needs.of(pack);
    // Later generations go first: none may be left to stand in for a pack that is gone.
    const unfinished = generations.slice(1).reverse();
    if (!needed)
      return changes.set(pack, { files: [...generations.toReversed(), ...(hasContents ? [contentsFile(pack)] : [])] });
    // What is damaged is left for verify to name.
    const trim = await planTrim(repository, pack, needed).catch(unlessCode('DAMAGED'));
    return (trim ?? unfinished.length > 0) && changes.set(pack, { files: unfinished, trim });
  });
  return changes;
}

async function planTrim(
  { files, isEncrypted }: PackedRepository,
  name: string,
  needed: ByteRanges,
): Promise<Change['trim']> {
  if (bytesIn(needed) === bytesIn(ALL_BYTES)) return undefined;
  const pack = await files.open(packFile(name));
  const present = storedRangesIn(pack);
  const isWorthIt = (kept: ByteRanges): boolean =>
    bytesIn(present) - bytesIn(kept) >= Math.max(LEAST_FREED_BYTES, LEAST_FREED_PART * pack.fileBytes);
  const plain = commonRanges(needed, pack.trimmed?.plain ?? ALL_BYTES);
  if (!isWorthIt(plain)) return undefined;
  const stored = commonRanges(present, isEncrypted ? await storedRangesOf(files.store, pack.name, plain) : plain);
  return isWorthIt(stored) ? { pack, trimmed: { stored, plain } } : undefined;
}

async function estimate(root: Store, changes: Iterable<Change>): Promise<number> {
  let freed = 0;
  await inLanes(changes, AT_ONCE, async ({ files, trim }) => {
    const sizes = await allDone(files.map((file) => root.size(file)));
    freed +=
      sumOf(sizes, (size) => size ?? 0) +
      (trim ? bytesIn(storedRangesIn(trim.pack)) - bytesIn(trim.trimmed.stored) : 0);
  });
  return freed;
}

async function removeUnderLease(root: Store, file: string, lease: Lease, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const size = await root.size(file);
  if (!(await lease.isHeld()))
    throw new BackupError('STORAGE', 'another prune took this one for dead, since it was silent for too long', {
      hint: 'Prune again.',
    });
  await root.delete(file);
  return size ?? 0;
}

function warnOfTrim(warn: Warn): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, 'DAMAGED') && !hasCode(error, 'STORAGE')) throw error;
    warn(
      error.code === 'DAMAGED' ? 'DAMAGED_FILE' : 'NO_EFFECT',
      `${error.message}, so the unused part of that pack stays`,
    );
  };
}
