// Bundles the command with the library and its small dependencies, since loading hundreds of files takes most of a start.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { CHECKOUT } from '../checkout.js';
import { compiledSchemasModule } from './compiled-schemas.js';
import { readPackageJson } from './dependencies.js';
import { inlinedConstants } from './inlined-constants.js';

const COMMAND = join('packages', 'backup-command');
const BUNDLE = join(CHECKOUT, COMMAND, 'dist', 'bundle');
/** The command's other dependencies are large, or need files of their own, and load only when they are used. */
const BUNDLED = ['@tool/backup-core', 'rxjs', 'yargs-parser', 'winston'];

const compiledSchemas: Plugin = {
  name: 'compiled-schemas',
  setup(bundler) {
    bundler.onLoad({ filter: /util.compile-schema\.js$/ }, async () => ({ contents: await compiledSchemasModule() }));
  },
};

/** The licences of the packages that these files belong to. */
function licencesOf(files: readonly string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices: string[] = [];
  for (const folder of folders) {
    const { name, license } = readPackageJson(folder);
    const licences = readdirSync(join(CHECKOUT, folder)).filter((file) => /^licen[cs]e/i.test(file));
    const texts = licences.map((file) => readFileSync(join(CHECKOUT, folder, file), 'utf8'));
    notices.push([`${name} (${license})`, ...texts].join('\n\n'));
  }
  return notices.join('\n\n');
}

rmSync(BUNDLE, { recursive: true, force: true });
const common = {
  absWorkingDir: CHECKOUT,
  bundle: true,
  platform: 'node',
  // Names stay, for the stack of an error.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // RxJS gives Node a build of which nothing can be left out.
  alias: { rxjs: join(CHECKOUT, 'node_modules', 'rxjs', 'dist', 'esm', 'index.js') },
  external: Object.keys(readPackageJson(COMMAND).dependencies ?? {}).filter((name) => !BUNDLED.includes(name)),
  metafile: true,
} satisfies BuildOptions;
// In one CommonJS file, a module and the packages that it needs are still loaded only when used.
const main = await build({
  ...common,
  entryPoints: [join(COMMAND, 'dist', 'main.js')],
  outfile: join(BUNDLE, 'main.cjs'),
  format: 'cjs',
  banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename);` },
  define: { 'import.meta.url': 'bundleUrl', COMMAND_VERSION: JSON.stringify(readPackageJson(COMMAND).version) },
  plugins: [compiledSchemas, inlinedConstants],
});
const worker = await build({
  ...common,
  entryPoints: [join('packages', 'backup-core', 'dist', 'threads', 'worker.js')],
  outdir: BUNDLE,
  format: 'esm',
  splitting: true,
  plugins: [inlinedConstants],
});
writeFileSync(
  join(BUNDLE, 'LICENCES.txt'),
  licencesOf(Object.keys({ ...main.metafile.inputs, ...worker.metafile.inputs })),
);
