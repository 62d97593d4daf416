import { createHash } from 'node:crypto';
import { allDone } from '../model/async.js';
import { type Batch, batchBytes, countPoints } from '../model/batch.js';
import { BlockCutter } from '../model/blocks/cutter.js';
import { digestOf } from '../model/blocks/digest.js';
import { convertBatch } from '../model/convert-precision.js';
import type { Entity } from '../model/entity.js';
import { BackupError } from '../model/errors.js';
import { floorDivide, NANOS_PER_TICK } from '../model/precision.js';
import { Selection } from '../model/selection.js';
import type { Outcome, Sink, SinkContext } from '../model/sink.js';
import type { History, Origin, Slice } from '../model/slice.js';
import { ALL_TIME, between, intersect } from '../model/time-set.js';
import { differences, schemaDifferences } from './differences.js';
import { describeEntities, targetKey } from './restore/survey.js';
import { EntityReader, listEntities } from './server-source.js';
import type { Server } from './server.js';
import { rosterOf } from './tables/list-tables.js';

const MOST_NAMED = 20;
const MOST_NAMED_OF_ONE = 3;

export interface CompareOptions {
  readonly parallel: number;
  /** Whether the server may hold more than the source, as the target of a copy may. */
  readonly allowsMore: boolean;
}

interface ServerSide {
  readonly server: Server;
  readonly entities: readonly Entity[];
  /** Whether anything that only the server has is a difference. */
  readonly isExact: boolean;
  readonly rows: EntityReader;
  /** Gives all of a table's devices as its roster. */
  readonly devices: EntityReader;
}

/** Compares a source with a server, value for value: by digests, and row by row where those differ. */
export async function openCompareSink(
  server: Server,
  origin: Origin,
  options: CompareOptions,
  context: SinkContext,
): Promise<Sink> {
  const steps: History[] = [];
  for (let step: History | undefined = origin.selection; step; step = step.before) steps.unshift(step);
  const selections = steps.map((step) => new Selection(step, origin.precision, 0));
  const names: Pick<Entity, 'kind' | 'name'>[] = [];
  for await (const { kind, name } of origin.entities()) names.push({ kind, name });
  // After a renaming, nothing says which of the server's other entities the source should have had.
  const isExact = !options.allowsMore && !origin.onlyVisible && !steps.some((step) => step.rename ?? step.setTag);
  let entities = isExact ? await listEntities(server, selections[0]) : await describeEntities(server, names);
  for (const selection of isExact ? selections.slice(1) : [])
    entities = entities.flatMap((entity) => selection.entity(entity) ?? []);
  const [from, to] = [NANOS_PER_TICK[origin.precision], NANOS_PER_TICK[server.properties.precision]];
  const times = selections
    .reduce((all, selection) => intersect(all, selection.times), ALL_TIME)
    .flatMap(({ first, last }) => between(-floorDivide(-first * from, to), floorDivide((last + 1n) * from - 1n, to)));
  const tags = isExact ? selections.flatMap((selection) => selection.tags) : [];
  const rows = new EntityReader(server, { times, tags }, options.parallel);
  return new CompareSink(
    { server, entities, isExact, rows, devices: new EntityReader(server, { times: [], tags }, 1) },
    origin,
    context,
  );
}

class CompareSink implements Sink {
  private readonly held: Map<string, Entity>;
  private readonly unmet: Set<Entity>;
  private readonly found: string[] = [];
  private differing: number = 0;

  constructor(
    private readonly side: ServerSide,
    private readonly origin: Origin,
    private readonly context: SinkContext,
  ) {
    this.unmet = new Set(side.entities.filter(({ kind }) => kind !== 'roster'));
    this.held = new Map([...this.unmet].map((entity) => [targetKey(entity), entity]));
  }

  async write(slice: Slice): Promise<void> {
    const { tally } = this.context;
    const pairs = slice.entities.map((entity) => ({ entity, other: this.counterpart(entity), points: 0 }));
    const compared = pairs.flatMap(({ entity, other }) => (other && entity.kind !== 'roster' ? [other] : []));
    const pairOf = new Map(pairs.map((pair) => [pair.entity, pair]));
    const [expected, actual] = await allDone([
      digestsOf(this.expected(slice), (batch) => {
        const points = countPoints(batch);
        tally.moved(points, batchBytes(batch));
        (pairOf.get(batch.entity) as { points: number }).points += points;
      }),
      digestsOf(this.actual(compared)),
    ]);
    for (const { entity, other, points } of pairs) {
      const found = entity.kind === 'roster' ? [] : schemaDifferences(entity, other);
      if (other && found.length === 0 && expected.get(entity) !== actual.get(other)) {
        const isRoster = entity.kind === 'roster';
        const theirs = (isRoster ? this.side.devices : this.side.rows).read([other], {});
        for await (const text of differences(this.expected(slice, entity), theirs, this.side.isExact && !isRoster)) {
          if (found.push(text) === MOST_NAMED_OF_ONE || this.found.length >= MOST_NAMED) break;
        }
      }
      this.note(found);
      tally.entityDone(entity, points);
    }
  }

  async finish(): Promise<Outcome> {
    for (const entity of this.side.isExact ? this.unmet : []) this.note([`${entity.name} is only on the server`]);
    if (this.differing === 0) return { verified: true };
    const others = this.differing > 1 ? ` (${this.differing} devices or tables differ)` : '';
    return Promise.reject(
      new BackupError(
        'DIFFERENT',
        `${this.origin.label} and ${this.side.server.address} differ: ${this.found[0]}${others}`,
      ),
    );
  }

  close(): Promise<void> {
    this.side.server.close();
    return Promise.resolve();
  }

  private note(found: readonly string[]): void {
    if (found.length === 0) return;
    this.differing++;
    for (const text of found)
      if (this.found.length < MOST_NAMED) this.origin.notices.push(this.found[this.found.push(text) - 1]);
  }

  private counterpart(entity: Entity): Entity | undefined {
    const other = this.held.get(targetKey(entity));
    if (other) this.unmet.delete(other);
    if (entity.kind === 'roster') return other?.kind === 'table' ? rosterOf(other) : undefined;
    if (!other || this.side.isExact) return other;
    const names = new Set(entity.columns.map(({ name }) => name));
    return { ...other, columns: other.columns.filter(({ name, role }) => names.has(name) || role === 'tag') };
  }

  private async *expected(slice: Slice, only?: Entity): AsyncGenerator<Batch> {
    const { signal } = this.context;
    const starts = only && slice.entities.map((entity) => (entity === only ? undefined : 'skip'));
    for await (const batch of slice.read({ signal, starts }))
      yield convertBatch(batch, this.origin.precision, this.side.server.properties.precision);
  }

  private async *actual(entities: readonly Entity[]): AsyncGenerator<Batch> {
    for (const group of this.side.rows.plan(entities.filter(({ columns }) => columns.length > 0)))
      yield* this.side.rows.read(group, {});
  }
}

/** A digest of all the rows of each entity that has any. */
async function digestsOf(batches: AsyncIterable<Batch>, see?: (batch: Batch) => void): Promise<Map<Entity, string>> {
  const digests = new Map<Entity, string>();
  const add = (blocks: readonly Batch[]): void => {
    for (const block of blocks)
      digests.set(
        block.entity,
        createHash('sha256')
          .update(`${digests.get(block.entity) ?? ''}${digestOf(block)}`)
          .digest('hex'),
      );
  };
  let current: { readonly entity: Entity; readonly cutter: BlockCutter } | undefined;
  for await (const batch of batches) {
    see?.(batch);
    if (current?.entity !== batch.entity) {
      add(current?.cutter.end() ?? []);
      current = { entity: batch.entity, cutter: new BlockCutter(batch.entity) };
    }
    add(current.cutter.push(batch));
  }
  add(current?.cutter.end() ?? []);
  return digests;
}
