export { backupData, copyData, exportData, importData, restoreData, runWorker } from './here-or-queued.js';
export { convertBackup } from './jobs/convert.js';
export { verifyBackup } from './jobs/verify.js';
export { type BackupItem, type EntityItem, listBackup, type ListItem } from './jobs/list.js';
export { diffBackups, type DiffItem, type DiffStart, type DiffSummary } from './jobs/diff.js';
export type { ChangeCounts } from './repository/diff/change-totals.js';
export type {
  CatalogChange,
  Change,
  EntityChange,
  PointChanges,
  PropertyChange,
  SeriesChange,
} from './repository/diff/changes.js';

export { listRepository, type RepositoryListItem } from './jobs/repository/list-repository.js';
export { type DecisionItem, type PrunedItem, type PruneEvent, pruneRepository } from './jobs/repository/prune.js';
export { repositoryStatus } from './jobs/repository/status.js';
export { type CheckedItem, verifyRepository } from './jobs/repository/verify-repository.js';
export type { JobItem, StoredBackupItem } from './jobs/repository/describe.js';
export type { HoldingItem, SearchedItem } from './jobs/repository/search-repository.js';
export type { JobStatus, RunItem, StatusItem } from './jobs/repository/status-item.js';

export { fromRepository } from './jobs/repository/from-repository.js';
export { toRepository } from './jobs/repository/to-repository.js';
export { fromFolder, fromServer } from './jobs/sources.js';
export { toFile } from './jobs/to-file.js';
export { toFolder } from './jobs/to-folder.js';
export { toServer } from './jobs/to-server.js';
export { compareWithServer } from './jobs/compare-with-server.js';
export { filterEntities } from './pipeline/filter-entities.js';
export { mapBatches, type Stage } from './pipeline/stages.js';
export { rename } from './pipeline/rename.js';
export { throttle } from './pipeline/throttle.js';
export { fromSource } from './pipeline/from-source.js';
export { type RunOptions, toSink } from './pipeline/to-sink.js';
export type { ChosenEvent, DoneEvent, JobEvent, ProgressEvent, SummaryEvent, WarningEvent } from './pipeline/events.js';

export {
  BACKUP_OPTIONS,
  type BackupOptions,
  type FromRepositoryOptions,
  type ToRepositoryOptions,
  LIST_REPOSITORY_OPTIONS,
  type ListRepositoryOptions,
  PRUNE_OPTIONS,
  type PruneOptions,
  STATUS_OPTIONS,
  type StatusOptions,
  VERIFY_REPOSITORY_OPTIONS,
  type VerifyRepositoryOptions,
  CONVERT_OPTIONS,
  type ConnectionOptions,
  type ConvertOptions,
  type FromFolderOptions,
  type FromServerOptions,
  LIST_OPTIONS,
  type ListOptions,
  type ToFileOptions,
  type ToFolderOptions,
  type ToServerOptions,
  VERIFY_OPTIONS,
  type VerifyOptions,
  COPY_OPTIONS,
  type CopyOptions,
  DIFF_OPTIONS,
  type DiffOptions,
  EXPORT_OPTIONS,
  type ExportOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
  WORKER_OPTIONS,
  type WorkerOptions,
} from './jobs/options/options.js';
export type { Option, OptionTable } from './jobs/options/define.js';

export { BackupError, type ErrorCode } from './util/errors.js';
export { type Batch, countPoints, sliceBatch, takeBatchRows } from './model/batch.js';
export { type BytesColumn, type Column, columnOf, type FixedColumn, type Value, valueAt } from './model/column.js';
export type { Catalog } from './catalog/catalog.js';
export type { DataType } from './model/data-type.js';
export type { Difference, DifferingPoints } from './model/difference.js';
export type { ColumnSchema, Device, Entity, Table } from './model/entity.js';
export { describeSpan, describeTime } from './model/describe.js';
export { formatIsoTime } from './model/iso-time.js';
export { selectionText } from './selection/history.js';
export type { Precision } from './model/precision.js';
export type { OpenSink, Outcome, Sink, SinkContext } from './pipeline/sink.js';
export type { Tally } from './pipeline/job-context.js';
export type { Origin, ReadRequest, Slice, Source } from './pipeline/source.js';
export type { RowKey, Start } from './model/row-key.js';
export type { Warn, WarningCode } from './util/warnings.js';
export { localStore } from './stores/local-store.js';
export { memoryStore } from './stores/memory-store.js';
export { type StoreCheck, storeConformance } from './stores/conformance.js';
export type { ByteRange, FileWriter, Store } from './stores/store.js';
