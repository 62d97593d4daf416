import type { Sink, SinkContext } from '../../pipeline/sink.js';
import type { Origin } from '../../pipeline/source.js';
import type { FetchFiles, ListenOptions } from '../../pipeline/whole-files.js';
import { readingBack } from '../../stores/encryption.js';
import { loadThreadedFormat } from '../../threads/threaded-format.js';
import type { BackupFolder } from '../folder/backup-folder.js';
import type { BackupJob, BackupWriter } from '../folder/backup-job.js';
import type { FolderPart } from '../folder/folder-part.js';
import { ROSTERS, WORK } from '../folder/names.js';
import type { Reservation } from '../folder/own-files.js';
import { pointsOfRecord } from '../manifest.js';
import { SnapshotFileStore } from '../snapshot/snapshot-file-store.js';
import { BackupSink } from './backup-sink.js';
import { FileNamer } from './file-names.js';
import type { FileLayout } from './layouts.js';
import { type OwnFileSettings, placeInOwnFiles } from './place-in-own-files.js';
import { placeInPartitions } from './place-in-partitions.js';
import type { Placement } from './placement.js';
import { recoverDrafts } from './recover-drafts.js';
import { Schemas } from './schemas.js';
import { prepareSnapshot } from './snapshot-slices.js';

/** For what a backup's own format cannot hold, and for packs. */
const SIDE_FORMAT = 'LZ4';

export interface BackupSettings extends Omit<BackupJob, 'origin' | 'reservation' | 'isSnapshot'> {
  readonly layout?: FileLayout | undefined;
  readonly partBytes: number;
  /** Makes it a snapshot, which takes the source's short cut. */
  readonly snapshot?: ListenOptions | undefined;
}

/** Makes every check of `openBackupSink`, and writes nothing. Gives the backup if nothing is left to do. */
export async function checkBackupSink(
  folder: BackupFolder,
  origin: Origin,
  settings: BackupSettings,
  context: SinkContext,
): Promise<FolderPart | undefined> {
  return folder.check((await planBackup(origin, settings, context)).job, context);
}

export async function openBackupSink(
  folder: BackupFolder,
  origin: Origin,
  settings: BackupSettings,
  context: SinkContext,
): Promise<Sink> {
  const { job, namer, fetchFiles } = await planBackup(origin, settings, context);
  const schemas = await Schemas.of(origin);
  const writer = await folder.begin(job, context);
  if (writer.finished) return finishedSink(writer, writer.finished, context);
  try {
    const drafts = await recoverDrafts(writer, job, schemas, context);
    const fetching = { ...context, throttle: context.shortcut?.throttle };
    const snapshot = fetchFiles && (await SnapshotFileStore.fill(writer, drafts.journal, fetchFiles, fetching));
    const placements = await placementsOf(writer, settings, context.signal);
    return new BackupSink({ job, writer, drafts, namer, schemas, snapshot, ...placements }, context);
  } catch (error) {
    await writer.close();
    throw error;
  }
}

async function planBackup(
  origin: Origin,
  settings: BackupSettings,
  context: SinkContext,
): Promise<{ job: BackupJob; namer: FileNamer; fetchFiles: FetchFiles | undefined }> {
  const { snapshot, layout } = settings;
  const namer = await FileNamer.of(settings.naming, origin.entities());
  const { extension } = await loadThreadedFormat(layout ? SIDE_FORMAT : settings.format);
  const reservation: Reservation = {
    stems: await namer.allStems(() => origin.entities()),
    patterns: [...(layout ? [] : [{ prefix: '', extension }]), { prefix: `${ROSTERS}/`, extension }],
  };
  const job = { ...settings, origin, reservation, isSnapshot: snapshot !== undefined };
  return { job, namer, fetchFiles: snapshot && (await prepareSnapshot(context, snapshot)) };
}

async function placementsOf(
  { store, header, parent }: BackupWriter,
  { layout, partBytes, snapshot }: BackupSettings,
  signal: AbortSignal,
): Promise<{ rows: Placement; rosters: Placement }> {
  const format = await loadThreadedFormat(header.format);
  const own = { store, format, settings: header.settings, prefix: '', partBytes, writesEmpty: false };
  if (!layout) {
    const rows = placeInOwnFiles({ ...own, writesEmpty: !parent && !snapshot });
    return { rows, rosters: placeInOwnFiles({ ...own, prefix: `${ROSTERS}/` }) };
  }
  const side: OwnFileSettings = { ...own, format: await loadThreadedFormat(SIDE_FORMAT), formatName: SIDE_FORMAT };
  const spool = { ...side, store: readingBack(store), prefix: `${WORK}/pack-` };
  const rows = placeInPartitions({ store, format, layout, spool, signal });
  return { rows, rosters: placeInOwnFiles({ ...side, prefix: `${ROSTERS}/` }) };
}

/** An earlier run wrote everything, and at most has to be tidied up after. */
function finishedSink(writer: BackupWriter, part: FolderPart, { tally }: SinkContext): Sink {
  return {
    write: () => Promise.resolve(),
    async finish() {
      for await (const { entity, record } of part.entries(false)) tally.resumed(entity, pointsOfRecord(record), true);
      await writer.commit(part.trailer.totals);
      const [{ id, started }, { finished }] = [part.header, part.trailer];
      return { backup: id, started, finished, bytes: part.bytes, finishedEarlier: finished };
    },
    close: () => writer.close(),
  };
}
