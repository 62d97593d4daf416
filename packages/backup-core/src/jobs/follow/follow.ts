import { requireWindow } from '../../iotdb/restore/replace/replaced-times.js';
import { parseDuration } from '../../model/duration.js';
import type { Emit } from '../../pipeline/events.js';
import { BackupError, hasCode, usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { checkCopyOptions, copyIdentityOf } from '../copy.js';
import { serverNowOf } from '../job.js';
import { type Checked, nameOf } from '../options/check.js';
import { COPY_OPTIONS, type CopyOptions } from '../options/options.js';
import { withoutResume } from '../repository/open-repository.js';
import { statusFolderOf } from '../to-server.js';
import { FollowFolder } from './follow-folder.js';
import { checkSameCluster, Follower } from './follower.js';
import { RoundContext } from './round-context.js';
import { Rounds } from './rounds.js';
import { SourceBackups } from './source-backups.js';

/** Copies in rounds until `lastRound` is aborted, and ends well only if both servers are then equal. */
export async function follow(given: CopyOptions, emit: Emit, signal: AbortSignal): Promise<void> {
  const options = checkCopyOptions(given);
  checkFollowOptions(options);
  const everyMs = options.every === undefined ? undefined : parseDuration(options.every, '--every');
  const job = ['follow', ...copyIdentityOf(options)];
  const status = statusFolderOf(options, job);
  if (!status) throw usage('--follow needs a folder for its state', 'Give --status.');
  const context = new RoundContext(options, emit, signal);
  const folder = await FollowFolder.open(status, fingerprint(job), context);
  try {
    const target = await context.usingServer('target', ({ identity, address }) =>
      Promise.resolve({ identity, address }),
    );
    const state = folder.state ?? {
      job: fingerprint(job),
      nowMs: await serverNowOf(context.source, context.warn),
      target,
      held: [],
    };
    checkSameCluster('target', { from: state.target, to: target }, folder);
    const backups = await context.usingServer('source', (source) =>
      SourceBackups.open(context, source, folder.repo, state.nowMs),
    );
    await new Rounds(context, folder, new Follower(context, folder, state), backups, everyMs).run();
  } catch (error) {
    if (!hasCode(error, 'INTERRUPTED')) throw withoutResume(error);
    const hint = `The same command goes on from here. To give the copy up, remove ${folder.path}.`;
    throw new BackupError('INTERRUPTED', error.message, { hint, cause: error });
  } finally {
    await folder.close();
  }
}

function checkFollowOptions(options: Checked<CopyOptions>): void {
  if (options.ifExists === 'replace') requireWindow(options.where);
  if (options.ifExists === 'keep')
    throw usage('--follow makes both servers equal, and --if-exists keep would leave points out', 'Do without it.');
  if (options.errorOutput !== undefined)
    throw usage('--follow makes both servers equal, and --error-output would leave points out', 'Do without it.');
  if (options.onlyVisible)
    throw usage(
      'with --only-visible, --follow would take a lost privilege for a deletion',
      'Choose what the user can see with -i.',
    );
  const flagOfShards = (['queue', 'shards', 'shard'] as const).find((key) => options[key] !== undefined);
  if (flagOfShards)
    throw usage(
      `--follow does not go with ${nameOf(COPY_OPTIONS, flagOfShards)}`,
      'To share the work, follow each database with a command of its own.',
    );
}
