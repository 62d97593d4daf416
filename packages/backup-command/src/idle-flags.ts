import type { OptionTable } from '@tool/backup-core';
import { COMMANDS, type Settings } from './commands.js';
import { usage } from './usage.js';

/** Flags that a command has, but that do nothing beside some others. The library refuses those that it cannot run with. */

interface Rule {
  readonly keys: readonly string[];
  /** `settings` are those of the flags, the config file and the environment together. */
  readonly applies: (command: string, settings: Settings, flags: Settings) => boolean;
  /** Follows "does nothing". */
  readonly when: string;
  readonly hint?: string;
  /** The job does just what its user expects, and scripts have the flag, so a warning is enough. */
  readonly isHarmless?: boolean;
}

const TLS = ['tls', 'tlsCa', 'tlsName', 'tlsCert', 'tlsKey'];
const LOGIN = ['user', 'password', 'passwordFile', 'prompt', ...TLS];
const TARGET_TLS = ['toTls', 'toTlsCa', 'toTlsName', 'toTlsCert', 'toTlsKey'];
const TARGET_LOGIN = ['toUser', 'toPassword', 'toPasswordFile', ...TARGET_TLS];
const KEYS = ['encryptTo', 'identity', 'passphraseFile'];
const SEARCH = ['include', 'table', 'database', 'exclude', 'where', 'timeZone', 'ignoreFields', 'whereTag'];

export function hasAny(settings: Settings, ...keys: string[]): boolean {
  return keys.some((key) => settings[key] !== undefined && settings[key] !== false);
}

function namesPlace(settings: Settings, scheme: RegExp): boolean {
  return ['folder', 'repo', 'from', 'to', 'since'].some((key) => scheme.test(String(settings[key])));
}

/** An import or a conversion may be of loose files, whose dates are known only once they are read. */
function hasDates(command: string, settings: Settings): boolean {
  const dated = ['where', 'asOf', 'timeFormat', 'keepDaily', 'keepWeekly', 'keepMonthly'];
  return command === 'import' || command === 'convert' || hasAny(settings, ...dated);
}

const RULES: readonly Rule[] = [
  {
    keys: [...LOGIN, 'retryFor', 'ttl', 'rename', 'setTag'],
    applies: (command, settings) => command === 'verify' && !hasAny(settings, 'host', 'port'),
    when: 'without a server to compare with',
    hint: 'Give -h as well, or leave it out to check the backup alone.',
  },
  {
    keys: ['host', 'port', ...LOGIN, 'retryFor', 'onlyVisible'],
    applies: (command, settings) => command === 'backup' && hasAny(settings, 'from'),
    when: 'with --from, which reads no server',
  },
  {
    keys: [...LOGIN, ...TARGET_LOGIN, 'cacheDir'],
    applies: (command, settings) => command !== 'worker' && hasAny(settings, 'queue'),
    when: 'with --queue, since each worker uses its own',
    isHarmless: true,
  },
  {
    keys: ['password', 'passwordFile'],
    applies: (_, __, flags) => hasAny(flags, 'prompt'),
    when: 'with -P',
    isHarmless: true,
  },
  {
    keys: ['passwordFile'],
    applies: (_, __, flags) => hasAny(flags, 'password'),
    when: 'with -pw',
    hint: 'Give the password in one way.',
  },
  {
    keys: ['toPasswordFile'],
    applies: (_, __, flags) => hasAny(flags, 'toPassword'),
    when: 'with --to-password',
    hint: 'Give the password in one way.',
  },
  {
    keys: ['s3Endpoint', 's3Addressing', 's3StorageClass', 's3Sse', 's3SseKey'],
    applies: (_, settings) => !namesPlace(settings, /^s3:\/\//i),
    when: 'where no place is in S3',
    hint: 'Write the place as s3://bucket/prefix, or leave the flag out.',
  },
  {
    keys: ['partBytes'],
    applies: (_, settings) =>
      !namesPlace(settings, /^\w{2,}:\/\/|\.tar$/i) && !hasAny(settings, ...KEYS, 'passphrase', 'queue', 'tar'),
    when: 'in a local folder that is not encrypted',
    isHarmless: true,
  },
  {
    keys: ['cacheDir'],
    applies: (_, settings) => !hasAny(settings, 'encryptTo', 'queue'),
    when: 'without --encrypt-to',
  },
  {
    keys: ['listen', 'advertise', 'listenCert', 'listenKey', 'trustStore'],
    applies: (command, settings) => command === 'copy' && (!hasAny(settings, 'follow') || settings.snapshot === false),
    when: 'in a copy that takes no snapshots',
    hint: 'It is for --follow.',
  },
  {
    keys: ['trustStorePasswordFile'],
    applies: (_, settings) => !hasAny(settings, 'trustStore'),
    when: 'without --trust-store',
  },
  {
    keys: ['backup', 'asOf', 'job', 'sample'],
    applies: (command, settings) => command !== 'backup' && hasAny(settings, 'folder') && !hasAny(settings, 'repo'),
    when: 'with -f, whose folder holds one backup',
    hint: 'Give a repository with --repo, or leave it out.',
  },
  {
    keys: SEARCH,
    applies: (command, settings) => command === 'list' && hasAny(settings, 'folder') && !hasAny(settings, 'repo'),
    when: 'with -f, which lists all that the backup holds',
    hint: 'It searches the backups of a --repo.',
  },
  {
    keys: ['timeZone'],
    applies: (command, settings) => !hasDates(command, settings),
    when: 'in a job without dates, such as those of -w',
    isHarmless: true,
  },
  {
    keys: ['verify'],
    applies: (_, settings) => hasAny(settings, 'dryRun'),
    when: 'with --dry-run, which writes nothing that could be checked',
    isHarmless: true,
  },
  {
    keys: ['parallel'],
    applies: (_, settings) => hasAny(settings, 'sample'),
    when: 'with --sample',
  },
  {
    keys: ['lineEnd'],
    applies: (command) => command === 'import',
    when: 'in an import, which takes either',
    isHarmless: true,
  },
  {
    keys: TARGET_LOGIN,
    applies: (command, settings) => command === 'worker' && !hasAny(settings, 'toHost', 'toPort'),
    when: 'without --to-host',
  },
  {
    keys: [...KEYS, 'cacheDir'],
    applies: (command, settings) => command === 'worker' && !hasAny(settings, 'folder'),
    when: 'without -f',
    hint: 'Give -f the folder in which jobs may write and read backups.',
  },
  {
    keys: ['tar'],
    applies: (command, settings) => settings[String(COMMANDS[command].target)] !== '-',
    when: 'unless the target is -, which is standard output',
    hint: 'A name that ends in .tar needs no flag.',
  },
  { keys: ['quiet'], applies: (_, settings) => hasAny(settings, 'json'), when: 'with --json' },
  {
    keys: ['verbose'],
    applies: (_, settings, flags) => hasAny(flags, 'quiet') && !hasAny(settings, 'logFile'),
    when: 'with --quiet, unless there is a --log-file',
  },
];

/** Whether an option would have an effect in this job. */
export function isNeeded(key: string, command: string, settings: Settings): boolean {
  return !RULES.some(({ keys, applies }) => keys.includes(key) && applies(command, settings, {}));
}

/**
 * Refuses a flag that would do nothing, and gives a warning for each harmless one. Only what was typed counts, since a
 * config file and the environment serve many jobs.
 */
export function checkIdleFlags(command: string, table: OptionTable, flags: Settings, settings: Settings): string[] {
  const warnings: string[] = [];
  for (const { keys, applies, when, hint = 'Leave it out.', isHarmless } of RULES) {
    if (!applies(command, settings, flags)) continue;
    for (const key of keys.filter((each) => hasAny(flags, each))) {
      const message = `${table[key].flags[0]} does nothing ${when}`;
      if (!isHarmless) throw usage(message, hint);
      warnings.push(message);
    }
  }
  return warnings;
}
