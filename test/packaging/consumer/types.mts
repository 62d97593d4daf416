// Compiled against the installed library, and never run.
import * as core from '@tool/backup-core';
import { tap } from 'rxjs';

const folder = 'backup';
const repo = 'repository';

// What may be absent may also be undefined.
core.exportData({ folder, password: process.env['IOTDB_PASSWORD'], signal: undefined });
core.importData({ folder: core.localStore(folder), include: ['root.a.**'], table: 'db.t', format: 'gzip' });

// @ts-expect-error An export needs a folder.
core.exportData({});
// @ts-expect-error That must be given for sure.
core.exportData({ folder: process.env['FOLDER'] });
// @ts-expect-error A restore needs a repository.
core.restoreData({ folder });
// @ts-expect-error A conversion needs a place to write to.
core.convertBackup({ folder });
// @ts-expect-error A comparison needs two backups.
core.diffBackups({ from: folder });
// @ts-expect-error A port is a number.
core.exportData({ folder, port: '6667' });
// @ts-expect-error There is no such rule.
core.importData({ folder, ifExists: 'merge' });
// @ts-expect-error That option is another job's.
core.exportData({ folder, ifExists: 'keep' });
// @ts-expect-error A sink chooses nothing.
core.toFolder({ folder, include: 'root.a.**' });

// Options are interfaces, which a program can add to.
interface NightlyOptions extends core.BackupOptions {
  readonly keepLast: number;
}
const nightly: NightlyOptions = { repo, all: true, keepLast: 7 };

const summary = await core.summaryOf(
  core.backupData(nightly).pipe(tap((event) => console.log(event.type))),
  (event) => {
    if (event.type === 'warning') event.code satisfies core.WarningCode;
  },
);
summary satisfies core.SummaryEvent;
// @ts-expect-error That is of a comparison.
summary.isEqual;
(await core.summaryOf(core.diffBackups({ from: folder, to: folder }))).isEqual satisfies boolean;
(await core.summaryOf(core.repositoryStatus({ repo }))).isHealthy satisfies boolean;
(await core.summaryOf(core.pruneRepository({ repo, keepLast: 1 }))) satisfies core.PrunedItem;
// @ts-expect-error A source without a sink is no job.
await core.summaryOf(core.fromFolder({ folder }));
