import { randomUUID } from 'node:crypto';
import type { Writable } from 'node:stream';
import { hasFile } from '../stores/encryption.js';
import { type FileWriter, type Store, UNFINISHED } from '../stores/store.js';
import { BackupError, messageOf, systemCodeOf, usage } from '../util/errors.js';

/** Where the bytes of a plain file go. After `abort`, a store has nothing of it; after `close`, all, and for good. */
export type Output = FileWriter;

export async function refuseIfThere(folder: Store, name: string): Promise<void> {
  if (await hasFile(folder, name))
    throw usage(`${folder.location}/${name} exists already`, 'Give --overwrite to replace it, or another name.');
}

/** Writes under another name, and gives the file its own once it is whole. */
export async function storedOutput(folder: Store, name: string, overwrite: boolean): Promise<Output> {
  const draft = `${name}.${randomUUID().slice(0, 8)}${UNFINISHED}`;
  const writer = await folder.create(draft);
  let state: 'writing' | 'written' | 'named' = 'writing';
  return {
    write: (bytes) => writer.write(bytes),
    async close() {
      await writer.close();
      state = 'written';
      await folder.sync();
      // Someone may have taken the name while the job ran.
      if (!overwrite) await refuseIfThere(folder, name);
      await folder.move(draft, name);
      state = 'named';
      await folder.sync();
    },
    async abort() {
      if (state === 'writing') await writer.abort();
      if (state !== 'named') await folder.delete(draft).catch(() => undefined);
    },
  };
}

/** Writes to a stream, each piece once the one before has been taken, and leaves it open. */
export function streamOutput(stream: Writable, signal: AbortSignal): Output {
  // A write's callback reports the error, but a stream that nobody listens to would also throw it.
  const ignore = (): void => undefined;
  stream.on('error', ignore);
  const write = (bytes: Uint8Array): Promise<void> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason as Error);
      // A stream that is destroyed may never call back.
      const lose = (): void => reject(streamFailure(stream.errored));
      signal.addEventListener('abort', stop);
      stream.once('close', lose);
      stream.write(bytes, (error) => {
        signal.removeEventListener('abort', stop);
        stream.off('close', lose);
        if (error) reject(streamFailure(error));
        else resolve();
      });
    });
  return {
    write,
    close() {
      stream.off('error', ignore);
      return Promise.resolve();
    },
    abort: () => Promise.resolve(),
  };
}

function streamFailure(cause: Error | null): BackupError {
  const isClosed = !cause || ['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'].includes(systemCodeOf(cause) ?? '');
  const reason = isClosed ? 'its reader has left' : messageOf(cause);
  return new BackupError('STORAGE', `the output is not whole, because ${reason}`, {
    hint: isClosed ? 'To take only a part, choose it with -i and -w.' : 'Check where the output goes, and try again.',
    cause,
  });
}
