import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { steadyHeapGrowth } from './heap.js';

// Node undoes what `nohup` sets up. This comes before the slow imports, since a logout may follow the start at once.
process.on('SIGHUP', () => undefined);

// The SDK would print a notice of its own on Node 20.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

steadyHeapGrowth();

// A reader that leaves, as `head` or a closed terminal does, must not end a backup.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// As it exits, Node restores the settings of each terminal that is still open, and aborts if one has hung up.
const terminals = [0, 1, 2].filter(isatty);
process.on('exit', () => {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
});

const args = process.argv.slice(2);
// Otherwise `ps` would show a password given with -pw for as long as the job runs.
process.title = `iotdb-backup ${/^[a-z]+$/.exec(args.at(0) ?? '')?.[0] ?? ''}`;
// Stands if the process runs out of work before the job has ended.
process.exitCode = 1;
void import('./run.js').then(async ({ run }) => (process.exitCode = await run(args)));
