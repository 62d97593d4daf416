import { countPoints } from '../../../model/batch.js';
import { sumOf } from '../../../util/collections.js';
import type { Load, Loader, Refuse } from '../load.js';
import type { RestorePlan } from '../plan.js';

/** A smaller job is over before files would pay. */
const LEAST_POINTS = 2_000_000;

/** Sends tablets until the job is known to be large, and from then on builds files. */
export class FileBuildingLoader implements Loader {
  private building: Promise<Loader> | undefined;
  private points: number = 0;

  constructor(
    private readonly plan: RestorePlan,
    private readonly tablets: Loader,
  ) {}

  async store(loads: readonly Load[], refuse: Refuse): Promise<void> {
    const { plan, tablets } = this;
    this.points += sumOf(loads, ({ batch }) => countPoints(batch));
    const isLarge = Math.max(this.points, plan.origin.totals.points ?? 0) >= LEAST_POINTS;
    if (plan.writeAs === 'files' || (plan.writeAs === 'auto' && isLarge))
      this.building ??= import('./file-builder.js').then(({ FileBuilder }) => FileBuilder.over(plan, tablets));
    await (this.building ? await this.building : tablets).store(loads, refuse);
  }

  async sendAll(): Promise<void> {
    await (await this.building)?.sendAll?.();
  }
}
