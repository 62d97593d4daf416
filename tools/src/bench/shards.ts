import type { Trial } from './trial.js';

const SHARDS = 4;

/** The shards of an export one after another, as on machines of their own, and an import of them all. */
export async function shardJobs(trial: Trial, runs: number): Promise<void> {
  const folder = trial.folder('shards');
  for (let index = 1; index <= SHARDS; index++) {
    const command = trial.exportCommand(folder, ['-c', 'LZ4', '--shard', `${index}/${SHARDS}`]);
    if (
      !(await trial.measure({ name: `export shard ${index} of ${SHARDS}`, runs: 1, command, server: trial.lab.source }))
    )
      return;
  }
  await trial.restore({ name: `import all ${SHARDS} shards`, runs, command: trial.importCommand(folder) });
}
