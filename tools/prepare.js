// npm runs this before it packs the project or the library, also when it installs it from a git URL. Nothing is built yet.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { npm_command: command, npm_execpath: manager = '' } = process.env;
const isWorkspaceInstall = /pnpm[^/\\]*$/.test(manager) && command !== 'pack';

if (!isWorkspaceInstall) {
  process.chdir(fileURLToPath(new URL('..', import.meta.url)));
  // These describe the install that asked for the package, and would change what this one does.
  const outerFlags = /^npm_config_(force|global|location|dry_run|omit|include|production)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outerFlags.test(name)));
  // Standard output is npm's, for the name of the tarball.
  const run = (line) => execSync(line, { env, stdio: ['ignore', 2, 2] });
  const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));
  if (!existsSync('node_modules/.pnpm')) {
    run(`npx --yes ${packageManager} install --frozen-lockfile --ignore-scripts --prod=false`);
  }
  // Checking the types would double the time of an install.
  run('node node_modules/typescript/bin/tsc --build --noCheck');
  await import('./dist/packaging/finish-build.js');
  await import('./dist/packaging/assemble.js');
}
