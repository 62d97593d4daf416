import { BackupFolder } from '../repository/folder/backup-folder.js';
import type { Store } from '../stores/store.js';
import { type Attempt, nowOfJob, runShard } from './attempt.js';
import type { Reply } from './messages.js';

/** A step of an export. The repository decides which attempt at a shard counts, and when a run does. */
export async function exportStep(attempt: Attempt, folder: Store): Promise<Reply> {
  const { order, access, id, signal, confirm } = attempt;
  const { step, plan, options } = order;
  const repository = new BackupFolder(folder);
  if (step === 'plan') {
    const { resume, overwrite } = options;
    const wanted = { number: plan.run, count: plan.count, isCountFixed: order.isCountFixed };
    const run = await repository.planRun({ ...wanted, resume, overwrite, since: access.since, signal });
    const { number, count, isBegunByHand } = run;
    const nowMs = run.nowMs ?? (await nowOfJob(attempt));
    return { plan: { run: number, count, nowMs, isBegunByHand, encryption: access.encryption } };
  }
  if (step === 'finish') {
    confirm();
    await repository.commitRun({ ...plan, number: plan.run });
    return {};
  }
  if (plan.isBegunByHand) return { summary: await runShard(attempt, { resume: true, overwrite: false }, {}) };
  return { summary: await runShard(attempt, {}, { attempt: { run: plan.run, id, confirm } }) };
}
