// Jest maps no module names here, so this takes the harness from the build.
import { startIotdb } from '../../tools/dist/servers/iotdb.js';
import { MissingProgramError } from '../../tools/dist/servers/prerequisites.js';

/** Starts a source and a target for each worker, unless the user has named them. */
export default async function startSharedServers({ maxWorkers }) {
  const unnamed = ['IOTDB_TEST_SOURCE', 'IOTDB_TEST_TARGET'].filter((variable) => !process.env[variable]);
  try {
    globalThis.sharedServers = [];
    for (const variable of unnamed) {
      const starts = Array.from({ length: maxWorkers }, () => startIotdb({ version: '2.0.12', heap: '2g' }));
      const servers = await Promise.all(starts);
      globalThis.sharedServers.push(...servers);
      process.env[variable] = servers.map(({ host, port }) => `${host}:${port}`).join();
    }
  } catch (error) {
    if (!(error instanceof MissingProgramError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
