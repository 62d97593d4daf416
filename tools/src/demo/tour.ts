import { DATABASE, declarationsOf, PUMPS, readingsOf } from './example.js';
import type { Terminal } from './terminal.js';

/** What the tour needs of a connection. */
export interface SqlServer {
  readonly address: string;
  execute(statement: string): Promise<unknown>;
  list(query: string): Promise<Record<string, unknown>[]>;
}

const [VICTIM] = PUMPS;
const FIRST_TWO_DAYS = 'time < 2024-03-03T00:00:00+00:00';

async function addDay(server: SqlServer, day: number): Promise<void> {
  for (const pump of PUMPS) await server.execute(readingsOf(pump, day));
}

async function showCount(server: SqlServer, terminal: Terminal): Promise<number> {
  const [row] = await server.list(`select count(rpm) from ${VICTIM}`);
  const count = Number(Object.values(row)[0]);
  terminal.print(`${VICTIM} has ${count} readings.`);
  return count;
}

/** Backs up a server that has nothing under the example's database, deletes rows by mistake, and repairs that. */
export async function tour(server: SqlServer, terminal: Terminal): Promise<void> {
  const repo = ['--repo', 'backups'];
  const host = ['-h', server.address];
  const backUp = (): string => terminal.run('backup', ...repo, ...host, '--database', DATABASE, '--keep-within', '14d');

  terminal.heading('Two pumps report for two days, and the first backup makes a repository');
  for (const statement of PUMPS.flatMap(declarationsOf)) await server.execute(statement);
  await addDay(server, 0);
  await addDay(server, 1);
  const goodBackup = /this is backup (\w+)/.exec(backUp())?.[1];
  if (goodBackup === undefined) throw new Error('the summary names no backup');

  terminal.heading('On the third day, someone deletes the wrong rows');
  await addDay(server, 2);
  const readings = await showCount(server, terminal);
  const mistake = `delete from ${VICTIM}.* where ${FIRST_TWO_DAYS}`;
  terminal.print(`IoTDB> ${mistake}`);
  await server.execute(mistake);
  await showCount(server, terminal);

  terminal.heading('Nobody notices before the next backup');
  backUp();
  terminal.run('list', ...repo);

  terminal.heading('What has changed since the first one?');
  terminal.run('diff', ...repo, goodBackup, 'latest');

  terminal.heading('The repair puts back those two days, and leaves the third alone');
  const lostRows = ['-i', VICTIM, '-w', FIRST_TWO_DAYS];
  terminal.run('restore', ...repo, '--backup', goodBackup, ...host, ...lostRows, '--if-exists', 'replace', '--verify');
  if ((await showCount(server, terminal)) !== readings) throw new Error(`there should be ${readings} readings`);

  terminal.heading('The repository is sound');
  terminal.run('verify', ...repo);
  terminal.run('status', ...repo, '--max-age', '26h');
}
