import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeKey } from '../../../packages/backup-core/dist/stores/age/bech32.js';
import { followJob } from './follow.js';
import { libraryJobs } from './library.js';
import { importOfficialCsv, looseJobs } from './loose.js';
import { mappingJobs } from './mapping.js';
import { coreJobs, startJobs } from './offline.js';
import { casesOf, type Format, FORMATS, type Options } from './options.js';
import { floor, officialExport, officialImport, type PeerFormat } from './peers.js';
import { repositoryJobs } from './repository.js';
import { s3Jobs } from './s3.js';
import { shardJobs } from './shards.js';
import { snapshotJobs } from './snapshot.js';
import { ours, type Trial } from './trial.js';
import type { Case, WorkloadName } from './workloads.js';

interface Peer {
  readonly format: PeerFormat;
  /** The other format exports this workload faster, so this export is mainly the input of an import. */
  readonly isSlower?: true;
  readonly imports?: true;
}

/** The official jobs that the targets compare with. */
const PEERS: Record<WorkloadName, readonly Peer[]> = {
  fleet: [
    { format: 'CSV', imports: true },
    { format: 'TsFile', imports: true, isSlower: true },
  ],
  deep: [{ format: 'TsFile' }, { format: 'CSV', isSlower: true }],
  many: [{ format: 'CSV', imports: true }],
  wide: [{ format: 'CSV' }],
  large: [],
  sparse: [],
  table: [],
  crowd: [],
  thin: [{ format: 'CSV' }],
  unlike: [],
  noise: [{ format: 'CSV' }],
  blobs: [],
};

function runsOf({ workload }: Trial, format: Format, options: Options): number {
  const isCompared = format === 'LZ4' || (workload.name === 'fleet' && format === 'CSV');
  return isCompared ? options.runs : options.otherRuns;
}

async function peerJobs(trial: Trial, options: Options): Promise<void> {
  const { runs, otherRuns } = options;
  const cases = casesOf(options, trial.workload);
  for (const { format, isSlower, imports } of PEERS[trial.workload.name]) {
    const isLoose = format === 'CSV' && cases.has('loose');
    const isImported = isLoose || (imports && cases.has('import'));
    const isCompared = cases.has('export') || (cases.has('snapshot') && !isSlower);
    if (!isCompared && !isImported) continue;
    const exported = await officialExport(trial, format, isCompared && !isSlower ? runs : otherRuns);
    if (exported && isImported) await officialImport(trial, format, runs);
    if (exported && isLoose) await importOfficialCsv(trial, runs);
  }
}

async function encryptedJobs(trial: Trial, runs: number): Promise<void> {
  const identity = join(trial.lab.scratch, 'identity.txt');
  const { d = '', x = '' } = generateKeyPairSync('x25519').privateKey.export({ format: 'jwk' });
  writeFileSync(identity, encodeKey('age-secret-key-', Buffer.from(d, 'base64url')).toUpperCase(), { mode: 0o600 });
  const flags = ['-c', 'LZ4', '--encrypt-to', encodeKey('age', Buffer.from(x, 'base64url'))];
  if (await trial.export('LZ4 encrypted', runs, flags))
    await trial.import('LZ4 encrypted', runs, '--identity', identity);
}

/** All the timed commands of a workload. */
export async function runJobs(trial: Trial, options: Options): Promise<void> {
  const { runs } = options;
  const isFleet = trial.workload.name === 'fleet';
  const cases = casesOf(options, trial.workload);
  const has = (name: Case): boolean => cases.has(name);
  // The other cases are set against plain LZ4.
  const formats = new Set<Format>(
    (['verify', 'encrypted', 'snapshot', 'cores', 'start', 'library', 'loose', 'mapping'] as const).some(has)
      ? ['LZ4']
      : [],
  );
  if (has('export') || has('import'))
    for (const format of options.formats ?? (isFleet ? FORMATS : ['LZ4' as const])) formats.add(format);

  if (cases.has('export')) await floor(trial, runs);
  for (const format of formats) {
    if (!(await trial.export(format, runsOf(trial, format, options), ['-c', format]))) continue;
    if (cases.has('import') || (format === 'LZ4' && has('encrypted'))) {
      await trial.import(format, runsOf(trial, format, options));
    }
    if (has('import') && format === 'LZ4' && trial.workload.name === 'large') {
      const command = trial.importCommand(trial.folder(format), '--write-as', 'tablets');
      await trial.restore({ name: 'import LZ4 as tablets', runs: options.otherRuns, command });
    }
    if (has('verify')) {
      const command = ours('iotdb-backup', 'verify', '-f', trial.folder(format));
      await trial.measure({ name: `verify ${format}`, runs: options.otherRuns, command });
    }
  }
  if (cases.has('repository')) await repositoryJobs(trial, runs, isFleet);
  if (has('encrypted')) await encryptedJobs(trial, runs);
  if (has('library')) await libraryJobs(trial, runs);
  if (has('s3')) await s3Jobs(trial, options.otherRuns);
  if (has('shards')) await shardJobs(trial, options.otherRuns);
  if (has('mapping')) await mappingJobs(trial, runs);
  if (has('snapshot')) await snapshotJobs(trial, runs, options.peers);
  if (has('cores')) await coreJobs(trial, runs);
  if (has('start')) await startJobs(trial);
  if (has('loose')) await looseJobs(trial, options);
  if (options.peers) await peerJobs(trial, options);
  if (has('follow')) await followJob(trial);
}
