import type { DeviceKey } from '../../model/device-order.js';
import type { Difference } from '../../model/difference.js';
import { tagIndexes } from '../../model/entity.js';
import type { DeviceComparison } from './compare-device.js';
import type { MatchedEntity } from './matched-entity.js';
import { PointTally } from '../../model/point-tally.js';
import type { DifferenceReport } from './report.js';

/** What a copy did with one entity. */
export interface CopiedEntity {
  /** Whether the source is a server, which may have gained points since. */
  readonly mayGrow: boolean;
  /** How many points it took from the source, if this run knows. */
  readonly points: number | undefined;
  /** Whether a TTL may have taken some of those from the source since. */
  readonly mayExpire: boolean;
  /** Whether the target was to keep its own values. */
  readonly keeps: boolean;
}

/** A device of a copy whose missing points may have been written to the source since. */
interface UndecidedDifference {
  readonly difference: Difference;
  readonly missing: PointTally;
  readonly trailing: PointTally;
  readonly recent: PointTally;
}

/** Decides, for the devices of one entity, what is a difference and what a writer has added. */
export class DifferenceClassifier {
  private readonly undecided: UndecidedDifference[] = [];
  private absentPoints: number = 0;
  /** What is said of the entity as a whole: all of a tree device, or of a table that the server lacks. */
  private whole: Difference;
  private readonly missingOfAll: PointTally = new PointTally();

  constructor(
    private readonly matched: MatchedEntity,
    private readonly report: DifferenceReport,
    private readonly copied: CopiedEntity | undefined,
  ) {
    this.whole = { kind: matched.source.kind === 'device' ? 'device' : 'table', name: matched.source.name };
  }

  add(key: DeviceKey, comparison: DeviceComparison): void {
    if (comparison.isEqual) return;
    const { report, copied, matched } = this;
    const { source, server } = comparison.only;
    const difference = { ...this.named(key), ...this.changesOf(comparison) };
    if (matched.source.kind === 'roster') {
      this.addIdle(difference, comparison.isOnServer);
      return;
    }
    this.absentPoints += comparison.absentPoints;
    report.expiredPoints += comparison.expiredPoints;
    report.morePoints += server.trailing().points + server.recent.points + (copied ? server.within.points : 0);
    const found = {
      difference: { ...difference, extra: copied ? undefined : server.within.describe() },
      missing: source.within,
      trailing: source.trailing(),
      recent: source.recent,
    };
    if (copied?.mayGrow && found.trailing.points + found.recent.points > 0) this.undecided.push(found);
    else this.settle(found, false, false);
  }

  /** `points` are all that the source had. */
  end(points: number, declarations: readonly string[]): void {
    const { copied } = this;
    // If the target has as many of the source's points as were copied, the others came later.
    const isComplete = copied?.points !== undefined && points - this.absentPoints >= copied.points;
    const isUncounted = copied?.points === undefined || copied.mayExpire;
    for (const found of this.undecided) this.settle(found, isComplete, isComplete || isUncounted);
    const missing = this.whole.missing ?? this.missingOfAll.describe();
    this.report.add({ ...this.whole, missing, declarations });
  }

  private named(key: DeviceKey): Difference {
    const { joint } = this.matched;
    if (joint.kind === 'device') return { kind: 'device', name: joint.name };
    const tags = tagIndexes(joint).map((index, at) => [joint.columns[index].name, key[at]] as const);
    return { kind: 'table', name: joint.name, tags: Object.fromEntries(tags) };
  }

  private changesOf({ changed, example, changedAttributes }: DeviceComparison): Partial<Difference> {
    if (!this.copied?.keeps) return { changed: changed.describe(), example, declarations: changedAttributes };
    this.report.keptPoints += changed.points;
    if (changedAttributes.length > 0) this.report.remark('the target kept its own attributes in', this.whole.name);
    return {};
  }

  /** A device of a table that has no rows in the source. */
  private addIdle(difference: Difference, isOnServer: boolean): void {
    if (isOnServer) this.report.add(difference);
    // It has no value, and may have been made since.
    else if (this.copied?.mayGrow) this.report.remark('the target lacks devices without rows in', this.whole.name);
    else this.report.add({ ...difference, declarations: ['this device, which has no rows, is not on the server'] });
  }

  private settle(found: UndecidedDifference, isTrailingNew: boolean, isRecentNew: boolean): void {
    const { difference, missing, trailing, recent } = found;
    if (isTrailingNew) this.report.uncopiedPoints += trailing.points;
    else missing.addAll(trailing);
    if (isRecentNew) this.report.uncopiedPoints += recent.points;
    else missing.addAll(recent);
    if (this.matched.source.kind === 'device') this.whole = { ...difference, missing: missing.describe() };
    else if (this.matched.held) this.report.add({ ...difference, missing: missing.describe() });
    else this.missingOfAll.addAll(missing);
  }
}
