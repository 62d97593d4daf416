/** The jobs as the command runs them: their messages name flags, and their options are checked only when they run. */

export { backupData, copyData, exportData, importData, restoreData, runWorker } from './here-or-queued.js';
export { convertBackup } from './jobs/convert.js';
export { diffBackups } from './jobs/diff.js';
export { listBackup } from './jobs/list.js';
export { listRepository } from './jobs/repository/list-repository.js';
export { pruneRepository } from './jobs/repository/prune.js';
export { repositoryStatus } from './jobs/repository/status.js';
export { verifyRepository } from './jobs/repository/verify-repository.js';
export { verifyBackup } from './jobs/verify.js';
export { didYouMean } from './util/suggest.js';
