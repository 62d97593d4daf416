import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import type { Checkpoint, Mark } from '../../pipeline/sink.js';
import { WORK } from '../../repository/folder/names.js';
import { Journal, Saver } from '../../repository/journal.js';
import { objectsOf, parseObject } from '../../repository/lines.js';
import { Lock, type LockOptions } from '../../repository/lock/lock.js';
import { readAll, type Store, UNFINISHED } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { usage } from '../../util/errors.js';

const JOB_FILE = 'checkpoint.json';
const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;

export interface CheckpointJob {
  /** Equal for two runs of one command, from one source to one target. */
  readonly job: string;
  /** What `now()` meant in the first run. */
  readonly nowMs: number | undefined;
}

export interface CheckpointRun extends CheckpointJob {
  /** What decided which rows were stored. Marks that were made under other rules are void. */
  readonly rules: string;
  /** Known only to those who can read the source, since marks hold its names, tags and sums. */
  readonly secret: string;
}

export async function readCheckpointJob(store: Store): Promise<Partial<Omit<CheckpointRun, 'secret'>> | undefined> {
  if ((await store.size(JOB_FILE)) === undefined) return undefined;
  return parseObject(await readAll(store, JOB_FILE), `${store.location}/${JOB_FILE}`);
}

/** Keeps an import's marks in a folder of their own. `restart` drops those of an earlier run, and `replace` any job's. */
export async function openCheckpoint(
  folder: Store,
  { secret, ...job }: CheckpointRun,
  mode: 'resume' | 'restart' | 'replace',
  waiting: LockOptions,
): Promise<Checkpoint> {
  const names = await collect(folder.list());
  const lock = await Lock.take(folder, names, waiting);
  const store = lock.guard(folder);
  const journal = new Journal(store, names);
  const earlier = new Map<string, Mark>();
  let isResumed: boolean;
  try {
    const found = await readCheckpointJob(store);
    if (found && found.job !== job.job && mode !== 'replace') {
      throw usage(
        `${store.location} holds the checkpoint of another job or target`,
        'Repeat that command as it was, or give --status another folder.',
      );
    }
    for (const name of names)
      if (name.endsWith(UNFINISHED) && (name.startsWith(JOB_FILE) || name.startsWith(`${WORK}/`)))
        await store.delete(name);
    isResumed = mode === 'resume' && found !== undefined;
    if (!isResumed || found?.rules !== job.rules) {
      await journal.delete();
      await store.put(JOB_FILE, Buffer.from(JSON.stringify(job)));
    }
    for (const page of journal.pages) {
      const sealed = await journal.read(page);
      for await (const entry of objectsOf(sealed ? [unseal(sealed.toString(), secret)] : [], store.location))
        earlier.set(...(entry as [string, Mark]));
    }
  } catch (error) {
    await lock.release();
    throw error;
  }

  const unsaved = new Map<string, Mark>();
  let isFinished = false;
  const saver = new Saver(async () => {
    const lines = [...unsaved].map((entry) => `${JSON.stringify(entry)}\n`);
    unsaved.clear();
    if (lines.length > 0) await journal.append([seal(lines.join(''), secret)]);
  });
  return {
    isResumed,
    get: (key) => earlier.get(key),
    set(key, mark) {
      saver.check();
      unsaved.set(key, mark);
    },
    save: () => saver.now(),
    async finish() {
      isFinished = true;
      await saver.stop();
      await journal.delete();
      await store.delete(JOB_FILE);
    },
    async close() {
      await saver.stop();
      try {
        if (!isFinished) await saver.now();
      } finally {
        await lock.release();
      }
    },
  };
}

function keyOf(secret: string): Buffer {
  return createHmac('sha256', secret).update('checkpoint').digest();
}

/** The journal has a checksum of its own, and a mark is believed only if the server bears it out. */
function seal(text: string, secret: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, keyOf(secret), iv);
  return Buffer.concat([iv, cipher.update(text), cipher.final()]).toString('base64');
}

function unseal(sealed: string, secret: string): Buffer {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, keyOf(secret), bytes.subarray(0, IV_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES)), decipher.final()]);
}
