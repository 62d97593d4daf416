import type { Ttl } from '../../model/catalog.js';
import { FOREVER, isShorter } from '../../model/catalog-paths.js';
import type { Entity } from '../../model/entity.js';
import { BackupError, refused, someOf, usage } from '../../model/errors.js';
import { MIN_TIME, ticksPerSecond } from '../../model/precision.js';
import type { Origin } from '../../model/slice.js';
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

/** With `--ttl skip`, the models hold no settings. */
export async function planTtl(models: readonly TtlModel[], origin: Origin, choice: TtlChoice): Promise<Step> {
  const settings = models.flatMap((model) => model.settings);
  const changed = settings.filter(({ ttl, own }) => ttl !== own);
  const nowMs = BigInt(Date.now());
  const oldestKept = (ttl: Ttl): bigint => ((nowMs - BigInt(ttl)) * ticksPerSecond(origin.precision)) / 1000n;
  const hides = (ttl: Ttl, time: bigint): boolean => ttl !== FOREVER && time < oldestKept(ttl);
  const doubts = new Map<TtlSetting, string>();
  for (const setting of changed)
    if (setting.own) doubts.set(setting, `would change the target's ${describe(setting.own)}`);
  // A rule that keeps more than the target's goes first, so that the points which need it can be written.
  const first = new Map(
    changed
      .filter(({ ttl, inForce, goesFirst }) => goesFirst === true || isShorter(inForce, ttl))
      .map((each) => [each, each.ttl]),
  );

  const involved = models.filter((model) => model.mayDrop || model.settings.length > 0);
  for await (const entity of involved.length > 0 ? origin.entities() : []) {
    const { extent } = entity;
    if (!extent || extent.points === 0 || entity.kind === 'roster') continue;
    for (const model of involved) {
      const { now = FOREVER, setting } = (await model.over(entity)) ?? {};
      const [isDropped, isHidden] = [hides(now, extent.first), setting && hides(setting.ttl, extent.first)];
      if (isDropped && !setting) throw dropped(entity, now);
      if (!setting || !(isDropped || isHidden)) continue;
      if (isHidden && (isDropped || first.has(setting))) first.set(setting, FOREVER);
      const doubt = isHidden
        ? `would hide restored points of ${entity.name}`
        : `would override the target's ${describe(now)}`;
      if (!doubts.has(setting)) doubts.set(setting, doubt);
    }
  }
  if (!choice) {
    for (const setting of doubts.size > 0 ? [] : changed.filter(({ ttl, inForce }) => isShorter(ttl, inForce))) {
      const oldest = oldestKept(setting.ttl);
      const hidden = oldest > MIN_TIME ? await setting.findHidden(oldest) : undefined;
      if (hidden) doubts.set(setting, `would hide points that the target has in ${hidden}`);
    }
    if (doubts.size > 0) throw question(doubts);
  }
  const last = new Map([...changed, ...first.keys()].map((setting) => [setting, setting.ttl]));
  checkAllowed([...last.keys()]);
  for (const [{ label, ttl }, doubt] of doubts)
    origin.notices.push(`as --ttl apply asks, the ${describe(ttl)} on ${label} is set, though it ${doubt}`);
  const setAll = async (values: ReadonlyMap<TtlSetting, Ttl>): Promise<void> => {
    for (const model of models) {
      const own = model.settings.flatMap((setting) =>
        values.has(setting) ? [[setting, values.get(setting) ?? FOREVER] as const] : [],
      );
      if (own.length > 0) await model.set(new Map(own));
    }
  };
  return { beforeData: () => setAll(first), afterData: () => setAll(last) };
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
