import { execFile } from 'node:child_process';

/** Runs a program to its end. A failure carries the last of what it printed. */
export function run(program: string, args: readonly string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${program} failed:\n${lastLines(stdout + stderr)}`, { cause: error }));
      else resolve();
    });
  });
}

export function lastLines(output: string): string {
  return output.trimEnd().split('\n').slice(-25).join('\n');
}
