import type { Entity } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import { BackupError } from '../../util/errors.js';
import { firstLacking, Privileges } from '../catalog/privileges.js';
import type { Server } from '../server.js';
import { targetKey } from './survey.js';

/** A real run leaves this to the server. A dry run sends it nothing to refuse, and so goes by the user's grants. */
export async function checkWritePrivileges(
  server: Server,
  entities: AsyncIterable<Entity> | Iterable<Entity>,
  existing: ReadonlyMap<string, Entity>,
): Promise<void> {
  const lacking = await firstLacking(server, entities, (held, entity) =>
    lackingFor(held, entity, existing.get(targetKey(entity))),
  );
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
