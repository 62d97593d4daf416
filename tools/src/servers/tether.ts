import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Runs a shell script in a process group of its own, where `read _ <&3` waits until this process is gone.
 * The kernel closes that pipe however we end, so clean-up after Ctrl-C or `kill -9` needs no signal handler.
 */
export function spawnTethered(
  script: string,
  args: readonly string[],
  options: { readonly cwd?: string; readonly output?: number } = {},
): ChildProcess {
  const { cwd, output = 'ignore' } = options;
  const stdio = ['ignore', output, output, 'pipe'] as const;
  const child = spawn('/bin/sh', ['-c', script, 'sh', ...args], { cwd, detached: true, stdio: [...stdio] });
  const tether = child.stdio[3] as Socket;
  tether.unref();
  child.unref();
  child.once('exit', () => tether.destroy());
  return child;
}
