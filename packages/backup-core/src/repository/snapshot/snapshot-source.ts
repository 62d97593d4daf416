import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { covers, intersect } from '../../model/time-set.js';
import type { TaskSource } from '../../pipeline/tasks.js';
import type { StoredDatabase } from '../../pipeline/whole-files.js';
import type { Selection } from '../../selection/selection.js';
import { mayHoldTimes } from '../../tsfiles/server-file-set.js';
import { inLanes, once } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { unlessCode } from '../../util/errors.js';
import { type BackupReading, type BackupTask, entriesOfTask } from '../read/backup-tasks.js';
import type { Backup } from '../read/backup.js';
import type { ChosenEntry } from '../read/chosen-entries.js';
import { describeServerFile } from '../read/skip-damage.js';
import { fileSetOf, SnapshotFile } from './snapshot-files.js';
import { SnapshotRows } from './snapshot-rows.js';

const CHECKS_AT_ONCE = 4;

type Entries = AsyncIterable<ChosenEntry> | Iterable<ChosenEntry>;

/** What a snapshot has of one database, and how much of that is chosen. */
interface DatabaseSurvey {
  /** Devices and tables. */
  entities: number;
  /** With those of its tables. */
  devices: number;
  isChosen: boolean;
  /** Entities that are chosen with all their columns and rows, their times aside. */
  wholeEntities: number;
  readonly leastPoints: Map<string, number>;
}

/** Adds a snapshot's TsFiles to the source of its blocks: merged into its rows, and as a short cut. */
export async function withServerFiles(
  blocks: TaskSource<BackupTask>,
  backup: Backup,
  selection: Selection,
  chosen: () => Entries,
  reading: BackupReading,
): Promise<TaskSource<BackupTask>> {
  const { signal, withExpired = false, skipsDamaged = false, readsLittle = false } = reading;
  const all = await SnapshotFile.allOf(backup);
  const surveys = await surveyDatabases(backup, all, chosen(), selection, withExpired);
  const surveyOf = ({ record }: SnapshotFile): DatabaseSurvey => surveys.get(record.database) as DatabaseSurvey;
  const isReadWhole = (file: SnapshotFile): boolean => {
    if (readsLittle) return false;
    const { first = MIN_TIME, last = MAX_TIME } = file.record;
    const { entities, wholeEntities } = surveyOf(file);
    return wholeEntities === entities && covers(selection.times, { first: BigInt(first), last: BigInt(last) });
  };
  const wanted = all.filter((file) => surveyOf(file).isChosen && mayHoldTimes(file.record, selection.times));
  const needed = skipsDamaged ? await soundFiles(wanted, backup, reading) : wanted;
  if (!skipsDamaged) await inLanes(needed, CHECKS_AT_ONCE, (file) => file.check(false, signal));
  // A file that is loaded is hashed on its way, so the pass over whole files waits until rows are wanted.
  const whole = skipsDamaged ? [] : needed.filter((file) => isReadWhole(file) && file.record.pieces !== undefined);
  const checkWhole = once(() => inLanes(whole, CHECKS_AT_ONCE, (file) => file.check(true, signal)));
  async function* afterCheck(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    await checkWhole();
    yield* batches;
  }

  const devices = new Map([...surveys].map(([name, survey]) => [name, survey.devices]));
  const fileSet = fileSetOf(needed, devices, isReadWhole);
  const read: TaskSource<BackupTask>['read'] = (task, request) => {
    const wanted = request.times ? selection.withTimes(intersect(selection.times, request.times)) : selection;
    const rows = new SnapshotRows(fileSet, wanted, { withExpired, skipsDamaged });
    return afterCheck(rows.read(entriesOfTask(backup, task), request));
  };
  const databases = [...surveys].flatMap(([name, { entities, leastPoints }]): StoredDatabase[] => {
    const files = all.filter(({ record }) => record.database === name);
    if (entities === 0 || skipsDamaged || !files.every(isReadWhole)) return [];
    return [{ name, entities, leastPoints, files, readEachFile: (...asked) => afterCheck(fileSet.readEach(...asked)) }];
  });
  return {
    ...blocks,
    read,
    shortcut: { files: { kind: 'stored', databases }, readRest: (task, request) => blocks.read(task, request) },
  };
}

/** A file that may overwrite others takes its time partition along, or older values would stand in for its own. */
async function soundFiles(
  files: readonly SnapshotFile[],
  { header }: Backup,
  { signal, warn }: BackupReading,
): Promise<SnapshotFile[]> {
  const lost = new Set<SnapshotFile>();
  await inLanes(files, CHECKS_AT_ONCE, (file) =>
    file.check(true, signal).catch((error: unknown) => {
      unlessCode('DAMAGED')(error);
      lost.add(file);
    }),
  );
  const partitionOf = ({ record }: SnapshotFile): string => `${record.region} ${record.partition}`;
  const spoilt = new Set([...lost].filter(({ record }) => !record.isSequence).map(partitionOf));
  for (const file of files) if (spoilt.has(partitionOf(file))) lost.add(file);
  for (const { record } of lost)
    warn('DAMAGED_FILE', `left out as damaged: ${describeServerFile(record, header.settings.precision)}`);
  return files.filter((file) => !lost.has(file));
}

async function surveyDatabases(
  backup: Backup,
  files: readonly SnapshotFile[],
  chosen: Entries,
  selection: Selection,
  withExpired: boolean,
): Promise<Map<string, DatabaseSurvey>> {
  const surveys = new Map<string, DatabaseSurvey>();
  for (const { record } of files)
    surveys.set(record.database, {
      entities: 0,
      devices: 0,
      isChosen: false,
      wholeEntities: 0,
      leastPoints: new Map(),
    });
  const surveyOf = (entity: Entity): DatabaseSurvey | undefined => surveys.get(databaseOf(entity, surveys) ?? '');

  for await (const { entity, record } of backup.entries(false)) {
    const survey = surveyOf(entity);
    if (!survey) continue;
    if (entity.kind !== 'roster') survey.entities++;
    survey.devices += entity.kind === 'roster' ? sumOf(record.blocks, ({ rows }) => rows) : 1;
  }
  // Loaded files bring their expired points along, and only the TTL that comes with the structure hides them again.
  const hidesExpired = withExpired || selection.wantsStructure;
  for await (const { entity, record, chosen: narrowed } of chosen) {
    const survey = surveyOf(entity);
    if (!survey || entity.kind === 'roster') continue;
    survey.isChosen = true;
    const hasAllRows = entity.kind === 'device' || selection.tags.length === 0;
    const hasAllColumns = narrowed.columns.length === entity.columns.length;
    if (hasAllRows && hasAllColumns && (hidesExpired || record.extent?.expiredBefore === undefined))
      survey.wholeEntities++;
    if (record.extent?.least) survey.leastPoints.set(entity.name, record.extent.least);
  }
  return surveys;
}
