import { type FileWriter, type Store, withChanges } from './store.js';

type Guard = () => Promise<void>;

/** The same store, and those that it leads to, with each change made only once `guard` has passed. */
export function guardedStore(store: Store, guard: Guard): Store {
  const after = async <T>(change: () => Promise<T>): Promise<T> => {
    await guard();
    return change();
  };
  const guardedWriter = (writer: FileWriter): FileWriter => ({
    write: (bytes) => after(() => writer.write(bytes)),
    close: () => after(() => writer.close()),
    // Only a store with `reopen` aborts without deleting the file, which may by now be another job's.
    abort: () => (store.reopen ? writer.abort() : after(() => writer.abort()).catch(() => undefined)),
  });
  const reopen = store.reopen?.bind(store);
  const { encryption } = store;
  return withChanges(store, {
    create: async (name) => guardedWriter(await after(() => store.create(name))),
    reopen: reopen && (async (name, length) => guardedWriter(await after(() => reopen(name, length)))),
    put: (name, bytes) => after(() => store.put(name, bytes)),
    putIfAbsent: (name, bytes) => after(() => store.putIfAbsent(name, bytes)),
    move: (from, to) => after(() => store.move(from, to)),
    delete: (name) => after(() => store.delete(name)),
    at: (relativePath) => guardedStore(store.at(relativePath), guard),
    encryption: encryption && {
      ...encryption,
      beneath: guardedStore(encryption.beneath, guard),
      readingBack: () => guardedStore(encryption.readingBack(), guard),
    },
  });
}
