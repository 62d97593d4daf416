import type { InputFile } from '../../formats/loose/rows.js';
import type { TimeReader } from '../../formats/loose/time-reader.js';
import { addExtents } from '../../formats/tsfile/stored-device.js';
import { openTsFile, type TsFileContents } from '../../formats/tsfile/tsfile-reader.js';
import { type Batch, projectBatch } from '../../model/batch.js';
import { type ColumnSchema, type Entity, entityKey } from '../../model/entity.js';
import { within } from '../../model/errors.js';
import { startingAt } from '../../model/row-key.js';
import { readAll, type Store } from '../../stores/store.js';
import { type Declarations, typeClash } from './declarations.js';
import { connected, named, packed, SLICE_ENTITIES, type SliceContent } from './slicing.js';

const MOST_KEPT_OPEN = 8;
const SLICE_POINTS = 1 << 20;

export interface TsFileSettings {
  readonly database: string | undefined;
  /** Details and further series for the files' entities. */
  readonly declarations: Declarations | undefined;
  /** Present if the files' times are not in the target's precision. */
  readonly times: TimeReader | undefined;
  readonly signal: AbortSignal;
}

/** An entity as one file holds it. */
interface Part {
  readonly file: InputFile;
  readonly entity: Entity;
}

interface Whole {
  readonly entity: Entity;
  /** Oldest first. */
  readonly parts: readonly Part[];
}

interface Opened {
  readonly contents: TsFileContents;
  /** By `entityKey`. */
  readonly entities: ReadonlyMap<string, Entity>;
}

/** A server lets unsequenced files overwrite sequenced ones, and a higher version a lower: `time-version-…`. */
function byAge(left: InputFile, right: InputFile): number {
  const isLate = ({ name }: InputFile): number => Number(/(?:^|\/)unsequence\//.test(name));
  const version = ({ name }: InputFile): number => Number(/(?:^|\/)\d+-(\d+)-\d+-\d+\.tsfile$/.exec(name)?.[1] ?? 0);
  return isLate(left) - isLate(right) || version(left) - version(right);
}

/** Each entity is in one slice, which reads its files from the oldest to the newest. */
export async function tsFileSlices(
  store: Store,
  found: readonly InputFile[],
  settings: TsFileSettings,
): Promise<SliceContent[]> {
  const files = found.toSorted(byAge);
  // An open file holds buffers, so only a few stay open. More are read a file at a time, and opened again for that.
  const kept = files.length <= MOST_KEPT_OPEN ? new Map<InputFile, Opened>() : undefined;
  const parts = new Map<string, Part[]>();
  const listings: { file: InputFile; entities: ReadonlyMap<string, Entity> }[] = [];
  for (const file of files) {
    const opened = await open(store, file, settings);
    kept?.set(file, opened);
    listings.push({ file, entities: opened.entities });
    for (const [key, entity] of opened.entities)
      if (!parts.get(key)?.push({ file, entity })) parts.set(key, [{ file, entity }]);
  }
  const wholes = new Map(Array.from(parts, ([key, own]) => [key, { entity: joined(own, settings), parts: own }]));
  if (kept) {
    return inSlices([...wholes.values()]).map((own) => ({
      entities: own.map(({ entity }) => entity),
      ordered: isOrdered(own[0]),
      supersedes: true,
      async *read({ signal, starts }) {
        for (const [at, { entity, parts }] of own.entries()) {
          const opened = parts.map(({ file }) => [file, kept.get(file) as Opened] as const);
          yield* startingAt(read(entity, opened, signal, settings), starts?.[at]);
        }
      },
    }));
  }
  return connected(listings).map((group) => {
    const own = [...new Set(group.flatMap(({ entities }) => [...entities.keys()]))].map(
      (key) => wholes.get(key) as Whole,
    );
    const places = new Map(own.map(({ entity }, at) => [entityKey(entity), at]));
    return {
      entities: own.map(({ entity }) => entity),
      ordered: group.length === 1,
      supersedes: true,
      async *read({ signal, starts }) {
        for (const { file } of group) {
          const opened = await open(store, file, { ...settings, signal });
          for (const key of opened.entities.keys()) {
            const at = places.get(key) as number;
            yield* startingAt(read(own[at].entity, [[file, opened]], signal, settings), starts?.[at]);
          }
        }
      },
    };
  });
}

async function open(store: Store, file: InputFile, { database, signal }: TsFileSettings): Promise<Opened> {
  try {
    const contents = await openTsFile(file, { database, deletions: await deletionsOf(store, file.name) });
    const entities = new Map<string, Entity>();
    for await (const entity of contents.entities()) {
      signal.throwIfAborted();
      entities.set(entityKey(entity), entity);
    }
    return { contents, entities };
  } catch (error) {
    throw within(file.name, error);
  }
}

function inSlices(wholes: readonly Whole[]): Whole[][] {
  return packed(wholes, isOrdered, ({ entity }) =>
    Math.max((entity.extent?.points ?? SLICE_POINTS / 8) / SLICE_POINTS, 1 / SLICE_ENTITIES),
  );
}

async function deletionsOf(store: Store, name: string): Promise<Buffer[]> {
  const found: Buffer[] = [];
  for (const beside of [`${name}.mods`, `${name}.mods2`])
    if (await store.size(beside)) found.push(await readAll(store, beside));
  return found;
}

function isOrdered({ entity, parts }: Whole): boolean {
  const follows = ({ entity: { extent } }: Part, at: number): boolean => {
    const before = parts[at].entity.extent;
    return entity.kind === 'device' && !!before && !!extent && extent.first > before.last;
  };
  return parts.slice(1).every(follows);
}

function joined(parts: readonly Part[], { declarations, times }: TsFileSettings): Entity {
  const [{ entity: first }] = parts;
  const columns = new Map<string, ColumnSchema>();
  const declared = (declarations?.entities.get(entityKey(first))?.columns.values() ?? []) as Iterable<ColumnSchema>;
  for (const column of [...parts.flatMap(({ entity }) => entity.columns), ...declared]) {
    const { type } = columns.get(column.name) ?? column;
    if (type !== column.type) throw typeClash(first, column.name, type, column.type);
    columns.set(column.name, column);
  }
  const extents = parts.map(({ entity }) => entity.extent);
  const extent = extents.every((each) => each !== undefined) && !times ? extents.reduce(addExtents) : undefined;
  return parts.length === 1 && !declarations?.entities.size && !times
    ? first
    : { ...first, columns: [...columns.values()], extent };
}

async function* read(
  entity: Entity,
  files: readonly (readonly [InputFile, Opened])[],
  signal: AbortSignal,
  { times }: TsFileSettings,
): AsyncGenerator<Batch> {
  for (const [{ name }, { contents, entities }] of files) {
    for await (const stored of named(name, contents.read([entities.get(entityKey(entity)) as Entity], signal))) {
      const batch = projectBatch(stored, entity);
      yield times ? { ...batch, times: batch.times.map((time) => times.rowTime(String(time))) } : batch;
    }
  }
}
