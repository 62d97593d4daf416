import { Ajv, type ErrorObject } from 'ajv';
import { usage } from '../../util/errors.js';
import type { Option, OptionTable } from './define.js';

/** Options as `checkOptions` leaves them: a list is always a list, and a choice is in its own letter case. */
export type Checked<Given> = {
  readonly [Key in keyof Given]: readonly string[] extends Given[Key] ? readonly string[] | undefined : Given[Key];
};

const ajv = new Ajv({ allowUnionTypes: true, meta: false, validateSchema: false, code: { optimize: false } });

export function checkOptions<Given extends object>(table: OptionTable, given: Given): Checked<Given> {
  const entries = Object.entries(given).flatMap(([key, value]: [string, unknown]): [string, unknown][] => {
    if (!Object.hasOwn(table, key))
      throw usage(`${key} is not an option of this job`, 'See the help, or docs/command.md.');
    const { schema, parse } = table[key];
    if (value === undefined) return [];
    if (typeof value !== 'string') return [[key, value]];
    return [[key, 'items' in schema ? [value] : 'enum' in schema && parse ? parse(value) : value]];
  });
  const options = Object.fromEntries(entries);
  // Compiling is most of the cost, so only what was given is in the schema.
  const schema = { type: 'object', properties: Object.fromEntries(entries.map(([key]) => [key, table[key].schema])) };
  const validate = ajv.compile<Checked<Given>>(schema);
  ajv.removeSchema(schema);
  if (validate(options)) return options;
  const [error] = validate.errors as ErrorObject[];
  const key = error.instancePath.split('/')[1];
  throw usage(
    `${nameOf(table, key)} ${complaint(table[key], error, options[key])}`,
    `${table[key].help}.`.replace(/^./, (first) => first.toUpperCase()),
  );
}

export function nameOf(table: OptionTable, key: string): string {
  return table[key].flags.at(0) ?? key;
}

function complaint({ schema, isSecret }: Option, error: ErrorObject, value: unknown): string {
  const wanted =
    'enum' in schema ? `must be one of ${(schema.enum as unknown[]).join(', ')}` : (error.message ?? 'is wrong');
  return isSecret || typeof value === 'object' ? wanted : `${wanted}, not ${JSON.stringify(value)}`;
}

/** The options of `given` that a table has. */
export function only<Given extends object>(table: OptionTable, given: Given): Given {
  return Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(table, key))) as Given;
}
