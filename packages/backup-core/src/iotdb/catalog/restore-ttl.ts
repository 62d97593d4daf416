import { FOREVER, isShorter } from '../../catalog/catalog-paths.js';
import type { Ttl } from '../../catalog/catalog.js';
import { oldestKept } from '../../catalog/entity-ttls.js';
import type { Entity } from '../../model/entity.js';
import { MIN_TIME } from '../../model/precision.js';
import { entityTimes } from '../../pipeline/entity-times.js';
import type { Origin } from '../../pipeline/source.js';
import { BackupError, refused, someOf, usage } from '../../util/errors.js';
import { readClock } from '../configuration.js';
import type { Server } from '../server.js';
import type { Step } from './step.js';

export type TtlChoice = 'apply' | 'skip' | undefined;

/** A TTL of the backup, and how the target stands to it. */
export interface TtlSetting {
  /** A pattern, a table or a database, for people. */
  readonly label: string;
  readonly ttl: Ttl;
  /** The target's own rule for the same thing, if it has one. */
  readonly own: Ttl | undefined;
  /** What the target applies there now, by its own rule or a wider one. */
  readonly inForce: Ttl;
  /** Whether it is best set before anything else is restored. */
  readonly goesFirst?: boolean;
  /** The privilege that the user lacks to set it. */
  readonly lacking: string | undefined;
  /** Names something on the target with a point before `time` that this rule would hide, or that cannot be checked. */
  findHidden(time: bigint): Promise<string | undefined>;
}

/** The TTL of one data model, in the backup and on the target. */
export interface TtlModel {
  readonly settings: readonly TtlSetting[];
  /** False if no TTL on the target can drop a point. */
  readonly mayDrop: boolean;
  /** The TTL that an entity is written under, and the setting that it ends up under. Undefined in the other model. */
  over(entity: Entity): Promise<{ readonly now: Ttl; readonly setting: TtlSetting | undefined } | undefined>;
  set(values: ReadonlyMap<TtlSetting, Ttl>): Promise<void>;
}

/** Sets TTL rules around the data, and answers for them when the server refuses rows as too old. */
export interface TtlStep extends Step {
  /** Under `--ttl apply`, takes the backup's TTL off an entity until the end, as when another shard has set it. */
  lift(entity: Entity): Promise<boolean>;
  /** The time before which the backup's own TTL now hides an entity's points. Undefined if it has none. */
  expiredBefore(entity: Entity): Promise<bigint | undefined>;
}

/** A live source holds points right up to its TTL, so some always expire as they are copied. */
const LIVE_SOURCE_GRACE_MS = 60_000;

/** What a TTL hides at one moment by the server's clock, which may be far from this machine's. */
class Expiry {
  constructor(
    private readonly server: Server,
    private readonly nowMs: number,
  ) {}

  oldestKept(ttl: Ttl): bigint {
    return oldestKept(ttl, this.nowMs, this.server.properties.precision);
  }
}

/** With `--ttl skip`, the models hold no settings. */
export async function planTtl(
  server: Server,
  models: readonly TtlModel[],
  origin: Origin,
  choice: TtlChoice,
): Promise<TtlStep> {
  const plan = new TtlPlan(server, models, choice);
  await plan.check(origin);
  return plan;
}

class TtlPlan implements TtlStep {
  private readonly changed: readonly TtlSetting[];
  /** What is set before the data, and after it. */
  private readonly first: Map<TtlSetting, Ttl>;
  private readonly last: Set<TtlSetting>;
  /** For each setting that needs the user's choice, why. */
  private readonly doubts: Map<TtlSetting, string> = new Map();
  /** As of the start of the job, for the backup's own rules. */
  private expiry: Expiry | undefined;

  constructor(
    private readonly server: Server,
    private readonly models: readonly TtlModel[],
    private readonly choice: TtlChoice,
  ) {
    this.changed = models.flatMap(({ settings }) => settings).filter(({ ttl, own }) => ttl !== own);
    this.last = new Set(this.changed);
    // A rule that keeps more than the target's goes first, so that the points which need it can be written.
    const early = this.changed.filter(({ ttl, inForce, goesFirst }) => goesFirst === true || isShorter(inForce, ttl));
    this.first = new Map(early.map((setting) => [setting, setting.ttl]));
  }

  async check(origin: Origin): Promise<void> {
    const { server, doubts } = this;
    for (const setting of this.changed)
      if (setting.own) doubts.set(setting, `would change the target's ${describe(setting.own)}`);
    const meetsTtl = await this.meetsAny(origin);
    if (meetsTtl || this.changed.length > 0) {
      const nowMs = await readClock(server);
      const own = new Expiry(server, origin.timeRanges ? nowMs - LIVE_SOURCE_GRACE_MS : nowMs);
      this.expiry = own;
      if (meetsTtl) await this.checkTimes(origin, own, new Expiry(server, nowMs));
    }
    if (!this.choice) await this.askIfInDoubt(this.expiry);
    for (const setting of this.first.keys()) this.last.add(setting);
    checkAllowed([...this.last]);
    for (const [{ label, ttl }, doubt] of doubts)
      this.server.warn('TTL', `as --ttl apply asks, the ${describe(ttl)} on ${label} is set, though it ${doubt}`);
  }

  beforeData(): Promise<void> {
    return this.setAll(this.first);
  }

  async afterData(): Promise<void> {
    // A source may not have known its times, or a stage may have moved them.
    if (!this.choice && this.expiry) await this.askIfInDoubt(this.expiry);
    await this.setAll(new Map([...this.last].map((setting) => [setting, setting.ttl])));
  }

  async lift(entity: Entity): Promise<boolean> {
    const { setting } = await this.over(entity);
    if (this.choice !== 'apply' || !setting || setting.ttl === FOREVER) return false;
    this.last.add(setting);
    await this.setAll(new Map([[setting, FOREVER]]));
    return true;
  }

  async expiredBefore(entity: Entity): Promise<bigint | undefined> {
    const { setting } = await this.over(entity);
    if (!setting || setting.ttl === FOREVER) return undefined;
    return new Expiry(this.server, await readClock(this.server)).oldestKept(setting.ttl);
  }

  private async over(entity: Entity): Promise<{ readonly now: Ttl; readonly setting: TtlSetting | undefined }> {
    for (const model of this.models) {
      const found = model.mayDrop || model.settings.length > 0 ? await model.over(entity) : undefined;
      if (found) return found;
    }
    return { now: FOREVER, setting: undefined };
  }

  /** Only then are the source's times worth asking for. */
  private async meetsAny(origin: Origin): Promise<boolean> {
    if (this.models.every(({ mayDrop, settings }) => !mayDrop && settings.length === 0)) return false;
    for (const entities of [origin.entities(), origin.otherShards?.() ?? []]) {
      for await (const entity of entities) {
        const { now, setting } = await this.over(entity);
        if (now !== FOREVER || (setting && setting.ttl !== FOREVER)) return true;
      }
    }
    return false;
  }

  private async checkTimes(origin: Origin, own: Expiry, targets: Expiry): Promise<void> {
    const { precision } = this.server.properties;
    for await (const { entity, first } of entityTimes(origin, precision)) {
      const { now, setting } = await this.over(entity);
      const isDropped = first < (now === setting?.ttl ? own : targets).oldestKept(now);
      if (!setting) {
        if (isDropped) throw dropped(entity, now);
        continue;
      }
      const isHidden = first < own.oldestKept(setting.ttl);
      if (isHidden && (isDropped || this.first.has(setting))) this.first.set(setting, FOREVER);
      if (isHidden) this.doubt(setting, `would hide restored points of ${entity.name}`);
      else if (isDropped) this.doubt(setting, `would override the target's ${describe(now)}`);
    }
    // Every shard sets every rule, so each must ask if the points of any would be hidden.
    const others: Origin = { ...origin, timeRanges: undefined, entities: () => origin.otherShards?.() ?? [] };
    for await (const { entity, first } of entityTimes(others, precision)) {
      const { setting } = await this.over(entity);
      if (setting && first < own.oldestKept(setting.ttl))
        this.doubt(setting, `would hide restored points of ${entity.name}`);
    }
  }

  private doubt(setting: TtlSetting, cause: string): void {
    if (!this.doubts.has(setting)) this.doubts.set(setting, cause);
  }

  private async askIfInDoubt(expiry: Expiry | undefined): Promise<void> {
    const shortened = this.changed.filter(({ ttl, inForce }) => isShorter(ttl, inForce));
    for (const setting of this.doubts.size > 0 ? [] : shortened) {
      const oldest = expiry?.oldestKept(setting.ttl) ?? MIN_TIME;
      const hidden = oldest > MIN_TIME ? await setting.findHidden(oldest) : undefined;
      if (hidden) this.doubt(setting, `would hide points that the target has in ${hidden}`);
    }
    if (this.doubts.size > 0) throw question(this.doubts);
  }

  private async setAll(values: ReadonlyMap<TtlSetting, Ttl>): Promise<void> {
    for (const model of this.models) {
      const own = new Map([...values].filter(([setting]) => model.settings.includes(setting)));
      if (own.size > 0) await model.set(own);
    }
  }
}

function describe(ttl: Ttl): string {
  return ttl === FOREVER ? 'TTL of INF' : `TTL of ${ttl} ms`;
}

function dropped(entity: Entity, ttl: Ttl): BackupError {
  return refused(
    `the target's ${describe(ttl)} would drop the older points of ${entity.name}`,
    'Lengthen or unset that TTL, restore elsewhere with --rename, or leave the old points out with -w.',
  );
}

function question(doubts: ReadonlyMap<TtlSetting, string>): BackupError {
  const causes = Array.from(doubts, ([{ label, ttl }, doubt]) => `the ${describe(ttl)} on ${label} ${doubt}`);
  return usage(
    someOf(causes, 3),
    'Choose with --ttl apply, which sets the TTL after the data, or --ttl skip, which sets none.',
  );
}

function checkAllowed(settings: readonly TtlSetting[]): void {
  const barred = settings.find(({ lacking }) => lacking !== undefined);
  if (!barred) return;
  throw new BackupError('ACCESS', `setting the TTL on ${barred.label} needs ${String(barred.lacking)}`, {
    hint: 'Grant that privilege, or import with --ttl skip.',
  });
}
