import { BackupError, type Precision, type ProgressEvent } from '@tool/backup-core';
import type { Item } from './commands.js';
import { diffLines } from './diff-wording.js';
import { roundLines } from './follow-wording.js';
import { backupLines, entityLines } from './list-wording.js';
import { type Level, Log } from './log.js';
import { repositoryLines } from './repository-wording.js';
import { counted, printable, progressLine, summaryLine } from './wording.js';

/** Where there is no terminal to redraw, progress is a line this often. */
const PLAIN_PROGRESS_SECONDS = 10;
const CLEAR_LINE = '\r\x1b[K';
const USUAL_COLUMNS = 80;

export interface Style {
  readonly verb?: string;
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly quiet?: boolean;
  /** Whether the names of the devices are the result, as in a dry run. */
  readonly namesEach?: boolean;
  /** Whether standard output carries a file, so that results too go to standard error. */
  readonly isOutputTaken?: boolean;
  readonly logFile?: string | undefined;
}

/** Results go to standard output; progress, warnings and errors to standard error; all of them to the log file. */
export class Reporter {
  private isProgressShown: boolean = false;
  private lastPlainSeconds: number = 0;
  private precision: Precision = 'ms';

  private readonly results: NodeJS.WriteStream;

  private constructor(
    private readonly style: Style,
    private readonly log: Log,
  ) {
    this.results = style.isOutputTaken ? process.stderr : process.stdout;
  }

  static async open(style: Style): Promise<Reporter> {
    const log = await Log.open({
      consoleLevel: consoleLevelOf(style),
      fileLevel: fullLevelOf(style),
      file: style.logFile,
      isOutputTaken: style.isOutputTaken,
      drawsProgress: drawsProgress(style),
    });
    return new Reporter(style, log);
  }

  event(event: Item): void {
    const { json, verb = '' } = this.style;
    const columns = this.results.columns || USUAL_COLUMNS;
    if (json) this.results.write(`${JSON.stringify(event)}\n`);
    if (event.type === 'progress') this.progress(event);
    else if (event.type === 'warning') this.say('warn', event.message);
    else if (event.type === 'summary') this.say('info', summaryLine(verb, event));
    else if (event.type === 'round') this.sayAll(roundLines(event));
    else if (event.type === 'done') {
      if (this.style.namesEach) this.say('info', event.name);
      else if (this.style.verbose) this.say('verbose', `${event.name}: ${counted(event.points, 'point')}`);
    } else if (event.type === 'diff' || event.type === 'change' || event.type === 'diffSummary') {
      if (event.type === 'diff') this.precision = event.precision;
      this.sayAll(diffLines(event, this.precision));
    } else if (event.type === 'backup') {
      this.precision = event.precision;
      this.sayAll(backupLines(event, columns));
    } else if ('histogram' in event) this.sayAll(entityLines(event, this.precision, columns));
    else this.sayAll(repositoryLines(event, columns));
  }

  failure(error: unknown): void {
    const known = error instanceof BackupError ? error : undefined;
    const message = known?.message ?? `unexpected failure: ${error instanceof Error ? error.message : String(error)}`;
    const hint = known ? known.hint : 'This is a bug; --verbose shows where.';
    if (this.style.json)
      this.results.write(`${JSON.stringify({ type: 'error', code: known?.code ?? 'BUG', message, hint })}\n`);
    this.say('error', `${message.replace(/\.$/, '')}.${hint === undefined ? '' : ` ${hint}`}`);
    // Stacks alone: the properties of a library's error may hold credentials.
    for (let cause = error; cause instanceof Error; cause = cause.cause)
      for (const line of (cause.stack ?? cause.message).split('\n')) this.say('verbose', line);
  }

  /** Reports, and gives, the fault of a log file that lacks a line. */
  close(): BackupError | undefined {
    const fault = this.log.closeFile();
    if (fault) this.failure(fault);
    return fault;
  }

  private progress(event: ProgressEvent): void {
    if (Math.abs(event.seconds - this.lastPlainSeconds) >= PLAIN_PROGRESS_SECONDS) {
      this.lastPlainSeconds = event.seconds;
      this.say('progress', progressLine(event));
    }
    if (!drawsProgress(this.style)) return;
    process.stderr.write(CLEAR_LINE + progressLine(event).slice(0, (process.stderr.columns || USUAL_COLUMNS) - 1));
    this.isProgressShown = true;
  }

  private sayAll(results: readonly string[]): void {
    for (const line of results) this.say('info', line);
  }

  private say(level: Level, text: string): void {
    if (this.isProgressShown) process.stderr.write(CLEAR_LINE);
    this.isProgressShown = false;
    this.log.write(level, printable(text));
  }
}

function drawsProgress({ json, quiet }: Style): boolean {
  return process.stderr.isTTY && !json && !quiet;
}

function fullLevelOf({ verbose }: Style): Level {
  return verbose ? 'verbose' : 'progress';
}

/** Lines of JSON tell everything, so words are added only for an error, and only on the other stream. */
function consoleLevelOf(style: Style): Level | undefined {
  if (style.json) return style.isOutputTaken ? undefined : 'error';
  return style.quiet ? 'warn' : fullLevelOf(style);
}
