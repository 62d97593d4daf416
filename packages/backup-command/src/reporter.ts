import { BackupError, type Precision, type ProgressEvent } from '@tool/backup-core';
import type { Item } from './commands.js';
import { diffLines } from './diff-wording.js';
import type { Level, LogFile } from './log-file.js';
import { repositoryLines } from './repository-wording.js';
import { backupLines, counted, entityLine, printable, progressLine, summaryLine } from './wording.js';

/** Where there is no terminal to redraw, progress is a line this often. */
const PLAIN_PROGRESS_SECONDS = 10;
const CLEAR_LINE = '\r\x1b[K';

export interface Style {
  readonly verb: string;
  readonly json: boolean;
  readonly verbose: boolean;
  /** Whether the names of the devices are the result, as in a dry run. */
  readonly namesEach?: boolean;
  /** Whether standard output carries a file, so that results too go to standard error. */
  readonly isOutputTaken?: boolean;
  readonly logFile?: LogFile | undefined;
}

/** Results go to standard output; progress, warnings and errors to standard error; all of them to the log file. */
export class Reporter {
  private isProgressShown: boolean = false;
  private lastPlainSeconds: number = 0;
  private precision: Precision = 'ms';

  private readonly results: NodeJS.WriteStream;

  constructor(private readonly style: Style) {
    this.results = style.isOutputTaken ? process.stderr : process.stdout;
  }

  event(event: Item): void {
    const { json, verbose, verb } = this.style;
    if (json) this.results.write(`${JSON.stringify(event)}\n`);
    if (event.type === 'progress') this.progress(event);
    else if (event.type === 'warning') this.say('warn', `warning: ${event.message}`, process.stderr);
    else if (event.type === 'summary') this.say('info', summaryLine(verb, event), this.results);
    else if (event.type === 'done') {
      if (this.style.namesEach) this.say('info', event.name, this.results);
      else if (verbose) this.say('info', `${event.name}: ${counted(event.points, 'point')}`, process.stderr);
    } else if (event.type === 'diff' || event.type === 'change' || event.type === 'diffSummary') {
      if (event.type === 'diff') this.precision = event.precision;
      for (const line of diffLines(event, this.precision)) this.say('info', line, this.results);
    } else if (event.type === 'backup') {
      this.precision = event.precision;
      for (const line of backupLines(event)) this.say('info', line, this.results);
    } else if ('histogram' in event) this.say('info', entityLine(event, this.precision), this.results);
    else for (const line of repositoryLines(event)) this.say('info', line, this.results);
  }

  failure(error: unknown): void {
    const known = error instanceof BackupError ? error : undefined;
    const message = known?.message ?? `unexpected failure: ${error instanceof Error ? error.message : String(error)}`;
    const hint = known ? known.hint : 'This is a bug; --verbose shows where.';
    if (this.style.json)
      this.results.write(`${JSON.stringify({ type: 'error', code: known?.code ?? 'BUG', message, hint })}\n`);
    this.say('error', `error: ${message.replace(/\.$/, '')}.${hint === undefined ? '' : ` ${hint}`}`, process.stderr);
    if (!this.style.verbose) return;
    // Stacks alone: the properties of a library's error may hold credentials.
    for (let cause = error; cause instanceof Error; cause = cause.cause)
      process.stderr.write(`${cause.stack ?? cause.message}\n`);
  }

  private progress(event: ProgressEvent): void {
    const isLive = process.stderr.isTTY && !this.style.json;
    if (isLive) {
      process.stderr.write(CLEAR_LINE + progressLine(event).slice(0, (process.stderr.columns || 80) - 1));
      this.isProgressShown = true;
    }
    if (Math.abs(event.seconds - this.lastPlainSeconds) < PLAIN_PROGRESS_SECONDS) return;
    this.lastPlainSeconds = event.seconds;
    this.say('info', progressLine(event), isLive ? undefined : process.stderr);
  }

  private say(level: Level, text: string, stream: NodeJS.WriteStream | undefined): void {
    const line = printable(text);
    this.style.logFile?.log(level, line);
    // Among lines of JSON, an error has been told already.
    if (!stream || (this.style.json && (level !== 'error' || stream === this.results))) return;
    if (this.isProgressShown) process.stderr.write(CLEAR_LINE);
    this.isProgressShown = false;
    stream.write(`${line}\n`);
  }
}
