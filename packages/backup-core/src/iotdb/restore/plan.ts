import { convertEntity } from '../../model/convert-precision.js';
import type { Entity } from '../../model/entity.js';
import { BackupError, someOf } from '../../util/errors.js';
import type { Origin } from '../../pipeline/source.js';
import { type CatalogRestore, planCatalogRestore } from '../catalog/restore-catalog.js';
import type { TtlChoice } from '../catalog/restore-ttl.js';
import { missingForReading } from '../catalog/visibility.js';
import type { Server } from '../server.js';
import { checkRelease } from './check-release.js';
import { checkSchema } from './check-schema.js';
import type { IfExists } from './conflicts.js';
import { Flusher } from './flusher.js';
import { Replacement } from './replace/replacement.js';
import { surveyTarget } from './survey.js';
import { TargetSchema } from './target-schema.js';
import { checkWritePrivileges } from './write-privileges.js';

/** How rows get to the server. `auto` builds files where that pays, and `files` wherever it can be done. */
export type WriteAs = 'auto' | 'files' | 'tablets';

export interface RestoreRules {
  readonly ifExists?: IfExists | 'replace' | undefined;
  readonly ttl?: TtlChoice;
  readonly writeAs?: WriteAs | undefined;
  readonly dryRun?: boolean | undefined;
  readonly lanes: number;
  /** Is called before points are deleted, and throws if the work may have gone to someone else. */
  readonly confirm?: (() => void) | undefined;
}

/** Everything that can be found out about a restore without writing. */
export interface RestorePlan extends Pick<RestoreRules, 'lanes' | 'confirm'> {
  readonly server: Server;
  readonly origin: Origin;
  readonly catalog: CatalogRestore;
  readonly schema: TargetSchema;
  /** What the target had of the entities to come. */
  readonly existing: readonly Entity[];
  readonly flusher: Flusher;
  readonly rule: IfExists;
  /** Under `--if-exists replace`, which overwrites the values that differ and then removes points. */
  readonly replacement: Replacement | undefined;
  readonly writeAs: WriteAs;
  readonly isDryRun: boolean;
}

export async function planRestore(server: Server, origin: Origin, rules: RestoreRules): Promise<RestorePlan> {
  const { precision } = server.properties;
  const entities = async function* (): AsyncGenerator<Entity> {
    for await (const entity of origin.entities()) yield convertEntity(entity, origin.precision, precision);
  };
  const { ifExists = 'check', writeAs = 'auto', lanes, confirm } = rules;
  const isDryRun = rules.dryRun ?? false;
  await checkRelease(server, origin, rules.ttl !== 'skip');
  const existing = await surveyTarget(server, entities);
  const replacement = ifExists === 'replace' ? await Replacement.plan(server, origin) : undefined;
  if (isDryRun || replacement) await checkWritePrivileges(server, origin.entities(), existing);
  const devices = [...existing.values()].filter(({ kind }) => kind === 'device').map(({ name }) => name);
  const missing = ifExists === 'overwrite' || devices.length === 0 ? [] : await missingForReading(server, devices);
  if (missing.length > 0) {
    throw new BackupError(
      'ACCESS',
      `${server.settings.user} lacks ${someOf(missing)}, so values that are there cannot be protected`,
      {
        hint: 'Grant that, or accept the risk with --if-exists overwrite.',
      },
    );
  }
  const catalog = await planCatalogRestore(server, origin, rules);
  await checkSchema(server, entities(), existing, catalog);
  const schema = new TargetSchema(server, existing, catalog, isDryRun);
  return {
    server,
    origin,
    catalog,
    schema,
    existing: [...existing.values()],
    flusher: new Flusher(server),
    rule: ifExists === 'replace' ? 'overwrite' : ifExists,
    replacement,
    lanes,
    confirm,
    writeAs,
    isDryRun,
  };
}
