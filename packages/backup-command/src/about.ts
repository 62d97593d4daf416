import { COMMANDS, PROGRAM } from './commands.js';
import { COMPLETION_HELP, helpOf, overview } from './help.js';
import { unknownCommand } from './unknown-words.js';

/** What the program says of itself: help, its version, and completions. None of it runs a job. */

/** The build fills it in from package.json. */
declare const COMMAND_VERSION: string;

const HELP_WORDS = ['help', '--help', '-help', '-h'];
const ASKS_FOR_COMPLETIONS = '--get-yargs-completions';

export function versionLine(): string {
  return `${PROGRAM} ${COMMAND_VERSION} on Node ${process.versions.node}, ${process.platform}/${process.arch}`;
}

export function show(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Answers a command line whose first word is not a job. */
export async function answer(name: string, args: readonly string[]): Promise<void> {
  if (HELP_WORDS.includes(name)) show(helpAbout(args.at(0)));
  else if (name === 'version' || name === '--version') show(versionLine());
  else if (name === ASKS_FOR_COMPLETIONS) show((await import('./completion.js')).completionsOf(args).join('\n'));
  else if (name !== 'completion') throw unknownCommand(name);
  else if (args.some((word) => HELP_WORDS.includes(word))) show(COMPLETION_HELP);
  else await (await import('./completion.js')).printCompletionScript(args.at(0));
}

function helpAbout(topic: string | undefined): string {
  if (topic === undefined || topic === 'version' || HELP_WORDS.includes(topic)) return overview();
  if (topic === 'completion') return COMPLETION_HELP;
  if (!Object.hasOwn(COMMANDS, topic)) throw unknownCommand(topic);
  return helpOf(topic);
}
