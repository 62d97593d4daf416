import { createWriteStream, fstatSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { answer, show, versionLine } from './about.js';
import { COMMANDS, type Settings, tableOf } from './commands.js';
import { EXIT_CODES, exitCodeOf } from './exit-codes.js';
import { parseFlags } from './flags.js';
import { helpOf, overview } from './help.js';
import { checkIdleFlags, hasAny, isNeeded } from './idle-flags.js';
import { LastRoundRequest } from './last-round.js';
import { Reporter } from './reporter.js';
import { gatherSettings } from './settings.js';
import { usage } from './usage.js';

/** Runs a command line, and gives its exit code. */
export async function run(words: readonly string[]): Promise<number> {
  if (words.length === 0) {
    process.stderr.write(`${overview()}\n`);
    return EXIT_CODES.USAGE;
  }
  const [name, ...args] = words;
  try {
    if (Object.hasOwn(COMMANDS, name)) return await runCommand(name, args);
    await answer(name, args);
    return 0;
  } catch (error) {
    // The flags may not have been understood, so the words alone say where the error belongs.
    const isOutputTaken = args.some((word, at) => word === '-' && args[at - 1] === (name === 'export' ? '-f' : '--to'));
    (await Reporter.open({ json: args.includes('--json'), isOutputTaken })).failure(error);
    return exitCodeOf(error);
  }
}

/** Throws only before it has a reporter of its own. */
async function runCommand(name: string, args: readonly string[]): Promise<number> {
  const { verb, target } = COMMANDS[name];
  const table = tableOf(name);
  // With a value it is the host.
  const flags: Settings = args.join() === '-h' ? { help: true } : parseFlags(table, args);
  if (flags.help || flags.version) {
    show(flags.help ? helpOf(name) : versionLine());
    return 0;
  }
  const settings = gatherSettings(table, flags);
  const isOutputTaken = target !== undefined && settings[target] === '-';
  const reporter = await Reporter.open({
    verb,
    json: settings.json === true,
    verbose: settings.verbose === true,
    quiet: settings.quiet === true,
    namesEach: settings.dryRun === true,
    isOutputTaken,
    logFile: typeof settings.logFile === 'string' ? settings.logFile : undefined,
  });
  let code = 0;
  try {
    for (const message of checkIdleFlags(name, table, flags, settings))
      reporter.event({ type: 'warning', code: 'NO_EFFECT', message });
    const options = await jobOptionsOf(name, settings, isOutputTaken);
    const lastRound = options.follow === true && !options.dryRun ? new LastRoundRequest() : undefined;
    if (lastRound) options.lastRound = lastRound.signal;
    const job = COMMANDS[name].run({ ...options, signal: interruption() });
    await job.forEach((event) => reporter.event(event)).finally(() => lastRound?.close());
  } catch (error) {
    reporter.failure(error);
    code = exitCodeOf(error);
  }
  const fault = reporter.close();
  return code === 0 && fault ? exitCodeOf(fault) : code;
}

/** What the library is given. */
async function jobOptionsOf(name: string, settings: Settings, isOutputTaken: boolean): Promise<Settings> {
  const { options: table, target = '' } = COMMANDS[name];
  const options = Object.fromEntries(Object.entries(settings).filter(([key]) => key in table));
  if (isOutputTaken && settings.tar && process.stdout.isTTY)
    throw usage('a tar is not written to a terminal', 'Send standard output to a file or a pipe.');
  // As the target, a stream takes a backup. As `stream`, it takes the plain file named -.
  if (isOutputTaken) options[settings.tar ? target : 'stream'] = standardOutput();
  const isInputTaken = !isOutputTaken && ['-', '/dev/stdin'].includes(String(options.folder));
  const ask = async (question: string): Promise<string> =>
    (await import('./prompt.js')).askPassword(question, isInputTaken);
  if (settings.prompt || shouldAskFor('password', name, settings)) options.password = await ask('Password: ');
  if (shouldAskFor('toPassword', name, settings)) options.toPassword = await ask("The target's password: ");
  return options;
}

/** Whether the job would fail for want of this password, while someone is there to type it. */
function shouldAskFor(key: string, name: string, settings: Settings): boolean {
  // Without any of these it fails anyway, and should say so first.
  const hasPlace = hasAny(settings, 'repo', 'folder', 'toHost', 'toPort', 'queue');
  const isMissing = key in COMMANDS[name].options && !hasAny(settings, key, `${key}File`);
  return hasPlace && isMissing && isNeeded(key, name, settings) && process.stdin.isTTY && process.stderr.isTTY;
}

/** Into a file, `process.stdout` would not notice that a full disk took only a part of the last write. */
function standardOutput(): Writable {
  // Without `bigint`, a look at a pipe makes Node resolve the next module without its links, and miss its dependencies.
  return fstatSync(1, { bigint: true }).isFile() ? createWriteStream('', { fd: 1, autoClose: false }) : process.stdout;
}

/** The first signal lets the job save its progress. A second one ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => controller.abort());
  // `nohup` never leaves standard output on a terminal. One hang-up can arrive twice, from the shell and the kernel.
  if (process.stdout.isTTY) process.on('SIGHUP', () => controller.abort());
  return controller.signal;
}
