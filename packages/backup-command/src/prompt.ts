import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { BackupError } from '@tool/backup-core';

/** Reads a line without showing it. */
export function askPassword(): Promise<string> {
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: unseen, terminal: process.stdin.isTTY });
  process.stderr.write('Password: ');
  return new Promise<string>((resolve, reject) => {
    lines.once('line', resolve);
    lines.once('SIGINT', () => reject(new BackupError('INTERRUPTED', 'the job was interrupted')));
    lines.once('close', () =>
      reject(new BackupError('USAGE', 'no password was typed', { hint: 'Without a terminal, use --password-file.' })),
    );
  }).finally(() => {
    lines.close();
    process.stderr.write('\n');
  });
}
