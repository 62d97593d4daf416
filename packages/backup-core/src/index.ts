export * from './public/jobs.js';
export * from './public/parts.js';
export type * from './public/options.js';
export { type SummaryOf, summaryOf } from './public/summary.js';

export type { BackupItem, EntityItem, ListItem } from './jobs/list.js';
export type { DiffItem, DiffStart, DiffSummary } from './jobs/diff.js';
export type { ChangeCounts } from './repository/diff/change-totals.js';
export type {
  CatalogChange,
  Change,
  EntityChange,
  PointChanges,
  PropertyChange,
  SeriesChange,
} from './repository/diff/changes.js';

export type { RepositoryListItem } from './jobs/repository/list-repository.js';
export type { DecisionItem, PrunedItem, PruneEvent } from './jobs/repository/prune.js';
export type { CheckedItem } from './jobs/repository/verify-repository.js';
export type { JobItem, StoredBackupItem } from './jobs/repository/describe.js';
export type { HoldingItem, SearchedItem } from './jobs/repository/search-repository.js';
export type { JobStatus, RunItem, StatusItem } from './jobs/repository/status-item.js';

export { filterEntities } from './pipeline/filter-entities.js';
export { mapBatches, type Stage } from './pipeline/stages.js';
export { fromSource } from './pipeline/from-source.js';
export type { RunOptions } from './pipeline/to-sink.js';
export type {
  ChosenEvent,
  DoneEvent,
  JobEvent,
  ProgressEvent,
  RoundEvent,
  SummaryEvent,
  WarningEvent,
} from './pipeline/events.js';

export {
  BACKUP_OPTIONS,
  LIST_REPOSITORY_OPTIONS,
  PRUNE_OPTIONS,
  STATUS_OPTIONS,
  VERIFY_REPOSITORY_OPTIONS,
  CONVERT_OPTIONS,
  LIST_OPTIONS,
  VERIFY_OPTIONS,
  COPY_OPTIONS,
  DIFF_OPTIONS,
  EXPORT_OPTIONS,
  IMPORT_OPTIONS,
  WORKER_OPTIONS,
} from './jobs/options/options.js';
export type { Option, OptionTable } from './jobs/options/define.js';

export { BackupError, type ErrorCode } from './util/errors.js';
export { type Batch, countPoints, sliceBatch, takeBatchRows } from './model/batch.js';
export { type BytesColumn, type Column, columnOf, type FixedColumn, type Value, valueAt } from './model/column.js';
export type { Catalog } from './catalog/catalog.js';
export type { BackupDescription } from './model/backup-description.js';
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

export * from './public/rows.js';
export type { AddedColumn, ColumnChanges, RetypedColumn } from './pipeline/columns/column-changes.js';
export type { OwnSourceOptions } from './pipeline/own/from-own.js';
export type { OwnBatches, OwnDevice, OwnRow, OwnRows, OwnTable } from './pipeline/own/own-entities.js';
export type { ReadOptions, Row, TimedBatch } from './pipeline/read.js';
