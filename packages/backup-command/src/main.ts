import { setFlagsFromString } from 'node:v8';
import { run } from './run.js';

// The SDK would print a notice of its own on Node 20.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

// On a large machine V8 lets the heap grow to four times what is in use before it collects.
setFlagsFromString('--heap-growing-percent=30');

// A reader that leaves, as `head` does, must not end a backup.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const args = process.argv.slice(2);
// Otherwise `ps` would show a password given with -pw for as long as the job runs.
process.title = `iotdb-backup ${args.at(0) ?? ''}`;
process.exitCode = await run(args);
