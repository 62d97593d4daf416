import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { _, Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import type { OptionTable } from '../../../packages/backup-core/dist/index.js';
import * as OPTION_TABLES from '../../../packages/backup-core/dist/jobs/options/options.js';
import { AJV_OPTIONS } from '../../../packages/backup-core/dist/util/compile-schema.js';
import { DECLARED_SCHEMAS } from '../../../packages/backup-core/dist/util/json-schema.js';
import { CORE } from '../checkout.js';

/** The text of a module that does what `util/compile-schema.ts` does, without ajv's compiler. */
export async function compiledSchemasModule(): Promise<string> {
  await loadModulesWithSchemas();
  const keyOf = (schema: unknown): string => JSON.stringify(JSON.stringify(schema));
  const options = Object.values<OptionTable>(OPTION_TABLES).flatMap((table) => Object.values(table));
  // Only the faults of options are put in ajv's words.
  const optionSchemas = new Set(options.map(({ schema }) => keyOf(schema)));
  const schemas = new Map([...DECLARED_SCHEMAS, ...options.map(({ schema }) => [schema, {}] as const)]);
  const makers = new Map<string, string>();
  for (const [schema, formats] of schemas) {
    const key = keyOf(schema);
    if (makers.has(key)) continue;
    const ajv = new Ajv({
      ...AJV_OPTIONS,
      formats,
      messages: optionSchemas.has(key),
      code: { source: true, formats: _`formats` },
    });
    const code = standalone.default(ajv, ajv.compile(schema)).replace('"use strict";', '');
    makers.set(key, `${key}: (formats, module = {}) => { ${code}; return module.exports; }`);
  }
  return `const MAKERS = { ${[...makers.values()].join(',\n')} };
    export function compileSchema(schema, formats) { return MAKERS[JSON.stringify(schema)](formats); }`;
}

async function loadModulesWithSchemas(): Promise<void> {
  for (const name of readdirSync(join(CORE, 'src'), { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.ts') || !readFileSync(join(CORE, 'src', name), 'utf8').includes('faultFinder(')) continue;
    await import(pathToFileURL(join(CORE, 'dist', name.replace(/\.ts$/, '.js'))).href);
  }
}
