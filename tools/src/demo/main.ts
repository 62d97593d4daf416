import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../client.js';
import { runProgram } from '../program.js';
import { startIotdb } from '../servers/iotdb.js';
import { Terminal } from './terminal.js';
import { tour } from './tour.js';

const folder = mkdtempSync(join(tmpdir(), 'iotdb-backup-demo-'));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));

await runProgram(async () => {
  console.log('Starting a throwaway IoTDB. The first run fetches it with Maven.');
  const iotdb = await startIotdb({ heap: '1g' });
  try {
    const server = await connect(iotdb);
    console.log(`IoTDB ${server.properties.version} is on ${server.address}. Its password is in IOTDB_PASSWORD.`);
    await tour(server, new Terminal(folder, iotdb.password, console.log)).finally(() => server.close());
  } finally {
    await iotdb.stop();
  }
  console.log('\nThe server and the repository are removed. docs/tutorial.md takes you through this by hand.');
});
