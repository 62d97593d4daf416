import { type Batch, placesByName } from '../../model/batch.js';
import { type ColumnSchema, type Entity, entityKey, tagIndexes } from '../../model/entity.js';
import type { RepeatedTimes } from '../../model/sort-rows.js';
import { usage } from '../../util/errors.js';
import { perObject } from '../../util/remember.js';
import type { Slice } from '../source.js';
import { RecordBatcher, type Wording } from './record-batcher.js';
import { RecordSort } from './record-sort.js';
import { ENTITY, NO_FILE, type RecordPlaces } from './records.js';
import type { RunMerge } from './runs.js';

const placesOfColumns = perObject((columns: Entity['columns']): Omit<RecordPlaces, 'entity'> => ({
  numbers: [...columns.keys()],
  tags: tagIndexes({ columns }),
}));

interface SortSettings extends Wording {
  readonly mostBytes?: number | undefined;
}

/** Takes slices in no order, and gives each entity's rows by tags and time, with one row for each key. */
export class SortedRows {
  /** As they were met. One that was in several slices has the columns of them all. */
  readonly entities: Entity[] = [];
  private readonly numbers: Map<string, number> = new Map();
  private readonly files: Map<string, number> = new Map();
  private readonly sort: RecordSort;
  private fileNames: readonly string[] = [];
  /** A merge that has passed no entity from `next` on. */
  private idle: { readonly merge: RunMerge; readonly next: number } | undefined;

  constructor(
    private readonly repeated: RepeatedTimes,
    private readonly signal: AbortSignal,
    private readonly settings: SortSettings = {},
  ) {
    this.sort = new RecordSort(signal, settings.mostBytes);
  }

  /** Reads a slice, whose rows count as later than those of the slices before it. */
  async add(slice: Slice): Promise<void> {
    const { signal } = this;
    const places = new Map(slice.entities.map((entity) => [entity, this.enter(entity)]));
    for await (const batch of slice.read({ signal })) await this.addBatch(batch, places.get(batch.entity));
  }

  async addBatch(batch: Batch, places: RecordPlaces = this.enter(batch.entity)): Promise<void> {
    this.signal.throwIfAborted();
    if (this.sort.add(batch, places, this.fileOf(batch))) await this.sort.spill();
  }

  /** Comes after the last `add`. */
  async finish(): Promise<void> {
    this.fileNames = [...this.files.keys()];
    await this.sort.finish();
  }

  /** Asking for the entities in their order goes through the rows only once. */
  async *read(entity: Entity): AsyncGenerator<Batch> {
    const number = this.numbers.get(entityKey(entity)) as number;
    const { idle } = this;
    this.idle = undefined;
    const merge = idle && idle.next <= number ? idle.merge : await this.sort.merge();
    const batcher = new RecordBatcher(this.entities[number], this.repeated, this.fileNames, this.settings);
    for (let stop = feed(merge, number, batcher); stop !== 'done'; stop = feed(merge, number, batcher)) {
      if (stop === 'full') yield batcher.take();
      else await merge.fill();
    }
    this.idle = { merge, next: number + 1 };
    if (batcher.rows > 0) yield batcher.take();
  }

  close(): Promise<void> {
    return this.sort.close();
  }

  /** Gives an entity its number, and adds any new columns. */
  enter(entity: Entity): RecordPlaces {
    const number = this.numbers.get(entityKey(entity));
    if (number === undefined) {
      this.numbers.set(entityKey(entity), this.entities.length);
      return { entity: this.entities.push(entity) - 1, ...placesOfColumns(entity.columns) };
    }
    const whole = (this.entities[number] = united(this.entities[number], entity));
    const [all, own] = [placesByName(whole.columns), placesByName(entity.columns)];
    return {
      entity: number,
      numbers: entity.columns.map(({ name }) => all.get(name) as number),
      tags: tagIndexes(whole).map((at) => own.get(whole.columns[at].name) as number),
    };
  }

  private fileOf({ readFrom }: Batch): number {
    if (!readFrom) return NO_FILE;
    if (!this.files.has(readFrom.file)) this.files.set(readFrom.file, this.files.size);
    return this.files.get(readFrom.file) as number;
  }
}

/** Passes the records of earlier entities, and gives those of one to the batcher. Says why it stopped. */
function feed(merge: RunMerge, entity: number, batcher: RecordBatcher): 'done' | 'full' | 'unread' {
  for (let cursor = merge.least; cursor; cursor = merge.least) {
    const own = cursor.words[cursor.at + ENTITY];
    if (own > entity) break;
    if (own === entity && !batcher.add(cursor)) return 'full';
    if (!merge.advance()) return 'unread';
  }
  return 'done';
}

function united(known: Entity, more: Entity): Entity {
  const columns = new Map<string, ColumnSchema>(known.columns.map((column) => [column.name, column]));
  for (const column of more.columns) {
    const { type, role } = columns.get(column.name) ?? column;
    if (type !== column.type || role !== column.role)
      throw usage(`two slices of ${known.name} declare ${column.name} differently`, 'Give it one type and role.');
    if (!columns.has(column.name)) columns.set(column.name, column);
  }
  const whole = { ...known, columns: [...columns.values()], extent: undefined };
  if ([known, more].some((each) => tagIndexes(each).length !== tagIndexes(whole).length))
    throw usage(`two slices of ${known.name} have different tags`, 'Give every slice of a table all its tags.');
  return whole;
}
