import { type Checked, checkOptions } from '../jobs/options/check.js';
import type { OptionTable } from '../jobs/options/define.js';
import { MOST_SHARDS } from '../jobs/options/groups.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS } from '../jobs/shardable.js';
import type { DoneEvent, ProgressEvent, SummaryEvent, WarningEvent } from '../pipeline/events.js';
import type { Outcome } from '../pipeline/sink.js';
import { decryptMessage, encryptMessage } from '../stores/age/messages.js';
import { type Identity, parseRecipient } from '../stores/age/x25519.js';
import { type ErrorCode, usage } from '../util/errors.js';
import { fingerprint } from '../util/fingerprint.js';
import { faultFinder } from '../util/json-schema.js';

/** All that passes through the queue. */

const ONE_RELEASE = 'Run one release on all machines.';

/** What a job would touch. A worker checks each against what it was started for. */
export interface Places {
  /** Each node as `host:port`. Absent for the worker's own. */
  readonly server?: readonly string[];
  readonly target?: readonly string[];
  readonly folder?: string;
  readonly since?: string;
  readonly status?: string;
  readonly errorOutput?: string;
  /** A fingerprint of its URL. */
  readonly s3Endpoint?: string;
}

/** What all the shards of a job must agree on. */
export interface Plan {
  readonly run: number;
  readonly count: number;
  readonly nowMs: number;
  /** As in a `WorkerRun`. */
  readonly isBegunByHand?: boolean | undefined;
  /** What `encryptionOf` must give for the worker's keys. */
  readonly encryption?: string;
}

/**
 * One queue job. A whole job is one `plan`, a `check` of each shard if it writes to a server, each `shard`, and one
 * `finish` if it writes a backup.
 */
export interface Order {
  readonly kind: JobKind;
  readonly step: 'plan' | 'check' | 'shard' | 'finish';
  /** The work is wanted for as long as this subject is leased to this token. */
  readonly subject: string;
  readonly token: string;
  /** The public key that reports and the reply are sealed to. Its private key never leaves the submitter. */
  readonly replyKey: string;
  readonly options: Checked<AnyJobOptions>;
  readonly places: Places;
  readonly plan: Plan;
  /** Whether the user chose the plan's count. */
  readonly isCountFixed: boolean;
  /** Whether the plan's `nowMs` is that of an earlier run. */
  readonly isNowFixed: boolean;
  readonly index: number;
}

export interface WorkerReport {
  readonly progress?: ProgressEvent | undefined;
  readonly events: readonly (DoneEvent | WarningEvent)[];
}

export interface Reply {
  readonly plan?: Plan;
  readonly summary?: SummaryEvent;
  /** Of a `finish`. */
  readonly outcome?: Outcome;
  /** Without a code, it is a bug. */
  readonly failure?: { readonly code?: ErrorCode; readonly message: string; readonly hint?: string };
}

/** A report or a reply as the queue holds it: an age file, in Base64. They name devices and tables, and quote values. */
export function sealMessage(replyKey: string, message: WorkerReport | Reply): string {
  return encryptMessage(replyKey, Buffer.from(JSON.stringify(message))).toString('base64');
}

/** A worker that cannot read its order answers with something else than a sealed message. */
export function openMessage(identity: Identity, sealed: unknown): unknown {
  if (typeof sealed !== 'string') throw usage('a worker cannot read this job', ONE_RELEASE);
  return JSON.parse(decryptMessage(identity, Buffer.from(sealed, 'base64'), "a worker's message").toString());
}

/** The options that travel: those that say what to do, and not where, as whom or with which key. */
export function travellingOptions(kind: JobKind): OptionTable {
  const table: OptionTable = SHARDABLE_JOBS[kind].options;
  return Object.fromEntries(Object.entries(table).filter(([, { isLocal }]) => !isLocal));
}

/** Tells one way of encrypting from another, and gives no key away. */
export function encryptionOf(encryptTo: readonly string[], hasPassphrase: boolean, hasIdentity: boolean): string {
  const isChosen = encryptTo.length > 0 || hasPassphrase;
  return fingerprint(isChosen ? [encryptTo.toSorted(), hasPassphrase] : hasIdentity);
}

const closed = (properties: object, required: readonly string[] = Object.keys(properties)): object => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const text = { type: 'string', maxLength: 4096 };
const nodes = { type: 'array', items: text, minItems: 1 };
const id = { type: 'string', pattern: '^[\\da-f-]{1,64}$' };
const instant = { type: 'integer', minimum: 0, maximum: 1e14 };
const shard = { type: 'integer', minimum: 1, maximum: MOST_SHARDS };

const faultOfOrder = faultFinder(
  closed({
    kind: { enum: Object.keys(SHARDABLE_JOBS) },
    step: { enum: ['plan', 'check', 'shard', 'finish'] },
    subject: id,
    token: id,
    replyKey: text,
    options: { type: 'object' },
    places: closed(
      { server: nodes, target: nodes, folder: text, since: text, status: text, errorOutput: text, s3Endpoint: id },
      [],
    ),
    plan: closed({ run: instant, count: shard, nowMs: instant, isBegunByHand: { type: 'boolean' }, encryption: id }, [
      'run',
      'count',
      'nowMs',
    ]),
    isCountFixed: { type: 'boolean' },
    isNowFixed: { type: 'boolean' },
    index: shard,
  }),
);

function isOrder(data: unknown): data is Order {
  return faultOfOrder(data) === undefined;
}

/** Where the answer to an order goes, even if the rest of it is refused. Undefined if it names no key that works. */
export function replyKeyOf(data: unknown): string | undefined {
  const key = (data as Partial<Order> | null)?.replyKey;
  if (typeof key !== 'string') return undefined;
  try {
    parseRecipient(key, 1);
    return key;
  } catch {
    return undefined;
  }
}

/** Anyone who can reach the queue can write to it. */
export function checkOrder(data: unknown): Order {
  if (!isOrder(data) || replyKeyOf(data) === undefined || data.index > data.plan.count)
    throw usage('the queue holds a job that this worker cannot read', ONE_RELEASE);
  return { ...data, options: checkOptions(travellingOptions(data.kind), data.options) };
}
