import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Sink, SinkContext } from '../../../pipeline/sink.js';
import type { Origin } from '../../../pipeline/source.js';
import { shardOf, splitsTables, stepsOf, withoutShard } from '../../../selection/history.js';
import type { Shard } from '../../../selection/shard.js';
import { readingBack } from '../../../stores/encryption.js';
import { loadThreadedFormat } from '../../../threads/threaded-format.js';
import type { Store } from '../../../stores/store.js';
import { awaitedLater } from '../../../util/async.js';
import { usage } from '../../../util/errors.js';
import { FORMAT_VERSION, type Header } from '../../manifest.js';
import { prepareSnapshot } from '../../write/snapshot-slices.js';
import { listDamage } from '../damage-notes.js';
import { BackupIndexWriter } from '../index/index-writer.js';
import { Lease } from '../leases.js';
import { jobIdOf, type RecordName } from '../names.js';
import { PackedRepository } from '../packed-repository.js';
import { listRecords } from '../records.js';
import { ContentsFiles } from './contents.js';
import { PackWriter } from './pack-writer.js';
import { PackedServerFiles } from './packed-server-files.js';
import { type PackedSettings, PackedSink } from './packed-sink.js';
import { RepositoryPlacement } from './place-in-repository.js';
import { type BackupSubject, findReusable, wantedBy } from './reusable.js';

const FORMAT = 'GZIP';
const WHOLE: Shard = { index: 1, count: 1 };
const FIRST_SAVE_MS = 1000;
const LONGEST_SAVE_MS = 300_000;

/** Makes every check of `openPackedSink`, and writes nothing. Gives the id of the job, if there is a repository yet. */
export async function checkPackedSink(
  store: Store,
  origin: Origin,
  settings: PackedSettings,
  context: SinkContext,
): Promise<string | undefined> {
  await planRepository(store, origin);
  if (settings.snapshot) await prepareSnapshot(context, settings.snapshot);
  const repository = await PackedRepository.find(store);
  return repository && subjectOf(origin, (await repository.keys())?.readers ?? '', false).job;
}

async function planRepository(store: Store, origin: Origin): Promise<PackedRepository> {
  const repository = await PackedRepository.plan(store);
  if (!origin.encrypt || repository.isEncrypted) return repository;
  throw usage(
    `${origin.label} is encrypted, and ${repository.location} is not`,
    'Bring it into an encrypted repository.',
  );
}

export async function openPackedSink(
  store: Store,
  origin: Origin,
  settings: PackedSettings,
  context: SinkContext,
): Promise<Sink> {
  const repository = await planRepository(store, origin);
  const fetchFiles = settings.snapshot && (await prepareSnapshot(context, settings.snapshot));
  await repository.create();
  const { run } = settings;
  const contents = await ContentsFiles.open(repository, settings.cacheDir, context.warn);
  const subject = subjectOf(origin, contents.readers, fetchFiles !== undefined);
  settings.onJob?.(subject.job);
  const earlier = settings.finishedMs === undefined ? undefined : await earlierRecord(repository, subject, settings.id);
  if (earlier) return finishedSink(earlier, context);
  const wanted = await wantedBy(repository, subject);
  const lease = await Lease.take(repository.root, { run, kind: 'backup', job: subject.job }, wanted);
  let close = (): Promise<void> => lease.release();
  try {
    const reusable = await findReusable(repository, wanted, contents, context);
    const store = await repository.packs();
    const packs = new PackWriter(fetchFiles ? readingBack(store) : store, run, reusable.table, contents);
    const stopSaving = saveNowAndThen(packs);
    close = () => stopSaving().finally(() => lease.release());
    const serverFiles = new PackedServerFiles(packs, reusable);
    const snapshot = await fetchFiles?.(serverFiles, { ...context, throttle: context.shortcut?.throttle });
    if (snapshot) serverFiles.use(snapshot);
    const header = headerOf(origin, subject, settings);
    const placement = new RepositoryPlacement(packs, run, await loadThreadedFormat(FORMAT), header.settings);
    const index = await BackupIndexWriter.open((text) => packs.addPiece(text), origin);
    return new PackedSink(
      { repository, origin, header, subject, settings, lease, packs, placement, index, snapshot, close },
      context,
    );
  } catch (error) {
    await close().catch(() => undefined);
    throw error;
  }
}

/** Of a backup that was brought in before, and is not known to be damaged. */
async function earlierRecord(
  { root }: PackedRepository,
  { job, shard }: BackupSubject,
  id: string | undefined,
): Promise<RecordName | undefined> {
  const spoilt = new Set((await listDamage(root)).flatMap(({ runs }) => runs));
  return (await listRecords(root)).find(
    (record) =>
      record.id === id && record.job === job && isDeepStrictEqual(record.shard, shard) && !spoilt.has(record.run),
  );
}

function finishedSink({ id, job, startedMs, finishedMs }: RecordName, { tally }: SinkContext): Sink {
  const [started, finished] = [startedMs, finishedMs].map((ms) => new Date(ms).toISOString());
  return {
    write({ entities }) {
      for (const entity of entities) tally.resumed(entity, entity.extent?.points ?? 0, true);
      return Promise.resolve();
    },
    finish: () => Promise.resolve({ backup: id, job, started, finished, finishedEarlier: finished }),
    close: () => Promise.resolve(),
  };
}

function subjectOf(
  { server, identity, selection, onlyVisible = false }: Origin,
  readers: string,
  isSnapshot: boolean,
): BackupSubject {
  // A server that gives no id is known by its address, which anyone could guess.
  const isGuessable = server !== undefined && server.identity === server.address;
  const secret = (server?.identity ?? identity) + (isGuessable ? readers : '');
  // A shard of a job may have made a step of its own.
  const steps = stepsOf(withoutShard(selection))
    .map((step) => JSON.stringify({ ...step, before: undefined, resolved: undefined }))
    .filter((step) => step !== '{}');
  return {
    job: jobIdOf(secret, [steps, onlyVisible]),
    kind: isSnapshot ? 'snapshot' : 'rows',
    shard: shardOf(selection) ?? WHOLE,
  };
}

function headerOf(origin: Origin, { job, kind }: BackupSubject, { startedMs }: PackedSettings): Header {
  return {
    iotdbBackup: FORMAT_VERSION,
    id: randomUUID(),
    started: new Date(startedMs).toISOString(),
    taken: origin.startedMs === undefined ? undefined : new Date(origin.startedMs).toISOString(),
    job,
    format: FORMAT,
    settings: { precision: origin.precision },
    server: origin.server,
    selection: withoutShard(origin.selection),
    onlyVisible: origin.onlyVisible || undefined,
    snapshot: kind === 'snapshot' || undefined,
    splitsTables: splitsTables(origin.selection) || undefined,
  };
}

/** Closes the open pack after ever longer pauses, so that a kill loses little and packs stay few. Gives the last save. */
function saveNowAndThen(packs: PackWriter): () => Promise<void> {
  let timer: NodeJS.Timeout;
  const saveAfter = (pauseMs: number): void => {
    timer = setTimeout(() => {
      // The next flush fails for it too.
      void awaitedLater(packs.flushData());
      saveAfter(Math.min(2 * pauseMs, LONGEST_SAVE_MS));
    }, pauseMs);
  };
  saveAfter(FIRST_SAVE_MS);
  return () => {
    clearTimeout(timer);
    return packs.flushData();
  };
}
