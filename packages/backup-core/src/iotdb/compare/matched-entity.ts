import { type Batch, projectBatch } from '../../model/batch.js';
import { convertBatch } from '../../model/convert-precision.js';
import { type ColumnSchema, type Entity, tagSchemas } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import type { Both } from '../../util/both.js';
import { rosterOf } from '../tables/list-tables.js';
import type { TagFilter } from '../tables/table-sql.js';
import { rounds } from '../tree/lossy-encodings.js';
import type { ReadInOrder } from './ordered-rows.js';

/** Times in the server's precision. */
export interface TimeBounds {
  /** Points before this are hidden by a TTL that both sides have. It moves on with the clock. */
  readonly oldestKept: () => bigint;
  /** A point from this time on may have been written after the source was read, wherever it lies. */
  readonly recentFrom: bigint;
}

/** An entity of the source, and its counterpart on the server. */
export interface Counterparts {
  readonly source: Entity;
  /** What to read from the server. Undefined if it has nothing that could hold the source's rows. */
  readonly held: Entity | undefined;
  /** The columns of both, with the tags in the server's order. */
  readonly joint: Entity;
  readonly tags: TagFilter;
}

/** What a comparison needs to know of the two. */
export interface MatchedEntity extends Counterparts {
  /** Places among the joint columns. */
  readonly fields: readonly number[];
  readonly attributes: readonly number[];
  readonly onlyIn: Readonly<Record<'source' | 'server', ReadonlySet<number>>>;
  /** Those whose encoding rounds floats. */
  readonly roundedIn: Readonly<Record<'source' | 'server', ReadonlySet<number>>>;
  readonly timeBounds: TimeBounds;
}

export interface Counterpart {
  readonly entity: Entity | undefined;
  /** The columns that the source's selection would take from it now. */
  readonly chosen: readonly ColumnSchema[];
  readonly tags: TagFilter;
}

export function matchEntity(source: Entity, counterpart: Counterpart, timeBounds: TimeBounds): MatchedEntity {
  const held = heldOf(source, counterpart);
  const ownNames = new Set(source.columns.map(({ name }) => name));
  const heldNames = new Set(held?.columns.map(({ name }) => name));
  const columns = [...(held?.columns ?? []), ...source.columns.filter(({ name }) => !heldNames.has(name))];
  const placesOf = (test: (column: ColumnSchema) => boolean): number[] =>
    columns.flatMap((column, index) => (test(column) ? [index] : []));
  const roundedIn = (entity: Entity | undefined): Set<number> => {
    const names = new Set(entity?.columns.filter(rounds).map(({ name }) => name));
    return new Set(placesOf(({ name }) => names.has(name)));
  };
  return {
    source,
    held,
    joint: { ...source, columns },
    fields: placesOf(({ role }) => !role),
    attributes: placesOf(({ name, role }) => role === 'attribute' && heldNames.has(name)),
    onlyIn: {
      source: new Set(placesOf(({ name }) => !heldNames.has(name))),
      server: new Set(placesOf(({ name }) => !ownNames.has(name))),
    },
    roundedIn: { source: roundedIn(source), server: roundedIn(held) },
    tags: counterpart.tags.filter(([key]) => ownNames.has(key) && heldNames.has(key)),
    timeBounds,
  };
}

/** All of the server's tags, the columns that it declares as the source does, and the fields that it has gained. */
function heldOf(source: Entity, { entity, chosen }: Counterpart): Entity | undefined {
  const whole = source.kind === 'roster' && entity?.kind === 'table' ? rosterOf(entity) : entity;
  if (!whole) return undefined;
  const own = new Map(source.columns.map((column) => [column.name, column]));
  const chosenNames = new Set(chosen.map(({ name }) => name));
  const columns = whole.columns.filter(({ name, type, role }) => {
    const column = own.get(name);
    if (column) return column.type === type && column.role === role;
    return role === 'tag' || (role === undefined && chosenNames.has(name));
  });
  const tags = tagSchemas({ columns });
  // Without every tag of both sides, devices cannot be matched.
  const hasAllTags =
    tags.length === tagSchemas(whole).length &&
    tagSchemas(source).every((tag) => tags.some(({ name }) => name === tag.name));
  if (!hasAllTags || (whole.kind === 'device' && columns.length === 0)) return undefined;
  return columns.length === whole.columns.length ? whole : { ...whole, columns };
}

export async function* withJointColumns({ joint }: Counterparts, batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  for await (const batch of batches) yield projectBatch(batch, joint);
}

/** The source's rows of some entities, in the server's precision and under their joint entities. */
export async function* jointRows(
  read: ReadInOrder,
  entities: readonly Counterparts[],
  precision: Both<Precision>,
): AsyncGenerator<Batch> {
  const joints = new Map(entities.map(({ source, joint }) => [source, joint]));
  for await (const batch of read([...joints.keys()]))
    yield projectBatch(convertBatch(batch, precision.from, precision.to), joints.get(batch.entity) as Entity);
}
