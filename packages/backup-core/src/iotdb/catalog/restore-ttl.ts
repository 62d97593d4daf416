import { FOREVER, isShorter } from '../../catalog/catalog-paths.js';
import type { Ttl } from '../../catalog/catalog.js';
import { oldestKept } from '../../catalog/entity-ttls.js';
import { describeDuration } from '../../model/duration.js';
import type { Entity } from '../../model/entity.js';
import { MIN_TIME } from '../../model/precision.js';
import { entityTimes } from '../../pipeline/entity-times.js';
import { isLive, type Origin } from '../../pipeline/source.js';
import { BackupError, refused, someOf, usage } from '../../util/errors.js';
import { readClock } from '../configuration.js';
import type { Server } from '../server.js';
import type { CatalogStep } from './step.js';

/** `follow` changes the rules that the target has without asking, and otherwise asks as no choice does. */
export type TtlChoice = 'apply' | 'skip' | 'follow' | undefined;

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
export interface TtlStep extends CatalogStep {
  /** Under `--ttl apply`, takes the backup's TTL off an entity until the end, as when another shard has set it. */
  lift(entity: Entity): Promise<boolean>;
  /** The time before which the backup's own TTL now hides an entity's points. Undefined if it has none. */
  expiredBefore(entity: Entity): Promise<bigint | undefined>;
}

/** A live source holds points right up to its TTL, so some always expire as they are copied. */
const LIVE_SOURCE_GRACE_MS = 60_000;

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
  private readonly risks: Map<TtlSetting, string> = new Map();
  /** The start of the job by the server's clock, which may be far from this machine's. The backup's rules go by it. */
  private startMs: number | undefined;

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
    const { server, risks } = this;
    for (const setting of this.choice === 'follow' ? [] : this.changed)
      if (setting.own) risks.set(setting, `would change the target's ${describe(setting.own)}`);
    const meetsTtl = await this.meetsAny(origin);
    if (meetsTtl || this.changed.length > 0) {
      const nowMs = await readClock(server);
      const readMs = nowMs - (Date.now() - (origin.startedMs ?? Date.now()));
      this.startMs = isLive(origin) ? readMs - LIVE_SOURCE_GRACE_MS : nowMs;
      if (meetsTtl) await this.checkTimes(origin, this.startMs, nowMs);
    }
    if (this.mayAsk) await this.demandChoiceIfNeeded();
    for (const setting of this.first.keys()) this.last.add(setting);
    checkAllowed([...this.last]);
    for (const [{ label, ttl }, risk] of risks)
      this.server.warn('TTL', `as --ttl apply asks, the ${describe(ttl)} on ${label} is set, though it ${risk}`);
  }

  beforeData(): Promise<void> {
    return this.setAll(this.first);
  }

  async afterData(): Promise<void> {
    // A source may not have known its times, or a stage may have moved them.
    if (this.mayAsk && this.startMs !== undefined) await this.demandChoiceIfNeeded();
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
    return oldestKept(setting.ttl, await readClock(this.server), this.server.properties.precision);
  }

  private get mayAsk(): boolean {
    return this.choice === undefined || this.choice === 'follow';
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

  private async checkTimes(origin: Origin, startMs: number, nowMs: number): Promise<void> {
    const { precision } = this.server.properties;
    for await (const { entity, first } of entityTimes(origin, precision)) {
      const { now, setting } = await this.over(entity);
      const isDropped = first < oldestKept(now, now === setting?.ttl ? startMs : nowMs, precision);
      if (!setting) {
        if (isDropped) throw dropped(entity, now);
        continue;
      }
      const isHidden = first < oldestKept(setting.ttl, startMs, precision);
      if (isHidden && (isDropped || this.first.has(setting))) this.first.set(setting, FOREVER);
      if (isHidden) this.addRisk(setting, `would hide restored points of ${entity.name}`);
      else if (isDropped && this.choice !== 'follow')
        this.addRisk(setting, `would override the target's ${describe(now)}`);
    }
    // Every shard sets every rule, so each must ask if the points of any would be hidden.
    const others: Origin = { ...origin, timeRanges: undefined, entities: () => origin.otherShards?.() ?? [] };
    for await (const { entity, first } of entityTimes(others, precision)) {
      const { setting } = await this.over(entity);
      if (setting && first < oldestKept(setting.ttl, startMs, precision))
        this.addRisk(setting, `would hide restored points of ${entity.name}`);
    }
  }

  private addRisk(setting: TtlSetting, cause: string): void {
    if (!this.risks.has(setting)) this.risks.set(setting, cause);
  }

  private async demandChoiceIfNeeded(): Promise<void> {
    const { startMs, server } = this;
    const shortened = this.changed.filter(({ ttl, inForce }) => isShorter(ttl, inForce));
    for (const setting of this.risks.size > 0 ? [] : shortened) {
      const oldest = startMs === undefined ? MIN_TIME : oldestKept(setting.ttl, startMs, server.properties.precision);
      const hidden = oldest > MIN_TIME ? await setting.findHidden(oldest) : undefined;
      if (hidden) this.addRisk(setting, `would hide points that the target has in ${hidden}`);
    }
    if (this.risks.size > 0) throw choiceNeeded(this.risks);
  }

  private async setAll(values: ReadonlyMap<TtlSetting, Ttl>): Promise<void> {
    for (const model of this.models) {
      const own = new Map([...values].filter(([setting]) => model.settings.includes(setting)));
      if (own.size > 0) await model.set(own);
    }
  }
}

function describe(ttl: Ttl): string {
  return ttl === FOREVER ? 'TTL of INF' : `TTL of ${describeDuration(BigInt(ttl))}`;
}

function dropped(entity: Entity, ttl: Ttl): BackupError {
  return refused(
    `the target's ${describe(ttl)} would drop the older points of ${entity.name}`,
    'Lengthen or unset that TTL, restore elsewhere with --rename, or leave the old points out with -w.',
  );
}

function choiceNeeded(risks: ReadonlyMap<TtlSetting, string>): BackupError {
  const causes = Array.from(risks, ([{ label, ttl }, risk]) => `the ${describe(ttl)} on ${label} ${risk}`);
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
