import { defer, type Observable } from 'rxjs';
import { openBackupSource } from '../archive/read/backup-source.js';
import type { Backup } from '../archive/read/backup.js';
import { openParts } from '../archive/read/shares.js';
import { openServerSource } from '../iotdb/server-source.js';
import { usage } from '../model/errors.js';
import type { Precision } from '../model/precision.js';
import { Selection, type SelectionOptions } from '../model/selection.js';
import type { Slice, Source } from '../model/slice.js';
import { fromSource } from '../pipeline/from-source.js';
import type { Store } from '../stores/store.js';
import { type Checked, checkOptions, only } from './options/check.js';
import {
  type ConnectionOptions,
  FOLDER_SOURCE,
  FROM_FOLDER,
  FROM_SERVER,
  type FromFolderOptions,
  type FromServerOptions,
} from './options/tables.js';
import { connect, handOver, lanesOf, openFolder } from './resources.js';

export interface SourceSettings {
  /** What `now()` means, in epoch milliseconds. A resumed job gives that of its first run. */
  readonly nowMs?: number | undefined;
}

export interface FolderSourceSettings extends SourceSettings {
  /** The server that loose files are meant for, whose types and precision then beat guessing. */
  readonly target?: ConnectionOptions;
  /** The rules by which they will be renamed on the way there. */
  readonly rename?: readonly string[] | undefined;
  /** Bad records will be set aside, so they do not fail the first look at the files. */
  readonly isTolerant?: boolean;
  /** A snapshot's points are in no slice, so only a job that loads its files may read one. */
  readonly openSnapshot?: (backup: Backup, selection: Selection, signal: AbortSignal) => Promise<Source>;
}

/** The chosen devices and tables of a server. With nothing chosen, all that it has. */
export function fromServer(given: FromServerOptions, { nowMs }: SourceSettings = {}): Observable<Slice> {
  return defer(() => {
    const options = checkOptions(FROM_SERVER, given);
    const select = (precision: Precision): Selection => selectionOf(options, precision, nowMs);
    // A mistake in the selection should not have to wait for a server.
    select('ms');
    return fromSource(async (signal) =>
      handOver(await connect(options, signal), (server) =>
        openServerSource(server, select(server.properties.precision), {
          parallel: lanesOf(options),
          onlyVisible: options.onlyVisible,
        }),
      ),
    );
  });
}

function selectionOf(options: SelectionOptions, precision: Precision, nowMs: number = Date.now()): Selection {
  return new Selection(options, precision, nowMs);
}

/** A backup of ours, a folder of the Java tool, or any file or folder of files that can be imported. */
export function fromFolder(given: FromFolderOptions, settings: FolderSourceSettings = {}): Observable<Slice> {
  return defer(() => {
    const options = checkOptions(FROM_FOLDER, given);
    selectionOf(options, 'ms');
    return fromSource(async (signal) =>
      handOver(await openFolder(options, signal), async (store) => {
        const file = await fileNamed(store);
        const parts = file === undefined ? await openParts(store) : [];
        const source = await (parts.length > 0
          ? ofBackup(store, parts, options, settings, signal)
          : ofOtherFiles(store, file, options, settings, signal));
        return { ...source, close: () => store.close?.() };
      }),
    );
  });
}

/** The file's name, if the location is that of a file and not of a folder. */
async function fileNamed(store: Store): Promise<string | undefined> {
  const name = /[/\\]([^/\\]+)$/.exec(store.location.replace(/^\w{2,}:\/\/[^/]*/, ''))?.[1];
  if (name === undefined) return undefined;
  return (await (store.unencrypted ?? store).at('..').size(name)) === undefined ? undefined : name;
}

function ofBackup(
  store: Store,
  parts: readonly Backup[],
  options: Checked<FromFolderOptions>,
  { nowMs, openSnapshot }: FolderSourceSettings,
  signal: AbortSignal,
): Promise<Source> {
  const [{ header }] = parts;
  if (options.format !== undefined && options.format !== header.format) {
    throw usage(
      `${store.location} is a ${header.format} backup, not ${options.format}`,
      'Leave out -c: import finds out the format.',
    );
  }
  const misplaced = (['device', 'timeColumn', 'types'] as const).find((key) => options[key] !== undefined);
  if (misplaced)
    throw usage(
      `${FROM_FOLDER[misplaced].flags[0]} is for loose files, and ${store.location} is a backup`,
      'Use --rename to move things.',
    );
  const selection = selectionOf(options, header.settings.precision, nowMs);
  if (!header.snapshot) return openBackupSource(parts, store.location, selection, signal);
  if (openSnapshot) return openSnapshot(parts[0], selection, signal);
  throw usage(
    `${store.location} is a snapshot, which can only be listed, verified offline and imported`,
    'An ordinary export, without --snapshot, can be converted and compared with a server.',
  );
}

async function ofOtherFiles(
  store: Store,
  file: string | undefined,
  options: Checked<FromFolderOptions>,
  settings: FolderSourceSettings,
  signal: AbortSignal,
): Promise<Source> {
  const { openForeign } = await import('../archive/foreign/open-foreign.js');
  const { describeRenamed } = await import('../iotdb/restore/survey.js');
  const { selectFrom } = await import('../model/select-source.js');
  const sole = (names: readonly string[] = []): string | undefined =>
    names.length === 1 && !names[0].includes('*') ? names[0] : undefined;
  const { structure, timeZone, ignoreFields } = options;
  const reading = { ...only(FOLDER_SOURCE, options), structure, timeZone, ignoreFields };
  const server = settings.target && (await connect(settings.target, signal));
  try {
    const precision = server?.properties.precision ?? options.precision ?? 'ms';
    const source = await openForeign(
      file === undefined ? store : store.at('..'),
      file,
      {
        ...reading,
        table: sole(options.table),
        database: sole(options.database),
        tolerant: settings.isTolerant,
        signal,
      },
      {
        precision,
        describe: (entities) => (server ? describeRenamed(server, entities, settings.rename) : Promise.resolve([])),
      },
    );
    return await selectFrom(source, selectionOf(options, precision, settings.nowMs));
  } finally {
    server?.close();
  }
}
