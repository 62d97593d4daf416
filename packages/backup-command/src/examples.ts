/** What help shows first for each command. */

export interface Introduction {
  /** The keys of the options that most jobs need. */
  readonly usual: string;
  /** What each does, and its flags. A new line in those goes on after a backslash. */
  readonly examples: readonly (readonly [purpose: string, flags: string])[];
}

export const INTRODUCTIONS: Readonly<Partial<Record<string, Introduction>>> = {
  backup: {
    usual: 'repo host port user prompt passwordFile all include encryptTo keepWithin',
    examples: [
      ['Back up everything, asking for the password', '--repo /backups/db1 -h db1 -P --all'],
      [
        'Every night: encrypt, and keep two weeks',
        '--repo /backups/db1 -h db1 --password-file db1.pw --all\n--encrypt-to age1... --keep-within 14d',
      ],
    ],
  },
  restore: {
    usual: 'repo host port user prompt passwordFile backup asOf include identity dryRun',
    examples: [
      ['Restore the latest backup, and check the result', '--repo /backups/db1 -h db2 -P --verify'],
      [
        'Bring back one device as it was before a mistake',
        '--repo /backups/db1 -h db1 -P -i root.plant.press7\n--as-of 2027-03-03T14:04',
      ],
    ],
  },
  status: {
    usual: 'repo maxAge metricsFile',
    examples: [
      ['Fail unless there is a good backup from the last 26 hours', '--repo /backups/db1 --max-age 26h'],
      ['Write metrics for Prometheus', '--repo /backups/db1 --metrics-file backup.prom'],
    ],
  },
  prune: {
    usual: 'repo keepWithin keepLast keepDaily keepWeekly keepMonthly dryRun',
    examples: [
      ['See what a rule would remove', '--repo /backups/db1 --keep-within 14d --dry-run'],
      ['Keep a week of days and a year of months', '--repo /backups/db1 --keep-daily 7 --keep-monthly 12'],
    ],
  },
  export: {
    usual: 'folder host port user prompt passwordFile all include where format',
    examples: [
      ['Export some devices into a folder', '-h db1 -P -f backup -i "root.plant.**" -c gzip'],
      ['Write the last month as one file', '-h db1 -P -f month.parquet -i "root.plant.**"\n-w "time >= now() - 1mo"'],
    ],
  },
  import: {
    usual: 'folder host port user prompt passwordFile rename ifExists dryRun',
    examples: [
      ['Import an export under another name', '-h db2 -P -f backup --rename root.plant=root.old'],
      ['Load a spreadsheet as one device', '-h db1 -P -f readings.csv --device root.plant.press7'],
    ],
  },
  copy: {
    usual: 'host port user prompt passwordFile toHost toPort toUser toPasswordFile all include verify follow',
    examples: [
      [
        'Copy everything, and check the result',
        '-h db1 --password-file db1.pw --all --verify\n--to-host db2 --to-password-file db2.pw',
      ],
      [
        'Move some devices while they are being written to',
        '-h db1 --password-file db1.pw -i "root.plant.**"\n--follow --to-host db2 --to-password-file db2.pw',
      ],
    ],
  },
  convert: {
    usual: 'folder repo to format include where',
    examples: [
      ['Rewrite a backup as Parquet', '-f backup --to lake -c parquet'],
      ['Take one device out of a repository', '--repo /backups/db1 -i root.plant.press7 --to press7.csv'],
    ],
  },
  verify: {
    usual: 'folder repo backup sample host port user prompt passwordFile identity',
    examples: [
      ['Read back a tenth of a repository', '--repo /backups/db1 --sample 10%'],
      ['Compare an export with a server, value for value', '-f backup -h db1 -P'],
    ],
  },
  list: {
    usual: 'repo folder backup include identity',
    examples: [
      ['Show the backups of a repository', '--repo /backups/db1'],
      ['Show what the latest one holds', '--repo /backups/db1 --backup latest'],
    ],
  },
  diff: {
    usual: 'from to repo include where identity',
    examples: [
      ['Compare a backup of a repository with the latest', '8758287b latest --repo /backups/db1'],
      ['Compare some devices in two exports', 'monday tuesday -i "root.plant.**"'],
    ],
  },
  worker: {
    usual: 'queue host port user prompt passwordFile folder',
    examples: [
      [
        'Work on backups and restores of one server',
        '--queue redis://queue:6379 -h db1 --password-file db1.pw\n-f /backups',
      ],
      [
        'Work on copies from one server to another',
        '--queue redis://queue:6379 -h db1 --password-file db1.pw\n--to-host db2 --to-password-file db2.pw',
      ],
    ],
  },
};
