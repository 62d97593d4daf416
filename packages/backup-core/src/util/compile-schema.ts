import { Ajv, type Format, type Options, type SchemaObject, type ValidateFunction } from 'ajv';

export type Formats = Readonly<Record<string, Format>>;

export const AJV_OPTIONS: Options = { allowUnionTypes: true, strictTuples: false, meta: false, validateSchema: false };

/** The command's bundle has a module in place of this one, with every schema compiled already. */
export function compileSchema(schema: SchemaObject, formats: Formats): ValidateFunction {
  return new Ajv({ ...AJV_OPTIONS, formats, code: { optimize: false } }).compile(schema);
}
