import type { Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { BackupError } from '../../util/errors.js';
import { firstLacking, Privileges } from '../catalog/privileges.js';
import type { Server } from '../server.js';

/** The server shows less to a user who may not read, with no error, and that would pass for lost data. */
export async function checkReadPrivileges(
  server: Server,
  entities: AsyncIterable<Entity> | Iterable<Entity>,
  readsPoints: boolean,
): Promise<void> {
  const lacking = await firstLacking(server, entities, (held, entity) => lackingFor(held, entity, readsPoints));
  if (lacking) {
    throw new BackupError('ACCESS', `${server.settings.user} lacks ${lacking}, so that cannot be compared`, {
      hint: 'Grant that privilege, use another user, or leave it out with --exclude.',
    });
  }
}

function lackingFor(held: Privileges, entity: Entity, readsPoints: boolean): string[] {
  if (entity.kind !== 'device') {
    const mayRead = readsPoints
      ? held.holdsOnTables('SELECT', entity.database, entity.table)
      : held.holds('SYSTEM') || held.holdsOnTables(undefined, entity.database, entity.table);
    return mayRead ? [] : [`SELECT on table ${entity.name}`];
  }
  const needed = readsPoints ? ['READ_SCHEMA', 'READ_DATA'] : ['READ_SCHEMA'];
  return needed
    .filter((privilege) => !held.holds(privilege, `${entity.name}.**`))
    .flatMap((privilege) =>
      entity.columns
        .map(({ name }) => seriesPath(entity.name, name))
        .filter((path) => !held.holds(privilege, path))
        .map((path) => `${privilege} on ${path}`),
    );
}
