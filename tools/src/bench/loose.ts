import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { contentsOf, contentsOfBackup, differenceOf } from './contents.js';
import { LOOSE_KINDS, type LooseFile, LooseFileWriter, type LooseKind } from './loose-files.js';
import { timeCommand } from './measure.js';
import type { Options } from './options.js';
import { peerFolder } from './peers.js';
import { decimal } from './report.js';
import { complaintIn, ours, type Trial } from './trial.js';

/** As a multiple of the CPU time that a backup of the same points takes. */
export const MOST_LOOSE_CPU: Partial<Record<LooseKind, number>> = { CSV: 3, Parquet: 3, Avro: 3, JSON: 5, SQL: 5 };
const PLAIN_FILES = { CSV: 'out.csv', JSON: 'out.jsonl', Parquet: 'out.parquet' };

function conversionOf(trial: Trial, { path, flags }: LooseFile): string[] {
  return ours('iotdb-backup', 'convert', '-f', path, '--to', trial.folder('from loose'), '-c', 'LZ4', ...flags);
}

async function faultOfConversion(trial: Trial): Promise<string | undefined> {
  return differenceOf(await contentsOfBackup(trial.folder('from loose'), trial.workload), trial.contents);
}

async function convert(trial: Trial, name: string, runs: number, file: LooseFile): Promise<void> {
  const stats = statSync(file.path);
  await trial.measure({
    name: `convert ${name} to LZ4`,
    remark: stats.isFile() ? () => `from ${decimal(stats.size / 1e6, 0)} MB` : undefined,
    runs,
    command: conversionOf(trial, file),
    folder: trial.folder('from loose'),
    check: () => faultOfConversion(trial),
  });
}

/** Says whether it succeeded. The file is checked by converting it. */
async function exportPlainFile(trial: Trial, format: keyof typeof PLAIN_FILES, runs: number): Promise<boolean> {
  const folder = trial.folder('plain');
  const path = join(folder, PLAIN_FILES[format]);
  const figures = await trial.measure({
    name: `export to one ${format} file`,
    runs,
    command: trial.exportCommand(path, []),
    server: trial.lab.source,
    folder,
    async check() {
      rmSync(trial.folder('from loose'), { recursive: true, force: true });
      const { succeeded, output } = await timeCommand(conversionOf(trial, { path, flags: [] }), trial.lab.scratch);
      return succeeded ? faultOfConversion(trial) : `cannot be read (${complaintIn(output)})`;
    },
  });
  return figures !== undefined;
}

/** One plain file out, and other programs' files in, beside a backup of the same points. Needs the LZ4 export. */
export async function looseJobs(trial: Trial, { runs, otherRuns }: Options): Promise<void> {
  await exportPlainFile(trial, 'CSV', otherRuns);
  await exportPlainFile(trial, 'JSON', otherRuns);
  if (!(await exportPlainFile(trial, 'Parquet', otherRuns))) return;
  await convert(trial, 'LZ4', runs, { path: trial.folder('LZ4'), flags: [] });
  const parquet = join(trial.folder('plain'), PLAIN_FILES.Parquet);
  const writer = await LooseFileWriter.open(parquet, trial.workload, trial.folder('loose'));
  try {
    for (const kind of LOOSE_KINDS) {
      const file = await writer.write(kind);
      await convert(trial, `loose ${kind}`, kind in MOST_LOOSE_CPU ? runs : otherRuns, file);
      rmSync(file.path);
    }
  } finally {
    writer.close();
  }
}

/** Our import of what the official exporter wrote. That CSV names no types. */
export async function importOfficialCsv(trial: Trial, runs: number): Promise<void> {
  const { target } = trial.lab;
  await trial.measure({
    name: 'import of the official CSV',
    runs,
    command: trial.importCommand(peerFolder(trial, 'CSV')),
    server: target,
    prepare: () => target.erase(),
    check: async () =>
      differenceOf(await contentsOf(target.server, trial.workload, { mayBeWider: true }), trial.contents),
  });
}
