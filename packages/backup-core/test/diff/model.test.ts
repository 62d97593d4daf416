import { afterEach, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import {
  type Batch,
  type ColumnSchema,
  convertBackup,
  type DataType,
  type Entity,
  type Value,
} from '../../src/index.js';
import { BlockCutter } from '../../src/repository/blocks/cutter.js';
import type { ChangeKind, EntityChange, PointChanges } from '../../src/repository/diff/changes.js';
import { HoldingSearch } from '../../src/repository/diff/what-backup-holds.js';
import { appendTo } from '../../src/util/collections.js';
import { batchOf } from '../formats/tsfile/support.js';
import { newFolder } from '../support/folders.js';
import { finish, range } from '../support/memory.js';
import { backupOf, choose, diff, opened, signal } from './support.js';

const VALUES: Partial<Record<DataType, Value[]>> = {
  DOUBLE: [0, -0, NaN],
  FLOAT: [NaN, 0, -0],
  INT64: [0n, 2n ** 32n, 1n],
  TEXT: ['', 'a', '\0'],
  BOOLEAN: [false, true, false],
};
const TYPES = Object.keys(VALUES) as DataType[];
const SERIES = ['p', 'q', 'r'];
const TREE = ['root.a.d1', 'root.a.d2', 'root.a.d3'];
/** The devices of the table `db.t`, in order. */
const TAGS = ['', 'a', 'b', 'c', null];
const DEVICES = [...TREE, ...TAGS];
const TIMES = 24;

type Name = (typeof DEVICES)[number];
/** By series, an index into `VALUES`. */
type Row = Record<string, number | undefined>;

interface World {
  /** One schema serves all devices. */
  types: Record<string, DataType | undefined>;
  devices: Map<Name, { note: string | null; rows: Map<number, Row> }>;
}

const isTree = (name: Name) => TREE.includes(name as string);
const anyTime = fc.nat(TIMES - 1);
const anyEdit = fc.record({
  action: fc.constantFrom('set', 'set', 'set', 'set', 'unset', 'unset', 'cut', 'drop', 'note', 'retype', 'undeclare'),
  name: fc.constantFrom(...DEVICES),
  series: fc.constantFrom(...SERIES),
  first: anyTime,
  length: fc.constantFrom(1, 1, 2, 5, TIMES),
  step: fc.constantFrom(1, 1, 2),
  value: fc.nat(2),
  type: fc.constantFrom(...TYPES),
});
type Edit = typeof anyEdit extends fc.Arbitrary<infer T> ? T : never;

function edited(before: World, edits: Edit[]): World {
  const world = structuredClone(before);
  for (const { action, name, series, first, length, step, value, type } of edits) {
    const device = world.devices.get(name) ?? { note: null, rows: new Map<number, Row>() };
    const times = range(length, step, first).filter((time) => time < TIMES);
    world.devices.set(name, device);
    if (action === 'drop') world.devices.delete(name);
    if (action === 'note') device.note = [null, '', 'n'][value];
    if (action === 'retype' || (action === 'set' && !world.types[series])) world.types[series] = type;
    if (action === 'undeclare' && series !== 'p') world.types[series] = undefined;
    for (const time of times) {
      if (action === 'set') device.rows.set(time, { ...device.rows.get(time), [series]: value });
      if (action === 'unset' && device.rows.has(time)) device.rows.get(time)![series] = undefined;
      if (action === 'cut') device.rows.delete(time);
    }
  }
  return world;
}

function cellOf({ types }: World, row: Row | undefined, series: string): Value {
  const [type, index] = [types[series], row?.[series]];
  return type && index !== undefined ? VALUES[type]![index] : null;
}

/** A tree has no row without a value. */
function rowsOf(world: World, name: Name): [number, Row][] {
  const rows = [...(world.devices.get(name)?.rows ?? [])].sort(([one], [other]) => one - other);
  return rows.filter(([, row]) => !isTree(name) || SERIES.some((series) => cellOf(world, row, series) !== null));
}

interface Layout {
  /** How many times a block, or a server's file, spans. */
  span: number;
  /** Whether a table's devices share blocks. */
  packs: boolean;
  kind: 'rows' | 'snapshot' | 2 | 3;
  isRepository: boolean;
}

async function store(world: World, { span, packs, kind, isRepository }: Layout): Promise<string> {
  const fields = SERIES.flatMap((name): ColumnSchema[] =>
    world.types[name] ? [{ name, type: world.types[name] }] : [],
  );
  const labels: ColumnSchema[] = [
    { name: 'k', type: 'STRING', role: 'tag' },
    { name: 'note', type: 'STRING', role: 'attribute' },
  ];
  const place = { name: 'db.t', database: 'db', table: 't', timeColumn: 'time' };
  const table: Entity = { kind: 'table', ...place, columns: [...labels, ...fields] };
  const inFile: Entity = { ...table, columns: [labels[0], ...fields] };
  const roster: Entity = { kind: 'roster', ...place, columns: labels };
  const entities: Entity[] = [];
  const blocks: { entity: Entity; bucket: number; rows: Value[][] }[] = [];
  const listed: Value[][] = [];
  for (const name of DEVICES.filter((each) => world.devices.has(each))) {
    const tableEntity = kind === 'snapshot' ? inFile : table;
    const entity: Entity = isTree(name) ? { kind: 'device', name: name!, aligned: true, columns: fields } : tableEntity;
    const own = [name, world.devices.get(name)!.note];
    if (isTree(name)) entities.push(entity);
    else if (kind === 'snapshot' || rowsOf(world, name).length === 0) listed.push([0, ...own]);
    rowsOf(world, name).forEach(([time, row], at) => {
      const [bucket, last] = [Math.floor(time / span), blocks.at(-1)];
      const joins = at === 0 ? packs && kind !== 'snapshot' && last?.entity === entity : last?.bucket === bucket;
      if (!joins) blocks.push({ entity, bucket, rows: [] });
      const cells = fields.map((field) => cellOf(world, row, field.name));
      blocks.at(-1)!.rows.push([time, ...own.slice(0, entity.columns.length - fields.length), ...cells]);
      blocks.at(-1)!.bucket = bucket;
    });
  }
  entities.push(table, roster);
  const rosterBatches = listed.map((row) => batchOf(roster, [row]));
  const batchesOf = (some: typeof blocks): Batch[] => some.map(({ entity, rows }) => batchOf(entity, rows));
  if (kind === 'snapshot') {
    const groups = new Map<string, typeof blocks>();
    for (const block of blocks) appendTo(groups, `${block.entity.kind} ${block.bucket}`, block);
    const files = [...groups.values()].map((own) => ({ version: own[0].bucket, batches: batchesOf(own) }));
    return backupOf({ entities, batches: rosterBatches, files }, isRepository);
  }
  const folder = await backupOf(
    { entities, batches: [...batchesOf(blocks), ...rosterBatches] },
    isRepository && kind === 'rows',
  );
  if (kind === 'rows') return folder;
  const to = newFolder();
  for (const index of range(kind, 1, 1))
    await finish(convertBackup({ folder, to, format: 'LZ4', shard: `${index}/${kind}` }));
  return to;
}

interface Choice {
  first: number;
  last: number;
  ignoresQ: boolean;
  onlyD2: boolean;
}

const optionsOf = ({ first, last, ignoresQ, onlyD2 }: Choice) => ({
  where: `time >= ${first} and time <= ${last}`,
  ignoreFields: ignoresQ ? ['q'] : [],
  exclude: onlyD2 ? ['root.a.d1', 'root.a.d3'] : [],
});
const namesOf = ({ onlyD2 }: Choice) => DEVICES.filter((name) => !onlyD2 || !isTree(name) || name === 'root.a.d2');
const seriesOf = ({ ignoresQ }: Choice) => SERIES.filter((name) => !ignoresQ || name !== 'q');

/** By device, series and kind of change, the times. A change that is not of points has none. */
function expectedChanges(from: World, to: World, choice: Choice): Map<string, number[]> {
  const found = new Map<string, number[]>();
  const add = (key: string, ...times: number[]) => found.set(key, [...(found.get(key) ?? []), ...times]);
  const kindOf = (isOld: unknown, isNew: unknown): ChangeKind => (!isOld ? 'added' : !isNew ? 'removed' : 'changed');
  for (const series of seriesOf(choice))
    if (from.types[series] !== to.types[series])
      add(`db.t ${series} is ${kindOf(from.types[series], to.types[series])}`);
  for (const name of namesOf(choice)) {
    const [before, after] = [from.devices.get(name), to.devices.get(name)];
    if (!before !== !after) add(`${name} is ${kindOf(before, after)}`);
    else if (!isTree(name) && before?.note !== after?.note) add(`${name} note ${before?.note} ${after?.note}`);
    for (const series of isTree(name) ? seriesOf(choice) : []) {
      const [oldType, newType] = [before && from.types[series], after && to.types[series]];
      if (oldType !== newType) add(`${name} ${series} is ${kindOf(oldType, newType)}`);
    }
    for (let time = choice.first; time <= choice.last; time++) {
      const [oldRow, newRow] = [before?.rows.get(time), after?.rows.get(time)];
      let hasValue = false;
      for (const series of seriesOf(choice)) {
        const [old, now] = [cellOf(from, oldRow, series), cellOf(to, newRow, series)];
        hasValue ||= old !== null || now !== null;
        const isSame = Object.is(old, now) && (old === null || from.types[series] === to.types[series]);
        if (!isSame) add(`${name} ${series} ${kindOf(old !== null, now !== null)}`, time);
      }
      if (!isTree(name) && !hasValue && !oldRow !== !newRow) add(`${name} rows ${kindOf(oldRow, newRow)}`, time);
    }
  }
  return found;
}

function checkChanges(changes: EntityChange[], expected: Map<string, number[]>) {
  const keys: string[] = [];
  const checkPoints = (prefix: string, points: PointChanges = {}) => {
    for (const kind of ['added', 'removed', 'changed'] as const) {
      if (!points[kind]) continue;
      const key = `${prefix} ${kind}`;
      const times = expected.get(key) ?? [];
      const ends = points[kind].ranges.flatMap(({ first, last }) => [Number(first), Number(last)]);
      const isCovered = (time: number) =>
        points[kind]!.ranges.some(({ first, last }) => +first <= time && time <= +last);
      keys.push(key);
      expect([key, points[kind].points]).toEqual([key, times.length]);
      expect(times).toEqual(expect.arrayContaining(ends));
      expect(ends).toEqual(ends.toSorted((one, other) => one - other));
      expect(ends.length).toBeLessThanOrEqual(8);
      expect(times.filter((time) => !isCovered(time))).toEqual([]);
    }
  };
  for (const { kind, name, tags, change, properties, series, emptyRows } of changes) {
    const label = String(tags ? tags.k : name);
    if (change !== 'changed') keys.push(`${label} is ${change}`);
    for (const { from = null, to = null } of properties) keys.push(`${label} note ${from} ${to}`);
    for (const own of series) {
      const isDeclaredOtherwise = own.change !== 'changed' || own.properties.length > 0;
      if (kind !== 'tableDevice' && isDeclaredOtherwise) keys.push(`${label} ${own.name} is ${own.change}`);
      checkPoints(`${label} ${own.name}`, own);
    }
    checkPoints(`${label} rows`, emptyRows);
  }
  expect(keys.sort()).toEqual([...expected.keys()].sort());
}

function expectedHeld(world: World, choice: Choice) {
  const rows = namesOf(choice).flatMap((name) =>
    rowsOf(world, name)
      .map(([time, row]) => ({
        name,
        time,
        points: seriesOf(choice).filter((each) => cellOf(world, row, each) !== null).length,
      }))
      .filter(({ time, points }) => time >= choice.first && time <= choice.last && (points > 0 || !isTree(name))),
  );
  if (rows.length === 0) return undefined;
  return {
    devices: new Set(rows.map(({ name }) => name).filter(isTree)).size,
    tables: Number(rows.some(({ name }) => !isTree(name))),
    points: rows.reduce((sum, { points }) => sum + points, 0),
    precision: 'ms',
    first: String(Math.min(...rows.map(({ time }) => time))),
    last: String(Math.max(...rows.map(({ time }) => time))),
  };
}

const anyLayout = fc.record({
  span: fc.constantFrom(3, 4, 4, 4, 4, 100),
  isRepository: fc.boolean(),
  packs: fc.constantFrom(true, true, true, false),
  kind: fc.constantFrom<Layout['kind']>('rows', 'rows', 'rows', 'rows', 'snapshot', 'snapshot', 'snapshot', 2, 3),
});
const anyChoice = fc.record({ first: anyTime, last: anyTime, ignoresQ: fc.boolean(), onlyD2: fc.boolean() });
const EVERYTHING: Choice = { first: 0, last: TIMES, ignoresQ: false, onlyD2: false };

afterEach(() => void jest.restoreAllMocks());

test('what two backups hold, and how they differ, is what a model says, however each is laid out', async () => {
  // The format lets a block end anywhere, and real blocks are too long for a quick test.
  jest.spyOn(BlockCutter.prototype, 'push').mockImplementation((batch) => [batch]);
  const history = fc.array(anyEdit, { minLength: 15, maxLength: 40 });
  const layouts = fc.oneof(
    anyLayout.map((layout) => [layout, layout]),
    fc.tuple(anyLayout, anyLayout),
  );
  await fc.assert(
    fc.asyncProperty(
      history,
      fc.array(anyEdit, { maxLength: 5 }),
      layouts,
      anyChoice,
      async (early, late, laid, some) => {
        const from = edited({ types: { p: 'DOUBLE' }, devices: new Map() }, early);
        const to = edited(from, late);
        const folders = await Promise.all([store(from, laid[0]), store(to, laid[1])]);
        const search = new HoldingSearch(signal);
        for (const choice of [EVERYTHING, { ...some, last: some.first + some.last }]) {
          const options = choice === EVERYTHING ? {} : optionsOf(choice);
          checkChanges((await diff(folders[0], folders[1], options)).entities, expectedChanges(from, to, choice));
          for (const [at, world] of [from, to].entries()) {
            const { backup } = await opened(folders[at]);
            expect(await search.whatBackupHolds(backup, choose(options))).toEqual(expectedHeld(world, choice));
          }
        }
      },
    ),
    { seed: 14, numRuns: 40 },
  );
});
