import type { Entity } from '../../../model/entity.js';
import type { StoredDatabase } from '../../../pipeline/whole-files.js';
import { summariseFile } from '../../../tsfiles/file-summary.js';
import { mayRound, placesWantedBy, wouldBeRounded } from '../../../tsfiles/rounding.js';
import type { RestorePlan } from '../plan.js';
import { takesFiles } from './load-tsfile.js';
import { entitiesIn, holdsData } from './target.js';

/** A database whose files are to be loaded. */
export interface DatabaseLoad extends Omit<StoredDatabase, 'entities'> {
  /** Its devices and tables. */
  readonly entities: readonly Entity[];
  /** What the server had declared in it before. */
  readonly declared: readonly Entity[];
}

/**
 * Undefined if the database must go as rows. A loaded file overwrites without asking, so the database must have no
 * data.
 */
export async function planLoad(
  plan: RestorePlan,
  database: StoredDatabase,
  entities: readonly Entity[],
): Promise<DatabaseLoad | undefined> {
  const { server, origin } = plan;
  if (!server.supports('loadsSnapshots') || server.properties.precision !== origin.precision) return undefined;
  const declared = await entitiesIn(server, [database.name]);

  if ((await holdsData(server, declared)) || (await wouldRoundFloats(plan, database, entities))) return undefined;
  return (await takesFiles(server)) ? { ...database, entities, declared } : undefined;
}

async function wouldRoundFloats(
  { schema }: RestorePlan,
  { name, files }: StoredDatabase,
  entities: readonly Entity[],
): Promise<boolean> {
  if (!entities.some(({ columns }) => columns.some(mayRound))) return false;
  const { places } = (await schema.encodings()).floatRules;
  const byName = new Map(entities.map((entity) => [entity.name, entity]));
  for (const file of files)
    if (wouldBeRounded(await summariseFile(file.bytes, name, placesWantedBy(byName)), byName, places)) return true;
  return false;
}
