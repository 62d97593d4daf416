import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { BIN } from '../checkout.js';

/** Shows each command as one would type it, and then what it prints. */
export class Terminal {
  constructor(
    private readonly folder: string,
    private readonly password: string,
    readonly print: (text: string) => void,
  ) {}

  heading(title: string): void {
    this.print(`\n== ${title}`);
  }

  /** Gives the command's standard output. */
  run(...args: string[]): string {
    const words = args.map((arg) => (/[ *<>]/.test(arg) ? `"${arg}"` : arg));
    this.print(`\n$ iotdb-backup ${words.join(' ')}`);
    const env = { ...process.env, IOTDB_PASSWORD: this.password, XDG_STATE_HOME: this.folder };
    const { status, stdout, stderr } = spawnSync(join(BIN, 'iotdb-backup'), args, {
      cwd: this.folder,
      env,
      encoding: 'utf8',
    });
    this.print((stderr + stdout).trimEnd());
    if (status !== 0) throw new Error(`iotdb-backup ${args[0]} failed`);
    return stdout;
  }
}
