import { Readable } from 'node:stream';
import type { Batch } from '../../model/batch.js';
import { type Entity, entityKey, tagIndexes } from '../../model/entity.js';
import { type Start, startingAt } from '../../model/row-key.js';
import type { BadRecord, ReadRequest } from '../../pipeline/source.js';
import { withPlace } from '../../util/errors.js';
import { asFault, type Cell, type TypeLookup } from '../rows/rows.js';
import type { EntityPlan } from '../schema/entity-plans.js';
import { atLine, type Survey } from '../schema/survey.js';
import { cellText } from '../values/cell-conversion.js';
import { TimeReader, type TimeSettings } from '../values/time-reader.js';
import { changedSincePlanning, checkEntities, type RowTask } from './loose-task.js';
import { connected, packed, TASK_ENTITIES } from './packing.js';
import { RowBatcher, rowWeight, type UnreadableRow } from './row-batcher.js';

/** How much is held before it is handed on as batches. */
const HELD_WEIGHT = 4 << 20;

/** Files that share entities, so that they are read by one worker, one after another. */
interface FileGroup {
  readonly surveys: readonly Survey[];
  readonly entities: readonly Entity[];
  readonly weight: number;
  /** Whether the files show that no time is repeated. */
  readonly ascends: boolean;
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
    /** Told of each file in which a time or a TIMESTAMP value depended on the zone. */
    private readonly onZoneUsed: (file: string) => void,
  ) {
    for (const files of connected(surveys)) this.groups.set(files[0].file.name, this.describe(files));
  }

  /** Finds repeated times near the top of the files while nothing has been created: they often mean a missing TAG. */
  async checkFirstRows(signal: AbortSignal): Promise<void> {
    for (const group of this.groups.values()) {
      if (group.ascends) continue;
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
    const planned = new Map(own.map((entity, at) => [entity, task.entities[at]]));
    const starts = new Map(own.map((entity, at) => [entity, request.starts?.[at]]));
    for await (const batch of this.readFrom(groups, starts, request))
      yield { ...batch, entity: planned.get(batch.entity) as Entity };
  }

  private groupOf(name: string): FileGroup {
    const group = this.groups.get(name);
    if (!group) throw changedSincePlanning(name);
    return group;
  }

  private describe(surveys: readonly Survey[]): FileGroup {
    const lastTimes = new Map<Entity, bigint | undefined>();
    let [weight, ascends] = [0, true];
    for (const survey of surveys) {
      weight += survey.size;
      for (const [key, { rows, span, ascends: ascendsInFile }] of survey.entities) {
        const entity = this.plans.get(key)?.entity;
        if (!entity) continue;
        const last = lastTimes.get(entity);
        weight += rows * rowWeight(entity);
        ascends &&= ascendsInFile && (last === undefined || !span || span.first > last);
        lastTimes.set(entity, span?.last ?? last);
      }
    }
    return { surveys, entities: [...lastTimes.keys()], weight, ascends };
  }

  private async *readFrom(
    groups: readonly FileGroup[],
    starts: ReadonlyMap<Entity, Start>,
    request: ReadRequest,
  ): AsyncGenerator<Batch> {
    for (const group of groups) {
      const { entities } = group;
      if (entities.length > 0 && entities.every((entity) => starts.get(entity) === 'skip')) continue;
      const batches = this.readGroup(group, request);
      if (entities.length === 1) yield* startingAt(batches, starts.get(entities[0]));
      // Several entities are ordered only if they are held all at once, which gives each a single batch.
      else for await (const batch of batches) yield* startingAt(Readable.from([batch]), starts.get(batch.entity));
    }
  }

  private async *readGroup(group: FileGroup, { signal, setAside }: ReadRequest): AsyncGenerator<Batch, void> {
    const batcher = new RowBatcher(this.plans);
    const limit = group.weight <= HELD_WEIGHT ? Infinity : HELD_WEIGHT;
    const refuse = async (refusal: UnreadableRow): Promise<void> => {
      if (!setAside) throw atLine(refusal.row, refusal.fault, refusal.file);
      await setAside(badRecordOf(refusal));
    };
    const drain = async (): Promise<Batch[]> => {
      const { batches, refusals } = batcher.drain();
      for (const refusal of refusals) await refuse(refusal);
      return batches;
    };
    let lastTime: bigint | undefined;
    for (const survey of group.surveys) {
      const [file, times] = [survey.file.name, new TimeReader(this.times, survey.dayOrder)];
      for await (const { rows } of withFileName(file, survey.reader.runs(typesOf(this.plans)))) {
        signal.throwIfAborted();
        for (const row of rows) {
          if ('fault' in row) {
            await refuse({ file, row, fault: row.fault });
            continue;
          }
          const time = row.ambiguity ?? timeOf(row.cells[row.layout.timeCell], times);
          if (typeof time !== 'bigint') {
            await refuse({ file, row, fault: time });
            continue;
          }
          // Rows of one time stay together where they can, so that they are compared.
          if (batcher.weight > (time === lastTime ? 2 * limit : limit)) yield* await drain();
          lastTime = time;
          const fault = batcher.add(file, row, time, times);
          if (fault) await refuse({ file, row, fault });
        }
        if (times.usedZone) this.onZoneUsed(file);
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

function isOrdered({ surveys, entities, weight, ascends }: FileGroup): boolean {
  if (surveys.length === 1 && weight <= HELD_WEIGHT) return true;
  return ascends && entities.length === 1 && tagIndexes(entities[0]).length === 0;
}

function timeOf(cell: Cell, times: TimeReader): bigint | UnreadableRow['fault'] {
  try {
    return times.rowTime(cell);
  } catch (error) {
    return asFault(error);
  }
}

/** A row of a binary file is saved as CSV, which can be mended. */
function badRecordOf({ file, row, fault }: UnreadableRow): BadRecord {
  const record = (name: string, header: string, text: string): BadRecord => ({
    file: name,
    line: row.line,
    cause: fault.message,
    header: Buffer.from(header),
    text: Buffer.from(/[\r\n]$/.test(text) ? text : `${text}\n`),
  });
  if ('fault' in row) return record(file, row.header ?? '', row.text);
  if (row.text !== undefined) return record(file, row.layout.header ?? '', row.text);
  const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const spell = (cell: Cell): string => {
    const text = cellText(cell ?? '');
    return /[",\r\n]/.test(text) || (typeof cell === 'object' && cell?.type === 'TEXT') ? quoted(text) : text;
  };
  return record(`${file}.csv`, `${row.layout.names.map(quoted).join(',')}\n`, row.cells.map(spell).join(','));
}
