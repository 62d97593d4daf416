import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastLines } from './run.js';
import { spawnTethered } from './tether.js';

const START_TIMEOUT_MS = 300_000;
const SHUTDOWN_TIMEOUT_MS = 60_000;

/** The shell becomes the program, after leaving a watcher that kills their process group. */
const GUARDED_EXEC = '(read _ <&3; kill -9 0) & exec "$@" 3<&-';

export interface DaemonSpec {
  readonly name: string;
  /** Its working folder, which also takes its log. */
  readonly folder: string;
  readonly command: readonly string[];
  /** Asked again and again, with what it has printed since it was started. */
  readonly isReady: (log: string) => boolean | Promise<boolean>;
}

/** One server process, which never outlives this one. */
export class Daemon {
  readonly logFile: string;
  private child: ChildProcess | undefined;

  constructor(private readonly spec: DaemonSpec) {
    this.logFile = join(spec.folder, `${spec.name}.log`);
  }

  /** Undefined while it is not running. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Returns once it is ready. */
  async start(): Promise<void> {
    if (this.child !== undefined) return;
    const output = openSync(this.logFile, 'w');
    this.child = spawnTethered(GUARDED_EXEC, this.spec.command, { cwd: this.spec.folder, output });
    this.child.once('exit', () => (this.child = undefined));
    closeSync(output);

    const deadline = Date.now() + START_TIMEOUT_MS;
    for (;;) {
      await sleep(100);
      const log = await readFile(this.logFile, 'utf8');
      if (await this.spec.isReady(log)) return;
      if (this.pid === undefined || Date.now() > deadline) {
        await this.kill();
        throw new Error(`${this.spec.name} did not start:\n${lastLines(log)}`);
      }
    }
  }

  /** Asks it to end, as a service manager would. Its files stay. */
  async shutDown(): Promise<void> {
    const impatience = setTimeout(() => this.child?.kill('SIGKILL'), SHUTDOWN_TIMEOUT_MS);
    await this.end('SIGTERM');
    clearTimeout(impatience);
  }

  /** `kill -9`. Its files stay. */
  kill(): Promise<void> {
    return this.end('SIGKILL');
  }

  /** Shuts it down if it is running, and starts it on the same files and ports. */
  async restart(): Promise<void> {
    await this.shutDown();
    await this.start();
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    if (this.child === undefined) return;
    this.child.ref();
    this.child.kill(signal);
    await once(this.child, 'exit');
  }
}
