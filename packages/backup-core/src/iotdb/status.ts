import { BackupError, type ErrorCode, type ErrorDetails } from '../model/errors.js';
import { itemsOf, type Received, structOf, textOf } from './wire/thrift.js';

/** The server's status codes that decide something here. */
export const STATUS = {
  success: 200,
  statementFailed: 301,
  severalErrors: 302,
  internalError: 305,
  frameTooLarge: 308,
  redirect: 400,
  noSuchDatabase: 500,
  databaseExists: 501,
  seriesExists: 503,
  aliasExists: 505,
  illegalPath: 509,
  templateInUse: 515,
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

/** A server that is busy, starting, stopping or electing a leader answers with these. */
const PASSING = new Set([
  306, 535, 536, 600, 602, 606, 709, 712, 713, 714, 715, 717, 719, 720, 721, 722, 802, 901, 904, 905, 906, 907, 1003,
  1007, 1010, 1012, 1014,
]);
/** These wrap passing and permanent faults alike, so the message decides. */
const VAGUE = new Set([301, 305, 507, 601, 603, 605, 708]);
const PASSING_WORDS =
  /connect|timed? ?out|not ready|unavailable|interrupted|leader|shut ?down|rejected|replica|dispatch|aborted|read-only|not enough memory|no detailed failure/i;
const LOGIN_REFUSALS = new Set<number>([STATUS.wrongPassword, STATUS.noSuchUser, STATUS.loginLocked]);
const LONGEST_MESSAGE = 400;

export interface Failure {
  readonly code: number;
  readonly message: string;
  /** In a request of several parts: which one failed. */
  readonly part: number;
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

  get isOutOfMemory(): boolean {
    return this.failures.some(({ code, message }) => code === 709 || code === 719 || /enough memory/i.test(message));
  }
}

function describe(failures: readonly Failure[]): [ErrorCode, string, ErrorDetails] {
  const [{ code, message }] = failures;
  const brief = message.replace(/\s+/g, ' ').slice(0, LONGEST_MESSAGE);
  if (LOGIN_REFUSALS.has(code))
    return ['ACCESS', `the server refused the login: ${brief}`, { hint: 'Check -u and the password.' }];
  if (code === STATUS.noPermission) {
    return ['ACCESS', `the server refused: ${brief}`, { hint: 'Grant that privilege, or use another user.' }];
  }
  return [failures.every(isPassing) ? 'CONNECTION' : 'REFUSED', `the server refused (${code}): ${brief}`, {}];
}

function isPassing({ code, message }: Failure): boolean {
  // The server quotes the statement, whose names are the user's words and not its own.
  return (
    PASSING.has(code) || (VAGUE.has(code) && PASSING_WORDS.test(message.replace(/".*"\. execute|root\.\S+/gs, '')))
  );
}

export function isStatus(error: unknown, ...codes: number[]): error is ServerError {
  return error instanceof ServerError && error.is(...codes);
}

/** Waits for a request, taking refusals with these codes as success: "it exists", usually. */
export async function tolerating(request: Promise<unknown>, ...codes: number[]): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (!isStatus(error, ...codes)) throw error;
  }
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
  return [{ code, message: textOf(status[2]), part }];
}
