import { createHash } from 'node:crypto';
import type { Batch } from '../../model/batch.js';
import { type ColumnSchema, type Entity, entityKey } from '../../model/entity.js';
import { startingAt } from '../../model/row-key.js';
import type { TimeSet } from '../../model/time-set.js';
import type { ReadRequest } from '../../pipeline/source.js';
import { readAll, type Store } from '../../stores/store.js';
import { Deletions } from '../../tsfiles/deletions.js';
import { FileListing, type Holding } from '../../tsfiles/file-listing.js';
import { MergedReader } from '../../tsfiles/merged-reader.js';
import { TsFilePaths } from '../../tsfiles/tsfile-paths.js';
import { chunksOf } from '../../util/async.js';
import { someOf, usage, withPlace } from '../../util/errors.js';
import type { InputFile } from '../rows/rows.js';
import type { Declarations } from '../schema/declarations.js';
import type { TimeReader } from '../values/time-reader.js';
import { checkEntities, type TsFileTask } from './loose-task.js';
import { MergedEntity } from './merged-entity.js';
import { packed, TASK_ENTITIES } from './packing.js';

const TASK_POINTS = 1 << 20;

export interface TsFileSettings {
  readonly database: string | undefined;
  /** Details and further series for the files' entities. */
  readonly declarations: Declarations | undefined;
  /** Present if the files' times are not in the target's precision. */
  readonly times: TimeReader | undefined;
  /** Whether an entity may be read at all. The rows of others are not looked at. */
  readonly isChosen?: ((entity: Entity) => boolean) | undefined;
  /** The times that may be read at all. */
  readonly chosenTimes?: TimeSet | undefined;
  readonly signal: AbortSignal;
}

/** Ordered tasks that give each point of the files once, with the value that was written last. */
export interface TsFileTasks {
  plan(): TsFileTask[];
  read(task: TsFileTask, request: ReadRequest): AsyncGenerator<Batch>;
}

export async function openTsFileTasks(
  store: Store,
  found: readonly InputFile[],
  settings: TsFileSettings,
): Promise<TsFileTasks> {
  const { declarations, times, isChosen = () => true } = settings;
  const names = found.map(({ name }) => name);
  const paths = new TsFilePaths(store.location, names);
  const merged = await listAll(store, found, paths, settings);
  const ages = new Map(names.toSorted((left, right) => paths.compare(left, right)).map((name, age) => [name, age]));
  const ageOf = ({ file }: Holding): number => ages.get(file.name) as number;
  for (const [key, known] of merged) {
    known.holdings.sort((left, right) => ageOf(left) - ageOf(right));
    const declared = declarations?.entities.get(key)?.columns.values();
    if (declared) known.addColumns([...declared] as ColumnSchema[]);
  }
  // Counting also finds values whose order is unknown, before anything is written.
  const unmeasured = [...merged.values()].filter(({ extent, entity }) => !extent && isChosen(entity));
  for (const some of chunksOf(unmeasured, TASK_ENTITIES)) {
    const reader = readerOf(some, paths, settings.signal);
    for (const known of some)
      known.extent = await reader.measure(known.entity, known.holdings, times ? undefined : settings.chosenTimes);
  }
  return {
    plan: () => {
      const all = Array.from(merged.values(), ({ entity }) => entity);
      return packed(all, () => true, fillOf).map((own) => ({
        kind: 'tsfiles',
        entities: own.map((entity) => (times ? { ...entity, extent: undefined } : entity)),
        ordered: true,
      }));
    },
    async *read(task, request) {
      const own = task.entities.flatMap((entity) => merged.get(entityKey(entity)) ?? []);
      checkEntities(
        task,
        own.map(({ entity }) => entity),
      );
      const reader = readerOf(own, paths, request.signal);
      for (const [at, entity] of task.entities.entries()) {
        const [{ holdings }, after] = [own[at], request.starts?.[at]];
        if (after === 'skip') continue;
        // Times in another unit mean nothing to the files.
        if (times) yield* startingAt(retimed(reader.read(entity, holdings), times), after);
        else yield* reader.read(entity, holdings, { times: request.times, after });
      }
    },
  };
}

/** By `entityKey`. One file is open at a time. */
async function listAll(
  store: Store,
  files: readonly InputFile[],
  paths: TsFilePaths,
  { database, signal }: TsFileSettings,
): Promise<Map<string, MergedEntity>> {
  const databaseOf = databaseChooser(files, paths, database);
  const merged = new Map<string, MergedEntity>();
  const lists = new Map<string, Deletions>();
  for (const file of files) {
    try {
      const deletions = await deletionsOf(store, file.name, lists);
      const listing = await FileListing.open(file.name, file, deletions, databaseOf(file));
      for await (const listed of listing.entities()) {
        signal.throwIfAborted();
        const key = entityKey(listed.entity);
        const known = merged.get(key);
        if (known) known.add(listed);
        else merged.set(key, new MergedEntity(listed));
      }
    } catch (error) {
      throw withPlace(file.name, error);
    }
  }
  return merged;
}

/** Tables of one database go where the user says. Those of several stay apart, and the user's word picks one. */
function databaseChooser(
  files: readonly InputFile[],
  paths: TsFilePaths,
  given: string | undefined,
): (file: InputFile) => string | undefined {
  const own = ({ name }: InputFile): string | undefined => paths.databaseOf(name);
  const isTree = (database: string): boolean => database.startsWith('root.');
  const databases = [...new Set(files.flatMap((file) => own(file) ?? []))].filter((name) => !isTree(name));
  if (given === undefined || isTree(given) || databases.includes(given.toLowerCase()))
    return (file) => own(file) ?? given;
  if (databases.length <= 1) return () => given;
  throw usage(
    `the TsFiles are of the databases ${someOf(databases)}, and ${given} is none of them`,
    'Leave out --database, or name one of them. --rename moves a database.',
  );
}

/** A server writes one deletion beside every file that it concerns, so equal lists are kept once, in `lists`. */
async function deletionsOf(store: Store, name: string, lists: Map<string, Deletions>): Promise<Deletions> {
  const found: Buffer[] = [];
  for (const beside of [`${name}.mods`, `${name}.mods2`])
    if (await store.size(beside)) found.push(await readAll(store, beside));
  const key = found.map((bytes) => createHash('sha256').update(bytes).digest('hex')).join();
  const deletions = lists.get(key) ?? new Deletions(found);
  lists.set(key, deletions);
  return deletions;
}

function readerOf(some: readonly MergedEntity[], paths: TsFilePaths, signal: AbortSignal): MergedReader {
  const files = new Set(some.flatMap(({ holdings }) => holdings.map(({ file }) => file)));
  return new MergedReader([...files], (later, before) => paths.overrides(later.name, before.name), signal);
}

function fillOf(entity: Entity): number {
  return Math.max((entity.extent?.points ?? 0) / TASK_POINTS, 1 / TASK_ENTITIES);
}

/** A server keeps TIMESTAMP values in the precision of its times. */
async function* retimed(batches: AsyncIterable<Batch>, times: TimeReader): AsyncGenerator<Batch> {
  const convert = (time: bigint): bigint => times.rowTime(String(time));
  for await (const batch of batches) {
    const columns = batch.columns.map((column) =>
      column.type === 'TIMESTAMP' ? { ...column, values: column.values.map(convert) } : column,
    );
    yield { ...batch, times: batch.times.map(convert), columns };
  }
}
