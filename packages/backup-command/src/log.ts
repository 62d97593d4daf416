import { appendFileSync, closeSync, openSync } from 'node:fs';
import { Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BackupError } from '@tool/backup-core';
import type { Logger } from 'winston';
import { usage } from './usage.js';

/** `info` is a job's results. */
const LEVELS = { error: 0, warn: 1, info: 2, progress: 3, verbose: 4 } as const;
const LABELS: Readonly<Partial<Record<string, string>>> = { error: 'error: ', warn: 'warning: ' };

export type Level = keyof typeof LEVELS;

export interface LogSettings {
  /** The least urgent level that the console shows. Without one it shows nothing. */
  readonly consoleLevel: Level | undefined;
  readonly fileLevel: Level;
  readonly file?: string | undefined;
  /** Whether standard output carries a file, so that results too go to standard error. */
  readonly isOutputTaken?: boolean;
  /** Whether the terminal has a redrawn line of progress, so that only the file gets plain ones. */
  readonly drawsProgress?: boolean;
}

/** One logger for the console and the log file. A line is written as it is logged, so no way of ending loses one. */
export class Log {
  private constructor(
    private readonly logger: Logger,
    private readonly file: LogFile | undefined,
  ) {}

  /** winston is loaded here, so that help does not wait for it. */
  static async open(settings: LogSettings): Promise<Log> {
    const { consoleLevel, fileLevel, isOutputTaken, drawsProgress } = settings;
    const file = settings.file === undefined ? undefined : new LogFile(settings.file);
    const { createLogger, format, transports } = (await import('winston')).default;
    const withoutDrawn = format((entry) => !(drawsProgress && entry.level === 'progress') && entry);
    const labelled = format.printf(({ level, message }) => `${LABELS[level] ?? ''}${String(message)}`);
    const dated = format.printf(({ timestamp, level, message }) => `${String(timestamp)} ${level} ${String(message)}`);
    const toConsole = new transports.Console({
      level: consoleLevel,
      silent: consoleLevel === undefined,
      stderrLevels: Object.keys(LEVELS).filter((level) => level !== 'info' || isOutputTaken),
      format: format.combine(withoutDrawn(), labelled),
      eol: '\n',
    });
    const toFile =
      file &&
      new transports.Stream({ stream: file, level: fileLevel, format: format.combine(format.timestamp(), dated) });
    const logger = createLogger({
      levels: LEVELS,
      // The default format would make JSON of every line, for nobody.
      format: format((entry) => entry)(),
      // winston's types describe a transport as an interface, where the logger asks for a class.
      // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment
      transports: toFile ? [toConsole, toFile] : [toConsole],
    });
    // The logger is a stream, which holds lines back until it has begun to flow.
    await nextTurn();
    return new Log(logger, file);
  }

  write(level: Level, message: string): void {
    this.logger.log(level, message);
  }

  /** Gives an error if the file lacks a line. The console can still be written to. */
  closeFile(): BackupError | undefined {
    return this.file?.close();
  }
}

/** Appends at once. A full disk must not end the job, so the first fault is kept for the end. */
class LogFile extends Writable {
  private descriptor: number | undefined;
  private fault: unknown;

  constructor(path: string) {
    super();
    try {
      this.descriptor = openSync(path, 'a', 0o600);
    } catch {
      throw usage(`cannot write to ${path}`, 'Check the path given to --log-file.');
    }
  }

  override _write(line: Buffer, _encoding: string, done: () => void): void {
    this.attempt((descriptor) => appendFileSync(descriptor, line));
    done();
  }

  close(): BackupError | undefined {
    this.attempt(closeSync);
    this.descriptor = undefined;
    if (this.fault === undefined) return undefined;
    return new BackupError('STORAGE', 'the log file could not be written to its end', {
      hint: 'Check the room on its disk.',
      cause: this.fault,
    });
  }

  private attempt(use: (descriptor: number) => void): void {
    try {
      if (this.descriptor !== undefined) use(this.descriptor);
    } catch (error) {
      this.fault ??= error;
    }
  }
}
