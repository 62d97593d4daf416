import { fileURLToPath } from 'node:url';
import type { Trial } from './trial.js';

/** An export and an import in a program of their own, which also says how long its event loop was held up. */
export async function libraryJobs(trial: Trial, runs: number): Promise<void> {
  const { source, target } = trial.lab;
  const folder = trial.folder('library');
  const script = fileURLToPath(new URL('library-job.js', import.meta.url));
  const commandOf = (verb: string, options: object): string[] => [
    process.execPath,
    script,
    verb,
    JSON.stringify({ ...options, folder }),
  ];
  const remark = (output: string): string => `longest pause ${output.trim()} ms`;
  const command = commandOf('export', { ...source.login, database: trial.workload.database, format: 'LZ4' });
  if (await trial.measure({ name: 'export LZ4 in a program', runs, command, remark, server: source, folder }))
    await trial.restore({ name: 'import LZ4 in a program', runs, command: commandOf('import', target.login), remark });
}
