import type { Entity } from '../model/entity.js';
import { floorDivide, NANOS_PER_TICK, type Precision } from '../model/precision.js';
import type { Origin } from './source.js';
import type { TimeRange } from '../model/time-set.js';

/** An entity that has rows, and their earliest and latest time. */
export interface EntityTimes extends TimeRange {
  readonly entity: Entity;
}

/** The times of a source's entities in some precision, as far as it knows them or can be asked. */
export async function* entityTimes(origin: Origin, precision: Precision): AsyncGenerator<EntityTimes> {
  const convert = (time: bigint): bigint =>
    floorDivide(time * NANOS_PER_TICK[origin.precision], NANOS_PER_TICK[precision]);
  for await (const [entity, { first, last }] of origin.timeRanges?.() ?? extentsOf(origin.entities()))
    yield { entity, first: convert(first), last: convert(last) };
}

async function* extentsOf(
  entities: AsyncIterable<Entity> | Iterable<Entity>,
): AsyncGenerator<readonly [Entity, TimeRange]> {
  for await (const entity of entities) if (entity.extent && entity.kind !== 'roster') yield [entity, entity.extent];
}
