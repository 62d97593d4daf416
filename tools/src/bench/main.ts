import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '../program.js';
import { BenchServer } from './bench-server.js';
import { contentsOf } from './contents.js';
import { liveWriter } from './live-writer.js';
import { load } from './load.js';
import { requireTime, timeCommand } from './measure.js';
import { casesOf, HELP, type Options, parseOptions } from './options.js';
import { runJobs } from './plan.js';
import { Report } from './report.js';
import { reportTargets } from './targets.js';
import { type Lab, Trial } from './trial.js';
import type { Workload } from './workloads.js';

const WARMING_EXPORTS = 2;

/** Reading the source's contents also warms it for this workload. */
async function openTrial(lab: Lab, workload: Workload): Promise<Trial> {
  const { database, dialect, points } = workload;
  if (!(await lab.source.databases(dialect)).includes(database)) await load(lab.source, workload);
  const contents = await contentsOf(lab.source.server, workload);
  if (contents.points !== points) {
    throw new Error(
      `${database} on the source has ${contents.points} points, not ${points}; drop it, or match its scale`,
    );
  }
  return new Trial(lab, workload, contents);
}

/** A server is slow at each kind of work until its JVM has compiled that. */
async function warmUp(trial: Trial, { scale }: Options): Promise<void> {
  const { lab, workload } = trial;
  await lab.target.erase();
  await load(lab.target, workload, 0, Math.ceil(workload.rows / Math.max(1, scale)));
  const command = trial.exportCommand(trial.folder('warm-up'), ['-c', 'LZ4', '--overwrite']);
  for (let done = 0; done < WARMING_EXPORTS; done++) await timeCommand(command, lab.scratch);
  // Or the first tool that has the server load files would pay for compiling that code.
  await lab.target.erase();
  await timeCommand(trial.importCommand(trial.folder('warm-up')), lab.scratch);
}

function describeRun({ source }: Lab, { scale, deviceScale }: Options): string {
  const machine = `${availableParallelism()} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const versions = `Node ${process.versions.node}, IoTDB ${source.server.properties.version}`;
  return `${machine}, ${versions}. Rows ×${scale}, devices ×${deviceScale}. Medians of the runs; memory is their highest.`;
}

async function benchmark(lab: Lab, options: Options): Promise<void> {
  const { source, target, report } = lab;
  if (source.server.identity === target.server.identity) throw new Error('the source and the target are one server');
  report.line(describeRun(lab, options));
  let rateHeld = NaN;
  const workloads = options.workloads.filter((workload) => casesOf(options, workload).size > 0);
  if (workloads.length === 0) throw new Error('none of these workloads has these cases');
  for (const workload of workloads) {
    const trial = await openTrial(lab, workload);
    if (workload === workloads[0]) await warmUp(trial, options);
    const { name, devices, series, rows, points } = workload;
    const counts = [devices, series, rows, points].map((count) => count.toLocaleString('en'));
    report.jobTable(`${name}: ${counts[3]} points (devices × series × rows: ${counts.slice(0, 3).join(' × ')})`);
    await runJobs(trial, options);
    await target.erase();
    if (casesOf(options, workload).has('live')) rateHeld = await liveWriter(trial, options.runs);
    rmSync(trial.folder('.'), { recursive: true, force: true });
  }
  reportTargets(report, options, rateHeld);
}

await runProgram(async () => {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) {
    console.log(HELP);
    return;
  }
  requireTime();
  const report = new Report(options.out);
  const scratch = mkdtempSync(join(tmpdir(), 'iotdb-backup-bench-'));
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const [source, target] = await Promise.all([BenchServer.open(options.source), BenchServer.open(options.target)]);
  try {
    await benchmark({ source, target, scratch, report }, options);
  } finally {
    await Promise.all([source.close(), target.close()]);
  }
});
