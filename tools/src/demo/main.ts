import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { rowsOfPage } from '../../../packages/backup-core/dist/iotdb/listed-rows.js';
import type { Server } from '../../../packages/backup-core/dist/iotdb/server.js';
import { BIN } from '../checkout.js';
import { connect, loginFlags } from '../client.js';
import { runProgram } from '../program.js';
import { type Login, startIotdb } from '../servers/iotdb.js';
import { DATABASES, DEVICE_PATHS, exampleStatements, LATE } from './example.js';

const folder = mkdtempSync(join(tmpdir(), 'iotdb-backup-demo-'));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));

function step(title: string): void {
  console.log(`\n== ${title}`);
}

function command(program: string, ...args: string[]): void {
  console.log(`\n$ ${program} ${args.map((arg) => (/[ *>]/.test(arg) ? `"${arg}"` : arg)).join(' ')}`);
  const env = { ...process.env, XDG_STATE_HOME: folder };
  const { status } = spawnSync(join(BIN, program), args, { cwd: folder, env, stdio: 'inherit' });
  if (status !== 0) throw new Error(`${program} failed`);
}

function exportTo(login: Login, name: string, ...flags: string[]): void {
  command('data-export', ...loginFlags(login), '-f', name, ...flags);
  console.log(`$ ls ${name}\n${readdirSync(join(folder, name)).join('  ')}`);
}

/** Every row of the example's devices, as lines to read. */
function rowsOn(server: Server): Promise<string[]> {
  return server.run(async (session) => {
    const lines: string[] = [];
    for (const device of DEVICE_PATHS) {
      lines.push(device);
      for await (const page of session.query(`select * from ${device}`)) {
        rowsOfPage(page).forEach((row, index) => {
          const cells = Object.entries(row).map(([path, value]) => {
            const shown = typeof value === 'string' ? `"${value}"` : String(value);
            return `${path.slice(device.length + 1)}=${shown}`.padEnd(26);
          });
          lines.push(`  ${page.times[index]}  ${cells.sort().join('').trimEnd()}`);
        });
      }
    }
    return lines;
  });
}

async function tour(login: Login, server: Server): Promise<void> {
  step('Loading two digging machines and a taxi team');
  for (const statement of exampleStatements()) await server.execute(statement);
  const original = await rowsOn(server);

  step('One device, compressed');
  exportTo(login, 'a', '-i', DEVICE_PATHS[0], '-sy', 'true', '-se', 'true', '-c', 'gzip');
  step('One company, as plain CSV');
  exportTo(login, 'b', '-i', 'root.ln.company1.**', '-sy', 'false', '-se', 'false', '-c', 'csv');
  console.log(`$ cat b/d1.csv\n${readFileSync(join(folder, 'b', 'd1.csv'), 'utf8').trimEnd()}`);
  step('The latest rows of every device');
  exportTo(login, 'c', '-i', 'root.ln.**', '-sy', 'false', '-se', 'true', '-c', 'csv', '-w', LATE);
  step('Everything, checked offline');
  exportTo(login, 'all', '--all', '-c', 'lz4');
  command('iotdb-backup', 'verify', '-f', 'all');

  step('Dropping both databases');
  await server.execute(`drop database ${DATABASES.join()}`);
  console.log(`${(await server.list('show timeseries root.ln.**')).length} series are left.`);

  step('Restoring');
  command('data-import', ...loginFlags(login), '-f', 'all');
  const restored = await rowsOn(server);
  console.log(`\n${restored.join('\n')}`);
  if (!isDeepStrictEqual(restored, original)) throw new Error(`the rows should be:\n${original.join('\n')}`);
  console.log('\nEvery row is back as it was.');
}

await runProgram(async () => {
  step('Starting a throwaway IoTDB (the first run fetches it with Maven)');
  const iotdb = await startIotdb({ heap: '1g' });
  try {
    const server = await connect(iotdb);
    console.log(`IoTDB ${server.properties.version} is on ${server.address}.`);
    await tour(iotdb, server).finally(() => server.close());
  } finally {
    await iotdb.stop();
  }
  console.log('The server and the backups are removed.');
});
