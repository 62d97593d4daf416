import { setImmediate } from 'node:timers/promises';
import type { Store } from '../../../src/index.js';
import { namesIn } from '../../../src/stores/conformance.js';
import { memoryStore } from '../../../src/stores/memory-store.js';
import { readAll } from '../../../src/stores/store.js';

/** A store that several jobs use by turns, any of which can be killed at any step. They get no rename and no conditional write. */
export class SharedFiles {
  readonly store = memoryStore();
  /** Names that were written twice, which would be a new version in a versioned bucket. */
  readonly rewritten: string[] = [];
  kills = 0;
  private readonly everWritten = new Set<string>();

  constructor(private readonly random: () => number) {}

  /** The store as one job sees it. At its `lastStep` the job dies, and what it has not synced may be cut short. */
  client(lastStep = Infinity) {
    const { random } = this;
    const undo = new Map<string, () => Promise<void>>();
    // Long stalls let another job do a whole prune or backup between two steps.
    const stallEvery = 5 + random() * 60;
    let steps = 0;
    const step = async () => {
      for (let turns = random() * stallEvery < 1 ? random() * 150 : random() * 2 - 1; turns > 0; turns--)
        await setImmediate();
      if (++steps === lastStep) {
        this.kills++;
        for (const lose of undo.values()) if (random() < 0.5) await lose();
      }
      if (steps >= lastStep) throw new Error('killed');
    };
    const unsupported = () => Promise.reject(new Error('this store cannot do that'));
    const over = (store: Store): Store => {
      const put = async (name: string, bytes: Uint8Array) => {
        await step();
        const path = `${store.location}/${name}`;
        if (this.everWritten.has(path)) this.rewritten.push(path);
        this.everWritten.add(path);
        await store.put(name, bytes);
      };
      const edit = async (name: string, change: (bytes: Buffer) => Buffer) => {
        if ((await store.size(name)) !== undefined) await store.put(name, change(await readAll(store, name)));
      };
      return {
        location: store.location,
        async *list() {
          // Pages are not one moment: a name may come or go between two.
          for (let after = ''; ;) {
            await step();
            const page = (await namesIn(store)).filter((name) => name > after).slice(0, 4);
            yield* page;
            if (page.length < 4) return;
            after = page[3];
          }
        },
        size: (name) => step().then(() => store.size(name)),
        async *read(name, range) {
          await step();
          yield* store.read(name, range);
        },
        // Others see the file grow, as they do on a disk.
        async create(name) {
          await put(name, Buffer.alloc(0));
          const cut = () => edit(name, (held) => held.subarray(0, random() * held.length));
          return {
            async write(bytes) {
              await step();
              undo.set(`${store.location}/${name}`, cut);
              await edit(name, (held) => Buffer.concat([held, bytes]));
            },
            close: step,
            abort: async () => undefined,
          };
        },
        put,
        delete: (name) => step().then(() => store.delete(name)),
        sync: () => step().then(() => undo.clear()),
        at: (path) => over(store.at(path)),
        folders: unsupported,
        putIfAbsent: unsupported,
        move: unsupported,
      };
    };
    return over(this.store);
  }
}
