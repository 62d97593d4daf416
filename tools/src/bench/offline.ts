import { ours, type Trial } from './trial.js';

const STARTS = 11;

/** Jobs that need no server, on one core and on two. Only Linux can hold a process to some cores. */
export async function coreJobs(trial: Trial, runs: number): Promise<void> {
  if (process.platform !== 'linux') return;
  const [from, folder] = [trial.folder('LZ4'), trial.folder('converted')];
  for (const [label, cores] of Object.entries({ 'one core': '0', 'two cores': '0,1' })) {
    const on = (...args: string[]): string[] => ['taskset', '-c', cores, ...ours('iotdb-backup', ...args, '-f', from)];
    await trial.measure({ name: `verify on ${label}`, runs, command: on('verify') });
    const command = on('convert', '--to', folder, '-c', 'GZIP');
    await trial.measure({ name: `convert to GZIP on ${label}`, runs, command, folder });
  }
  await trial.import('converted', 1);
}

export async function startJobs(trial: Trial): Promise<void> {
  await trial.measure({ name: 'floor of a start', runs: STARTS, command: [process.execPath, '-e', '0'] });
  await trial.measure({ name: 'start', runs: STARTS, command: ours('iotdb-backup', 'export', '--help') });
}
