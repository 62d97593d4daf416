import { choiceOf, requireChoice } from '../jobs/job.js';
import { listeningFlagIn } from '../jobs/listening.js';
import { type Checked, checkOptions, only } from '../jobs/options/check.js';
import { MOST_SHARDS } from '../jobs/options/groups.js';
import { noRepository } from '../jobs/repository/open-repository.js';
import { rulesOf } from '../jobs/repository/prune.js';
import { type AnyJobOptions, type JobKind, SHARDABLE_JOBS, writesBackup } from '../jobs/shardable.js';
import { mayBeTar } from '../jobs/tar-target.js';
import type { Emit } from '../pipeline/events.js';
import { shardsOf } from '../selection/shard.js';
import { inLanes } from '../util/async.js';
import { isPipe } from '../stores/pipes.js';
import { BackupError, hasCode, interrupted, refused, usage } from '../util/errors.js';
import { fingerprint } from '../util/fingerprint.js';
import { parseRate } from '../util/rate.js';
import { Dispatcher } from './dispatcher.js';
import { LeaseRegistry } from './lease-registry.js';
import { encryptionOf, type Order, travellingOptions } from './messages.js';
import { placesOf } from './places.js';
import { ShardEvents } from './shard-events.js';

const LEAST_SHARDS = 8;
const SHARDS_A_WORKER = 2;
const DEFAULT_PATIENCE_SECONDS = 30;
const PROGRESS_EVERY_MS = 250;

type Options = Checked<AnyJobOptions>;
type Refusals = Map<number, BackupError>;
type Request = Pick<Order, 'kind' | 'subject' | 'options' | 'places'>;

/** Hands a job to workers and follows it. It opens nothing but the queue, so it needs no login and no key. */
export async function submit(kind: JobKind, given: AnyJobOptions, emit: Emit, signal: AbortSignal): Promise<void> {
  const options = checkOptions(SHARDABLE_JOBS[kind].options, given);
  const request = requestOf(kind, options);
  const registry = await LeaseRegistry.open(options.queue ?? '');
  const events = new ShardEvents(emit);
  const dispatcher = new Dispatcher(
    registry,
    request.subject,
    (options.retryFor ?? DEFAULT_PATIENCE_SECONDS) * 1000,
    events,
  );
  const interrupt = (): void => dispatcher.stop(interrupted());
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) interrupt();
  try {
    await dispatcher.begin();
    await dispatcher.unlessStopped(runSteps(request, options, registry, dispatcher, events));
  } finally {
    signal.removeEventListener('abort', interrupt);
    await dispatcher.close();
    registry.close();
  }
  events.summarise();
}

function requestOf(kind: JobKind, given: Options): Request {
  const { where, timeZone } = given;
  if (given.shard !== undefined) throw usage('--shard does not go with --queue', 'Say how many shards with --shards.');
  const listeningFlag = listeningFlagIn(given);
  if (listeningFlag) throw usage(`${listeningFlag} does not go with --queue`, 'Give it to each worker.');

  if ((given.s3StorageClass ?? given.s3Sse ?? given.s3SseKey) !== undefined)
    throw usage('--s3-storage-class, --s3-sse and --s3-sse-key do not go with --queue', 'Give them to each worker.');

  if (given.from !== undefined)
    throw usage('--from does not go with --queue', 'Bring a folder in on one machine, or with --shard on several.');
  if (kind === 'backup' && !given.repo) throw noRepository();
  if (kind !== 'copy' && !(given.repo ?? given.folder))
    throw usage('no folder was given', 'Give -f the folder of the backup.');

  if (kind === 'import' && isPipe(given.folder))
    throw usage(
      'workers cannot read standard input or a pipe',
      'Leave out --queue, or give -f a file that they reach.',
    );

  if (kind === 'export' && mayBeTar(given.folder))
    throw usage('workers cannot write one tar', 'Leave out --queue, or write a folder: end its name in /.');

  if (kind !== 'import') requireChoice(given);
  rulesOf(given);
  if (given.maxRate !== undefined) parseRate(given.maxRate);
  const options = only(travellingOptions(kind), given);
  // Dates mean the same on every worker.
  const zone = (where !== undefined || kind === 'import') && {
    timeZone: timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const places = placesOf(given);

  const subject = kind === 'export' ? places.folder : [places.folder, places.server, places.target, choiceOf(options)];
  return { kind, subject: fingerprint([kind, subject]), options: { ...options, ...zone }, places };
}

async function runSteps(
  request: Request,
  options: Options,
  registry: LeaseRegistry,
  dispatcher: Dispatcher,
  events: ShardEvents,
): Promise<void> {
  const { dryRun, maxRate, errorOutput } = options;
  const first = await planOrder(request, options, registry, dispatcher);
  const { plan = first.plan } = await dispatcher.send(first);
  if (!dryRun && !writesBackup(request.kind)) await registry.remember(request.subject, plan);
  const indexes = shardsOf(plan).map(({ index }) => index);
  // A rate is shared out, so no more shards may run at once than it was divided by.
  const lanes = maxRate === undefined ? plan.count : Math.max(1, Math.min(plan.count, await registry.countWorkers()));
  const order = { ...first, plan, options: { ...first.options, maxRate: maxRate && divideRate(maxRate, lanes) } };
  /** Gives the shards that were refused, if that is not to stop the others. */
  const runAll = async (step: Order['step'], atOnce: number, goesOn: boolean): Promise<Refusals> => {
    const refusals: Refusals = new Map();
    await inLanes(indexes, atOnce, async (index) => {
      try {
        const { summary } = await dispatcher.send({ ...order, step, index });
        if (summary && (step === 'shard' || dryRun)) events.finished(index, summary);
      } catch (error) {
        if (goesOn && hasCode(error, 'REFUSED')) return void refusals.set(index, error);
        dispatcher.stop(error);
        throw error;
      }
    });
    return refusals;
  };
  const ticker = setInterval(() => events.progress(plan.count), PROGRESS_EVERY_MS);
  try {
    if (dryRun || !writesBackup(request.kind)) await runAll('check', plan.count, false);
    if (dryRun) return;
    const refusals = await runAll('shard', lanes, errorOutput !== undefined);
    if (writesBackup(request.kind)) events.outcome = (await dispatcher.send({ ...order, step: 'finish' })).outcome;
    for (const { message } of refusals.values())
      throw refused(
        `${refusals.size} of ${plan.count} shards were not stored whole; in one, ${message}`,
        `The rows that were set aside are in ${String(request.places.errorOutput)}. Mend them, after age -d if the source is encrypted, and import them.`,
      );
  } finally {
    clearInterval(ticker);
  }
  await registry.forget(request.subject);
}

async function planOrder(
  request: Request,
  options: Options,
  registry: LeaseRegistry,
  { token, replyKey }: Dispatcher,
): Promise<Order> {
  const { encryptTo = [], passphrase, passphraseFile, identity = [], shards, resume = false, dryRun } = options;
  const hasPassphrase = (passphrase ?? passphraseFile) !== undefined;
  const hasKeys = hasPassphrase || encryptTo.length + identity.length > 0;
  const encryption = hasKeys ? encryptionOf(encryptTo, hasPassphrase, identity.length > 0) : undefined;
  // An export finds its earlier run in the folder.
  const earlier = resume && !dryRun && !writesBackup(request.kind) ? await registry.recall(request.subject) : undefined;
  const count =
    shards ?? Math.min(MOST_SHARDS, Math.max(LEAST_SHARDS, SHARDS_A_WORKER * (await registry.countWorkers())));
  const plan = { run: Date.now(), nowMs: Date.now(), ...earlier, count, encryption };
  return {
    ...request,
    step: 'plan',
    token,
    replyKey,
    plan,
    isCountFixed: shards !== undefined,
    isNowFixed: earlier !== undefined,
    index: 1,
  };
}

function divideRate(rate: string | number, parts: number): string {
  const { unit, perSecond } = parseRate(rate);
  return `${Math.ceil(perSecond / parts)}${unit === 'bytes' ? 'B' : ''}`;
}
