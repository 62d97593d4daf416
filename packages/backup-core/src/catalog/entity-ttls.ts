import type { Entity } from '../model/entity.js';
import { MIN_TIME, type Precision, ticksPerSecond } from '../model/precision.js';
import { FOREVER, isShorter, TtlRules } from './catalog-paths.js';
import { type Catalog, definedName, type Ttl } from './catalog.js';

/** The TTL of each device and table under a catalog. */
export class EntityTtls {
  readonly rules: TtlRules;
  private readonly tables: ReadonlyMap<string, Ttl | undefined>;

  constructor({ ttlRules, tables = [] }: Catalog) {
    this.rules = TtlRules.of(ttlRules);
    this.tables = new Map(tables.map((table) => [definedName(table), table.ttl]));
  }

  of({ kind, name }: Pick<Entity, 'kind' | 'name'>): Ttl {
    return kind === 'device' ? this.rules.inForce(name) : (this.tables.get(name) ?? FOREVER);
  }
}

export function longerOf(ttl: Ttl, other: Ttl): Ttl {
  return isShorter(ttl, other) ? other : ttl;
}

/** The earliest time that a TTL does not hide. */
export function oldestKept(ttl: Ttl, nowMs: number, precision: Precision): bigint {
  return ttl === FOREVER ? MIN_TIME : ((BigInt(Math.ceil(nowMs)) - BigInt(ttl)) * ticksPerSecond(precision)) / 1000n;
}
