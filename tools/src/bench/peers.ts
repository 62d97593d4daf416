import { createReadStream, mkdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { countPoints, fromFolder, readBatches } from '@tool/backup-core';
import { iotdbClasspath } from '../servers/iotdb.js';
import type { BenchServer } from './bench-server.js';
import { filesUnder, type Finished } from './measure.js';
import type { Figures } from './report.js';
import { complaintIn, type Trial } from './trial.js';
import { devicePath, range, type Workload } from './workloads.js';

export type PeerFormat = 'CSV' | 'TsFile';

async function official(tool: string, server: BenchServer, format: PeerFormat, flags: string[]): Promise<string[]> {
  const java = ['java', '-cp', await iotdbClasspath(), `org.apache.iotdb.tool.data.${tool}`];
  return [...java, '-ft', format.toLowerCase(), ...server.flags, ...flags];
}

/** The official exporter writes nothing to a TsFile from a query that is aligned by device. */
function exportFlags(workload: Workload, format: PeerFormat): string[] {
  if (format === 'CSV') return ['-tf', 'timestamp', '-q', `select * from ${workload.database}.** align by device`];
  const queries = range(workload.devices).map((device) => `select * from ${devicePath(workload, device)}`);
  return ['-q', queries.join(';')];
}

/** No value of a workload has a comma, and a row begins with its time and its device. */
async function pointsInCsv(folder: string): Promise<number> {
  let points = 0;
  for (const file of filesUnder(folder)) {
    for await (const line of createInterface(createReadStream(file))) {
      if (/^\d/.test(line)) points += line.split(',').filter((cell) => cell !== '' && cell !== 'null').length - 2;
    }
  }
  return points;
}

async function pointsInTsFiles(folder: string): Promise<number> {
  let points = 0;
  for await (const batch of readBatches(fromFolder({ folder }))) points += countPoints(batch);
  return points;
}

export function peerFolder(trial: Trial, format: PeerFormat): string {
  return trial.folder(`official-${format}`);
}

/** It exits with 0 even when the server refuses its query, so its points are counted. */
export async function officialExport(trial: Trial, format: PeerFormat, runs: number): Promise<Figures | undefined> {
  const { lab, workload } = trial;
  const folder = peerFolder(trial, format);
  return trial.measure({
    name: `official export ${format}`,
    runs,
    command: await official('ExportData', lab.source, format, ['-t', folder, ...exportFlags(workload, format)]),
    server: lab.source,
    folder,
    isPeer: true,
    prepare: () => Promise.resolve(void mkdirSync(folder, { recursive: true })),
    async check({ output }) {
      if (filesUnder(folder).length === 0) return `refused (${complaintIn(output)})`;
      const points = await (format === 'CSV' ? pointsInCsv(folder) : pointsInTsFiles(folder));
      return points === workload.points ? undefined : `wrote ${points} of ${workload.points} points`;
    },
  });
}

export async function officialImport(
  trial: Trial,
  format: PeerFormat,
  runs: number,
  { name, folder } = { name: `official import ${format}`, folder: peerFolder(trial, format) },
): Promise<Figures | undefined> {
  const keepInput = format === 'TsFile' ? ['-os', 'none', '-of', 'none'] : [];
  const command = await official('ImportData', trial.lab.target, format, ['-s', folder, ...keepInput]);
  const job = { name, runs, command, isPeer: true };
  if (format === 'TsFile') return trial.restore(job);
  // The official CSV names no types, and its importer stores every number as a FLOAT.
  return trial.restore({ ...job, remark: () => 'loses types; points counted' }, { points: trial.contents.points });
}

/** `folder` has the server's own TsFiles of the workload. */
export function floorOfLoading(trial: Trial, runs: number, folder: string): Promise<Figures | undefined> {
  const script = fileURLToPath(new URL('floor-load.js', import.meta.url));
  const command = [process.execPath, script, JSON.stringify([trial.lab.target.login, trial.workload.database, folder])];
  return trial.restore({ name: 'floor of loading', runs, command, secondsOf: ({ output }) => Number(output) });
}

export function floor(trial: Trial, runs: number): Promise<Figures | undefined> {
  const { lab, workload } = trial;
  const script = fileURLToPath(new URL('floor.js', import.meta.url));
  const printed = ({ output }: Finished): number[] => output.split(' ').map(Number);
  const rows = workload.points / (workload.isSparse ? 1 : workload.seriesPerQuery);
  return trial.measure({
    name: 'floor of queries',
    runs,
    command: [process.execPath, script, JSON.stringify([lab.source.login, workload])],
    server: lab.source,
    check: (finished) =>
      printed(finished)[0] === rows ? undefined : `drained ${printed(finished)[0]} of ${rows} rows`,
    secondsOf: (finished) => printed(finished)[1],
  });
}
