// Jest maps no module names here, so this takes the harness from the build.
import { startIotdb } from '../../tools/dist/servers/iotdb.js';
import { MissingProgramError } from '../../tools/dist/servers/prerequisites.js';
import { startSeaweedFs } from '../../tools/dist/servers/seaweedfs.js';

/**
 * With Ratis, creating or dropping a database's schema region waits about a second, and tests do that all the time.
 * Tests that restart a server or need a cluster start their own, which have Ratis.
 */
const PROPERTIES = { schema_region_consensus_protocol_class: 'org.apache.iotdb.consensus.simple.SimpleConsensus' };

/** Starts a source and a target for each worker, unless the user has named them. */
export default async function startSharedServers({ maxWorkers }) {
  const unnamed = ['IOTDB_TEST_SOURCE', 'IOTDB_TEST_TARGET'].filter((variable) => !process.env[variable]);
  try {
    globalThis.sharedServers = [];
    if (unnamed.length > 0) await startSharedS3();
    for (const variable of unnamed) {
      const starts = Array.from({ length: maxWorkers }, () =>
        startIotdb({ version: '2.0.12', heap: '2g', properties: PROPERTIES }),
      );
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

/** It is slow to take its first writes, and that wait passes while IoTDB starts. */
async function startSharedS3() {
  try {
    const server = await startSeaweedFs();
    globalThis.sharedServers.push(server);
    process.env.IOTDB_TEST_SEAWEEDFS = JSON.stringify(server);
  } catch (error) {
    // Only the tests that need it should fail.
    if (!(error instanceof MissingProgramError)) throw error;
  }
}
