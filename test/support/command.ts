import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder, type Login } from './servers.js';

export const BIN = fileURLToPath(new URL('../../packages/backup-command/bin', import.meta.url));

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}

let stateHome: string | undefined;

/** Starts the built command line. A first word that ends in `.sh` is that launcher; any other is a sub-command. */
export function startCommand(
  args: string[],
  options: SpawnOptions = {},
): { child: ChildProcess; ended: Promise<Result> } {
  const [program, ...rest] = args[0].endsWith('.sh') ? args : ['iotdb-backup', ...args];
  const env = {
    ...process.env,
    IOTDB_PASSWORD: undefined,
    XDG_STATE_HOME: (stateHome ??= tempFolder()),
    XDG_CACHE_HOME: stateHome,
    ...options.env,
  };
  const child = spawn(join(BIN, program), rest, { ...options, env });
  const result: Result = { code: null, stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (result.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (result.stderr += text));
  return { child, ended: new Promise((resolve) => child.on('close', (code) => resolve({ ...result, code }))) };
}

export function command(...args: string[]): Promise<Result> {
  return startCommand(args).ended;
}

/** Fails the test, showing the command's own words, unless it exits with 0. */
export async function succeed(...args: string[]): Promise<Result> {
  const result = await command(...args);
  if (result.code !== 0) throw new Error(`${args[0]} exited with ${result.code}: ${result.stderr}`);
  return result;
}

export function loginFlags({ host, port, user, password }: Login): string[] {
  return ['-h', host, '-p', String(port), '-u', user, '-pw', password];
}
