import type { Writable } from 'node:stream';
import { FORMAT_NAMES } from '../../formats/registry.js';
import { PRECISIONS } from '../../model/precision.js';
import { ADDRESSING_STYLES } from '../../stores/s3/settings.js';
import type { Store } from '../../stores/store.js';
import { choice, local, loose, object, type Option, secret, text, texts, toggle, whole } from './define.js';

/** Options, in groups from which the sources, sinks and jobs make up their own tables. */

function splitAtCommas(typed: string): string[] {
  return typed
    .replace(/,\s*$/, '')
    .split(',')
    .map((name) => name.trim());
}

/** cmd.exe keeps single quotes. No path or database begins with one, so around such a value they mean nothing else. */
function unquoted(typed: string): string {
  return typed.replace(/^'(.*)'$/s, '$1');
}

export const RUN = {
  parallel: whole(
    '--parallel N',
    'how many devices, groups or tables move at once (default: from the cores, 3 or 4)',
    1,
    64,
  ),
  ...local({
    signal: object<AbortSignal>(
      '',
      'when it is aborted, the job saves its progress, closes everything, and fails with INTERRUPTED',
      { wanted: 'an AbortSignal', methods: ['throwIfAborted'] },
    ),
  }),
};

export const JOB = {
  ...RUN,
  maxRate: loose<string | number>('--max-rate RATE', 'points a second, or bytes a second such as 20MB', [
    'string',
    'number',
  ]),
};

export const WRITING = {
  resume: toggle('--resume', 'finish what an earlier run of the same job began'),
  dryRun: toggle('--dry-run', 'check everything and say what would be done, writing nothing'),
};

export const CONNECTION = local({
  host: text('-h --host HOST', 'the server, or nodes to fail over between, as a:6667,b:6667 (default 127.0.0.1)'),
  port: whole('-p --port PORT', "the server's RPC port (default 6667)", 1, 65_535),
  user: text('-u --user --username USER', 'the user (default root)'),
  password: secret('-pw --password PASSWORD', "the user's password"),
  passwordFile: text('--password-file FILE', 'a file whose first line is the password'),
  tls: toggle('--tls', 'connect with TLS'),
  tlsCa: text('--tls-ca FILE', 'PEM certificates to trust; implies --tls'),
  tlsName: text('--tls-name NAME', "the name in the server's certificate, if that is not its host; implies --tls"),
  tlsCert: text('--tls-cert FILE', 'a PEM certificate for a server that demands one; implies --tls'),
  tlsKey: text('--tls-key FILE', 'the private key of --tls-cert'),
  retryFor: whole(
    '--retry-for SECONDS',
    'how long to ride out a fault of the server or network (default 120)',
    0,
    86_400,
  ),
});

export const TARGET_CONNECTION = local({
  toHost: text('--to-host HOST', 'the server to copy to, as for -h'),
  toPort: whole('--to-port PORT', "the target's RPC port (default 6667)", 1, 65_535),
  toUser: text('--to-user USER', 'the user on the target (default root)'),
  toPassword: secret('--to-password PASSWORD', 'the password on the target'),
  toPasswordFile: text('--to-password-file FILE', 'a file whose first line is the password on the target'),
  toTls: toggle('--to-tls', 'connect to the target with TLS'),
  toTlsCa: text('--to-tls-ca FILE', 'PEM certificates to trust for the target; implies --to-tls'),
  toTlsName: text(
    '--to-tls-name NAME',
    "the name in the target's certificate, if that is not its host; implies --to-tls",
  ),
  toTlsCert: text('--to-tls-cert FILE', 'a PEM certificate to show to the target; implies --to-tls'),
  toTlsKey: text('--to-tls-key FILE', 'the private key of --to-tls-cert'),
});

export function place(usage: string, help: string): Option<string | Store> {
  return object(usage, help, { wanted: 'a string, a Store or a Node stream', methods: ['create', 'pipe'] }, ['string']);
}

export const S3 = local({
  s3Endpoint: text('--s3-endpoint URL', 'the address of an S3-compatible server'),
  s3Addressing: choice(
    '--s3-addressing STYLE',
    'path or virtual: whether the bucket is named in the path or the host (default: from the endpoint)',
    ADDRESSING_STYLES,
  ),
  s3StorageClass: text('--s3-storage-class CLASS', 'the storage class of the data written to S3, such as STANDARD_IA'),
  s3Sse: text('--s3-sse ALGORITHM', 'ask S3 to encrypt what is written: AES256 or aws:kms'),
  s3SseKey: text('--s3-sse-key ID', 'the KMS key with which S3 encrypts; implies --s3-sse aws:kms'),
});

const STORE = local({
  ...S3,
  identity: texts('--identity FILE', 'an age identity file that opens the backup; repeatable'),
  passphraseFile: text(
    '--passphrase-file FILE',
    'a file whose first line is the passphrase that encrypts or opens the backup',
  ),
  passphrase: secret('', 'the passphrase that encrypts or opens the backup'),
});

export const FOLDER = {
  ...local({
    folder: place('-f --folder DIR', 'the backup folder: a path, s3://bucket/prefix or webhdfs://host:port/path'),
  }),
  ...STORE,
};

export const REPOSITORY = {
  ...local({ repo: place('--repo DIR', 'the repository: a path, s3://bucket/prefix or webhdfs://host:port/path') }),
  ...STORE,
};

export const JOB_ID = {
  job: text('--job ID', 'in a repository of several servers or selections, the one that is meant'),
};

/** Which backup of a repository a job reads. */
export const BACKUP_CHOICE = {
  repo: REPOSITORY.repo,
  backup: text('--backup ID', 'this backup of the repository (default: the latest)'),
  asOf: text('--as-of TIME', 'the last backup that had finished by then, such as 2027-03-03T14:04'),
  ...JOB_ID,
};

export const SALVAGE = {
  skipDamaged: toggle('--skip-damaged', 'leave out, with a warning, the rows of a backup that cannot be read'),
};

const MOST_KEPT = 1_000_000;

export const RETENTION = {
  keepLast: whole('--keep-last N', 'keep the last N backups of each server and selection', 1, MOST_KEPT),
  keepWithin: text('--keep-within DURATION', 'keep the backups that finished within this time, such as 14d'),
  keepDaily: whole('--keep-daily N', 'keep the last backup of each of the last N days that have one', 1, MOST_KEPT),
  keepWeekly: whole('--keep-weekly N', 'keep the last backup of each of the last N weeks that have one', 1, MOST_KEPT),
  keepMonthly: whole(
    '--keep-monthly N',
    'keep the last backup of each of the last N months that have one',
    1,
    MOST_KEPT,
  ),
};

export const CACHE = local({
  cacheDir: text('--cache-dir DIR', 'where a backup with only a public key remembers what the repository has'),
});

export const SELECTION = {
  include: texts(
    '-i --include --iotPath PATTERN',
    'devices or series to take, such as "root.plant.**" or "root.plant.*.rpm"; repeatable',
    unquoted,
  ),
  table: texts(
    '--table DB.TABLE',
    'tables to take, with * as a wildcard; repeatable. For a loose file, the table that it is',
    unquoted,
  ),
  database: texts('--database DB', 'table databases to take, with * as a wildcard; repeatable', unquoted),
  all: toggle('--all', 'everything: both models, templates, TTL, queries, users'),
  exclude: texts('--exclude PATTERN', 'devices, series or tables to leave out; repeatable', unquoted),
  where: text('-w --where --whereClause CONDITION', 'a time condition, such as "time > now() - 1d"'),
  timeZone: text(
    '-tz --time-zone ZONE',
    "the zone of dates that name none: +08:00 or Asia/Shanghai (default: this machine's)",
  ),
  ignoreFields: texts(
    '--ignore-fields A,B',
    'measurements, columns, series tags and attributes to leave out',
    splitAtCommas,
  ),
  whereTag: texts(
    '--where-tag KEY=VALUE',
    'only series with this tag, and table rows with this TAG or ATTRIBUTE value; repeatable',
  ),
  content: choice('--content WHAT', 'all (default), schema or data', ['all', 'schema', 'data']),
  structure: choice(
    '-se --structure BOOL',
    'true (default): write, or apply, encodings, aliases, tags, databases and the rest',
    [true, false],
  ),
  ...local({ shard: text('--shard I/N', 'take only this shard of the devices and tables, such as 2/8') }),
};

/** Apart from the selection, since it does not tell one job from another. */
export const MATCHING = {
  allowUnmatched: toggle('--allow-unmatched', 'accept, with a warning, a choice or a renaming that matches nothing'),
};

export const RENAMING = {
  rename: texts(
    '--rename FROM=TO',
    'move a path, a table database or a table, or map between tree and table; repeatable',
    unquoted,
  ),
  setTag: texts('--set-tag KEY=VALUE', 'give every table row this TAG value; repeatable'),
};

export const SERVER_SOURCE = {
  onlyVisible: toggle('--only-visible', 'accept that the user cannot see all that was asked for'),
};

const FORMAT = {
  format: choice(
    '-c --format --compress FORMAT',
    `${FORMAT_NAMES.join(', ')}. Export defaults to CSV; import finds it out`,
    FORMAT_NAMES,
  ),
  delimiter: text('--delimiter CHAR', 'what stands between CSV cells'),
  quote: text('--quote CHAR', 'what stands around a CSV text'),
  escape: text('--escape CHAR', 'what stands before a quote inside a CSV text'),
  lineEnd: choice('--line-end END', 'crlf (default) or lf. Import takes either', ['crlf', 'lf']),
  timeFormat: text(
    '--time-format FORMAT',
    'iso, or in one plain file a pattern, writes CSV times as dates. For a loose file: iso, s, ms, us, ns, or a pattern such as dd/MM/yyyy HH:mm',
  ),
  charset: text(
    '-cs --charset NAME',
    'the character set of text files to import, such as gbk. Export always writes UTF-8',
  ),
};

export const FOLDER_SOURCE = {
  ...FORMAT,
  dialect: text(
    '--dialect NAME',
    'for an ambiguous file: iotdb, standard or mysql quoting; decimal-point or decimal-comma; null-missing or null-text',
  ),
  device: text('--device PATH', 'the device that a loose file is'),
  timeColumn: text('--time-column NAME', 'the time column of a loose file, or several such as Date,Time'),
  seriesColumn: text(
    '--series-column NAME',
    "for a file in long form: the column, or columns, that name each row's series",
  ),
  valueColumn: text('--value-column NAME', 'for a file in long form: the column, or columns, that have the values'),
  nullWords: texts(
    '--null-words A,B',
    'words or numbers that mark a gap in a loose file, such as unavailable,-9999',
    splitAtCommas,
  ),
  header: text('--header A,B', "the names of a CSV file's columns, if it has no header or in place of its own"),
  sheet: text('--sheet NAME', 'the sheet of an Excel workbook, by its name or its number from 1'),
  types: text('--types A=TYPE,B=TYPE', 'the types of columns of a loose file; also TAG and ATTRIBUTE'),
};

export const OFFLINE = {
  precision: choice(
    '--precision UNIT',
    'ms (default), us or ns: the unit of times in files that do not say',
    PRECISIONS,
  ),
};

export const FOLDER_SINK = {
  ...FORMAT,
  numbered: choice(
    '-sy --numbered HOW',
    "true (default): 1.csv, 2.csv and a catalog; false: the device's last node; file: its whole path",
    [true, false, 'file'],
  ),
  overwrite: toggle('--overwrite', 'replace the backup in the folder, or the plain file, once the new one is whole'),
  ...local({ since: place('--since DIR', 'store only what differs from this earlier backup') }),
  groups: whole('-vn --groups N', 'TsFile: spread devices over this many groups', 0, 100_000),
  partitionSeconds: whole('-pi --partition-seconds SECONDS', 'TsFile: cut files by time', 0, Number.MAX_SAFE_INTEGER),
  partitionBy: choice('--partition-by day', "Parquet: lay the folder out by UTC day, in Hive's way", ['day']),
  ...local({ encryptTo: texts('--encrypt-to KEY', 'encrypt to this age public key; repeatable') }),
  partBytes: whole(
    '--part-bytes N',
    'in S3, HDFS or an encrypted folder, the size at which a device goes on in a new file (default 64 MiB)',
    1,
    2 ** 40,
  ),
};

export const FILE_SINK = {
  decimalComma: toggle('--decimal-comma', 'one plain CSV file: write 1,5 for 1.5, and semicolons between cells'),
  bom: toggle('--bom', 'one plain CSV file: begin with a byte order mark, by which Excel knows UTF-8'),
};

export const STREAM = local({
  stream: object<Writable>('', 'where the plain file named - is written', {
    wanted: 'a Node stream',
    methods: ['write'],
  }),
});

export const DECRYPTION = {
  decrypt: toggle('--decrypt', 'write the rows of an encrypted source without encryption'),
};

export const SERVER_SINK = {
  ifExists: choice(
    '--if-exists RULE',
    'for a point that the server has: check (default; stop if it differs), overwrite, keep or fail. replace overwrites, and within -w removes points that the source lacks',
    ['check', 'overwrite', 'keep', 'fail', 'replace'],
  ),
  ttl: choice('--ttl WHAT', 'apply or skip TTL rules that would hide points or change a rule', ['apply', 'skip']),
  writeAs: choice('--write-as HOW', 'auto (default; a large job has the server load files), files or tablets', [
    'auto',
    'files',
    'tablets',
  ]),
  ...local({
    status: text('--status DIR', 'where to keep the checkpoint for --resume'),
    statusHome: text('', 'without --status: a folder in which each job keeps a checkpoint folder of its own'),
    errorOutput: text('--error-output DIR', 'carry on past bad rows, and save them here'),
  }),
};

export const REFUSALS = { errorOutput: SERVER_SINK.errorOutput };

export const REPEATS = {
  ifExists: {
    ...SERVER_SINK.ifExists,
    help: 'for two rows of the source with one time: check (default; stop if they differ), overwrite (take the later) or keep (the earlier)',
  },
};

export const CHECKING = {
  verify: toggle('--verify', 'check afterwards that the target has every value of the source'),
};

export const LISTENING = local({
  listen: text(
    '--listen HOST:PORT',
    'where a snapshot is received (default: a free port on the address that reaches the server)',
  ),
  advertise: text(
    '--advertise HOST:PORT',
    'the address of --listen as the server sees it, if NAT or a container lies between',
  ),
  listenCert: text('--listen-cert FILE', 'receive a snapshot over TLS, with this PEM certificate'),
  listenKey: text('--listen-key FILE', 'the private key of --listen-cert'),
  trustStore: text('--trust-store PATH', "a PKCS12 file on the server's machines that trusts --listen-cert"),
  trustStorePassword: secret('', "the trust store's password"),
  trustStorePasswordFile: text(
    '--trust-store-password-file FILE',
    'a file whose first line is the password of --trust-store',
  ),
});

export const SNAPSHOT = {
  snapshot: toggle('--snapshot', 'have the server send its own files: fast, and light on it'),
  ...LISTENING,
};

export const FOLLOWING = {
  follow: toggle('--follow', 'go on copying changes and deletions in rounds, until asked for a last one'),
  every: { ...text('--every DURATION', 'with --follow: begin a round this often (default 10s)'), isOnlyAFlag: true },
  snapshot: {
    ...toggle('--snapshot', 'with --follow: fail if no snapshot can be had. --snapshot=false always reads rows'),
    isOnlyAFlag: true,
  },
  ...LISTENING,
  ...local({
    lastRound: loose<AbortSignal>('', 'with follow: abort it once the writers have stopped, to end the copy', [
      'object',
    ]),
  }),
};

export const MOST_SHARDS = 9999;

export const QUEUE = local({
  queue: secret('--queue URL', 'hand the job to the workers of this Redis or Valkey: redis://host:6379'),
  shards: whole(
    '--shards N',
    'with --queue: how many shards (default: two for each worker, at least 8)',
    1,
    MOST_SHARDS,
  ),
});
