import type { Entity } from '../../model/entity.js';
import { BackupError, someOf } from '../../util/errors.js';
import { seriesPath } from '../../model/path.js';
import { Privileges } from '../catalog/privileges.js';
import { supports } from '../catalog/versions.js';
import type { Server } from '../server.js';

/** The server shows less to a user who may not read, with no error, and that would pass for lost data. */
export async function checkReadPrivileges(
  server: Server,
  entities: AsyncIterable<Entity> | Iterable<Entity>,
  readsPoints: boolean,
): Promise<void> {
  if (!supports(server, 'privilegesByKind')) return;
  const held = await Privileges.read(server, server.hasTables);
  if (held.isAdministrator) return;
  for await (const entity of entities) {
    const lacking = lackingFor(held, entity, readsPoints);
    if (lacking.length === 0) continue;
    throw new BackupError('ACCESS', `${server.settings.user} lacks ${someOf(lacking, 3)}, so that cannot be compared`, {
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
