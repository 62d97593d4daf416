import type { InputFile } from '../../formats/loose/rows.js';
import type { TimeReader } from '../../formats/loose/time-reader.js';
import { addExtents } from '../../formats/tsfile/stored-device.js';
import { openTsFile, type TsFileContents } from '../../formats/tsfile/tsfile-reader.js';
import { type Batch, projectBatch } from '../../model/batch.js';
import { type ColumnSchema, type Entity, entityKey } from '../../model/entity.js';
import { within } from '../../model/errors.js';
import { startingAt } from '../../model/row-key.js';
import type { ReadRequest } from '../../model/slice.js';
import { readAll, type Store } from '../../stores/store.js';
import { type Declarations, typeClash } from './declarations.js';
import { named, type SliceContent } from './row-slices.js';

const SLICE_ENTITIES = 256;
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
  readonly file: string;
  readonly contents: TsFileContents;
  readonly entity: Entity;
}

interface Whole {
  readonly entity: Entity;
  /** Oldest first. */
  readonly parts: readonly Part[];
}

/** A server lets unsequenced files overwrite sequenced ones, and a higher version a lower: `time-version-…`. */
function ageOf({ name }: InputFile): [number, number] {
  return [Number(/(?:^|\/)unsequence\//.test(name)), Number(/(?:^|\/)\d+-(\d+)-\d+-\d+\.tsfile$/.exec(name)?.[1] ?? 0)];
}

/** Each entity is in one slice, which reads its files from the oldest to the newest. */
export async function tsFileSlices(
  store: Store,
  files: readonly InputFile[],
  settings: TsFileSettings,
): Promise<SliceContent[]> {
  const parts = new Map<string, Part[]>();
  for (const file of files.toSorted(
    (left, right) => ageOf(left)[0] - ageOf(right)[0] || ageOf(left)[1] - ageOf(right)[1],
  )) {
    try {
      const contents = await openTsFile(file, {
        database: settings.database,
        deletions: await deletionsOf(store, file.name),
      });
      for await (const entity of contents.entities()) {
        settings.signal.throwIfAborted();
        const part = { file: file.name, contents, entity };
        if (!parts.get(entityKey(entity))?.push(part)) parts.set(entityKey(entity), [part]);
      }
    } catch (error) {
      throw within(file.name, error);
    }
  }
  const slices: Whole[][] = [];
  let points = Infinity;
  for (const whole of Array.from(parts.values(), (own) => ({ entity: joined(own, settings), parts: own }))) {
    const own = whole.entity.extent?.points ?? SLICE_POINTS / 8;
    const last = slices.at(-1);
    points += own;
    if (last && points <= SLICE_POINTS && last.length < SLICE_ENTITIES && isOrdered(last[0]) === isOrdered(whole))
      last.push(whole);
    else {
      slices.push([whole]);
      points = own;
    }
  }
  return slices.map((wholes) => ({
    entities: wholes.map(({ entity }) => entity),
    ordered: isOrdered(wholes[0]),
    async *read(request: ReadRequest) {
      for (const [at, whole] of wholes.entries())
        yield* startingAt(read(whole, request.signal, settings), request.starts?.[at]);
    },
  }));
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

async function* read({ entity, parts }: Whole, signal: AbortSignal, { times }: TsFileSettings): AsyncGenerator<Batch> {
  for (const part of parts) {
    for await (const stored of named(part.file, part.contents.read([part.entity], signal))) {
      const batch = projectBatch(stored, entity);
      yield times ? { ...batch, times: batch.times.map((time) => times.rowTime(String(time))) } : batch;
    }
  }
}
