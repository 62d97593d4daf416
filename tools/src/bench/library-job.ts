// Runs one job as a service would, and prints the longest pause of the event loop in milliseconds.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { exportData, type ExportOptions, importData, type ImportOptions } from '@tool/backup-core';
import { lastValueFrom } from 'rxjs';

const [verb, options] = process.argv.slice(2);
const delay = monitorEventLoopDelay({ resolution: 5 });
delay.enable();
await lastValueFrom(
  verb === 'export'
    ? exportData(JSON.parse(options) as ExportOptions)
    : importData(JSON.parse(options) as ImportOptions),
);
console.log(Math.round(delay.max / 1e6));
