import { identity } from 'rxjs';
import { renameCatalog } from '../catalog/rename-catalog.js';
import type { Batch } from '../model/batch.js';
import { type Entity, entityKey, tagIndexes } from '../model/entity.js';
import { deviceStarts, keyAt } from '../model/row-key.js';
import { withStep } from '../selection/history.js';
import { isMapping, mappingsOf } from '../selection/mapping.js';
import { refuseOrWarnOfUnmatched, unmatchedRule } from '../selection/matches.js';
import { type RenameOptions, Renaming } from '../selection/renaming.js';
import type { Matching } from '../selection/selection.js';
import { usage } from '../util/errors.js';
import { mapModels } from './mapping/map-models.js';
import { isLoneShard, type Origin, passOverBadRecord, type ReadRequest, type Slice, warnThrough } from './source.js';
import { mapSlices, readReplaying, type Stage, withEntitiesMapped } from './stages.js';

/** Applies the rules between tree and tables, and then the others to what those made. Each is a step of the history. */
export function rename({ rename: rules = [], setTag = [], allowUnmatched = false }: RenameOptions & Matching): Stage {
  const [mappings, moves] = [mappingsOf(rules), rules.filter((rule) => !isMapping(rule))];
  const step = { ...(moves.length > 0 && { rename: moves }), ...(setTag.length > 0 && { setTag }) };
  const mapping: Stage = mappings.length > 0 ? mapModels(mappings, allowUnmatched) : identity;
  const moving: Stage = moves.length + setTag.length > 0 ? move(step, allowUnmatched) : identity;
  return (slices) => slices.pipe(mapping, moving);
}

/** Moves devices, databases and tables, and sets tags. Two sources that would land on one target fail before any is written. */
function move(step: RenameOptions, allowUnmatched: boolean): Stage {
  const renaming = new Renaming(step);
  const checks = new WeakMap<Origin, Promise<void>>();
  const check = (origin: Origin): Promise<void> => {
    const checking = checks.get(origin) ?? checkLandings(origin, renaming, allowUnmatched);
    checks.set(origin, checking);
    return checking;
  };
  return mapSlices(
    (origin) => ({
      ...withEntitiesMapped(origin, (entity) => renaming.entity(entity)),
      selection: withStep(origin.selection, step),
      catalog: renameCatalog(origin.catalog, renaming, warnThrough(origin)),
      async *entities() {
        await check(origin);
        for await (const entity of origin.entities()) yield renaming.entity(entity);
      },
    }),
    (slice) => {
      const entities = slice.entities.map((entity) => renaming.entity(entity));
      const read = async function* (request: ReadRequest): AsyncGenerator<Batch> {
        // A program's own sink may never ask the origin for its entities.
        await check(slice.origin);
        yield* readRenamed(slice, entities, renaming, request);
      };
      return { entities, read };
    },
  );
}

async function* readRenamed(
  slice: Slice,
  entities: readonly Entity[],
  renaming: Renaming,
  request: ReadRequest,
): AsyncGenerator<Batch> {
  const renamed = new Map(slice.entities.map((entity, index) => [entityKey(entity), entities[index]]));
  const read = async function* (own: ReadRequest): AsyncGenerator<Batch> {
    for await (const batch of slice.read(own))
      yield renaming.batch(batch, renamed.get(entityKey(batch.entity)) ?? batch.entity);
  };
  await checkDevicesStayApart(slice, renaming, request);
  // A key with a tag that was set means nothing to the source.
  yield* readReplaying(slice, request, read, ({ tags }) => renaming.tags.size > 0 && tags !== undefined);
}

/** Setting a tag that a table has can give two of its devices the same tags. Only its rows can tell. */
async function checkDevicesStayApart(slice: Slice, renaming: Renaming, request: ReadRequest): Promise<void> {
  const isSet = (entity: Entity, index: number): boolean => renaming.tags.has(entity.columns[index].name);
  const starts = slice.entities.map((entity) =>
    tagIndexes(entity).some((index) => isSet(entity, index)) ? undefined : 'skip',
  );
  if (!starts.includes(undefined)) return;
  const sources = new Map<string, string>();
  const setAside = request.setAside && passOverBadRecord;
  for await (const batch of slice.read({ signal: request.signal, starts, setAside })) {
    const { entity } = batch;
    const indexes = tagIndexes(entity);
    for (const row of deviceStarts(batch).subarray(0, -1)) {
      const { tags = [] } = keyAt(batch, row);
      const landing = JSON.stringify([entity.name, tags.filter((_, place) => !isSet(entity, indexes[place]))]);
      const [own, rival = own] = [JSON.stringify(tags), sources.get(landing)];
      if (rival !== own)
        throw usage(
          `--set-tag would make one device of ${rival} and ${own} in ${entity.name}`,
          'Choose one with --where-tag.',
        );
      sources.set(landing, own);
    }
  }
}

/** Looks at all the shards of a job, so that each gives the same verdict. */
async function checkLandings(origin: Origin, renaming: Renaming, allowsUnmatched: boolean): Promise<void> {
  const sources = new Map<string, string>();
  let hasTables = false;
  for (const entities of [origin.entities(), origin.otherShards?.() ?? []]) {
    for await (const entity of entities) {
      const landed = renaming.entity(entity);
      const rival = sources.get(entityKey(landed)) ?? entity.name;
      if (rival !== entity.name)
        throw usage(
          `${rival} and ${entity.name} would both land on ${landed.name}`,
          'Rename one elsewhere, or exclude it.',
        );
      sources.set(entityKey(landed), entity.name);
      hasTables ||= entity.kind !== 'device';
    }
  }
  const unmatched = renaming.unusedRules().map(unmatchedRule);
  if (renaming.tags.size > 0 && !hasTables)
    unmatched.push({ message: '--set-tag applies to tables, and the source has none', hint: 'Leave it out.' });
  refuseOrWarnOfUnmatched(unmatched, allowsUnmatched || isLoneShard(origin), warnThrough(origin));
}
