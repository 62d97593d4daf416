import type { ErrorObject, ValidateFunction } from 'ajv';
import { compileSchema } from '../../util/compile-schema.js';
import { type BackupError, usage } from '../../util/errors.js';
import { closest } from '../../util/suggest.js';
import type { Option, OptionTable } from './define.js';

/** Options as `checkOptions` leaves them: a list is always a list, and a choice is in its own letter case. */
export type Checked<Given> = {
  readonly [Key in keyof Given]: readonly string[] extends Given[Key] ? readonly string[] | undefined : Given[Key];
};

/** By the text of a schema, which many options share. */
const validators = new Map<string, ValidateFunction>();

export function checkOptions<Given extends object>(table: OptionTable, given: Given): Checked<Given> {
  const entries = Object.entries(given).flatMap(([key, value]: [string, unknown]): [string, unknown][] => {
    if (!Object.hasOwn(table, key)) throw unknownOption(table, key);
    const { schema, parse } = table[key];
    if (value === undefined) return [];
    if (typeof value !== 'string') return [[key, value]];
    return [[key, 'items' in schema ? [value] : 'enum' in schema && parse ? parse(value) : value]];
  });
  for (const [key, value] of entries) checkValue(table, key, value);
  return Object.fromEntries(entries) as Checked<Given>;
}

/** Only a program gets here, since the command has refused a flag that it does not know. */
function unknownOption(table: OptionTable, key: string): BackupError {
  const keys = Object.keys(table);
  const meant = keys.find((each) => table[each].flags.includes(`--${key}`)) ?? closest(key, keys);
  return usage(
    `${key} is not an option of this job`,
    meant === undefined ? 'See the type of its options, or the manual.' : `Did you mean \`${meant}\`?`,
  );
}

function checkValue(table: OptionTable, key: string, value: unknown): void {
  const option = table[key];
  const demand = unmetDemand(option, value);
  if (demand === undefined) return;
  const shown = option.isSecret || typeof value === 'object' ? '' : `, not ${spelling(value)}`;
  throw usage(
    `${nameOf(table, key)} must ${demand}${shown}`,
    `${option.help}.`.replace(/^./, (first) => first.toUpperCase()),
  );
}

/** What the value must do, and does not, such as "be >= 1". */
function unmetDemand({ schema, objects }: Option, value: unknown): string | undefined {
  const text = JSON.stringify(schema);
  const validate = validators.get(text) ?? compileSchema(schema, {});
  validators.set(text, validate);
  const isValid: boolean = validate(value);
  if (objects) {
    const hasMethod = (name: string): boolean => typeof (value as Record<string, unknown>)[name] === 'function';
    return isValid && (typeof value === 'string' || objects.methods.some(hasMethod))
      ? undefined
      : `be ${objects.wanted}`;
  }
  if (isValid) return undefined;
  if ('enum' in schema) return `be one of ${(schema.enum as unknown[]).join(', ')}`;
  const [error] = validate.errors as ErrorObject[];
  return String(error.message).replace(/^must /, '');
}

function spelling(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'bigint' ? `${value}n` : typeof value === 'function' ? 'a function' : String(value);
}

export function nameOf(table: OptionTable, key: string): string {
  return table[key].flags.at(0) ?? key;
}

/** The options of `given` that a table has. */
export function only<Given extends object>(table: OptionTable, given: Given): Given {
  return Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(table, key))) as Given;
}
