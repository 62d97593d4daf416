import { identity } from 'rxjs';
import { heldName, type HeldNames } from '../../iotdb/catalog/held-names.js';
import { planTemplates } from '../../iotdb/catalog/restore-templates.js';
import { CopiedDeclarations } from '../../iotdb/compare/copied-declarations.js';
import { describeEntities } from '../../iotdb/restore/survey.js';
import { entityKey } from '../../model/entity.js';
import type { Origin } from '../../pipeline/source.js';
import { mapSlices } from '../../pipeline/stages.js';
import { withStep } from '../../selection/history.js';
import { collect } from '../../util/async.js';
import { compareWithServer } from '../compare-with-server.js';
import { only } from '../options/check.js';
import { COMPARE } from '../options/options.js';
import { declarationsOf } from './for-target.js';
import type { RoundContext } from './round-context.js';
import type { SourceState } from './source-state.js';
import { extraIn, type ExtraPoints, surplusOf } from './surplus.js';

/** Up to so many points take a second or two to compare. */
const MOST_POINTS_COMPARED = 5_000_000;

export interface Verdict {
  /** Whether every value was compared, and not only their numbers. */
  readonly verified: boolean;
  readonly extra: ExtraPoints;
}

/** Fails with DIFFERENT unless the target has the declarations and the points of a state. */
export async function checkTarget(context: RoundContext, state: SourceState, held: HeldNames): Promise<Verdict> {
  const { target } = context;
  const surplus = await surplusOf(context, state);
  const { header, totals } = state.backup;
  const isCheap = !header.snapshot || totals.points <= MOST_POINTS_COMPARED;
  const verified = isCheap || surplus.size > 0 || target.verify === true;
  await compare(context, state, held, verified);
  return { verified, extra: extraIn(surplus) };
}

async function compare(context: RoundContext, state: SourceState, held: HeldNames, withRows: boolean): Promise<void> {
  const { target } = context;
  const { origin: listed, entities } = await state.schema();
  // Without a server, an origin stands for its own series alone, so the target's other devices are not read.
  const narrow = (origin: Origin): Origin => ({
    ...origin,
    label: listed.server?.address ?? origin.label,
    server: undefined,
    catalog: { ...origin.catalog, continuousQueries: undefined },
    selection: withRows ? origin.selection : withStep(origin.selection, { content: 'schema' }),
  });
  const origin = narrow(listed);
  const declarations = await context.usingServer('target', async (server) => {
    const devices = [...entities.values()].filter(
      ({ kind, name }) => kind === 'device' && held.has(heldName('devices', name)),
    );
    const catalog = await planTemplates(server, origin);
    return new CopiedDeclarations({ origin, catalog, existing: await describeEntities(server, devices) }, held);
  });
  const slices = withRows ? await state.whole() : declarationsOf(listed, entities.values());
  const all = new Map((await collect(listed.entities())).map((entity) => [entityKey(entity), entity]));
  const copy = { startedMs: Date.now(), entities: all, declarations, points: new Map(), mostKept: undefined };
  await context.run(slices.pipe(mapSlices(narrow, identity), compareWithServer(only(COMPARE, target), copy)));
}
