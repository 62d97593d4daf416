import { backupInFolder } from '../../src/jobs/open-backup.js';
import {
  type Batch,
  type Entity,
  fromSource,
  localStore,
  type Origin,
  toFolder,
  toRepository,
} from '../../src/index.js';
import { rangeOf } from '../../src/model/row-key.js';
import type { ServerFile } from '../../src/model/server-file.js';
import { withSlices } from '../../src/pipeline/tasks.js';
import type { FetchFiles } from '../../src/pipeline/whole-files.js';
import type { Change, EntityChange } from '../../src/repository/diff/changes.js';
import { changesBetween } from '../../src/repository/diff/diff-backups.js';
import { PackedRepository } from '../../src/repository/packed/packed-repository.js';
import { BackupOpener } from '../../src/repository/packed/read/open-backup.js';
import { listBackups } from '../../src/repository/packed/stored-backups.js';
import { Selection, type SelectionOptions } from '../../src/selection/selection.js';
import { type Store, withChanges } from '../../src/stores/store.js';
import { collect } from '../../src/util/async.js';
import { tsFileOf } from '../formats/tsfile/support.js';
import { newFolder } from '../support/folders.js';
import { finish, originOf } from '../support/memory.js';

export const signal = new AbortController().signal;
export const choose = (options: SelectionOptions = {}) => new Selection({ ...options, allowUnmatched: true }, 'ms', 0);

export interface Contents {
  readonly entities: Entity[];
  readonly batches: Batch[];
  readonly origin?: Partial<Origin>;
  /** Makes it a snapshot. Each file has some batches of one database, and a later file overwrites an earlier one. */
  readonly files?: { version: number; batches: Batch[] }[];
  readonly expiredBefore?: bigint;
}

export function sourceOf({ entities, batches, origin, files, expiredBefore }: Contents) {
  async function* read(task: { entities: readonly Entity[] }) {
    for (const entity of task.entities) yield* batches.filter((batch) => batch.entity === entity);
  }
  const fetchFiles: FetchFiles = async (store) => {
    const records: ServerFile[] = [];
    for (const { version, batches: own } of files ?? []) {
      const writer = await store.create('.tsfile');
      await writer.write(await tsFileOf(own));
      const [{ entity }] = own;
      const { first, last } = rangeOf(BigInt64Array.from(own.flatMap(({ times }) => [...times])));
      const place = {
        database: entity.kind === 'device' ? 'root.a' : entity.database,
        region: 1,
        node: 1,
        partition: '0',
      };
      const facts = { sentAs: `${version}`, head: '', isSequence: false, version, points: 0 };
      records.push({ ...(await writer.close()), ...place, ...facts, first: `${first}`, last: `${last}` });
    }
    const extent = { first: 0n, last: 1n, points: 1, least: 0, expiredBefore };
    return {
      files: records,
      unusedFiles: [],
      extents: new Map(entities.map(({ name }) => [name, extent])),
      receivedBytes: 0,
    };
  };
  const source = withSlices({
    origin: originOf(entities, origin),
    plan: () => [{ entities, ordered: true }],
    read,
    shortcut: files && { files: { kind: 'live', prepare: async () => fetchFiles }, readRest: read },
  });
  return fromSource(async () => source);
}

/** A new folder, or repository, with one backup. */
export async function backupOf(contents: Contents, isRepository = false) {
  const [folder, snapshot] = [newFolder(), contents.files && true];
  const sink = isRepository ? toRepository({ repo: folder, snapshot }) : toFolder({ folder, format: 'LZ4', snapshot });
  await finish(sourceOf(contents).pipe(sink));
  return folder;
}

export const rowBackup = (batches: Batch[], origin?: Partial<Origin>) =>
  backupOf({ entities: [...new Set(batches.map(({ entity }) => entity))], batches, origin });

export interface Read {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

async function onlyBackupIn(store: Store) {
  const repository = await PackedRepository.find(store);
  if (!repository) return (await backupInFolder(store))!;
  return (await BackupOpener.of(repository)).open((await listBackups(repository.root))[0]);
}

/** The backup in a folder, and a growing list of what is read of its data. */
export async function opened(folder: string) {
  const reads: Read[] = [];
  const watched = (store: Store): Store =>
    withChanges(store, {
      at: (path) => watched(store.at(path)),
      read(name, range) {
        if (/\.(bin|tsfile)$/.test(name)) reads.push({ name, start: 0, end: Infinity, ...range });
        return store.read(name, range);
      },
    });
  const backup = await onlyBackupIn(watched(localStore(folder)));
  const blocks = (await collect(backup.entries(false))).flatMap(({ record }) =>
    record.blocks.map((block) => ({ ...block, name: record.files[block.file].name })),
  );
  const blocksRead = () =>
    blocks.filter(({ name, offset, length }) =>
      reads.some((read) => read.name === name && read.start < offset + length && read.end > offset),
    );
  return { backup, reads, blocks, blocksRead };
}

export async function diff(fromFolder: string, toFolder: string, options?: SelectionOptions) {
  const [from, to] = [await opened(fromFolder), await opened(toFolder)];
  const warnings: string[] = [];
  const warn = (_: string, message: string) => void warnings.push(message);
  const changes: Change[] = await collect(
    changesBetween({ from: from.backup, to: to.backup }, choose(options), { signal, warn }),
  );
  const entities = changes.filter((change): change is EntityChange => change.kind !== 'catalog');
  return { changes, entities, warnings, from, to };
}
