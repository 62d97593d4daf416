import { linkSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BenchServer } from './bench-server.js';
import { contentsOf } from './contents.js';
import { load } from './load.js';
import { filesUnder } from './measure.js';
import { floorOfLoading, officialImport } from './peers.js';
import { decimal, type Figures } from './report.js';
import { ours, type Trial } from './trial.js';

const NEW_SHARE = 0.01;

function snapshot(
  trial: Trial,
  kind: string,
  runs: number,
  server: BenchServer,
  flags: readonly string[] = [],
): Promise<Figures | undefined> {
  const folder = trial.folder(kind);
  const command = trial.exportCommand(folder, ['--snapshot', '--json', ...flags], server);
  const remark = (output: string): string =>
    `${decimal(Number(/"receivedBytes":(\d+)/.exec(output)?.[1]) / 1e6, 2)} MB received`;
  return trial.measure({ name: `export ${kind}`, runs, command, server, folder, remark });
}

export async function snapshotJobs(trial: Trial, runs: number, withPeers: boolean): Promise<void> {
  if (!(await snapshot(trial, 'snapshot', runs, trial.lab.source))) return;
  await trial.import('snapshot', runs);
  await rowJobs(trial);
  const folder = gatherTsFiles(trial);
  await floorOfLoading(trial, runs, folder);
  if (withPeers) await officialImport(trial, 'TsFile', runs, { name: 'official import snapshot', folder });
  await incrementalJobs(trial);
}

/** Jobs that merge the snapshot's files into rows. */
async function rowJobs(trial: Trial): Promise<void> {
  const [from, folder] = [trial.folder('snapshot'), trial.folder('converted snapshot')];
  const command = ours('iotdb-backup', 'convert', '-f', from, '--to', folder, '-c', 'lz4');
  if (await trial.measure({ name: 'convert snapshot to LZ4', runs: 1, command, folder }))
    await trial.import('converted snapshot', 1);
}

/** The snapshot's TsFiles, alone in a folder. */
function gatherTsFiles(trial: Trial): string {
  const folder = trial.folder('snapshot-tsfiles');
  mkdirSync(folder);
  filesUnder(trial.folder('snapshot'))
    .filter((file) => file.endsWith('.tsfile'))
    .forEach((file, index) => linkSync(file, join(folder, `${index}-${basename(file)}`)));
  return folder;
}

/** The data grows on the target, so that the source stays as it was loaded. */
async function incrementalJobs(trial: Trial): Promise<void> {
  const { lab, workload } = trial;
  await lab.target.erase();
  await load(lab.target, workload);
  if (!(await snapshot(trial, 'snapshot base', 1, lab.target))) return;
  await load(lab.target, workload, workload.rows, Math.ceil(workload.rows * NEW_SHARE));
  const since = ['--since', trial.folder('snapshot base')];
  if (!(await snapshot(trial, 'snapshot incremental', 1, lab.target, since))) return;
  const command = trial.importCommand(trial.folder('snapshot incremental'));
  const grown = await contentsOf(lab.target.server, workload);
  await trial.restore({ name: 'import snapshot incremental', runs: 1, command }, grown);
}
