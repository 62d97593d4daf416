import type { Observable } from 'rxjs';
import { type Catalog, tidyCatalog } from '../../catalog/catalog.js';
import { type Batch, withoutEmptyRows } from '../../model/batch.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { type Precision, PRECISIONS } from '../../model/precision.js';
import { startingAt } from '../../model/row-key.js';
import { declaredColumns } from '../../model/table-column.js';
import { Selection } from '../../selection/selection.js';
import { usage } from '../../util/errors.js';
import { fingerprint } from '../../util/fingerprint.js';
import { checkBatch } from '../check-batch.js';
import { fromSource } from '../from-source.js';
import { selectFrom } from '../select-source.js';
import type { Origin, Slice } from '../source.js';
import type { Task } from '../tasks.js';
import { batchesOfRows } from './batches-of-rows.js';
import { columnsOf, entityOf, type Items, type OwnBatches, type OwnRows } from './own-entities.js';

export interface OwnSourceOptions {
  /** The unit of the times, and of TIMESTAMP values. The default is `ms`. */
  readonly precision?: Precision | undefined;
  /** Names the source in messages. A resumed job and a repository know it by this or, without it, by its entities. */
  readonly name?: string | undefined;
  /** Takes only the rows of these times, as for `fromServer`. With `ifExists: 'replace'`, they are the times replaced. */
  readonly where?: string | undefined;
  /** The zone of the dates in `where`. The default is this machine's. */
  readonly timeZone?: string | undefined;
}

type ReadOwn<Own> = (
  own: Own,
  entity: Entity,
  precision: Precision,
  signal: AbortSignal,
) => AsyncIterable<Pick<Batch, 'times' | 'columns'>> | Iterable<Pick<Batch, 'times' | 'columns'>>;

interface OwnTask<Own> extends Task {
  readonly own: Own;
}

/** A source of a program's rows, for one or more devices and tables. */
export function fromRows(given: OwnRows | readonly OwnRows[], options: OwnSourceOptions = {}): Observable<Slice> {
  const all = [given].flat();
  for (const { rows } of all) checkItems(rows, 'rows');
  return fromOwn(all, options, (own, entity, precision, signal) =>
    batchesOfRows(itemsOf(own.rows, signal), entity, columnsOf(own), precision),
  );
}

/** As `fromRows`, for a program that has its values in columns already. */
export function fromBatches(
  given: OwnBatches | readonly OwnBatches[],
  options: OwnSourceOptions = {},
): Observable<Slice> {
  const all = [given].flat();
  for (const { batches } of all) checkItems(batches, 'batches');
  return fromOwn(all, options, (own, _entity, _precision, signal) => itemsOf(own.batches, signal));
}

/** An iterator would be empty for a second reading, and its rows be lost without a word. */
function checkItems(items: unknown, key: string): void {
  if (Array.isArray(items) || typeof items === 'function') return;
  throw usage(`${key} must be a list or a function, since a sink may read them twice`, `Write ${key}: () => ….`);
}

function itemsOf<Item>(items: Items<Item>, signal: AbortSignal): AsyncIterable<Item> | Iterable<Item> {
  return typeof items === 'function' ? items(signal) : items;
}

function fromOwn<Own extends OwnRows | OwnBatches>(
  all: readonly Own[],
  { precision = 'ms', name, where, timeZone }: OwnSourceOptions,
  readOwn: ReadOwn<Own>,
): Observable<Slice> {
  if (!PRECISIONS.includes(precision)) throw usage(`precision must be one of ${PRECISIONS.join(', ')}`);
  const tasks = all.map((own): OwnTask<Own> => ({ own, entities: [entityOf(own)], ordered: own.ordered ?? false }));
  const entities = tasks.flatMap((task) => task.entities);
  const keys = entities.map(entityKey).sort();
  const twice = keys.find((key, place) => key === keys[place + 1]);
  if (twice !== undefined) throw usage(`${twice} is given twice`, 'Give all its rows in one place.');
  const origin: Origin = {
    label: name ?? "the program's source",
    identity: fingerprint(name ?? keys),
    precision,
    selection: {},
    catalog: catalogOf(entities),
    entities: () => entities,
    totals: { entities: entities.length },
  };
  async function* batchesOf({ own, entities: [entity] }: OwnTask<Own>, signal: AbortSignal): AsyncGenerator<Batch> {
    for await (const { times, columns } of readOwn(own, entity, precision, signal)) {
      signal.throwIfAborted();
      const batch = checkBatch({ entity, times, columns }, entity);
      const filled = batch && entity.kind === 'device' ? withoutEmptyRows(batch) : batch;
      if (filled) yield filled;
    }
  }
  return fromSource(async (_signal, warn) =>
    selectFrom<OwnTask<Own>>(
      {
        origin,
        plan: () => tasks,
        read: (task, { signal, starts }) => startingAt(batchesOf(task, signal), starts?.[0]),
      },
      new Selection({ where, timeZone }, precision, Date.now()),
      warn,
    ),
  );
}

function catalogOf(entities: readonly Entity[]): Catalog {
  const tables = entities.flatMap((entity) =>
    entity.kind === 'device' ? [] : { database: entity.database, name: entity.table, columns: declaredColumns(entity) },
  );
  return tidyCatalog({ tables, tableDatabases: tables.map(({ database }) => ({ name: database })) });
}
