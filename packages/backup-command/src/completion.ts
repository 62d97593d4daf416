import { basename } from 'node:path';
import { COMMANDS, PROGRAM, tableOf } from './commands.js';
import { usage } from './usage.js';

/** The programs that stand for one command. */
const LAUNCHERS: ReadonlyMap<string, string> = new Map([
  ['data-export', 'export'],
  ['data-import', 'import'],
  ['data-export.sh', 'export'],
  ['data-import.sh', 'import'],
]);
const SCRIPT_FUNCTION = `_${PROGRAM}_yargs_completions`;
/** For each shell, what gives further programs to that function. */
const SHELLS: ReadonlyMap<string, string> = new Map([
  ['bash', `complete -o bashdefault -o default -F ${SCRIPT_FUNCTION}`],
  ['zsh', `compdef ${SCRIPT_FUNCTION}`],
]);

/** Prints yargs's script, which calls the program with `--get-yargs-completions` and the words of the line. */
export async function printCompletionScript(shell: string = basename(process.env.SHELL ?? '')): Promise<void> {
  const registration = SHELLS.get(shell);
  if (registration === undefined)
    throw usage('there is completion for bash and zsh', `Name one, as in "${PROGRAM} completion bash".`);
  // yargs goes by these alone.
  process.env.SHELL = shell;
  delete process.env.ZSH_NAME;
  const { default: yargs } = await import('yargs');
  yargs([]).scriptName(PROGRAM).showCompletionScript();
  process.stdout.write(`${registration} ${[...LAUNCHERS.keys()].join(' ')}\n`);
}

/**
 * What the last word may become; none leaves the shell to offer files. yargs would offer `--pw` for `-pw`, and takes
 * longer to load than this takes to answer.
 */
export function completionsOf([program = '', ...typed]: readonly string[]): string[] {
  const launched = LAUNCHERS.get(basename(program));
  const words = launched === undefined ? typed : [launched, ...typed];
  const current = words.at(-1) ?? '';
  return candidatesAfter(words.slice(0, -1), current).filter((candidate) => candidate.startsWith(current));
}

function candidatesAfter(words: readonly string[], current: string): string[] {
  if (words.length === 0) return [...Object.keys(COMMANDS), 'help', 'completion', 'version'];
  const [name] = words;
  if (name === 'help' && words.length === 1) return Object.keys(COMMANDS);
  if (name === 'completion' && words.length === 1) return [...SHELLS.keys()];
  if (!Object.hasOwn(COMMANDS, name)) return [];
  const options = Object.values(tableOf(name));
  const before = options.find(({ flags }) => flags.includes(words[words.length - 1]));
  if (before?.placeholder !== undefined)
    return ((before.schema.enum ?? []) as unknown[]).map((value) => String(value).toLowerCase());
  return current.startsWith('-') ? options.flatMap(({ flags }) => flags.slice(0, 2)) : [];
}
