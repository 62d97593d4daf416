import { addBucket, startSeaweedFs } from '../servers/seaweedfs.js';
import { timeCommand } from './measure.js';
import { ours, type Trial } from './trial.js';
import { devicePath } from './workloads.js';

/** A folder and a repository in a SeaweedFS on this machine, which takes its share of the cores. */
export async function s3Jobs(trial: Trial, runs: number): Promise<void> {
  const { source, target } = trial.lab;
  const seaweed = await startSeaweedFs();
  try {
    const { bucket, endpoint, env } = await addBucket(seaweed);
    const login = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const on = (...args: string[]): string[] => [
      'env',
      ...login,
      ...ours('iotdb-backup', ...args, '--s3-endpoint', endpoint),
    ];
    const reading = [...source.flags, ...trial.workload.selection];
    const [folder, repo] = [
      ['-f', `s3://${bucket}/folder`],
      ['--repo', `s3://${bucket}/repository`],
    ];
    // A new server holds its first write for 15 seconds.
    const [{ scratch }, device] = [trial.lab, devicePath(trial.workload, 0)];
    await timeCommand(on('export', ...source.flags, '-i', device, '-f', `s3://${bucket}/first`), scratch);
    const command = on('export', ...reading, ...folder, '-c', 'LZ4', '--overwrite');
    if (await trial.measure({ name: 'export LZ4 to S3', runs, command, server: source })) {
      await trial.measure({ name: 'verify LZ4 on S3', runs, command: on('verify', ...folder) });
      await trial.restore({ name: 'import LZ4 from S3', runs, command: on('import', ...target.flags, ...folder) });
    }
    if (
      await trial.measure({ name: 'backup to S3', runs: 1, command: on('backup', ...reading, ...repo), server: source })
    )
      await trial.restore({ name: 'restore from S3', runs, command: on('restore', ...target.flags, ...repo) });
  } finally {
    await seaweed.stop();
  }
}
