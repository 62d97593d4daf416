import type { Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { BackupError } from '../../util/errors.js';
import { firstLacking, Privileges } from '../catalog/privileges.js';
import type { Server } from '../server.js';
import { targetKey } from './survey.js';

/** Goes by the user's grants, for a run that sends nothing to refuse or must not stop halfway. Others leave it to the server. */
export async function checkWritePrivileges(
  server: Server,
  entities: AsyncIterable<Entity> | Iterable<Entity>,
  existing: ReadonlyMap<string, Entity>,
): Promise<void> {
  await requirePrivileges(server, entities, (held, entity) =>
    lackingFor(held, entity, existing.get(targetKey(entity))),
  );
}

/** `deleted` has the series of each device that may lose points, unless it may lose whole rows. */
export async function checkDeletePrivileges(
  server: Server,
  deleted: ReadonlyMap<Entity, Iterable<string> | undefined>,
): Promise<void> {
  await requirePrivileges(server, deleted.keys(), (held, entity) => {
    if (entity.kind !== 'device') {
      return ['SELECT', 'DELETE']
        .filter((privilege) => !held.holdsOnTables(privilege, entity.database, entity.table))
        .map((privilege) => `${privilege} on table ${entity.name}`);
    }
    const series = deleted.get(entity);
    const paths = series ? Array.from(series, (name) => seriesPath(entity.name, name)) : [`${entity.name}.**`];
    return paths.filter((path) => !held.holds('WRITE_DATA', path)).map((path) => `WRITE_DATA on ${path}`);
  });
}

async function requirePrivileges(...check: Parameters<typeof firstLacking>): Promise<void> {
  const [server] = check;
  const lacking = await firstLacking(...check);
  if (lacking) {
    throw new BackupError('ACCESS', `${server.settings.user} lacks ${lacking}`, {
      hint: 'Grant that privilege, or use another user.',
    });
  }
}

function lackingFor(held: Privileges, entity: Entity, existing: Entity | undefined): string[] {
  const known = new Set(existing?.columns.map(({ name }) => name));
  if (entity.kind === 'device') {
    return entity.columns.flatMap(({ name }) => {
      const path = seriesPath(entity.name, name);
      const needed = known.has(name) ? ['WRITE_DATA'] : ['WRITE_DATA', 'WRITE_SCHEMA'];
      return needed.filter((privilege) => !held.holds(privilege, path)).map((privilege) => `${privilege} on ${path}`);
    });
  }
  const needed = ['INSERT'];
  if (!existing && !held.holds('SYSTEM')) needed.push('CREATE');
  return needed
    .filter((privilege) => !held.holdsOnTables(privilege, entity.database, entity.table))
    .map((privilege) => `${privilege} on table ${entity.name}`);
}
