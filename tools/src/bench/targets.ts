import type { Options } from './options.js';
import { decimal, type Figures, type Report } from './report.js';
import { MANY_BACKUPS } from './repository.js';

/** What is compared, what was measured (NaN without its figures), and the bound that it must keep. */
type Target = readonly [label: string, measured: number, unit: string, bound?: Bound];
type Bound = readonly ['at least' | 'at most' | 'under', number];

const COMPRESSED = ['LZ4', 'SNAPPY', 'GZIP'];

function targetsOf(all: ReadonlyMap<string, Figures>, options: Options, rateHeld: number): Target[] {
  const figure = (job: string, name: keyof Figures = 'seconds'): number => all.get(job)?.[name] ?? NaN;
  const fastest = (job: string, formats: readonly string[]): number => {
    const times = formats.flatMap((format) => all.get(`${job} ${format}`)?.seconds ?? []);
    return times.length > 0 ? Math.min(...times) : NaN;
  };
  const best = (workload: string, verb: string): number => fastest(`${workload}: ${verb}`, COMPRESSED);
  const official = (workload: string, verb: string): number =>
    fastest(`${workload}: official ${verb}`, ['CSV', 'TsFile']);
  const speed = (label: string, theirs: number, own: number, least: number): Target => [
    label,
    theirs / own,
    '×',
    ['at least', least],
  ];
  const overOfficial = (verb: string, workload: string, least: number): Target =>
    speed(`${verb} ${workload}: speed over official`, official(workload, verb), best(workload, verb), least);
  const overCsv = (verb: string, least: number): Target => {
    const [theirs, own] = [figure(`fleet: official ${verb} CSV`), figure(`fleet: ${verb} CSV`)];
    return speed(`${verb} fleet as CSV: speed over official CSV`, theirs, own, least);
  };
  const first = options.workloads[0].name;
  const ratio = (job: string, other: string, name?: keyof Figures): number =>
    figure(`${first}: ${job}`, name) / figure(`${first}: ${other}`, name);
  const hungriest = [...all]
    .filter(([job]) => !/official|floor/.test(job))
    .sort(([, left], [, right]) => right.peakBytes - left.peakBytes)
    .slice(0, 1);
  const isFullSize = options.scale === 1 && options.deviceScale === 1;

  return [
    overOfficial('export', 'fleet', 4),
    overOfficial('export', 'deep', 3),
    overOfficial('export', 'many', 1.3),
    ['export wide: time over the floor', best('wide', 'export') / figure('wide: floor'), '×', ['at most', 2.5]],
    overOfficial('import', 'fleet', 2),
    overOfficial('import', 'many', 4),
    overCsv('export', 2),
    overCsv('import', 4),
    ['fleet under GZIP', isFullSize ? figure('fleet: export GZIP', 'bytes') / 1e6 : NaN, ' MB', ['at most', 16]],
    ...hungriest.map(([job, { peakBytes }]): Target => [
      `highest peak (${job})`,
      peakBytes / 1e6,
      ' MB',
      ['at most', 300],
    ]),
    ['`--max-rate`: distance from the rate asked', Math.abs(rateHeld - 1) * 100, '%', ['at most', 10]],
    speed('snapshot: speed over official export', official(first, 'export'), figure(`${first}: export snapshot`), 10),
    [
      "snapshot: server CPU, of an export's",
      ratio('export snapshot', 'export LZ4', 'serverCpuSeconds') * 100,
      '%',
      ['under', 25],
    ],
    [
      'snapshot restore: speed over official import',
      ratio('official import snapshot', 'import snapshot'),
      '×',
      ['at least', 1],
    ],
    [
      "snapshot after 1% new data: bytes, of the first's",
      ratio('export snapshot incremental', 'export snapshot base', 'bytes') * 100,
      '%',
      ['under', 5],
    ],
    ...['list', 'status'].map((verb): Target => [
      `${verb} of ${MANY_BACKUPS} backups`,
      figure(`${first}: ${verb} of ${MANY_BACKUPS} backups`),
      ' s',
      ['under', 1],
    ]),
    ...['export', 'import'].flatMap((verb): Target[] => [
      [`${verb} table: time over fleet's`, best('table', verb) / best('fleet', verb), '×'],
      [`encrypted ${verb}: time over plain`, ratio(`${verb} LZ4 encrypted`, `${verb} LZ4`), '×'],
    ]),
  ];
}

function isMet(measured: number, [relation, limit]: Bound): boolean {
  return { 'at least': measured >= limit, 'at most': measured <= limit, under: measured < limit }[relation];
}

/** Judges each target whose figures were measured. */
export function reportTargets(report: Report, options: Options, rateHeld: number): void {
  report.table('Targets', 'Comparison', 'Measured', 'Target', 'Verdict');
  for (const [label, measured, unit, bound] of targetsOf(report.figures, options, rateHeld)) {
    if (Number.isNaN(measured)) continue;
    const verdict = bound ? [bound.join(' ') + unit, isMet(measured, bound) ? 'met' : '**missed**'] : ['–', '–'];
    report.row(label, decimal(measured, 2) + unit, ...verdict);
  }
  report.line('\nWhere no format is named, each side has its fastest: for us, of the compressed ones.');
  report.line('The snapshot targets are set for `--scale 10`, and the other speed targets for `--scale 1`.');
}
