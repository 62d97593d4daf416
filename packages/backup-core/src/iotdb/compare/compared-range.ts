import type { DeviceKey } from '../../model/device-order.js';
import { type ColumnSchema, type Entity, type Table, tableName } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import { floorDivide, NANOS_PER_TICK, type Precision, ticksPerSecond } from '../../model/precision.js';
import { ALL_TIME, between, intersect, type TimeSet } from '../../model/time-set.js';
import type { Origin } from '../../pipeline/source.js';
import { hasPiecesOfTables, type History, stepsOf } from '../../selection/history.js';
import { PathPattern } from '../../selection/pattern.js';
import { Renaming } from '../../selection/renaming.js';
import { Selection } from '../../selection/selection.js';
import { sqlPath } from '../../sql/quoting.js';
import { hasCode } from '../../util/errors.js';
import { targetKey } from '../restore/survey.js';
import type { Server } from '../server.js';
import { listTables } from '../tables/list-tables.js';
import type { TagFilter } from '../tables/table-sql.js';
import { listDevices } from '../tree/list-devices.js';
import { devicePatternsOf } from '../tree/list-series.js';

/** How long after its time a writer may bring a point, while later ones are there already. */
const LATENESS_MS = 60_000;

/** A point from this time on may have been written after a reading that began at `startedMs`. */
export function recentFrom(startedMs: number, precision: Precision): bigint {
  return (BigInt(startedMs - LATENESS_MS) * ticksPerSecond(precision)) / 1000n;
}

interface HistoryStep {
  readonly selection: Selection;
  readonly renaming: Renaming;
}

/** The part of a server that a source stands for, by all that was chosen and renamed on the way. */
export class ComparedRange {
  /** In the server's precision. */
  readonly times: TimeSet;
  readonly tags: TagFilter;
  private readonly steps: readonly HistoryStep[];
  /** False for files, and for what a user could see only in part: those stand for nothing but their own series. */
  private readonly isWhole: boolean;

  constructor(
    private readonly origin: Origin,
    precision: Precision,
  ) {
    this.steps = stepsOf(origin.selection).map((step) => stepOf(step, origin.precision));
    this.isWhole = origin.server !== undefined && !origin.onlyVisible;
    const [from, to] = [NANOS_PER_TICK[origin.precision], NANOS_PER_TICK[precision]];
    this.times = this.steps
      .reduce((all, { selection }) => intersect(all, selection.times), ALL_TIME)
      .flatMap(({ first, last }) => between(-floorDivide(-first * from, to), floorDivide((last + 1n) * from - 1n, to)));
    const tags = new Map<string, string>();
    for (const { selection, renaming } of this.steps)
      for (const [key, value] of [...selection.tags, ...renaming.tags]) tags.set(key.toLowerCase(), value);
    this.tags = [...tags];
  }

  /** False if other shards have some devices of the table, or if it was made of some devices of the tree. */
  hasWhole(table: Entity): boolean {
    return !hasPiecesOfTables(this.origin.selection) && !this.isMapped(table);
  }

  /** Of a table that was made of a server's devices: the roster, among its neighbours, that names those without rows. */
  idleDevicesOf(table: Entity, neighbours: readonly Entity[]): Entity | undefined {
    if (table.kind !== 'table' || !this.isWhole || !this.isMapped(table)) return undefined;
    return neighbours.find(({ kind, name }) => kind === 'roster' && name === table.name);
  }

  /** Whether the entity may have come from the other model, in which case it stands for no more than it holds. */
  isMapped(entity: Entity): boolean {
    let names = [entity];
    for (const { renaming } of this.steps.toReversed()) {
      if (names.some((each) => renaming.isMapped(each))) return true;
      names = names.flatMap((each) => renaming.sourcesOf(each));
    }
    return false;
  }

  /** The server's entity with the columns that the source would have taken from it; undefined if it would take none. */
  narrow(entity: Entity): Entity | undefined {
    const chosen = this.traceBack(entity, chooseColumns).at(0);
    return chosen && (chosen.columns === entity.columns ? entity : { ...entity, columns: chosen.columns });
  }

  /** As for `narrow`, but only the columns that it would have taken under every name which lands on this one. */
  surelyChosen(entity: Entity): ColumnSchema[] {
    const choices = this.traceBack(entity, chooseColumns).map(
      ({ columns }) => new Set(columns.map(({ name }) => name)),
    );
    return choices.length === 0 ? [] : entity.columns.filter(({ name }) => choices.every((names) => names.has(name)));
  }

  /** Of a source that has pieces of tables: which devices of the server's table it stands for. Undefined if nothing tells. */
  deviceTest(table: Entity): ((device: DeviceKey) => boolean) | undefined {
    if (this.steps.some(({ renaming }) => renaming.tags.size > 0)) return undefined;
    const tests: ((device: DeviceKey) => boolean)[] = [];
    const sources = this.traceBack(table, (selection, each) => {
      if (each.kind === 'device' || !selection.hasTable(each.database, each.table)) return undefined;
      tests.push(selection.deviceTest(each) ?? (() => true));
      return each;
    });
    const isUnambiguous = sources.length === 1 && tests.length === this.steps.length;
    return isUnambiguous ? (device) => tests.every((test) => test(device)) : undefined;
  }

  /** The server's entities that have one of `own` as their `targetKey`, or that may be in the range. */
  async list(server: Server, own: ReadonlySet<string>): Promise<Entity[]> {
    try {
      return await this.listWhere(server, (entity) => own.has(targetKey(entity)) || this.isNamed(entity));
    } catch (error) {
      // Someone else's series or table may be of a kind that cannot be read.
      if (!hasCode(error, 'REFUSED')) throw error;
      const entities = await this.listWhere(server, (entity) => own.has(targetKey(entity)));
      server.warn('NOT_COMPARED', `devices and tables that only the server has are not counted (${error.message})`);
      return entities;
    }
  }

  private async listWhere(server: Server, wanted: (entity: Entity) => boolean): Promise<Entity[]> {
    const devices = await listDevices(server, {
      patterns: await this.patterns(server),
      wanted: (name) => wanted({ kind: 'device', name, aligned: false, columns: [] }),
      labelled: true,
    });
    const makesTables = this.steps.some(({ renaming }) => renaming.mappings.some(({ isToTable }) => isToTable));
    if (!makesTables && this.steps.some(({ selection }) => selection.tables.length === 0)) return devices;
    const isWanted = (database: string, table: string): boolean => wanted(bareTable(database, table));
    return [...devices, ...(await listTables(server, isWanted, () => true))];
  }

  /** Together they match every device in the range. */
  private async patterns(server: Server): Promise<PathPattern[]> {
    let patterns: PathPattern[] = [new PathPattern('root.**')];
    for (const { selection, renaming } of this.steps) {
      if (!selection.isEverything) patterns = await devicePatternsOf(server, selection);
      const made = renaming.mappings.filter(({ isToTable }) => !isToTable).map(({ prefix }) => prefix);
      for (const path of [...renaming.paths.values(), ...made]) {
        if (!patterns.some((pattern) => pattern.covers(parsePath(path))))
          patterns.push(new PathPattern(`${sqlPath(path)}.**`));
      }
    }
    return patterns;
  }

  private isNamed(entity: Entity): boolean {
    const choose = (selection: Selection, each: Entity): Entity | undefined => {
      const has =
        each.kind === 'device' ? selection.mayHaveDevice(each.name) : selection.hasTable(each.database, each.table);
      return has && selection.isInShard(each) ? each : undefined;
    };
    return this.traceBack(entity, choose).length > 0;
  }

  /** Undoes the steps from the last to the first, for as long as `choose` keeps something that could have become it. */
  private traceBack(entity: Entity, choose: (selection: Selection, entity: Entity) => Entity | undefined): Entity[] {
    let candidates = this.isWhole ? [entity] : [];
    for (const { selection, renaming } of this.steps.toReversed())
      candidates = candidates
        .flatMap((each) => renaming.sourcesOf(each))
        .flatMap((each) => choose(selection, each) ?? []);
    return candidates;
  }
}

function stepOf(step: History, precision: Precision): HistoryStep {
  // An earlier step may choose by tags, so none may strip them.
  const content = step.content === 'schema' ? step.content : undefined;
  return {
    selection: new Selection({ ...step, content, structure: true }, precision, 0),
    renaming: new Renaming(step),
  };
}

/** A table that ignores a TAG was never in the source, which would have been refused. */
function chooseColumns(selection: Selection, entity: Entity): Entity | undefined {
  return ignoresTag(selection, entity) ? undefined : selection.entity(entity);
}

function ignoresTag({ record }: Selection, { columns }: Entity): boolean {
  const ignored = record.ignoreFields?.map((field) => field.toLowerCase()) ?? [];
  return columns.some(({ name, role }) => role === 'tag' && ignored.includes(name));
}

function bareTable(database: string, table: string): Table {
  return { kind: 'table', name: tableName(database, table), database, table, timeColumn: 'time', columns: [] };
}
