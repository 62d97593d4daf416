import { collect } from '../model/async.js';
import { usage } from '../model/errors.js';
import type { Checkpoint, Mark } from '../model/sink.js';
import { UNFINISHED } from '../stores/local-store.js';
import { readAll, type Store } from '../stores/store.js';
import { Journal, Saver } from './journal.js';
import { objectsOf, parseObject } from './lines.js';
import { Lock } from './lock.js';
import { WORK } from './names.js';

const JOB_FILE = 'checkpoint.json';

export interface CheckpointJob {
  /** Equal for two runs of one command, from one source to one target. */
  readonly job: string;
  /** What `now()` meant in the first run. */
  readonly nowMs: number | undefined;
}

export async function readCheckpointJob(store: Store): Promise<Partial<CheckpointJob> | undefined> {
  if ((await store.size(JOB_FILE)) === undefined) return undefined;
  return parseObject(await readAll(store, JOB_FILE), `${store.location}/${JOB_FILE}`);
}

/** Keeps an import's marks in a folder of their own. `restart` drops those of an earlier run, and `replace` any job's. */
export async function openCheckpoint(
  store: Store,
  job: CheckpointJob,
  mode: 'resume' | 'restart' | 'replace',
): Promise<Checkpoint> {
  const names = await collect(store.list());
  const lock = await Lock.take(store, names);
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
    if (!isResumed) {
      await journal.delete();
      await store.put(JOB_FILE, Buffer.from(JSON.stringify(job)));
    }
    for (const page of journal.pages) {
      for await (const entry of objectsOf([(await journal.read(page)) ?? Buffer.alloc(0)], store.location))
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
    if (lines.length > 0) await journal.append(lines);
  });
  return {
    isResumed,
    get: (key) => earlier.get(key),
    set(key, mark) {
      saver.check();
      unsaved.set(key, mark);
    },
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
