import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from '@jest/globals';
import { type Batch, exportData, fromFolder, fromServer, type Slice, valueAt } from '@tool/backup-core';
import fc from 'fast-check';
import type { Observable } from 'rxjs';
import { into, range, rowsOf } from '../../packages/backup-core/test/support/memory.js';
import { finish, loginOf, newFolder } from '../resilience/support.js';
import { open, run } from '../support/iotdb.js';
import { startIotdb } from '../support/servers.js';

const WEEK = 604_800_000;
const RUNS = Number(process.env.MERGE_RUNS ?? 4);
const compacting = (isOn: boolean) =>
  ['seq', 'unseq', 'cross'].map((space) => [`enable_${space}_space_compaction`, isOn]);

const own = await startIotdb({
  properties: {
    ...Object.fromEntries(compacting(true)),
    compaction_schedule_interval_in_ms: 100,
    min_cross_compaction_unseq_file_level: 0,
    inner_compaction_candidate_file_num: 2,
  },
});
const server = await open(own);
const setCompaction = (isOn: boolean) =>
  run(
    server,
    `set configuration ${compacting(isOn)
      .map(([key, value]) => `'${key}'='${value}'`)
      .join(' ')}`,
  );
const tsFiles = () =>
  readdirSync(own.nodes[0].folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /data.*sequence.*\.tsfile$/.test(name),
  );

// Few times, in three partitions, so that most writes overwrite.
const TIMES = [-WEEK, 0, WEEK].flatMap((week) => range(8, 1, week));
const time = fc.constantFrom(...TIMES);
const isInTree = (name: string) => name === 'plain' || name === 'aligned';
const device = fc.constantFrom('plain', 'aligned', "'a'", "'b'", 'null');
const columns = fc.constantFrom(['n'], ['t'], ['n', 't']);
const step = fc.oneof(
  {
    weight: 10,
    arbitrary: fc.record({
      kind: fc.constant('write' as const),
      device,
      columns,
      times: fc.uniqueArray(time, { minLength: 1, maxLength: 8 }),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({ kind: fc.constant('delete' as const), device, columns, ends: fc.tuple(time, time) }),
  },
  { weight: 5, arbitrary: fc.constant({ kind: 'flush' as const }) },
  { weight: 1, arbitrary: fc.constant({ kind: 'compact' as const }) },
);
type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

/** Each write has values of its own, so that an older one cannot pass for it. */
function statementsOf(each: Step, number: number, name: string): string[] {
  if (each.kind === 'flush' || each.kind === 'compact') return ['flush'];
  const isTree = isInTree(each.device);
  if (each.kind === 'delete') {
    const during = `time >= ${Math.min(...each.ends)} and time <= ${Math.max(...each.ends)}`;
    if (isTree)
      return each.columns.map((column) => `delete from root.${name}.${each.device}.${column} where ${during}`);
    return [`table: delete from ${name}.t where ${during} and k ${each.device === 'null' ? 'is' : '='} ${each.device}`];
  }
  const values = each.columns.map((column) => (column === 'n' ? number : `'write ${number}'`)).join();
  const rows = (labels: string) => each.times.map((at) => `(${at}, ${labels}${values})`).join();
  if (isTree) return [`insert into root.${name}.${each.device}(time, ${each.columns}) values ${rows('')}`];
  return [
    `table: insert into ${name}.t(time, k, note, ${each.columns}) values ${rows(`${each.device}, 'note ${number}', `)}`,
  ];
}

/** A line for each point that the steps leave, with the number of the write that it comes from. */
function pointsAfter(steps: Step[]): string[] {
  const points = new Map<string, number>();
  steps.forEach((each, number) => {
    if (each.kind !== 'write' && each.kind !== 'delete') return;
    const keyOf = (column: string, at: number) => `${each.device.replaceAll("'", '')} ${column} ${at}`;
    if (each.kind === 'write') {
      for (const column of each.columns) for (const at of each.times) points.set(keyOf(column, at), number);
      return;
    }
    const times = TIMES.filter((at) => at >= Math.min(...each.ends) && at <= Math.max(...each.ends));
    for (const column of isInTree(each.device) ? each.columns : ['n', 't'])
      for (const at of times) points.delete(keyOf(column, at));
  });
  return Array.from(points, ([key, number]) => `${key} ${number}`).sort();
}

async function pointsIn(source: Observable<Slice>): Promise<string[]> {
  const batches: Batch[] = [];
  await finish(source.pipe(into(batches)));
  const points: string[] = [];
  for (const { entity, times, columns } of batches) {
    entity.columns.forEach(({ name, role }, index) =>
      times.forEach((at, row) => {
        const owner = entity.kind === 'device' ? entity.name.split('.').at(-1) : valueAt(columns[0], row);
        const value = role ? null : valueAt(columns[index], row);
        if (value !== null) points.push(`${owner} ${name} ${at} ${String(value).replace('write ', '')}`);
      }),
    );
  }
  return points.sort();
}

test(
  'the merged files of a snapshot equal a query, after any writes, deletions, flushes and compactions',
  async () => {
    let [runs, staleRuns] = [0, 0];
    const seen = new Set<string>();
    const property = fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 70 }), async (steps) => {
      const name = `db${++runs}`;
      await setCompaction(false);
      await run(
        server,
        `create database root.${name}`,
        `create timeseries root.${name}.plain.n int32`,
        `create timeseries root.${name}.plain.t text`,
        `create aligned timeseries root.${name}.aligned(n int32, t text)`,
        `table: create database ${name}`,
        `table: create table ${name}.t(k string tag, note string attribute, n int32 field, t text field)`,
      );
      for (const [number, each] of steps.entries()) {
        await run(server, ...statementsOf(each, number, name));
        if (each.kind !== 'compact') continue;
        await setCompaction(true);
        await sleep(500);
        await setCompaction(false);
      }
      const [folder, choice] = [newFolder(), { database: [`root.${name}`, name] }];
      await finish(exportData({ ...loginOf(own), ...choice, snapshot: true, folder }));
      const [snapshot, query] = [fromFolder({ folder }), fromServer({ ...loginOf(own), ...choice })];
      expect(await pointsIn(snapshot)).toEqual(pointsAfter(steps));
      // Until it compacts them, the server itself can give a stale value where three files overlap and the newest has a null.
      const isStale = !isDeepStrictEqual(await pointsIn(query), pointsAfter(steps));
      if (isStale) staleRuns++;
      else expect(await rowsOf(snapshot)).toEqual(await rowsOf(query));

      if (tsFiles().some((file) => file.includes('unsequence'))) seen.add('overwritten');
      if (tsFiles().some((file) => !file.endsWith('-0-0.tsfile'))) seen.add('compacted');
      if (readdirSync(`${folder}/server-files`).some((file) => file.includes('.mods'))) seen.add('deleted');
      await run(server, `drop database root.${name}`, `table: drop database ${name}`);
    });
    await fc.assert(property, { seed: Number(process.env.MERGE_SEED ?? 13), numRuns: RUNS, endOnFailure: true });
    expect(staleRuns).toBeLessThan(RUNS / 2);
    expect([...seen].sort()).toEqual(['compacted', 'deleted', 'overwritten']);
  },
  60_000 * RUNS,
);
