import type { Column } from '../../model/column.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { isWide } from '../../model/sparse-cells.js';
import { appendTo } from '../../util/collections.js';
import { type EntityPlan, MANY_DEVICES } from '../schema/entity-plans.js';

const FEWEST_MEMBERS = 16;
const NUMBER_BYTES = 4;
const MEMBER_COLUMN: ColumnSchema = { name: 'device', type: 'STRING', role: 'tag' };

/** Like devices, whose rows are held together, as those of a table. Its last column has each row's device as a number. */
export interface DevicePool extends EntityPlan {
  readonly members: readonly Entity[];
}

export interface Membership {
  readonly pool: DevicePool;
  readonly number: number;
}

export type Memberships = ReadonlyMap<EntityPlan, Membership>;

/** Where thousands of devices take turns, each has too few of the held rows to be worth arrays and batches of its own. */
export function poolsOf(plans: readonly EntityPlan[]): Memberships {
  const memberships = new Map<EntityPlan, Membership>();
  if (plans.length < MANY_DEVICES) return memberships;
  const kinds = new Map<EntityPlan['rules'], EntityPlan[]>();
  for (const plan of plans)
    if (plan.entity.kind === 'device' && !isWide(plan.entity)) appendTo(kinds, plan.rules, plan);
  for (const alike of kinds.values()) {
    if (alike.length < FEWEST_MEMBERS) continue;
    const [{ entity, rules, places }] = alike;
    const pool: DevicePool = {
      entity: poolTable(entity.name, [...entity.columns, MEMBER_COLUMN]),
      rules,
      places,
      members: alike.map((plan) => plan.entity),
    };
    alike.forEach((plan, number) => memberships.set(plan, { pool, number }));
  }
  return memberships;
}

export function poolTable(name: string, columns: readonly ColumnSchema[]): Entity {
  return { kind: 'table', name, database: '', table: name, timeColumn: 'time', columns };
}

/** The last column of a pool. */
export function memberColumn(numbers: Int32Array): Column {
  const offsets = new Uint32Array(numbers.length + 1);
  const bytes = Buffer.alloc(NUMBER_BYTES * numbers.length);
  for (let row = 0; row < numbers.length; row++) offsets[row + 1] = bytes.writeInt32BE(numbers[row], offsets[row]);
  return { type: 'STRING', offsets, bytes };
}
