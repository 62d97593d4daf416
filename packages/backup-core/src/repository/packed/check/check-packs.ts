import type { JobContext } from '../../../pipeline/job-context.js';
import { type ByteRanges, holdsRange } from '../../../stores/byte-ranges.js';
import { stateOfKeptKey } from '../../../stores/encryption.js';
import { inLanes } from '../../../util/async.js';
import { appendTo, shuffled, sumOf } from '../../../util/collections.js';
import { BackupError, damaged, hasCode, unlessCode } from '../../../util/errors.js';
import type { Warn } from '../../../util/warnings.js';
import { describeFaults } from '../../read/integrity.js';
import { listDamage } from '../damage-notes.js';
import { contentsFile, isTwin, KEYS, PACK_PATTERN, packFile, PACKS, type RecordName } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { packReader } from '../read/pack-reader.js';
import { forEachRecord } from '../record-reader.js';
import { UsedBytes } from '../uses.js';
import { backupsText, type Faults, replaceNotes, reportFaults } from './affected.js';
import { LostRows } from './lost-rows.js';

const CHECKS_AT_ONCE = 8;

export interface PackCheck extends JobContext {
  /** The part of the bytes to read, from 0 to 1. Every file is still seen to be there, at its length. */
  readonly sample: number;
  /** Is told of each file that was read, and may hold the next back. */
  readonly onRead: (bytes: number, ofBytes: number) => Promise<void>;
}

export interface CheckedPacks {
  readonly files: number;
  readonly storedBytes: number;
  readonly readBytes: number;
}

/** Checks the stored bytes that some backups use, each once. Needs no key, but names the lost devices and times with one. */
export async function checkPacks(
  repository: PackedRepository,
  records: readonly RecordName[],
  check: PackCheck,
): Promise<CheckedPacks> {
  const { root, files } = repository;
  const { signal } = check;
  const faults = new Map<string, BackupError>();
  const sound = new Set<string>();
  const used = new UsedBytes();
  const runsByKey = new Map<string, string[]>();
  await forEachRecord(root, records, signal, (record, body) => {
    if (body instanceof BackupError) return faults.set(record.run, body);
    used.addAll(body.uses);
    if (body.key !== undefined) appendTo(runsByKey, body.key, record.run);
    return sound.add(record.run);
  });
  const noting = (pack: string, work: () => Promise<void>): Promise<unknown> =>
    work().catch((error: unknown) =>
      hasCode(error, 'DAMAGED') ? faults.set(pack, error) : Promise.reject(error as Error),
    );

  const halfKept: string[] = [];
  for (const [key, runs] of runsByKey) {
    const state = await stateOfKeptKey(root.at(KEYS), key);
    if (state === 'copies differ') halfKept.push(key);
    for (const run of state === 'missing' ? runs : [])
      faults.set(run, damaged(`the key ${key}, which the passphrase opens, is missing from ${root.location}/${KEYS}`));
  }
  await files.list();
  const sizes = new Map<string, number>();
  const overTrimmed = new Map<string, ByteRanges>();
  await inLanes(Object.entries(used.toUses()), CHECKS_AT_ONCE, ([pack, ranges]) =>
    noting(pack, async () => {
      signal.throwIfAborted();
      const { trimmed, fileBytes } = await files.open(packFile(pack));
      if (trimmed && !holdsAll(trimmed.plain, ranges)) overTrimmed.set(pack, trimmed.plain);
      sizes.set(pack, fileBytes);
    }),
  );
  // The bytes may be those of a backup that has been pruned since its record was read.
  await forEachRecord(root, overTrimmed.size > 0 ? records : [], signal, (_, body) => {
    for (const [pack, left] of overTrimmed) {
      if (body instanceof BackupError || holdsAll(left, body.uses[pack] ?? [])) continue;
      faults.set(pack, damaged(`${root.location}/${packFile(pack)} lacks bytes that are in use`));
    }
  });
  const storedBytes = sumOf(sizes.values(), (bytes) => bytes);
  const chosen = sampleOf(sizes, check.sample * storedBytes);
  const readBytes = sumOf(chosen, ([, bytes]) => bytes);
  await inLanes(chosen, CHECKS_AT_ONCE, async ([pack, bytes]) => {
    await noting(pack, async () => {
      await files.check(packFile(pack), signal);
      sound.add(pack);
      // Without it a later backup may store the blocks again, and that is all.
      if (!isTwin(pack)) await files.check(contentsFile(pack), signal).catch(warnOfContents(check.warn));
    });
    await check.onRead(bytes, readBytes);
  });

  const notes = await listDamage(root);
  for (const subject of new Set(notes.map((note) => note.subject)))
    if (sound.has(subject) && !faults.has(subject))
      await replaceNotes(repository, notes, subject, undefined, check.warn);
  if (faults.size > 0) await failForFaults(repository, faults, check);
  if (halfKept.length > 0)
    throw damaged(
      `the two copies of the key ${halfKept[0]} in ${root.location}/${KEYS} are not the same`,
      'The next backup with the passphrase mends that.',
    );
  return { files: sizes.size, storedBytes, readBytes };
}

function holdsAll(present: ByteRanges, wanted: ByteRanges): boolean {
  return wanted.every((range) => holdsRange(present, range));
}

function sampleOf(sizes: ReadonlyMap<string, number>, bytes: number): (readonly [string, number])[] {
  let left = bytes;
  return shuffled([...sizes]).filter(([, size]) => (left -= size) + size > 0);
}

function warnOfContents(warn: Warn): (error: unknown) => void {
  return (error) => {
    if (!hasCode(error, 'DAMAGED')) throw error;
    warn('DAMAGED_FILE', `${error.message}; every backup can do without it`);
  };
}

async function failForFaults(repository: PackedRepository, faults: Faults, context: JobContext): Promise<void> {
  const lost = (await repository.canRead())
    ? new LostRows(packReader(await repository.packs()), context.signal)
    : undefined;
  const report = await reportFaults(repository, faults, context, lost?.harmful);
  lost?.warnOfAll(context.warn);
  // The others were pruned while they were checked.
  if (report.faults.length === 0) return;
  const first = describeFaults(report.faults[0].message, report.faults.length);
  const healing = 'The next backup stores that data again.';
  if (report.backups.length === 0) throw damaged(`${first}, but every backup still restores whole`, healing);
  throw damaged(
    `${first}; ${backupsText(report.backups)} ${lost ? 'will' : 'may'} not restore whole`,
    `${healing}${lost ? '' : ' With the key, verify names the devices and times.'}`,
  );
}

/** Sees that the records can be read and that their packs are there, and leaves notes if not. Reads no block. */
export async function noteWhatIsMissing(
  repository: PackedRepository,
  records: readonly RecordName[],
  context: JobContext,
): Promise<void> {
  await checkPacks(repository, records, { ...context, sample: 0, onRead: () => Promise.resolve() }).catch(
    unlessCode('DAMAGED'),
  );
}

/** After a job has failed for damage: checks the pack that its message names, and leaves a note if that bears it out. */
export async function noteDamageIn(
  repository: PackedRepository,
  { message }: Error,
  context: JobContext,
): Promise<void> {
  const pack = new RegExp(`/${PACKS}/(${PACK_PATTERN})`).exec(message)?.[1];
  if (pack === undefined) return;
  await repository.files.check(packFile(pack), context.signal).catch(async (error: unknown) => {
    if (hasCode(error, 'DAMAGED'))
      await failForFaults(repository, new Map([[pack, error]]), context).catch(unlessCode('DAMAGED'));
  });
}
