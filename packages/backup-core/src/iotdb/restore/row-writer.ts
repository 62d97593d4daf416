import { withoutEmptyRows } from '../../model/batch.js';
import { refused } from '../../util/errors.js';
import { seriesPath } from '../../model/path.js';
import type { FloatRules } from '../tree/lossy-encodings.js';
import { holdsAny, reconcile } from './conflicts.js';
import { splitByEncoding } from './encoding-guard.js';
import { withFlushedValues } from './flushed-values.js';
import type { Leftovers, Load, Loader, Refuse, StoredValues } from './load.js';
import type { RestorePlan } from './plan.js';
import { pointsToTry, roundedColumns, RoundingTrial } from './rounding-trial.js';
import type { SparseLookahead } from './sparse-lookahead.js';

export const CONFLICT_HINT = 'Choose with --if-exists overwrite or keep, or set such rows aside with --error-output.';
const LOSSY_HINT = 'Drop that series on the target, or import it elsewhere with --rename.';
const TABLE_HINT = "A table's fields have the server's default encodings. Set those to exact ones, such as GORILLA.";
const TEMPLATE_HINT =
  'The encoding comes from a template. Restore without it: use -se false, with --rename if it is set there.';
const FLUSHED_REMARK =
  'some floats were read a last bit off, before the source had flushed, and are restored as it keeps them';

/** What became of some loads. */
export interface Written {
  /** Points that the target held already. */
  readonly existingPoints: number;
  /** Points left out because the target's other value was kept. */
  readonly keptPoints: number;
  /** Whether any row went to the server. */
  readonly hasSent: boolean;
}

/** Stores rows under the conflict rule, and none that the target would change. */
export class RowWriter {
  private readonly trial: RoundingTrial;

  constructor(
    private readonly plan: RestorePlan,
    private readonly stored: StoredValues,
    private readonly loader: Loader,
    private readonly leftovers: Leftovers | undefined,
  ) {
    this.trial = new RoundingTrial(plan.server, stored, plan.flusher);
  }

  /** No two loads are of one entity. */
  async write(given: readonly Load[], refuse: Refuse, lookahead: SparseLookahead): Promise<Written> {
    const loads = await this.asFlushed(given);
    const compared = loads.filter(({ rule }) => rule !== undefined);
    const stored = await this.stored.of(compared, lookahead);
    if (this.leftovers)
      for (const [at, { batch }] of compared.entries()) stored[at] = await this.leftovers.without(batch, stored[at]);
    const needed: Load[] = [];
    let [existingPoints, keptPoints] = [0, 0];
    for (const load of loads) {
      const held = load.rule && stored[compared.indexOf(load)];
      const outcome = held && reconcile(load.batch, held, load.rule, this.plan.server.properties.precision);
      existingPoints += outcome?.existingPoints ?? 0;
      keptPoints += outcome?.keptPoints ?? 0;
      if (outcome?.refusal) await refuse(outcome.refusal, CONFLICT_HINT);
      let batch = outcome ? outcome.toWrite : load.batch;
      if (batch?.entity.kind === 'device') batch = withoutEmptyRows(batch);
      if (batch)
        needed.push({ ...load, batch, isUncontested: load.isUncontested && !(held && holdsAny(load.batch, held)) });
    }
    const ready = await this.withoutChangedValues(needed, refuse);
    await this.loader.store(ready, refuse);
    return { existingPoints, keptPoints, hasSent: ready.length > 0 };
  }

  private async asFlushed(loads: readonly Load[]): Promise<readonly Load[]> {
    if (loads.every(({ target }) => target.lossy.length === 0)) return loads;
    const { schema } = this.plan;
    const { floatRules } = await schema.encodings();
    return loads.map((load) => {
      const flushed = withFlushedValues(load, floatRules);
      if (flushed !== load) schema.remark(FLUSHED_REMARK, load.batch.entity.name);
      return flushed;
    });
  }

  private async withoutChangedValues(loads: readonly Load[], refuse: Refuse): Promise<readonly Load[]> {
    if (loads.every(({ target }) => target.lossy.length === 0)) return loads;
    const encodings = await this.plan.schema.encodings();
    if (this.plan.isDryRun) for (const load of loads) this.assumeUsualPlaces(load, encodings.floatRules);
    else await this.trial.run(loads, encodings.floatRules);
    const kept: Load[] = [];
    for (const load of loads) {
      const { toWrite, refusal } = await splitByEncoding(
        load,
        encodings.floatRules,
        this.stored.reader,
        this.plan.server.properties.precision,
      );
      if (refusal) await refuse(refusal, this.lossyHint(load));
      if (toWrite) kept.push({ ...load, batch: toWrite });
    }
    return kept;
  }

  private lossyHint({ batch: { entity } }: Load): string {
    if (entity.kind !== 'device') return TABLE_HINT;
    return this.plan.catalog.templateOf(entity.name) ? TEMPLATE_HINT : LOSSY_HINT;
  }

  /** A dry run cannot make the trial, and says what it could not find out. */
  private assumeUsualPlaces(load: Load, rules: FloatRules): void {
    if (!pointsToTry(load, rules)) return;
    for (const { index, places } of roundedColumns(load)) {
      places.candidates = [rules.places];
      this.plan.schema.remark(
        `only a write shows whether these series round to ${rules.places} places, as this dry run takes them to`,
        seriesPath(load.batch.entity.name, load.batch.entity.columns[index].name),
      );
    }
  }
}

export const stopAtRefusal: Refuse = ({ cause }, hint) => Promise.reject(refused(cause, hint));
