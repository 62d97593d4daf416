import { createWriteStream, fstatSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { BackupError } from '@tool/backup-core';
import { COMMANDS, OWN_OPTIONS } from './commands.js';
import { exitCodeOf } from './exit-codes.js';
import { parseFlags, usage } from './flags.js';
import { helpOf, overview } from './help.js';
import { type LogFile, openLogFile } from './log-file.js';
import { Reporter } from './reporter.js';
import { gatherSettings } from './settings.js';

/** Runs a command line, and gives its exit code. */
export async function run([name = '', ...args]: readonly string[]): Promise<number> {
  const namesOutput = args.some((word, at) => word === '-' && args[at - 1] === (name === 'export' ? '-f' : '--to'));
  let reporter = new Reporter({ verb: '', json: args.includes('--json'), verbose: false, isOutputTaken: namesOutput });
  let logFile: LogFile | undefined;
  let code = 0;
  try {
    if (['--help', '-help', '-h', 'help'].includes(name)) return show(overview());
    if (!Object.hasOwn(COMMANDS, name))
      throw usage('the first word must be a command', `The commands are ${Object.keys(COMMANDS).join(', ')}.`);
    const command = COMMANDS[name];
    const table = { ...command.options, ...OWN_OPTIONS };
    const flags = parseFlags(table, args);
    if (flags.help) return show(helpOf(name, table));
    const settings = gatherSettings(table, flags);
    const options = Object.fromEntries(Object.entries(settings).filter(([key]) => key in command.options));
    logFile = typeof settings.logFile === 'string' ? await openLogFile(settings.logFile) : undefined;
    const [json, verbose, namesEach] = [settings.json === true, settings.verbose === true, settings.dryRun === true];
    const isOutputTaken = command.target !== undefined && settings[command.target] === '-';
    if (isOutputTaken) options.stream = standardOutput();
    reporter = new Reporter({ verb: command.verb, json, verbose, namesEach, isOutputTaken, logFile });
    if (settings.prompt && 'password' in table) {
      const isInputTaken = name === 'import' && ['-', '/dev/stdin'].includes(String(options.folder));
      options.password = await (await import('./prompt.js')).askPassword(isInputTaken);
    }
    await command.run({ ...options, signal: interruption() }).forEach((event) => reporter.event(event));
  } catch (error) {
    reporter.failure(error);
    code = exitCodeOf(error);
  }
  await logFile?.close().catch((cause: unknown) => {
    const error = new BackupError('STORAGE', 'the log file could not be written to its end', { cause });
    new Reporter({ verb: '', json: false, verbose: false }).failure(error);
    code ||= exitCodeOf(error);
  });
  return code;
}

/** Into a file, `process.stdout` would not notice that a full disk took only a part of the last write. */
function standardOutput(): Writable {
  return fstatSync(1).isFile() ? createWriteStream('', { fd: 1, autoClose: false }) : process.stdout;
}

function show(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}

/** The first signal lets the job save its progress. A second one ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => controller.abort());
  // `nohup` never leaves standard output on a terminal. One hang-up can arrive twice, from the shell and the kernel.
  if (process.stdout.isTTY) process.on('SIGHUP', () => controller.abort());
  return controller.signal;
}
