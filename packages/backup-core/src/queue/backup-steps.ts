import { usingRepository } from '../jobs/repository/open-repository.js';
import { thenPrune } from '../jobs/repository/prune.js';
import type { SummaryEvent } from '../pipeline/events.js';
import { backupWithId, listBackups } from '../repository/packed/stored-backups.js';
import { backupIdOf } from '../repository/packed/write/commit.js';
import { damaged } from '../util/errors.js';
import { ignoreWarnings } from '../util/warnings.js';
import { type Attempt, nowOfJob, runShard } from './attempt.js';
import type { Reply } from './messages.js';

/** A step of a backup into a repository. Any attempt at a shard that ends counts, and the last shard makes the backup whole. */
export async function backupStep(attempt: Attempt): Promise<Reply> {
  const { order, access, signal } = attempt;
  const { step, plan } = order;
  if (step === 'plan') return { plan: { ...plan, nowMs: await nowOfJob(attempt), encryption: access.encryption } };
  const backupId = backupIdOf([plan.run, order.token]);
  const { repo } = access.options;
  const prune = (summary: SummaryEvent): Promise<SummaryEvent> =>
    attempt.run(thenPrune({ ...order.options, repo, signal }, summary));
  if (step !== 'finish') {
    const summary = await runShard(attempt, {}, { backupId });
    // A dry run has no last step.
    return { summary: summary.dryRun && order.index === 1 ? await prune(summary) : summary };
  }
  const backup = await usingRepository({ repo }, { signal, warn: ignoreWarnings }, async ({ root, location }) =>
    backupWithId(await listBackups(root), backupId, location),
  );
  if (!backup.isWhole) throw damaged(`backup ${backupId} has lost a shard to a prune`, 'Run the same command again.');
  const empty = { type: 'summary', devices: 0, tables: 0, points: 0, bytes: 0, seconds: 0, warnings: 0 } as const;
  const { removedBackups, freedBytes } = await prune({ ...empty, backup: backupId, job: backup.job });
  return { outcome: { removedBackups, freedBytes } };
}
