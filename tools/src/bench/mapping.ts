import type { Trial } from './trial.js';
import { TABLE, type Workload } from './workloads.js';

/** The workload as its own model names it, and then as the other one does. */
function namesOf({ name, dialect }: Workload): string[] {
  const names = [`root.${name}.{site}.{machine}`, `bench_${name}.${TABLE}`];
  return dialect === 'tree' ? names : names.reverse();
}

/** An export into the other model, and an import that maps it back, so that the contents are the source's. */
export async function mappingJobs(trial: Trial, runs: number): Promise<void> {
  const [own, other] = namesOf(trial.workload);
  if (await trial.export('LZ4 mapped', runs, ['-c', 'LZ4', '--rename', `${own}=${other}`]))
    await trial.import('LZ4 mapped', runs, '--rename', `${other}=${own}`);
}
