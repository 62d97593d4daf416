import { appendFileSync, writeFileSync } from 'node:fs';

/** Medians of the runs, but for the memory, which is their highest. NaN where there is no figure. */
export interface Figures {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakBytes: number;
  readonly serverCpuSeconds: number;
  readonly bytes: number;
}

export function decimal(value: number, places: number): string {
  return Number.isNaN(value) ? '–' : value.toFixed(places);
}

/** Markdown, printed as it comes, and the figures behind it. */
export class Report {
  /** By workload and job, as `fleet: export LZ4`. A job that failed has none. */
  readonly figures: Map<string, Figures> = new Map();

  constructor(private readonly file: string | undefined) {
    if (file !== undefined) writeFileSync(file, '');
  }

  line(text: string): void {
    console.log(text);
    if (this.file !== undefined) appendFileSync(this.file, `${text}\n`);
  }

  row(...cells: readonly (string | number)[]): void {
    this.line(`| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`);
  }

  table(title: string, ...headings: readonly string[]): void {
    this.line(`\n### ${title}\n`);
    this.row(...headings);
    this.row(...headings.map(() => '---'));
  }

  jobTable(title: string): void {
    this.table(title, 'Job', 'Runs', 'Wall s', 'Client CPU s', 'Peak MB', 'Server CPU s', 'Files MB');
  }

  job(
    workload: string,
    { name, remark, runs }: { name: string; remark?: string; runs: number },
    figures: Figures,
  ): void {
    this.figures.set(`${workload}: ${name}`, figures);
    const { seconds, cpuSeconds, peakBytes, serverCpuSeconds, bytes } = figures;
    const client = [decimal(seconds, 2), decimal(cpuSeconds, 2), decimal(peakBytes / 1e6, 0)];
    const label = remark === undefined ? name : `${name} (${remark})`;
    this.row(label, runs, ...client, decimal(serverCpuSeconds, 2), decimal(bytes / 1e6, 2));
  }

  failedJob(job: string, fault: string): void {
    this.row(`${job}: **${fault}**`, ...Array<string>(6).fill('–'));
  }
}
