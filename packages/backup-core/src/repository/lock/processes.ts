import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { systemCodeOf } from '../../util/errors.js';

/** Two readings of one boot's time differ by this much at most, unless the clock was set between them. */
const BOOT_TOLERANCE_MS = 2000;

/** Names a process, so that another can tell whether it still runs. An id alone means nothing in another container. */
export interface ProcessName {
  readonly host: string;
  readonly pid: number;
  /** On Linux: the boot and the namespaces in which `pid` and `startTicks` have their meaning. */
  readonly scope?: string | undefined;
  /** On Linux: tells the process from a later one with its id. */
  readonly startTicks?: string | undefined;
  /** On other systems: when the machine started. */
  readonly bootMs?: number | undefined;
}

export type ProcessState = 'running' | 'stopped' | 'ended' | 'unknown';

interface Stat {
  readonly pid: number;
  readonly state: string;
  readonly startTicks: string;
}

export function ownProcess(): ProcessName {
  const name = { host: hostname(), pid: process.pid };
  if (process.platform !== 'linux') return { ...name, bootMs: Math.round(Date.now() - uptime() * 1000) };
  const stat = statOf('self');
  const boot = orUndefined(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
  const [ids, times] = ['pid', 'time'].map((kind) => orUndefined(() => readlinkSync(`/proc/self/ns/${kind}`)));
  // A /proc that was mounted in another namespace shows other processes under our ids.
  if (stat?.pid !== process.pid || boot === undefined || ids === undefined) return name;
  return { ...name, scope: [boot, ids, times].join(' '), startTicks: stat.startTicks };
}

/** `unknown` unless the evidence cannot be mistaken. */
export function stateOf(other: ProcessName): ProcessState {
  if (!sharesIds(other, ownProcess())) return 'unknown';
  if (!exists(other.pid)) return 'ended';
  if (other.scope === undefined) return stateOfLetter(letterFromPs(other.pid)) ?? 'unknown';
  const stat = statOf(other.pid);
  if (stat === undefined) return 'unknown';
  if (stat.startTicks !== other.startTicks) return 'ended';
  return stateOfLetter(stat.state) ?? 'running';
}

function sharesIds(other: ProcessName, own: ProcessName): boolean {
  if (other.host !== own.host) return false;
  if (own.scope !== undefined) return other.scope === own.scope;
  if (own.bootMs === undefined || other.bootMs === undefined) return false;
  return Math.abs(other.bootMs - own.bootMs) <= BOOT_TOLERANCE_MS;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) !== 'ESRCH';
  }
}

/** A zombie has ended, and keeps its id only until its parent asks after it. */
function stateOfLetter(letter: string): ProcessState | undefined {
  if (letter === 'Z' || letter === 'X') return 'ended';
  return letter === 'T' || letter === 't' ? 'stopped' : undefined;
}

/** Empty where there is no `ps`, as on Windows. */
function letterFromPs(pid: number): string {
  const { error, stdout } = spawnSync('/bin/ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' });
  return error ? '' : stdout.trim().charAt(0);
}

function statOf(pid: number | 'self'): Stat | undefined {
  const text = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (text === undefined) return undefined;
  // The program's name, in brackets, may hold spaces and brackets itself.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return { pid: parseInt(text, 10), state: fields[0], startTicks: fields[19] };
}

function orUndefined(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
