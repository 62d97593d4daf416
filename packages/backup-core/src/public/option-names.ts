import type { Option, OptionTable } from '../jobs/options/define.js';
import * as TABLES from '../jobs/options/options.js';

/** A word that looks like a flag, and the word after it. A command line that a text quotes is matched whole, and stays. */
const FLAG = /"iotdb-backup [^"]*"|\| data-import .*|(?<![^\s(])(--?[a-zA-Z][a-zA-Z\d-]*)(?: ([a-zA-Z\d]+)\b)?/g;

interface NamedOption {
  readonly key: string;
  readonly option: Option;
}

let optionsByFlag: ReadonlyMap<string, NamedOption> | undefined;

function optionOf(flag: string): NamedOption | undefined {
  optionsByFlag ??= new Map(
    Object.values<OptionTable>(TABLES)
      .flatMap((table) => Object.entries(table))
      .flatMap(([key, option]) => option.flags.map((each) => [each, { key, option }] as const)),
  );
  return optionsByFlag.get(flag);
}

/** Writes `-w` as `where`, and `--if-exists keep` as `ifExists: 'keep'`, at each offset that `isOurs` accepts. */
export function nameOptions(text: string, isOurs: (offset: number) => boolean): string {
  return text.replace(FLAG, (whole: string, flag: string | undefined, next: string | undefined, offset: number) => {
    const named = flag === undefined ? undefined : optionOf(flag);
    if (!named || !isOurs(offset)) return whole;
    if (next === undefined) return `\`${named.key}\``;
    const value = choiceNamed(named.option, next);
    return value === undefined ? `\`${named.key}\` ${next}` : `\`${named.key}: ${value}\``;
  });
}

/** As a program writes it. Undefined if the word is none of the option's choices. */
function choiceNamed({ schema, parse }: Option, word: string): string | undefined {
  const choices = (schema.enum ?? []) as readonly unknown[];
  const value = parse?.(word);
  if (!choices.includes(value)) return undefined;
  return typeof value === 'string' ? `'${word}'` : word;
}
