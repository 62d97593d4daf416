import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { TtlRules } from '../../src/catalog/catalog-paths.js';
import { type Catalog, mergeCatalogs, tidyCatalog } from '../../src/catalog/catalog.js';
import { checkCatalog } from '../../src/catalog/check-catalog.js';
import { renameCatalog } from '../../src/catalog/rename-catalog.js';
import { selectCatalog } from '../../src/catalog/select-catalog.js';
import { creationOf } from '../../src/iotdb/catalog/restore-queries.js';
import type { Device } from '../../src/model/entity.js';
import { type RenameOptions, Renaming } from '../../src/selection/renaming.js';
import { Selection, type SelectionOptions } from '../../src/selection/selection.js';
import { BackupError } from '../../src/util/errors.js';
import { ignoreWarnings } from '../../src/util/warnings.js';

const series = (...names: string[]) => names.map((name) => ({ name, type: 'INT32' as const }));
const device = (name: string, ...columns: string[]): Device => ({
  kind: 'device',
  name,
  aligned: false,
  columns: series(...columns),
});
const query = (from: string) =>
  `create cq q begin select max_value(x.s) into root.out.d(s) from ${from} group by(1h) end`;
const TIME = { name: 'time', type: 'TIMESTAMP', category: 'TIME' } as const;

const CATALOG: Catalog = tidyCatalog({
  databases: [
    { name: 'root.a', timePartitionInterval: '5' },
    { name: 'root.b' },
    { name: 'root.hollow' },
    { name: 'root.__audit' },
  ],
  templates: [
    { name: 'pump', aligned: true, columns: series('flow', 'secret'), setOn: ['root.a.line', 'root.b.line'] },
    { name: 'unused', columns: series('s'), setOn: [] },
  ],
  ttlRules: [
    { pattern: 'root.a', ttl: '10' },
    { pattern: 'root.a.**', ttl: '10' },
    { pattern: 'root.a.kept', ttl: 'INF' },
    { pattern: 'root.b.**', ttl: '20' },
  ],
  logicalViews: [{ path: 'root.b.v.sum', source: "root.a.d.s + length('root.a.d.s')" }],
  continuousQueries: [{ name: 'q', statement: query('root.a') }],
  tableDatabases: [{ name: 'db', ttl: '30' }, { name: 'empty' }],
  tables: [
    { database: 'db', name: 't', columns: [TIME, { name: 'secret', type: 'TEXT', category: 'FIELD' }] },
    { database: 'db', name: 'v', columns: [TIME], view: { path: 'root.a.line' } },
  ],
  users: [
    {
      name: 'user',
      grants: [
        { privilege: 'READ_DATA', path: 'root.a.**' },
        { privilege: 'SYSTEM', path: 'root.**' },
        { privilege: 'SELECT', database: 'db', table: 't' },
      ],
    },
  ],
});

const choose = (options: SelectionOptions, ...devices: Device[]) =>
  selectCatalog(CATALOG, new Selection(options, 'ms', 0), devices);
const rename = (options: RenameOptions, notices: string[] = []) =>
  renameCatalog(CATALOG, new Renaming(options), (_, message) => notices.push(message));

describe('selecting', () => {
  test('everything leaves out only the system databases', async () => {
    expect(await choose({})).toEqual({ ...CATALOG, databases: CATALOG.databases!.slice(1) });
    expect(await choose({ content: 'data' })).toEqual({});
  });

  test('one device takes just what it relies on', async () => {
    expect(await choose({ include: ['root.a.line.p'] }, device('root.a.line.p', 'flow', 'secret'))).toEqual({
      databases: [{ name: 'root.a', timePartitionInterval: '5' }],
      templates: [{ ...CATALOG.templates![0], setOn: ['root.a.line'] }],
      ttlRules: CATALOG.ttlRules!.slice(0, 2),
    });
  });

  test('empty databases count as matches', async () => {
    const selection = new Selection({ database: ['root.hollow', 'empty'] }, 'ms', 0);
    expect(await selectCatalog(CATALOG, selection, [])).toEqual({
      databases: [{ name: 'root.hollow' }],
      tableDatabases: [{ name: 'empty' }],
    });
    expect(() => selection.checkMatched(ignoreWarnings)).not.toThrow();
  });

  test('what is excluded or ignored stays out', async () => {
    const chosen = await choose(
      { exclude: ['root.b.**', 'db.v'], ignoreFields: ['secret'] },
      device('root.a.line.p', 'flow'),
    );
    expect(JSON.stringify(chosen)).not.toMatch(/root\.b|secret|"view"/);
    expect(chosen.tables).toEqual([{ database: 'db', name: 't', columns: [TIME] }]);
  });

  test('the catalogs of shards merge into the whole', async () => {
    const devices = [device('root.a.line.p', 'flow'), device('root.b.line.p', 'secret')];
    const include = devices.map(({ name }) => name);
    const shards = await Promise.all(
      devices.map((each, index) => choose({ include, table: ['db.t'], shard: `${index + 1}/2` }, each)),
    );
    expect(JSON.stringify(mergeCatalogs(shards.toReversed()))).toBe(
      JSON.stringify(await choose({ include, table: ['db.t'] }, ...devices)),
    );
  });
});

describe('renaming', () => {
  test('without rules nothing changes', () => {
    expect(rename({})).toEqual(CATALOG);
  });

  test('a database takes all that names it along, but for the text of a query', () => {
    const notices: string[] = [];
    const renamed = rename({ rename: ['root.a=root.new.a', 'db.t=other.u'], setTag: ['site=south'] }, notices);
    expect(JSON.stringify({ ...renamed, logicalViews: [] })).not.toMatch(/root\.a/);
    expect(renamed.logicalViews![0].source).toBe("root.new.a.d.s + length('root.a.d.s')");
    expect(renamed.tableDatabases).toContainEqual({ name: 'other', ttl: '30' });
    expect(renamed.tables![1]).toMatchObject({
      database: 'other',
      name: 'u',
      columns: [TIME, {}, { name: 'site', category: 'TAG' }],
    });
    expect(renamed.users![0].grants).toMatchObject([
      { path: 'root.new.a.**' },
      { path: 'root.**' },
      { database: 'other', table: 'u' },
    ]);
    expect(notices).toEqual([expect.stringMatching(/^the continuous query q is left out/)]);
    expect(rename({ rename: ['root.a.x=root.y'] }).continuousQueries).toBeUndefined();
    expect(rename({ rename: ['root.b=root.y'] }).continuousQueries).toHaveLength(1);
  });

  test('a device that leaves its database keeps a database and its template', () => {
    const renamed = rename({ rename: ['root.a.line.p=root.new.p'] });
    expect(renamed.databases).toContainEqual({ name: 'root.new.p', timePartitionInterval: '5', implied: true });
    expect(renamed.templates![0].setOn).toEqual(['root.a.line', 'root.b.line', 'root.new.p']);
  });

  test.each([
    ['root.a=root.b', /root\.a and root\.b would both become root\.b/],
    ['root.a=root.b.a', /would lie inside the database root\.b/],
    ['db.t=db.v', /would both become db\.v/],
    ['db=empty', /would both become empty/],
  ])('%s is refused', (rule, message) => {
    expect(() => rename({ rename: [rule] })).toThrow(
      expect.objectContaining({ code: 'USAGE', message: expect.stringMatching(message) }),
    );
  });

  test('every device keeps the TTL that it had', () => {
    const path = (top: string) =>
      fc
        .array(fc.constantFrom('a', 'b', '`c.d`'), { minLength: 1, maxLength: 3 })
        .map((nodes) => [top, ...nodes].join('.'));
    const pattern = fc.oneof(
      path('root'),
      path('root').map((each) => `${each}.**`),
      fc.constant('root.**'),
    );
    const rules = fc.uniqueArray(fc.record({ pattern, ttl: fc.constantFrom('1', '2', 'INF') }), {
      selector: (rule) => rule.pattern,
    });
    const moves = fc.uniqueArray(path('root'), { maxLength: 3 });
    const property = fc.property(rules, moves, fc.array(path('root')), (ttlRules, sources, devices) => {
      const renaming = new Renaming({ rename: sources.map((from, index) => `${from}=root.a.to${index}`) });
      const [before, after] = [ttlRules, renameCatalog({ ttlRules }, renaming, []).ttlRules].map((each) =>
        TtlRules.of(each),
      );
      for (const name of devices) expect(after.inForce(renaming.path(name))).toBe(before.inForce(name));
    });
    fc.assert(property, { seed: 6, numRuns: 500 });
  });
});

describe('checking', () => {
  test.each<Catalog>([
    { ttlRules: [{ pattern: 'root.a', ttl: '1; drop database root.a' }] },
    { ttlRules: [{ pattern: 'root.*.a', ttl: '1' }] },
    { databases: [{ name: 'root.a', timePartitionInterval: '1, ttl=1' }] },
    { users: [{ name: 'user', grants: [{ privilege: 'ALL on root.** to user other --' }] }] },
    { tables: [{ database: 'd', name: 't', columns: [{ ...TIME, type: 'INT32) with (ttl=1' }] }] },
    { logicalViews: [{ path: 'root.a.s', source: 's from root.b' }] },
    { continuousQueries: [{ name: 'q', statement: 'drop database root.**' }] },
    { continuousQueries: [{ name: 'q', statement: `${query('root.a')}; ${query('root.b')}` }] },
    { continuousQueries: [{ name: 'other', statement: query('root.a') }] },
  ])('%j is refused', (catalog) => {
    expect(() => checkCatalog(catalog)).toThrow(expect.objectContaining({ code: 'DAMAGED' }));
  });

  test('any value in any place is either refused or usable', () => {
    const places: [Record<string, unknown>, string][] = [];
    const copy = structuredClone(CATALOG);
    const walk = (value: unknown) => {
      if (typeof value !== 'object' || value === null) return;
      for (const [key, inner] of Object.entries(value)) {
        places.push([value as Record<string, unknown>, key]);
        walk(inner);
      }
    };
    walk(checkCatalog(copy));
    const property = fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 1 }), ([holder, key], value) => {
      const old = holder[key];
      holder[key] = value;
      try {
        renameCatalog(checkCatalog(copy), new Renaming({ rename: ['root.a.line=root.c'] }), ignoreWarnings);
      } catch (error) {
        expect(error).toBeInstanceOf(BackupError);
      } finally {
        holder[key] = old;
      }
    });
    fc.assert(property, { seed: 6, numRuns: 1000 });
  });
});

test('a logical view is created from paths relative to root', () => {
  expect(creationOf({ path: 'root.b.v.sum', source: "(root.a.`x.y`.s + root.a.root.s) * length('root.a')" })).toBe(
    "create view root.`b`.`v`.`sum` as select (`a`.`x.y`.`s` + `a`.`root`.`s`) * length('root.a') from root",
  );
});
