import { randomBytes } from 'node:crypto';
import type { Shard } from '../../selection/shard.js';
import { fingerprint } from '../../util/fingerprint.js';

/** The files of a repository, as `docs/internals/repository-format.md` describes them. A listing needs only their names. */

export const REPOSITORY_VERSION = 1;
export const PLAIN_MARKER = 'REPOSITORY.plain';
export const ENCRYPTED_MARKER = 'REPOSITORY.encrypted';
export const RECORDS = 'backups';
export const PACKS = 'packs';
export const CONTENTS = 'contents';
export const LEASES = 'running';
export const FAILURES = 'failed';
export const DAMAGE = 'damage';
export const KEYS = 'keys';
export const FOLDERS: readonly string[] = [RECORDS, PACKS, CONTENTS, LEASES, FAILURES, DAMAGE, KEYS];

/** Stands for the job of a run that failed before it knew its server, and for that of a reader or a prune. */
export const NO_JOB = 'none';

const TIME_DIGITS = 9;
const RUN = String.raw`[\da-z]{${TIME_DIGITS}}[\da-f]{10}`;
const JOB = String.raw`[\da-f]{8}-[\da-f]{8}|${NO_JOB}`;
const NUMBER = String.raw`\d{1,15}`;
export const PACK_PATTERN = String.raw`${RUN}-\d{1,9}t?`;
const PACK_FILE = new RegExp(String.raw`^(${PACK_PATTERN})(?:\.(${NUMBER}))?$`);
const ANY_RUN = new RegExp(String.raw`(?:^|_)(${RUN})(?:$|[-._])`);

/** Names one start of one job. It sorts by time, and begins the name of each pack that the run writes. */
export function newRunId(): string {
  return Date.now().toString(36).padStart(TIME_DIGITS, '0') + randomBytes(5).toString('hex');
}

export function startOfRun(run: string): number {
  return parseInt(run.slice(0, TIME_DIGITS), 36);
}

/** The run that wrote a file of this name, whole or in part. */
export function runOf(name: string): string | undefined {
  return ANY_RUN.exec(name)?.[1];
}

export function packFile(pack: string): string {
  return `${PACKS}/${pack}`;
}

export function contentsFile(pack: string): string {
  return `${CONTENTS}/${pack}`;
}

/** A pack of the index is stored a second time under this name. */
export function twinOf(pack: string): string {
  return `${pack}t`;
}

export function isTwin(pack: string): boolean {
  return pack.endsWith('t');
}

/** A pack that was trimmed has a generation after its name. */
export function parsePackFile(name: string): { readonly pack: string; readonly generation: number } | undefined {
  const match = PACK_FILE.exec(name) as (string | undefined)[] | null;
  return match?.[1] === undefined ? undefined : { pack: match[1], generation: Number(match[2] ?? 0) };
}

/** What the name of a record says: one backup, or one shard of one. */
export interface RecordName {
  readonly finishedMs: number;
  readonly startedMs: number;
  readonly id: string;
  /** A server and a selection. */
  readonly job: string;
  readonly kind: 'rows' | 'snapshot';
  readonly shard: Shard;
  /** Counts the sets of shards that were started one by one. 0 for any other backup. */
  readonly round: number;
  /** One more than that of any record of its job that was there before it. */
  readonly sequence: number;
  /** It was taken earlier, as a folder, so its sequence says nothing of its age. */
  readonly isBroughtIn: boolean;
  /** What it uses in the packs, and what it added to them. */
  readonly bytes: number;
  readonly addedBytes: number;
  readonly hasPoints: boolean;
  readonly run: string;
}

const RECORD = new RegExp(
  String.raw`^(${NUMBER})_(${NUMBER})_([\da-f]{12})_(${JOB})_(rows|snapshot)_(\d{1,4})of(\d{1,4})_(${NUMBER})_(${NUMBER})(i?)_(${NUMBER})_(${NUMBER})_([01])_(${RUN})$`,
);

export function recordFile(record: RecordName): string {
  const { finishedMs, startedMs, id, job, kind, shard, round, bytes, addedBytes, hasPoints, run } = record;
  const sequence = `${record.sequence}${record.isBroughtIn ? 'i' : ''}`;
  const fields = [
    finishedMs,
    startedMs,
    id,
    job,
    kind,
    `${shard.index}of${shard.count}`,
    round,
    sequence,
    bytes,
    addedBytes,
  ];
  return `${RECORDS}/${[...fields, Number(hasPoints), run].join('_')}`;
}

export function parseRecordName(name: string): RecordName | undefined {
  const match = RECORD.exec(name);
  if (!match) return undefined;
  const [, finished, started, id, job, kind, index, count, round, sequence, broughtIn, bytes, added, hasPoints, run] =
    match;
  return {
    finishedMs: Number(finished),
    startedMs: Number(started),
    id,
    job,
    kind: kind as RecordName['kind'],
    shard: { index: Number(index), count: Number(count) },
    round: Number(round),
    sequence: Number(sequence),
    isBroughtIn: broughtIn !== '',
    bytes: Number(bytes),
    addedBytes: Number(added),
    hasPoints: hasPoints === '1',
    run,
  };
}

/** A run that gave no backup. Its message is not kept, since that may name a device. */
export interface FailedRun {
  readonly endedMs: number;
  readonly job: string;
  /** An `ErrorCode`, BUG or KILLED. */
  readonly cause: string;
  readonly run: string;
}

const FAILURE = new RegExp(String.raw`^(${NUMBER})_(${JOB})_([A-Z]{1,20})_(${RUN})$`);

export function failureFile({ endedMs, job, cause, run }: FailedRun): string {
  return `${FAILURES}/${[endedMs, job, cause, run].join('_')}`;
}

export function parseFailure(name: string): FailedRun | undefined {
  const match = FAILURE.exec(name);
  return match ? { endedMs: Number(match[1]), job: match[2], cause: match[3], run: match[4] } : undefined;
}

export interface LeaseName {
  readonly run: string;
  readonly kind: 'backup' | 'read' | 'prune';
  readonly job: string;
}

const LEASE = new RegExp(String.raw`^(${RUN})_(backup|read|prune)_(${JOB})$`);
const BEAT = new RegExp(String.raw`^(${RUN})\.(${NUMBER})$`);

export function leaseFile({ run, kind, job }: LeaseName): string {
  return `${LEASES}/${run}_${kind}_${job}`;
}

export function parseLeaseName(name: string): LeaseName | undefined {
  const match = LEASE.exec(name);
  return match ? { run: match[1], kind: match[2] as LeaseName['kind'], job: match[3] } : undefined;
}

export function beatFile(run: string, beatMs: number): string {
  return `${LEASES}/${run}.${beatMs}`;
}

export function parseBeat(name: string): { readonly run: string; readonly beatMs: number } | undefined {
  const match = BEAT.exec(name);
  return match ? { run: match[1], beatMs: Number(match[2]) } : undefined;
}

/**
 * Names a server and a selection without giving either away: `secret` is the cluster's id, which the repository holds only
 * under its encryption.
 */
export function jobIdOf(secret: string, selection: unknown): string {
  return `${fingerprint([secret]).slice(0, 8)}-${fingerprint([secret, selection]).slice(0, 8)}`;
}

export function serverOfJob(job: string): string {
  return job.split('-')[0];
}
