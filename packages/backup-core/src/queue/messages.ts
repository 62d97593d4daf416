import { Ajv } from 'ajv';
import { type Checked, checkOptions } from '../jobs/options/check.js';
import type { OptionTable } from '../jobs/options/define.js';
import { MOST_SHARDS } from '../jobs/options/options.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS } from '../jobs/shardable.js';
import type { DoneEvent, ProgressEvent, SummaryEvent, WarningEvent } from '../pipeline/events.js';
import { type ErrorCode, usage } from '../util/errors.js';
import { fingerprint } from '../util/fingerprint.js';

/** All that passes through the queue. */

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
  /** Without a code, it is a bug. */
  readonly failure?: { readonly code?: ErrorCode; readonly message: string; readonly hint?: string };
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

const isOrder = new Ajv().compile<Order>(
  closed({
    kind: { enum: Object.keys(SHARDABLE_JOBS) },
    step: { enum: ['plan', 'check', 'shard', 'finish'] },
    subject: id,
    token: id,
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

/** Anyone who can reach the queue can write to it. */
export function checkOrder(data: unknown): Order {
  if (!isOrder(data) || data.index > data.plan.count)
    throw usage('the queue holds a job that this worker cannot read', 'Run one release on all machines.');
  return { ...data, options: checkOptions(travellingOptions(data.kind), data.options) };
}
