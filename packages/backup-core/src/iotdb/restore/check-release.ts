import type { DataType } from '../../model/data-type.js';
import { describeTime } from '../../model/describe.js';
import type { ColumnSchema } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { entityTimes } from '../../pipeline/entity-times.js';
import type { Origin } from '../../pipeline/source.js';
import { someOf } from '../../util/errors.js';
import { unsupportedParts } from '../catalog/unsupported.js';
import type { Server } from '../server.js';
import { lostTime, takesTableName } from '../tables/tablets.js';
import { takesTime } from '../tree/write-tablets.js';
import { Obstacles } from '../../util/obstacles.js';

const NEWER_TYPES: ReadonlySet<DataType> = new Set(['STRING', 'BLOB', 'DATE', 'TIMESTAMP']);
/** Of each kind, so that a thousand of one hide no other. */
const MOST_NAMED = 10;

const HINTS = {
  tables: 'Tables need 2.0 or later: choose only the tree with -i "root.**".',
  tableNames: 'Give such a table a name of letters, digits and underscores with --rename.',
  types: 'Those types need 1.3.3 or later: leave their series out with --ignore-fields or --exclude.',
  times: 'Leave such times out with -w. For a device, timestamp_precision_check_enabled=false on the server helps too.',
  definitions: 'Leave those definitions out with --exclude, or take only the values with -se false.',
  ttl: 'It has one TTL for a whole database: set none with --ttl skip.',
  accounts: 'Any choice with -i, --database or --table leaves out users, roles and continuous queries.',
};

/** Refuses whatever this server's release cannot hold, and names every kind of it at once. */
export async function checkRelease(server: Server, origin: Origin, withTtl: boolean): Promise<void> {
  const parts = await unsupportedParts(server, origin.catalog);
  const obstacles = new Obstacles();
  const add = (hint: string, names: readonly string[]): void => {
    if (names.length === 0) return;
    const subject = obstacles.isEmpty ? `IoTDB ${server.properties.version} cannot hold` : 'nor';
    obstacles.add(`${subject} ${someOf(names, MOST_NAMED)}`, hint);
  };
  add(HINTS.tables, [...new Set([...parts.tables, ...(await tablesWithoutModel(server, origin))])]);
  add(HINTS.tableNames, await badlyNamedTables(server, origin));
  add(HINTS.types, await newerTypes(server, origin));
  add(HINTS.times, await farTimes(server, origin));
  add(HINTS.definitions, parts.definitions);
  add(HINTS.ttl, withTtl ? parts.ttl : []);
  add(HINTS.accounts, parts.accounts);
  obstacles.refuseAny();
}

/** A table that gets rows need not be in the catalog. */
async function tablesWithoutModel(server: Server, origin: Origin): Promise<string[]> {
  if (server.hasTables) return [];
  const names: string[] = [];
  for await (const { kind, name } of origin.entities()) if (kind !== 'device') names.push(`the table ${name}`);
  return names;
}

async function badlyNamedTables(server: Server, origin: Origin): Promise<string[]> {
  if (!server.hasTables || server.supports('anyTableName')) return [];
  const names = new Set<string>();
  for await (const entity of origin.entities()) {
    if (entity.kind !== 'device' && !(await takesTableName(server, entity)))
      names.add(`rows in a table with the name ${entity.name}`);
  }
  return [...names];
}

/** One series of each name, since that is what `--ignore-fields` takes. */
async function newerTypes(server: Server, origin: Origin): Promise<string[]> {
  if (server.supports('newerTypes')) return [];
  const byName = new Map<string, string>();
  const note = (columns: readonly ColumnSchema[], spell: (name: string) => string): void => {
    for (const { name, type } of columns)
      if (NEWER_TYPES.has(type) && !byName.has(name)) byName.set(name, `the ${type} series ${spell(name)}`);
  };
  for await (const entity of origin.entities())
    if (entity.kind === 'device') note(entity.columns, (name) => seriesPath(entity.name, name));
  for (const template of origin.catalog.templates ?? [])
    note(template.columns, (name) => `${name} of the device template ${template.name}`);
  return [...byName.values()];
}

async function farTimes(server: Server, origin: Origin): Promise<string[]> {
  if (server.supports('takesFarTimes') && server.supports('extremeTableTimes')) return [];
  const names: string[] = [];
  for await (const range of entityTimes(origin, server.properties.precision)) {
    const { entity, first, last } = range;
    if (entity.kind !== 'device' && !server.hasTables) continue;
    const barred = new Set([entity.kind === 'table' ? lostTime(server, range) : undefined]);
    for (const time of [first, last]) if (!(await takesTime(server, time))) barred.add(time);
    for (const time of barred)
      if (time !== undefined)
        names.push(`the row of ${entity.name} at ${describeTime(time, server.properties.precision)}`);
  }
  return names;
}
