import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { DEFAULT_ACCOUNT, type Login } from '../servers/iotdb.js';
import { type Case, CASES, type Workload, WORKLOAD_NAMES, workloadOf } from './workloads.js';

export const FORMATS = ['LZ4', 'GZIP', 'CSV', 'SNAPPY', 'SQL', 'TSFILE', 'JSON', 'AVRO', 'PARQUET'] as const;

export type Format = (typeof FORMATS)[number];

export const HELP: string = `pnpm bench [options]

  --scale N            multiplies the rows (default 1)
  --device-scale N     multiplies the devices (default 1)
  --runs N             runs of every job (default: 3 of those that a target compares, 1 of the rest)
  --workloads A,B      of ${WORKLOAD_NAMES.join(', ')} (default all)
  --formats A,B        of ${FORMATS.join(', ')}, or all (default: all for fleet, else LZ4)
  --cases A,B          of ${CASES.join(', ')} (default: each workload has its own; loose is only for fleet)
  --no-peers           leave out the official tools
  --source HOST:PORT   a spare server (root/root) to export from; workloads that it lacks are loaded, and stay
  --target HOST:PORT   a spare server (root/root) to import into; ALL ITS DATABASES ARE DROPPED
  --out FILE           also write the tables to this file`;

export interface Options {
  readonly help: boolean;
  readonly workloads: readonly Workload[];
  /** Undefined for each workload's own. */
  readonly formats: readonly Format[] | undefined;
  readonly cases: readonly Case[] | undefined;
  /** Of a job that a target compares. */
  readonly runs: number;
  readonly otherRuns: number;
  readonly peers: boolean;
  readonly scale: number;
  readonly deviceScale: number;
  readonly source: Login | undefined;
  readonly target: Login | undefined;
  readonly out: string | undefined;
}

function positive(flag: string, text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text)))) throw new Error(`--${flag} takes a number above 0`);
  return Number(text);
}

function chosen<T extends string>(flag: string, text: string, known: readonly T[]): T[] {
  if (text === 'all') return [...known];
  const names = text.split(',').map((name) => {
    const match = known.find((each) => each.toLowerCase() === name.toLowerCase());
    if (match === undefined) throw new Error(`--${flag} takes ${known.join(', ')} or all, and not ${name}`);
    return match;
  });
  return [...new Set(names)];
}

function spare(flag: string, text: string | undefined): Login | undefined {
  if (text === undefined) return undefined;
  const address = /^(.+):(\d+)$/.exec(text);
  if (!address) throw new Error(`--${flag} takes HOST:PORT`);
  return { host: address[1], port: Number(address[2]), ...DEFAULT_ACCOUNT };
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      scale: { type: 'string', default: '1' },
      'device-scale': { type: 'string', default: '1' },
      runs: { type: 'string' },
      workloads: { type: 'string', default: 'all' },
      formats: { type: 'string' },
      cases: { type: 'string' },
      'no-peers': { type: 'boolean', default: false },
      source: { type: 'string' },
      target: { type: 'string' },
      out: { type: 'string' },
      help: { type: 'boolean', default: false },
    },
  });
  const [scale, deviceScale] = [positive('scale', values.scale), positive('device-scale', values['device-scale'])];
  const runs = values.runs === undefined ? undefined : Math.ceil(positive('runs', values.runs));
  return {
    help: values.help,
    workloads: chosen('workloads', values.workloads, WORKLOAD_NAMES).map((name) =>
      workloadOf(name, scale, deviceScale),
    ),
    formats: values.formats === undefined ? undefined : chosen('formats', values.formats, FORMATS),
    cases: values.cases === undefined ? undefined : chosen('cases', values.cases, CASES),
    runs: runs ?? 3,
    otherRuns: runs ?? 1,
    peers: !values['no-peers'],
    scale,
    deviceScale,
    source: spare('source', values.source),
    target: spare('target', values.target),
    out: values.out === undefined ? undefined : resolve(values.out),
  };
}

export function casesOf({ cases }: Options, workload: Workload): ReadonlySet<Case> {
  const own = workload.cases ?? [];
  // Loose files are written for one shape of workload.
  return new Set(cases?.filter((name) => name !== 'loose' || own.includes(name)) ?? ['export', 'import', ...own]);
}
