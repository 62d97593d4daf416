import { sharesOf } from '../repository/folder/shards.js';
import { inLanes } from '../util/async.js';
import { BackupError, hasCode, refused, usage } from '../util/errors.js';
import { parseRate } from '../util/rate.js';
import { fingerprint } from '../pipeline/source.js';
import { type Checked, checkOptions, only } from '../jobs/options/check.js';
import { RENAMING, SELECTION, SNAPSHOT } from '../jobs/options/options.js';
import { requireChoice } from '../jobs/transfers.js';
import { Board } from './lease-registry.js';
import { Dispatcher } from './dispatcher.js';
import type { Emit } from './jobs.js';
import { encryptionOf, type Order, travellingOptions } from './messages.js';
import { type AnyJobOptions, JOB_TABLES, type JobKind, MOST_SHARDS } from './options.js';
import { placesOf } from './places.js';
import { Totals } from './shard-events.js';

const LEAST_SHARDS = 8;
const SHARDS_A_WORKER = 2;
const DEFAULT_PATIENCE_SECONDS = 30;
const PROGRESS_EVERY_MS = 250;

type Options = Checked<AnyJobOptions>;
type Refusals = Map<number, BackupError>;
type Request = Pick<Order, 'kind' | 'subject' | 'options' | 'places'>;

/** Hands a job to workers and follows it. It opens nothing but the queue, so it needs no login and no key. */
export async function submit(kind: JobKind, given: AnyJobOptions, emit: Emit, signal: AbortSignal): Promise<void> {
  const options = checkOptions(JOB_TABLES[kind], given);
  const request = requestOf(kind, options);
  const board = await Board.open(options.queue ?? '');
  const totals = new Totals(emit);
  const dispatcher = new Dispatcher(
    board,
    request.subject,
    (options.retryFor ?? DEFAULT_PATIENCE_SECONDS) * 1000,
    totals,
  );
  const interrupt = (): void =>
    dispatcher.stop(
      new BackupError('INTERRUPTED', 'the job was interrupted', {
        hint: 'The same command with --resume finishes it.',
      }),
    );
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) interrupt();
  try {
    await dispatcher.begin();
    await dispatcher.unlessStopped(runSteps(request, options, board, dispatcher, totals));
  } finally {
    signal.removeEventListener('abort', interrupt);
    await dispatcher.close();
    board.close();
  }
  totals.summarise();
}

function requestOf(kind: JobKind, given: Options): Request {
  const { where, timeZone } = given;
  if (given.shard !== undefined) throw usage('--shard does not go with --queue', 'Say how many shares with --shards.');
  if (Object.values(only(SNAPSHOT, given)).some(Boolean))
    throw usage('a snapshot cannot be shared out among workers', 'Leave out --snapshot or --queue.');
  if (kind !== 'copy' && !given.folder) throw usage('no folder was given', 'Give -f the folder of the backup.');
  if (kind !== 'import') requireChoice(given);
  if (given.maxRate !== undefined) parseRate(given.maxRate);
  const options = only(travellingOptions(kind), given);
  // Dates mean the same on every worker.
  const zone = (where !== undefined || kind === 'import') && {
    timeZone: timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const places = placesOf(given);
  const choice = Object.entries(only({ ...SELECTION, ...RENAMING }, options)).sort();
  const subject = kind === 'export' ? places.folder : [places.folder, places.server, places.target, choice];
  return { kind, subject: fingerprint([kind, subject]), options: { ...options, ...zone }, places };
}

async function runSteps(
  request: Request,
  options: Options,
  board: Board,
  dispatcher: Dispatcher,
  totals: Totals,
): Promise<void> {
  const { dryRun, maxRate, errorOutput } = options;
  const first = await planOrder(request, options, board, dispatcher.token);
  const { plan = first.plan } = await dispatcher.send(first);
  const indexes = sharesOf(plan).map(({ index }) => index);
  // A rate is shared out, so no more shares may run at once than it was divided by.
  const lanes = maxRate === undefined ? plan.count : Math.max(1, Math.min(plan.count, await board.countWorkers()));
  const order = { ...first, plan, options: { ...first.options, maxRate: maxRate && divideRate(maxRate, lanes) } };
  /** Gives the shares that were refused, if that is not to stop the others. */
  const runAll = async (step: Order['step'], atOnce: number, goesOn: boolean): Promise<Refusals> => {
    const refusals: Refusals = new Map();
    await inLanes(indexes, atOnce, async (index) => {
      try {
        const { summary } = await dispatcher.send({ ...order, step, index });
        if (summary && (step === 'share' || dryRun)) totals.finished(index, summary);
      } catch (error) {
        if (goesOn && hasCode(error, 'REFUSED')) return void refusals.set(index, error);
        dispatcher.stop(error);
        throw error;
      }
    });
    return refusals;
  };
  const ticker = setInterval(() => totals.progress(plan.count), PROGRESS_EVERY_MS);
  try {
    if (dryRun || request.kind !== 'export') await runAll('check', plan.count, false);
    if (dryRun) return;
    const refusals = await runAll('share', lanes, errorOutput !== undefined);
    if (request.kind === 'export') await dispatcher.send({ ...order, step: 'finish' });
    for (const { message } of refusals.values())
      throw refused(
        `${refusals.size} of ${plan.count} shares were not stored whole; in one, ${message}`,
        `The rows that were set aside are in ${String(request.places.errorOutput)}. Mend them and import that folder.`,
      );
  } finally {
    clearInterval(ticker);
  }
  await board.forget(request.subject);
}

async function planOrder(request: Request, options: Options, board: Board, token: string): Promise<Order> {
  const { encryptTo = [], passphrase, passphraseFile, identity = [], shards, resume = false, dryRun } = options;
  const hasPassphrase = (passphrase ?? passphraseFile) !== undefined;
  const hasKeys = hasPassphrase || encryptTo.length + identity.length > 0;
  const encryption = hasKeys ? encryptionOf(encryptTo, hasPassphrase, identity.length > 0) : undefined;
  // An export finds its earlier run in the folder.
  const nowMs = dryRun || request.kind === 'export' ? Date.now() : await board.startOf(request.subject, resume);
  const count = shards ?? Math.min(MOST_SHARDS, Math.max(LEAST_SHARDS, SHARDS_A_WORKER * (await board.countWorkers())));
  const plan = { run: nowMs, count, nowMs, encryption };
  return { ...request, step: 'plan', token, plan, isCountFixed: shards !== undefined, index: 1 };
}

function divideRate(rate: string | number, parts: number): string {
  const { unit, perSecond } = parseRate(rate);
  return `${Math.ceil(perSecond / parts)}${unit === 'bytes' ? 'B' : ''}`;
}
