import { FOREVER, isShorter, nearestAncestor, sqlPattern, stemOf, TtlRules } from '../../catalog/catalog-paths.js';
import type { Catalog, Ttl, TtlRule } from '../../catalog/catalog.js';
import { parsePath } from '../../model/path.js';
import { sqlPath } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { isOutOfMemory } from '../status.js';
import { cellsOf, eachRow } from './listing.js';
import type { Privileges } from './privileges.js';
import { readDatabases, readTtlRules } from './read-tree.js';
import type { TtlModel, TtlSetting } from './restore-ttl.js';
import { CATALOG_STATUS, change } from './step.js';

const DEVICES_PER_QUERY = 100;

export async function treeTtl(server: Server, catalog: Catalog, withTtl: boolean, held: Privileges): Promise<TtlModel> {
  const wanted = withTtl ? rulesToSet(server, catalog) : [];
  const { rules: current } = await readTtlRules(server);
  const databaseNames = async (): Promise<string[]> => (await readDatabases(server)).map(({ name }) => name);
  const existing = new Set(wanted.length > 0 ? await databaseNames() : []);
  const coming = new Set(catalog.databases?.map(({ name }) => name).filter((name) => !existing.has(name)));
  const final = new TtlRules([...current, ...TtlRules.of(wanted)]);
  const settings = wanted.map(({ pattern, ttl }): TtlSetting => {
    const all = `${stemOf(pattern)}.**`;
    const isShortened = (device: string): boolean =>
      final.governing(device) === pattern && isShorter(ttl, current.inForce(device));
    return {
      label: pattern,
      ttl,
      own: current.get(pattern),
      inForce: current.inForce(pattern),
      // Until the database exists, the server does not copy its rule to the paths below.
      goesFirst: coming.has(pattern) && final.get(all) !== ttl,
      lacking: lackingFor(server, held, pattern),
      findHidden: async (time) =>
        held.holds('READ_DATA', all) && held.holds('READ_SCHEMA', all)
          ? findOlder(server, pattern, isShortened, time)
          : `${all}, if any: this user may not read there`,
    };
  });
  const byPattern = new Map(settings.map((setting) => [setting.label, setting]));
  return {
    settings,
    mayDrop: [...current.values()].some((ttl) => ttl !== FOREVER),
    over: ({ kind, name }) =>
      Promise.resolve(
        kind === 'device'
          ? { now: current.inForce(name), setting: byPattern.get(final.governing(name) ?? '') }
          : undefined,
      ),
    async set(values) {
      const rules = new TtlRules(Array.from(values, ([{ label }, ttl]) => [label, ttl]));
      if (server.supports('ttlPatterns'))
        await setRules(server, rules, new Set([...coming, ...(await databaseNames())]));
      else await setOnDatabases(server, rules);
    },
  };
}

/** On a server without patterns, any rule but a database's says nothing new, or has been refused. */
function rulesToSet(server: Server, { databases = [], ttlRules = [] }: Catalog): readonly TtlRule[] {
  if (server.supports('ttlPatterns')) return ttlRules;
  const names = new Set(databases.map(({ name }) => name));
  return ttlRules.filter(({ pattern }) => names.has(stemOf(pattern)));
}

/** The patterns of the rules that a server with one TTL for each database cannot follow. */
export function unsettableTtl(server: Server, { databases = [], ttlRules = [] }: Catalog): string[] {
  if (server.supports('ttlPatterns')) return [];
  const [rules, names] = [TtlRules.of(ttlRules), new Set(databases.map(({ name }) => name))];
  const ofDatabase = (name: string | undefined): Ttl =>
    name !== undefined && rules.get(name) === rules.get(`${name}.**`) ? (rules.get(name) ?? FOREVER) : FOREVER;
  return ttlRules
    .filter(({ pattern, ttl }) => ttl !== ofDatabase(nearestAncestor(stemOf(pattern), names)))
    .map(({ pattern }) => pattern);
}

function lackingFor(server: Server, held: Privileges, rule: string): string | undefined {
  const pattern = server.supports('ttlPatterns') ? rule : stemOf(rule);
  const isLenient = server.supports('systemPrivilege');
  const isAllowed =
    held.holds('WRITE_SCHEMA', pattern) ||
    (isLenient && (held.holds('SYSTEM') || held.holds('WRITE_SCHEMA', `${pattern}.**`)));
  return isAllowed ? undefined : `WRITE_SCHEMA on ${pattern}`;
}

/** A device that is `affected` and has a point before `time`. */
async function findOlder(
  server: Server,
  pattern: string,
  affected: (device: string) => boolean,
  time: bigint,
): Promise<string | undefined> {
  const devices: string[] = [];
  for await (const row of eachRow(server, `show devices ${sqlPattern(pattern)}`)) {
    if (affected(String(row.Device))) devices.push(String(row.Device));
    const found =
      devices.length === DEVICES_PER_QUERY ? await firstWithOlder(server, devices.splice(0), time) : undefined;
    if (found) return found;
  }
  return devices.length > 0 ? firstWithOlder(server, devices, time) : undefined;
}

async function firstWithOlder(server: Server, devices: readonly string[], time: bigint): Promise<string | undefined> {
  try {
    const rows = await server.list(
      `select count(*) from ${devices.map(sqlPath).join(', ')} where time < ${time} align by device`,
    );
    return rows.map(cellsOf).find(([, ...counts]) => counts.some((count) => Number(count) > 0))?.[0];
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
    return `${devices[0]} and others, if any: the server cannot count them`;
  }
}

/**
 * Narrow rules go first, so that a wide one never hides what an exception to it keeps. A rule on the path of a database
 * is copied by the server to all below it, which is undone at once.
 */
async function setRules(server: Server, rules: TtlRules, databases: ReadonlySet<string>): Promise<void> {
  const { rules: current } = await readTtlRules(server);
  const set = (pattern: string, ttl: Ttl): Promise<void> =>
    change(server, `set ttl to ${sqlPattern(pattern)} ${ttl}`, 'tree');
  const depth = (pattern: string): number => parsePath(stemOf(pattern)).length;
  for (const [pattern, ttl] of [...rules].sort(([left], [right]) => depth(right) - depth(left))) {
    if (current.get(pattern) === ttl) continue;
    await set(pattern, ttl);
    if (!databases.has(pattern)) continue;
    const below = rules.get(`${pattern}.**`) ?? current.get(`${pattern}.**`);
    if (below !== undefined) await set(`${pattern}.**`, below);
    else await change(server, `unset ttl from ${sqlPath(pattern)}.**`, 'tree', CATALOG_STATUS.noSuchPath);
  }
}

/** For a server without patterns, which also has no word for a TTL that keeps everything. */
async function setOnDatabases(server: Server, rules: TtlRules): Promise<void> {
  const { rules: current } = await readTtlRules(server);
  for (const [database, ttl] of new Map(Array.from(rules, ([pattern, value]) => [stemOf(pattern), value]))) {
    if (current.inForce(database) === ttl) continue;
    const path = sqlPath(database);
    await change(server, ttl === FOREVER ? `unset ttl to ${path}` : `set ttl to ${path} ${ttl}`, 'tree');
  }
}
