import { type Catalog, tidyCatalog } from '../../catalog/catalog.js';
import type { Entity } from '../../model/entity.js';
import type { Selection } from '../../selection/selection.js';
import { someOf } from '../../util/errors.js';
import type { Server } from '../server.js';
import { listIfAllowed } from './listing.js';

/** The kind under which a catalog names the templates that its user was not shown. */
export const HIDDEN_TEMPLATE = 'device template';

/** The chosen entities of a server, and their catalog. */
export interface Schema {
  readonly entities: Entity[];
  readonly catalog: Catalog;
}

/** Later releases show each user the templates over what it may read. No privilege of 1.3 to 2.0.7 shows any. */
export async function hidesTemplates(server: Server, selection: Selection): Promise<boolean> {
  if (server.supports('systemPrivilege') || !server.supports('privilegesByKind')) return false;
  if (selection.paths.length === 0 || !selection.wantsStructure) return false;
  return (await listIfAllowed(server, 'show schema templates')) === undefined;
}

/** For a user who is shown the series of a template, but not the template. */
export function withoutTemplates({ settings, properties, warn }: Server, { entities, catalog }: Schema): Schema {
  const used = new Set<string>();
  const plain = entities.map((entity) => {
    if (entity.kind !== 'device' || entity.template === undefined) return entity;
    const { template, ...device } = entity;
    used.add(template);
    return device;
  });
  const names =
    used.size > 0
      ? `the device templates (${someOf([...used].sort())} and any that are unused)`
      : 'any device templates';
  warn(
    'LEFT_OUT',
    `only root could add ${names}, since IoTDB ${properties.version} does not show them to ${settings.user}; ` +
      'their series and values are taken, and are restored as ordinary series',
  );
  const notCarried = Array.from(used, (name) => ({ kind: HIDDEN_TEMPLATE, name }));
  return { entities: plain, catalog: tidyCatalog(catalog, { notCarried }) };
}
