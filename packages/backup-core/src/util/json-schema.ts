import type { ErrorObject, SchemaObject, ValidateFunction } from 'ajv';
import { compileSchema, type Formats } from './compile-schema.js';

type Fields = Readonly<Record<string, SchemaObject>>;

/** Says where in a value the first fault is, such as `.files[2].size`. Undefined if there is none. */
export type FindFault = (value: unknown) => string | undefined;

/** An object that may also have fields which are not listed. */
export function objectSchema(required: Fields, optional: Fields = {}): SchemaObject {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } };
}

export function listSchema(items: SchemaObject): SchemaObject {
  return { type: 'array', items };
}

/** Those of the modules that are loaded, for the build to compile. */
export const DECLARED_SCHEMAS: Map<SchemaObject, Formats> = new Map();

/** Compiling takes milliseconds, so it waits for the first value. Call this as a module loads, for the build to see it. */
export function faultFinder(schema: SchemaObject, formats: Formats = {}): FindFault {
  DECLARED_SCHEMAS.set(schema, formats);
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= compileSchema(schema, formats);
    if (validate(value)) return undefined;
    const [{ instancePath, params }] = validate.errors as ErrorObject<string, { missingProperty?: string }>[];
    const path = params.missingProperty ? `${instancePath}/${params.missingProperty}` : instancePath;
    return path.replaceAll(/\/(\d+)/g, '[$1]').replaceAll('/', '.');
  };
}
