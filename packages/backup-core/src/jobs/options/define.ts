import type { SchemaObject } from 'ajv';

/** The one definition of an option: its type, its validation, its flags and its help line. Its key is its config key. */
export interface Option<T = unknown> {
  readonly schema: SchemaObject;
  /** As typed, the main one first. None for an option that only a program can give. */
  readonly flags: readonly string[];
  /** What stands for the value in help, such as `DIR`. Absent for a switch. */
  readonly placeholder?: string;
  readonly help: string;
  /** The command takes it as a word with no flag. Those of a table come in the table's order. */
  readonly isPositional?: boolean;
  /** Turns the flag's text into the value. */
  readonly parse?: (text: string) => unknown;
  /** What a value must be, if it is an object. A schema cannot tell one class from another. */
  readonly objects?: ObjectKind;
  readonly isSecret?: boolean;
  /** It says where, as whom or with which key. Each machine of a queue has its own, so it is never sent to a worker. */
  readonly isLocal?: boolean;
  /** Another command has a harmless option of this key, so a file of options that they share must not give it. */
  readonly isOnlyAFlag?: boolean;
  /** Never set: it carries the value's type. */
  readonly type?: T;
}

export interface ObjectKind {
  /** All that the option takes, as in "must be an AbortSignal". */
  readonly wanted: string;
  /** An object needs one of these methods. */
  readonly methods: readonly string[];
}

export type OptionTable = Readonly<Record<string, Option>>;

export type Values<Table extends OptionTable> = {
  readonly [Key in keyof Table]?: Table[Key] extends Option<infer T> ? T : never;
};

/** `usage` is the flags and then the placeholder, as in `-h --host HOST`. */
function define<T>(usage: string, help: string, schema: SchemaObject, parse?: Option['parse']): Option<T> {
  const words = usage.split(' ').filter(Boolean);
  return {
    schema,
    help,
    parse,
    flags: words.filter((word) => word.startsWith('-')),
    placeholder: words.find((word) => !word.startsWith('-')),
  };
}

/** Marks options as `isLocal`. */
export function local<Table extends OptionTable>(table: Table): Table {
  return Object.fromEntries(Object.entries(table).map(([key, option]) => [key, { ...option, isLocal: true }])) as Table;
}

export function text(usage: string, help: string): Option<string> {
  return define(usage, help, { type: 'string' });
}

export function secret(usage: string, help: string): Option<string> {
  return { ...text(usage, help), isSecret: true };
}

/** A flag that can be repeated. A program or a config file may give one string instead of a list. */
export function texts(usage: string, help: string, parse?: Option['parse']): Option<string | readonly string[]> {
  return define(usage, help, { type: ['array', 'string'], items: { type: 'string' } }, parse);
}

export function toggle(usage: string, help: string): Option<boolean> {
  return define(usage, help, { type: 'boolean' });
}

export function whole(usage: string, help: string, minimum: number, maximum: number): Option<number> {
  return define(usage, help, { type: 'integer', minimum, maximum }, (typed) =>
    /^\s*-?\d+\s*$/.test(typed) ? Number(typed) : typed,
  );
}

/** One of some values, in any letter case. */
export function choice<const T extends string | boolean>(
  usage: string,
  help: string,
  values: readonly T[],
): Option<T | (T extends string ? Lowercase<T> : never)> {
  const parse = (typed: string): unknown =>
    values.find((value) => String(value).toLowerCase() === typed.trim().toLowerCase()) ?? typed;
  return define(usage, help, { enum: values }, parse);
}

/** For a value that is checked where it is used. */
export function loose<T>(usage: string, help: string, types: readonly string[]): Option<T> {
  return define(usage, help, { type: types });
}

/** For an object that only a program can give. `types` may allow a text in its place. */
export function object<T>(usage: string, help: string, objects: ObjectKind, types: readonly string[] = []): Option<T> {
  return { ...loose<T>(usage, help, [...types, 'object']), objects };
}
