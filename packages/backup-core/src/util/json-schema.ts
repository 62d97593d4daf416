import { Ajv, type ErrorObject, type Format, type SchemaObject, type ValidateFunction } from 'ajv';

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

/** Compiling takes milliseconds, so it waits for the first value. */
export function faultFinder(schema: SchemaObject, formats: Record<string, Format> = {}): FindFault {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= new Ajv({
      formats,
      strictTuples: false,
      meta: false,
      validateSchema: false,
      messages: false,
      code: { optimize: false },
    }).compile(schema);
    if (validate(value)) return undefined;
    const [{ instancePath, params }] = validate.errors as ErrorObject<string, { missingProperty?: string }>[];
    const path = params.missingProperty ? `${instancePath}/${params.missingProperty}` : instancePath;
    return path.replaceAll(/\/(\d+)/g, '[$1]').replaceAll('/', '.');
  };
}
