import type { Catalog } from '../../catalog/catalog.js';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import type { Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import { isLive, type Origin, type Slice } from '../../pipeline/source.js';
import { BackupError } from '../../util/errors.js';
import { warnOfEach } from '../../util/warnings.js';
import { readClock } from '../configuration.js';
import { EntityReader } from '../entity-reader.js';
import { StaleSearch } from '../restore/replace/stale-search.js';
import { targetKey } from '../restore/survey.js';
import { TargetEncodings } from '../restore/target-encodings.js';
import type { Server } from '../server.js';
import { compareCatalog } from './compare-catalog.js';
import { compareDevice } from './compare-device.js';
import { countUnmet } from './count-unmet.js';
import { type FinishedCopy, EntityComparison, type ComparisonContext } from './entity-comparison.js';
import { type ReadInOrder, withOrderedRows } from './ordered-rows.js';
import { TablePairing } from './pair-table.js';
import { pairDevices } from './pair-tree.js';
import { readCounterpart } from './read-counterpart.js';
import { checkReadPrivileges } from './read-privileges.js';
import { DifferenceReport, type OnDifference } from './report.js';
import { ComparedRange } from './compared-range.js';
import { reportStalePoints } from './stale-differences.js';
import { compareTtl } from './ttl.js';
import { countedPoints } from './wording.js';

export interface CompareOptions {
  readonly parallel: number;
  readonly ttl?: 'apply' | 'skip' | undefined;
  /** The target of a copy may hold more, and keeps what it had declared itself. */
  readonly copy?: FinishedCopy | undefined;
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
  const range = new ComparedRange(origin, precision);
  await checkReadPrivileges(server, origin.entities(), range.times.length > 0);
  const own = new Set<string>();
  for await (const entity of origin.entities()) own.add(targetKey(entity));
  const held = new Map((await range.list(server, own)).map((entity) => [targetKey(entity), entity]));
  const catalog = await readCounterpart(server, origin.catalog);
  // Taken as large as it can be, so that no point which the server has hidden is expected.
  const askedMs = Date.now();
  const clockLeadMs = (await readClock(server)) - askedMs;
  const context: ComparisonContext = {
    server,
    origin,
    range,
    lifetimes: { source: new EntityTtls(origin.catalog), server: new EntityTtls(catalog) },
    floatRules: (await TargetEncodings.read(server)).floatRules,
    nowMs: () => Date.now() + clockLeadMs,
    copy: options.copy,
    report: new DifferenceReport(precision, options.onDifference),
    tally,
  };
  return new CompareSink(context, held, catalog, options, signal);
}

class CompareSink implements Sink {
  private readonly reader: EntityReader;
  private readonly unmet: Set<Entity>;
  private staleSearch: Promise<StaleSearch> | undefined;
  private ttlHidesPoints: boolean = false;

  /** `held` and `catalog` are the server's, the first by `targetKey`. */
  constructor(
    private readonly context: ComparisonContext,
    private readonly held: ReadonlyMap<string, Entity>,
    private readonly catalog: Catalog,
    private readonly options: CompareOptions,
    private readonly signal: AbortSignal,
  ) {
    this.reader = new EntityReader(context.server, { times: context.range.times, tags: [] }, options.parallel);
    this.unmet = new Set(held.values());
  }

  async write(slice: Slice): Promise<void> {
    if (slice.entities.length === 0) return;
    const { server, report, copy } = this.context;
    const morePointsBefore = report.morePoints;
    const winner = copy?.mostKept === undefined ? 'last' : 'first';
    await withOrderedRows(slice, this.signal, winner, (read) => this.compare(slice, read));
    if (!copy?.replacement || report.morePoints === morePointsBefore) return;
    this.staleSearch ??= StaleSearch.open(server, copy.replacement, this.options.parallel);
    await reportStalePoints(await this.staleSearch, slice, report);
  }

  async finish(): Promise<Outcome> {
    const { server, origin, range, report, copy } = this.context;
    const unmetPoints = await countUnmet(server, range, this.unmet, this.options.parallel);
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
    return {
      ...outcome,
      extraPoints: morePoints,
      ...(isLive(origin) && { uncopiedPoints }),
      ...(keptPoints > 0 && { keptPoints }),
    };
  }

  close(): Promise<void> {
    this.context.server.close();
    return Promise.resolve();
  }

  private async compare(slice: Slice, read: ReadInOrder): Promise<void> {
    const { server, range, report } = this.context;
    const comparisons = new Map(slice.entities.map((entity) => [entity, this.begin(entity)]));
    const comparisonOf = (entity: Entity): EntityComparison => comparisons.get(entity) as EntityComparison;
    const rowsOf = async function* (entities: readonly Entity[]): AsyncGenerator<Batch> {
      for await (const batch of read(entities)) yield comparisonOf(batch.entity).accept(batch);
    };
    const devices = slice.entities.filter(({ kind }) => kind === 'device');
    if (devices.length > 0) {
      const classifiers = new Map(devices.map(comparisonOf).map(({ matched, classifier }) => [matched, classifier]));
      await pairDevices(this.reader, [...classifiers.keys()], rowsOf(devices), async (matched, ours, theirs) =>
        classifiers.get(matched)?.add([], await compareDevice(matched, ours, theirs)),
      );
    }
    for (const [entity, comparison] of comparisons) {
      if (entity.kind !== 'device') {
        const { matched, classifier } = comparison;
        const table = new TablePairing(server, matched, range.times, async (key, ours, theirs) =>
          classifier.add(key, await compareDevice(matched, ours, theirs)),
        );
        const isWhole = range.hasWhole(entity);
        const isOwn = isWhole || !matched.held ? undefined : range.deviceTest(matched.held);
        if (isWhole || isOwn) {
          const unmetPoints = await table.pairAndCount(rowsOf([entity]), isOwn);
          report.morePoints += unmetPoints;
        } else {
          const roster = range.idleDevicesOf(entity, slice.entities);
          await table.pairByName(rowsOf([entity]), roster && read([roster]));
        }
      }
      comparison.end();
    }
  }

  private different(how: string): BackupError {
    return new BackupError(
      'DIFFERENT',
      `${this.context.origin.label} and ${this.context.server.address} differ: ${how}`,
    );
  }

  private begin(entity: Entity): EntityComparison {
    const { origin, lifetimes, nowMs } = this.context;
    const other = this.held.get(targetKey(entity));
    if (other) this.unmet.delete(other);
    const oldest = oldestKept(lifetimes.source.of(entity), nowMs(), origin.precision);
    if (entity.extent && entity.extent.first < oldest) this.ttlHidesPoints = true;
    return new EntityComparison(this.context, entity, other);
  }
}
