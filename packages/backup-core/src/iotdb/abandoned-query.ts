import { quoteText } from '../sql/quoting.js';
import { rowsOfPage } from './listed-rows.js';
import type { OpenQuery, Session } from './session.js';
import { ServerError } from './status.js';

/** How far the server's measure of a query's age may be from ours. */
const AGE_MARGIN_SECONDS = 5;

/**
 * Kills a query that gave no answer. Large queries can fill the server's memory for pages and then wait for each other,
 * and so does every later one. The server does not notice that such a query's connection is gone.
 */
export async function killAbandoned(session: Session, { sql, begunMs }: OpenQuery): Promise<void> {
  try {
    const age = (performance.now() - begunMs) / 1000;
    const ids: string[] = [];
    for await (const page of session.query('show queries')) {
      for (const row of rowsOfPage(page)) {
        const isAsOld = Math.abs(Number(row.ElapsedTime ?? row.elapsed_time) - age) < AGE_MARGIN_SECONDS;
        if (isAsOld && (row.Statement ?? row.statement) === sql) ids.push(String(row.QueryId ?? row.query_id));
      }
    }
    for (const id of ids) await session.execute(`kill query ${quoteText(id)}`);
  } catch (error) {
    // The query may have ended since, or the user may not see queries.
    if (!(error instanceof ServerError)) throw error;
  }
}
