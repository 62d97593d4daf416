import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The machine lacks a program. The message is one line that says how to install it. */
export class MissingProgramError extends Error {
  constructor(program: string, install: { readonly linux: string; readonly mac: string }) {
    super(`${program} is needed; install it with: ${process.platform === 'darwin' ? install.mac : install.linux}`);
  }
}

export function findOnPath(program: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

function javaMajorVersion(): number {
  if (findOnPath('java') === undefined) return 0;
  const { stderr } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  return Number(/version "(\d+)/.exec(stderr)?.[1] ?? 0);
}

export function requireJava(): void {
  if (javaMajorVersion() >= 17) return;
  throw new MissingProgramError('Java 17', {
    linux: 'sudo apt-get install openjdk-17-jdk-headless',
    mac: 'brew install --cask temurin@17',
  });
}

export function requireMaven(): void {
  if (findOnPath('mvn') !== undefined) return;
  throw new MissingProgramError('Maven', { linux: 'sudo apt-get install maven', mac: 'brew install maven' });
}
