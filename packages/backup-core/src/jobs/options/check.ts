import type { ErrorObject, ValidateFunction } from 'ajv';
import { compileSchema } from '../../util/compile-schema.js';
import { usage } from '../../util/errors.js';
import type { Option, OptionTable } from './define.js';

/** Options as `checkOptions` leaves them: a list is always a list, and a choice is in its own letter case. */
export type Checked<Given> = {
  readonly [Key in keyof Given]: readonly string[] extends Given[Key] ? readonly string[] | undefined : Given[Key];
};

/** By the text of a schema, which many options share. */
const validators = new Map<string, ValidateFunction>();

export function checkOptions<Given extends object>(table: OptionTable, given: Given): Checked<Given> {
  const entries = Object.entries(given).flatMap(([key, value]: [string, unknown]): [string, unknown][] => {
    if (!Object.hasOwn(table, key))
      throw usage(`${key} is not an option of this job`, 'See the help, or docs/reference/command.md.');
    const { schema, parse } = table[key];
    if (value === undefined) return [];
    if (typeof value !== 'string') return [[key, value]];
    return [[key, 'items' in schema ? [value] : 'enum' in schema && parse ? parse(value) : value]];
  });
  for (const [key, value] of entries) checkValue(table, key, value);
  return Object.fromEntries(entries) as Checked<Given>;
}

function checkValue(table: OptionTable, key: string, value: unknown): void {
  const option = table[key];
  const text = JSON.stringify(option.schema);
  const validate = validators.get(text) ?? compileSchema(option.schema, {});
  validators.set(text, validate);
  if (validate(value)) return;
  const [error] = validate.errors as ErrorObject[];
  throw usage(
    `${nameOf(table, key)} must ${demand(option, error, value)}`,
    `${option.help}.`.replace(/^./, (first) => first.toUpperCase()),
  );
}

export function nameOf(table: OptionTable, key: string): string {
  return table[key].flags.at(0) ?? key;
}

function demand({ schema, isSecret }: Option, error: ErrorObject, value: unknown): string {
  const wanted =
    'enum' in schema
      ? `be one of ${(schema.enum as unknown[]).join(', ')}`
      : String(error.message).replace(/^must /, '');
  return isSecret || typeof value === 'object' ? wanted : `${wanted}, not ${JSON.stringify(value)}`;
}

/** The options of `given` that a table has. */
export function only<Given extends object>(table: OptionTable, given: Given): Given {
  return Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(table, key))) as Given;
}
