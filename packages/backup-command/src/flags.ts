import type { Option, OptionTable } from '@tool/backup-core';
import { didYouMean } from '@tool/backup-core/with-flags';
import Parser from 'yargs-parser';
import type { Settings } from './commands.js';
import { unknownFlag } from './unknown-words.js';
import { usage } from './usage.js';

/** By default yargs would read `-pw 007` as `-p "" -w 7`. */
const EXACT_STRINGS = {
  'short-option-groups': false,
  'nargs-eats-options': true,
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'boolean-negation': false,
  'dot-notation': false,
  'camel-case-expansion': false,
};

const QUOTING_HINT = 'Put double quotes around a value that has spaces or a *, as in -i "root.plant.**".';

const bare = (flag: string): string => flag.replace(/^-+/, '');

/** The options that the flags give, by key. The library checks their values. */
export function parseFlags(table: OptionTable, args: readonly string[]): Settings {
  const byFlag = new Map(
    Object.entries(table).flatMap(([key, option]) =>
      option.flags.map((flag) => [bare(flag), { key, option, flag }] as const),
    ),
  );
  const valued = [...byFlag].filter(([, { option }]) => option.placeholder !== undefined).map(([name]) => name);
  const { argv, error } = Parser.detailed([...args], {
    string: valued,
    narg: Object.fromEntries(valued.map((name) => [name, 1])),
    boolean: [...byFlag.keys()].filter((name) => !valued.includes(name)),
    configuration: EXACT_STRINGS,
  });
  if (error)
    throw usage(
      error.message.replace(
        /^Not enough arguments following: (.*)/,
        (_, name: string) => `${byFlag.get(name)?.flag ?? name} needs a value`,
      ),
    );
  const { _: loose, ...given } = argv;
  const settings: Settings = {};
  for (const [name, typed] of Object.entries(given) as [string, string | boolean | string[]][]) {
    const known = byFlag.get(name);
    if (!known) throw unknownFlag(name, table, args);
    const { key, option, flag } = known;
    const values = [typed]
      .flat()
      .flatMap((each) => (typeof each === 'string' && option.parse ? option.parse(each) : each));
    if (option.placeholder === undefined) checkSwitch(name, flag, args);
    checkChoice(option, values[0]);
    if ('items' in option.schema) settings[key] = [settings[key] ?? [], values].flat();
    else if (typeof typed !== 'boolean' && (values.length > 1 || key in settings))
      throw usage(`${flag} is given twice`);
    // The Java tool took an empty -se or -sy for its default.
    else if (typed !== '' || !('enum' in option.schema)) settings[key] = values[0];
  }
  const positional = Object.keys(table).filter((key) => table[key].isPositional);
  // It is not shown, since it may be part of a password.
  if (loose.length > positional.length) {
    const isPlace = positional.length === 0 && loose[0] === args[0];
    throw usage('a value has no flag before it', isPlace ? placeHint(table) : QUOTING_HINT);
  }
  loose.forEach((word, at) => (settings[positional[at]] = word));
  return settings;
}

function placeHint(table: OptionTable): string {
  const ways = ['repo', 'folder', 'host'].filter((key) => key in table).map((key) => table[key]);
  return `Each needs one, as in ${ways.map(({ flags, placeholder = '' }) => `${flags[0]} ${placeholder}`).join(' or ')}.`;
}

/** The parser would take `--dry-run=yes` for false. */
function checkSwitch(name: string, flag: string, args: readonly string[]): void {
  const valued = args.filter((word) => word.startsWith('-') && bare(word).startsWith(`${name}=`));
  if (valued.some((word) => !/=(?:true|false)$/.test(word)))
    throw usage(`${flag} takes no value`, 'Give it alone, or leave it out.');
}

function checkChoice({ flags, schema }: Option, value: unknown): void {
  const choices = ((schema.enum ?? []) as unknown[]).map(String);
  if (choices.length === 0 || typeof value !== 'string' || value === '' || choices.includes(value)) return;
  throw usage(
    `${flags[0]} must be one of ${choices.join(', ')}, not ${JSON.stringify(value)}`,
    didYouMean(value, choices),
  );
}
