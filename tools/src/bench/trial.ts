import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../checkout.js';
import type { BenchServer } from './bench-server.js';
import { type Contents, contentsOf, differenceOf, type Expected } from './contents.js';
import { filesUnder, type Finished, quantile, type Steer, timeCommand } from './measure.js';
import type { Figures, Report } from './report.js';
import type { Workload } from './workloads.js';

export interface Lab {
  readonly source: BenchServer;
  readonly target: BenchServer;
  readonly scratch: string;
  readonly report: Report;
}

export interface Job {
  readonly name: string;
  /** Shown after its name, given what its last run printed. */
  readonly remark?: (output: string) => string;
  readonly runs: number;
  readonly command: readonly string[];
  /** The server that it works with. */
  readonly server?: BenchServer;
  /** What it writes. */
  readonly folder?: string;
  readonly prepare?: () => Promise<void>;
  readonly steer?: Steer;
  /** Says what is wrong with the outcome of a run that claims success. */
  readonly check?: (finished: Finished) => Promise<string | undefined> | string | undefined;
  /** Where the whole command's time is not the one wanted. */
  readonly secondsOf?: (finished: Finished) => number;
  /** Its failure is a result, and none of ours. */
  readonly isPeer?: boolean;
}

type Run = Figures & Finished;

export function ours(launcher: string, ...args: readonly string[]): string[] {
  return [join(BIN, launcher), ...args];
}

export function complaintIn(output: string): string {
  const lines = output.trim().split('\n');
  return (lines.find((line) => /error|exception|cannot|fail/i.test(line)) ?? lines[0]).trim().slice(0, 200);
}

/** The jobs of one workload. Each gives its figures, or nothing if it failed, and adds a row to the report. */
export class Trial {
  constructor(
    readonly lab: Lab,
    readonly workload: Workload,
    /** What the source holds. */
    readonly contents: Contents,
  ) {}

  folder(name: string): string {
    return join(this.lab.scratch, this.workload.name, name);
  }

  async measure(job: Job): Promise<Figures | undefined> {
    const runs: Run[] = [];
    while (runs.length < job.runs) {
      const outcome = await this.runOnce(job);
      if (typeof outcome === 'string') {
        this.lab.report.failedJob(job.name, outcome);
        if (!job.isPeer) process.exitCode = 1;
        return undefined;
      }
      runs.push(outcome);
    }
    const median = (figure: keyof Figures): number =>
      quantile(
        runs.map((run) => run[figure]),
        0.5,
      );
    const figures = {
      seconds: median('seconds'),
      cpuSeconds: median('cpuSeconds'),
      peakBytes: Math.max(...runs.map((run) => run.peakBytes)),
      serverCpuSeconds: median('serverCpuSeconds'),
      bytes: median('bytes'),
    };
    const remark = job.remark?.(runs[runs.length - 1].output);
    this.lab.report.job(this.workload.name, { ...job, remark }, figures);
    return figures;
  }

  exportCommand(folder: string, flags: readonly string[], from: BenchServer = this.lab.source): string[] {
    return ours('data-export.sh', ...from.flags, '-f', folder, ...this.workload.selection, ...flags);
  }

  importCommand(folder: string, ...flags: readonly string[]): string[] {
    return ours('data-import.sh', ...this.lab.target.flags, '-f', folder, ...flags);
  }

  /** An export of ours into `folder(kind)`. */
  export(kind: string, runs: number, flags: readonly string[]): Promise<Figures | undefined> {
    const folder = this.folder(kind);
    const command = this.exportCommand(folder, flags);
    return this.measure({ name: `export ${kind}`, runs, command, server: this.lab.source, folder });
  }

  /** An import into the emptied target, whose contents are then checked: without a digest, only their count. */
  restore(
    job: Pick<Job, 'name' | 'runs' | 'command' | 'isPeer' | 'remark' | 'secondsOf'>,
    expected: Expected = this.contents,
  ): Promise<Figures | undefined> {
    const { target } = this.lab;
    const compare = (found: Contents): string | undefined => differenceOf(found, expected);
    const check = (): Promise<string | undefined> => contentsOf(target.server, this.workload).then(compare, String);
    return this.measure({ ...job, server: target, prepare: () => target.erase(), check });
  }

  /** An import of ours from `folder(kind)`. */
  import(kind: string, runs: number, ...flags: readonly string[]): Promise<Figures | undefined> {
    return this.restore({ name: `import ${kind}`, runs, command: this.importCommand(this.folder(kind), ...flags) });
  }

  async settle(): Promise<void> {
    await Promise.all([this.lab.source.settle(), this.lab.target.settle()]);
  }

  private async runOnce({ command, server, folder, prepare, steer, check, secondsOf }: Job): Promise<Run | string> {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
    await prepare?.();
    await this.settle();
    const cpuBefore = server?.cpuSeconds() ?? NaN;
    const finished = await timeCommand(command, this.lab.scratch, steer);
    const serverCpuSeconds = (server?.cpuSeconds() ?? NaN) - cpuBefore;
    const fault = finished.succeeded ? await check?.(finished) : `failed (${complaintIn(finished.output)})`;
    if (fault !== undefined) return fault;
    const bytes = folder === undefined ? NaN : filesUnder(folder).reduce((sum, file) => sum + statSync(file).size, 0);
    return { ...finished, seconds: secondsOf?.(finished) ?? finished.seconds, serverCpuSeconds, bytes };
  }
}
