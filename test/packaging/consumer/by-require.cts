import core = require('@tool/backup-core');
import rxjs = require('rxjs');

const [host, password, folder = 'backup'] = process.argv.slice(2);
const options: core.ExportOptions = { host, password, include: ['root.installed.**'], folder };
void rxjs.lastValueFrom(core.exportData(options)).then((event: core.JobEvent) => {
  if (event.type === 'summary') console.log(event.points.toFixed());
});
