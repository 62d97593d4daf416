import type { Entity } from '../model/entity.js';
import { isWithin } from '../model/path.js';
import { sqlPath } from '../sql/quoting.js';
import type { Ttl, TtlRule } from './catalog.js';

export const FOREVER: Ttl = 'INF';
export const EVERY_PATH = 'root.**';

/** The path, then each of its ancestors up to `root`. */
export function* lineage(path: string): Generator<string> {
  yield path;
  let isQuoted = false;
  for (let at = path.length - 1; at > 0; at--) {
    if (path[at] === '`') isQuoted = !isQuoted;
    else if (path[at] === '.' && !isQuoted) yield path.slice(0, at);
  }
}

/** The nearest of `paths` that is `path` or above it. */
export function nearestAncestor(path: string, paths: { has(path: string): boolean }): string | undefined {
  for (const each of lineage(path)) if (paths.has(each)) return each;
  return undefined;
}

export function overlap(left: string, right: string): boolean {
  return isWithin(left, right) || isWithin(right, left);
}

/** The path of a pattern that is one path, or a path and `.**`. */
export function stemOf(pattern: string): string {
  return pattern.endsWith('.**') ? pattern.slice(0, -3) : pattern;
}

export function sqlPattern(pattern: string): string {
  const stem = stemOf(pattern);
  return sqlPath(stem) + pattern.slice(stem.length);
}

/** The TTL rules of a tree, by pattern. */
export class TtlRules extends Map<string, Ttl> {
  static of(rules: readonly TtlRule[] = []): TtlRules {
    return new TtlRules(rules.map(({ pattern, ttl }) => [pattern, ttl]));
  }

  /** The pattern of the narrowest rule over a device, or over what a pattern matches. `P.**` is not over `P`. */
  governing(pattern: string): string | undefined {
    if (this.has(pattern)) return pattern;
    const [, ...ancestors] = this.size > 0 ? lineage(stemOf(pattern)) : [];
    return ancestors.map((path) => `${path}.**`).find((each) => this.has(each));
  }

  inForce(pattern: string): Ttl {
    return this.get(this.governing(pattern) ?? '') ?? FOREVER;
  }

  toList(): TtlRule[] {
    return Array.from(this, ([pattern, ttl]) => ({ pattern, ttl }));
  }
}

export function isShorter(ttl: Ttl, other: Ttl): boolean {
  return ttl !== FOREVER && (other === FOREVER || BigInt(ttl) < BigInt(other));
}

/** The one of `databases` that holds an entity. */
export function databaseOf(entity: Entity, databases: { has(name: string): boolean }): string | undefined {
  if (entity.kind === 'device') return nearestAncestor(entity.name, databases);
  return databases.has(entity.database) ? entity.database : undefined;
}
