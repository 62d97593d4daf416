import type { Catalog } from '../../catalog/catalog.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import type { Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { BackupError } from '../../util/errors.js';
import { warnOfEach } from '../../util/warnings.js';
import { readClock } from '../configuration.js';
import { EntityReader } from '../entity-reader.js';
import { targetKey } from '../restore/survey.js';
import { TargetEncodings } from '../restore/target-encodings.js';
import type { Server } from '../server.js';
import { compareCatalog } from './compare-catalog.js';
import { TableComparison } from './compare-table.js';
import { compareTree } from './compare-tree.js';
import { countUnmet } from './count-unmet.js';
import { type Copy, EntityComparison, type Setting } from './entity-comparison.js';
import { orderedRows } from './ordered-rows.js';
import { readCounterpart } from './read-counterpart.js';
import { checkReadPrivileges } from './read-privileges.js';
import { DifferenceReport, type OnDifference } from './report.js';
import { ComparedRange } from './scope.js';
import { compareTtl } from './ttl.js';
import { countedPoints } from './wording.js';

export interface CompareOptions {
  readonly parallel: number;
  readonly ttl?: 'apply' | 'skip' | undefined;
  /** The target of a copy may hold more, and keeps what it had declared itself. */
  readonly copy?: Copy | undefined;
  readonly onDifference: OnDifference;
}

/** Compares a source with a server, value for value. */
export async function openCompareSink(
  server: Server,
  origin: Origin,
  options: CompareOptions,
  { signal, tally }: SinkContext,
): Promise<Sink> {
  const { precision } = server.properties;
  const scope = new ComparedRange(origin, precision);
  await checkReadPrivileges(server, origin.entities(), scope.times.length > 0);
  const own = new Set<string>();
  for await (const entity of origin.entities()) own.add(targetKey(entity));
  const held = new Map((await scope.list(server, own)).map((entity) => [targetKey(entity), entity]));
  const catalog = await readCounterpart(server, origin.catalog);
  // Taken as large as it can be, so that no point which the server has hidden is expected.
  const askedMs = Date.now();
  const clockLeadMs = (await readClock(server)) - askedMs;
  const setting: Setting = {
    server,
    origin,
    scope,
    lifetimes: { source: new EntityTtls(origin.catalog), server: new EntityTtls(catalog) },
    floatRules: (await TargetEncodings.read(server)).floatRules,
    nowMs: () => Date.now() + clockLeadMs,
    copy: options.copy,
    report: new DifferenceReport(precision, options.onDifference),
    tally,
  };
  return new CompareSink(setting, held, catalog, options, signal);
}

class CompareSink implements Sink {
  private readonly reader: EntityReader;
  private readonly unmet: Set<Entity>;
  private ttlHidesPoints: boolean = false;

  /** `held` and `catalog` are the server's, the first by `targetKey`. */
  constructor(
    private readonly setting: Setting,
    private readonly held: ReadonlyMap<string, Entity>,
    private readonly catalog: Catalog,
    private readonly options: CompareOptions,
    private readonly signal: AbortSignal,
  ) {
    this.reader = new EntityReader(setting.server, { times: setting.scope.times, tags: [] }, options.parallel);
    this.unmet = new Set(held.values());
  }

  async write(slice: Slice): Promise<void> {
    if (slice.entities.length === 0) return;
    const { server, scope, report } = this.setting;
    const read = await orderedRows(slice, this.signal);
    const comparisons = new Map(slice.entities.map((entity) => [entity, this.begin(entity)]));
    const comparisonOf = (entity: Entity): EntityComparison => comparisons.get(entity) as EntityComparison;
    const rowsOf = async function* (entities: readonly Entity[]): AsyncGenerator<Batch> {
      for await (const batch of read(entities)) yield comparisonOf(batch.entity).accept(batch);
    };
    const devices = slice.entities.filter(({ kind }) => kind === 'device');
    if (devices.length > 0) {
      const judges = new Map(devices.map(comparisonOf).map(({ pair, judge }) => [pair, judge]));
      await compareTree(this.reader, [...judges.keys()], rowsOf(devices), (pair, found) =>
        judges.get(pair)?.add([], found),
      );
    }
    for (const [entity, comparison] of comparisons) {
      if (entity.kind !== 'device') {
        const { pair, judge } = comparison;
        const table = new TableComparison(server, pair, scope.times, (key, found) => judge.add(key, found));
        const unmetPoints = await table.run(rowsOf([entity]));
        report.morePoints += unmetPoints;
      }
      comparison.end();
    }
  }

  async finish(): Promise<Outcome> {
    const { server, origin, scope, report, copy } = this.setting;
    const unmetPoints = await countUnmet(server, scope, this.unmet, this.options.parallel);
    report.morePoints += unmetPoints;
    if (copy) await copy.declarations.compareCatalog(server, this.options.ttl, report);
    else await compareCatalog(server, origin.catalog, this.catalog, report);
    if (!copy && this.options.ttl !== 'skip') compareTtl(origin.catalog, this.catalog, this.ttlHidesPoints, report);
    warnOfEach(server.warn, 'NOT_COMPARED', report.notices());
    if (report.first !== undefined) {
      const others = report.differences > 1 ? ` (the first of ${report.differences} differences)` : '';
      const newer =
        !copy && report.morePoints > 0 ? `. Newer, and no difference: ${countedPoints(report.morePoints)}` : '';
      throw this.different(report.first + others + newer);
    }
    const { morePoints, expiredPoints, uncopiedPoints, keptPoints } = report;
    if (keptPoints > (copy?.mostKept ?? 0)) {
      const kept = countedPoints(copy?.mostKept ?? 0);
      throw this.different(
        `the target has other values for ${countedPoints(keptPoints)}, and kept its own for ${kept}`,
      );
    }
    const outcome = { verified: true, ...(expiredPoints > 0 && { expiredPoints }) };
    if (!copy) return { ...outcome, newerPoints: morePoints };
    return { ...outcome, extraPoints: morePoints, uncopiedPoints, ...(keptPoints > 0 && { keptPoints }) };
  }

  close(): Promise<void> {
    this.setting.server.close();
    return Promise.resolve();
  }

  private different(how: string): BackupError {
    return new BackupError(
      'DIFFERENT',
      `${this.setting.origin.label} and ${this.setting.server.address} differ: ${how}`,
    );
  }

  private begin(entity: Entity): EntityComparison {
    const { origin, lifetimes, nowMs } = this.setting;
    const other = this.held.get(targetKey(entity));
    if (other) this.unmet.delete(other);
    const oldest = oldestKept(lifetimes.source.of(entity), nowMs(), origin.precision);
    if (entity.extent && entity.extent.first < oldest) this.ttlHidesPoints = true;
    return new EntityComparison(this.setting, entity, other);
  }
}
