// A client that sends a folder's finished TsFiles and checks nothing: what a restore costs the server alone.
// It prints the seconds that they took once it was connected.
import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import { loadTsFile } from '../../../packages/backup-core/dist/iotdb/restore/files/load-tsfile.js';
import { inLanes } from '../../../packages/backup-core/dist/util/async.js';
import { connect } from '../client.js';
import type { Login } from '../servers/iotdb.js';
import { filesUnder } from './measure.js';
import { CONNECTIONS } from './queries.js';

const [login, database, folder] = JSON.parse(process.argv[2]) as [Login, string, string];
const server = await connect(login);
const start = performance.now();
await inLanes(filesUnder(folder), CONNECTIONS, (file) => {
  const read = (): AsyncIterable<Buffer> => createReadStream(file, { highWaterMark: 1 << 20 });
  return loadTsFile(server, database, [{ name: basename(file), size: statSync(file).size, read }]);
});
console.log((performance.now() - start) / 1000);
server.close();
