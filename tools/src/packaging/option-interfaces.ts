import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import type { Option, OptionTable } from '../../../packages/backup-core/dist/index.js';
import * as GROUPS from '../../../packages/backup-core/dist/jobs/options/groups.js';
import * as TABLES from '../../../packages/backup-core/dist/jobs/options/options.js';
import { nameOptions } from '../../../packages/backup-core/dist/public/option-names.js';
import { CORE } from '../checkout.js';

const SOURCE = join(CORE, 'src', 'public', 'options.ts');
const DECLARATIONS = join(CORE, 'dist', 'public', 'options.d.ts');
const TABLES_BY_NAME: Readonly<Record<string, unknown>> = { ...GROUPS, ...TABLES };
/** How the compiler names a type of another module. */
const IMPORTED_TYPE = /import\(("[^"]+")[^)]*\)\.(\w+)/g;
const COMMENT_WIDTH = 110;

/**
 * The compiler declares a job's options as a computation on its table, which shows a reader neither names nor help. This
 * puts the same types in their place, as plain interfaces.
 */
export function writeOptionInterfaces(): void {
  // There it imports declarations, which are read much sooner than sources.
  copyFileSync(SOURCE, DECLARATIONS);
  const settings = { strict: true, module: ts.ModuleKind.Node20, types: ['node'], lib: ['lib.es2024.d.ts'] };
  const program = ts.createProgram([DECLARATIONS], settings);
  const checker = program.getTypeChecker();
  const interfaces = [...(program.getSourceFile(DECLARATIONS)?.statements ?? [])]
    .filter(ts.isTypeAliasDeclaration)
    .filter((alias) => ts.getCombinedModifierFlags(alias) & ts.ModifierFlags.Export)
    .map((alias) => interfaceOf(alias, checker))
    .join('\n\n');
  const imports = new Set(
    Array.from(interfaces.matchAll(IMPORTED_TYPE), ([, from, name]) => `import type { ${name} } from ${from};\n`),
  );
  const text = `${[...imports].join('')}\n${interfaces.replace(IMPORTED_TYPE, '$2')}\n`;
  writeFileSync(DECLARATIONS, text);
}

function interfaceOf(alias: ts.TypeAliasDeclaration, checker: ts.TypeChecker): string {
  const tableName = /typeof (?:\w+\.)?(\w+)/.exec(alias.type.getText())?.[1] ?? '';
  const table = TABLES_BY_NAME[tableName] as OptionTable;
  const type = checker.getTypeAtLocation(alias);
  const needed: string[] = [];
  const optional: string[] = [];
  for (const [key, option] of Object.entries(table)) {
    const property = type.getProperty(key);
    if (!property) continue;
    const value = checker.typeToString(
      checker.getTypeOfSymbol(property),
      alias,
      ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseFullyQualifiedType,
    );
    if (property.flags & ts.SymbolFlags.Optional) optional.push(`${commentOf(option)}\nreadonly ${key}?: ${value};`);
    else needed.push(`${commentOf(option)}\nreadonly ${key}: ${value};`);
  }
  const comment = ts.getJSDocCommentsAndTags(alias).at(-1)?.getText() ?? '';
  const body = [...needed, ...optional].join('\n').replace(/^/gm, '  ');
  return `${comment}\nexport interface ${alias.name.text} {\n${body}\n}`;
}

function commentOf({ help, schema }: Option): string {
  const named = nameOptions(help, () => true).replace('; repeatable', '; one, or a list');
  // A help that begins with a value, such as "all (default)", keeps its spelling.
  const beginsWithValue = ((schema.enum ?? []) as unknown[]).some((value) => help.startsWith(String(value)));
  const sentence = beginsWithValue ? named : named.charAt(0).toUpperCase() + named.slice(1);
  const lines = `${sentence.replaceAll('*/', '*\\/')}.`.match(new RegExp(`\\S.{0,${COMMENT_WIDTH}}(?= |$)`, 'g')) ?? [];
  return lines.length === 1 ? `/** ${lines[0]} */` : `/**\n${lines.map((line) => ` * ${line}\n`).join('')} */`;
}
