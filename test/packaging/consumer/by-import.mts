import { exportData, summaryOf } from '@tool/backup-core';

const [host, password, folder = 'backup'] = process.argv.slice(2);
const job = exportData({ host, password, include: 'root.installed.**', folder });
console.log((await summaryOf(job)).points.toFixed());
await summaryOf(job).catch((error: { hint: string }) => console.log(error.hint));
