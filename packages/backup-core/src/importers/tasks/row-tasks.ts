import { Readable } from 'node:stream';
import type { Batch } from '../../model/batch.js';
import { type Entity, entityKey, tagIndexes } from '../../model/entity.js';
import { type Start, startingAt } from '../../model/row-key.js';
import type { RepeatedTimes } from '../../model/sort-rows.js';
import type { ReadRequest } from '../../pipeline/source.js';
import { withPlace } from '../../util/errors.js';
import { shareEventLoop } from '../../util/event-loop.js';
import { atPlace, type TypeLookup } from '../rows/rows.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import type { Survey, SurveyedEntity } from '../schema/survey.js';
import { RowTimes } from '../values/row-times.js';
import type { TimeSettings } from '../values/time-reader.js';
import { badRecordOf } from './bad-record.js';
import { type Memberships, poolsOf } from './device-pools.js';
import { changedSincePlanning, checkEntities, type RowTask } from './loose-task.js';
import { connected, packed, TASK_ENTITIES } from './packing.js';
import { RowBatcher, rowWeight } from './row-batcher.js';

/** How much is held before it is handed on as batches. */
const HELD_WEIGHT = 8 << 20;
/** A file with more rows of one time than these, and one for each column, is not held until that time is over. */
const MOST_REPEATS = 100;

/** Files that share entities, so that they are read by one worker, one after another. */
interface FileGroup {
  /** Without what they found of each entity, which takes much memory. */
  readonly surveys: readonly Pick<Survey, 'file' | 'reader' | 'fileTimes'>[];
  readonly pools: Memberships;
  readonly entities: readonly Entity[];
  readonly weight: number;
  /** Whether the files show that no entity has a time twice. */
  readonly hasEachTimeOnce: boolean;
  /** Whether they have one entity after another, each in the order of time, with few enough rows of one time to hold. */
  readonly isInOrder: boolean;
}

export function typesOf(plans: ReadonlyMap<string, EntityPlan>): TypeLookup {
  return (entity, column) => {
    const plan = plans.get(entityKey(entity));
    const place = plan?.places.get(column);
    return place === undefined ? undefined : plan?.rules[place].type;
  };
}

/** Divides surveyed files into tasks, and reads them. */
export class RowTasks {
  /** By the name of the first file. */
  private readonly groups: Map<string, FileGroup> = new Map();

  constructor(
    surveys: readonly Survey[],
    private readonly plans: ReadonlyMap<string, EntityPlan>,
    private readonly times: TimeSettings,
    private readonly repeated: RepeatedTimes,
    /** Told of each file in which a time or a TIMESTAMP value depended on the zone. */
    private readonly onZoneUsed: (file: string) => void,
  ) {
    for (const files of connected(surveys)) this.groups.set(files[0].file.name, this.describe(files));
  }

  /** Finds repeated times near the top of the files while nothing has been created: they often mean a missing TAG. */
  async checkFirstRows(signal: AbortSignal): Promise<void> {
    for (const group of this.groups.values()) {
      if (group.hasEachTimeOnce || this.repeated !== 'refuse') continue;
      const batches = this.readGroup(group, { signal });
      await batches.next();
      await batches.return(undefined);
    }
  }

  plan(): RowTask[] {
    const fill = ({ weight, entities }: FileGroup): number =>
      Math.max(weight / HELD_WEIGHT, entities.length / TASK_ENTITIES);
    return packed([...this.groups.values()], isOrdered, fill).map((groups) => ({
      kind: 'rows',
      groups: groups.map(({ surveys }) => surveys[0].file.name),
      entities: groups.flatMap((group) => group.entities),
      ordered: isOrdered(groups[0]),
    }));
  }

  async *read(task: RowTask, request: ReadRequest): AsyncGenerator<Batch> {
    const groups = task.groups.map((name) => this.groupOf(name));
    const own = groups.flatMap((group) => group.entities);
    checkEntities(task, own);
    // Both stay empty in the usual case, which matters in a task with very many devices.
    const [planned, starts] = [new Map<Entity, Entity>(), new Map<Entity, Start>()];
    own.forEach((entity, at) => {
      if (task.entities[at] !== entity) planned.set(entity, task.entities[at]);
      if (request.starts?.[at]) starts.set(entity, request.starts[at]);
    });
    for await (const batch of this.readFrom(groups, starts, request))
      yield { ...batch, entity: planned.get(batch.entity) ?? batch.entity };
  }

  private groupOf(name: string): FileGroup {
    const group = this.groups.get(name);
    if (!group) throw changedSincePlanning(name);
    return group;
  }

  private describe(surveys: readonly Survey[]): FileGroup {
    const lastTimes = new Map<Entity, bigint | undefined>();
    let [weight, ascends, isApart, repeats, lastEntity] = [0, true, true, false, undefined as Entity | undefined];
    for (const survey of surveys) {
      const parts = [...survey.entities].flatMap(([key, part]): [Entity, SurveyedEntity][] => {
        const entity = this.plans.get(key)?.entity;
        return entity ? [[entity, part]] : [];
      });
      let lastRow = 0;
      weight += survey.size;
      for (const [entity, part] of parts.sort(([, left], [, right]) => left.firstRow - right.firstRow)) {
        const [last, { range, count, mostAlike }] = [lastTimes.get(entity), part.times];
        lastTimes.set(entity, range?.last ?? last);
        if (!range) continue;
        weight += count * rowWeight(entity);
        ascends &&= part.times.ascends && (last === undefined || range.first > last);
        repeats ||= mostAlike > 1;
        isApart &&= part.firstRow > lastRow && (last === undefined || entity === lastEntity);
        isApart &&= mostAlike <= entity.columns.length + MOST_REPEATS;
        [lastRow, lastEntity] = [part.lastRow, entity];
      }
    }
    const entities = [...lastTimes.keys()];
    const isInOrder = ascends && isApart && entities.every((entity) => tagIndexes(entity).length === 0);
    const pools = poolsOf(isInOrder ? [] : entities.map((entity) => this.plans.get(entityKey(entity)) as EntityPlan));
    const files = surveys.map(({ file, reader, fileTimes }) => ({ file, reader, fileTimes }));
    return { surveys: files, pools, entities, weight, hasEachTimeOnce: ascends && !repeats, isInOrder };
  }

  private async *readFrom(
    groups: readonly FileGroup[],
    starts: ReadonlyMap<Entity, Start>,
    request: ReadRequest,
  ): AsyncGenerator<Batch> {
    for (const group of groups) {
      const { entities } = group;
      if (entities.length > 0 && entities.every((entity) => starts.get(entity) === 'skip')) continue;
      const batches = await unpooled(this.readGroup(group, request), group.pools, request.signal);
      if (entities.length === 1) yield* startingAt(batches, starts.get(entities[0]));
      // Each batch stands alone: it is a device's, or all of a table, whose tags would otherwise be in no order.
      else {
        for await (const batch of batches) {
          const start = starts.get(batch.entity);
          if (start === undefined) yield batch;
          else yield* startingAt(Readable.from([batch]), start);
        }
      }
    }
  }

  private async *readGroup(group: FileGroup, { signal, setAside }: ReadRequest): AsyncGenerator<Batch, void> {
    const limit = group.weight <= HELD_WEIGHT ? Infinity : HELD_WEIGHT;
    const batcher = new RowBatcher(
      this.plans,
      group.pools,
      this.repeated,
      limit,
      group.isInOrder ? Infinity : 2 * limit,
    );
    const refuse = async (): Promise<void> => {
      for (const refusal of batcher.takeRefusals()) {
        if (!setAside) throw atPlace(`${refusal.file}: ${refusal.run.placeOf(refusal.row)}`, refusal.fault);
        await setAside(badRecordOf(refusal));
      }
    };
    const drain = async (): Promise<Batch[]> => {
      const batches = batcher.drain();
      await refuse();
      return batches;
    };
    for (const survey of group.surveys) {
      const [file, times] = [survey.file.name, new RowTimes(this.times, survey.fileTimes)];
      batcher.beginFile(file, times);
      for await (const run of withFileName(file, survey.reader.runs(typesOf(this.plans)))) {
        await shareEventLoop();
        signal.throwIfAborted();
        for (let row = batcher.add(run, 0); row < run.rows; row = batcher.add(run, row)) yield* await drain();
        await refuse();
        if (times.reader.usedZone) this.onZoneUsed(file);
      }
    }
    yield* await drain();
  }
}

async function* withFileName<T>(file: string, items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    throw withPlace(file, error);
  }
}

async function unpooled(
  batches: AsyncIterable<Batch>,
  pools: Memberships,
  signal: AbortSignal,
): Promise<AsyncIterable<Batch>> {
  if (pools.size === 0) return batches;
  const { byDevice } = await import('./pooled-rows.js');
  return byDevice(batches, new Set(Array.from(pools.values(), ({ pool }) => pool)), signal);
}

function isOrdered({ surveys, weight, isInOrder, pools }: FileGroup): boolean {
  return isInOrder || (surveys.length === 1 && weight <= HELD_WEIGHT && pools.size === 0);
}
