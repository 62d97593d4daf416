import { createHmac } from 'node:crypto';
import type { Checkpoint } from '../../pipeline/sink.js';
import { WORK } from '../../repository/folder/names.js';
import { Journal } from '../../repository/journal.js';
import { parseObject } from '../../repository/lines.js';
import { Lock, type LockOptions } from '../../repository/lock/lock.js';
import { readAll, type Store, UNFINISHED } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { usage } from '../../util/errors.js';

const JOB_FILE = 'checkpoint.json';

export interface CheckpointJob {
  /** Equal for two runs of one command, from one source to one target. */
  readonly job: string;
  /** What `now()` meant in the first run. */
  readonly nowMs: number | undefined;
  /** Of a repository. */
  readonly backup?: string | undefined;
}

export interface CheckpointRun extends CheckpointJob {
  /** Known only to those who can read the source. It hides the names of the source's databases. */
  readonly secret: string;
}

export async function readCheckpointJob(store: Store): Promise<Partial<CheckpointJob> | undefined> {
  if ((await store.size(JOB_FILE)) === undefined) return undefined;
  return parseObject(await readAll(store, JOB_FILE), `${store.location}/${JOB_FILE}`);
}

/** Keeps an import's checkpoint in a folder of its own. `restart` drops that of an earlier run, and `replace` any job's. */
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
  const begun = new Set<string>();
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
    for (const page of journal.pages)
      for (const line of (await journal.read(page))?.toString().split('\n') ?? []) begun.add(line);
  } catch (error) {
    await lock.release();
    throw error;
  }

  const hashOf = (database: string): string => createHmac('sha256', secret).update(database).digest('hex');
  return {
    isResumed,
    hasBegunLoading: (database) => begun.has(hashOf(database)),
    async beginLoading(databases) {
      if (databases.length > 0) await journal.append(databases.map((database) => `${hashOf(database)}\n`));
    },
    async finish() {
      await journal.delete();
      await store.delete(JOB_FILE);
    },
    close: () => lock.release(),
  };
}
