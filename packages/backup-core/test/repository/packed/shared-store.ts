import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { BackupError, type Store } from '../../../src/index.js';

/** Files in memory that several jobs use by turns, any of which can be killed at any step. It has no rename and no conditional write. */
export class SharedFiles {
  readonly files = new Map<string, Buffer>();
  /** Names that were written twice, which would be a new version in a versioned bucket. */
  readonly rewritten: string[] = [];
  kills = 0;
  private readonly everWritten = new Set<string>();

  constructor(private readonly random: () => number) {}

  /** The store as one job sees it. At its `lastStep` the job dies, and what it has not synced may be cut short. */
  client(lastStep = Infinity) {
    const { files, random } = this;
    const undo = new Map<string, () => void>();
    // Long stalls let another job do a whole prune or backup between two steps.
    const stallEvery = 5 + random() * 60;
    let steps = 0;
    const step = async () => {
      for (let turns = random() * stallEvery < 1 ? random() * 150 : random() * 2 - 1; turns > 0; turns--)
        await setImmediate();
      if (++steps === lastStep) {
        this.kills++;
        for (const lose of undo.values()) if (random() < 0.5) lose();
      }
      if (steps >= lastStep) throw new Error('killed');
    };
    const begin = (path: string) => {
      if (this.everWritten.has(path)) this.rewritten.push(path);
      this.everWritten.add(path);
    };
    const unsupported = () => Promise.reject(new Error('this store cannot do that'));
    const at = (folder: string): Store => {
      const pathOf = (name: string) => posix.join(folder, name);
      return {
        location: `memory://${folder}`,
        async *list() {
          // Pages are not one moment: a name may come or go between two.
          for (let after = ''; ;) {
            await step();
            const page = [...files.keys()]
              .filter((path) => path.startsWith(`${folder}/`) && path > after)
              .sort()
              .slice(0, 4);
            yield* page.map((path) => path.slice(folder.length + 1));
            if (page.length < 4) return;
            after = page[3];
          }
        },
        size: (name) => step().then(() => files.get(pathOf(name))?.length),
        async *read(name, range) {
          await step();
          const bytes = files.get(pathOf(name));
          if (!bytes) throw new BackupError('DAMAGED', `${pathOf(name)} is missing`);
          yield bytes.subarray(range?.start, range?.end);
        },
        async create(name) {
          const path = pathOf(name);
          await step();
          begin(path);
          files.set(path, Buffer.alloc(0));
          const cut = () =>
            files.has(path) && files.set(path, files.get(path)!.subarray(0, random() * files.get(path)!.length));
          return {
            async write(bytes) {
              await step();
              undo.set(path, cut);
              if (files.has(path)) files.set(path, Buffer.concat([files.get(path)!, bytes]));
            },
            close: step,
            abort: async () => undefined,
          };
        },
        async put(name, bytes) {
          await step();
          begin(pathOf(name));
          files.set(pathOf(name), Buffer.from(bytes));
        },
        async delete(name) {
          await step();
          files.delete(pathOf(name));
        },
        sync: () => step().then(() => undo.clear()),
        at: (path) => at(pathOf(path)),
        folders: unsupported,
        putIfAbsent: unsupported,
        move: unsupported,
      };
    };
    return at('repository');
  }
}
