import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { OptionTable } from '@tool/backup-core';
import { didYouMean } from '@tool/backup-core/with-flags';
import { COMMANDS, type Settings, tableOf } from './commands.js';
import { usage } from './usage.js';

/** Each secret, the option that names a file with it, and its environment variable. */
const SECRETS = [
  ['password', 'passwordFile', 'IOTDB_PASSWORD'],
  ['toPassword', 'toPasswordFile', 'IOTDB_TO_PASSWORD'],
  ['trustStorePassword', 'trustStorePasswordFile', 'IOTDB_TRUST_STORE_PASSWORD'],
] as const;

/** Flags over the config file over the environment. */
export function gatherSettings(table: OptionTable, flags: Settings): Settings {
  const config = typeof flags.config === 'string' ? readConfig(flags.config, table) : {};
  const settings = { ...config, ...flags };
  for (const [secret, file, variable] of SECRETS) {
    if (!(secret in table)) continue;
    if (file in flags && !(secret in flags)) settings[secret] = undefined;
    if (settings[file] === undefined) settings[secret] ??= process.env[variable];
  }
  if ('statusHome' in table)
    settings.statusHome ??= join(process.env.XDG_STATE_HOME ?? join(homedir(), '.local', 'state'), 'iotdb-backup');
  if ('cacheDir' in table)
    settings.cacheDir ??= join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'iotdb-backup');
  // One file of options can serve a folder and a repository.
  if ('folder' in flags && !('repo' in flags)) delete settings.repo;
  if ('repo' in flags && !('folder' in flags)) delete settings.folder;
  return settings;
}

/** One file can serve several commands, so a key of another command is passed over. Any other is a mistake. */
function readConfig(file: string, table: OptionTable): Settings {
  let config: unknown;
  try {
    config = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    // The parser's own message would quote the file, which may hold a password.
    const position = /position \d+/.exec(String(error))?.[0];
    throw usage(
      error instanceof SyntaxError
        ? `${file} is not valid JSON${position ? ` at ${position}` : ''}`
        : `cannot read ${file}`,
      'Check the file given to --config.',
    );
  }
  if (typeof config !== 'object' || config === null || Array.isArray(config))
    throw usage(`${file} does not hold a JSON object`);
  const keys = Object.keys(COMMANDS).flatMap((name) => Object.keys(tableOf(name)));
  const unknown = Object.keys(config).find((key) => !keys.includes(key));
  if (unknown !== undefined)
    throw usage(
      `${file} has the key ${unknown}, which is no option`,
      didYouMean(unknown, [...new Set(keys)]) ?? 'Keys are the long flags in camel case, such as maxRate.',
    );
  return Object.fromEntries(
    Object.entries(config).filter(([key]) => Object.hasOwn(table, key) && !table[key].isOnlyAFlag),
  );
}
