import { BackupError, type ErrorCode, type ErrorDetails } from '../util/errors.js';
import { itemsOf, type Received, structOf, thriftTextOf } from './wire/thrift.js';

/** The server's status codes that decide something here. */
export const STATUS = {
  success: 200,

  frameTooLarge: 308,
  redirect: 400,
  noSuchDatabase: 500,
  databaseExists: 501,
  seriesExists: 503,
  aliasExists: 505,
  illegalPath: 509,
  templateInUse: 515,
  noSuchTable: 550,
  tableExists: 551,
  columnExists: 552,
  outsideTtl: 607,
  syntax: 700,
  semantic: 701,
  queryKilled: 715,
  wrongPassword: 801,
  notLoggedIn: 802,
  noPermission: 803,
  noSuchUser: 804,
  loginLocked: 822,
} as const;

/** The refusals that pass by themselves, whatever the statement. The numbers are those of `TSStatusCode`. */
const PASSING = new Set([
  // Another task is changing the same thing.
  304,
  // The server is starting or stopping, or cannot write for now.
  600, 602, 606, 610, 611, 802, 1110,
  // It lacks the memory or the time for a query, or has dropped it.
  709, 712, 714, 715, 717, 719, 720,
  // A node is out of reach, or the cluster is electing a leader or making a region.
  306, 535, 536, 713, 721, 722, 723, 901, 904, 905, 906, 907, 1003, 1007, 1010, 1012, 1014, 1103, 2206, 2207,
  // The user's quota is spent for the moment.
  1701, 1702, 1703, 1704, 1705, 1706, 1707, 1708,
]);
const BUSY = new Set([304, 606, 1701, 1702, 1703, 1704, 1705, 1706, 1708]);
const OUT_OF_MEMORY = new Set([709, 719, 1707]);
/** These wrap passing and permanent faults alike, so the message decides. */
const VAGUE = new Set([301, 305, 507, 601, 603, 605, 708]);
/** Of those, the ones that the server repeats itself when it meets them, and its internal error. */
const WORTH_A_REPEAT = new Set([305, 605, 708]);
const PASSING_WORDS =
  /connect|timed? ?out|not ready|unavailable|interrupted|leader|shut ?down|rejected|replica|dispatch|aborted|read-only|not enough memory|no detailed failure/i;
const LOGIN_REFUSALS = new Set<number>([STATUS.wrongPassword, STATUS.noSuchUser, STATUS.loginLocked]);
/** Dropping `root.a` makes a DataNode forget the templates under `root.ab` too, since it compares the paths as text. */
const LOST_TEMPLATE = /getTemplate\(int\)" is null/;
const LOST_TEMPLATE_HINT =
  'A DataNode has lost track of a device template, as it does when a database of a similar name is dropped. ' +
  'Restart the DataNodes, and run the job again.';
const READ_ONLY = /system is read-only|read-?only mode/i;
/** Where it has no region yet, a read-only server says no more than this. */
const NO_DATA_NODE = /DataNode is not enough/;
const READ_ONLY_HINT =
  'A DataNode turns read-only when told to, when its disk is nearly full, or after a fault of that disk. ' +
  'Look at "show datanodes", free the disk if need be, run "set system to running", and run the job again.';
const LOG_HINT = "The DataNode's logs/log_datanode_all.log may say more.";
/** Of a long message. The server begins with what it was doing, often a whole statement, and ends with the reason. */
const [KEPT_START, KEPT_END] = [150, 350];

export interface Failure {
  readonly code: number;
  readonly message: string;
  /** In a request of several parts: which one failed. */
  readonly part: number;
  /** A server that is stopping asks this of any failure, but so does one that is read-only. Older ones do not say. */
  readonly asksForRepeat?: boolean | undefined;
}

/** The server answered, and said no. */
export class ServerError extends BackupError {
  constructor(readonly failures: readonly Failure[]) {
    super(...describe(failures));
  }

  /** Whether every failure has one of these codes. */
  is(...codes: number[]): boolean {
    return this.failures.every((failure) => codes.includes(failure.code));
  }

  get isPassing(): boolean {
    return this.failures.every(isPassing);
  }

  /** Whether a few more tries are in order, though the refusal may well be for good. */
  get mayPass(): boolean {
    return this.failures.every((failure) => isPassing(failure) || mayPass(failure));
  }

  /** Whether the server is well, and only has too much to do. */
  get isBusy(): boolean {
    return this.isOutOfMemory || this.failures.every(({ code }) => BUSY.has(code));
  }

  get isOutOfMemory(): boolean {
    return this.failures.some(({ code, message }) => OUT_OF_MEMORY.has(code) || /enough memory/i.test(message));
  }
}

function describe(failures: readonly Failure[]): [ErrorCode, string, ErrorDetails] {
  const [{ code, message }] = failures;
  const brief = shortened(message) || 'it gave no reason';
  if (LOGIN_REFUSALS.has(code))
    return ['ACCESS', `the server refused the login: ${brief}`, { hint: 'Check -u and the password.' }];
  if (code === STATUS.noPermission) {
    return ['ACCESS', `the server refused: ${brief}`, { hint: 'Grant that privilege, or use another user.' }];
  }
  const cause = NO_DATA_NODE.test(message) ? 'too many of its DataNodes are read-only or down: ' : '';
  return [
    failures.every(isPassing) ? 'CONNECTION' : 'REFUSED',
    `the server refused (${code}): ${cause}${brief}`,
    { hint: hintFor(message) },
  ];
}

function shortened(message: string): string {
  const line = message.replace(/\s+/g, ' ').replace(/[. ]{1,3}$/, '');
  return line.length <= KEPT_START + KEPT_END ? line : `${line.slice(0, KEPT_START)} … ${line.slice(-KEPT_END)}`;
}

function hintFor(message: string): string {
  if (LOST_TEMPLATE.test(message)) return LOST_TEMPLATE_HINT;
  return READ_ONLY.test(message) || NO_DATA_NODE.test(message) ? READ_ONLY_HINT : LOG_HINT;
}

function isPassing({ code, message, asksForRepeat }: Failure): boolean {
  if (!VAGUE.has(code)) return PASSING.has(code);
  // A stopping server interrupts its threads, and that exception has no message.
  if (message === '') return asksForRepeat !== false;
  // The server quotes the statement, whose names are the user's words and not its own.
  return PASSING_WORDS.test(message.replace(/".*"\. execute|root\.\S+/gs, ''));
}

function mayPass({ code, message, asksForRepeat }: Failure): boolean {
  return WORTH_A_REPEAT.has(code) || (VAGUE.has(code) && (message === '' || asksForRepeat === true));
}

export function isStatus(error: unknown, ...codes: number[]): error is ServerError {
  return error instanceof ServerError && error.is(...codes);
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof ServerError && error.isOutOfMemory;
}

/** Waits for a request, taking refusals with these codes as success: "it exists", usually. */
export async function tolerating(request: Promise<unknown>, ...codes: number[]): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (!isStatus(error, ...codes)) throw error;
  }
}

/** For `catch`: gives an answer in place of a refusal that will not pass. */
export function ifRefused<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ServerError && !error.isPassing) return answer;
    throw error;
  };
}

/** Throws unless a status, and each of its parts, is a success. */
export function checkStatus(status: Received | undefined): void {
  const failures = failuresOf(status, 0, true);
  if (failures.length > 0) throw new ServerError(failures);
}

function failuresOf(received: Received | undefined, part: number, isTop: boolean): Failure[] {
  const status = structOf(received);
  const code = Number(status[1]);
  const inner = itemsOf(status[3]).flatMap((each, index) => failuresOf(each, isTop ? index : part, false));
  if (inner.length > 0 || code === STATUS.success || code === STATUS.redirect) return inner;
  const asksForRepeat = typeof status[5] === 'boolean' ? status[5] : undefined;
  return [{ code, message: thriftTextOf(status[2]), part, asksForRepeat }];
}
