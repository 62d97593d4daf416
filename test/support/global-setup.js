// Jest maps no module names here, so this takes the harness from the build.
import { startIotdb } from '../../tools/dist/servers/iotdb.js';
import { MissingProgramError } from '../../tools/dist/servers/prerequisites.js';

/** Starts each of the two shared servers that the user has not named. */
export default async function startSharedServers() {
  const unnamed = ['IOTDB_TEST_SOURCE', 'IOTDB_TEST_TARGET'].filter((variable) => !process.env[variable]);
  try {
    globalThis.sharedServers = await Promise.all(
      unnamed.map(async (variable) => {
        const server = await startIotdb({ version: '2.0.12', heap: '2g' });
        process.env[variable] = `${server.host}:${server.port}`;
        return server;
      }),
    );
  } catch (error) {
    if (!(error instanceof MissingProgramError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
