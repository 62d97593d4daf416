import { once } from 'node:events';
import { createWriteStream, openSync } from 'node:fs';
import { usage } from './flags.js';

export type Level = 'error' | 'warn' | 'info';

export interface LogFile {
  log(level: Level, message: string): void;
  /** Fails if any line could not be written. */
  close(): Promise<void>;
}

/** winston takes a tenth of a second to load, so only a job that keeps a log pays for it. */
export async function openLogFile(path: string): Promise<LogFile> {
  let fd: number;
  try {
    fd = openSync(path, 'a', 0o600);
  } catch {
    throw usage(`cannot write to ${path}`, 'Check the path given to --log-file.');
  }
  const { createLogger, format, transports } = (await import('winston')).default;
  const stream = createWriteStream(path, { fd });
  const closed = once(stream, 'close');
  closed.catch(() => undefined);
  const line = format.printf(({ timestamp, level, message }) => `${String(timestamp)} ${level} ${String(message)}`);
  const logger = createLogger({
    format: format.combine(format.timestamp(), line),
    // winston's types describe the transport as an interface, where the logger asks for a class.
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment
    transports: new transports.Stream({ stream }),
  });
  return {
    log: (level, message) => void logger.log(level, message),
    async close() {
      await once(logger.end(), 'finish');
      stream.end();
      await closed;
    },
  };
}
