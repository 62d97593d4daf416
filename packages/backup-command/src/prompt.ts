import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { ReadStream } from 'node:tty';
import { BackupError } from '@tool/backup-core';

/** Reads a line without showing it. If standard input carries data, the line comes from the terminal itself. */
export function askPassword(question: string, isInputTaken: boolean): Promise<string> {
  const input = isInputTaken ? openTerminal() : process.stdin;
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input, output: unseen, terminal: input.isTTY });
  process.stderr.write(question);
  return new Promise<string>((resolve, reject) => {
    lines.once('line', resolve);
    lines.once('SIGINT', () => reject(new BackupError('INTERRUPTED', 'the job was interrupted')));
    lines.once('close', () =>
      reject(new BackupError('USAGE', 'no password was typed', { hint: 'Without a terminal, use --password-file.' })),
    );
  }).finally(() => {
    lines.close();
    if (isInputTaken) input.destroy();
    process.stderr.write('\n');
  });
}

function openTerminal(): ReadStream {
  try {
    return new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+'));
  } catch (cause) {
    throw new BackupError(
      'USAGE',
      'standard input carries the data, and there is no terminal to ask for the password',
      {
        hint: 'Use --password-file, or set IOTDB_PASSWORD.',
        cause,
      },
    );
  }
}
