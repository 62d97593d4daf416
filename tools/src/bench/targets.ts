import { LAST_ROUND } from './follow.js';
import { LOOSE_KINDS, type LooseKind } from './loose-files.js';
import { MOST_LOOSE_CPU } from './loose.js';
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
  const ratio = (workload: string, job: string, other: string, name?: keyof Figures): number =>
    figure(`${workload}: ${job}`, name) / figure(`${workload}: ${other}`, name);
  const over = (workload: string, job: string, other: string, most: number, name?: keyof Figures): Target => [
    `${workload}: ${job} over ${other}${name ? ', in server CPU' : ''}`,
    ratio(workload, job, other, name),
    '×',
    ['at most', most],
  ];
  const looseOverBackup = (kind: LooseKind, most?: number): Target => [
    `convert loose ${kind}: CPU over an LZ4 backup's`,
    ratio('fleet', `convert loose ${kind} to LZ4`, 'convert LZ4 to LZ4', 'cpuSeconds'),
    '×',
    most === undefined ? undefined : ['at most', most],
  ];
  const hungriest = [...all]
    .filter(([job]) => !/: (?:official|floor)/.test(job))
    .sort(([, left], [, right]) => right.peakBytes - left.peakBytes)
    .slice(0, 1);
  const isFullSize = options.scale === 1 && options.deviceScale === 1;

  return [
    ...['import LZ4', 'restore'].flatMap((job) => [
      over('large', job, 'floor of loading', 3),
      over('large', job, 'import LZ4 as tablets', 0.25, 'serverCpuSeconds'),
    ]),
    over('large', 'import snapshot', 'official import snapshot', 1),
    over('large', 'export LZ4', 'floor of queries', 1.35),
    overOfficial('export', 'fleet', 6),
    overOfficial('import', 'fleet', 1.3),
    overOfficial('export', 'many', 1),
    speed('backup many: speed over official export', official('many', 'export'), figure('many: backup'), 1.3),
    ...['export', 'import'].map((verb): Target => [`${verb} sparse`, best('sparse', verb), ' s', ['under', 4.5]]),
    [`large: ${LAST_ROUND}`, figure(`large: ${LAST_ROUND}`), ' s', ['under', 10]],
    over('crowd', 'export LZ4', 'floor of queries', 2, 'serverCpuSeconds'),
    over('fleet', 'start', 'floor of a start', 3),
    ...['verify', 'convert to GZIP'].map((job) =>
      speed(
        `${job}: speed of two cores over one`,
        figure(`large: ${job} on one core`),
        figure(`large: ${job} on two cores`),
        1.6,
      ),
    ),
    overOfficial('export', 'deep', 3),
    over('wide', 'export LZ4', 'floor of queries', 2.5),
    overOfficial('import', 'many', 4),
    overCsv('export', 2),
    overCsv('import', 4),
    ...LOOSE_KINDS.map((kind) => looseOverBackup(kind, MOST_LOOSE_CPU[kind])),
    speed(
      "import of the official exporter's CSV: speed over official",
      figure('fleet: official import CSV'),
      figure('fleet: import of the official CSV'),
      2,
    ),
    ...['CSV', 'JSON', 'Parquet'].map((format): Target => [
      `export to one ${format} file: time over LZ4`,
      ratio('fleet', `export to one ${format} file`, 'export LZ4'),
      '×',
    ]),
    ['fleet under GZIP', isFullSize ? figure('fleet: export GZIP', 'bytes') / 1e6 : NaN, ' MB', ['at most', 16]],
    ...hungriest.map(([job, { peakBytes }]): Target => [
      `highest peak (${job})`,
      peakBytes / 1e6,
      ' MB',
      ['at most', 300],
    ]),
    ['`--max-rate`: distance from the rate asked', Math.abs(rateHeld - 1) * 100, '%', ['at most', 10]],
    over('large', 'export snapshot', 'export LZ4', 0.25, 'serverCpuSeconds'),
    [
      "snapshot after 1% new data: bytes, of the first's",
      ratio('large', 'export snapshot incremental', 'export snapshot base', 'bytes') * 100,
      '%',
      ['under', 5],
    ],
    ...['list', 'status'].map((verb): Target => [
      `${verb} of ${MANY_BACKUPS} backups`,
      figure(`fleet: ${verb} of ${MANY_BACKUPS} backups`),
      ' s',
      ['under', 1],
    ]),
    ...['export', 'import'].flatMap((verb): Target[] => [
      [`${verb} table: time over fleet's`, best('table', verb) / best('fleet', verb), '×'],
      ...['fleet', 'table'].map((workload): Target => [
        `${workload}: mapped ${verb}, time over plain`,
        ratio(workload, `${verb} LZ4 mapped`, `${verb} LZ4`),
        '×',
      ]),
      [`encrypted ${verb}: time over plain`, ratio('fleet', `${verb} LZ4 encrypted`, `${verb} LZ4`), '×'],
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
  report.line('The targets are set for `--scale 1`.');
}
