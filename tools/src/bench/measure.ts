import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MissingProgramError } from '../servers/prerequisites.js';

const TIME = '/usr/bin/time';
const KEPT_OUTPUT = 100_000;
const RESIDENT = 'maximum resident set size';
/** GNU time is told to speak as BSD time does, though it counts memory in KiB. */
const { flags: TIME_FLAGS, memoryUnit: MEMORY_UNIT } =
  process.platform === 'linux'
    ? { flags: ['-f', `%U user %S sys %M ${RESIDENT}`], memoryUnit: 1024 }
    : { flags: ['-l'], memoryUnit: 1 };

export interface Finished {
  readonly succeeded: boolean;
  /** The end of what it printed, on both streams. */
  readonly output: string;
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakBytes: number;
}

/** Talks to a command while it runs. */
export type Steer = (child: ChildProcessWithoutNullStreams) => Promise<void>;

export function requireTime(): void {
  if (existsSync(TIME)) return;
  throw new MissingProgramError(TIME, { linux: 'sudo apt-get install time', mac: 'xcode-select --install' });
}

/** Runs a whole command in a scratch folder. */
export async function timeCommand(command: readonly string[], scratch: string, steer?: Steer): Promise<Finished> {
  const report = join(scratch, 'time.txt');
  const env = { ...process.env, XDG_STATE_HOME: scratch };
  const start = performance.now();
  const child = spawn(TIME, [...TIME_FLAGS, '-o', report, ...command], { cwd: scratch, env });
  if (!steer) child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  await Promise.all([once(child, 'close'), steer?.(child)]);
  const seconds = (performance.now() - start) / 1000;
  const usage = readFileSync(report, 'utf8');
  const figure = (name: string): number => Number(new RegExp(`([\\d.]+) +${name}`).exec(usage)?.[1]);
  return {
    succeeded: child.exitCode === 0,
    output,
    seconds,
    cpuSeconds: figure('user') + figure('sys'),
    peakBytes: figure(RESIDENT) * MEMORY_UNIT,
  };
}

/** The value that this fraction of the values do not pass. */
export function quantile(values: readonly number[], fraction: number): number {
  return values.toSorted((left, right) => left - right)[Math.floor((values.length - 1) * fraction + 0.5)];
}

export function filesUnder(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}
