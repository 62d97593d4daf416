import { execFile } from 'node:child_process';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

/** Listens for the user's word that the writers have stopped: SIGUSR2, or an empty line on standard input. */
export class LastRoundRequest {
  private readonly controller: AbortController = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private lines: ReturnType<typeof createInterface> | undefined;
  private isClosed: boolean = false;

  constructor() {
    process.on('SIGUSR2', () => this.controller.abort());
    // A shell sends this when it moves a job to the background, or back.
    process.on('SIGCONT', () => void this.readInput());
    void this.readInput();
  }

  close(): void {
    this.isClosed = true;
    this.lines?.close();
    process.stdin.destroy();
  }

  private async readInput(): Promise<void> {
    this.lines?.close();
    if ((process.stdin.isTTY && (await isInBackground())) || this.isClosed) return;
    this.lines = createInterface({ input: process.stdin, terminal: false });
    this.lines.on('line', (line) => line.trim() === '' && this.controller.abort());
    this.lines.on('error', () => undefined);
  }
}

/** A job that reads its terminal from the background is stopped. Where there is no `ps`, there are no such jobs. */
async function isInBackground(): Promise<boolean> {
  const listing = promisify(execFile)('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)]);
  const [own, foreground] = (await listing.catch(() => ({ stdout: '0 0' }))).stdout.trim().split(/\s+/);
  return own !== foreground;
}
