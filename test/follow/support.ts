import { copyData, type CopyOptions, type JobEvent, type RoundEvent } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { catalogOf } from '../catalog/support.js';
import { TO_TARGET } from '../checks/support.js';
import { until } from '../snapshot/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { contentsOf, lines } from '../support/iotdb.js';
import { source, tempFolder } from '../support/servers.js';

/** Starts a copy that follows the shared source into the shared target. */
export function startFollowing(options: Partial<CopyOptions>) {
  const [last, stop] = [new AbortController(), new AbortController()];
  const events: JobEvent[] = [];
  const status = options.status ?? tempFolder();
  const all = { ...source, ...TO_TARGET, follow: true, every: '300ms', ...options, status };
  let failure: (Error & { code?: string }) | undefined;
  const ended = copyData({ ...all, lastRound: last.signal, signal: stop.signal })
    .forEach((event) => void events.push(event))
    .catch((error) => void (failure = error));
  afterThisFile(() => stop.abort());
  const rounds = () => events.filter((event): event is RoundEvent => event.type === 'round');
  const outcome = async () => {
    await ended;
    return {
      code: failure && (failure.code ?? failure.stack),
      message: failure?.message,
      summary: events.find(({ type }) => type === 'summary'),
    };
  };
  return {
    status,
    rounds,
    warnings: () => events.flatMap((event) => (event.type === 'warning' ? [`${event.code} ${event.message}`] : [])),
    /** Waits until all that was written so far has been carried over. The round under way may have begun before that. */
    async catchUp() {
      const wanted = rounds().length + 2;
      await until('two more rounds', () => failure !== undefined || rounds().length >= wanted);
      if (failure) throw failure;
    },
    outcome,
    end: () => (last.abort(), outcome()),
    interrupt: () => (stop.abort(), outcome()),
  };
}

/** All that a server holds, by plain queries and by its catalog. */
export async function everythingOn(server: Server) {
  const catalog = await catalogOf(server);
  const tables: Record<string, string[][]> = {};
  for (const { database, name } of catalog.tables?.filter(({ view }) => !view) ?? []) {
    const queries = [`select * from ${database}.${name}`, `show devices from ${database}.${name}`];
    tables[`${database}.${name}`] = await Promise.all(queries.map((sql) => lines(server, `table: ${sql}`)));
  }
  return { tree: await contentsOf(server), catalog, tables };
}
