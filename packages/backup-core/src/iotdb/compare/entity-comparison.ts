import { FOREVER } from '../../catalog/catalog-paths.js';
import { type EntityTtls, longerOf, oldestKept } from '../../catalog/entity-ttls.js';
import { type Batch, valueBytes, countPoints, projectBatch } from '../../model/batch.js';
import { convertBatch } from '../../model/convert-precision.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { MAX_TIME } from '../../model/precision.js';
import { isAllTime } from '../../model/time-set.js';
import type { Tally } from '../../pipeline/job-context.js';
import { isLive, type Origin } from '../../pipeline/source.js';
import type { Replacement } from '../restore/replace/replacement.js';
import type { Server } from '../server.js';
import type { FloatRules } from '../tree/lossy-encodings.js';
import type { CopiedDeclarations } from './copied-declarations.js';
import { columnDifferences, DeclarationComparison } from './declarations.js';
import { DifferenceClassifier } from './difference-classifier.js';
import { type TimeBounds, type MatchedEntity, matchEntity } from './matched-entity.js';
import type { DifferenceReport } from './report.js';
import { type ComparedRange, recentFrom } from './compared-range.js';

/** What a copy or an import did, for the comparison that follows it. */
export interface FinishedCopy {
  readonly startedMs: number;
  /** What it listed, by `entityKey`. */
  readonly entities: ReadonlyMap<string, Entity>;
  readonly declarations: CopiedDeclarations;
  /** The points that it took from each entity which it finished in this run, by `entityKey`. */
  readonly points: ReadonlyMap<string, number>;
  /** Under `--if-exists keep`: for how many points, at most, the target kept its own value. */
  readonly mostKept: number | undefined;
  /** Under `--if-exists replace`: where the target must have no more than the source. */
  readonly replacement?: Replacement | undefined;
}

/** What the comparisons of all of a source's entities share. */
export interface ComparisonContext {
  readonly server: Server;
  readonly origin: Origin;
  readonly range: ComparedRange;
  readonly lifetimes: Readonly<Record<'source' | 'server', EntityTtls>>;
  readonly floatRules: FloatRules;
  /** By the server's clock, in epoch milliseconds. */
  readonly nowMs: () => number;
  readonly copy: FinishedCopy | undefined;
  readonly report: DifferenceReport;
  readonly tally: Tally;
}

/** One entity of the source, while it is compared with `other`, which the server has by that name. */
export class EntityComparison {
  readonly matched: MatchedEntity;
  readonly classifier: DifferenceClassifier;
  private readonly declarations: DeclarationComparison | undefined;
  /** False for one that the source has gained since a copy listed it. */
  private readonly isExpected: boolean;
  private points: number = 0;
  /** Of series that a copy did not list. */
  private uncopiedPoints: number = 0;

  constructor(
    private readonly context: ComparisonContext,
    private readonly entity: Entity,
    private readonly other: Entity | undefined,
  ) {
    const { origin, range, lifetimes, copy, report } = context;
    const chosen = (other && range.narrow(other)?.columns) ?? [];
    const counterpart = { entity: other, chosen, tags: range.tags };
    this.matched = matchEntity(copy ? asCopied(entity, copy) : entity, counterpart, timeBoundsOf(context, entity));
    this.isExpected = copy?.entities.has(entityKey(entity)) ?? true;
    const copied = copy && {
      mayGrow: isLive(origin),
      points: this.isExpected ? copy.points.get(entityKey(entity)) : 0,
      mayExpire: lifetimes.source.of(entity) !== FOREVER,
      keeps: copy.mostKept !== undefined,
    };
    this.classifier = new DifferenceClassifier(this.matched, report, copied);
    this.declarations = declarationComparisonOf(context, entity, other);
  }

  /** Counts some of the source's rows, and gives them in the server's precision and under the joint entity. */
  accept(batch: Batch): Batch {
    const { origin, server, tally } = this.context;
    const { source, joint } = this.matched;
    const points = countPoints(batch);
    tally.moved(points, valueBytes(batch));
    this.points += points;
    this.declarations?.watch(batch);
    const copied = source === this.entity ? batch : projectBatch(batch, source);
    if (copied !== batch) this.uncopiedPoints += points - countPoints(copied);
    return projectBatch(convertBatch(copied, origin.precision, server.properties.precision), joint);
  }

  /** Once the classifier has had all its devices. */
  end(): void {
    const { entity, points, uncopiedPoints } = this;
    const { report, tally } = this.context;
    const ofColumns =
      this.isExpected && entity.kind !== 'roster' ? columnDifferences(this.matched.source, this.other) : [];
    this.classifier.end(points - uncopiedPoints, [...ofColumns, ...(this.declarations?.differences(report) ?? [])]);
    report.uncopiedPoints += uncopiedPoints;
    tally.entityDone(entity, points);
  }
}

function declarationComparisonOf(
  { server, range, floatRules, copy }: ComparisonContext,
  entity: Entity,
  other: Entity | undefined,
): DeclarationComparison | undefined {
  const listed = copy ? copy.entities.get(entityKey(entity)) : entity;
  if (listed?.kind !== 'device' || other?.kind !== 'device') return undefined;
  if (!copy) return new DeclarationComparison(server, listed, other, floatRules, isAllTime(range.times));
  const { device, keptSeries } = copy.declarations.ofDevice(listed, other);
  // A live source may have lost the values that decided how the copy declared a series.
  return new DeclarationComparison(server, device, other, floatRules, false, keptSeries);
}

function timeBoundsOf({ server, origin, lifetimes, nowMs, copy }: ComparisonContext, entity: Entity): TimeBounds {
  const { precision } = server.properties;
  const ttl = longerOf(lifetimes.source.of(entity), lifetimes.server.of(entity));
  const startedMs = copy?.startedMs ?? origin.startedMs ?? NaN;
  return {
    oldestKept: () => oldestKept(ttl, nowMs(), precision),
    recentFrom: Number.isInteger(startedMs) ? recentFrom(startedMs, precision) : MAX_TIME + 1n,
  };
}

/** Without the series and fields that the source has gained since the copy listed it. */
function asCopied(entity: Entity, copy: FinishedCopy): Entity {
  const listed = copy.entities.get(entityKey(entity));
  if (!listed) return entity;
  const names = new Set(listed.columns.map(({ name }) => name));
  const columns = entity.columns.filter(({ name, role }) => names.has(name) || role === 'tag');
  return columns.length === entity.columns.length ? entity : { ...entity, columns };
}
