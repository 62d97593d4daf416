import { valueAt } from '../model/column.js';
import { BackupError } from '../util/errors.js';
import type { Dialect, Session } from './session.js';
import { ServerError } from './status.js';
import { addressOf } from './wire/connection.js';

export async function clusterIdOf(session: Session, dialect: Dialect = 'tree'): Promise<string | undefined> {
  try {
    for await (const page of session.query(dialect === 'tree' ? 'show clusterid' : 'show cluster_id')) {
      return String(valueAt(page.columns[0], 0));
    }
  } catch (error) {
    // Older servers lack the statement, and some keep it for administrators.
    if (!(error instanceof ServerError) || error.isPassing) throw error;
  }
  return undefined;
}

/** Closes a session of another cluster, and throws. Failing over to it would mix the data of two. */
export async function requireCluster(session: Session, dialect: Dialect, known: string): Promise<void> {
  try {
    const id = await clusterIdOf(session, dialect);
    if (id === undefined || id === known) return;
    throw new BackupError('CONNECTION', `${addressOf(session.connection.endpoint)} belongs to another cluster`, {
      hint: 'Give -h only nodes of one cluster.',
    });
  } catch (error) {
    session.connection.close();
    throw error;
  }
}
