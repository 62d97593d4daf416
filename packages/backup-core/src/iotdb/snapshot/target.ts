import { type Entity, quoteIdentifier } from '../../model/entity.js';
import { Selection } from '../../model/selection.js';
import { ALL_TIME } from '../../model/time-set.js';
import { EntityReader, listEntities } from '../server-source.js';
import type { Server } from '../server.js';
import { dialectOf } from './scope.js';

/** The devices and tables that a server has at a database's name, whether or not it is a database there. */
function entitiesIn(server: Server, database: string): Promise<Entity[]> {
  const name = dialectOf(database) === 'tree' ? database : quoteIdentifier(database);
  const selection = new Selection({ database: [name], content: 'data' }, server.properties.precision, Date.now());
  return listEntities(server, selection);
}

export async function holdsData(server: Server, database: string): Promise<boolean> {
  const reader = new EntityReader(server, { times: ALL_TIME, tags: [] }, 1);
  const entities = (await entitiesIn(server, database)).filter(({ kind }) => kind !== 'roster');
  for (const group of reader.plan(entities))
    for await (const batch of reader.read(group, {})) if (batch.times.length > 0) return true;
  return false;
}
